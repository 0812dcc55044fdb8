import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import reporter
from reporter import read
from reporter.comparison.images import on_images
from reporter.comparison.ranking.rank import rank_runs
from reporter.comparison.run import Run
from reporter.config.load import load_runs
from reporter.config.naming import distinct_names
from reporter.config.settings import MatchingSettings
from reporter.doubts import Doubt
from reporter.errors import InputError
from reporter.explain import analysis
from reporter.gates.rules import Gate
from reporter.pictures import features
from reporter.report.html.ranking.grids import class_grid
from tests.comparison.runs import LARGE, WORKERS, finding, report_of, stored, with_predictions
from tests.helpers import invoke
from tests.scenes import as_coco, dataset_of

PASSED = Gate("overall.recall", "min", 0, 1, None, None, True, "overall.recall keeps the minimum.")


def ranked(accepted=(), metric=None, **datasets):
    runs = [Run(name, dataset, MatchingSettings(), [], {}) for name, dataset in datasets.items()]
    return rank_runs(runs, [[PASSED]] * len(runs), WORKERS, accepted, metric)


def ties(ranking):
    return {each.name: each.tied_with_best for each in ranking.standings}


def test_runs_are_ordered_and_close_ones_tied():
    ranking = ranked(poor=finding(small=0.2), best=finding(), close=finding(small=0.975), copy=finding())
    assert list(ties(ranking).items()) == [("best", True), ("copy", True), ("close", True), ("poor", False)]
    assert ranking.verdict == "unclear"
    assert "cannot tell it from close" in ranking.sentence
    assert "best and copy have identical predictions" in ranking.sentence
    assert all(each.low <= each.value <= each.high for each in ranking.standings)
    assert [(step.fixed, step.regressed) for step in ranking.steps] == [(32, 0), (0, 1), (1, 0)]


def test_a_leader_that_gives_something_up_is_mixed():
    runs = {"loose": finding(shift=25), "poor": finding(small=0, shift=25), "tight": finding(small=0.6)}
    ranking = ranked(**runs)
    assert (ranking.verdict, ranking.standings[0].name) == ("mixed", "tight")
    assert "recall fell from 1.000 to 0.800" in ranking.sentence
    assert ranked(metric="fn", **runs).standings[0].name == "loose"


def test_errors_that_every_run_makes_are_listed():
    ranking = ranked(a=finding(0.5, alarms=6), b=finding(0.75, alarms=3), c=finding(0.25, alarms=9))
    dataset, shared = ranking.leader.evaluation.dataset, ranking.shared_errors
    assert sorted(dataset.objects.image[shared.missed]) == list(range(30, 40))
    assert sorted(dataset.predictions.image[shared.false_alarms]) == [0, 1, 2]


def test_a_leader_in_doubt_is_not_called_the_best():
    copied = replace(finding(), doubts=[Doubt("copied_labels", "The predictions equal the labels.")])
    runs = {"poor": finding(small=0), "copied": copied, "fair": finding(small=0.5)}
    ranking = ranked(**runs)
    assert ranking.verdict == "unclear"
    assert all(ties(ranking).values())
    assert "The first run that is not in doubt is fair" in ranking.sentence
    assert ranked(["copied_labels"], **runs).verdict == "better"


def test_a_run_without_the_metric_is_not_called_behind():
    runs = {"poor": finding(small=0), "fair": finding(small=0.5)}
    ranking = ranked(metric="map50", unscored=with_predictions(finding(), has_confidence=False), **runs)
    assert ranking.verdict == "unclear"
    assert "it is undefined for unscored" in ranking.sentence
    assert ties(ranking) == {"fair": True, "poor": False, "unscored": True}


