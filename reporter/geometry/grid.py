"""Finds the pairs of rectangles in one image that may touch, without looking at every pair.

The second set's rectangles go into groups of up to 64 from one image, a bit of a uint64 for each.
Along each axis an image has a grid, and each cell holds two sets of bits per group: the rectangles
that have started by that cell, and those that have not ended before it. So four look-ups give all
of a group that a rectangle of the first set can touch.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from reporter.arrays import Floats, Ints, count_up, is_run_start, starts_of

GROUP_SIZE = 64
GRID_CELLS = 32
_PAIRS_PER_PIECE = 50_000


@dataclass(frozen=True)
class Bounds:
    """Rectangles, grouped by ascending image."""

    image: Ints
    xywh: Floats


def nearby_pairs(first: Bounds, second: Bounds, side_share: float) -> Iterator[tuple[Ints, Ints]]:
    """Rows of `first` and of `second`, in pieces of bounded size.

    Among them is every pair in which the second covers `side_share` of each side of the first.
    """
    if not len(second.image):
        return
    first_image, second_image = (each.image - np.intp(first.image[0]) for each in (first, second))
    counts = np.bincount(second_image, minlength=first_image[-1] + 1)
    groups = -(-counts // GROUP_SIZE)  # per image, rounded up
    group_starts, place = starts_of(groups), count_up(counts)
    group = group_starts.take(second_image) + place // GROUP_SIZE
    bit = np.uint64(1) << (place & GROUP_SIZE - 1).astype(np.uint64)
    group_first_row, grid = np.flatnonzero(is_run_start(group)), group * GRID_CELLS
    occupied = np.flatnonzero(counts)
    image_first_row = group_first_row[group_starts[occupied]]

    # One look-up per rectangle of the first set and group of its image.
    repeats = groups.take(first_image)
    row = np.repeat(np.arange(len(first_image)), repeats)
    row_group = (group_starts.take(first_image) - starts_of(repeats)[:-1]).take(row) + np.arange(len(row))
    row_grid = row_group * GRID_CELLS
    touching = np.full(len(row), ~np.uint64(0))
    for axis in (0, 1):
        # Each image's grid spans its rectangles of the second set.
        begin = second.xywh[:, axis]
        end = begin + second.xywh[:, axis + 2]
        origin, scale = np.zeros((2, len(counts)))
        origin[occupied] = np.minimum.reduceat(begin, image_first_row)
        extent = np.maximum.reduceat(end, image_first_row) - origin[occupied]
        scale[occupied] = GRID_CELLS / np.maximum(extent, 1e-9)
        # The bits differ, so adding them unites them.
        begun, unended = np.zeros((2, len(group_first_row), GRID_CELLS), np.uint64)
        own_grid = origin.take(second_image), scale.take(second_image)
        np.add.at(begun.ravel(), grid + _cell(begin, *own_grid), bit)
        np.add.at(unended.ravel(), grid + _cell(end, *own_grid), bit)
        begun = begun.cumsum(axis=1)
        unended = unended[:, ::-1].cumsum(axis=1)[:, ::-1].copy()

        # To cover its share of the side, a partner must reach at least that far in from either end.
        start, side = first.xywh[:, axis], first.xywh[:, axis + 2]
        margin = side * side_share
        own_grid = origin.take(first_image), scale.take(first_image)
        touching &= begun.take(row_grid + _cell(start + side - margin, *own_grid).take(row))
        touching &= unended.take(row_grid + _cell(start + margin, *own_grid).take(row))

    pieces = int(np.bitwise_count(touching).sum()) // _PAIRS_PER_PIECE + 1
    for start, stop in pairwise(np.linspace(0, len(touching), pieces + 1, dtype=int)):
        lookup, position = _set_bits(touching[start:stop])
        lookup += start
        yield row.take(lookup), group_first_row.take(row_group.take(lookup)) + position


def _cell(coordinate: Floats, origin: Floats, scale: Floats) -> Ints:
    position = coordinate - origin
    position *= scale
    return position.clip(0, GRID_CELLS - 1, out=position).astype(np.int32)


def _set_bits(words: Ints) -> tuple[Ints, Ints]:
    """The word and the position of every bit that is set. Each pass takes every word's lowest."""
    indices, positions = [np.empty(0, int)], [np.empty(0, np.uint8)]
    index = np.arange(len(words))
    while len(left := np.flatnonzero(words != 0)):
        index, words = index.take(left), words.take(left)
        below = words - 1  # clears the lowest set bit and sets all under it
        indices.append(index)
        positions.append(np.bitwise_count(below & ~words))
        words = words & below
    return np.concatenate(indices), np.concatenate(positions)
