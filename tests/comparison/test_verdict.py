"""The verdict tells the whole truth: what fell, and a reason only if it accounts for the change."""

import re
from dataclasses import replace

import numpy as np
import pytest

from reporter.comparison.bootstrap import Bootstrap
from reporter.comparison.evaluated_run import evaluate_run
from reporter.comparison.metric import Metric, Row
from reporter.comparison.regressions import Regression
from reporter.comparison.run import Run
from reporter.comparison.two_runs import compare_runs
from reporter.comparison.verdict import what_fell
from reporter.comparison.weighted import WeightedRun
from reporter.config.load import load_settings
from reporter.config.settings import MatchingSettings
from reporter.errors import InputError
from reporter.explain.subset_conditions import conditions_for
from reporter.measure.evaluation import evaluate_dataset
from reporter.measure.resamples import draw_weights, units_of
from reporter.read import read_dataset
from reporter.report.html.comparison.render import render_comparison
from reporter.report.text.comparison import figures_text
from reporter.store.compare_summary import compare_summary
from tests.comparison.runs import (
    LARGE,
    NOWHERE,
    WORKERS,
    compare_sources,
    compared,
    finding,
    report_of,
    with_predictions,
)
from tests.comparison.simulated import trial
from tests.comparison.test_bootstrap import resampled
from tests.scenes import dataset_of, random_dataset


@pytest.fixture
def real_run(shared_data):
    folder = shared_data / "coco-detr" / "coco"
    files = {"ground_truth": folder / "instances_val.json", "predictions": folder / "predictions_a.json"}
    return read_dataset(load_settings({"data": files}).data, WORKERS)


def quickly(baseline, candidate, metric=None):
    sizes = load_settings({"subsets": {"any": {"size": {"min": 0}}}}).subsets
    conditions = [each for each in conditions_for(sizes, candidate, WORKERS) if each.is_shown]
    old = Run("old", baseline, MatchingSettings(), [], {})
    new = Run("new", candidate, MatchingSettings(), conditions, {})
    comparison = compare_runs(old, new, WORKERS, metric=metric)
    return replace(comparison, summary=compare_summary(comparison))


def test_tighter_boxes_with_fewer_objects_found_are_mixed():
    comparison = compared(finding(shift=25), finding(small=0.6))
    assert comparison.summary["overall"]["map50_95"]["low"] > 0
    assert comparison.verdict == "mixed"
    keys = {each["key"] for each in comparison.summary["regressions"]}
    assert keys >= {"overall.map50", "overall.recall", "overall.f1", "slices.size.under 16 px.recall"}
    assert "recall fell from 1.000 to 0.800" in comparison.sentence
    assert "recall for size 'under 16 px' fell from 1.000 to 0.600" in comparison.sentence
    assert re.search(r'badge warning">Mixed', render_comparison(comparison, WORKERS).html)


def test_scaling_every_score_down_is_not_called_no_difference():
    timid = with_predictions(finding(), confidence=finding().predictions.confidence * 0.3)
    comparison = quickly(finding(), timid)
    assert comparison.verdict == "mixed"
    assert "mAP50-95 is 1.000 for both, but recall fell from 1.000 to 0.500" in comparison.sentence
    by_f1 = quickly(finding(), timid, "f1")
    assert by_f1.verdict == "worse"
    assert "the confidence threshold suits it less" in by_f1.sentence


def test_only_runs_without_any_difference_cannot_be_told_apart():
    assert "identical" in quickly(finding(), finding()).sentence
    confidence = finding().predictions.confidence.copy()
    confidence[1] = 0.1
    sentence = quickly(finding(), with_predictions(finding(), confidence=confidence)).sentence
    assert "Nothing tells" not in sentence
    assert "1 object regressed" in sentence


def test_a_gain_spread_over_everything_has_no_false_culprit():
    reason = trial(0, {"images": 200, "classes": 12}, candidate_recall=0.95).reason.text
    assert reason.startswith("it loses less to misses")


@pytest.mark.parametrize("names", [("dog", "sheep", "cow"), ("car",), ("cup", "bowl", "bottle", "chair")])
def test_deleted_classes_are_the_reason_and_head_the_table(real_run, names):
    is_kept = ~np.isin(real_run.predictions.label, [real_run.classes.index(name) for name in names])
    comparison = quickly(real_run, replace(real_run, predictions=real_run.predictions.take(is_kept)))
    assert comparison.verdict == "worse"
    assert comparison.reason.text.startswith("it no longer predicts")
    assert set(re.findall("'(.+?)'", comparison.reason.text)) == set(names)
    assert {each.metric.row.path for each in comparison.regressions if each.is_vanished} == {
        f"classes.{name}" for name in names
    }
    rows = re.findall(r'data-change="classes\.(.+?)\.ap50_95"', render_comparison(comparison, WORKERS).html)
    assert set(rows[: len(names)]) == set(names)


@pytest.mark.parametrize(
    "metric",
    [
        "recall",
        "overall.recall",
        "classes.dog.v2.recall",
        "slices.size.under 16 px.recall",
        "coco.ap_small",
        "fn",
    ],
)
def test_metric_chooses_what_decides(metric):
    comparison = quickly(finding(small=0.2), finding(), metric)
    assert (comparison.verdict, comparison.summary["metric"]) == ("better", metric.removeprefix("overall."))


def test_fewer_is_better_for_errors():
    for metric in ("fp_per_image", "errors.background.count"):
        assert quickly(finding(), finding(alarms=30), metric).verdict == "worse"


