"""Which rows joining keeps, and that what belongs to an image or a class stays with it."""

import json
from dataclasses import replace

import numpy as np
import pytest

from reporter.config.settings import DataSettings
from reporter.data.dataset import Coverage
from reporter.read.joining.join import join
from reporter.workers import Workers
from tests.read.inputs import NAMES, coco, doubts, folder, picture, read, results, scattered, voc, write
from tests.read.test_joined_shapes import annotations
from tests.scenes import A


def lvis(boxes, images):
    content = json.loads(coco(boxes, images).read_text())
    for image in content["images"]:
        image["neg_category_ids"] = []
    return write("lvis.json", content)


def test_lvis_keeps_an_images_300_most_confident_predictions():
    confidences = np.linspace(0.01, 0.9, 302).tolist()
    dataset = read(lvis([(1, 1, A)], 1), results([(1, 1, A, each) for each in confidences]))
    assert sorted(dataset.predictions.confidence) == confidences[2:]


def test_checked_classes_follow_only_classes():
    coverage = read(lvis([(1, 1, A), (2, 2, A)], 2), only_classes=["dog"]).coverage
    assert (coverage.image.tolist(), coverage.label.tolist()) == ([1], [0])


def test_checked_classes_follow_their_image_into_its_place():
    boxes = annotations(["b.jpg", "a.jpg"], [[0.5, 0.5, 0.25, 0.25]] * 2)
    truth = replace(boxes, coverage=Coverage(np.array([0]), np.array([0])))
    dataset = join(truth, boxes, DataSettings(), Workers(1))
    assert [dataset.images.names[image] for image in dataset.coverage.image] == ["b.jpg"]


@pytest.mark.parametrize(("confidence", "is_doubt"), [(0.25, True), (0.24, False)])
def test_a_prediction_left_out_is_a_doubt_from_the_default_threshold(confidence, is_doubt):
    dataset = read(coco([(1, 1, A)]), results([(1, 1, A, 0.9), (2, 1, A, confidence)]))
    assert ("predictions_left_out" in doubts(dataset)) == is_doubt


def test_two_tracks_in_one_place_are_no_duplicates():
    rows = [f"a.jpg,cat,10,10,30,30,{track}" for track in (1, 2)]
    dataset = read(write("labels.csv", "\n".join(["image,class,x1,y1,x2,y2,track_id", *rows])))
    assert not dataset.warnings


def test_swapped_sides_are_mended_one_by_one_where_the_images_disagree():
    corners = {"wide": (150, 10, 190, 50), "tall": (10, 150, 50, 190), "either": (10, 10, 50, 50)}
    files = {f"{name}.xml": voc([("cat", box)], (100, 200), f"{name}.jpg") for name, box in corners.items()}
    for name in corners:
        picture(f"photos/{name}.jpg", (200, 100))
    images = read(folder("labels", files), images="photos").images
    widths = dict(zip(images.names, images.size[:, 0], strict=True))
    assert widths == {"wide.jpg": 200, "tall.jpg": 100, "either.jpg": 100}


def test_a_list_of_names_that_the_boxes_would_count_from_1_is_a_doubt():
    labels = [(image, label + 1, box) for image, label, box in scattered(classes=2)]
    files = coco(labels, 12, NAMES), results([(*row, 0.9) for row in labels])
    assert "class_ids" in doubts(read(*files, prediction_classes=NAMES))
