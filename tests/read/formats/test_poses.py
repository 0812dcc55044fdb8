"""Keypoints in each format, and the skeleton that they come with."""

import json
from pathlib import Path

import numpy as np
import pytest

import reporter
from reporter.errors import InputError
from reporter.geometry.skeleton import COCO_SIGMAS, mirrors_by_name
from tests.point_scenes import BODY, NAMES, pose, write_coco
from tests.read.inputs import write

BOX = [100, 20, 80, 160]
POINTS = BOX[:2] + BODY * BOX[2:]
THREE = POINTS[[0, 9, 16]]
SIZE = (400, 200)


def summary(*files, **options):
    return reporter.diagnose(*files, **{"geometry": "keypoints", **options}).summary


def yolo_row(points, *third, end=""):
    numbers = [number for point in points / SIZE for number in (*point, *third)]
    return f"0 0.35 0.5 0.2 0.8 {' '.join(map(str, numbers))} {end}"


def yolo_files(points, keys, third=(2,), predicted=None):
    write("labels/im1x.txt", yolo_row(points, *third))
    write("run/im1x.txt", yolo_row(points if predicted is None else predicted, *third, end=0.9))
    return write("data.yaml", f"val: images\nnames: [class1]\n{keys}"), "run"


@pytest.mark.parametrize("third", [(), (2,)])
def test_a_data_yaml_describes_the_skeleton(third):
    keys = f"kpt_shape: [3, {2 + len(third)}]\nflip_idx: [0, 2, 1]\nkpt_oks_sigmas: [0.1, 0.02, 0.02]\n"
    files = yolo_files(THREE, keys + "kpt_names: {0: [head, fore, aft]}", third, THREE[[0, 2, 1]])
    joints = summary(*files, image_size=SIZE)["keypoints"]["joints"]
    found = {name: (row["sigma"], row["inversion"]) for name, row in joints.items()}
    assert found == {"head": (0.1, 0), "fore": (0.02, 1), "aft": (0.02, 1)}
    assert summary(*files, image_size=SIZE, sigmas=[5, 5, 5])["overall"]["map50_95"] == 1


def test_fractions_need_the_size_of_the_image():
    with pytest.raises(InputError, match=r"im1x\.txt, line 1: .* data\.image_size"):
        summary(*yolo_files(POINTS, "kpt_shape: [17, 3]"))


@pytest.mark.parametrize(
    "keys", ["flip_idx: [0, 1, 3]", "kpt_oks_sigmas: [0.1, 0.1]", "kpt_oks_sigmas: wide"]
)
def test_a_bad_data_yaml(keys):
    with pytest.raises(InputError, match=rf"data\.yaml: `{keys.partition(':')[0]}` must be 3 numbers"):
        summary(*yolo_files(THREE, f"kpt_shape: [3, 3]\n{keys}"), image_size=SIZE)


def test_a_model_without_visibility():
    truth, results = write_coco([pose(POINTS, bbox=BOX)], [{"keypoints": POINTS.ravel().tolist()}], size=SIZE)
    write("run/im1x.txt", yolo_row(POINTS, end=0.9))
    assert [summary(truth, each)["coco"]["ap"] for each in (results, "run")] == [1, 1]


def test_twenty_keypoints_are_evaluated_with_stated_sigmas():
    points = np.vstack([POINTS, THREE + 5])
    found = summary(*write_coco([pose(points, bbox=BOX)], [pose(points)]))
    assert found["coco"]["ap"] == 1
    assert any("each is 1/20 = 0.05" in warning for warning in found["warnings"])


def test_classes_with_different_skeletons():
    rows = [pose(POINTS, bbox=BOX), pose(THREE + 300, bbox=[400, 320, 80, 160], category_id=2)]
    assert summary(*write_coco(rows, rows))["overall"]["tp"] == 2
    assert summary(*write_coco(rows, rows[1:]))["overall"]["tp"] == 1


def test_a_label_without_an_area_takes_a_share_of_its_box():
    """One point is off by just enough for an OKS of 0.77, which the whole box would raise to 0.87."""
    off = np.sqrt(-np.log(0.77) * 2 * (0.53 * 80 * 160) * (2 * 0.1) ** 2)
    files = write_coco([pose(POINTS[:1], bbox=BOX)], [pose(np.add(POINTS[:1], [off, 0]), bbox=BOX)])
    assert summary(*files, sigmas=[0.1])["coco"]["ap"] == pytest.approx(0.6)


