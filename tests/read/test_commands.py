"""`reporter check` and `reporter init`."""

import os
from pathlib import Path

import pytest
import yaml

from tests.helpers import invoke
from tests.read.inputs import (
    NAMES,
    coco,
    picture,
    results,
    scattered,
    text_files,
    voc,
    write,
    yolo_row,
    yolo_set,
)
from tests.scenes import A, Z

OBJECTS = scattered()


def command(*words, status=0):
    result = invoke(*words)
    assert result.exit_code == status, result.output
    return result.output


def run_of(path, extra=()):
    return text_files(path, [*((image, yolo_row(label, box, 0.9)) for image, label, box in OBJECTS), *extra])


def written(name="reporter.yaml"):
    return yaml.safe_load(Path(name).read_text(encoding="utf-8"))


def accepted_class_map():
    text = Path("reporter.yaml").read_text(encoding="utf-8")
    write("reporter.yaml", text.replace("# prediction_classes", "prediction_classes"))
    return written()["data"]["prediction_classes"]


def test_check_prints_formats_counts_class_map_and_warnings(tmp_path):
    coco([(1, 1, A)], classes=["cat\x1b[2J"]), results([(1, 0, A, 0.9)])
    before = sorted(tmp_path.rglob("*"))
    output = " ".join(command("check", "data.ground_truth=gt.json", "data.predictions=pred.json").split())
    for words in ("COCO JSON", "Images 1", "Objects 1", "cat [2J 1 1 1 0", "Warning: The lowest confidence"):
        assert words in output
    assert sorted(tmp_path.rglob("*")) == before


def test_init_pairs_a_sequences_detections_with_its_own_labels():
    for age, (name, x) in enumerate([("street", 300), ("campus", 10)]):
        rows = [f"{frame},1,{x},10,40,80" for frame in range(1, 30)]
        write(f"{name}/gt/gt.txt", "".join(f"{row},1,1,1\n" for row in rows))
        write(f"{name}/det/det.txt", "".join(f"{row},0.9,-1,-1,-1\n" for row in rows))
        os.utime(f"{name}/det/det.txt", (1000 - 100 * age,) * 2)
    command("init")
    assert written()["data"] == {"ground_truth": "street", "predictions": "street/det/det.txt"}


def test_check_refuses_what_a_run_would():
    coco([(1, 1, A)]), results([(1, 1, A, 0.9)])
    inputs = "data.ground_truth=gt.json", "data.predictions=pred.json"
    assert "Did you mean 'cat'" in command("check", *inputs, "matching.per_class.cats.iou=0.6", status=2)


def test_init_takes_the_newest_predictions_and_never_overwrites():
    yolo_set(OBJECTS)
    for path in run_of("runs/detect/val2/labels").iterdir():
        os.utime(path, (1, 1))
    run_of("runs/detect/val/labels")
    command("init", ".")
    assert written()["data"] == {"ground_truth": "set/data.yaml", "predictions": "runs/detect/val/labels"}
    assert written()["matching"]["confidence"] == 0.25
    command("check")
    write("reporter.yaml", "mine")
    assert "reporter run reporter-2.yaml" in command("init", "runs/detect/val2")
    assert (written(), written("reporter-2.yaml")["data"]["predictions"]) == (
        "mine",
        "runs/detect/val2/labels",
    )


def test_init_writes_a_much_better_cut():
    yolo_set(OBJECTS)
    run_of("predictions", [(image, yolo_row(0, Z, 0.5)) for image in range(1, 13)])
    command("init")
    assert 0.5 < written()["matching"]["confidence"] <= 0.9


def test_init_finds_pictures_columns_and_names():
    for image in range(1, 13):
        picture(f"d #1/photos/im{image}.jpg")
        objects = [(NAMES[c], (x, y, x + w, y + h)) for i, c, (x, y, w, h) in OBJECTS if i == image]
        write(f"d #1/truth/im{image}.xml", voc(objects))
    text_files("d #1/out", [(i, f"{c} .9 {x} {y} {x + w} {y + h}") for i, c, (x, y, w, h) in OBJECTS])
    command("init", "d #1")
    data = written()["data"]
    assert (data["images"], data["prediction_columns"]) == ("d #1/photos", "class confidence x1 y1 x2 y2")
    assert accepted_class_map() == dict(enumerate(NAMES))
    command("check")


