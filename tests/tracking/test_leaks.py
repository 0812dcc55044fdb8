"""What must not reach MLflow, checked in everything that a real server or store then holds."""

import json
import shutil
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image

import reporter
from reporter.store.image_root import from_working_folder
from reporter.tracking.local_paths import PathShortener
from tests.test_format_1 import FROZEN

PHOTO = "data:image/jpeg"


def make_project(home, folder_in_names=""):
    (home / "photos").mkdir(parents=True)
    rng, count = np.random.default_rng(0), 12
    for n in range(count):
        Image.fromarray(rng.integers(0, 255, (64, 64, 3), np.uint8)).save(home / f"photos/{n}.jpg")
    boxes = [{"image_id": n, "category_id": 1, "bbox": [8, 8, 30, 30]} for n in range(count)]
    truth = {
        "images": [
            {"id": n, "file_name": f"{folder_in_names}{n}.jpg", "width": 64, "height": 64}
            for n in range(count)
        ],
        "annotations": [{"id": n + 1, **box} for n, box in enumerate(boxes)],
        "categories": [{"id": 1, "name": "/m/01g317"}],
    }
    (home / "truth.json").write_text(json.dumps(truth))
    for name, found in (("old", 9), ("new", 11)):
        (home / f"{name}.json").write_text(json.dumps([{**box, "score": 0.9} for box in boxes[:found]]))
    # Two images share an address, which makes it no slice yet.
    rows = [f"{n}.jpg,{'AB'[n % 2]},p{n or 1}@example.org\n" for n in range(count)]
    (home / "meta.csv").write_text("image,ward,email\n" + "".join(rows))
    return home


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(make_project(tmp_path / "ann lee" / "acme & co"))
    return Path.cwd()


def run(tracker, home, model, *more):
    data = {"ground_truth": "truth.json", "predictions": f"{model}.json", "images": "photos"}
    data = {key: str(home / name) for key, name in (data | {"metadata": "meta.csv"}).items()}
    store = {"tracking_uri": tracker.url, "experiment": tracker.experiment}
    return reporter.run({"data": data, "mlflow": store, "output": str(home / model)}, *more)


def held(tracker, run_id):
    """As text, by file name."""
    found = {"run": str(tracker.client.get_run(run_id).to_dictionary())}
    for name in tracker.files(run_id):
        path = Path(tracker.client.download_artifacts(run_id, name, "."))
        is_table = path.suffix == ".parquet"
        found[name] = str(pq.read_table(path).to_pydict()) if is_table else path.read_text("utf-8", "replace")
    return found


def holding(files, *words):
    return sorted(name for name, text in files.items() if any(word in name + text for word in words))


def compared_page(tracker, old, new):
    comparison = reporter.compare(old, new, tracking_uri=tracker.url)
    return (comparison.save() / "compare.html").read_text("utf-8")


def test_no_path_and_no_address_is_logged_and_the_pictures_are_still_found(tracker, home):
    old = run(tracker, home, "old")
    more = (f"baseline={old.folder}", f"mlflow.tags.weights={home}/best.pt", f"report.title=From {home}")
    new = run(tracker, home, "new", *more)
    files = held(tracker, new.run_id)
    assert holding(files, "ann lee", "acme", home.parents[1].name, "example.org") == []
    logged = tracker.client.get_run(new.run_id).data
    assert (logged.params["diagnosis/data.images"], logged.tags["weights"]) == ("photos", "best.pt")
    assert files["diagnosis/review/hard_examples.txt"] == "11.jpg\n"
    assert list(json.loads(files["diagnosis/summary.json"])["classes"]) == ["/m/01g317"]
    assert [name for name in new.images if name.startswith("metadata.")] == ["metadata.ward"]
    assert "example.org" not in (new.folder / "report.html").read_text("utf-8")
    assert PHOTO in compared_page(tracker, old.run_id, new.run_id)