def test_without_visibility_a_negative_point_has_no_label():
    labelled = np.vstack([THREE[:2], [-400, -200]])
    found = summary(*yolo_files(labelled, "kpt_shape: [3, 2]", (), THREE), image_size=SIZE)
    assert (found["keypoints"]["labelled"], found["coco"]["ap"]) == (2, 1)


def test_a_label_is_ignored_by_its_num_keypoints():
    found, ignored = pose(POINTS, bbox=BOX), pose(POINTS + 500, bbox=[600, 520, 80, 160], num_keypoints=0)
    assert summary(*write_coco([found, ignored], [found]))["overall"]["fn"] == 0


def test_points_pair_by_name_and_keep_their_sigmas_in_any_order():
    turned = np.roll(np.arange(17), 3)
    truth, _ = write_coco([pose(POINTS, bbox=BOX, score=0.9)], [], {"keypoints": NAMES})
    predictions = Path(truth).rename("predictions.json")
    truth, _ = write_coco([pose(POINTS[turned], bbox=BOX)], [], {"keypoints": [NAMES[n] for n in turned]})
    found = summary(truth, predictions)["keypoints"]
    assert found["good"] == 17
    assert {name: row["sigma"] for name, row in found["joints"].items()} == pytest.approx(COCO_SIGMAS)


def test_no_predictions():
    assert summary(*write_coco([pose(POINTS, bbox=BOX)], []))["overall"]["fn"] == 1


@pytest.mark.parametrize(
    ("moved", "words"),
    [
        (POINTS + np.array([0, 120]), "outside their own box"),
        (POINTS * (np.arange(17) > 4)[:, None], "at 0, 0"),
    ],
)
def test_points_that_ultralytics_misplaced(moved, words):
    def warned(predicted):
        found = summary(*yolo_files(POINTS, "kpt_shape: [17, 3]", predicted=predicted), image_size=SIZE)
        return any(words in warning and "predictions.json" in warning for warning in found["warnings"])

    assert warned(moved)
    assert not warned(POINTS)


def test_cvat_joints_go_by_their_declared_order():
    joints = [
        f'<points label="{name}" points="{x},{y}" outside="0"/>'
        for name, (x, y) in zip("abc", THREE, strict=True)
    ]
    joints = [joints[2], '<points label="d" points="0,0" outside="1"/>', *joints[:2]]
    parts = "".join(f"<label><name>{name}</name><parent>class1</parent></label>" for name in "abcd")
    meta = f"<meta><task><labels><label><name>class1</name></label>{parts}</labels></task></meta>"
    skeleton = f'<skeleton label="class1">{"".join(joints)}</skeleton>'
    image = f'<image name="im1x.jpg" width="400" height="200">{skeleton}</image>'
    write("run/im1x.txt", yolo_row(np.vstack([THREE, [150, 50]]), 0.9, end=0.9))
    found = summary(write("a.xml", f"<annotations>{meta}{image}</annotations>"), "run")["keypoints"]
    assert {name: row["good"] for name, row in found["joints"].items()} == {"a": 1, "b": 1, "c": 1, "d": 0}
    assert found["labelled"] == 3


def label_studio_file(names):
    size = {"original_width": 400, "original_height": 200}
    box = {"x": 25, "y": 10, "width": 20, "height": 80, "rectanglelabels": ["class1"]}
    results = [{"id": "r", "type": "rectanglelabels", "value": box, **size}]
    for name, (x, y) in zip(names, THREE[::-1] / SIZE * 100, strict=True):
        results.append(
            {"type": "keypointlabels", "parentID": "r", "value": {"x": x, "y": y, "keypointlabels": [name]}}
        )
    return write(
        "a.json", json.dumps([{"data": {"image": "im1x.jpg"}, "annotations": [{"result": results}]}])
    )


