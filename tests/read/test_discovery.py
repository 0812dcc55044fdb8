"""`reporter init` among decoys."""

import os
from pathlib import Path

import pytest

from tests.read.inputs import NAMES, coco, picture, results, scattered, text_files, voc, write, yolo_row
from tests.read.test_commands import command, written

OURS, THEIRS = scattered(1, 20), scattered(2, 20)


def labels(path, objects):
    return text_files(path, [(image, yolo_row(label, box)) for image, label, box in objects])


def photos(path, size=(100, 100), count=20):
    for image in range(1, count + 1):
        picture(f"{path}/im{image}.jpg", size)


def data_set(top, names=NAMES, **splits):
    for split, objects in splits.items():
        labels(f"{top}/{split}/labels", objects), photos(f"{top}/{split}/images")
    write(f"{top}/data.yaml", "".join(f"{split}: {split}/images\n" for split in splits) + f"names: {names}")


def run(path, objects, age=0):
    rows = [(f"im{image}", label, (x + 1, y, w, h), 0.9) for image, label, (x, y, w, h) in objects]
    os.utime(results(rows, path), (1e9 - 100 * age,) * 2)


def chosen():
    command("init"), command("check")
    return written()["data"]


def test_another_sets_labels_are_passed_over():
    data_set("a", val=THEIRS), data_set("b", val=OURS), run("runs/val/predictions.json", OURS)
    assert chosen()["ground_truth"] == "b/data.yaml"


def test_what_this_tool_wrote_is_neither_labels_nor_predictions():
    data_set(".", val=OURS), run("runs/val/predictions.json", OURS)
    boxes = [f"im{image}.jpg,{NAMES[label]},{x},{y},{x + w},{y + h}" for image, label, (x, y, w, h) in OURS]
    header = "image,class,x1,y1,x2,y2"
    rows = [f"{header},predicted_x1,confidence,decision", *(f"{box},1,0.9,accept" for box in boxes)]
    write("decisions.csv", "\n".join(rows))
    write("runs/val/ranking/shared_errors.csv", "\n".join([header, *boxes]))
    write("runs/val/ranking/compare.html", "")
    assert chosen() == {"ground_truth": "data.yaml", "predictions": "runs/val/predictions.json"}


