"""Masks from COCO's `segmentation`, YOLO's polygon rows and the labelling tools' figures."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reporter.arrays import starts_of
from reporter.geometry.masks.raw import Part, RawMasks
from reporter.read.annotations import Annotations, Role
from reporter.read.shapes.coco_masks import CocoMasks, box_polygon, warning_of_boxes
from reporter.read.shapes.figures import Figure
from reporter.read.shapes.reader import ShapeReader, YoloRows
from reporter.read.source import Source

_SEGMENTATION = re.compile(rb'"segmentation"\s*:\s*(\{\s*"|\[\s*\[?\s*[-\d])')
_OUTLINED = ("polygon", "ellipse", "mask")


class MaskReader(ShapeReader):
    name = "mask"
    noun = "masks"
    sources = "They are COCO's `segmentation`, YOLO's polygon rows, or a labelling tool's polygons and masks."
    coco = CocoMasks

    def in_coco(self, start: bytes) -> bool:
        return bool(_SEGMENTATION.search(start))

    def in_yolo(self, rows: YoloRows) -> bool:
        return bool(2 * rows.is_polygon.sum() > len(rows.is_polygon))

    def from_yolo(self, annotations: Annotations, rows: YoloRows, source: Source) -> Annotations:
        if not rows.is_polygon.any():
            return annotations
        points, counts = rows.polygons()
        polygons = iter(np.split(points, starts_of(counts)[1:-1]))
        parts = [
            [next(polygons) if is_polygon else box_polygon(xywh)]
            for is_polygon, xywh in zip(rows.is_polygon.tolist(), annotations.xywh, strict=True)
        ]
        annotations = replace(annotations, shapes=RawMasks.of_parts(parts))
        return warning_of_boxes(annotations, ~rows.is_polygon, source.role)

    def in_drawn(self, objects: Sequence[Sequence[Figure]]) -> bool:
        outlined = sum(any(figure.kind in _OUTLINED for figure in figures) for figures in objects)
        return 2 * outlined > len(objects)

    def from_drawn(
        self, annotations: Annotations, objects: Sequence[Sequence[Figure]], role: Role
    ) -> Annotations:
        parts = [[_part(figure) for figure in figures if figure.kind != "skeleton"] for figures in objects]
        is_box = np.array(
            [all(figure.kind in ("box", "skeleton") for figure in each) for each in objects], bool
        )
        if is_box.all():
            return annotations
        parts = [own or [box_polygon(xywh)] for own, xywh in zip(parts, annotations.xywh, strict=True)]
        return warning_of_boxes(replace(annotations, shapes=RawMasks.of_parts(parts)), is_box, role)


def _part(figure: Figure) -> Part:
    part: Part = figure.detail if figure.kind == "mask" else np.array(figure.points, float)
    return part
