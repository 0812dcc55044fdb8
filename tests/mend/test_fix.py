import json
import shlex
from pathlib import Path

import numpy as np
import pytest
import yaml
from pycocotools import mask as coco_mask

import reporter
from reporter import InputError
from tests.helpers import files_under, invoke
from tests.mask_scenes import disc, mask_files, rle
from tests.mend import project
from tests.mend.project import FAULTS, decide, finished, write

FORMATS = [
    project.yolo,
    project.yolo_with_path,
    project.yolo_folder,
    project.coco,
    project.voc,
    project.table,
]


@pytest.mark.parametrize("labels", FORMATS)
def test_accepting_every_true_suspect_gives_the_true_labels(labels):
    finished(labels())
    original = files_under("set")
    fixed = reporter.fix("report", decide(), "copy")
    assert fixed.changes == FAULTS
    assert fixed.before["map50"] < 0.95
    assert fixed.after["map50_95"] == pytest.approx(1)
    assert files_under("set") == original

    untouched = reporter.fix("report", decide(lambda row: "reject"), "same")
    assert untouched.after == pytest.approx(untouched.before)
    same = files_under("same")
    if labels is project.yolo:
        assert same == original
    elif labels is not project.table:
        kept = {Path(name).name: content for name, content in same.items()}
        label_files = [name for name in original if name.endswith((".txt", ".json", ".xml"))]
        assert all(kept[Path(name).name] == original[name] for name in label_files)
    changed = [name for name, content in files_under("copy").items() if same.get(name) != content]
    assert len(changed) == (1 if fixed.format == "COCO JSON" else 3)


def test_the_printed_commands_run_on_the_copy_and_say_what_the_labels_changed():
    finished(project.yolo())
    printed = invoke("fix", "report", decide(), "output=my copy").output
    run, compare = (shlex.split(line)[1:] for line in printed.splitlines() if line.startswith("  reporter"))
    ran = invoke(*run, "mlflow.enabled=false", "baseline=report")
    assert (ran.exit_code, "what broke" in ran.output) == (0, False)
    assert ">Same model<" in Path("report-fixed/report.html").read_text("utf-8")
    said = invoke(*compare, "mlflow.enabled=false", "output=compared").output
    assert "(2 added, 1 given another class and 1 moved) take mAP50 from" in said
    assert "0.000" not in said
    assert json.loads(Path("compared/compare.json").read_text())["labels"]["after"]["map50"] == 1
    with pytest.raises(InputError, match="made on other labels"):
        reporter.fix("report-fixed", "decisions.csv", "again")


def test_a_yolo_copy_never_leads_back_to_the_old_labels():
    finished(project.yolo())
    fixed = reporter.fix("report", decide(), "set/copy")  # from there, ../valid/images is the original
    split = yaml.safe_load(fixed.ground_truth.read_text())["val"]
    assert len(list((fixed.folder / split).resolve().glob("*.jpg"))) == 12
    assert (fixed.folder / split).resolve().is_relative_to(fixed.folder)


def test_only_the_decided_row_changes_and_its_repeats_with_it():
    data = project.yolo()
    wrong, right = Path("set/valid/labels/imb.txt").read_bytes().split(b"\r\n")
    write("set/valid/labels/imb.txt", b"\r\n".join([wrong, b"", right + b"  ", wrong]))
    finished(data)
    reporter.fix("report", decide(lambda row: "accept" * (row["kind"] == "wrong_class")), "copy")
    renamed = b"0" + wrong[1:]
    assert files_under("copy")["valid/labels/imb.txt"] == b"\r\n".join([renamed, b"", right + b"  ", renamed])


def test_coco_keeps_its_other_keys_and_classes_that_were_not_judged():
    finished(project.coco(), only_classes="cat")
    fixed = reporter.fix("report", decide(lambda row: "accept" * (row["kind"] == "loose_box")), "copy")
    old, new = (
        json.loads(path.read_bytes())["annotations"] for path in (Path("set/val.json"), fixed.ground_truth)
    )
    [(was, now)] = [(was, now) for was, now in zip(old, new, strict=True) if was != now]
    assert now == was | {"bbox": [12, 20, 40, 50], "area": 2000}


