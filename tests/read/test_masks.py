"""Masks in every format, as they have broken other tools, and bad ones."""

import base64
import io
import json

import numpy as np
import pytest
from PIL import Image

import reporter
from reporter.config.settings import DataSettings, MatchingSettings
from reporter.errors import InputError
from reporter.read import read_dataset
from reporter.workers import Workers
from tests.mask_scenes import bitmaps, disc, mask_files, rle
from tests.read.inputs import coco, counts, folder, results, says, summary, write, yolo_set

SQUARE, FAR_SQUARE = [2, 2, 6, 2, 6, 6, 2, 6], [20, 20, 24, 20, 24, 24, 20, 24]
DISC = rle(disc(50, 50, 20))
SIZES = [(200, 120)]


def read(truth, predictions=None, geometry="mask", **data):
    settings = DataSettings(ground_truth=truth, predictions=predictions or write("none.json", "[]"), **data)
    return read_dataset(settings, Workers(1), MatchingSettings(geometry=geometry))


def one_label(mask, **more):
    return read(*mask_files([(1, 1, mask, more)], [], SIZES))


@pytest.mark.parametrize(
    ("polygons", "pixels"),
    [
        ([SQUARE], 16),
        (SQUARE, 16),
        ([SQUARE, FAR_SQUARE], 32),
        ([[1, 1, 90, 90], SQUARE], 16),
        ([SQUARE, SQUARE], 16),
    ],
    ids=["square", "no outer list", "two parts", "first part of two points", "parts make no hole"],
)
def test_polygons_are_one_object(polygons, pixels):
    assert one_label(polygons).objects.shapes.pixels.tolist() == [pixels]


def test_masks_without_a_valid_outline_are_compared_by_pixels():
    specks = rle(np.eye(120, 200, dtype=bool))
    files = mask_files([(1, 1, specks)], [(1, 1, specks, 0.9), (1, 1, rle(np.zeros((120, 200))), 0.8)], SIZES)
    assert counts(*files, geometry="mask") == (1, 1, 0)


def test_masks_that_are_all_crowds_are_a_doubt():
    assert [doubt.name for doubt in one_label(DISC, iscrowd=1).doubts] == ["labels_left_out"]


def test_a_results_bbox_does_not_size_it():
    speck = {"segmentation": rle(disc(150, 50, 3))}
    truth, _ = mask_files([(1, 1, DISC)], [], SIZES)
    found = results(
        [(1, 1, [30, 30, 41, 41], 0.5, {"segmentation": DISC}), (1, 1, [125, 25, 50, 50], 0.9, speck)]
    )
    assert summary(truth, found, geometry="mask")["coco"]["ap_medium"] == pytest.approx(1)


def test_results_without_a_bbox_are_read_by_their_envelopes():
    _, found = mask_files([], [(1, 1, rle(disc(50, 50, 20, (100, 100))), 0.9)], SIZES)
    dataset = read(coco([(1, 1, [30, 30, 41, 41])]), found, "box")
    assert (dataset.predictions.shapes.name, dataset.predictions.xywh.tolist()) == ("box", [[30, 30, 41, 41]])


def test_a_bbox_after_a_very_long_mask_is_still_read():
    noise = {"segmentation": rle(np.random.default_rng(0).random((600, 600)) < 0.5)}
    found = write(
        "pred.json", [{"image_id": 1, "category_id": 1, "score": 1} | noise | {"bbox": [5, 5, 9, 9]}]
    )
    assert read(coco([(1, 1, [5, 5, 9, 9])]), found, "box").predictions.xywh.tolist() == [[5, 5, 9, 9]]


