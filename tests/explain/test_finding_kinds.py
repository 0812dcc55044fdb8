"""Each fault of labels, classes or output is named first when it is planted alone."""

import json
from dataclasses import replace

import numpy as np
import pytest

import reporter
from reporter.explain.error_patterns.mirror_pairs import mirrored_by_name
from reporter.geometry.boxes import Boxes
from reporter.read.recorded_arguments import model_settings
from tests.explain.simulated import analysed, boxes_on, predicted
from tests.explain.sound_run import BOXES, CHANCE, DOGS, OBJECTS, PLACE, TRUTH, boxes, first, labels

PLANTED = {
    "labels missing": labels(CHANCE > 0.1),
    "labels unlabelled_images": labels(OBJECTS.image % 10 > 0),
    "labels unlabelled_class": labels(~DOGS),
    "labels wrong_class": labels(label=np.where(OBJECTS.image % 40 == 0, 0, OBJECTS.label)),
    "labels degenerate": labels(
        shapes=Boxes(np.where((CHANCE < 0.1)[:, None], [600, 600, 2, 2], OBJECTS.xywh))
    ),
    "labels inconsistent": labels(np.repeat(np.arange(len(OBJECTS)), 1 + (CHANCE < 0.1))),
    "class never_predicted": boxes(~DOGS),
    "class weak": boxes(~DOGS | (CHANCE < 0.3)),
    "limit": boxes(PLACE < 8),
    "no_predictions": boxes(OBJECTS.image < 90),
}


@pytest.mark.parametrize("name", PLANTED)
def test_a_planted_fault_is_named(name):
    findings = analysed(PLANTED[name]).findings
    assert name in [f"{each.kind} {each.evidence.get('problem', '')}".strip() for each in findings[:2]]


@pytest.mark.parametrize(("every", "where"), [(1, ""), (10, " on 12 images")])
@pytest.mark.parametrize(
    ("turn", "moved"),
    [
        ("mirrored left to right", lambda x, y, w, h: (640 - x - w, y, w, h)),
        ("upside down", lambda x, y, w, h: (640 - x - w, 640 - y - h, w, h)),
        ("turned a quarter to the right", lambda x, y, w, h: (640 - y - h, x, h, w)),
    ],
)
def test_boxes_of_a_turned_image(turn, moved, every, where):
    xywh = np.where((BOXES.image % every == 0)[:, None], np.column_stack(moved(*BOXES.xywh.T)), BOXES.xywh)
    finding = first(boxes(shapes=Boxes(xywh)))
    assert (finding.kind, finding.title) == ("bias", f"Boxes are {turn}{where}")
    assert finding.share == pytest.approx(1, abs=0.02)


def test_a_hard_class_that_always_gets_anothers_name_is_confused_not_dead():
    finding = first(boxes(CHANCE < 0.4, label=np.where(DOGS, 0, BOXES.label)))
    assert (finding.kind, finding.classes) == ("confusion", ["dog", "cat"])


def test_a_ceiling_on_size():
    finding = first(boxes(BOXES.xywh[:, 2:].max(axis=1) <= 50))
    assert (finding.kind, finding.title) == ("limit", "Boxes stop at 50 px")


def test_an_unsure_class_gets_a_threshold_that_was_tried():
    unsure = boxes(confidence=np.where(DOGS, 0.3, 1) * BOXES.confidence)
    clutter = replace(
        BOXES, shapes=Boxes(BOXES.xywh + np.array([0, 300, 0, 0])), confidence=np.full(len(BOXES), 0.4)
    )
    finding = first(predicted(TRUTH, unsure.predictions, clutter.take(~DOGS), clutter.take(~DOGS)))
    assert (finding.classes, finding.evidence["problem"]) == (["dog"], "unsure")
    assert finding.evidence["tried"]["gain"]["f1"] == pytest.approx(finding.gain.f1, abs=0.01)


def test_an_unsure_class_that_drags_the_best_threshold_down():
    unsure = boxes(confidence=np.where(DOGS, 0.3, 1) * BOXES.confidence)
    clutter = replace(
        BOXES, shapes=Boxes(BOXES.xywh + np.array([0, 300, 0, 0])), confidence=np.full(len(BOXES), 0.4)
    )
    findings = analysed(predicted(TRUTH, unsure.predictions, clutter.take(~DOGS & (CHANCE < 0.3)))).findings
    [finding] = [each for each in findings if each.kind != "threshold"]
    assert (finding.classes, finding.evidence["problem"]) == (["dog"], "unsure")
    assert finding.share > 0.9


