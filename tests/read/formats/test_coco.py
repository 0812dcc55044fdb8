"""COCO annotation files and result lists."""

import json

import numpy as np
import pytest

from reporter.read import json_text
from reporter.read.formats import coco_records
from tests.read.inputs import coco, counts, read, refusal, results, says, write
from tests.scenes import A, B


@pytest.mark.parametrize("indent", [None, 2])
def test_a_long_list_is_read_exactly_wherever_its_pieces_end(monkeypatch, indent):
    for module in (json_text, coco_records):
        monkeypatch.setattr(module, "PIECE", 1024)
    boxes = np.random.default_rng(0).uniform(3, 50, (900, 4))
    decoys = {"note": '}, {"image_id": 1}, {', "parts": [{"a": 1}, {"b": [{}, {}]}]}
    records = [
        {"image_id": 1, "category_id": 1, "bbox": box, **decoys, "score": 0.5} for box in boxes.tolist()
    ]
    truth = coco([])
    assert np.array_equal(
        read(truth, write("p.json", json.dumps(records, indent=indent))).predictions.xywh, boxes
    )
    records[700]["bbox"] = "wide"
    assert "entry 701 `bbox`" in refusal(truth, write("p.json", json.dumps(records, indent=indent)))


def test_an_id_that_is_given_as_a_number_and_as_text_clashes():
    assert "share the id" in refusal(coco([(7, 1, A)], {7: "a.jpg", "7": "b.jpg"}), results([(7, 1, A, 0.9)]))


@pytest.mark.parametrize("named", [0, 1])
def test_a_list_in_which_only_some_records_name_their_file_loses_none(named):
    records = [{"image_id": 7, "category_id": 1, "bbox": box, "score": 0.9} for box in (A, B)]
    records[named]["file_name"] = "a.jpg"
    assert counts(coco([(7, 1, A), (7, 1, B)], {7: "a.jpg"}), write("p.json", records)) == (2, 0, 0)


def test_coco_images_go_by_id():
    dataset = read(coco([(9, 1, A), (2, 1, B)], {9: "a.jpg", 2: "b.jpg"}))
    assert (dataset.images.names, dataset.objects.xywh.tolist()) == (["b.jpg", "a.jpg"], [B, A])


def test_coco_as_converters_write_it():
    truth = coco([("1", 1.0, ["10", "10", 20, 20], {"iscrowd": 0.0, "area": None, "segmentation": {}})])
    assert counts(truth, results([(1.0, "1", A, "0.9")])) == (1, 0, 0)


def test_a_whole_data_set_with_scores_joins_by_name():
    predictions = coco([(5, 0, A, {"score": 0.9})], {5: "im1.jpg"}, {0: "dog", 1: "cat"}, path="p.json")
    assert counts(coco([(1, 2, A)]), predictions) == (1, 0, 0)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ('[{"image_id": 1,\n "bbox": [1, 2, 3, 4],}]', "line 2"),
        ('[{"image_id": 1, "category_id": 1, "bbox": [1, 2', "ends early"),
        ('[{"image_id": 1, "category_id": 1, "segmentation": {}}]', "`bbox`"),
        ('[{"x": ' + "[" * 200_000, "nests"),
        ("", "empty"),
        ("[]".encode("utf-16"), "UTF-8"),
    ],
    ids=range(6),
)
def test_broken_json_names_the_cause(content, words):
    assert words in refusal(coco([(1, 1, A)]), write("p.json", content))


def test_ids_that_the_file_does_not_list():
    assert says([doubt.text for doubt in read(coco([(1, 1, A), (7, 1, A)])).doubts], "annotation 2")
    assert "`images` has none" in refusal(coco([(7, 1, A)]))
    assert "`categories` has no id 7" in refusal(coco([(1, 7, A)]))