def test_ids_rare_values_and_exact_numbers_are_not_logged(tracker, home):
    rows = [
        f"{n}.jpg,{7310457 + 137 * n},{n + 1},{'none' if n % 4 else f'p{n}@example.org'},48.{n:02}7251\n"
        for n in range(12)
    ]
    (home / "meta.csv").write_text("image,record,patientId,email,latitude\n" + "".join(rows))
    old, new = run(tracker, home, "old"), run(tracker, home, "new")
    assert [name for name in new.images if name.startswith("metadata.")] == [
        "metadata.email",
        "metadata.latitude",
    ]
    assert holding(held(tracker, new.run_id), "7310594", "patientId", "example.org", "48.017251") == []
    fetched = reporter.compare(old.run_id, new.run_id, tracking_uri=tracker.url)
    assert fetched.summary["slices"] == reporter.compare(old, new).summary["slices"]
    assert "metadata.latitude" in str(fetched.summary["slices"])


def test_metadata_values_that_are_paths(tracker, home):
    rows = [f"{n}.jpg,/mnt/bo chen/big client/cam{n % 2}.mp4\n" for n in range(12)]
    (home / "meta.csv").write_text("image,source_video\n" + "".join(rows))
    old = run(tracker, home, "old")
    new = run(tracker, home, "new", f"baseline={old.folder}", "gates={slices.metadata.*.*.recall: {min: 1}}")
    files = held(tracker, new.run_id)
    assert holding(files, "/mnt", "bo chen", "big client") == []
    assert "cam1.mp4.recall" in tracker.client.get_run(new.run_id).data.tags["diagnosis/failed_gates"]
    fetched = reporter.compare(old.run_id, new.run_id, tracking_uri=tracker.url)
    assert list(fetched.summary["slices"]["metadata.source_video"]) == [".../cam0.mp4", ".../cam1.mp4"]


def test_a_moved_folder_or_project_finds_its_pictures(tracker, home, tmp_path, monkeypatch):
    for model in ("old", "new"):
        shutil.copytree(run(tracker, home, model, "mlflow.enabled=false").folder, tmp_path / model)
    monkeypatch.chdir(tmp_path)
    assert PHOTO in compared_page(tracker, "old", "new")
    home.rename("moved")
    assert PHOTO in compared_page(tracker, "moved/old", "moved/new")


def test_images_that_the_labels_name_by_absolute_paths(tracker, tmp_path):
    home = make_project(tmp_path / "project", "C:\\Users\\ann\\acme\\")
    diagnosis = reporter.diagnose(home / "truth.json", home / "old.json")
    run_id = diagnosis.log(tracking_uri=tracker.url, experiment=tracker.experiment)
    assert holding(held(tracker, run_id), "acme") == []
    compared = reporter.compare(run_id, diagnosis, tracking_uri=tracker.url).summary
    assert (compared["counts"]["images"], compared["overall"]["tp"]["delta"]) == (12, 0)
    better = reporter.diagnose(home / "truth.json", home / "new.json")
    run_id = reporter.compare(diagnosis, better).log(tracking_uri=tracker.url, experiment=tracker.experiment)
    assert holding(held(tracker, run_id), "acme") == []


@pytest.mark.parametrize("top", ["/home/ann lee/acme", "C:\\Users\\ann lee\\acme", "\\\\nas\\ann lee\\acme"])
def test_a_folder_of_the_first_release_is_cleaned_on_its_way(tracker, top):
    folder, separator = shutil.copytree(FROZEN, Path("old")), top[-5]
    inside = f"{top}{separator}harbour{separator}"
    for name, old, new in [
        ("config.yaml", " harbour/", f" {inside}"),
        ("tables/dataset.json", '"harbour/', json.dumps(inside)[:-1]),
        ("summary.json", '"warnings": [', f'"warnings": [{json.dumps(f"Read {inside}x.")}'),
        ("report.html", "</main>", f"<p>Read {inside}x.</p></main>"),
        ("report.txt", "The hardest", "Read " + inside.replace(" ", "\n  ")),
        ("review/hard_examples.txt", "\n", f"\n{inside}"),
    ]:
        text = (folder / name).read_text("utf-8")
        assert old in text
        (folder / name).write_text(text.replace(old, new).replace('x."\n    "', 'x.", "'), "utf-8")
    table = pq.read_table(folder / "tables/images.parquet")
    addresses = pa.array(f"p{n}@example.org" for n in range(len(table)))
    pq.write_table(table.append_column("metadata.email", addresses), folder / "tables/images.parquet")

    run_id = tracker.log(folder).info.run_id
    files = {name: text for name, text in held(tracker, run_id).items() if not name.endswith(".jpg")}
    assert holding(files, "ann lee", "acme", "example.org") == []
    assert reporter.compare(run_id, FROZEN, tracking_uri=tracker.url).summary["overall"]["tp"]["delta"] == 0