def test_an_unknown_metric_is_refused_with_a_suggestion():
    with pytest.raises(InputError, match="Did you mean 'map50_95'"):
        Bootstrap(finding(), metric="mAP50-95")


@pytest.mark.parametrize("key", ["ap", "ap75", "ap_small", "ap_large", "ar1", "ar_medium"])
def test_a_coco_number_is_resampled_as_the_engine_measures_it(key):
    dataset, settings = random_dataset(3, 30, ties=False), MatchingSettings(protocol="voc")
    units = units_of(dataset.images)
    weights = next(draw_weights(units))
    numbers = WeightedRun(evaluate_run(dataset, settings, WORKERS), units, [], [], coco=key)(weights)
    real = evaluate_dataset(resampled(dataset, weights[:, 0]), settings, WORKERS)
    assert numbers["coco", key][0, 0] == pytest.approx(real.coco[key], abs=1e-6)


@pytest.mark.parametrize(
    ("metric", "candidate", "reason"),
    [
        ("recall", finding(small=0.2), "it finds fewer small objects"),
        ("fn_per_image", finding(small=0.2), "it finds fewer small objects"),
        ("classes.cat.ap50", finding(small=0.2), "it finds fewer small objects"),
        ("precision", finding(alarms=30), "it loses more to false alarms on background"),
        ("classes.cat.fp", finding(alarms=30), "it loses more to false alarms on background"),
        ("classes.cat.ap50_95", finding(shift=25), "its boxes are looser"),
        ("recall", with_predictions(finding(), confidence=np.full(80, 0.1)), "fewer of its predictions"),
    ],
)
def test_counts_and_classes_have_reasons_too(metric, candidate, reason):
    assert quickly(finding(), candidate, metric).reason.text.startswith(reason)


def test_halved_scores_of_a_real_model_are_not_blamed_on_its_commonest_classes(real_run):
    timid = with_predictions(real_run, confidence=real_run.predictions.confidence / 2)
    assert quickly(real_run, timid, "recall").reason.text.startswith("fewer of its predictions reach")


def test_a_subsets_reason_is_sought_within_it():
    reports = report_of(finding()), report_of(finding(small=0, shift=25))
    settings = load_settings({"subsets": {"big": {"size": {"min": 32}}}, "metric": "subsets.big.map50_95"})
    assert compare_sources(*reports, settings, WORKERS).reason.text.startswith("its boxes are looser")


@pytest.mark.parametrize("missed", [0, 110])
def test_false_alarms_of_rare_classes_cost_what_they_really_do(missed):
    """Each halves its class's AP, but a third of the resamples that have the class lack it."""
    count = 400
    objects, classes = [(n, n, LARGE) for n in range(count)], [f"class {n}" for n in range(count)]
    hits = [(*each, 0.8) for each in objects]
    alarms = [(n - 1, n, NOWHERE, 0.9) for n in range(160, count)]
    old, new = (
        dataset_of(objects, each, classes, count, (300, 300)) for each in (hits[missed:], hits + alarms)
    )
    runs = (Run("run", each, MatchingSettings(), [], {}) for each in (old, new))
    change = compare_runs(*runs, WORKERS).changes.deciding
    assert change.low < change.delta < min(change.high, 0)
    assert change.direction == (0 if missed else -1)


def test_the_sentence_names_only_the_surest_of_overlapping_slices():
    rows = [("classes", "of 'cat'"), ("slices", "at night"), ("slices", "in the dark")]
    falls = [Regression(Metric(section, 0, Row("", words), "recall"), 0.8, 0.4) for section, words in rows]
    assert what_fell(falls).endswith("recall at night fell from 0.800 to 0.400 and 1 other number fell")


def test_a_count_that_decides_is_printed_whole():
    settings = load_settings({"metric": "fp"})
    comparison = compare_sources(report_of(finding()), report_of(finding(alarms=20)), settings, WORKERS)
    assert re.search(r"fp +0 +20 +\+20 +\+\d+ to \+\d+\n", figures_text(comparison))


def test_a_sure_fall_of_under_a_hundredth_is_not_listed():
    runs = (Run("run", finding(small, images=1000), MatchingSettings(), [], {}) for small in (1, 0.985))
    comparison = compare_runs(*runs, WORKERS)
    assert (comparison.changes.overall["recall"].direction, comparison.regressions) == (-1, [])


@pytest.mark.parametrize(("found", "is_listed"), [(2, False), (4, True)])
def test_a_rare_class_that_is_no_longer_predicted_is_listed_unless_by_chance(found, is_listed):
    objects = [(n, int(n < found), LARGE) for n in range(40)]
    hits = [(*each, 0.9) for each in objects]
    datasets = (dataset_of(objects, each, ("cat", "dog"), 40, (300, 300)) for each in (hits, hits[found:]))
    comparison = compare_runs(*(Run("run", each, MatchingSettings(), [], {}) for each in datasets), WORKERS)
    assert any(each.is_vanished for each in comparison.regressions) == is_listed


def test_a_classs_ratios_are_resampled_with_its_own_counts():
    cat = compared(finding(), finding(alarms=20)).summary["classes"]["cat"]
    assert (cat["recall"]["low"], cat["recall"]["high"]) == (0, 0)
    assert cat["precision"]["low"] < cat["precision"]["delta"] < cat["precision"]["high"] < 0
    assert cat["ap"] == cat["ap50"]
