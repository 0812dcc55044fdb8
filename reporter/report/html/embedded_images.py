"""Embeds pictures within a budget of bytes, with sharper patches where a crop shows something small."""

import base64
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from reporter.arrays import Floats, Ints
from reporter.data.dataset import Dataset
from reporter.pictures.drawing import Drawing, map_and_draw
from reporter.pictures.encode import Picture, crop, jpeg, shrink
from reporter.pictures.source import Source, onto_picture
from reporter.report.html.crops import crop_windows
from reporter.workers import Workers

LONGER_SIDE = 9000
"""An image's longer side in the page's own units, which are whole numbers."""

_SMALLEST_CROP_PIXELS, _SMALLEST_CROP_SHARE = 36, 0.06
_MOST_PIXELS_A_SIDE = 1280
_PATCH_SIDE = 160
_PATCHED_BELOW = 0.8  # the scale of the whole picture
_MOST_PATCH_SHARE = 0.5
_BYTES_PER_PATCH = 1800
_PIXELS_PER_BYTE = 9  # of a usual photo at the lower quality
_QUALITY, _FINE_QUALITY = 60, 80


class Layer(NamedTuple):
    """A JPEG and its place, as fractions of the image."""

    data: str
    x: float
    y: float
    width: float
    height: float


@dataclass(frozen=True)
class EmbeddedImage:
    image: int
    name: str
    width: int
    height: int
    extent: Floats
    """The width and height in the units of the boxes."""
    layers: Sequence[Layer]
    """The whole picture, then its patches. Empty without a picture, which leaves the image blank."""


@dataclass(frozen=True)
class Canvases:
    """Per image, embedded or not: what the page draws it on."""

    size: Ints
    """Shape (images, 2): the width and height in the page's units."""
    scale: Floats
    """Likewise: what turns the boxes' x and y into those units."""
    smallest_crop: Floats


class _Request(NamedTuple):
    extent: Floats
    details: Floats
    allowance: int


def embed_images(
    dataset: Dataset,
    details: Mapping[int, Floats],
    budget: int,
    workers: Workers,
    drawing: Drawing | None = None,
) -> dict[int, EmbeddedImage]:
    """Embeds each image in `details`, whose values are the xywh that crops will show, by importance.

    All the pictures together add at most `budget` bytes to the page.
    """
    extents, blank_shapes = dataset.images.extents, _blank_shapes(dataset)
    allowance = budget * 3 // 4 // max(1, len(details))  # base64 takes four bytes for three
    tasks = [(image, _Request(extents[image], details[image], allowance)) for image in sorted(details)]
    embedded_images = {}
    results = map_and_draw(dataset.images, tasks, _embed, drawing, workers, "Embedding pictures", len(tasks))
    for image, encoded in results:
        shape, layers = encoded or (blank_shapes[image], [])
        width, height = _in_page_units(np.array(shape)).tolist()
        extent = extents[image] if (extents[image] > 0).all() else np.array(shape)
        name = dataset.images.names[image]
        embedded_images[image] = EmbeddedImage(image, name, width, height, extent, layers)
    return embedded_images


def canvases_of(dataset: Dataset, embedded_images: Iterable[EmbeddedImage]) -> Canvases:
    extents = _blank_shapes(dataset)
    size = _in_page_units(extents)
    for embedded in embedded_images:
        size[embedded.image], extents[embedded.image] = (embedded.width, embedded.height), embedded.extent
    return Canvases(size, size / extents, (LONGER_SIDE * _smallest_share(extents)).round())


def usual_shape(embedded_images: Iterable[EmbeddedImage]) -> float:
    """The width over the height that a gallery's tiles take."""
    shapes = [embedded.width / embedded.height for embedded in embedded_images]
    return round(float(np.median(shapes or [1]).clip(0.75, 2.4)), 3)


def _in_page_units(shapes: Floats) -> Ints:
    size: Ints = (LONGER_SIDE * shapes / shapes.max(axis=-1, keepdims=True)).round().clip(1).astype(int)
    return size


def _blank_shapes(dataset: Dataset) -> Floats:
    """Each image's extent. Of unknown size, a blank image is a little larger than its boxes need."""
    extents = dataset.images.extents
    unknown, reach = ~(extents.min(axis=1) > 0), np.ones(extents.shape)
    for boxes in (dataset.objects, dataset.predictions):
        rows = np.flatnonzero(unknown[boxes.image])
        np.maximum.at(reach, boxes.image[rows], boxes.corners(rows)[:, 2:])
    return np.where(unknown[:, None], reach * 1.04, extents)


def _smallest_share(extents: Floats) -> Floats:
    share: Floats = np.minimum(_SMALLEST_CROP_SHARE, _SMALLEST_CROP_PIXELS / extents.max(axis=-1))
    return share


def _embed(source: Source, request: _Request) -> tuple[tuple[float, float], list[Layer]] | None:
    if (picture := source.picture(2 * _MOST_PIXELS_A_SIDE)) is None:
        return None
    height, width = picture.shape[:2]
    room = float(request.allowance)
    if _scale_for(picture, room) < _PATCHED_BELOW:
        room -= min(room * _MOST_PATCH_SHARE, len(request.details) * _BYTES_PER_PATCH)
    whole, scale = _fitted(picture, room)
    layers = [_layer(whole, np.array([0, 0, 1, 1]))]
    if scale >= _PATCHED_BELOW:
        return (width, height), layers
    bytes_left = request.allowance - len(whole)
    smallest = max(width, height) * _smallest_share(np.nan_to_num(request.extent, nan=max(width, height)))
    details = onto_picture(request.details, request.extent, picture)
    for x, y, side in crop_windows(details, np.array([width, height]), smallest).tolist():
        if side * scale > 0.6 * _PATCH_SIDE:
            continue
        corners = np.array([x, y, x + side, y + side]).round().clip(0, (width, height) * 2)
        patch = jpeg(shrink(crop(picture, corners), _PATCH_SIDE), _FINE_QUALITY)
        if (bytes_left := bytes_left - len(patch)) < 0:
            break
        layers.append(_layer(patch, corners / ((width, height) * 2)))
    return (width, height), layers


def _scale_for(picture: Picture, room: float) -> float:
    height, width = picture.shape[:2]
    return min(
        _MOST_PIXELS_A_SIDE / max(width, height), math.sqrt(room * _PIXELS_PER_BYTE / (width * height))
    )


def _fitted(picture: Picture, room: float) -> tuple[bytes, float]:
    """A JPEG that fits, and its scale."""
    longer, scale = max(picture.shape[:2]), _scale_for(picture, room)
    quality = _FINE_QUALITY if scale > 1.25 else _QUALITY
    # A slight reduction costs more sharpness than it saves bytes.
    scale = 1 if scale > _PATCHED_BELOW else scale
    while True:
        encoded = jpeg(shrink(picture, max(1, int(longer * scale))), quality)
        if len(encoded) <= room or longer * scale < 32:
            return encoded, scale
        if quality == _QUALITY:
            scale *= 0.95 * (room / len(encoded)) ** 0.65
        quality = _QUALITY


def _layer(encoded: bytes, corners: Floats) -> Layer:
    x1, y1, x2, y2 = corners.tolist()
    return Layer(base64.b64encode(encoded).decode(), x1, y1, x2 - x1, y2 - y1)
