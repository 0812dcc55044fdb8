"""Label Studio's JSON and JSON-MIN exports: a list of tasks, with boxes in percent of the image."""

import base64
import math
import re
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import msgspec
import numpy as np

from reporter.errors import InputError, examples
from reporter.geometry.envelopes import Point
from reporter.geometry.masks.raw import RawMasks
from reporter.geometry.shapes import Shapes
from reporter.numerals import counted
from reporter.read.annotations import Annotations, Key, Role
from reporter.read.files import read_bytes
from reporter.read.formats.drawn_shapes import DrawnShape, ShapeCollector
from reporter.read.formats.label_studio_regions import Result, shapes_of
from reporter.read.image_names import is_picture_name
from reporter.read.json_text import decode
from reporter.read.source import Source

_OWN_KEY = re.compile(rb'"(annotations|completions|predictions|data|annotator)"\s*:')
_GEOMETRY = (
    "x",
    "y",
    "width",
    "height",
    "rotation",
    "radiusX",
    "radiusY",
    "points",
    "vertices",
    "rle",
    "imageDataURL",
)
_UNKNOWN_SIZE = (math.nan, math.nan)
_SHARE_WITHOUT_CLASS = 0.1
"""Up to this share, regions without a class are slips of the mouse."""


class _Annotation(msgspec.Struct):
    result: list[Result] | None = None
    was_cancelled: bool | None = None
    ground_truth: bool | None = None
    created_at: Key | None = None
    updated_at: Key | None = None


class _Task(msgspec.Struct):
    data: dict[str, Any]
    annotations: list[_Annotation] = []
    completions: list[_Annotation] = []  # before version 1.0
    predictions: list[_Annotation | int] = []


def recognises(source: Source) -> bool:
    start = source.start
    return start.startswith(b"[") and bool(_OWN_KEY.search(start)) and b'"category_id"' not in start


def read(source: Source) -> Annotations:
    path, role = source.path, source.role
    tasks = _tasks(path)
    annotated = [task.annotations or task.completions for task in tasks]
    predicted = [[p for p in task.predictions if isinstance(p, _Annotation)] for task in tasks]
    if role is Role.PREDICTIONS:
        _require_predictions(tasks, predicted, source)
    collector = ShapeCollector(source.matching)
    unlabelled = 0
    classless: list[DrawnShape] = []
    chosen = predicted if role is Role.PREDICTIONS and any(predicted) else annotated
    for index, attempts in enumerate(chosen):
        place = f"{path.name}, task {index + 1}"
        if not (finished := [attempt for attempt in attempts if not attempt.was_cancelled]):
            unlabelled += 1
            continue
        best = max(reversed(finished), key=_precedence)
        size = _size([best, *annotated[index], *predicted[index]])
        shapes = list(shapes_of(best.result or [], size, place, collector))
        classless += [shape for shape in shapes if shape.name is None]
        collector.add_image(_image_name(tasks[index], place), size, (s for s in shapes if s.name is not None))
    annotations = _in_one_unit(collector.annotations(str(path), "Label Studio JSON", role))
    if classless:
        annotations = _warning_of_classless(annotations, classless)
    if unlabelled and role is Role.TRUTH:
        annotations = annotations.warning(
            f"Left out for having no finished annotation: {counted(unlabelled, 'task')}."
        )
    return annotations.with_images(root=path.parent / "images")


def _require_predictions(tasks: list[_Task], predicted: list[list[_Annotation]], source: Source) -> None:
    """Annotations stand in for predictions only in a file of their own that speaks of no others."""
    path, truth_path = source.path, source.data.ground_truth
    cure = "Export the tasks with their predictions in full, or give data.predictions the model's own output."
    if any(task.predictions and not boxes for task, boxes in zip(tasks, predicted, strict=True)):
        raise InputError(f"{path}: it holds only the ids of predictions, and not their boxes. {cure}")
    if not any(predicted) and truth_path is not None and truth_path.resolve() == path.resolve():
        raise InputError(f"{path}: it holds the labels, but no predictions. {cure}")


def _precedence(annotation: _Annotation) -> tuple[bool, str]:
    """Of a task's annotations, the one marked as ground truth counts, or else the latest."""
    return bool(annotation.ground_truth), str(annotation.updated_at or annotation.created_at or "")


