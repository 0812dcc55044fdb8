"""Puts results on DOTA's tiles, named like P0706__1.0__824___0, back on their whole images."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reporter.arrays import Floats, Ints, stable_order
from reporter.data.dataset import Instances
from reporter.geometry.oriented import OrientedBoxes
from reporter.geometry.overlaps import find_overlaps
from reporter.numerals import counted
from reporter.read.annotations import Annotations
from reporter.read.image_names import without_suffix
from reporter.workers import Workers

_TILE = re.compile(r"(.+?)__(?=[0.]*[1-9])(\d+(?:\.\d*)?|\.\d+)__(\d+)___(\d+)")
_LARGEST_SCALE = 16
"""The devkit's first number is a scale. Ultralytics and MMRotate resize nothing, and give a tile's side."""
_SAME_OBJECT = 0.3
"""The IoU above which the devkit's ResultMerge.py drops the less confident of two results."""


def on_whole_images(
    results: Annotations, corners: Floats, labelled: Sequence[str], workers: Workers
) -> tuple[Annotations, Floats]:
    """Unchanged unless the results are on tiles, and the `labelled` images are not."""
    tiles = [tile for name in results.images.names if (tile := _TILE.fullmatch(without_suffix(name)))]
    if not tiles or len(tiles) < len(results.images) or any(map(_TILE.search, labelled)):
        return results, corners
    names, image_of_tile = np.unique([tile[1] for tile in tiles], return_inverse=True)
    placing = np.array([tile.groups()[1:] for tile in tiles], float)[results.image]
    scale, offset = np.where(placing[:, 0] > _LARGEST_SCALE, 1, placing[:, 0]), placing[:, 1:]
    corners = (corners.reshape(-1, 4, 2) + offset[:, None]) / scale[:, None, None]
    results = replace(results, image=image_of_tile[results.image].astype(np.int32))
    kept = _unsuppressed(results, OrientedBoxes.of_corners(corners), workers)
    note = (
        f"The predictions are on {counted(len(tiles), 'tile')}, and were put back on their images. As in "
        f"DOTA's devkit, those that overlap a surer one by an IoU above {_SAME_OBJECT} were dropped, which "
        f"leaves {len(kept):,} of {len(results):,}."
    )
    return results.take(kept).with_images(names=names.tolist()).noting(note), corners[kept]


def _unsuppressed(results: Annotations, boxes: OrientedBoxes, workers: Workers) -> Ints:
    """The rows that non-maximum suppression keeps within each image and class."""
    assert results.confidence is not None
    order = np.argsort(-results.confidence, kind="stable")
    order = order[stable_order(results.image[order])]
    ranked = Instances(results.image[order], results.label[order], boxes[order])
    pairs = find_overlaps(ranked, ranked, np.nextafter(_SAME_OBJECT, 1), workers)
    pairs = pairs.take(
        (pairs.first < pairs.second) & (ranked.label[pairs.first] == ranked.label[pairs.second])
    )
    pairs = pairs.take(stable_order(pairs.first))
    is_kept = [True] * len(order)
    for surer, other in zip(pairs.first.tolist(), pairs.second.tolist(), strict=True):
        if is_kept[surer]:
            is_kept[other] = False
    return np.sort(order[is_kept])
