"""The numbers, directions and advice in findings are true, and what only resembles a fault is not named."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from reporter.audit.duplicates import Agreement
from reporter.audit.splits import compare_splits
from reporter.explain import analysis
from reporter.explain.error_patterns.lookalikes import Lookalikes
from reporter.explain.error_patterns.sureness import are_sure
from reporter.explain.finding import Candidate
from reporter.explain.findings import (
    bias,
    catalogue,
    charging,
    inconsistent_labels,
    limit,
    missing_labels,
    rare_classes,
    unfindable_labels,
)
from reporter.explain.loss.scores import Scores
from reporter.explain.loss.trials import try_own_thresholds
from reporter.geometry.boxes import Boxes
from reporter.read.training import TrainingLabels
from tests.explain.simulated import analysed, boxes_on, labelled, predicted, strays
from tests.explain.sound_run import BOXES, CHANCE, DOGS, OBJECTS, PLACE, SOUND, TRUTH, boxes, first, labels


def evidence_of(dataset, training=None, **more):
    """As the first kind of finding gets it. `training` has each class's labels, in as many images."""
    runs = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(analysis, "find_all", lambda run, _: runs.append(run) or [])
        analysed(dataset)
    if training:
        label, images = np.repeat(np.arange(len(training)), training), len(dataset.images)
        train = TrainingLabels(images, np.arange(len(label)) % images, label, np.full(len(label), 0.1))
        more["splits"] = compare_splits(dataset, train)
    return replace(runs[0], **more)


def test_a_bias_is_told_and_corrected_the_right_way_round():
    x, y, width, height = BOXES.xywh.T
    finding = first(boxes(shapes=Boxes(np.column_stack([x + 3 + width * 0.1, y, width * 0.8, height]))))
    assert (
        "0.80 times as wide and 1.00 times as high as their labels, and lie 3 px too far right"
        in finding.text
    )
    assert finding.advice.startswith("Move each box by (-3, ")
    assert "multiply widths by 1.25 and heights by 1.00" in finding.advice


