"""Label Studio's JSON and JSON-MIN exports: a list of tasks, with boxes in percent of the image."""

import base64
import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import msgspec
import numpy as np

from reporter.errors import InputError, examples
from reporter.geometry.envelopes import (
    Corners,
    Point,
    around_ellipse,
    around_points,
    box_points,
    ellipse_points,
    rotated,
)
from reporter.geometry.masks.raw import RawMasks
from reporter.geometry.shapes import Shapes
from reporter.numerals import counted
from reporter.read.annotations import Annotations, Key, Role
from reporter.read.files import read_bytes
from reporter.read.formats.drawn_shapes import DrawnShape, ShapeCollector
from reporter.read.image_names import is_picture_name
from reporter.read.json_text import decode
from reporter.read.shapes.figures import Figure
from reporter.read.shapes.poses import DrawnJoints
from reporter.read.shapes.tool_masks import brush_patch, png_patch
from reporter.read.source import Source

_OWN_KEY = re.compile(rb'"(annotations|completions|predictions|data|annotator)"\s*:')
_SHAPES = ("rectangle", "polygon", "ellipse", "vector")
_MASKS = ("brush", "bitmask", "magicwand")
_UNREAD = ("videorectangle", "videovector")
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


class _Vertex(msgspec.Struct):
    x: float
    y: float


class _Value(msgspec.Struct, rename={"radius_x": "radiusX", "radius_y": "radiusY", "png": "imageDataURL"}):
    x: float | None = None
    y: float | None = None
    width: float | None = None
    height: float | None = None
    radius_x: float | None = None
    radius_y: float | None = None
    rotation: float | None = None
    points: list[list[float]] = []
    vertices: list[_Vertex] = []
    closed: bool | None = None
    rle: list[int] = []
    png: str = ""
    score: float | None = None
    rectanglelabels: list[Key] = []
    polygonlabels: list[Key] = []
    ellipselabels: list[Key] = []
    vectorlabels: list[Key] = []
    brushlabels: list[Key] = []
    bitmasklabels: list[Key] = []
    keypointlabels: list[Key] = []
    labels: list[Key] = []
    taxonomy: list[list[Key]] = []
    choices: list[Key] = []

    @property
    def label(self) -> str | None:
        own = self.rectanglelabels or self.polygonlabels or self.ellipselabels or self.vectorlabels
        return next(map(str, own or self.brushlabels or self.bitmasklabels or self.labels), None)

    @property
    def answers(self) -> list[str]:
        return [str(answer) for answer in [*(path[-1] for path in self.taxonomy if path), *self.choices]]


class _Result(msgspec.Struct):
    type: str = ""
    id: Key | None = None
    value: _Value = msgspec.field(default_factory=_Value)
    original_width: float | None = None
    original_height: float | None = None
    parent_id: Key | None = msgspec.field(default=None, name="parentID")
    score: float | None = None


class _Annotation(msgspec.Struct):
    result: list[_Result] | None = None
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
        shapes = list(_shapes(best.result or [], size, place, collector))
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


def _shapes(
    results: list[_Result], size: Point, place: str, collector: ShapeCollector
) -> Iterator[DrawnShape]:
    # With separate tags for the shape and its class, a region is several results that share an id.
    regions: dict[Key | None, list[_Value]] = defaultdict(list)
    for result in results:
        if result.id is not None and result.type in ("labels", "taxonomy", "choices"):
            regions[result.id].append(result.value)
    joints: dict[Key | None, list[_Value]] = defaultdict(list)
    for result in results:
        if result.value.keypointlabels and result.parent_id is not None:
            joints[result.parent_id].append(result.value)
    for number, result in enumerate(results, 1):
        kind, value = result.type.removesuffix("labels"), result.value
        if value.keypointlabels and result.parent_id is not None:
            continue
        if kind == "keypoint" or (kind == "vector" and not value.closed):
            collector.skipped[kind] += 1
        elif kind in _UNREAD:
            collector.unread[kind] += 1
        elif kind in _SHAPES or kind in _MASKS:
            where = f"{place}, result {number}"
            if value.rotation and math.isnan(size[0]):
                raise InputError(f"{where}: a rotated shape needs `original_width` and `original_height`.")
            extent = (1, 1) if math.isnan(size[0]) else size
            corners, figure = _painted(value, size, where) if kind in _MASKS else _drawn(kind, value, extent)
            yield DrawnShape(
                _class_of([value, *regions[result.id]], where),
                corners,
                where,
                is_box=kind == "rectangle" and not value.rotation,
                confidence=value.score if result.score is None else result.score,
                figures=[figure, *_skeleton(joints[result.id], size)],
            )


def _skeleton(joints: list[_Value], size: Point) -> list[Figure]:
    """Of the keypoints that name one region as their parent."""
    scale = np.nan_to_num(size, nan=1) / 100
    points = [(np.array([joint.x, joint.y], float) * scale).tolist() for joint in joints]
    names = [str(joint.keypointlabels[0]) for joint in joints]
    return [Figure("skeleton", points, DrawnJoints(names, [2] * len(names), ordered=False))] if joints else []


def _class_of(values: list[_Value], place: str) -> str | None:
    """A region's label, or else its one answer to a Taxonomy or Choices tag."""
    if label := next(filter(None, (value.label for value in values)), None):
        return label
    answers = list(dict.fromkeys(answer for value in values for answer in value.answers))
    if len(answers) > 1:
        raise InputError(f"{place}: its class could be any of {examples(answers)}. Give the region a label.")
    return answers[0] if answers else None


def _painted(value: _Value, size: Point, place: str) -> tuple[Corners, Figure]:
    patch = partial(png_patch, value.png) if value.png else partial(brush_patch, value.rle, *size)
    try:
        return patch().trimmed().corners, Figure("mask", detail=patch)
    except ValueError as error:
        raise InputError(f"{place}: {error}. Export the project as JSON again.") from None


def _drawn(kind: str, value: _Value, size: Point) -> tuple[Corners, Figure]:
    def pixels(*percent: float | None) -> list[float]:
        return [math.nan if p is None else p * length / 100 for p, length in zip(percent, size, strict=False)]

    if kind in ("polygon", "vector"):
        percents = value.points if kind == "polygon" else [[vertex.x, vertex.y] for vertex in value.vertices]
        points: list[Point] = [pixels(*point) for point in percents]
        return around_points(points), Figure("polygon", points)
    x, y = pixels(value.x, value.y)
    if kind == "ellipse":
        ellipse = (x, y), pixels(value.radius_x, value.radius_y), value.rotation or 0
        return around_ellipse(*ellipse), Figure("ellipse", ellipse_points(*ellipse))
    width, height = pixels(value.width, value.height)
    corners = around_points([(x, y), (x + width, y + height)])
    if not value.rotation:
        return corners, Figure("box", box_points(corners))
    points = rotated(box_points(corners), value.rotation, (x, y))
    return around_points(points), Figure("rotated box", points)