def test_a_side_without_masks_is_refused_and_a_few_boxes_are_filled():
    _, found = mask_files([], [(1, 1, rle(disc(50, 50, 20, (100, 100))), 0.9)], SIZES)
    box = (1, 1, [10, 10, 5, 4], {"segmentation": []})
    with pytest.raises(InputError, match=r"the labels \(COCO JSON\) hold no masks.*geometry to box"):
        read(coco([box]), found)
    truth = coco([box, (1, 1, [2, 2, 4, 4], {"segmentation": [SQUARE]})])
    with pytest.raises(InputError, match=r"the predictions .* hold no masks"):
        read(truth, results([(1, 1, [2, 2, 4, 4], 0.9)], "boxes.json"))
    dataset = read(truth, found)
    assert dataset.objects.shapes.pixels.tolist() == [20, 16]
    assert says(dataset.warnings, "1 box without an outline")


@pytest.mark.parametrize(
    ("mask", "words"),
    [
        (DISC | {"counts": DISC["counts"][:-3]}, "not the run lengths"),
        (DISC | {"counts": DISC["counts"] + "o"}, "not the run lengths"),
        (DISC | {"counts": "b'" + DISC["counts"] + "'"}, "not the run lengths"),
        (DISC | {"counts": ""}, "not the run lengths"),
        (DISC | {"counts": "o" * 500 + "é"}, "not the run lengths"),
        (DISC | {"counts": [24_005, -5]}, "not the run lengths"),
        (DISC | {"counts": [10**30]}, "not the run lengths"),
        (DISC | {"size": [0, 200]}, "`size` is"),
        (DISC | {"size": [10**6, 10**6]}, "`size` is"),
        (DISC | {"size": [200, 120]}, r"\[height, width\]"),
        (rle(disc(5, 5, 3, (50, 30))), "Resize the masks"),
        ([[1, 2, 3, 4, 5, 6, 7]], "in pairs"),
        ([[0, 0, 9e6, 0, 0, 9e6]], "the limit is"),
        ([[0, 0, 1e30, 0, 0, 5]], "too large"),
        (None, "neither"),
    ],
)
def test_a_bad_mask_is_refused_with_its_place(mask, words):
    with pytest.raises(InputError, match=rf"gt\.json, annotation 2: .*{words}"):
        read(*mask_files([(1, 1, DISC), (1, 1, mask), (1, 2, DISC)], [], SIZES))


def test_damaged_strings_are_refused_or_mean_what_pycocotools_takes_them_to():
    rng = np.random.default_rng(0)
    for _ in range(150):
        text = list(DISC["counts"])
        text[rng.integers(len(text))] = chr(rng.integers(40, 120))
        try:
            masks = one_label(DISC | {"counts": "".join(text)}).objects.shapes
        except InputError:
            continue
        assert bitmaps(masks)[0].sum() == next(masks.patches()).pixels.sum() == masks.pixels[0]


def test_yolo_polygons_need_the_images_size():
    triangle = "0 .1 .1 .5 .1 .1 .5"
    data = yolo_set([(1, 0, [0, 0, 1, 1])])
    write("set/labels/val/im1.txt", triangle)
    found = folder("found", {"im1.txt": f"{triangle} .9\n0 .5 .5 .5 .1 .1 .5 .8"})
    assert counts(data, found, geometry="mask") == (1, 1, 0)
    bare = folder("bare", {"im1.txt": triangle})
    with pytest.raises(InputError, match=r"im1\.txt, line 1: .*data\.image_size"):
        read(bare, found)
    assert read(bare, found, image_size=(100, 100)).objects.shapes.pixels[0] == pytest.approx(800, abs=25)


def png(pixels):
    content = io.BytesIO()
    Image.fromarray(pixels).save(content, "PNG")
    return base64.b64encode(content.getvalue()).decode()