def test_a_set_of_centred_objects_is_no_fit_by_chance():
    def centred(objects):
        return [(image, 0, (x // 2, y // 2, 40 + w, 40 + h)) for image, _, (x, y, w, h) in objects[::3]]

    data_set("a", val=centred(THEIRS)), run("runs/val/predictions.json", centred(OURS))
    command("init", status=2)
    data_set("b", val=centred(OURS))
    assert chosen()["ground_truth"] == "b/data.yaml"


@pytest.mark.parametrize(("split", "key"), [("test", "split"), ("train", "ground_truth")])
def test_the_split_is_the_one_that_the_model_ran_on(split, key):
    data_set("set", val=THEIRS, **{split: OURS}), run("runs/val/predictions.json", OURS)
    assert split in chosen()[key]


@pytest.mark.parametrize("newest", [THEIRS, OURS[:9]])
def test_a_newer_run_on_other_images_is_passed_over_and_older_ones_are_listed(newest):
    data_set("set", val=OURS)
    for age, objects in enumerate([newest, *[OURS] * 6]):
        run(f"runs/val{age}/predictions.json", objects, age)
    assert "runs/val0/predictions.json was passed over" in " ".join(command("init").split())
    assert written()["data"]["predictions"] == "runs/val1/predictions.json"
    assert Path("reporter.yaml").read_text().count("# predictions: runs/") == 5


def test_a_newer_run_on_the_training_split_is_passed_over():
    data_set("set", val=OURS, train=THEIRS)
    run("runs/val/predictions.json", OURS, age=1), run("runs/val2/predictions.json", THEIRS)
    assert "It is of the training split" in " ".join(command("init").split())
    assert written()["data"]["predictions"] == "runs/val/predictions.json"


def test_files_that_do_not_belong_together_are_refused():
    coco(OURS, 20, NAMES, first_id=0), results([(*each, 0.9) for each in THEIRS])
    assert "no labels were found that it fits" in " ".join(command("init", status=2).split())
    assert not Path("reporter.yaml").exists()


def test_a_weak_model_still_fits():
    data_set("set", val=OURS), run("runs/val/predictions.json", [*OURS[::5], *THEIRS])
    assert chosen()["ground_truth"] == "set/data.yaml"


def test_a_run_prefers_the_data_set_that_it_names():
    data_set("v1", val=OURS), data_set("v2", val=OURS), run("runs/val/predictions.json", OURS)
    write("runs/old/args.yaml", "data: v1/data.yaml"), write("runs/val/args.yaml", "data: v2/data.yaml")
    assert chosen()["ground_truth"] == "v2/data.yaml"


@pytest.mark.parametrize(
    ("decoy", "size"),
    [
        ("data/valid/a", (50, 50)),
        ("data/valid/a", (200, 200)),
        ("data/valid/masks", (100, 100)),
        ("data/photos/train", (100, 100)),
        ("runs/detect/predict", (100, 100)),
    ],
)
@pytest.mark.parametrize("has_sizes", [False, True])
def test_the_pictures_are_those_that_were_labelled(decoy, size, has_sizes):
    if has_sizes:
        coco(OURS, 20, NAMES, first_id=0, path="data/valid/gt.json")
    else:
        labels("data/valid/labels", OURS)
    photos("data/photos/valid"), photos(decoy, size), run("runs/val/predictions.json", OURS)
    assert chosen()["images"] == "data/photos/valid"


def test_class_names_come_from_a_data_yaml_elsewhere():
    labels("data/valid/labels", OURS), photos("data/valid/images"), run("runs/val/predictions.json", OURS)
    data_set("another", ["x", "y", "z"], val=THEIRS)
    write("yolov5/data/toy.yaml", "val: toy\nnames: [a, b, c]\ndownload: toy.zip")
    write("configs/short.yaml", "val: /mnt/gone/images\nnames: [one]")
    write("configs/pets.yaml", f"val: /mnt/gone/images\nnames: {NAMES}")
    assert chosen()["classes"] == "configs/pets.yaml"
    write("configs/rival.yaml", "names: [p, q, r]")
    command("init")
    assert "classes" not in written("reporter-2.yaml")["data"]


def test_a_devkits_split_is_found():
    for image in range(1, 41):
        objects = [
            (NAMES[c], (x, y, x + w, y + h)) for i, c, (x, y, w, h) in OURS if i == (image - 1) % 20 + 1
        ]
        write(f"VOC/Annotations/im{image}.xml", voc(objects))
    write("VOC/ImageSets/Main/test.txt", "".join(f"im{image}\n" for image in range(1, 21)))
    run("runs/predictions.json", [(image, NAMES[label], box) for image, label, box in OURS])
    data = chosen()
    assert (data["ground_truth"], data["split"]) == ("VOC", "test")


def test_dota_is_scored_by_its_own_protocol():
    def corners(x, y, w, h):
        return f"{x} {y} {x + w} {y + 2} {x + w} {y + h + 2} {x} {y + h}"

    text_files("labelTxt", [(image, f"{corners(*box)} ship 0") for image, _, box in OURS])
    write("Task1/Task1_ship.txt", "".join(f"im{image} 0.9 {corners(*box)}\n" for image, _, box in OURS))
    assert chosen()["predictions"] == "Task1"
    assert (written()["matching"]["geometry"], written()["matching"]["protocol"]) == ("obb", "dota")


def test_labels_that_are_the_predictions_saved_again_are_passed_over():
    boxes = [(image, label, (x + 1, y, w, h)) for image, label, (x, y, w, h) in OURS[:48]]
    data_set("auto", val=boxes), data_set("set", val=OURS)
    results([(f"im{image}", label, box, 1) for image, label, box in boxes], "runs/val/predictions.json")
    write("runs/val/args.yaml", "data: auto/data.yaml")
    assert chosen()["ground_truth"] == "set/data.yaml"
