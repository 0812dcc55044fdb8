"""Copies whatever shapes come with an image's boxes, and later makes a column of the wanted ones."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from reporter.api.frameworks import BoxFormat, ImageBoxes, ImageShapes, Size, Unpacked, unpack
from reporter.api.shapes.masks import MaskTaker
from reporter.api.shapes.oriented import OrientedTaker
from reporter.api.shapes.poses import PoseTaker, columns_of_key_points
from reporter.api.shapes.taker import ShapeTaker
from reporter.config.settings import MatchingSettings
from reporter.errors import InputError
from reporter.read.annotations import Annotations, Role

_TAKERS: tuple[ShapeTaker, ...] = (PoseTaker(), OrientedTaker(), MaskTaker())
TAKERS = {taker.name: taker for taker in _TAKERS}


def unpack_with_shapes(given: Any, box_format: BoxFormat, size: Size | None, only: str | None) -> Unpacked:
    """With `only`, no other geometry is copied."""
    item = given[0] if isinstance(given, list | tuple) and len(given) == 1 else given
    if hasattr(item, "xy") and hasattr(item, "class_id"):
        given = item = columns_of_key_points(item)
        box_format = "xyxy"
    lacks_boxes = isinstance(item, Mapping) and not item.keys() & {"boxes", "bboxes", "box"}
    if lacks_boxes and only == "box":  # the shapes give them
        only = None
    copies: dict[str, ImageShapes] = {}
    faults: dict[str, str] = {}
    for name, taker in TAKERS.items():
        try:
            if only in (None, name) and (copy := taker.copy(item, size)) is not None:
                copies[name] = copy
        except InputError as error:
            faults[name] = str(error)
    if lacks_boxes and copies:
        given, box_format = {**item, "boxes": next(iter(copies.values())).xywh}, "xywh"
    elif faults and (only or lacks_boxes):
        raise InputError(next(iter(faults.values())))
    unpacked = unpack(given, box_format)
    rows = len(unpacked.boxes)
    for name, copy in copies.items():
        if len(copy.xywh) != rows:
            faults[name] = f"there are {rows:,} boxes and {len(copy.xywh):,} shapes. Give one for each box."
    return replace(unpacked, boxes=replace(unpacked.boxes, shapes={**copies, **faults}))


def with_shapes(
    annotations: Annotations, parts: Sequence[ImageBoxes], role: Role, matching: MatchingSettings
) -> Annotations:
    """`parts` has an entry per image of the annotations."""
    filled = {name: part for name, part in zip(annotations.images.names, parts, strict=True) if len(part)}
    held = [name for name in TAKERS if any(name in part.shapes for part in filled.values())]
    annotations = replace(annotations, geometries=held)
    if matching.geometry not in held:
        return annotations
    lacking = f"it has no '{matching.geometry}' shapes, and other images have. Give them for all."
    copies = [part.shapes.get(matching.geometry, lacking) for part in filled.values()]
    for image, copy in zip(filled, copies, strict=True):
        if isinstance(copy, str):
            raise InputError(f"Image '{image}', {role.noun}: {copy}")
    return TAKERS[matching.geometry].onto(annotations, copies, role, matching)
