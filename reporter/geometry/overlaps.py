"""The sparse overlap graph: the pairs of shapes in one image whose similarity reaches a floor."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Protocol, Self

import numpy as np

from reporter.arrays import Bools, Floats, Ints, starts_of
from reporter.errors import InputError
from reporter.geometry.grid import GRID_CELLS, GROUP_SIZE, Bounds, nearby_pairs
from reporter.geometry.shapes import Shapes
from reporter.workers import Workers

MOST_PAIRS = 10_000_000
"""Beyond twenty overlaps per box. Real images have about two per box."""

_LOOKUPS_PER_CHUNK = 65_536
"""More would leave the processor's cache, and fewer keep threads waiting for each other."""


@dataclass(frozen=True)
class Overlaps:
    """Pairs of rows, in no particular order."""

    first: Ints
    second: Ints
    iou: Floats
    """Or whichever similarity the geometry has."""

    def __len__(self) -> int:
        return len(self.iou)

    def __getitem__(self, piece: slice) -> Self:
        return type(self)(self.first[piece], self.second[piece], self.iou[piece])

    def take(self, pairs: Ints | Bools) -> Self:
        rows = np.flatnonzero(pairs) if pairs.dtype == bool else pairs
        return type(self)(self.first.take(rows), self.second.take(rows), self.iou.take(rows))


class OnImages(Protocol):
    """Shapes, grouped by ascending image."""

    @property
    def image(self) -> Ints: ...

    @property
    def shapes(self) -> Shapes: ...

    def image_starts(self, images: int) -> Ints: ...


def find_overlaps(
    first: OnImages,
    second: OnImages,
    floor: float,
    workers: Workers,
    regions: Bools | None = None,
    classes: tuple[Ints, Ints] | None = None,
) -> Overlaps:
    """Every pair with an IoU of at least `floor`, and above 0. `regions` marks the crowds in `second`.

    With each side's `classes`, only pairs of one class are measured.
    """
    floor = max(floor, float(np.finfo(float).tiny))
    images = int(max(first.image.max(initial=0), second.image.max(initial=0))) + 1
    second_starts = second.image_starts(images)
    first_bounds, second_bounds = first.shapes.search_bounds(floor), second.shapes.search_bounds(floor)
    regions = regions if regions is not None and regions.any() else None
    side_share = first.shapes.least_side_share(floor)

    def exact(rows: Ints, others: Ints) -> Overlaps:
        if classes is not None:
            alike = np.flatnonzero(classes[0].take(rows) == classes[1].take(others))
            rows, others = rows.take(alike), others.take(alike)
        is_region = None if regions is None else regions.take(others)
        if (bound := first.shapes.similarity_bound(rows, second.shapes, others, is_region)) is not None:
            rows, others = rows[bound >= floor], others[bound >= floor]
            is_region = None if regions is None else regions[others]
        overlap = first.shapes.similarity(rows, second.shapes, others, is_region)
        return Overlaps(rows, others, overlap).take(overlap >= floor)

    def search(chunk: tuple[int, int]) -> Overlaps:
        start, stop = chunk
        # The rows of `second` in the chunk's images.
        low, high = second_starts[first.image[start]], second_starts[first.image[stop - 1] + 1]
        ours = Bounds(first.image[start:stop], first_bounds[start:stop])
        theirs = Bounds(second.image[low:high], second_bounds[low:high])
        pieces = nearby_pairs(ours, theirs, side_share)
        return _joined([exact(rows + start, others + low) for rows, others in pieces])

    parts, allowed = [], MOST_PAIRS + 20 * len(first.shapes)
    chunks = _chunks(first.image_starts(images), second_starts)
    for part in (
        workers.map(search, chunks) if len(chunks) > 1 and workers.threads != 1 else map(search, chunks)
    ):
        parts.append(part)
        allowed -= len(part)
        if allowed < 0:
            raise InputError(
                f"Over {MOST_PAIRS:,} pairs of boxes lie on top of each other. Check that each box names "
                "its own image, and save the predictions after non-maximum suppression."
            )
    return _joined(parts)


def _chunks(first_starts: Ints, second_starts: Ints) -> list[tuple[int, int]]:
    """Spans of the first set's rows that take about equally long to search."""
    groups = -(-np.diff(second_starts) // GROUP_SIZE)  # per image, rounded up
    # Building a group's grid costs about as much as a look-up per cell.
    lookups = starts_of(groups * (np.diff(first_starts) + GRID_CELLS))
    edges = np.interp(np.arange(0, lookups[-1], _LOOKUPS_PER_CHUNK), lookups, first_starts).astype(int)
    return list(pairwise(sorted({0, *edges.tolist(), int(first_starts[-1])})))


def _joined(parts: list[Overlaps]) -> Overlaps:
    if len(parts) == 1:
        return parts[0]
    parts = parts or [Overlaps(np.empty(0, int), np.empty(0, int), np.empty(0))]
    return Overlaps(
        np.concatenate([part.first for part in parts]),
        np.concatenate([part.second for part in parts]),
        np.concatenate([part.iou for part in parts]),
    )