def test_pictures_false_keeps_photos_out_of_everything(tracker, home):
    old = run(tracker, home, "old", "report.pictures=false", "overlays=all")
    assert holding(held(tracker, old.run_id), PHOTO, "JFIF\0") == []
    assert not list(old.folder.rglob("*.jpg"))
    assert PHOTO not in (old.folder / "report.html").read_text("utf-8") + old._repr_html_()

    new = run(tracker, home, "new", f"baseline={old.run_id}")
    assert PHOTO in (new.folder / "report.html").read_text("utf-8")
    assert PHOTO not in (new.folder / "compare.html").read_text("utf-8")
    for private in (old, old.folder, old.run_id):
        for pair in ((private, new), (new, private)):
            comparison = reporter.compare(*pair, tracking_uri=tracker.url, images="photos")
            assert PHOTO not in comparison._repr_html_()


def test_a_diagnosis_without_pictures_does_not_log_the_folder_of_one_with_them(tracker, home):
    files = {"ground_truth": "truth.json", "predictions": "old.json", "images": "photos"}
    private = reporter.diagnose(**files, report={"pictures": False})
    reporter.diagnose(**files).save(private.save("out"))
    run_id = private.log(tracking_uri=tracker.url, experiment=tracker.experiment)
    assert holding(held(tracker, run_id), PHOTO, "JFIF\0") == []


@pytest.mark.parametrize(
    ("text", "short"),
    [
        ("Read /srv/ann/val, not images/val.", "Read .../val, not images/val."),
        ("It is in /srv/ann/val. See a/b.", "It is in .../val. See a/b."),
        ("path '/srv/ann lee/my set' is missing", "path '.../my set' is missing"),
        ("(C:\\Users\\Ann Lee\\set\\val)", "(.../val)"),
        ("C:&#92;Users&#92;ann&#92;val", ".../val"),
        ("D:/acme/val and \\\\nas\\acme\\test", ".../val and .../test"),
        ("/a/x/val /b/x/val", ".../val .../2/val"),
        ("slices.metadata.cam./srv/ann lee/a.recall, 1/2", "slices.metadata.cam..../a.recall, 1/2"),
        ("slices.metadata.my cam.D:&#92;ann&#92;a.f1 fell", "slices.metadata.my cam..../a.f1 fell"),
        ("in /home/ann", "in .../~"),
        ("file:///srv/ann/val", ".../val"),
        ("sqlite:////srv/ann/m.db", "sqlite:///.../m.db"),
        *[
            (text, text)
            for text in (
                "Acme Inc./val/a.jpg, slices.metadata.cam.north/1.recall",
                "TP / (TP + FP), 1/2/3, km/h",
                "https://host:5000/a/b, s3://bucket/a/b, models:/name/3, sqlite:///store/m.db",
                "../a/b ./a/b overlays/a/b.jpg #/experiments/1/runs",
            )
        ],
    ],
)
def test_paths_in_text(text, short):
    assert PathShortener().text(text) == short


def test_the_images_folder_is_dropped_where_a_line_breaks_within_it():
    shortener = PathShortener(image_folder="home/ann lee/val/")
    assert shortener.text("- home/ann\n    lee/val/1.jpg") == "- 1.jpg"


def test_a_relative_path_never_spells_out_the_absolute_one(tmp_path, monkeypatch):
    assert from_working_folder(str(tmp_path.parent / "data" / "val")) == "../data/val"
    monkeypatch.chdir(tmp_path.anchor)
    assert from_working_folder(str(tmp_path)) is None