def test_ignored_regions_stay_regions():
    data = project.table()
    for name, rows in project.by_image():
        lines = [f"{('Car', 'Van')[c]} 0 0 0 {a} {b} {x} {y} 1 1 1 1 1 1 0" for c, (a, b, x, y) in rows]
        write(
            f"kitti/{name}.txt",
            "\n".join([*lines, "DontCare -1 -1 -10 0 0 9 9 -1 -1 -1 -1000 -1000 -1000 -10"]),
        )
    rows = [
        f"{project.NAMES[n]}.jpg,{('Car', 'Van')[c]},{a},{b},{x},{y},0.9"
        for n, c, (a, b, x, y) in project.TRUE
    ]
    write("cars.csv", "\n".join(["image,class,x1,y1,x2,y2,confidence", *rows, "imc.jpg,Van,1,1,8,8,0.99"]))
    reporter.diagnose("kitti", "cars.csv", images=data["images"], overlays="none").save("report")
    fixed = reporter.fix("report", decide(), "copy")
    records = json.loads(fixed.ground_truth.read_text())["annotations"]
    assert [sum(each["iscrowd"] == flag for each in records) for flag in (0, 1)] == [24, 11]
    assert fixed.after["map50"] == 1


def test_a_missing_mask_is_written_as_a_mask():
    discs = [(image, disc(60 + image, 60, 25)) for image in range(1, 9)]
    files = mask_files(
        [(n, 1, rle(each)) for n, each in discs[1:]],
        [(n, 1, rle(each), 0.9) for n, each in discs],
        [(200, 120)] * 8,
    )
    reporter.diagnose(*files, geometry="mask").save("report")
    added = json.loads(reporter.fix("report", decide(), "copy").ground_truth.read_text())["annotations"][-1]
    assert np.array_equal(coco_mask.decode(added["segmentation"]), discs[0][1])


def test_among_polygons_a_new_box_is_a_rectangle_and_a_moved_one_keeps_its_outline():
    data = project.yolo()
    for name, rows in project.by_image():
        points = [
            (c, np.array([(a, b), (x, b), (x, y), (a, y), (a, b + 9)]) / (200, 100))
            for c, (a, b, x, y) in rows
        ]
        write(
            f"set/valid/labels/{name}.txt",
            "\n".join(" ".join(map(str, [c, *each.ravel()])) for c, each in points),
        )
    finished(data)
    fixed = reporter.fix("report", decide(), "copy")
    assert fixed.after["map50_95"] == pytest.approx(1)
    added, moved = (np.loadtxt(f"copy/valid/labels/{name}.txt")[0, 1:] for name in ("ima", "imc"))
    assert added.reshape(-1, 2) * (200, 100) == pytest.approx(
        np.array([(10, 20), (50, 20), (50, 70), (10, 70)])
    )
    assert moved[-2:] * (200, 100) == pytest.approx([12, 29])
    assert (fixed.folder / "valid/labels/imb.txt").read_text()[1:] == Path(
        "set/valid/labels/imb.txt"
    ).read_text()[1:]


def test_a_box_among_boxes_stays_one_where_other_files_hold_polygons():
    data = project.yolo()
    write("set/valid/labels/ima.txt", "0 0.15 0.45 0.2 0.5\n")
    write("set/valid/labels/iml.txt", "0 0.105 0.2 0.305 0.2 0.305 0.7\n")
    finished(data)
    reporter.fix("report", decide(), "copy")
    shapes = [np.loadtxt(f"copy/valid/labels/{name}.txt").shape for name in ("ima", "imc")]
    widths = [len(row.split()) for row in Path("copy/valid/labels/iml.txt").read_text().splitlines()]
    assert (shapes, widths) == ([(2, 5), (2, 5)], [7, 9])


def test_saving_over_a_file_of_the_copy_leaves_the_original():
    data = project.yolo()
    write("set/README.dataset.txt", "CC BY 4.0")
    finished(data)
    original = files_under("set")
    reporter.fix("report", decide(lambda row: ""), "copy")
    assert files_under("copy") == original
    for name in original:
        write(f"copy/{name}", "")
    assert files_under("set") == original


def test_a_new_label_file_goes_to_its_own_folder_of_the_split():
    data = project.yolo("val: [valid/images, more/images]")
    Path("set/more/labels").mkdir(parents=True)
    Path("set/more/images").mkdir()
    Path("set/valid/images/ima.jpg").rename("set/more/images/ima.jpg")
    finished(data)
    assert reporter.fix("report", decide(), "copy").after["map50"] == 1
    assert Path("copy/more/labels/ima.txt").is_file()


def test_a_training_split_that_is_the_evaluated_one_leads_to_the_copy():
    finished(project.yolo_with_path())
    content = yaml.safe_load(reporter.fix("report", decide(), "copy").ground_truth.read_text())
    assert content["train"] == content["val"] == "images"


def test_only_the_class_of_a_coco_annotation_is_spelled_anew():
    data = project.coco()
    original = (
        Path("set/val.json").read_bytes().replace(b'"by": "me"', b'"dc:3": 3, "by": "Ren\xe9", "n": 1.10')
    )
    write("set/val.json", original)
    finished(data)
    reporter.fix("report", decide(lambda row: "accept" * (row["kind"] == "wrong_class")), "copy")
    pairs = zip(original, Path("copy/val.json").read_bytes(), strict=True)
    assert [bytes(pair) for pair in pairs if pair[0] != pair[1]] == [b"43"]


