"""Scoring again without new matching agrees with editing the data and matching it anew."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pyarrow.parquet as pq
import pytest

import reporter.api.pipeline
from reporter.config.settings import MatchingSettings, Settings
from reporter.data.dataset import Coverage
from reporter.explain.loss.breakdown import break_down
from reporter.explain.loss.edit import Edit
from reporter.explain.loss.remedies import Remedies
from reporter.explain.loss.scorer import Scorer
from reporter.explain.loss.scores import Scores, scores_of
from reporter.measure.evaluation import evaluate_dataset
from reporter.store.tables import write_tables
from reporter.workers import Workers
from tests.explain.simulated import analysed, boxes_on, labelled, missing, predicted
from tests.scenes import A, B, Z, dataset_of, random_dataset


def evaluated(dataset, protocol="coco"):
    return evaluate_dataset(dataset, MatchingSettings(protocol=protocol), Workers(1))


@pytest.mark.parametrize("protocol", ["coco", "voc"])
@pytest.mark.parametrize("seed", range(5))
def test_leaving_out_images_and_classes_scores_as_the_rest_does(seed, protocol):
    dataset, rng = random_dataset(seed, images=40), np.random.default_rng(seed)
    scorer = Scorer(evaluated(dataset, protocol))
    assert scorer.after(Edit()) == pytest.approx(scorer.base)
    images, classes = rng.random(len(dataset.images)) < 0.3, np.arange(len(dataset.classes)) == 0
    edit = Remedies(scorer).leave_out_images(images) + Remedies(scorer).leave_out_classes(classes)
    objects, boxes = (
        each.take(~images[each.image] & ~classes[each.label])
        for each in (dataset.objects, dataset.predictions)
    )
    rest = evaluated(replace(dataset, objects=objects, predictions=boxes), protocol)
    assert scorer.after(edit) == pytest.approx(scores_of(rest))


@pytest.mark.parametrize("seed", range(5))
def test_renaming_scores_as_renamed_data_does(seed):
    rng = np.random.default_rng(seed)
    truth = labelled(rng, images=40)
    count = len(truth.objects)
    right = predicted(
        truth, boxes_on(truth.objects, slice(None), rng.random(count), shift=rng.uniform(0, 0.3, (count, 1)))
    )
    rows = np.flatnonzero(rng.random(count) < 0.3)
    label = (truth.objects.label + np.isin(np.arange(count), rows)) % 3
    wrong = replace(right, predictions=replace(right.predictions, label=label))
    scorer = Scorer(evaluated(wrong))
    relabelled = replace(wrong, objects=replace(wrong.objects, label=label))
    assert scorer.after(Remedies(scorer).rename_predictions(rows, rows)) == pytest.approx(
        scores_of(evaluated(right))
    )
    assert scorer.after(Remedies(scorer).rename_labels(rows, rows)) == pytest.approx(
        scores_of(evaluated(relabelled))
    )


def test_finding_half_of_the_misses_regains_half_of_the_map():
    rng = np.random.default_rng(0)
    evaluation = evaluated(missing(labelled(rng), 0.4, rng))
    scorer, missed = Scorer(evaluation), np.flatnonzero(evaluation.matching.matched_prediction < 0)
    assert scorer.gain(Remedies(scorer).find(missed, 0.5)).map50 == pytest.approx(
        (1 - scorer.base.map50) / 2, abs=0.01
    )


def test_each_error_is_charged_once_and_to_the_more_specific_cause(tmp_path):
    truth = labelled(np.random.default_rng(0))
    foxes, small = truth.objects.label == 2, truth.objects.area < 25**2
    dataset = predicted(truth, boxes_on(truth.objects, ~foxes & ~small))
    report = reporter.api.pipeline.build_report(dataset, Settings(name="run"), Workers(1))
    dead, scale = report.analysis.findings
    assert (dead.kind, dead.cost, scale.kind) == ("class", foxes.sum(), "scale")
    assert dead.share > scale.share
    loss = report.summary["loss"]["map50"]
    assert sum(loss["shares"]) + loss["unexplained"] == pytest.approx(1)

    write_tables(report.analysis, report.summary, report.settings, tmp_path)
    table = pq.read_table(tmp_path / "tables/findings.parquet").to_pydict()
    assert len(set(table["object"])) == len(table["object"]) == dead.cost + scale.cost
    assert table["finding"] == (~foxes[table["object"]]).tolist()
    assert table["image"] == [dataset.images.names[n] for n in truth.objects.image[table["object"]]]


def test_errors_without_a_pattern_are_named_by_type():
    rng = np.random.default_rng(1)
    analysis = analysed(missing(labelled(rng), 0.2, rng))
    assert not analysis.findings
    assert analysis.findings_note.startswith("Nothing stands out. The commonest errors are misses (")


def test_a_box_whose_class_was_not_checked_stays_no_false_alarm():
    dataset = dataset_of([(0, 0, A), (0, 0, B)], [(0, 0, A, 0.5), (1, 0, Z, 0.9)])
    scorer = Scorer(evaluated(replace(dataset, coverage=Coverage(np.array([0]), np.array([0])))))
    assert scorer.after(Edit(left_out=np.array([1]))) == pytest.approx((1, 1, 1))


@pytest.mark.parametrize(("confidence", "takes_over"), [(0.9, True), (0.3, False)])
def test_a_mended_box_takes_over_an_object_only_from_a_less_sure_one(confidence, takes_over):
    scorer = Scorer(evaluated(dataset_of([(0, 0, A)], [(0, 0, A, 0.5), (0, 1, A, confidence)])))
    edit = Remedies(scorer).rename_predictions(np.array([1]), np.array([0]))
    assert edit.hits.prediction.tolist() == [1] * takes_over


def test_gains_that_together_pass_the_loss_are_scaled_down():
    findings = [SimpleNamespace(kind="class", gain=Scores(gain, 0, 0)) for gain in (0.3, 0.1)]
    [loss] = break_down(Scores(0.8, np.nan, 1), findings)
    assert loss.text == "mAP50 loses 0.200: 75% to finding 1 and 25% to finding 2."
