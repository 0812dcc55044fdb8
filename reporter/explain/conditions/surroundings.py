"""What the labels alone say about each object: its size, its cover and its neighbours."""

from dataclasses import dataclass

import numpy as np

from reporter.arrays import Floats, Ints, in_pieces, ratio
from reporter.data.dataset import Dataset, Instances
from reporter.explain.conditions.condition import SAMPLE
from reporter.explain.quantiles import median_of
from reporter.geometry.boxes import Boxes, box_areas, intersection
from reporter.geometry.overlaps import find_overlaps
from reporter.numerals import rounded
from reporter.workers import Workers

CENTRE_REACH = 1.5
"""Centres count as near within this many times the reach between boxes."""
_CONTAINED = 0.95  # labels are not exact, so a cup may stick out of its table's box a little
_CONTAINER_AREAS = 4
_GRID = 8
_EVERY_ROW = np.uint64(0x0101010101010101)
_LOW_BITS = np.array([(1 << bits) - 1 for bits in range(_GRID * _GRID + 1)], np.uint64)


@dataclass(frozen=True)
class Surroundings:
    """Per object, by envelopes: the masks of objects that hide each other do not overlap."""

    reach: float
    """Within which boxes count as near: about the median object's size."""
    covered: Floats
    """The share that other objects cover."""
    containers: Floats
    """How many far larger boxes hold it, which do not count as cover."""
    near_boxes: Floats
    near_centres: Floats
    """Unlike `near_boxes`, this does not grow with the object's own size."""


@dataclass(frozen=True)
class Sizes:
    """Per object."""

    size: Floats
    """The square root of the shape's own area."""
    width: Floats
    height: Floats
    """These two are the envelope's."""
    relative: bool
    """Whether all are shares of the image, as they are if any object's size in pixels is unknown."""

    @property
    def unit(self) -> str:
        return "% of the image" if self.relative else " px"


def sizes_of(dataset: Dataset) -> Sizes:
    objects, images = dataset.objects, dataset.images
    area, sides = objects.shapes.areas(), objects.xywh[:, 2:]
    relative = bool(images.fractional[objects.image].any())
    if relative:
        extents = images.extents[objects.image]
        area, sides = area / extents.prod(axis=1), sides / extents
    return Sizes(np.sqrt(area), sides[:, 0], sides[:, 1], relative)


def surroundings_of(dataset: Dataset, sizes: Sizes, workers: Workers) -> Surroundings:
    objects, images, count = dataset.objects, dataset.images, len(dataset.objects)
    sample = sizes.size[:: count // SAMPLE + 1]
    usual_reach = rounded(float(median_of(sample[~np.isnan(sample)])), 1) if count else 0
    to_box_units = np.where(images.fractional | (not sizes.relative), 1, np.sqrt(images.size.prod(axis=1)))
    reach = np.nan_to_num(usual_reach * to_box_units)[objects.image]

    half = objects.xywh[:, 2:] / 2
    centre, area, envelopes = objects.xywh[:, :2] + half, box_areas(objects.xywh), objects.envelopes()

    def around(piece: slice) -> Floats:
        # The pairs that may be neighbours: each box, grown by its reach, with those that it then overlaps.
        span = np.maximum(half[piece] + reach[piece, None], CENTRE_REACH * reach[piece, None])
        boxes = Boxes(np.hstack([centre[piece] - span, 2 * span]))
        pairs = find_overlaps(
            Instances(objects.image[piece], objects.label[piece], boxes), envelopes, 0, workers
        )
        pairs = pairs.take((pairs.first + piece.start != pairs.second) & ~objects.crowd.take(pairs.second))
        place, rows, others = pairs.first, pairs.first + piece.start, pairs.second

        apart = np.abs(centre.take(rows, axis=0) - centre.take(others, axis=0))
        gap = np.maximum(*(apart - half.take(rows, axis=0) - half.take(others, axis=0)).T)
        own_reach = reach.take(rows)
        centre_is_near = np.add(*np.square(apart).T) < np.square(CENTRE_REACH * own_reach)
        near_boxes = np.bincount(place.compress(gap < own_reach), minlength=len(boxes))
        near_centres = np.bincount(place.compress(centre_is_near), minlength=len(boxes))

        touching = np.flatnonzero(gap < 0)
        place, rows, others = place[touching], rows[touching], others[touching]
        shared = intersection(objects.xywh.take(rows, axis=0), objects.xywh.take(others, axis=0))
        share = ratio(shared, area[rows])
        contains = (share >= _CONTAINED) & (area[others] > _CONTAINER_AREAS * area[rows])
        hiding = np.flatnonzero((shared > 0) & ~contains)
        covers = objects.xywh.take(others[hiding], axis=0)
        covered = _covered(objects.xywh[piece], place[hiding], covers, share[hiding])
        return np.array([covered, np.bincount(place, contains, len(boxes)), near_boxes, near_centres], float)

    return Surroundings(usual_reach, *in_pieces(around, count))


def _covered(boxes: Floats, rows: Ints, covers: Floats, share: Floats) -> Floats:
    """Per box, given each cover's row in `boxes` and the `share` of it that it hides."""
    # The union lies between the largest share and their sum. A grid over the box tells where.
    largest, total = np.zeros(len(boxes)), np.bincount(rows, share, len(boxes))
    np.maximum.at(largest, rows, share)
    several = np.flatnonzero((total > largest)[rows])
    rows, cells = rows[several], np.zeros(len(boxes), np.uint64)
    np.bitwise_or.at(cells, rows, _cells(boxes.take(rows, axis=0), covers.take(several, axis=0)))
    covered: Floats = (np.bitwise_count(cells) / _GRID**2).clip(largest, total).clip(max=1)
    return covered


def _cells(boxes: Floats, covers: Floats) -> Ints:
    """A bit for each cell of a box whose middle lies under its cover."""

    def between(axis: int, bits_per_cell: int) -> Ints:
        scale = _GRID / boxes[:, axis + 2]
        start = (covers[:, axis] - boxes[:, axis]) * scale + 0.5
        ends = (start, start + covers[:, axis + 2] * scale)
        first, last = (_LOW_BITS[end.clip(0, _GRID).astype(int) * bits_per_cell] for end in ends)
        bits: Ints = first ^ last
        return bits

    return between(0, 1) * _EVERY_ROW & between(1, _GRID)
