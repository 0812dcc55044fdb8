import re
from pathlib import Path

import pytest

from reporter.config.dump import settings_yaml
from reporter.config.load import load_runs, load_settings
from reporter.config.naming import run_name
from reporter.config.settings import setting_keys
from reporter.errors import InputError


def config_file(text, encoding="utf-8"):
    path = Path("project/run.yaml").resolve()
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, encoding=encoding)
    return path


def test_paths_start_from_the_file_or_from_the_shell():
    path = config_file("data: {ground_truth: labels, predictions: old}\nbaseline: before")
    settings = load_settings(path, ["data.predictions=new: run #2"])
    assert settings.data.ground_truth == path.parent / "labels"
    assert settings.baseline == str(path.parent / "before")
    assert settings.data.predictions == Path("new: run #2").resolve()
    assert load_settings(path, ["baseline=" + "0" * 32]).baseline == "0" * 32


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_class_names_stay_text(encoding):
    text = "data:\n  classes: [no, 1, 007, 1.10, 行人]\nmatching:\n  per_class:\n    no: {iou: face}\n"
    settings = load_settings(config_file(text, encoding))
    assert list(settings.data.classes.values()) == ["no", "1", "007", "1.10", "行人"]
    assert settings.matching.per_class["no"].iou == 0.55


def test_overrides_reach_names_with_dots_and_keep_their_neighbours():
    settings = load_settings(
        {"matching": {"per_class": {"v1.2": {"confidence": 0.4}}}},
        ["matching.per_class.v1.2.iou=medical", "gates.classes.v1.2.ap.min=0.5", "gates.overall.fp={max: 3}"],
    )
    assert settings.matching.per_class["v1.2"].model_dump() == {"iou": 0.65, "confidence": 0.4}
    assert (settings.gates["classes.v1.2.ap"].min, settings.gates["overall.fp"].max) == (0.5, 3)


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("matching.confidense=0.5", "Did you mean 'confidence'"),
        ("matching.conf=0.5", "Did you mean 'confidence'"),
        ("conf=0.5", "Did you mean 'matching.confidence'"),
        ("iou_threshold=0.5", "Did you mean 'matching.iou'"),
        ("iou=0.5", "Did you mean 'matching.iou'"),
        ("matching.iou=50", "matching.iou is '50': give a number above 0 and up to 1"),
        ("matching.confidence=nan", "from 0 to 1, or best_f1"),
        ("overlays=some", "'worst', 'errors', 'all' or 'none'"),
        ("gates.overall.recall={}", "needs one of min"),
        ("mlflow.prefix=../up", "starts file names"),
        ("matching=0.5", "entries belong here"),
        ("data.images=[a, b]", r"data.images is '\[a, b\]': give one path"),
        ("data.predictions=[a, null]", r"is '\[a, null\]': give one path"),
        ("data.image_size=[640]", "width and height"),
        ("workers=0", "workers is '0': give a number above 0"),
        ("matching.iou", "not KEY=VALUE"),
    ],
)
def test_a_mistake_names_its_cure(override, message):
    with pytest.raises(InputError, match=message):
        load_settings(None, [override])


@pytest.mark.parametrize(
    ("text", "message"),
    [("data:\n\tsplit: val", "line 2"), ("- a", "key: value"), ("names: [cat]", "data.ground_truth=")],
)
def test_a_bad_file_is_named(text, message):
    with pytest.raises(InputError, match=rf"run\.yaml.*{message}"):
        load_settings(config_file(text))


@pytest.mark.parametrize(
    "uri", ["https://ann:s3cr@t/x@host:5000/mlflow", "postgresql://host/db?user=ann&password=s3cr"]
)
def test_written_settings_load_again_and_hold_no_secret(uri):
    given = ["data.classes=[no, 'null']", "matching.per_class.no.iou=0.6", "data.predictions=p"]
    settings = load_settings(None, [*given, f"mlflow.tracking_uri={uri}"])
    text = settings_yaml(settings)
    assert "s3cr" not in text + repr(settings)
    assert "://host" in text
    again = load_settings(config_file(text))
    assert (again.data, again.matching) == (settings.data, settings.matching)


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("runs/detect/val2/labels", "val2"),
        ("runs/val3/predictions.json", "val3"),
        ("out/detr_a.json", "detr_a"),
        ("out/predictions_a.json", "predictions_a"),
        ("work_dirs/rtmdet/results.bbox.json", "rtmdet"),
        ("r50/inference/coco_instances_results.json", "r50"),
    ],
)
def test_the_default_name_tells_runs_apart(path, name):
    assert run_name(load_settings({"data": {"predictions": path}})) == name


@pytest.mark.parametrize(
    ("uri", "written"),
    [
        ("http://ann:open sesame@host:5000/x", "http://host:5000/x"),
        ("http://ann@corp:a/b@c@host", "http://host"),
        ("sqlite:////home/ann@corp.example/mlflow.db", "sqlite:////home/ann@corp.example/mlflow.db"),
    ],
)
def test_the_written_uri_loses_its_password_and_nothing_else(uri, written):
    assert f"tracking_uri: {written}\n" in settings_yaml(load_settings({"mlflow": {"tracking_uri": uri}}))


@pytest.mark.parametrize("key", [*setting_keys(), "matching.per_class.a", "gates.a.min", "subsets.a.b"])
def test_a_value_of_the_wrong_type_is_refused_in_the_users_words(key):
    refusals = []
    for value in ("[a, b]", "[[a]]", "[a, null]", "[]", "{a: [b]}", "a", "-1", "1.5", "nan", "''", r'"\0"'):
        try:
            load_runs(None, [f"{key}={value}"])
        except InputError as error:
            refusals.append(str(error))
    assert refusals
    for message in refusals:
        assert message.startswith(key)
        assert not re.search(r"Input|Field|validation|<class|pathlib|(?i:string|tuple|dictionary)", message)


def test_a_loop_of_links_is_left_for_its_reader_to_refuse():
    Path("loop").symlink_to("loop")
    assert load_settings(None, ["data.ground_truth=loop"]).data.ground_truth.name == "loop"


def test_a_glob_gives_the_runs_in_the_order_of_their_numbers():
    for epoch in (10, 2, 1):
        Path(f"epoch{epoch}.json").touch()
    each_run = load_runs(None, ["data.predictions=epoch*.json"])
    assert [run_name(settings) for settings in each_run] == ["epoch1", "epoch2", "epoch10"]


def test_the_file_is_blamed_for_its_own_mistakes_alone():
    path = config_file("workers: 0")
    with pytest.raises(InputError) as refusal:
        load_settings(path, ["overlays=some"])
    starts = [line.partition(" is '")[0] for line in str(refusal.value).splitlines()]
    assert starts == ["overlays", f"{path}: workers"]
