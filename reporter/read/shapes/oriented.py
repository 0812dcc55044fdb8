"""Oriented boxes from COCO-like JSON, YOLO rows and labelling tools."""

import re
from collections.abc import Sequence
from dataclasses import replace
from operator import attrgetter
from typing import Any

import msgspec
import numpy as np

from reporter.arrays import Floats
from reporter.errors import InputError
from reporter.geometry.oriented import OrientedBoxes, corners_of_turned, corners_of_upright, tightest_corners
from reporter.numerals import counted
from reporter.read.annotations import Annotations, Role
from reporter.read.files import refuse_rows
from reporter.read.layout import Layout
from reporter.read.shapes.figures import Figure
from reporter.read.shapes.number_lists import as_padded_rows
from reporter.read.shapes.reader import CocoShapes, ShapeReader, YoloRows
from reporter.read.source import Source

FIVE_NUMBER_BBOX = re.compile(rb'"bbox"\s*:\s*\[(?:[^],[]+,){4}[^],[]+\]')
_OWN_KEY = re.compile(rb'"(?:rbox|obb|poly)"\s*:\s*\[|"rotation"\s*:\s*-?(?:[1-9]|0\.0*[1-9])')
_KEYS = ("poly", "rbox", "obb")
_NOWHERE = np.full((4, 2), np.nan)


def with_corners(annotations: Annotations, corners: Floats, geometry: str) -> Annotations:
    """With these oriented boxes, or for another `geometry` only their envelopes."""
    with np.errstate(invalid="ignore", over="ignore"):
        boxes = OrientedBoxes.of_corners(corners)
        refuse_rows(
            annotations.source,
            ~np.isfinite(boxes.area),
            lambda row: f"{annotations.where(row)}: it is no oriented box",
            "Give four corners, or a centre, a width and a height that are not negative, and an angle.",
        )
        annotations = replace(
            annotations, xywh=boxes.xywh, geometries=annotations.geometries or (boxes.name,)
        )
        if geometry != boxes.name:
            return annotations
        refuse_rows(
            annotations.source,
            boxes.crossed(),
            lambda row: f"{annotations.where(row)}: two of its sides cross",
            "List the four corners in order around the box, either way.",
        )
    return replace(annotations, shapes=boxes)


class _Attributes(msgspec.Struct):
    rotation: float | None = None


class _CocoOriented(CocoShapes):
    """A record gives the first it has of `poly`, `rbox`, `obb`, a turned `bbox` and `segmentation`."""

    fields = (
        *((key, tuple[float, ...] | None, None) for key in _KEYS),
        *((key, msgspec.Raw, msgspec.Raw()) for key in ("attributes", "segmentation")),
    )

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self._parts: list[Floats] = [np.empty((0, 4, 2))]
        self._upright = self._fitted = 0
        self._layout: Layout | None = None

    def add(self, records: Sequence[Any]) -> None:
        self._parts.append(self._batch(records))

    def _batch(self, records: Sequence[Any]) -> Floats:
        for key in _KEYS:  # usually all records are alike
            if records and getattr(records[0], key) and all(lists := list(map(attrgetter(key), records))):
                return _of_key(key, lists)
        return np.array([self._one(record) for record in records]).reshape(-1, 4, 2)

    def _one(self, record: Any) -> Floats:
        for key in _KEYS:
            if numbers := getattr(record, key):
                return _of_key(key, [numbers]).reshape(4, 2)
        box = np.array(_decoded(record.bbox, list[float]) or [])
        if len(box) == 5:
            layout = self._stated()
            return layout.corners(dict(zip(layout.words, box[:, None], strict=True))).reshape(4, 2)
        degrees = (_decoded(record.attributes, _Attributes) or _Attributes()).rotation
        polygons = _decoded(record.segmentation, list[list[float]])
        if polygons and not degrees:
            numbers = np.concatenate(polygons)
            self._fitted += len(numbers) != 8
            return _NOWHERE if len(numbers) % 2 else tightest_corners(numbers.reshape(-1, 2))
        if len(box) != 4:
            return _NOWHERE
        self._upright += degrees is None
        # CVAT's `bbox` is the box before it was turned about its centre.
        turned = [*box[:2] + box[2:] / 2, *box[2:], np.radians(degrees or 0)]
        return corners_of_turned(np.array([turned])).reshape(4, 2)

    def _stated(self) -> Layout:
        source = self.source
        self._layout = self._layout or source.box_layout("JSON")
        if self._layout.angle is None:
            raise InputError(
                f"{source.path}: `bbox` has five numbers, which do not show how the angle is meant. Set "
                f"{source.role.value} to 'cx cy w h radians_clockwise' for MMRotate, or to "
                "'cx cy w h degrees_anticlockwise' for Detectron2."
            )
        return self._layout

    def onto(self, annotations: Annotations, categories: Sequence[Any]) -> Annotations:
        annotations = replace(annotations, layout=self._layout)
        annotations = with_corners(annotations, np.concatenate(self._parts), self.source.matching.geometry)
        if self._upright == len(annotations):
            return replace(annotations, shapes=None)
        return _noting_fitted(annotations, self._fitted, self.source.role)