def test_classes_that_a_step_lost_are_named_and_head_the_table():
    classes = ["common", "gone", "rare and gone"]
    objects = [(n, label, LARGE) for n in range(40) for label, images in enumerate((40, 8, 1)) if n < images]
    whole = dataset_of(objects, [(*row, 0.9) for row in objects], classes, 40, (300, 300))
    lossy = replace(whole, predictions=whole.predictions.take(whole.predictions.label == 0))
    ranking = ranked(first=whole, second=whole, third=lossy)
    assert [each.metric.index for each in ranking.steps[1].broke if each.is_vanished] == [1, 2]
    assert [row.name for row in class_grid(ranking)] == ["gone", "rare and gone", "common"]


def test_a_doubt_between_two_runs_fails_every_runs_gates():
    ranking = ranked(few=finding(small=0, images=15), a=finding(small=0.1), b=finding())
    assert ranking.verdict == "unclear"
    assert not any(gate.passed for gate in ranking.gates)


def test_many_runs_need_a_wider_lead_than_two():
    rng, whole = np.random.default_rng(1), finding(images=60)
    runs = {
        f"run{n}": replace(whole, predictions=whole.predictions.take(rng.random(120) < 0.7))
        for n in range(12)
    }
    ranking = ranked(metric="recall", **runs)
    behind_as_a_pair = [each for each in ranking.standings if each.from_leader.direction < 0]
    assert any(each.tied_with_best for each in behind_as_a_pair)


def test_runs_that_overlap_too_little_all_together_are_in_doubt():
    whole = finding(small=0.5)
    first, last = (on_images(finding(small=0), rows) for rows in (np.arange(28), np.arange(12, 40)))
    ranking = ranked(first=first, last=last, whole=whole)
    assert ranking.verdict == "unclear"
    assert "few_shared_images" in ranking.sentence


def test_the_command_ranks_folders_and_gates_each(tmp_path):
    folders = [str(stored(report_of(finding(small=n / 2), f"<b>{n}"), tmp_path / str(n))) for n in range(3)]
    rest = ["output=out", "mlflow.enabled=false", "subsets.small.size.max=16", "metric=subsets.small.recall"]
    result = invoke("compare", *folders, *rest, "gates.subsets.*.recall.min=0.4")
    assert result.exit_code == 4, result.output
    runs = json.loads(Path("out/compare.json").read_text())["runs"]
    assert [(run["value"], run["passed"]) for run in runs] == [(1, True), (0.5, True), (0, False)]
    assert "is the best of the 3 runs" in Path("out/summary.md").read_text()
    assert "<b>2" not in Path("out/compare.html").read_text()

    drop = {"overall.recall": {"max_drop": 0}}
    with pytest.raises(InputError, match="Set baseline"):
        reporter.compare(*folders, gates=drop)
    assert list(reporter.compare(*folders, gates=drop, baseline=folders[1]).runs["passed"]) == [
        True,
        True,
        False,
    ]
    assert reporter.compare(baseline=folders[0], candidate=folders[2]).verdict == "better"


