"""An accepted mask or pose is written so that it reads back as the model's."""

import json
from pathlib import Path

import numpy as np
import pytest

import reporter
from tests.mask_scenes import disc, rle
from tests.mend.project import decide, write
from tests.point_scenes import BODY, pose, write_coco

IMAGES = range(1, 9)
SIZE = (200, 120)
BOX = [50, 10, 50, 100]
POINTS = BOX[:2] + BODY * BOX[2:]
SURENESS = np.where(np.arange(17) == 3, 0.1, 0.9)


def fixed_yolo(label, result, geometry, keys=""):
    """The first image lacks its label."""
    for n in IMAGES:
        write(f"set/labels/im{n}x.txt", "" if n == 1 else " ".join(map(str, [0, *label])))
    write("set/data.yaml", f"val: images\nnames: [class1]\n{keys}")
    results = [{"image_id": f"im{n}x", "category_id": 0, "score": 0.9, **result} for n in IMAGES]
    write("results.json", json.dumps(results))
    reporter.diagnose("set/data.yaml", "results.json", geometry=geometry, image_size=SIZE).save("report")
    fixed = reporter.fix("report", decide(), "copy")
    assert fixed.before["map50"] < fixed.after["map50"] == 1
    return fixed


def test_a_mask_with_a_hole_and_two_parts_becomes_one_yolo_polygon():
    mask = (disc(60, 60, 40) > disc(60, 60, 12)) | (disc(150, 40, 12) > 0)
    turn = np.linspace(0, 2 * np.pi, 30, endpoint=False)
    circle = (60 + 40 * np.column_stack([np.cos(turn), np.sin(turn)])) / SIZE
    fixed = fixed_yolo(circle.ravel(), {"segmentation": rle(mask)}, "mask")
    again = reporter.evaluate(fixed.ground_truth, "results.json", geometry="mask", image_size=SIZE, iou=0.95)
    assert again.summary["overall"]["tp"] == 1


@pytest.mark.parametrize(("per_point", "unlabelled"), [(2, [-1, -1]), (3, [0, 0, 0])])
def test_a_pose_is_written_to_yolo(per_point, unlabelled):
    points = np.column_stack([POINTS / SIZE, np.full(17, 2)])[:, :per_point]
    label = [0.375, 0.5, 0.25, 100 / 120, *points.ravel()]
    fixed = fixed_yolo(label, pose(POINTS, SURENESS, bbox=BOX), "keypoints", f"kpt_shape: [17, {per_point}]")
    points[3] = unlabelled
    added = np.loadtxt(fixed.folder / "labels/im1x.txt")
    assert added == pytest.approx([0, *label[:4], *points.ravel()], abs=1e-6)


def test_a_pose_is_written_to_coco():
    labels = [pose(POINTS, image_id=n, bbox=BOX, area=2500) for n in IMAGES[1:]]
    files = write_coco(labels, [pose(POINTS, SURENESS, image_id=n, bbox=BOX) for n in IMAGES], size=SIZE)
    reporter.diagnose(*files, geometry="keypoints").save("report")
    fixed = reporter.fix("report", decide(), "copy")
    added = json.loads(Path(fixed.ground_truth).read_text())["annotations"][-1]
    assert (added["bbox"], added["num_keypoints"], added["keypoints"][9:12]) == (BOX, 16, [0, 0, 0])
    assert fixed.before["map50"] < fixed.after["map50"] == 1


def test_a_run_of_boxes_adds_a_pose_without_points():
    points = np.column_stack([POINTS / SIZE, np.full(17, 2)])
    label = [0.375, 0.5, 0.25, 100 / 120, *points.ravel()]
    fixed = fixed_yolo(label, {"bbox": BOX}, "box", "kpt_shape: [17, 3]")
    assert np.loadtxt(fixed.folder / "labels/im1x.txt") == pytest.approx([0, *label[:4], *[0] * 51], abs=1e-6)

    labels = [pose(POINTS, image_id=n, bbox=BOX, area=2500) for n in IMAGES[1:]]
    files = write_coco(labels, [pose(POINTS, SURENESS, image_id=n, bbox=BOX) for n in IMAGES], size=SIZE)
    reporter.diagnose(*files).save("report")
    added = json.loads(reporter.fix("report", decide(), "coco").ground_truth.read_text())["annotations"][-1]
    assert (added["keypoints"], added["num_keypoints"]) == ([0] * 51, 0)


@pytest.mark.parametrize("easy", ["0", "0.0"])
def test_oriented_boxes_are_written_to_dota_in_its_own_spelling(easy):
    def box(left):
        return f"{left + 20} 10 {left + 60} 50 {left + 40} 70 {left} 30"

    head, sound = "imagesource:x\r\ngsd:0.1\r\n", f"{box(10)} small-car {easy}\r\n{box(100)} ship 0\r\n"
    texts = {1: f"{box(100)} ship 1\r\n", 2: sound.replace("small-car", "ship")}
    for n in IMAGES:
        write(f"set/labelTxt/im{n}x.txt", head + texts.get(n, sound))
    for name, left in (("small-car", 10), ("ship", 100)):
        write(f"Task1/Task1_{name}.txt", "".join(f"im{n}x 0.9 {box(left)}\n" for n in IMAGES))
    options = {"geometry": "obb", "image_size": SIZE, "classes": ["Small Car", "Ship"]}
    reporter.diagnose("set", "Task1", **options).save("report")
    fixed = reporter.fix("report", decide(), "copy")
    assert fixed.before["map50"] < fixed.after["map50"] == 1
    copied = [(fixed.ground_truth / f"im{n}x.txt").read_bytes().decode() for n in IMAGES]
    added = "30.0 10.0 70.0 50.0 50.0 70.0 10.0 30.0 small-car 0\r\n"
    assert copied == [head + texts[1] + added] + [head + sound] * 7


def dota_with_a_repeated_row(geometry):
    car, ship = "30 10 70 50 50 70 10 30", "120 10 160 50 140 70 100 30"
    for n in IMAGES:
        cars = f"{car} ship 0\n" * 2 if n == 1 else f"{car} car 0\n"
        write(f"set/labelTxt/im{n}x.txt", f"{cars}{ship} ship 0\n")
    for name, box in (("car", car), ("ship", ship)):
        write(f"Task1/Task1_{name}.txt", "".join(f"im{n}x 0.9 {box}\n" for n in IMAGES))
    reporter.diagnose("set", "Task1", geometry=geometry, image_size=SIZE).save("report")
    return reporter.fix("report", decide(), "copy")


def test_a_repeated_dota_row_is_a_label_of_its_own():
    rows = (dota_with_a_repeated_row("obb").ground_truth / "im1x.txt").read_text().splitlines()
    assert sorted(row.split()[8] for row in rows) == ["car", "ship", "ship"]


def test_a_run_of_boxes_writes_no_dota_files():
    assert dota_with_a_repeated_row("box").format == "COCO JSON"
