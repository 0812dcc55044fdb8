"""COCO's `segmentation`: polygons, or run lengths as a list or a string."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import Any, cast

import msgspec
import numpy as np

from reporter.arrays import NONE, Bools, Floats
from reporter.geometry.envelopes import box_points, polygon_envelopes
from reporter.geometry.masks.column import Masks
from reporter.geometry.masks.patches import compressed
from reporter.geometry.masks.raw import RawMasks
from reporter.geometry.masks.runs import MOST_PIXELS, lengths_of
from reporter.numerals import counted
from reporter.read.annotations import Annotations, Role
from reporter.read.files import refuse_rows
from reporter.read.layout import are_fractions
from reporter.read.shapes.reader import CocoShapes
from reporter.read.source import Source
from reporter.workers import Workers

MOST_CHARACTERS = 20_000_000
"""Of one mask's run lengths."""
_BLANK, _BROKEN = "1", "!"
"""Run lengths for an image of one pixel, and ones that no mask has."""


class Rle(msgspec.Struct, gc=False):
    size: tuple[int, int]
    """Height and width."""
    counts: str | list[int]


Segmentation = Rle | list[list[float] | float] | None
"""Some converters write one polygon without the list around it."""


class Segmentations:
    """Gathers masks as COCO spells them, from a file or from memory."""

    def __init__(self) -> None:
        self._strings: list[str] = []
        self._sizes: list[int] = []
        """Heights and widths by turns."""
        self._polygons: dict[int, list[Floats]] = {}
        self.boxes: list[int] = []
        """The rows that have a box in place of a mask."""
        self.faults: dict[int, str] = {}

    def add(self, mask: Segmentation, box: bytes | msgspec.Raw = b"") -> None:
        """The box stands in where there is no mask. It is JSON text, which is not parsed until then."""
        if isinstance(mask, Rle):
            self._sizes += mask.size
            self._strings.append(mask.counts or _BROKEN if isinstance(mask.counts, str) else _string(mask))
            return
        row = len(self._strings)
        self._sizes += 1, 1
        self._strings.append(_BLANK)
        if not mask or not any(mask):
            self._add_box(row, box)
            return
        try:
            parts = mask if isinstance(mask[0], list) else [mask]
            self._polygons[row] = [np.array(part, float).reshape(-1, 2) for part in parts if part]
        except ValueError:
            self.faults[row] = "a polygon is not a list of x and y in pairs"

    def add_strings(self, masks: Sequence[Any]) -> bool:
        """A quicker way for a result list. False, with nothing added, unless all are compressed RLE."""
        strings = [mask.counts for mask in masks if type(mask) is Rle]
        if len(strings) < len(masks) or set(map(type, strings)) != {str} or not all(strings):
            return False
        self._strings += cast(list[str], strings)
        self._sizes += chain.from_iterable([mask.size for mask in masks])
        return True

    def _add_box(self, row: int, box: bytes | msgspec.Raw) -> None:
        try:
            xywh = msgspec.json.decode(box, type=tuple[float, float, float, float], strict=False)
            self._polygons[row] = [box_polygon(np.array(xywh))]
            self.boxes.append(row)
        except msgspec.DecodeError:
            self.faults[row] = "it has neither a `segmentation` nor a `bbox` of four numbers"

    def masks(self, workers: Workers | None = None) -> tuple[RawMasks, Floats]:
        """With their envelopes. It adds to `faults`, and those rows mean nothing."""
        height, width = np.array(self._sizes, float).reshape(-1, 2).T
        is_possible = (height > 0) & (width > 0) & (height * width <= MOST_PIXELS)
        for row in np.flatnonzero(~is_possible).tolist():
            self.faults[row] = (
                f"`size` is {self._sizes[2 * row : 2 * row + 2]}; give 1 to {MOST_PIXELS:,} pixels"
            )
        for row in np.flatnonzero(lengths_of(self._strings) > MOST_CHARACTERS).tolist():
            self.faults[row] = f"`counts` has over {MOST_CHARACTERS:,} characters, which is the limit"
            self._strings[row] = _BROKEN
        size = np.column_stack([np.where(is_possible, side, 1) for side in (width, height)]).astype(np.int64)
        encoded, is_sound = Masks.measured(self._strings, size, workers)
        for row in np.flatnonzero(~is_sound).tolist():
            fault = (
                f"`counts` are not the run lengths of an image of `size` {self._sizes[2 * row : 2 * row + 2]}"
            )
            self.faults.setdefault(row, fault)

        parts, xywh = np.full(len(encoded), None, object), encoded.xywh.copy()
        if polygons := self._polygons:
            parts[list(polygons)] = np.fromiter(polygons.values(), object, len(polygons))
            counts = np.array([sum(map(len, own)) for own in polygons.values()])
            points = np.concatenate(list(chain.from_iterable(polygons.values())))
            xywh[list(polygons)] = polygon_envelopes(points, counts)
        return RawMasks(encoded, parts), xywh


