"""Which runs raise a doubt, and which guesses are never made."""

import numpy as np
import pytest

from reporter.read.joining.class_readings import COCO_NAMES
from tests.read.inputs import (
    NAMES,
    coco,
    counts,
    doubts,
    folder,
    picture,
    read,
    refusal,
    results,
    says,
    scattered,
    text_files,
    yolo_row,
    yolo_set,
)
from tests.scenes import A

OBJECTS = scattered(images=100)
LABELS = [(image, label + 1, box) for image, label, box in OBJECTS]


def model(rows=LABELS, recall=0.9, seed=0):
    rng = np.random.default_rng(seed)
    found = [row for row in rows if rng.random() < recall]
    return [(i, c, (box + rng.normal(0, 0.3, 4)).tolist(), rng.uniform(0.3, 0.98)) for i, c, box in found]


@pytest.mark.parametrize(
    "was_run", [lambda n: n <= 50, lambda n: not 40 < n <= 52, lambda n: n % 3, lambda n: False]
)
def test_images_that_were_never_run(was_run):
    dataset = read(coco(LABELS, 100, NAMES), results([row for row in model() if was_run(row[0])]))
    assert list(doubts(dataset)) == ["images_not_run"]


def test_a_folder_that_was_never_run_shows_with_one_object_an_image():
    names = {n: f"{'day' if n % 4 else 'night'}/{n}.jpg" for n in range(1, 101)}
    found = [row for row in model(LABELS[::3]) if row[0] % 4]
    assert "images_not_run" in doubts(read(coco(LABELS[::3], names, NAMES), results(found)))


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("recall", [0.05, 0.2, 0.5, 0.9])
@pytest.mark.parametrize("labels", [LABELS, LABELS[::3]], ids=["three objects", "one object"])
def test_a_weak_model_and_background_images_were_run(labels, recall, seed):
    dataset = read(coco(labels, 200, NAMES), results(model(labels, recall, seed)))
    assert "images_not_run" not in doubts(dataset)


@pytest.mark.parametrize(("lowest", "is_doubt"), [(0.5, False), (0.01, True)])
def test_a_high_threshold_may_remove_a_whole_class(lowest, is_doubt):
    labels = [(image, 1 + (image > 50), box) for image, _, box in LABELS]
    found = [row for row in model(labels) if row[1] == 1 and row[3] > 0.5]
    dataset = read(coco(labels, 100, NAMES), results([*found, (1, 1, A, lowest)]))
    assert ("images_not_run" in doubts(dataset)) == is_doubt


@pytest.mark.parametrize("step", [1, 2])
def test_labels_among_the_predictions(step):
    copies = [(*row, 1) for row in LABELS[::step]]
    assert "copied_labels" in doubts(read(coco(LABELS, 100, NAMES), results(model() + copies)))


def test_a_sure_model_is_no_copy():
    assert not read(coco(LABELS, 100, NAMES), results([(*row[:3], 1) for row in model()])).doubts


@pytest.mark.parametrize(("kind", "is_doubt"), [("missing", True), ("background", False), ("empty", False)])
def test_images_without_a_label_file(kind, is_doubt):
    objects = OBJECTS[:120]
    labels = text_files("set/labels", [(i, yolo_row(c, box)) for i, c, box in objects if i <= 20])
    for image in range(1, 41):
        picture(f"set/images/im{image}.jpg")
    if kind == "empty":
        folder(labels, {f"im{image}.txt": "" for image in range(21, 41)})
    rows = [(i, c, box, s / 2 if i > 22 and kind == "background" else s) for i, c, box, s in model(objects)]
    dataset = read(labels, text_files("pred", [(i, yolo_row(*rest)) for i, *rest in rows]))
    assert ("labels_left_out" in doubts(dataset)) == is_doubt


def test_labels_on_images_that_the_file_does_not_list():
    assert "labels_left_out" in doubts(read(coco(LABELS, 50, NAMES), results(model(LABELS[:150]))))


def test_labels_that_are_mostly_crowds():
    crowds = [(*row, {"iscrowd": 1}) for row in LABELS[10:]]
    assert (
        "iscrowd" in doubts(read(coco(LABELS[:10] + crowds, 100, NAMES), results(model())))["labels_left_out"]
    )