def _of_key(key: str, lists: Sequence[Sequence[float]]) -> Floats:
    """Ultralytics' `rbox` and hotcoco's `obb` turn clockwise, in radians."""
    if key == "poly":
        return as_padded_rows(lists, 8).reshape(-1, 4, 2)
    return corners_of_turned(as_padded_rows(lists, 5))


def _decoded(raw: msgspec.Raw, kind: Any) -> Any:
    """None for a key that is absent, or holds something else."""
    try:
        return msgspec.json.decode(raw, type=kind, strict=False) if raw else None
    except msgspec.DecodeError:
        return None


def _noting_fitted(annotations: Annotations, count: int, role: Role) -> Annotations:
    note = (
        f"The {role.noun} hold {counted(count, 'shape')} without exactly four corners, read as the smallest "
        "rectangles around them."
    )
    return annotations.noting(note) if count else annotations


class OrientedReader(ShapeReader):
    name = OrientedBoxes.name
    noun = "oriented boxes"
    sources = (
        "They are YOLO's or DOTA's four corners, `poly`, `rbox` or polygons in JSON, or turned rectangles."
    )
    coco = _CocoOriented

    def in_coco(self, start: bytes) -> bool:
        return bool(_OWN_KEY.search(start) or FIVE_NUMBER_BBOX.search(start))

    def in_yolo(self, rows: YoloRows) -> bool:
        return bool(len(rows.width) and rows.is_polygon.all() and ((rows.width - 1) // 2 == 4).all())

    def from_yolo(self, annotations: Annotations, rows: YoloRows, source: Source) -> Annotations:
        if not rows.is_polygon.any():
            return annotations
        points, counts = rows.polygons()
        refuse_rows(
            annotations.source,
            rows.is_polygon & ((rows.width - 1) // 2 != 4),
            lambda row: f"{rows.rows.quote(row)} has {(rows.width[row] - 1) // 2} corners",
            "An oriented box has four. For outlines, set matching.geometry=mask.",
        )
        corners = corners_of_upright(annotations.xywh)
        corners[rows.is_polygon] = points.reshape(len(counts), 4, 2)
        return with_corners(annotations, corners, self.name)

    def in_drawn(self, objects: Sequence[Sequence[Figure]]) -> bool:
        return any(figure.kind == "rotated box" for figures in objects for figure in figures)

    def from_drawn(
        self, annotations: Annotations, objects: Sequence[Sequence[Figure]], role: Role
    ) -> Annotations:
        """A tool that can turn a rectangle means one that is not turned as it stands."""
        corners, fitted = corners_of_upright(annotations.xywh), 0
        for row, figures in enumerate(objects):
            points = [point for figure in figures if figure.kind != "skeleton" for point in figure.points]
            if points:
                corners[row] = tightest_corners(np.array(points, float))
                fitted += len(points) != 4
        return _noting_fitted(with_corners(annotations, corners, self.name), fitted, role)
