"""A worse model never passes a comparison's gates, and an equal one does."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import reporter
from reporter.comparison.floor import above
from reporter.config.load import load_settings
from reporter.doubts import Doubt
from reporter.errors import InputError
from reporter.geometry.boxes import Boxes
from reporter.report.html.comparison.render import render_comparison
from reporter.report.text.diagnosis import summary_markdown
from reporter.store.open_run import open_run
from tests.comparison.runs import (
    WORKERS,
    assert_no_change,
    compared,
    finding,
    report_of,
    stored,
    with_images,
    with_predictions,
)
from tests.helpers import invoke
from tests.scenes import as_coco, dataset_of

GATES = {"overall.map50_95": {"max_drop": 0.01}, "overall.recall": {"max_drop": 0.01}}
DOUBT = Doubt("class_ids", "The ids were guessed. Set them.")


def scene(recall=0.9, seed=0, classes=("car", "person", "traffic light"), lowest=0.3):
    """100 images with 4 objects each. With one seed, a lower recall finds a subset of the same objects."""
    rng = np.random.default_rng(seed)
    objects, boxes = [], []
    for number in range(400):
        row = (number // 4, int(rng.integers(3)), [*rng.integers(0, 400, 2), *rng.integers(40, 80, 2)])
        luck, score = rng.random(), rng.uniform(lowest, 0.98)
        objects.append(row)
        boxes += [(*row, score)] if luck < recall else []
    boxes += [(image, image % 3, [500, 400, 30, 30], rng.uniform(0.001, 0.2)) for image in range(100)]
    return dataset_of(objects, boxes, classes, 100, (640, 480))


def passes(comparison):
    return [gate.passed for gate in comparison.gates]


def with_objects(dataset, **changes):
    return replace(dataset, objects=replace(dataset.objects, **changes))


def without_class(dataset, label):
    objects, boxes = dataset.objects, dataset.predictions
    kept = {"objects": objects.take(objects.label != label), "predictions": boxes.take(boxes.label != label)}
    return replace(dataset, classes=dataset.classes[:label], **kept)


@pytest.mark.parametrize("change", ["dropped", "crowd"])
def test_changed_labels_hide_no_loss(change):
    baseline = scene(recall=1)
    is_missed = np.arange(400) % 7 == 0
    hits = np.flatnonzero(baseline.predictions.confidence > 0.25)
    worse = replace(
        baseline, predictions=baseline.predictions.take(np.delete(np.arange(500), hits[is_missed]))
    )
    objects = baseline.objects
    changed = objects.take(~is_missed) if change == "dropped" else replace(objects, crowd=is_missed)
    comparison = compared(baseline, replace(worse, objects=changed), GATES)
    assert (comparison.verdict, passes(comparison)) == ("unclear", [False, False])
    assert [doubt.name for doubt in comparison.doubts] == ["labels_differ"]
    assert passes(compared(baseline, replace(baseline, objects=changed), GATES)) == [True, True]
    # Finding objects that have been labelled since is a gain.
    assert compared(replace(worse, objects=changed), baseline, GATES).verdict == "better"


def test_a_floor_hides_no_loss():
    comparison = compared(scene(), above(scene(), 0.7), GATES)
    assert (comparison.verdict, passes(comparison)) == ("worse", [False, False])
    assert comparison.summary["trimmed"]["overall"]["map50_95"]["delta"] == 0
    assert "under a confidence of 0.7" in render_comparison(comparison, WORKERS).html


def test_a_floor_under_all_hits_costs_nothing():
    assert passes(compared(scene(), above(scene(), 0.25), GATES)) == [True, True]


def test_the_baselines_floor_makes_no_model_better():
    baseline = above(scene(lowest=0.01), 0.25)
    same = compared(baseline, scene(lowest=0.01), GATES)
    assert (same.verdict, passes(same)) == ("unclear", [True, True])
    worse = compared(baseline, scene(0.72, lowest=0.01), {"overall.map50_95": {"max_drop": 0.05}})
    assert passes(worse) == [False]
    assert "accept_doubts=thresholds_differ" in worse.gates[0].text


@pytest.mark.parametrize("name", ["Traffic_Light", "signal"])
def test_a_class_is_followed_under_another_name(name):
    classes = ("car", "person", name)
    assert_no_change(compared(scene(), scene(classes=classes)).summary)
    worse = compared(scene(), scene(0.7, classes=classes), GATES)
    assert (worse.verdict, passes(worse)) == ("worse", [False, False])


def test_an_added_class_hides_no_loss_on_the_others():
    baseline = without_class(scene(), 2)
    assert_no_change(compared(baseline, scene()).summary)
    assert passes(compared(baseline, scene(0.8), GATES)) == [False, False]


def test_labels_that_cannot_be_reconciled_are_refused():
    label = scene().objects.label
    split = np.where((label == 0) & (np.arange(400) < 100), 3, label)
    for candidate, message in [
        (scene(seed=1), "two splits"),
        (without_class(scene(), 2), "labels of 'traffic light' are gone"),
        (with_objects(scene(), label=2 - label), "another class"),
        (with_objects(scene(classes=(*scene().classes, "van")), label=split), "does not know: 'van'"),
    ]:
        with pytest.raises(InputError, match=message):
            compared(scene(), candidate)


def test_a_few_mended_labels_and_flags_are_noted_and_pass():
    xywh = scene().objects.xywh.copy()
    xywh[:8] += 150  # two whole images
    xywh[8] += 3
    comparison = compared(
        with_objects(scene(), shapes=Boxes(xywh), crowd=np.arange(400) == 399), scene(), GATES
    )
    assert passes(comparison) == [True, True]
    assert comparison.summary["counts"]["images"] == 98
    assert "labels differ in 2 images" in " ".join(comparison.notes)


def test_a_mended_size_field_moves_no_box():
    assert_no_change(compared(with_images(scene(), size=scene().images.size * 2), scene()).summary)


def test_thresholds_that_flatter_the_candidate_are_a_doubt():
    timid = with_predictions(scene(), confidence=scene().predictions.confidence / 10)
    moved = compared(scene(), timid, GATES, matching={"confidence": "best_f1"})
    assert passes(moved) == [False, False]
    assert "far apart" in " ".join(moved.notes)
    gate, high = {"overall.recall": {"max_drop": 0.01}}, {"confidence": 0.8}
    assert passes(compared(scene(), scene(0.5, lowest=0.8), gate, matching=high)) == [False]
    assert passes(compared(scene(), scene(), gate, matching=high)) == [True]


def test_few_shared_images_fail_the_gates():
    names = [name if row < 30 else f"old_{name}" for row, name in enumerate(scene().images.names)]
    comparison = compared(with_images(scene(), names=names), scene(), GATES)
    assert passes(comparison) == [False, False]
    assert [doubt["name"] for doubt in comparison.summary["doubts"]] == ["few_shared_images"]


def test_a_gate_on_the_number_of_images_sees_those_that_went():
    (gate,) = compared(finding(images=50), finding(), {"counts.images": {"max_drop": 0}}).gates
    assert (gate.value, gate.passed) == (-10, False)


def test_a_stored_baselines_doubt_fails_gates_and_withholds_better_until_accepted():
    folder = stored(report_of(replace(scene(0.5), doubts=[DOUBT])), Path("old").absolute())
    doubted = report_of(scene(), baseline=str(folder), gates=GATES)
    assert (doubted.comparison.verdict, passes(doubted)) == ("unclear", [False, False])
    assert doubted.comparison.summary["changed_classes"]["better"] == []
    for text in (summary_markdown(doubted), render_comparison(doubted.comparison, WORKERS).html):
        assert f"In the baseline: {DOUBT.text}" in text
    accepted = report_of(scene(), baseline=str(folder), gates=GATES, accept_doubts="class_ids")
    assert (accepted.comparison.verdict, passes(accepted)) == ("better", [True, True])


def test_an_early_folder_gets_its_doubts_from_its_boxes_and_warnings():
    warning = "Predictions on 9 images that the ground truth lacks are left out: 'a'."
    boxes = scene().predictions
    report = report_of(replace(scene(), predictions=boxes.take(boxes.image < 50), warnings=[warning]))
    del report.summary["doubts"]
    doubts = open_run(stored(report, Path("old").absolute()), "old").dataset.doubts
    assert [doubt.name for doubt in doubts] == ["images_not_run", "predictions_left_out"]


def command(*words):
    return invoke(*words, "mlflow.enabled=false")


def write_inputs(dataset):
    for name, content in zip(("truth.json", "model.json"), as_coco(dataset), strict=True):
        Path(name).write_text(json.dumps(content))
    return "data.ground_truth=truth.json", "data.predictions=model.json"


def test_a_doubt_fails_every_way_in_until_accepted():
    boxes = scene().predictions
    inputs = write_inputs(replace(scene(), predictions=boxes.take(boxes.image < 50)))
    (doubt,) = reporter.evaluate("truth.json", "model.json").summary["doubts"]
    assert not reporter.diagnose("truth.json", "model.json", gates={"overall.fp": {"max": 9}}).passed
    for words in (["run", *inputs, "output=model"], ["compare", "model", "model", "report.pictures=false"]):
        failed = command(*words, "gates.overall.fp.max=9")
        assert (failed.exit_code, doubt["text"] in failed.output) == (4, True)
        assert (
            command(*words, "gates.overall.fp.max=9", "accept_doubts=class_ids,images_not_run").exit_code == 0
        )
    assert "Did you mean 'images_not_run'" in command("run", *inputs, "accept_doubts=image_not_run").output


def test_unread_gates_are_mentioned_and_check_knows_the_keys():
    inputs = write_inputs(finding())
    Path("reporter.yaml").write_text("gates:\n  overall.recal: {min: 0.8}\n")
    assert "reporter.yaml was not read" in command("check", *inputs).output
    refused = command("check", "reporter.yaml", *inputs)
    assert (refused.exit_code, "Did you mean 'overall.recall'" in refused.output) == (2, True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("gates:\n  overall.f1: {min: 1}\n  'overall.f1': {max: 1}", "line 3: 'overall.f1' is written twice"),
        ("gates: {overall.f1: {min: 1}}\ngates: {}", "'gates' is written twice"),
        ("gates: {overall.f1: {min: 1}, overall: {f1: {min: 0}}}", "unknown setting 'f1'"),
        ("matching: {iou: 0.5}\nmatching.iou: 0.6", "unknown setting 'matching.iou'"),
    ],
)
def test_a_key_written_twice_is_an_error(text, message):
    Path("twice.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        load_settings("twice.yaml")
