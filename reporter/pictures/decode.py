"""Turns an image file into upright 8-bit pixels."""

import os
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from reporter.pictures.encode import Picture
from reporter.pictures.sizes import header_size

_JPEG_REDUCTIONS = {
    8: cv2.IMREAD_REDUCED_GRAYSCALE_8,
    4: cv2.IMREAD_REDUCED_GRAYSCALE_4,
    2: cv2.IMREAD_REDUCED_GRAYSCALE_2,
}
_AS_STORED = cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR  # yet upright, and without alpha
_DECODING_BYTES = 12  # for each pixel, at most
_SENSOR_BITS = (8, 10, 12, 14, 16)


class Photo:
    """An image file. Requests that come to the same pixels share one decode, and so one array."""

    def __init__(self, path: Path, reducible: bool = True) -> None:
        self._reducible = reducible
        self._decoded: dict[int, Picture | None] = {}
        self._size, self._encoded = _read(path)

    def picture(
        self, longest_side: int | None = None, grey: bool = False, measuring: bool = False
    ) -> Picture | None:
        """None if missing or broken. A JPEG comes at 1/2, 1/4 or 1/8 size where that leaves `longest_side`.

        Pictures of over 8 bits keep one scale if they are `grey` or for `measuring`.
        """
        if not self._encoded:
            return None
        flags = _AS_STORED
        if self._encoded.startswith(b"\xff\xd8"):
            flags = _jpeg_flags(max(self._size), longest_side if self._reducible else None, grey)
        if flags not in self._decoded:
            self._decoded[flags] = self._decode(flags)
        picture = self._decoded[flags]
        if picture is None:
            # Decoders fail alike on a broken file and on too little memory. In the second case this raises.
            np.empty((*self._size, _DECODING_BYTES), np.uint8)
            return None
        if picture.dtype != np.uint8:
            picture = _eight_bits(picture, grey or measuring)
        return _in_mode(picture, grey)

    def _decode(self, flags: int) -> Picture | None:
        if self._encoded[4:8] == b"ftyp":
            return _decode_avif(self._encoded)
        try:
            return cv2.imdecode(np.frombuffer(self._encoded, np.uint8), flags)
        except cv2.error:
            return None


class Frame(NamedTuple):
    """A video's frame, asked as a `Photo` is."""

    decoded: Picture | None

    def picture(
        self, longest_side: int | None = None, grey: bool = False, measuring: bool = False
    ) -> Picture | None:
        return None if self.decoded is None else _in_mode(self.decoded, grey)


def _read(path: Path) -> tuple[tuple[int, int], bytes]:
    """Its size and its bytes, of which a file that is no image has none."""
    if os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises for a name that is too long
        with suppress(OSError), path.open("rb") as file:  # imread cannot open every name on Windows
            if size := header_size(file):
                file.seek(0)
                return size, file.read()
    return (0, 0), b""


def _in_mode(picture: Picture, grey: bool) -> Picture:
    if grey == (picture.ndim == 2):
        return picture
    return cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY if grey else cv2.COLOR_GRAY2BGR)


def _decode_avif(encoded: bytes) -> Picture | None:
    """With Pillow, since OpenCV leaves this format as it is stored, not upright."""
    from PIL import Image, ImageOps

    try:
        with Image.open(BytesIO(encoded)) as image:
            pixels = np.asarray(ImageOps.exif_transpose(image).convert("RGB"))
    except Exception:  # Pillow's decoders raise many kinds
        return None
    return cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR)


def _jpeg_flags(side: int, wanted: int | None, grey: bool) -> int:
    allowed = (flag for factor, flag in _JPEG_REDUCTIONS.items() if wanted and side >= factor * wanted)
    return next(allowed, 0) | (cv2.IMREAD_GRAYSCALE if grey else cv2.IMREAD_COLOR)


def _eight_bits(picture: Picture, measuring: bool) -> Picture:
    if picture.dtype != np.uint16:
        finite = np.nan_to_num(picture.astype(np.float32), posinf=0, neginf=0)
        return cv2.normalize(finite, finite, 0, 255, cv2.NORM_MINMAX).astype(np.uint8)
    # Cameras store 10 to 14 bits in 16, which would look black. Pictures for
    # measuring keep one scale so that a dark image stays darker than a bright one.
    used = 16 if measuring else next(bits for bits in _SENSOR_BITS if int(picture.max()) < 1 << bits)
    return (picture >> (used - 8)).astype(np.uint8)
