"""A small project whose labels have one fault of each kind, in any format."""

import csv
import json
from pathlib import Path

import cv2
import numpy as np

import reporter

CLASSES, WIDTH, HEIGHT = ["cat", "dög & co"], 200, 100
NAMES = [f"im{chr(97 + n)}" for n in range(12)]
TRUE = [
    (image, label, (10 + 90 * label + image, 20, 50 + 90 * label + image, 70))
    for image in range(12)
    for label in (0, 1)
]
# The first image has no labels at all, the second a wrong class, and the third a loose box.
LABELS = [(1, 1, TRUE[2][2]), TRUE[3], (2, 0, (12, 35, 52, 85)), *TRUE[5:]]
FAULTS = {"missing": 2, "wrong_class": 1, "loose_box": 1}


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(text if isinstance(text, bytes) else text.encode())
    return str(path)


def pictures(folder):
    for seed, name in enumerate(NAMES):
        coarse = np.random.default_rng(seed).integers(0, 255, (10, 20, 3), np.uint8)
        write(f"{folder}/{name}.jpg", cv2.imencode(".jpg", cv2.resize(coarse, (WIDTH, HEIGHT)))[1].tobytes())


def by_image():
    return [(name, [row[1:] for row in LABELS if row[0] == n]) for n, name in enumerate(NAMES) if n]


def yolo_labels(folder):
    """With Windows' line ends, and none after the last row."""
    for name, rows in by_image():
        lines = [
            f"{c} {(a + x) / 2 / WIDTH} {(b + y) / 2 / HEIGHT} {(x - a) / WIDTH} {(y - b) / HEIGHT}"
            for c, (a, b, x, y) in rows
        ]
        write(f"{folder}/{name}.txt", "\r\n".join(lines))


def yolo(head="val: ../valid/images"):
    pictures("set/valid/images")
    yolo_labels("set/valid/labels")
    return {"ground_truth": write("set/data.yaml", f"# mine\n{head}\nnames: {CLASSES}\n")}


def yolo_with_path():
    return yolo(f"path: {Path('set').absolute()}\ntrain: valid/images\nval: valid/images")


def yolo_folder():
    pictures("photos")
    yolo_labels("set")
    write("set/classes.txt", "\n".join(CLASSES))
    return {"ground_truth": "set", "images": "photos"}


def coco():
    pictures("photos")
    content = {
        "images": [
            {"id": 7 + n, "file_name": f"{name}.jpg", "width": WIDTH, "height": HEIGHT}
            for n, name in enumerate(NAMES)
        ],
        "annotations": [
            {
                "id": 2 * n,
                "image_id": 7 + image,
                "category_id": 3 + c,
                "bbox": [a, b, x - a, y - b],
                "by": "me",
            }
            for n, (image, c, (a, b, x, y)) in enumerate(LABELS[::-1])
        ],
        "categories": [{"id": 3 + n, "name": name} for n, name in enumerate(CLASSES)],
    }
    return {
        "ground_truth": write("set/val.json", "\ufeff" + json.dumps(content, indent=3)),
        "images": "photos",
    }


def voc():
    """Counted from 1."""
    pictures("set/JPEGImages")
    for name, rows in by_image():
        objects = "".join(
            f"<object><name>{CLASSES[c].replace('&', '&amp;')}</name><part><name>paw</name></part>"
            f"<bndbox><xmin>{a + 1}</xmin>"
            f"<ymin>{b + 1}</ymin><xmax>{x}</xmax><ymax>{y}</ymax></bndbox></object>"
            for c, (a, b, x, y) in rows
        )
        write(
            f"set/Annotations/{name}.xml",
            f"<annotation><!-- <object> --><filename>{name}.jpg</filename>{objects}</annotation>",
        )
    return {"ground_truth": "set/Annotations"}


def table(more=()):
    pictures("photos")
    rows = [f"{NAMES[image]}.jpg,{CLASSES[c]},{a},{b},{x},{y}" for image, c, (a, b, x, y) in LABELS]
    lines = ["image,class,x1,y1,x2,y2", "ima.jpg,,,,,", *rows, *more]
    return {"ground_truth": write("set/val.csv", "\n".join(lines)), "images": "photos"}


def finished(data, folder="report", pictures=True, **options):
    rows = [f"{NAMES[image]}.jpg,{CLASSES[c]},{a},{b},{x},{y},0.9" for image, c, (a, b, x, y) in TRUE]
    predictions = write("model.csv", "\n".join(["image,class,x1,y1,x2,y2,confidence", *rows]))
    quick = {"audit": False, "overlays": "none", "report": {"worst_images": 0, "pictures": pictures}}
    reporter.diagnose(predictions=predictions, **data, **quick, **options).save(folder)
    return folder


def decide(choice=lambda row: "accept", folder="report", **dialect):
    with Path(folder, "review/suspect_labels.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    rows = [row | {"decision": choice(row)} for row in rows]
    with Path("decisions.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), **dialect)
        writer.writeheader()
        writer.writerows(rows)
    return "decisions.csv"