def test_voc_with_an_inverted_box_and_an_empty_file():
    data = project.voc()
    write("set/Annotations/ima.xml", "<annotation/>")
    first = Path("set/Annotations/imb.xml")
    write(first, first.read_bytes().replace(b"<xmin>12<", b"<xmin>60<"))
    finished(data)
    reporter.fix("report", decide(), "copy")
    assert "<xmin>11</xmin>" in Path("copy/ima.xml").read_text()


def test_a_voc_run_of_the_first_release_counts_pixels_from_0():
    finished(project.voc(), voc_origin=0)
    config = Path("report/config.yaml")
    write(config, config.read_text().replace("  voc_origin: 0\n", ""))
    assert "data.voc_origin=0" in reporter.fix("report", decide(), "copy").commands[0]


def test_refusals():
    project.pictures("set/train/images")
    finished(project.yolo("train: train/images\nval: valid/images"))
    outputs = {
        "set": "already holds files",
        "set/valid/labels/new": "lies in",
        "set/train/images/new": "lies in",
    }
    for output, cause in outputs.items():
        with pytest.raises(InputError, match=cause):
            reporter.fix("report", decide(), output)
    with pytest.raises(InputError, match="line 2: its decision is 'maybe'"):
        reporter.fix("report", decide(lambda row: "maybe"), "copy")
    with pytest.raises(InputError, match="no column 'decision'"):
        reporter.fix("report", "report/review/suspect_labels.csv", "copy")
    text = Path(decide()).read_text()
    with pytest.raises(InputError, match="decides otherwise"):
        reporter.fix(
            "report", write("both.csv", text + text.splitlines()[1].replace("accept", "reject")), "copy"
        )
    write("set/valid/labels/imk.txt", "")
    with pytest.raises(InputError, match="have changed since the run"):
        reporter.fix("report", decide(), "copy")


def test_decisions_as_a_spreadsheet_saves_them():
    finished(project.coco())
    text = (
        Path(decide(lambda row: " Accept", delimiter=";")).read_text().replace(".0", ",0").replace(".9", ",9")
    )
    saved = write("saved.csv", f"\ufeff{text.replace('decision', 'Decision')};;;;;;;;;;;;;;\n")
    assert reporter.fix("report", saved, "copy").changes == FAULTS


def test_a_run_made_in_memory_is_copied_as_coco():
    import pandas as pd

    data = project.table()
    finished(data | {"ground_truth": pd.read_csv(data["ground_truth"])})
    fixed = reporter.fix("report", decide(), "copy")
    assert (
        reporter.evaluate(fixed.ground_truth, "model.csv").summary["overall"]["map50_95"]
        == fixed.after["map50_95"]
        == 1
    )


def test_an_oriented_box_is_written_with_its_corners():
    def diamond(n):
        return " ".join(
            f"{each:.6f}" for each in (np.array([(5, 2), (8, 5), (6, 7), (3, 4)]) / 10 + n / 100).ravel()
        )

    project.pictures("set/images")
    for n, name in enumerate(project.NAMES):
        write(f"set/labels/{name}.txt", f"0 {diamond(n)}\n" if n else "")
        write(f"model/{name}.txt", f"0 {diamond(n)} 0.9\n")
    reporter.diagnose(
        write("set/data.yaml", "val: images\nnames: [ship]"), "model", geometry="obb", audit=False
    ).save("report")
    reporter.fix("report", decide(), "copy")
    assert Path("copy/labels/ima.txt").read_text() == f"0 {diamond(0)}\n"


def test_no_picture_is_copied_from_a_run_that_keeps_them_back():
    finished(project.yolo(), pictures=False)
    assert reporter.fix("report", decide(), "copy").after["map50"] == 1
    reporter.export("report", "tasks")
    assert not [*Path("copy").rglob("*.jpg"), *Path("tasks").rglob("*.jpg")]


def test_a_new_label_ends_at_the_images_edge(monkeypatch):
    monkeypatch.setattr(project, "TRUE", [*project.TRUE, (5, 0, (170, 70, 204, 103))])
    finished(project.coco())
    copy = json.loads(reporter.fix("report", decide(), "copy").ground_truth.read_bytes())
    assert [170, 70, 30, 30] in [each["bbox"] for each in copy["annotations"]]


def test_a_label_that_has_become_a_crowd_since_the_run_is_a_change():
    finished(project.coco())
    labels = Path("set/val.json")
    labels.write_bytes(labels.read_bytes().replace(b'"by": "me"', b'"iscrowd": 1', 1))
    with pytest.raises(InputError, match="have changed since the run"):
        reporter.fix("report", decide(), "copy")