def test_init_without_predictions_or_labels():
    assert "no ground truth" in command("init", ".", status=2)
    assert not Path("reporter.yaml").exists()
    yolo_set(OBJECTS)
    assert "found no predictions" in command("init", "set")


def test_init_does_not_take_labels_for_predictions():
    yolo_set(OBJECTS)
    Path("set").rename("detection-of-pets")
    assert "found no predictions" in command("init")


@pytest.mark.parametrize("stray", [[], [(1, "7 .5 .5 .1 .1 .01")]])
def test_init_writes_no_swapped_class_map(stray):
    yolo_set(OBJECTS)
    rows = [(image, yolo_row([1, 0, 2][label], box, 0.9)) for image, label, box in OBJECTS]
    text_files("runs/labels", rows + stray)
    assert "dog" in command("init", ".")
    assert "prediction_classes" not in written()["data"]


def test_init_leaves_a_guessed_class_map_for_voc_labels_to_be_checked():
    for image in {image for image, _, _ in OBJECTS}:
        boxes = [(NAMES[label], (x, y, x + w, y + h)) for own, label, (x, y, w, h) in OBJECTS if own == image]
        write(f"labels/im{image}.xml", voc(boxes, filename=f"im{image}.jpg"))
    order = [sorted(NAMES)[place] for place in (1, 0, 2)]
    rows = [(image, yolo_row(order.index(NAMES[label]), box, 0.9)) for image, label, box in OBJECTS]
    text_files("runs/labels", rows)
    assert "Check prediction_classes" in command("init", ".")
    assert "data.prediction_classes" in command("check", status=2)
    assert accepted_class_map() == dict(enumerate(order))
    command("check")


def test_init_takes_no_label_file_for_a_list_of_names():
    rows = [("labels", 0, [10, 10, 20, 20]), ("other", 0, [40, 40, 20, 20])]
    text_files("truth", [(image, yolo_row(label, box)) for image, label, box in rows])
    text_files("runs/labels", [("other", yolo_row(0, rows[1][2], 0.9))])
    command("init", ".")
    assert "classes" not in written()["data"]


@pytest.mark.parametrize(
    ("word", "cure"),
    [
        ("data.predictions=runs/val2/pred.json", "Did you mean '{}/runs/val-2/pred.json'?"),
        ("data.predictions=runs/val2/other.txt", "Check the path."),
        ("data.images=set/image/val", "Did you mean '{}/set/images/val'?"),
        ("data.images=set/images/train", "{}/set/images/train, which holds none of them"),
        ("reporter.yml", "Did you mean 'reporter.yaml'?"),
        (".", "`reporter init .` writes one"),
        ("--confidence", "KEY=VALUE, without dashes"),
    ],
)
def test_a_slip_on_the_command_line_gets_its_cure(word, cure):
    yolo_set(OBJECTS), picture("set/images/train/other.jpg")
    results([(f"im{image}", label, box, 0.9) for image, label, box in OBJECTS], "runs/val-2/pred.json")
    write("reporter.yaml", "data: {ground_truth: set/data.yaml, predictions: runs/val-2/pred.json}")
    assert cure.format(Path.cwd()) in command("check", word, status=2)


def test_check_names_the_images_without_a_picture():
    coco([(1, 1, A)], images=2), results([(1, 1, A, 0.9)]), picture("photos/im1.jpg")
    output = command("check", "data.ground_truth=gt.json", "data.predictions=pred.json", "data.images=photos")
    assert "No picture exists for 1 of 2 images: 'im2.jpg'" in output


def test_init_writes_no_second_file_like_the_first():
    yolo_set(OBJECTS), run_of("runs/detect/val/labels")
    assert command("init") == command("init")
    assert [path.name for path in Path().glob("*.yaml")] == ["reporter.yaml"]


def test_init_says_where_the_names_of_numbered_classes_go():
    data = yolo_set(OBJECTS)
    run_of("runs/detect/val/labels")
    assert "# classes:" not in command("init")
    data.unlink()
    assert "# classes:" in command("init")
