"""The scenes' outlines as COCO labels, and the results of a simulated segmenter whose masks are too fat."""

import json
from collections.abc import Sequence

import cv2
import numpy as np

from reporter.arrays import Floats
from reporter.demo.boats import CLASSES
from reporter.demo.scenes import SIZE, Scene, outline_of

LABELS, RESULTS = "masks/labels.json", "masks/segmenter.json"

_SPILL, _RECALL = 2, 0.95
_ROOM = 2 * _SPILL


def mask_files(scenes: Sequence[Scene], rng: np.random.Generator) -> dict[str, bytes]:
    images, results = [], []
    labels: list[dict[str, object]] = []
    for image, scene in enumerate(scenes, 1):
        images.append({"id": image, "file_name": f"{scene.name}.jpg", "width": SIZE[0], "height": SIZE[1]})
        for label, outline in zip(scene.labels.tolist(), scene.outlines, strict=True):
            whose = {"image_id": image, "category_id": label + 1}
            labels.append({"id": len(labels) + 1, **whose, "segmentation": _polygon(outline)})
            if rng.random() < _RECALL:
                predicted = _fattened(outline) + rng.normal(0, 0.5, 2)
                results.append(
                    {**whose, "segmentation": _polygon(predicted), "score": round(rng.beta(3, 1.5), 4)}
                )
    categories = [{"id": number, "name": kind.name} for number, kind in enumerate(CLASSES, 1)]
    data_set = {"images": images, "annotations": labels, "categories": categories}
    return {LABELS: json.dumps(data_set).encode(), RESULTS: json.dumps(results).encode()}


def _fattened(outline: Floats) -> Floats:
    corner = outline.min(axis=0) - _ROOM
    points = (outline - corner).astype(np.int32)
    patch = np.zeros(points.max(axis=0)[::-1] + _ROOM, np.uint8)
    cv2.fillPoly(patch, [points], 1)
    cv2.polylines(patch, [points], True, 1, 2 * _SPILL)
    fattened: Floats = outline_of(patch) + corner
    return fattened


def _polygon(outline: Floats) -> list[list[float]]:
    return [(outline + 0.5).clip(0, SIZE).round(1).ravel().tolist()]  # through the pixels' centres
