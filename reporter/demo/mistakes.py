"""Mistakes planted in the labels, and the review of the suspects by someone who knows them."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from reporter.arrays import Floats
from reporter.demo.boats import BUOY, CLASSES, MOTORBOAT
from reporter.demo.scenes import SIZE, Scene
from reporter.geometry.boxes import iou

PLANTED, DECISIONS = "planted-mistakes.csv", "demo-decisions.csv"
PLANTED_HEADER = "image,kind,class,x1,y1,x2,y2"

_CHANCES = {"missing": 0.03, "wrong_class": 0.008, "loose_box": 0.008, "none": 0.954}
_SAME_OBJECT = 0.6


def mislabelled(scene: Scene, rng: np.random.Generator) -> tuple[Scene, list[str]]:
    """The scene as a hurried labeller would give it, and a CSV row with the truth for each mistake."""
    kinds = rng.choice(list(_CHANCES), len(scene.labels), p=list(_CHANCES.values()))
    kinds[scene.labels == MOTORBOAT] = "none"  # so that the false alarms of that class are all on rocks
    another_boat = (scene.labels + 2) % BUOY
    labels = np.where(kinds == "wrong_class", another_boat, scene.labels)
    sides = np.tile(scene.corners[:, 2:] - scene.corners[:, :2], 2)
    loose = (scene.corners + sides * (-0.1, -0.1, 0.5, 0.5)).clip(0, 1)
    corners = np.where((kinds == "loose_box")[:, None], loose, scene.corners)

    pixels = np.round(scene.corners * np.tile(SIZE, 2)).astype(int)
    truths = [
        f"{scene.name}.jpg,{kind},{CLASSES[label].name},{x1},{y1},{x2},{y2}"
        for kind, label, (x1, y1, x2, y2) in zip(kinds, scene.labels, pixels, strict=True)
        if kind != "none"
    ]
    kept = kinds != "missing"
    return replace(scene, labels=labels[kept], corners=corners[kept]), truths


def review(run_folder: Path, home: Path) -> bytes:
    """The run's suspects as a decisions file, which accepts those that point at a planted mistake."""
    suspects = pd.read_csv(run_folder / "review/suspect_labels.csv")
    planted = pd.read_csv(home / PLANTED).add_prefix("true_")
    pairs = suspects.reset_index().merge(
        planted, left_on=["image", "predicted_class"], right_on=["true_image", "true_class"]
    )
    fits = iou(_xywh(pairs, "predicted_"), _xywh(pairs, "true_")) >= _SAME_OBJECT
    suspects["decision"] = np.where(suspects.index.isin(pairs["index"][fits]), "accept", "reject")
    return str(suspects.to_csv(index=False, lineterminator="\n")).encode()


def _xywh(table: pd.DataFrame, prefix: str) -> Floats:
    x1, y1, x2, y2 = (table[prefix + corner].to_numpy(float) for corner in ("x1", "y1", "x2", "y2"))
    return np.column_stack([x1, y1, x2 - x1, y2 - y1])