def test_rare_classes():
    label = np.where(np.arange(len(OBJECTS)) % 200 == 0, 3, OBJECTS.label)
    dataset = replace(labels(label=label), classes=[*TRUTH.classes, "owl"])
    finding = first(dataset)
    assert (finding.kind, finding.classes) == ("rare_classes", ["owl"])


def test_a_bias_of_one_class_with_its_correction():
    xywh = BOXES.xywh + DOGS[:, None] * np.array([6, 0, 0, 0])
    finding = first(boxes(shapes=Boxes(xywh)))
    assert (finding.kind, finding.classes, finding.share) == ("bias", ["dog"], pytest.approx(1))
    assert (finding.evidence["scale"], finding.evidence["shift"]) == ([1, 1], pytest.approx([6, 0]))


@pytest.mark.parametrize(
    "change",
    [
        lambda box: box + np.array([20, 20, 0, 0]),
        lambda box: box + 0.45 * np.array([*box[2:], 0, 0]),
        lambda box: box * 1.12,
    ],
)
def test_a_biased_model_is_not_refused(tmp_path, change):
    rng = np.random.default_rng(0)
    xywh = np.column_stack([rng.uniform(0, 370, (200, 2)), rng.uniform(40, 110, (200, 2))])
    rows = [
        {"id": n, "image_id": n // 4, "category_id": 1, "bbox": box.tolist()} for n, box in enumerate(xywh)
    ]
    images = [{"id": n, "file_name": f"{n:x}x.jpg", "width": 640, "height": 480} for n in range(50)]
    truth = {"images": images, "annotations": rows, "categories": [{"id": 1, "name": "car"}]}
    results = [
        {**row, "bbox": change(box).tolist(), "score": 0.9} for row, box in zip(rows, xywh, strict=True)
    ]
    for name, content in (("truth", truth), ("results", results)):
        (tmp_path / f"{name}.json").write_text(json.dumps(content))
    summary = reporter.diagnose(tmp_path / "truth.json", tmp_path / "results.json").summary
    assert [each["kind"] for each in summary["findings"]] == ["bias"]
    assert not any("no better" in each for each in summary["warnings"])


def test_a_mirror_pair_by_position_points_at_the_flips():
    side = (PLACE % 6 >= 3).astype(int)
    dataset = replace(labels(label=side), predictions=replace(BOXES, label=side ^ (CHANCE < 0.1)))
    finding = first(replace(dataset, model_settings={"fliplr": 0.5}))
    assert (finding.kind, finding.classes) == ("confusion", ["cat", "dog"])
    assert "args.yaml has fliplr 0.5" in finding.advice


def test_mirror_pairs_by_name():
    assert mirrored_by_name("turn_left", "Turn right")
    assert mirrored_by_name("LeftHand", "RightHand")
    assert not any(
        mirrored_by_name(*pair) for pair in [("left eye", "right ear"), ("L", "R"), ("cleft", "cright")]
    )


def test_only_a_training_run_tells_its_flips(tmp_path):
    for mode, flips in (("train", {"fliplr": 0.5}), ("val", {})):
        (tmp_path / "args.yaml").write_text(f"mode: {mode}\nfliplr: 0.5\nmax_det: 300\nimgsz: [640, 480]\n")
        assert model_settings(tmp_path / "predictions.json") == {"max_det": 300, **flips}


def test_an_unlabelled_vest_on_a_person_is_no_mix_up():
    persons = replace(OBJECTS, label=np.zeros(len(OBJECTS), int))
    vests = replace(OBJECTS, label=persons.label + 1, shapes=Boxes(OBJECTS.xywh * [1, 1, 1, 0.6]))
    twice = OBJECTS.take(np.tile(np.arange(len(OBJECTS)), 2))
    both = replace(
        twice, label=np.append(persons.label, vests.label), shapes=persons.shapes.followed_by(vests.shapes)
    )
    kept = both.take(np.append(CHANCE >= 0, CHANCE > 0.2)).grouped_by_image()
    findings = analysed(predicted(replace(TRUTH, objects=kept), boxes_on(both, slice(None)))).findings
    assert [(each.kind, each.classes) for each in findings] == [("labels", ["dog"])]
