"""The shape and class of each region in one Label Studio annotation."""

import math
from collections import defaultdict
from collections.abc import Iterator
from functools import partial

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
from reporter.read.annotations import Key
from reporter.read.formats.drawn_shapes import DrawnShape, ShapeCollector
from reporter.read.shapes.figures import Figure
from reporter.read.shapes.poses import DrawnJoints
from reporter.read.shapes.tool_masks import brush_patch, png_patch

_SHAPES = ("rectangle", "polygon", "ellipse", "vector")
_MASKS = ("brush", "bitmask", "magicwand")
_UNREAD = ("videorectangle", "videovector")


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


class Result(msgspec.Struct):
    type: str = ""
    id: Key | None = None
    value: _Value = msgspec.field(default_factory=_Value)
    original_width: float | None = None
    original_height: float | None = None
    parent_id: Key | None = msgspec.field(default=None, name="parentID")
    score: float | None = None


def shapes_of(
    results: list[Result], size: Point, place: str, collector: ShapeCollector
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