@pytest.mark.parametrize("scale", [0.5, 1])
def test_every_size_is_checked_and_doubted_where_the_boxes_suffer(scale):
    halved = (14, 58)
    for image in range(1, 101):
        picture(f"photos/im{image}.jpg", (50, 50) if image in halved else (100, 100))
    rows = [(i, c, [v * scale for v in box] if i in halved else box, s) for i, c, box, s in model()]
    dataset = read(coco(LABELS, 100, NAMES), results(rows), images="photos")
    assert list(doubts(dataset)) == ([] if scale == 1 else ["image_sizes"])
    assert says([*dataset.warnings, *doubts(dataset).values()], "'im14.jpg'")


@pytest.mark.parametrize("odd", [[7], [3], [-1], [-1] * 900, [12, 30, 55, 71, 90]])
def test_odd_confidences_are_refused_by_row(odd):
    rows = [(1, 1, A, score) for score in odd] + model()
    assert f"entry 1: its confidence is {odd[0]}" in refusal(coco(LABELS, 100, NAMES), results(rows))


def test_a_whole_other_scale_is_read_and_its_padding_refused():
    truth, rows = coco(LABELS, 100, NAMES), model()
    percent = [(*row[:3], 100 * row[3] ** 6) for row in rows]
    assert read(truth, results(percent)).predictions.confidence == pytest.approx([r[3] ** 6 for r in rows])
    assert "confidence is -1" in refusal(truth, results([*percent, (1, 1, A, -1)]))
    assert says(read(truth, results([(*row[:3], 10 * row[3] - 6) for row in rows])).warnings, "new scale")


def test_a_model_that_is_one_class_off_is_not_reread():
    objects = scattered(classes=2)
    text = text_files("pred", [(i, yolo_row(c + 1, box, 0.9)) for i, c, box in objects])
    assert counts(yolo_set(objects), text)[0] <= 2  # by chance
    assert counts("set/labels/val", text, classes=NAMES)[0] <= 2  # by chance
    truth = coco([(i, c + 1, box) for i, c, box in objects], 12, NAMES)
    listed = results([(i, c + 2, box, 0.9) for i, c, box in objects])
    assert counts(truth, listed)[0] <= 2  # by chance
    assert counts(truth, listed, prediction_classes=["background", *NAMES])[0] <= 2  # by chance


def test_agreement_that_overrules_a_valid_reading_is_a_doubt():
    objects = scattered(classes=2)
    predictions = results([(f"im{i}", c + 1, box, 0.9) for i, c, box in objects])
    assert "valid as the labels' own ids" in doubts(read(yolo_set(objects), predictions))["class_ids"]


def test_a_swap_that_mimics_cocos_order_is_the_models_fault():
    names, objects = ["person", "car", "bicycle"], scattered()
    rows = [(i, yolo_row(COCO_NAMES.index(names[c]), box, 0.9)) for i, c, box in objects]
    files = yolo_set(objects, names), text_files("pred", rows)
    assert says(read(*files).notes, "1 is 'car'")
    assert "class_ids" in doubts(read(*files))


@pytest.mark.parametrize(("label", "id", "is_doubt"), [(2, 2, False), (1, 0, False), (2, 1, True)])
def test_an_image_id_that_equals_its_stem_does_not_fix_the_class_ids(label, id, is_doubt):
    files = coco([(1, label, A)], {1: "1.jpg"}), results([(1, id, A, 0.9)])
    assert counts(*files) == (1, 0, 0)
    assert ("class_ids" in doubts(read(*files))) == is_doubt


@pytest.mark.parametrize(("judged", "is_doubt"), [("cat", False), ("dog", True)])
def test_only_the_judged_classes_images_need_predictions(judged, is_doubt):
    labels = [(image, 1 + (image > 50), box) for image, _, box in LABELS]
    found = [*(row for row in model(labels) if row[1] == 1), (1, 1, A, 0.01)]
    dataset = read(coco(labels, 100, NAMES), results(found), only_classes=[judged])
    assert ("images_not_run" in doubts(dataset)) == is_doubt
