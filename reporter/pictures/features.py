"""The appearance of images and boxes, in a few numbers each, from one reduced decode per image."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from reporter.arrays import Bools, Floats, ratio
from reporter.data.dataset import Images, Instances
from reporter.pictures.drawing import Drawing, map_and_draw
from reporter.pictures.encode import Picture, halved_towards, resize
from reporter.pictures.quality import QUALITY_COLUMNS, Quality, measure_quality
from reporter.pictures.source import Source, onto_picture
from reporter.pictures.thumbnails import THUMBNAIL_SIDE, thumbnail
from reporter.workers import Workers

_SHORTEST_WORKING_SIDE, _LONGEST_WORKING_SIDE = 256, 1024
_SMALLEST_REDUCED_SIDE = 512
"""A JPEG is decoded no smaller. That would save little, and its overlay would need a decode of its own."""
_TYPICAL_BOX_PIXELS = 12
_FEWEST_BOX_PIXELS = 4
_SOBEL_GAIN = 8
_SUM_COLUMNS = 11


@dataclass(frozen=True)
class Appearance:
    """An entry per image or box. NaN where there is no picture, or too little of it to tell."""

    brightness: Floats
    """From 0 to 255."""
    contrast: Floats
    """The standard deviation of the grey levels."""
    detail: Floats
    """The root mean square of the slope, in grey levels per pixel."""
    smoothness: Floats
    """Slope over curvature. It rises with blur, whatever the light and the contrast."""
    edge_width: Floats
    """The range of grey levels over the steepest slope: about the pixels that the sharpest edge takes."""
    direction: Floats
    """Along which most edges run, in degrees from 0 (horizontal) to 180, anticlockwise."""
    coherence: Floats
    """From 0, where edges run in all directions, to 1, where all run in `direction`."""


@dataclass(frozen=True)
class Features:
    read: Bools
    """Per image."""
    images: Appearance
    boxes: list[Appearance]
    """For each set of boxes that was asked for."""
    quality: Quality
    thumbnails: Picture
    """Shape (images, `THUMBNAIL_SIDE`, `THUMBNAIL_SIDE`). Black where there is no picture."""


class _Task(NamedTuple):
    corners: Floats
    extent: Floats
    full_width: float


class _Measured(NamedTuple):
    sums: Floats
    """A row for the picture, then one for each box."""
    quality: Floats
    thumbnail: Picture


def measure_pictures(
    images: Images, box_sets: list[Instances], workers: Workers, drawing: Drawing | None = None
) -> Features:
    """The working size follows the first set: small boxes need more pixels."""
    side, sizes = _working_side(images, box_sets[0]), images.extents
    # All sets together, by image, so that each picture is decoded once.
    image = np.concatenate([boxes.image for boxes in box_sets])
    order = np.argsort(image, kind="stable")
    corners = np.concatenate([boxes.corners() for boxes in box_sets])[order]
    starts = np.searchsorted(image[order], np.arange(len(images) + 1)).tolist()
    rows = [slice(start, stop) for start, stop in pairwise(starts)]
    tasks = ((n, _Task(corners[rows[n]], sizes[n], images.size[n, 0])) for n in range(len(images)))

    of_images, of_boxes = (
        np.full((len(images), _SUM_COLUMNS), np.nan),
        np.full((len(order), _SUM_COLUMNS), np.nan),
    )
    thumbnails = np.zeros((len(images), THUMBNAIL_SIDE, THUMBNAIL_SIDE), np.uint8)
    quality = np.full((len(images), QUALITY_COLUMNS), np.nan)
    work = partial(_measure, side)
    for n, result in map_and_draw(images, tasks, work, drawing, workers, "Measuring pictures", len(images)):
        if result is not None:
            sums, quality[n], thumbnails[n] = result
            of_images[n], of_boxes[order[rows[n]]] = sums[0], sums[1:]
    parts = np.split(of_boxes, np.cumsum([len(boxes) for boxes in box_sets])[:-1])
    read = ~np.isnan(of_images[:, 0])
    return Features(
        read, _appearance(of_images), [_appearance(part) for part in parts], Quality(*quality.T), thumbnails
    )


def _working_side(images: Images, boxes: Instances) -> int:
    """The typical image's longer side, halved as often as it and its typical box can bear."""
    longest = images.size.max(axis=1)
    if np.isnan(longest).all():
        return 2 * _SHORTEST_WORKING_SIDE
    side = float(np.nanmedian(longest))
    shares = np.sqrt(boxes.xywh[:, 2] * boxes.xywh[:, 3]) / images.extents.max(axis=1)[boxes.image]
    share = 1 if np.isnan(shares).all() else np.nanmedian(shares)
    while side > _LONGEST_WORKING_SIDE:
        side /= 2
    while side / 2 >= _SHORTEST_WORKING_SIDE and share * side / 2 >= _TYPICAL_BOX_PIXELS:
        side /= 2
    return max(1, int(side))


