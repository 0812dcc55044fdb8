"""Embeds pictures within a budget of bytes, with sharper patches where a crop shows something small."""

import base64
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from reporter.boxes.arrays import Floats
from reporter.boxes.dataset import Dataset
from reporter.pictures.encode import Picture, crop, jpeg, shrink
from reporter.pictures.source import extents, map_pictures, onto_picture
from reporter.workers import Workers

SIDE = 9000
"""A frame's longer side in the page's own units, which are whole numbers."""
CROP_MARGIN = 1.6
SMALLEST_CROP = 0.05
"""Of the frame's longer side."""

_LONGEST_SIDE = 1280
_PATCH_SIDE = 176
_PATCH_SHARE = 0.3
_PIXELS_PER_BYTE = 9  # of a usual photo at _QUALITY
_QUALITY = 62


class Layer(NamedTuple):
    """A JPEG and its place, as fractions of the frame."""

    data: str
    x: float
    y: float
    width: float
    height: float


@dataclass(frozen=True)
class Frame:
    image: int
    name: str
    width: int
    height: int
    extent: Floats
    """The width and height in the units of the boxes."""
    layers: Sequence[Layer]
    """The whole picture, then its patches. None without a picture, which leaves the frame blank."""

    def place(self, xywh: Floats) -> Floats:
        placed: Floats = xywh * np.tile((self.width, self.height) / self.extent, 2)
        return placed


class _Order(NamedTuple):
    extent: Floats
    details: Floats
    allowance: int


def embed_frames(
    dataset: Dataset, details: Mapping[int, Floats], budget: int, workers: Workers
) -> dict[int, Frame]:
    """A frame for each image in `details`, whose values are the xywh that crops will show, by importance.

    All the pictures together add at most `budget` bytes to the page.
    """
    extent, allowance = extents(dataset.images), budget * 3 // 4 // max(1, len(details))
    tasks = [(image, _Order(extent[image], details[image], allowance)) for image in sorted(details)]
    frames = {}
    for image, embedded in map_pictures(
        dataset.images, tasks, _embed, workers, "Embedding pictures", longest_side=2 * _LONGEST_SIDE
    ):
        shape, layers = embedded or (_blank_shape(dataset, image, extent[image]), [])
        width, height = (max(1, round(SIDE * side / max(shape))) for side in shape)
        known = extent[image] if (extent[image] > 0).all() else np.array(shape)
        frames[image] = Frame(image, dataset.images.names[image], width, height, known, layers)
    return frames


def crop_window(xywh: Floats, width: float, height: float) -> Floats:
    """The square around a box that its crop shows, as xywh. templates/js/examples.js cuts the same."""
    longer, frame = max(width, height), np.array([width, height])
    side = min(max(xywh[2:].max() * CROP_MARGIN, longer * SMALLEST_CROP), max(min(frame), *xywh[2:] * 1.04))
    spare = frame - side
    corner = np.where(spare < 0, spare / 2, (xywh[:2] + (xywh[2:] - side) / 2).clip(0, spare.clip(0)))
    return np.array([*corner, side, side])


def hull(first: Floats, second: Floats) -> Floats:
    """The xywh around both."""
    corner = np.minimum(first[..., :2], second[..., :2])
    far = np.maximum(first[..., :2] + first[..., 2:], second[..., :2] + second[..., 2:])
    return np.concatenate([corner, far - corner], axis=-1)


def _blank_shape(dataset: Dataset, image: int, extent: Floats) -> tuple[float, float]:
    if not (extent > 0).all():
        sides = (dataset.objects, dataset.predictions)
        extent = np.concatenate([boxes.corners(boxes.image == image)[:, 2:] for boxes in sides])
        extent = extent.max(axis=0, initial=1)
    return float(extent[0]), float(extent[1])


def _embed(picture: Picture, order: _Order) -> tuple[tuple[float, float], list[Layer]]:
    height, width = picture.shape[:2]
    room = order.allowance * (1 - _PATCH_SHARE * min(1, len(order.details) / 4))
    whole, scale = _fitted(picture, room)
    layers, left = [_layer(whole, np.array([0, 0, 1, 1]))], order.allowance - len(whole)
    for xywh in onto_picture(order.details, order.extent, picture) if scale < 0.9 else ():
        x, y, side, _ = crop_window(xywh, width, height)
        if side * scale > 0.7 * _PATCH_SIDE:
            continue
        corners = np.array([x, y, x + side, y + side]).round().clip(0, (width, height) * 2)
        patch = jpeg(shrink(crop(picture, corners), _PATCH_SIDE), quality=78)
        if (left := left - len(patch)) < 0:
            break
        layers.append(_layer(patch, corners / ((width, height) * 2)))
    return (width, height), layers


def _fitted(picture: Picture, room: float) -> tuple[bytes, float]:
    """The largest JPEG that fits, and its scale."""
    longer, pixels = max(picture.shape[:2]), picture.shape[0] * picture.shape[1]
    scale = min(_LONGEST_SIDE / longer, (room * _PIXELS_PER_BYTE / pixels) ** 0.5)
    scale = 1 if scale > 0.85 else scale  # a slight reduction costs more sharpness than it saves bytes
    while True:
        encoded = jpeg(shrink(picture, max(1, int(longer * scale))), _QUALITY)
        if len(encoded) <= room or longer * scale < 32:
            return encoded, scale
        scale *= 0.95 * (room / len(encoded)) ** 0.65


def _layer(encoded: bytes, corners: Floats) -> Layer:
    x1, y1, x2, y2 = corners.tolist()
    return Layer(base64.b64encode(encoded).decode(), x1, y1, x2 - x1, y2 - y1)