def test_label_studio_joints_go_by_name():
    write("run/im1x.txt", yolo_row(POINTS, 0.9, end=0.9))
    assert summary(label_studio_file([NAMES[16], NAMES[9], NAMES[0]]), "run")["keypoints"]["good"] == 3
    write("run/im1x.txt", yolo_row(THREE, 0.9, end=0.9))
    with pytest.raises(InputError, match="saved in no order"):
        summary(label_studio_file("cba"), "run")


@pytest.mark.parametrize(
    ("results", "options", "message"),
    [
        ([pose(POINTS), pose(POINTS), {"keypoints": [1, 2, 3, 4]}], {}, "entry 3: `keypoints` has 4 numbers"),
        ([pose(POINTS), {"bbox": BOX}], {}, "entry 2: `keypoints` has 0 numbers"),
        ([pose(POINTS), pose(POINTS * 1e9)], {}, "entry 2: a keypoint is not finite, or is too large"),
        ([pose(THREE)], {}, "3 keypoints each, and the labels 17"),
        ([pose(np.ones((1001, 2)))], {}, "1,001 points, and the limit is 1,000"),
        ([{"bbox": BOX}], {}, "hold no keypoints"),
        ([pose(POINTS)], {"sigmas": [0.1]}, "one for each of 17 keypoints"),
    ],
)
def test_refusals(results, options, message):
    with pytest.raises(InputError, match=message):
        summary(*write_coco([pose(POINTS, bbox=BOX)], results), **options)


def test_mirrors_are_found_by_name():
    names = ["tail", "L_Eye", "R_Eye", "pawLeft", "pawRight", "LHip", "RHip", "left fin", "lip", "rip"]
    assert mirrors_by_name(names) == (0, 2, 1, 4, 3, 6, 5, 7, 8, 9)


def labelme_folder(names, groups, second_box=()):
    box = {"label": "class1", "shape_type": "rectangle", "points": [[100, 20], [180, 180]]}
    shapes = [{**box, "group_id": groups}, *({**box, "points": points} for points in second_box)]
    for name, point in zip(names, THREE[::-1].tolist(), strict=True):
        shapes.append({"label": name, "shape_type": "point", "points": [point], "group_id": groups})
    file = {"shapes": shapes, "imagePath": "im1x.jpg", "imageWidth": SIZE[0], "imageHeight": SIZE[1]}
    write("labelme/im1x.json", json.dumps(file))
    return "labelme"


@pytest.mark.parametrize("group", [None, 0])
def test_labelme_points_go_by_name_or_number(group):
    write("run/im1x.txt", yolo_row(POINTS, 0.9, end=0.9))
    found = summary(labelme_folder([NAMES[16], NAMES[9], NAMES[0]], group), "run")
    assert found["keypoints"]["good"] == 3
    assert "left out" not in " ".join(found["warnings"])
    write("run/im1x.txt", yolo_row(THREE, 0.9, end=0.9))
    assert summary(labelme_folder(["10", "2", "1"], group), "run")["keypoints"]["good"] == 3


def test_labelme_points_of_doubtful_owner_or_name():
    write("run/im1x.txt", yolo_row(THREE, 0.9, end=0.9))
    around = [[[90, 10], [190, 190]]]
    assert summary(labelme_folder("321", 7, around), "run")["keypoints"]["good"] == 3
    with pytest.raises(InputError, match="shape 3: the point '3' could belong to any of 2 objects"):
        summary(labelme_folder("321", None, around), "run")
    assert summary("labelme", "run", geometry="box")["overall"]["tp"] == 1
    with pytest.raises(InputError, match="shape 1 has several points named '1'"):
        summary(labelme_folder("311", 7), "run")


@pytest.mark.parametrize(("pixels", "ap_large"), [(2_000, 1), (20_000, 0.5)])
def test_a_result_without_a_box_is_sized_by_its_mask(pixels, ap_large):
    """An unmatched result counts against a size range only if it is of that size."""
    stray = pose(
        np.add(POINTS, [150, 0]),
        score=0.9,
        segmentation={"size": [200, 400], "counts": [0, pixels, 80_000 - pixels]},
    )
    files = write_coco([pose(POINTS, bbox=BOX, area=10_000)], [stray, pose(POINTS, score=0.5)])
    assert summary(*files)["coco"]["ap_large"] == pytest.approx(ap_large)