def _size(annotations: list[_Annotation]) -> Point:
    sizes = ((r.original_width, r.original_height) for a in annotations for r in a.result or [])
    return next(((width, height) for width, height in sizes if width and height), _UNKNOWN_SIZE)


def _in_one_unit(annotations: Annotations) -> Annotations:
    """The boxes of a task that states no size are fractions, and then all must be."""
    size = annotations.images.sizes()[annotations.image]
    if not np.isnan(size).any():
        return annotations
    extent, shapes = np.nan_to_num(size, nan=1), annotations.shapes
    shapes = shapes.scaled(1 / extent) if isinstance(shapes, Shapes | RawMasks) else shapes
    return replace(annotations, xywh=annotations.xywh / np.tile(extent, 2), shapes=shapes, fractional=True)


def _warning_of_classless(annotations: Annotations, classless: list[DrawnShape]) -> Annotations:
    found = f"{counted(len(classless), 'region')} without a class"
    places = examples(shape.place for shape in classless)
    if not len(annotations) or len(classless) > max(1, _SHARE_WITHOUT_CLASS * len(annotations)):
        raise InputError(
            f"{annotations.source}: it holds {found}: {places}. Give each a label, and export as JSON."
        )
    return annotations.warning(f"Left out: {found} ({places}).")


def _tasks(path: Path) -> list[_Task]:
    content, kind = read_bytes(path), "Label Studio's JSON export"
    rows = decode(content, list[dict[str, msgspec.Raw]], path, kind)
    if not any("annotation_id" in row or "annotator" in row for row in rows):
        return decode(content, list[_Task], path, kind)
    tasks = _expanded(decode(content, list[dict[str, Any]], path, kind))
    return decode(msgspec.json.encode(tasks), list[_Task], path, kind)


def _expanded(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """JSON-MIN has a row per annotation, with the task's data and each tag's regions side by side."""
    tasks: dict[str, dict[str, Any]] = {}
    for number, row in enumerate(rows):
        lists = [value for value in row.values() if isinstance(value, list)]
        regions = [entry for entries in lists for entry in entries if isinstance(entry, dict)]
        # With separate Rectangle and Labels tags, a region is listed under both, with its class under one.
        with_class = {_geometry(region) for region in regions if _has_class(region)}
        regions = [r for r in regions if _has_class(r) or _geometry(r) not in with_class]
        results = [{**region, "type": _kind_of(region), "value": region} for region in regions]
        task = tasks.setdefault(str(row.get("id", f"row {number}")), {"data": row, "annotations": []})
        if row.get("annotation_id") or row.get("annotator") or results:
            task["annotations"].append({**row, "result": results})
    return list(tasks.values())


def _geometry(region: dict[str, Any]) -> str:
    return repr([region.get(key) for key in _GEOMETRY])


def _has_class(region: dict[str, Any]) -> bool:
    return any(value for key, value in region.items() if key.endswith("labels") or key == "taxonomy")


def _kind_of(region: dict[str, Any]) -> str:
    marks = {
        "points": "polygon",
        "vertices": "vector",
        "imageDataURL": "bitmask",
        "sequence": "videorectangle",
        "radiusX": "ellipse",
        "height": "rectangle",
        "rle": "brush",
        "x": "keypoint",
    }
    return next((kind for key, kind in marks.items() if key in region), "")


def _image_name(task: _Task, place: str) -> str:
    addresses = [value for value in [task.data.get("image"), *task.data.values()] if isinstance(value, str)]
    if not addresses:
        raise InputError(f"{place}: its `data` names no image. Export the project as JSON again.")
    paths = [_file_in(address) for address in addresses]
    path = next(filter(is_picture_name, paths), paths[0])
    return re.sub(r"^(\w+://[^/]*)?(/data/upload/(\d+/)?)?", "", path)


def _file_in(address: str) -> str:
    """Label Studio serves stored files through addresses that name them in the query."""
    encoded = re.search(r"[?&]fileuri=([\w-]+)(?:=|%3D)*(?:&|$)", address, re.ASCII)
    if encoded and len(encoded[1]) % 4 != 1:  # no base64 has that length
        return base64.urlsafe_b64decode(encoded[1] + "==").decode(errors="replace")
    if named := re.search(r"[?&](?:d|filepath|fileuri)=([^#]*?)(?:&\w+=|#|$)", address):
        return unquote(named[1])
    return unquote(re.sub(r"[?#].*$", "", address))
