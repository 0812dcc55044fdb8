import csv
import json

import cv2
import numpy as np
import pytest

import reporter
from benchmarks.alterations import ALTERATIONS
from reporter.errors import InputError
from tests.audit.projects import BOX, HEIGHT, WIDTH, photo, photos, write_project, write_split


def listed(diagnosis, folder, name="leaks"):
    with (diagnosis.save(folder / "report") / f"review/{name}.csv").open() as file:
        return list(csv.DictReader(file))


def with_patch(picture, left, top, seed):
    changed = picture.copy()
    changed[top : top + 60, left : left + 60] = photo(seed)[:60, :60]
    return changed


def test_every_kind_of_copy_is_found_and_scored_without(tmp_path):
    evaluated, random = photos("v", len(ALTERATIONS) + 10), np.random.default_rng(0)
    twins = dict(zip(evaluated, ALTERATIONS, strict=False))
    copies = {kind: ALTERATIONS[kind](evaluated[name], random) for name, kind in twins.items()}
    found = [*twins, *list(evaluated)[-5:]]
    paths = write_project(tmp_path, evaluated, copies | photos("t", 30, 100), found=found)
    diagnosis = reporter.diagnose(*paths, gates={"audit.leaks.images": {"max": 0}})

    rows, leaks = listed(diagnosis, tmp_path), diagnosis.summary["audit"]["leaks"]
    assert {row["image"]: row["twin"] for row in rows} == {f"{a}.jpg": f"{b}.jpg" for a, b in twins.items()}
    assert (leaks["images"], leaks["without"]["recall"]) == (len(twins), 0.5)
    assert leaks["without"].keys() == diagnosis.summary["overall"].keys()
    assert not diagnosis.passed
    for name in ("report.html", "report.txt", "summary.md"):
        text = " ".join((diagnosis.folder / name).read_text().split())
        assert f"{len(twins)} of {len(evaluated)} images are also in the training split" in text
        assert "without them mAP50 is 0.505" in text
        assert json.loads((diagnosis.folder / "showcase.json").read_text())["labels"]["digest"] in text
        assert str(tmp_path) not in text


def test_a_neighbouring_frame_is_told_from_a_copy(tmp_path):
    evaluated = photos("v", 3)
    train = {"copy": evaluated["v0x"], "next": cv2.addWeighted(evaluated["v1x"], 0.83, photo(50), 0.17, 0)}
    rows = listed(reporter.diagnose(*write_project(tmp_path, evaluated, train)), tmp_path)
    assert [(row["twin"], row["kind"]) for row in rows] == [("copy.jpg", "copy"), ("next.jpg", "neighbour")]


def test_frames_are_near_by_the_step_at_which_they_were_kept(tmp_path):
    evaluated = {f"frame{90 * number + 30 * (number % 2)}": photo(number) for number in range(8)}
    train = {"frame30": cv2.addWeighted(photo(0), 0.92, photo(50), 0.08, 0)}
    rows = listed(reporter.diagnose(*write_project(tmp_path, evaluated, train)), tmp_path)
    assert [(row["image"], row["kind"]) for row in rows] == [("frame0.jpg", "neighbour")]
    assert float(rows[0]["likeness"]) > 0.985


def test_a_roboflow_name_shows_the_source_but_is_no_proof(tmp_path):
    def named(source, letter):
        return f"{source}_jpg.rf.{letter * 32}"

    cut_out = with_patch(photo(0), 200, 100, 51)
    evaluated = {named("a", "0"): photo(0), named("b", "1"): photo(1)}
    train = {named("a", "2"): cut_out, named("b", "3"): photo(2)}
    rows = listed(reporter.diagnose(*write_project(tmp_path, evaluated, train)), tmp_path)
    assert [(row["image"][0], row["kind"]) for row in rows] == [("a", "copy")]


@pytest.mark.parametrize("scene", ["road", "blank"])
@pytest.mark.parametrize("side", [0, 8, 30])
def test_a_fixed_camera_and_blank_surfaces_are_no_leak(tmp_path, scene, side):
    """Each shot has noise of its own, and an object of this side in a place of its own, or none."""
    background = photo(0) if scene == "road" else np.full_like(photo(0), 120)
    random, shots, labels = np.random.default_rng(0), {}, {}
    for number in range(10):
        name, left, top = f"{number}x", 10 + 28 * number, 20 + 45 * (number % 5)
        shot = background + random.normal(0, 3, background.shape)
        shot[top : top + side, left : left + side] = random.choice([30, 220]) + random.uniform(-20, 20, 3)
        shots[name] = shot.clip(0, 255).astype(np.uint8)
        box = np.array([left + side / 2, top + side / 2, side, side]) / ((WIDTH, HEIGHT) * 2)
        labels[name] = [(0, *box)] if side else []
    evaluated, train = dict(list(shots.items())[:5]), dict(list(shots.items())[5:])
    evaluated["other"] = photo(1)
    audit = reporter.diagnose(*write_project(tmp_path, evaluated, train, labels)).summary["audit"]
    assert (audit["leaks"]["images"], audit["duplicates"]["images"]) == (0, 0)


