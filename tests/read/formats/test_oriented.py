"""Oriented boxes in each format."""

import json

import numpy as np
import pytest

import reporter
from reporter.errors import InputError
from reporter.geometry.oriented import corners_of_turned
from tests.point_scenes import write_coco
from tests.read.inputs import read, write

BOX = [200, 100, 120, 20, np.radians(30)]
CORNERS = corners_of_turned(np.array([BOX]))[0]
FLAT = CORNERS.ravel().tolist()
TEXT = " ".join(map(str, FLAT))
SIZE = (400, 200)


def summary(truth, results, **options):
    return reporter.evaluate(truth, results, **{"geometry": "obb", **options}).summary


def counts(*files, **options):
    overall = summary(*files, **options)["overall"]
    return overall["tp"], overall["fp"], overall["fn"]


def fits_exactly(*files, **options):
    return counts(*files, iou=0.999, **options) == (1, 0, 0)


@pytest.mark.parametrize(
    "record",
    [
        {"rbox": BOX},
        {"obb": BOX, "bbox": [0, 0, 1, 1]},
        {"segmentation": [FLAT]},
        {"segmentation": [[*FLAT, *CORNERS[[3, 0]].mean(axis=0)]]},
        {"bbox": [140, 90, 120, 20], "attributes": {"rotation": 30}, "segmentation": []},
    ],
)
def test_json_records(record):
    assert fits_exactly(*write_coco([record], [{"poly": FLAT}]))


@pytest.mark.parametrize("geometry", ["obb", "box"])
@pytest.mark.parametrize(("word", "angle"), [("radians_clockwise", BOX[4]), ("degrees_anticlockwise", -30)])
def test_five_numbers_need_their_convention(word, angle, geometry):
    files = write_coco([{"poly": FLAT}], [{"bbox": [*BOX[:4], angle]}])
    with pytest.raises(InputError, match=r"five numbers.*data\.prediction_columns"):
        summary(*files, geometry=geometry)
    assert fits_exactly(*files, geometry=geometry, prediction_columns=f"cx cy w h {word}")
    write("text/im1x.txt", f"class1 0.9 200 100 120 20 {angle}")
    columns = f"class confidence cx cy w h {word}"
    assert fits_exactly(files[0], "text", geometry=geometry, prediction_columns=columns)


@pytest.mark.parametrize(("way", "found"), [("anticlockwise", 1), ("clockwise", 0)])
def test_detectron2_turns_anticlockwise(way, found):
    files = write_coco([{"bbox": [1010.5, 860, 12.2, 48.8, 55]}], [{"bbox": [1022, 870.5, 10.8, 43.3, 56.3]}])
    columns = dict.fromkeys(["ground_truth_columns", "prediction_columns"], f"cx cy w h degrees_{way}")
    assert counts(*files, iou=0.36, **columns)[0] == found
    assert counts(*files, iou=0.38, **columns)[0] == 0


def test_yolo_rows():
    truth, _ = write_coco([{"poly": FLAT}], [], size=SIZE)
    write("run/im1x.txt", "0 " + " ".join(map(str, (CORNERS / SIZE).ravel())) + " 0.9")
    assert fits_exactly(truth, "run")


def labelled_in(tool):
    if tool == "cvat":
        box = '<box label="class1" xtl="140" ytl="90" xbr="260" ybr="110" rotation="30"/>'
        return write(
            "a.xml",
            f'<annotations><image name="im1x.jpg" width="400" height="200">{box}</image></annotations>',
        )
    if tool == "labelme":
        shape = {"label": "class1", "shape_type": "oriented_rectangle", "points": CORNERS.tolist()}
        return write("drawn/im1x.json", json.dumps({"shapes": [shape], "imagePath": "im1x.jpg"}))
    # The percents are of a wide image, and the turn is in pixels about the first corner.
    x, y = CORNERS[0] / SIZE * 100
    value = {"x": x, "y": y, "width": 30, "height": 10, "rotation": 30, "rectanglelabels": ["class1"]}
    result = {"type": "rectanglelabels", "value": value, "original_width": 400, "original_height": 200}
    return write(
        "a.json", json.dumps([{"data": {"image": "im1x.jpg"}, "annotations": [{"result": [result]}]}])
    )


@pytest.mark.parametrize("tool", ["cvat", "labelme", "label studio"])
def test_labelling_tools(tool):
    assert fits_exactly(labelled_in(tool), write("Task1_class1.txt", f"im1x 0.9 {TEXT}"))


@pytest.mark.parametrize("geometry", ["obb", "box"])
def test_dota(geometry):
    far = "0 0 9 0 9 9 0 9"
    write("labelTxt/0007.txt", "")
    write(
        "labelTxt/0008.txt", f"imagesource:GoogleEarth\r\ngsd:null\r\n{TEXT} small car 0\r\n{far} ship 2\r\n"
    )
    write("labelTxt/P9.txt", f"{TEXT} ship")
    write("Task1/Task1_small car.txt", f"0008 0.9 {TEXT}\n\n0007 0.8 {TEXT}\n")
    write("Task1/Task1_ship.txt", "")
    found = summary("labelTxt", "Task1", geometry=geometry, protocol="dota")
    assert {name: row["ap"] for name, row in found["classes"].items()} == {"small car": 1, "ship": 0}
    assert counts("labelTxt", "Task1", geometry=geometry) == (1, 1, 1)