def _measure(side: int, source: Source, task: _Task) -> _Measured | None:
    colour = source.picture(max(side, _SMALLEST_REDUCED_SIDE), measuring=True)
    if colour is None:
        return None
    corners, extent, full_width = task
    picture = cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY)
    corners = onto_picture(corners, extent if extent[0] > 0 else np.array(picture.shape[::-1]), picture)
    reduced = _averaged_down(picture, side)
    height, width = reduced.shape
    corners = (corners * (max(width, height) / max(picture.shape))).round().clip(0, (width, height) * 2)
    rows = list(_sums(reduced, [[0, 0, width, height], *corners.astype(int).tolist()]))
    sums = np.array(rows, float)
    # The median, so that a lamp does not make a night scene bright.
    levels = reduced[::4, ::4].ravel()
    sums[0, 0] = np.searchsorted(np.bincount(levels).cumsum(), len(levels) / 2)
    quality = measure_quality(colour, picture, reduced, full_width if full_width > 0 else np.inf)
    return _Measured(sums, quality, thumbnail(reduced))


def _averaged_down(grey: Picture, side: int) -> Picture:
    """Over areas, which is slower than `shrink`, but smooths noise and edges alike from any size."""
    grey = halved_towards(grey, side)
    scale = side / max(grey.shape)
    height, width = (max(1, round(length * scale)) for length in grey.shape)
    return resize(grey, width, height) if scale < 1 else grey


def _sums(picture: Picture, boxes: list[list[int]]) -> Iterator[tuple[float, ...]]:
    """A loop, since summing the boxes' own pixels takes a third of the time of integral images."""
    across, down = cv2.Sobel(picture, cv2.CV_16S, 1, 0), cv2.Sobel(picture, cv2.CV_16S, 0, 1)
    curvature, norm, squares = cv2.Laplacian(picture, cv2.CV_16S), cv2.norm, cv2.NORM_L2SQR
    for left, top, right, bottom in boxes:
        width, height = right - left, bottom - top
        if min(width, height) < 1:
            yield (np.nan,) * _SUM_COLUMNS
            continue
        # The middle is the object itself, whatever its outline; the outline needs a margin to show.
        middle = picture[top + height // 4 : bottom - height // 4, left + width // 4 : right - width // 4]
        brightness = norm(middle, cv2.NORM_L1) / middle.size
        if max(width, height) < _FEWEST_BOX_PIXELS:
            yield (brightness,) + (np.nan,) * (_SUM_COLUMNS - 1)
            continue
        box = slice(max(top - 1, 0), bottom + 1), slice(max(left - 1, 0), right + 1)
        grey, x, y = picture[box], across[box], down[box]
        darkest, lightest, _, _ = cv2.minMaxLoc(grey)
        yield (
            brightness,
            grey.size,
            norm(grey, cv2.NORM_L1),
            norm(grey, squares),
            lightest - darkest,
            norm(x, squares),
            norm(y, squares),
            norm(x, y, squares),
            norm(x, cv2.NORM_INF),
            norm(y, cv2.NORM_INF),
            norm(curvature[box], squares),
        )


def _appearance(sums: Floats) -> Appearance:
    brightness, pixels, total, squares, span, xx, yy, difference, steep_x, steep_y, curvature = sums.T
    energy = xx + yy
    # The structure tensor, as a vector at twice the edges' angle.
    doubled = (yy - xx) + 1j * (energy - difference)
    return Appearance(
        brightness=brightness,
        contrast=np.sqrt((squares / pixels - (total / pixels) ** 2).clip(0)),
        detail=np.sqrt(energy / pixels) / _SOBEL_GAIN,
        smoothness=np.sqrt(ratio(energy, curvature)) / _SOBEL_GAIN,
        edge_width=ratio(span * _SOBEL_GAIN, np.maximum(steep_x, steep_y)),
        direction=np.degrees(np.angle(doubled)) / 2 % 180,
        coherence=ratio(np.abs(doubled), energy),
    )