def test_a_sound_set_gets_one_quiet_line(tmp_path):
    paths = write_project(tmp_path, photos("v", 20), photos("t", 20, 100))
    audit = reporter.diagnose(*paths).summary["audit"]
    assert (audit["text"], audit["concerns"]) == ("No leaks, duplicates or missing labels were found.", 0)
    assert reporter.diagnose(*paths, audit=False).summary["audit"] is None


@pytest.mark.parametrize("train_entry", ["train/images", "valid/images"])
def test_an_unchecked_split_is_said_to_be_and_fails_its_gate(tmp_path, train_entry):
    labels, predictions = write_project(tmp_path, photos("v", 3))
    labels.write_text(labels.read_text().replace("train/images", train_entry))
    diagnosis = reporter.diagnose(labels, predictions, gates={"audit.leaks.images": {"max": 0}})
    assert diagnosis.summary["audit"]["leaks"] is None
    assert "Leaks were not checked" in diagnosis.summary["audit"]["text"]
    assert not diagnosis.passed


@pytest.mark.parametrize("train", [None, "train", "train/images", "train/labels", "data.yaml", "bare"])
def test_the_training_split_is_found_or_named(tmp_path, train):
    _, predictions = write_project(tmp_path, photos("v", 3), photos("t", 1))
    (tmp_path / "bare").mkdir()
    cv2.imwrite(tmp_path / "bare/any.png", photo(0))
    summary = reporter.diagnose(tmp_path / "valid/labels", predictions, train=train).summary
    assert summary["audit"]["leaks"]["images"] == 1
    assert summary["audit"]["unlike_training"] is not None
    assert summary["inputs"]["split"] == "valid"


def test_coco_splits_that_share_a_folder_are_kept_apart(tmp_path):
    _, predictions = write_project(tmp_path, photos("v", 3))
    write_split(tmp_path / "valid", photos("t", 1))
    for split, names in {"val": ["v0x", "v1x", "v2x"], "train": ["t0x"]}.items():
        content = {
            "images": [{"id": name, "file_name": f"{name}.jpg"} for name in names],
            "categories": [{"id": 0, "name": "cat"}],
            "annotations": [{"image_id": name, "category_id": 0, "bbox": [64, 60, 64, 72]} for name in names],
        }
        (tmp_path / f"instances_{split}2017.json").write_text(json.dumps(content))
    summary = reporter.diagnose("instances_val2017.json", predictions, images="valid/images").summary
    assert (summary["audit"]["leaks"]["images"], summary["audit"]["leaks"]["training_images"]) == (1, 1)


def test_a_named_folder_is_searched_without_the_evaluated_one_inside_it(tmp_path):
    paths = write_project(tmp_path / "all", photos("v", 3))
    write_split(tmp_path / "all/batch", photos("t", 1))
    paths[0].rename(tmp_path / "data.yaml")
    leaks = reporter.diagnose("all/valid/labels", paths[1], train="all").summary["audit"]["leaks"]
    assert (leaks["images"], leaks["training_images"]) == (1, 1)


def test_training_photos_in_the_evaluated_folder_are_no_leaks_themselves(tmp_path):
    _, predictions = write_project(tmp_path, photos("v", 3))
    write_split(tmp_path / "valid", {"t0x": photo(0), "t1x": photo(50)})
    for split, names in {"test": ["v0x", "v1x", "v2x"], "train": ["t0x", "t1x"]}.items():
        rows = "".join(f"{name}.jpg,cat,64,60,128,132\n" for name in names)
        (tmp_path / f"{split}_labels.csv").write_text(f"filename,class,xmin,ymin,xmax,ymax\n{rows}")
    diagnosis = reporter.diagnose("test_labels.csv", predictions, images="valid/images")
    assert [(row["image"], row["twin"]) for row in listed(diagnosis, tmp_path)] == [("v0x.jpg", "t0x.jpg")]