def rle_pixels(segmentations: Sequence[msgspec.Raw | None]) -> Floats:
    """The pixel count of each that is a sound RLE, else NaN."""
    pixels, gathered = np.full(len(segmentations), np.nan), Segmentations()
    rows = []
    for row, text in enumerate(segmentations):
        if text:
            with suppress(msgspec.ValidationError):
                gathered.add(msgspec.json.decode(text, type=Rle))
                rows.append(row)
    if rows:
        pixels[rows] = gathered.masks()[0].encoded.pixels
        pixels[[rows[each] for each in gathered.faults]] = np.nan
    return pixels


def _string(mask: Rle) -> str:
    counts = cast(list[int], mask.counts)
    is_possible = counts and min(counts) >= 0 and max(counts) <= MOST_PIXELS
    return compressed(counts, (1, 1)) if is_possible else _BROKEN  # the string does not hold the size


class CocoMasks(CocoShapes):
    fields = (("segmentation", Segmentation, None),)

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self._gathered = Segmentations()

    def add(self, records: Sequence[Any]) -> None:
        if not self._gathered.add_strings([record.segmentation for record in records]):
            for record in records:
                self._gathered.add(record.segmentation, record.bbox)

    def onto(self, annotations: Annotations, categories: Sequence[Any]) -> Annotations:
        masks, xywh = self._gathered.masks(self.source.workers)
        rows, faults = np.arange(len(xywh)), self._gathered.faults
        refuse_rows(
            annotations.source,
            np.isin(rows, list(faults)),
            lambda row: f"{annotations.where(row)}: {faults[row]}",
            "Mend or remove these masks.",
        )
        annotations = replace(annotations, xywh=xywh)
        is_box = np.isin(rows, self._gathered.boxes)
        if is_box.all():
            return annotations
        is_encoded = ~masks.are_drawn()
        annotations = replace(
            annotations, shapes=masks, fractional=not is_encoded.any() and are_fractions(xywh)
        )
        return warning_of_boxes(with_sizes_of_masks(annotations, masks), is_box, self.source.role)


def with_sizes_of_masks(annotations: Annotations, masks: RawMasks) -> Annotations:
    """Run lengths state their image's size, which a result list otherwise lacks."""
    size = annotations.images.sizes()
    rows = np.flatnonzero(~masks.are_drawn() & (annotations.image != NONE))
    lacks_size = ~(size.min(axis=1) >= 1)  # true of NaN too
    rows = rows[lacks_size[annotations.image[rows]]]
    size[annotations.image[rows]] = masks.encoded.size[rows]
    return annotations.with_images(size=size)


def box_polygon(xywh: Floats) -> Floats:
    x, y, width, height = xywh
    return np.array(box_points((x, y, x + width, y + height)))


def warning_of_boxes(annotations: Annotations, is_box: Bools, role: Role) -> Annotations:
    if not is_box.any():
        return annotations
    first = annotations.where(int(is_box.argmax()))
    return annotations.warning(
        f"The {role.noun} hold {counted(int(is_box.sum()), 'box', 'boxes')} without an outline "
        f"(first: {first}). Each is taken for a mask that fills its box, which a true outline may not fit."
    )