def test_labelme_unites_a_groups_polygons_and_masks():
    shapes = [
        {"shape_type": "polygon", "points": np.reshape(SQUARE, (4, 2)).tolist(), "group_id": 1},
        {
            "shape_type": "mask",
            "points": [[10.7, 20], [12.7, 22]],
            "mask": png(np.eye(3, dtype=bool)),
            "group_id": 1,
        },
        {"shape_type": "circle", "points": [[50, 50], [50, 70]]},
    ]
    file = {"shapes": [shape | {"label": "cat"} for shape in shapes], "imageWidth": 100, "imageHeight": 80}
    masks = read(folder("labels", {"a.json": file})).objects.shapes
    assert masks.pixels.tolist() == [19, pytest.approx(np.pi * 400, rel=0.01)]
    assert masks.xywh[0].tolist() == [2, 2, 11, 21]


def test_cvats_runs_go_along_rows():
    xml = '<annotations><image name="a.jpg" width="9" height="9"><mask label="cat" rle="{}" left="2" top="5" '
    xml += 'width="3" height="2"/></image></annotations>'
    [picture] = bitmaps(read(write("a.xml", xml.format("1, 3, 2"))).objects.shapes)
    assert np.argwhere(picture).tolist() == [[5, 3], [5, 4], [6, 2]]
    with pytest.raises(InputError, match=r"a\.xml, line 1: its `rle`"):
        read(write("a.xml", xml.format("1, 3, 99")))


def test_label_studios_bitmask_and_a_broken_brush():
    def export(kind, value):
        result = {
            "type": kind,
            "original_width": 200,
            "original_height": 120,
            "value": {kind: ["cat"], **value},
        }
        return write("tasks.json", [{"data": {"image": "a.jpg"}, "annotations": [{"result": [result]}]}])

    black_on_clear = np.zeros((120, 200, 4), np.uint8)
    black_on_clear[disc(50, 50, 23), 3] = 100  # a soft edge, of under half the strength
    black_on_clear[disc(50, 50, 20), 3] = 255
    dataset = read(export("bitmasklabels", {"imageDataURL": f"data:image/png;base64,{png(black_on_clear)}"}))
    assert dataset.objects.shapes.strings.tolist() == [DISC["counts"]]
    with pytest.raises(InputError, match="task 1, result 1: its `rle`"):
        read(export("brushlabels", {"rle": [0, 1, 119, 0, 57]}))


@pytest.mark.parametrize("name", ["cvat_masks.xml", "label_studio_brush.json"])
def test_the_tools_own_encodings(shared_data, name):
    expected = json.loads((shared_data / "shape-exports/expected.json").read_bytes())["encoded"]
    masks, boxes = (
        read(shared_data / "shape-exports/encoded" / name, geometry=each) for each in ("mask", "box")
    )
    assert masks.objects.shapes.strings.tolist() == [each["counts"] for each in expected]
    assert masks.objects.xywh.tolist() == boxes.objects.xywh.tolist()
    assert not says([doubt.name for doubt in boxes.doubts], "labels_left_out")


def test_real_exports_and_cocos_own_labels(shared_data):
    exports = shared_data / "shape-exports"
    assert 7275 in read(exports / "labelme/primitives").objects.shapes.pixels
    assert read(exports / "labelme/instance_segmentation").objects.shapes.pixels.min() > 0
    expected = json.loads((shared_data / "cocoapi-segm/expected.json").read_bytes())["label_pixels"]
    labels = read(shared_data / "cocoapi-segm/instances_val2014_100.json").objects.shapes
    assert sorted(labels.pixels) == sorted(expected.values())

    saved = exports / "ultralytics/segment_predictions.json"
    rows = json.loads(saved.read_bytes())
    truth = {
        "images": [{"id": id} for id in {row["image_id"] for row in rows}],
        "annotations": [
            {key: row[key] for key in ("image_id", "category_id", "segmentation")} for row in rows
        ],
    }
    assert counts(write("gt.json", truth), saved, geometry="mask", confidence=0) == (8, 0, 0)


def test_boundary_ap_needs_masks():
    with pytest.raises(InputError, match=r"matching\.geometry=mask"):
        reporter.evaluate("gt.json", "pred.json", boundary=True)