@pytest.mark.parametrize("has_background", [False, True])
@pytest.mark.parametrize(("training_list", "leaks"), [("train", 1), ("trainval", 1), ("other", None)])
def test_a_voc_folder_is_not_its_own_training_split(tmp_path, training_list, leaks, has_background):
    _, predictions = write_project(tmp_path / "yolo", photos("v", 3) | photos("t", 1), found=["v0x"])
    for folder in ("Annotations", "ImageSets/Main"):
        (tmp_path / "voc" / folder).mkdir(parents=True)
    box = "<bndbox><xmin>64</xmin><ymin>60</ymin><xmax>128</xmax><ymax>132</ymax></bndbox>"
    for file in (tmp_path / "yolo/valid/images").rename("voc/JPEGImages").iterdir():
        label = f"<annotation><object><name>cat</name>{box}</object></annotation>"
        (tmp_path / f"voc/Annotations/{file.stem}.xml").write_text(label)
    if has_background:
        (tmp_path / "voc/Annotations/v2x.xml").unlink()
    (tmp_path / "voc/ImageSets/Main/test.txt").write_text("v0x\nv1x\nv2x\n")
    (tmp_path / f"voc/ImageSets/Main/{training_list}.txt").write_text("t0x\n")
    found = reporter.diagnose("voc", predictions, split="test").summary["audit"]["leaks"]
    assert (found and found["images"]) == leaks


def test_a_bad_training_split_stops_the_run_only_if_it_was_named(tmp_path):
    paths = write_project(tmp_path, photos("v", 3), photos("t", 2), {"t1x": [("no", "box")]})
    (tmp_path / "train/images/broken.jpg").write_bytes(b"none")
    audit = reporter.diagnose(*paths).summary["audit"]
    assert audit["leaks"]["images"] == 2
    assert "1 training photo could not be read" in audit["text"]
    with pytest.raises(InputError, match=r"data\.train names no file"):
        reporter.diagnose(*paths, train="elsewhere")


def test_no_photo_of_either_split_is_shown_when_pictures_are_off(tmp_path):
    paths = write_project(tmp_path, photos("v", 3), photos("t", 1), {"v1x": [], "v2x": [(0, *BOX)]})
    page = (reporter.diagnose(*paths, report={"pictures": False}).save("out") / "report.html").read_text()
    assert "t0x.jpg" in page
    assert "data:image/jpeg" not in page


def test_a_run_on_the_test_split_is_not_called_val(tmp_path):
    labels, predictions = write_project(tmp_path, photos("v", 3))
    labels.write_text(labels.read_text().replace("val:", "test:"))
    (tmp_path / "val2").mkdir()
    summary = reporter.diagnose(labels, predictions.rename("val2/predictions.json"), split="test").summary
    assert (summary["name"], summary["inputs"]["split"]) == ("test-val2", "test")


def test_boxes_in_memory_are_audited_against_a_named_split(tmp_path):
    write_project(tmp_path, photos("v", 2), photos("t", 1))
    collector, boxes = reporter.Collector(["cat", "dog"]), np.array([[64, 60, 128, 132]])
    for name in ("v0x.jpg", "v1x.jpg"):
        labels = {"boxes": boxes, "labels": [0]}
        collector.add(tmp_path / "valid/images" / name, labels, {**labels, "scores": [0.9]})
    audit = collector.diagnose(train="train/images").summary["audit"]
    assert (audit["leaks"]["images"], audit["unlike_training"]["count"]) == (1, 0)


@pytest.mark.parametrize(
    ("file", "word"), [("all.csv", "train"), ("all.csv", "Training"), ("all.xml", "Train")]
)
def test_a_file_of_several_splits_is_its_own_training_split(tmp_path, file, word):
    evaluated, train = photos("v", 3), photos("t", 2, 2)
    _, predictions = write_project(tmp_path, evaluated | train, found=list(evaluated))
    splits = dict.fromkeys(evaluated, "val") | dict.fromkeys(train, word)
    rows = "".join(f"{name}.jpg,{split},cat,64,60,128,132\n" for name, split in splits.items())
    box = '<box label="cat" xtl="64" ytl="60" xbr="128" ybr="132"/>'
    images = "".join(
        f'<image name="{name}.jpg" subset="{split}" width="{WIDTH}" height="{HEIGHT}">{box}</image>'
        for name, split in splits.items()
    )
    labels = tmp_path / "valid" / file
    is_table = labels.suffix == ".csv"
    labels.write_text(
        f"image,split,class,x1,y1,x2,y2\n{rows}" if is_table else f"<annotations>{images}</annotations>"
    )
    summary = reporter.diagnose(labels, predictions).summary
    assert (summary["audit"]["leaks"]["images"], summary["audit"]["leaks"]["training_images"]) == (1, 2)
    assert (summary["inputs"]["split"], summary["inputs"]["train"]) == ("val", f"valid/{file}")
