"""Resizes, crops and encodes pictures."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from reporter.arrays import Floats

Picture = NDArray[Any]
"""Upright, 8 bits a channel: rows by columns by blue, green and red, or rows by columns of grey."""

_LONGEST_JPEG_SIDE = 65_500


def shrink(picture: Picture, longest_side: int) -> Picture:
    """The picture itself if it is small enough."""
    height, width = picture.shape[:2]
    scale = longest_side / max(width, height)
    if scale >= 1:
        return picture
    size = max(1, round(width * scale)), max(1, round(height * scale))
    return cv2.resize(halved_towards(picture, longest_side), size, interpolation=cv2.INTER_LINEAR)


def halved_towards(picture: Picture, longest_side: int) -> Picture:
    """Halved as often as leaves that side. Averaging is several times faster by a half than otherwise."""
    while max(picture.shape[:2]) >= 2 * longest_side and min(picture.shape[:2]) > 1:
        height, width = picture.shape[0] // 2, picture.shape[1] // 2
        picture = resize(picture[: 2 * height, : 2 * width], width, height)
    return picture


def resize(picture: Picture, width: int, height: int) -> Picture:
    method = cv2.INTER_AREA if width < picture.shape[1] else cv2.INTER_LINEAR
    return cv2.resize(picture, (width, height), interpolation=method)


def crop(picture: Picture, corners: Floats) -> Picture:
    """A view of x1, y1, x2, y2, in the picture's pixels: clipped to its edges, and never empty."""
    height, width = picture.shape[:2]
    left, top = np.floor(corners[:2]).clip(0, (width - 1, height - 1)).astype(int)
    right, bottom = np.ceil(corners[2:]).clip((left + 1, top + 1), (width, height)).astype(int)
    return picture[top:bottom, left:right]


def jpeg(picture: Picture, quality: int = 85, *, full_colour: bool = False) -> bytes:
    """Holds no EXIF, so neither the place where a photo was taken nor a second rotation.

    With `full_colour` every pixel has its own colour, not one for four: thin lines stay pure, in more bytes.
    """
    sampling = cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444 if full_colour else cv2.IMWRITE_JPEG_SAMPLING_FACTOR_420
    options = [cv2.IMWRITE_JPEG_QUALITY, quality, cv2.IMWRITE_JPEG_SAMPLING_FACTOR, sampling]
    return cv2.imencode(".jpg", shrink(picture, _LONGEST_JPEG_SIDE), options)[1].tobytes()