def test_a_glob_reads_and_measures_once_and_its_experiment_ranks_again(tmp_path, monkeypatch):
    (tmp_path / "images").mkdir()
    for number, small in ((2, 0), (10, 1), (30, 0.3)):
        truth, predictions = as_coco(finding(small, alarms=3, images=20))
        (tmp_path / f"epoch{number}.json").write_text(json.dumps(predictions))
    (tmp_path / "truth.json").write_text(json.dumps(truth))
    for image in truth["images"]:
        noise = np.random.default_rng(image["id"]).integers(256, size=(10, 10), dtype=np.uint8)
        Image.fromarray(noise).resize((300, 300)).save(tmp_path / "images" / image["file_name"])
    vectors = [{"image": image["file_name"], "embedding": [image["id"], 1.0]} for image in truth["images"]]
    pd.DataFrame(vectors).to_parquet("vectors.parquet")
    Path("meta.csv").write_text(
        "image,speed\n" + "\n".join(f"{image['file_name']},{image['id'] / 4}" for image in truth["images"])
    )
    calls = []
    for module, name in ((read, "read_truth"), (features, "measure_pictures"), (analysis, "read_embeddings")):
        real = getattr(module, name)
        monkeypatch.setattr(
            module, name, lambda *given, real=real, name=name: calls.append(name) or real(*given)
        )

    data = {
        "ground_truth": tmp_path / "truth.json",
        "predictions": tmp_path / "epoch*.json",
        "images": tmp_path / "images",
        "embeddings": "vectors.parquet",
        "metadata": "meta.csv",
    }
    place = {"tracking_uri": f"sqlite:///{tmp_path}/mlflow.db", "experiment": "epochs"}
    subsets = {"cats": {"class": "cat"}}
    ranking = reporter.run(
        {"data": data, "output": tmp_path / "out", "mlflow": place, "subsets": subsets, "overlays": "none"}
    )
    assert calls == ["read_truth", "measure_pictures", "read_embeddings"]
    assert list(ranking.runs["name"]) == ["epoch10", "epoch30", "epoch2"]
    assert [step["to"] for step in ranking.summary["steps"]] == ["epoch10", "epoch30"]
    assert (tmp_path / "out/epoch10/report.html").is_file()

    again = reporter.compare(**place).summary["runs"]
    assert [run["subsets"] for run in again] == [run["subsets"] for run in ranking.summary["runs"]]
    two = reporter.compare(**place, filter="metrics.`diagnosis/subset_cats/recall` > 0.6").summary
    assert (two["baseline"]["name"], two["candidate"]["name"]) == ("epoch10", "epoch30")
    with pytest.raises(InputError, match=r"mlflow\.filter"):
        reporter.compare(**place, filter="nonsense")
    with pytest.raises(InputError, match="define the subset in `reporter run`"):
        reporter.compare(**place, subsets={"slow": {"metadata.speed": {"max": 2}}})


def test_runs_whose_files_share_a_name_are_named_by_their_folders():
    each_run = load_runs({"data": {"predictions": ["a/val/labels", "b/val/labels"]}})
    assert distinct_names(each_run) == ["a", "b"]
    with pytest.raises(InputError, match="nothing matches"):
        load_runs({"data": {"predictions": "none*.json"}})


@pytest.mark.parametrize("audit", [None, {"leaks": None}, {"leaks": {"images": 0}}, {"leaks": {"images": 7}}])
def test_the_verdict_names_the_leaders_leaks(audit):
    runs = [
        Run(str(small), finding(small), MatchingSettings(), [], {"audit": audit}) for small in (0, 0.5, 1)
    ]
    sentence = rank_runs(runs, [[]] * 3, WORKERS).sentence
    assert ("7 images leaked" in sentence) == ("leaked" in sentence) == (audit == {"leaks": {"images": 7}})


def test_a_class_may_decide_that_follows_one_too_rare_for_an_interval():
    objects = [(n, int(n > 1), LARGE) for n in range(40)]
    hits = [(*each, 0.9) for each in objects]
    runs = {
        f"first {n}": dataset_of(objects, hits[:n], ("rare", "cat"), 40, (300, 300)) for n in (40, 20, 10)
    }
    ranking = ranked(metric="classes.cat.recall", **runs)
    assert list(ties(ranking).values()) == [True, False, False]
    gap = ranking.standings[1].from_leader
    assert gap.low < gap.delta < gap.high < 0


def test_a_runs_own_doubt_fails_its_gates_alone(tmp_path):
    datasets = [finding(0.5), replace(finding(0.75), doubts=[Doubt("class_ids", "Swapped?")]), finding()]
    folders = [stored(report_of(each, str(n)), tmp_path / str(n)) for n, each in enumerate(datasets)]
    runs = reporter.compare(*folders, gates={"overall.recall": {"min": 0.1}}).summary["runs"]
    assert [run["passed"] for run in runs] == [True, False, True]
