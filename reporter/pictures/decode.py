"""Turns an image file into upright 8-bit pixels."""

from pathlib import Path

import cv2
import numpy as np

from reporter.pictures.encode import Picture
from reporter.pictures.sizes import upright_size

_JPEG_REDUCTIONS = {
    8: cv2.IMREAD_REDUCED_GRAYSCALE_8,
    4: cv2.IMREAD_REDUCED_GRAYSCALE_4,
    2: cv2.IMREAD_REDUCED_GRAYSCALE_2,
}
_SENSOR_BITS = (8, 10, 12, 14, 16)


def read_picture(path: Path, longest_side: int | None = None, grey: bool = False) -> Picture | None:
    """None if missing or broken. A JPEG comes at 1/2, 1/4 or 1/8 size where that leaves `longest_side`."""
    size = upright_size(path)
    if size is None:
        return None
    flags = cv2.IMREAD_ANYDEPTH | (cv2.IMREAD_GRAYSCALE if grey else cv2.IMREAD_COLOR)
    try:
        # imread cannot open a path outside the system's code page on Windows.
        encoded = path.read_bytes()
        if longest_side and encoded.startswith(b"\xff\xd8"):
            flags |= next(
                (flag for by, flag in _JPEG_REDUCTIONS.items() if max(size) >= by * longest_side), 0
            )
        picture = cv2.imdecode(np.frombuffer(encoded, np.uint8), flags)
    except (OSError, cv2.error):
        return None
    if picture is None or picture.dtype == np.uint8:
        return picture
    return _eight_bits(picture, grey)


def _eight_bits(picture: Picture, grey: bool) -> Picture:
    if picture.dtype != np.uint16:
        finite = np.nan_to_num(picture.astype(np.float32), posinf=0, neginf=0)
        return cv2.normalize(finite, finite, 0, 255, cv2.NORM_MINMAX).astype(np.uint8)
    # Cameras store 10 to 14 bits in 16, which would look black. Grey pictures are for
    # measuring, and keep one scale so that a dark image stays darker than a bright one.
    used = 16 if grey else next(bits for bits in _SENSOR_BITS if int(picture.max()) < 1 << bits)
    return (picture >> (used - 8)).astype(np.uint8)