def test_a_correction_is_scored_on_images_that_did_not_choose_it():
    shift = np.where(BOXES.image // 15 % 2, 0.25, 0.05) * BOXES.xywh[:, 2]
    [found] = bias.find(evidence_of(boxes(shapes=Boxes(BOXES.xywh + np.outer(shift, [1, 0, 0, 0])))))
    assert found.edit.map50_95 < 0.6  # each half's own shift would mend it wholly


def test_a_bias_that_only_the_sample_shows_is_none():
    truth = labelled(np.random.default_rng(0), images=500, per_image=12)
    factor = np.where(np.arange(6000) % 2, 1, 0.9)
    drawn = boxes_on(truth.objects, slice(None))
    sides = drawn.xywh[:, 2:] * factor[:, None]
    xywh = np.hstack([drawn.xywh[:, :2] + (drawn.xywh[:, 2:] - sides) / 2, sides])
    assert not list(bias.find(evidence_of(predicted(truth, replace(drawn, shapes=Boxes(xywh))))))


def test_wrong_classes_on_a_page_are_counted_by_the_class_that_they_get():
    truth = labels(label=np.where(OBJECTS.image % 40 == 0, 0, OBJECTS.label))
    called = np.where(OBJECTS.image % 40 == 0, np.where(PLACE < 9, 1, 2), OBJECTS.label)
    finding = first(replace(truth, predictions=replace(BOXES, label=called)))
    assert "9 'cat' as 'dog' in photo_1_x.jpg" in finding.text


def test_a_threshold_of_its_own_is_given_with_its_class():
    evaluation = analysed(boxes(confidence=np.where(DOGS, 0.3, 0.9))).evaluation
    action = try_own_thresholds(evaluation, np.array([1, 2])).action
    assert action.startswith("Give 'dog' a threshold of 0.")
    assert " and 'fox' a threshold of 0." in action


def test_a_class_that_is_rare_only_in_training_is_not_called_rare_here():
    dataset = boxes(~DOGS | (CHANCE < 0.3))
    [found] = rare_classes.find(evidence_of(dataset, training=[2000, 30, 2000]))
    assert found.text.startswith("'dog' has only 30 of the 4,030 training labels")


def test_a_rare_class_that_does_nearly_as_well_is_not_blamed():
    dataset = boxes(~DOGS | (CHANCE < 0.9))
    assert not list(rare_classes.find(evidence_of(dataset, training=[2000, 30, 2000])))


def test_labelling_empty_images_adds_no_class_to_the_mean():
    is_empty = OBJECTS.image % 10 == 0
    truth = replace(labels(~is_empty), classes=[*TRUTH.classes, "owl"])
    drawn = replace(BOXES, label=np.where(is_empty, 3, BOXES.label)).take(is_empty | (CHANCE < 0.5))
    run = evidence_of(replace(truth, predictions=drawn))
    found = next(missing_labels.find(run))
    assert found.evidence["problem"] == "unlabelled_images"
    assert run.scorer.gain(found.edit).map50 == pytest.approx(0)


def test_the_training_split_vouches_for_missing_labels_only_where_it_has_more():
    dataset = labels(~DOGS | (CHANCE < 0.5))
    [found] = missing_labels.find(evidence_of(dataset, training=[480, 960, 480]))
    assert "far more such labels an image: 'dog' 8.00 against" in found.text


def test_sure_boxes_that_look_like_no_object_are_no_missing_labels():
    dataset = predicted(TRUTH, BOXES, strays(np.arange(60), confidence=0.95))
    run = evidence_of(dataset)
    assert list(missing_labels.find(run))
    assert not list(missing_labels.find(replace(run, lookalikes=[Lookalikes("dark", run.strays, True)])))


def test_sure_boxes_beside_as_many_misses_are_no_missing_labels():
    astray = np.outer(CHANCE < 0.2, [0, 300, 0, 0])
    assert not list(missing_labels.find(evidence_of(boxes(shapes=Boxes(BOXES.xywh + astray)))))


def test_three_in_four_correct_boxes_are_sure():
    assert are_sure(analysed(SOUND).best, np.arange(len(BOXES))).mean() == pytest.approx(0.75, abs=0.01)


def test_fractions_of_an_image_are_not_taken_for_tiny_labels():
    images = replace(TRUTH.images, fractional=np.ones(120, bool), size=np.full((120, 2), np.nan))
    objects = replace(OBJECTS, shapes=Boxes(OBJECTS.xywh / 640))
    dataset = predicted(replace(TRUTH, images=images, objects=objects), boxes_on(objects, CHANCE < 0.05))
    assert not list(unfindable_labels.find(evidence_of(dataset)))


def test_a_ceiling_costs_only_what_is_found_elsewhere():
    large = BOXES.xywh[:, 2:].max(axis=1) > 50
    [found] = limit.find(evidence_of(boxes(~large & (CHANCE < 0.7))))
    assert len(found.edit.hits) / len(found.objects) < 0.7


def test_a_weak_class_costs_only_its_misses_beyond_the_others():
    finding = first(boxes(np.where(DOGS, 0.2, 0.7) > CHANCE))
    assert (finding.kind, finding.gain.map50) == ("class", pytest.approx(0.5 / 3, abs=0.02))


def test_a_weak_class_is_compared_without_the_misses_that_a_ceiling_explains():
    is_small = BOXES.xywh[:, 2:].max(axis=1) <= 40
    findings = analysed(boxes(is_small & (~DOGS | (CHANCE < 0.3)))).findings
    [weak] = [each for each in findings if each.kind == "class"]
    assert weak.text.startswith("Misses with another cause aside, the model finds")
    assert weak.evidence["recall"] / weak.evidence["other_recall"] == pytest.approx(0.3, abs=0.07)


def test_a_class_is_not_singled_out_where_the_others_do_as_badly():
    objects = replace(OBJECTS, label=np.select([OBJECTS.image == 0, OBJECTS.image == 1], [1, 2], 0))
    twice = boxes_on(objects, PLACE % 4 == 0, 0.6)
    finding = first(predicted(replace(TRUTH, objects=objects), boxes_on(objects, slice(None), 0.6), twice))
    assert finding.title == "Duplicate boxes"


def test_labels_without_a_partner_on_the_twin_do_not_lower_the_agreement():
    run = evidence_of(predicted(TRUTH, boxes_on(OBJECTS, slice(None), shift=0.2)))

    def found(*iou):
        agreement = Agreement(*np.zeros((3, len(iou)), int), np.array(iou))
        return list(inconsistent_labels.find(replace(run, duplicates=SimpleNamespace(agreement=agreement))))

    assert found(*[0.6] * 6)
    assert not found(*[0] * 5, 0.6, *[0.95] * 5)
    assert not found(*[0] * 9, *[0.6] * 6)


def test_a_slice_costs_only_its_misses_beyond_the_others():
    is_small = OBJECTS.area < 32**2
    finding = first(boxes(np.where(is_small, 0.3, 0.7) > CHANCE))
    assert (finding.kind, finding.gain.map50) == ("scale", pytest.approx(0.4 * is_small.mean(), abs=0.03))


def test_within_a_stage_a_candidate_about_a_class_takes_its_errors_first(monkeypatch):
    run = evidence_of(boxes(~DOGS))
    general = finding_misses(run, run.open_misses())
    monkeypatch.setattr(catalogue, "STAGES", [[lambda _: [general, replace(general, classes=["dog"])]]])
    assert [each.classes for each in catalogue.find_all(run, run.evaluation)] == [["dog"]]


def finding_misses(run, rows, **more):
    return Candidate("scale", [], "", "", "", {}, run.remedies.find(rows), rows, **more)


def test_a_later_candidate_gains_only_from_what_is_left_and_is_dropped_if_that_is_little():
    run = evidence_of(boxes(CHANCE < 0.5))
    missed = run.open_misses()
    offered = [finding_misses(run, missed[:count]) for count in (300, 600, 700)]
    earlier, later = charging.charge(run, offered)
    assert later.candidate.objects.tolist() == missed[300:600].tolist()
    assert later.gain.map50 == pytest.approx(earlier.gain.map50, abs=0.02)


def test_a_plain_fault_keeps_its_place_behind_larger_ones():
    run = evidence_of(boxes(CHANCE < 0.5))
    scored = [
        charging.Scored(finding_misses(run, run.open_misses()[n::7], is_plain=n == 0), Scores(0, 0, 0), n)
        for n in range(7)
    ]
    findings = charging.ranked(scored, [], run.evaluation.outcomes, run.evaluation.outcomes)
    assert [each.share for each in findings] == [6, 5, 4, 3, 0]


def test_false_alarms_below_the_best_threshold_are_charged_to_the_threshold_alone():
    clutter = replace(
        BOXES, shapes=Boxes(BOXES.xywh + np.array([0, 300, 0, 0])), confidence=np.full(len(BOXES), 0.3)
    )
    x, y, width, height = BOXES.xywh.T
    turned = np.column_stack([np.where(BOXES.image % 10, x, 640 - x - width), y, width, height])
    dataset = predicted(TRUTH, replace(BOXES, shapes=Boxes(turned)), clutter)
    threshold, mirrored = analysed(dataset, matching={"confidence": 0.2}).findings
    assert (threshold.title, mirrored.kind) == ("The confidence threshold is too low", "bias")
    assert not set(threshold.false_alarms) & set(mirrored.false_alarms)