def test_dota_headers_do_not_shift_rows_of_one_width():
    write("labelTxt/P1.txt", f"imagesource:GoogleEarth\ngsd:0.2\n{TEXT} ship 0\n")
    assert fits_exactly("labelTxt", write("Task1_ship.txt", f"P1 0.9 {TEXT}"))


@pytest.mark.parametrize(("in_name", "scale"), [("0.5", 0.5), ("2", 2), ("1024", 1)])
def test_dota_tiles_are_merged(in_name, scale):
    write("labelTxt/P1.txt", f"{TEXT} ship 0")
    on_tile = " ".join(map(str, (CORNERS * scale - [50, 10]).ravel()))
    write("Task1/Task1_ship.txt", f"P1__{in_name}__50___10 0.9 {on_tile}\nP1__1__0___0 0.8 {TEXT}")
    assert fits_exactly("labelTxt", "Task1")


def square_at(left):
    return f"{left} 0 {left + 10} 0 {left + 10} 10 {left} 10"


def test_on_tiles_only_a_surer_result_that_stays_drops_another_of_its_class():
    write("labelTxt/P1.txt", f"{square_at(0)} ship 0\n{square_at(0)} plane 0")
    # Each ship overlaps the next by an IoU of 0.43, and the first overlaps the last by 0.11.
    ships = [f"P1__1__0___0 {score} {square_at(left)}" for score, left in ((0.9, 0), (0.8, 4), (0.7, 8))]
    write("Task1/Task1_ship.txt", "\n".join([*ships, f"P1__1__0___0 0.5 {square_at(0)}"]))
    write("Task1/Task1_plane.txt", f"P1__1__0___0 0.6 {square_at(0)}")
    assert sorted(read("labelTxt", "Task1").predictions.confidence) == [0.6, 0.7, 0.9]


def test_results_stay_on_their_tiles_if_the_labels_are_of_tiles():
    write("labelTxt/P1__1__50___10.txt", f"{TEXT} ship 0")
    assert fits_exactly("labelTxt", write("Task1_ship.txt", f"P1__1__50___10 0.9 {TEXT}"))


@pytest.mark.parametrize(("protocol", "passes"), [("coco", 1), ("dota", 0)])
def test_dota_needs_more_than_the_threshold(protocol, passes):
    half = "0 5 5 0 10 5 5 10"
    write("labelTxt/a.txt", "0 0 10 0 10 10 0 10 ship 0\n50 0 60 0 60 10 50 10 plane 0")
    write("Task1/Task1_ship.txt", f"a 0.9 {half}\na 0.8 50 0 55 0 55 10 50 10")
    found = reporter.diagnose("labelTxt", "Task1", geometry="obb", protocol=protocol).summary
    assert found["overall"]["tp"] == passes
    assert found["errors"]["wrong_class"]["count"] == found["miss_reasons"]["wrong_class"] == passes


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({"poly": FLAT[:6]}, "entry 2: it is no oriented box"),
        ({"rbox": [5, 5, -3, 4, 0]}, "entry 2: it is no oriented box"),
        ({"poly": [1e300] * 7 + [0]}, "entry 2: "),
        ({}, "entry 2: it is no oriented box"),
        ({"poly": [0, 0, 9, 0, 0, 9, 9, 9]}, "entry 2: two of its sides cross"),
    ],
)
def test_bad_records(record, message):
    with pytest.raises(InputError, match=rf"results\.json, {message}"):
        summary(*write_coco([{"poly": FLAT}], [{"poly": FLAT}, record]))


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("labelTxt/a.txt", f"{TEXT} ship 0\n1 2 3 4 5 6 ship 0"),
        ("labelTxt/a.txt", f"{TEXT} ship 0\n1 2 3 4 5 6 7 nan ship 0"),
        ("Task1/Task1_ship.txt", f"a 0.9 {TEXT}\na {TEXT}"),
        ("Task1/Task1_ship.txt", f"a 0.9 {TEXT}\n{TEXT}"),
    ],
)
def test_bad_dota_rows(path, text):
    write("labelTxt/a.txt", f"{TEXT} ship 0")
    write("Task1/Task1_ship.txt", f"a 0.9 {TEXT}")
    with pytest.raises(InputError, match=f"{write(path, text).name}, line 2"):
        summary("labelTxt", "Task1")


def test_upright_boxes_are_not_taken_for_oriented_ones():
    with pytest.raises(InputError, match=r"predictions .* hold no oriented boxes"):
        summary(*write_coco([{"poly": FLAT}], [{"bbox": [1, 2, 30, 40]}]))
