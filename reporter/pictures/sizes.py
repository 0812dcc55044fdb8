"""An image's size, read from its header without decoding it."""

import os
import zlib
from typing import BinaryIO

import imagesize

from reporter.errors import InputError

IMAGE_SUFFIXES = frozenset({
    ".avif", ".bmp", ".dng", ".gif", ".heic", ".heif", ".jfif", ".jp2", ".jpeg", ".jpg", ".mpo", ".pgm",
    ".png", ".ppm", ".tif", ".tiff", ".webp",
})  # fmt: skip
VIDEO_SUFFIXES = frozenset({
    ".asf", ".avi", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".ts", ".webm", ".wmv",
})  # fmt: skip

MOST_PIXELS = 250_000_000
"""Decoded, such an image takes 750 MB in each worker."""

_LATE_EXIF_BYTES = 70_000
"""EXIF holds 64 kB at most, and a little text may follow it."""
_ORIENTATION_TAG = 274
_QUARTER_TURNS = (5, 6, 7, 8)


def upright_size(path: str | os.PathLike[str]) -> tuple[int, int] | None:
    """Width and height after EXIF rotation; None if missing or broken. Refuses more than `MOST_PIXELS`."""
    if not os.path.isfile(path):  # noqa: PTH113 - a Path for each of many files costs more than the check
        return None
    try:
        with open(path, "rb") as file:  # noqa: PTH123
            size = header_size(file)
            return (size[1], size[0]) if size and _png_or_webp_is_turned(file) else size
    except OSError:
        return None


def header_size(file: BinaryIO) -> tuple[int, int] | None:
    """As `upright_size`, of an open file, but a PNG's or a WebP's sides may be swapped."""
    width, height = imagesize.get(file)
    if min(width, height) <= 0:
        return None
    refuse_too_many_pixels(file.name, width, height)
    return width, height


def refuse_too_many_pixels(path: str | os.PathLike[str], width: int, height: int) -> None:
    if width * height > MOST_PIXELS:
        raise InputError(
            f"{path}: its header gives {width:,} x {height:,} pixels, and the limit is "
            f"{MOST_PIXELS // 10**6} megapixels an image. Split it into tiles, scale it down, or remove it."
        )


def _png_or_webp_is_turned(file: BinaryIO) -> bool:
    """imagesize applies the EXIF orientation of every format but these two."""
    file.seek(0)
    signature = file.read(4)
    if signature not in (b"\x89PNG", b"RIFF"):
        return False

    from PIL import Image, PngImagePlugin, WebPImagePlugin

    # Image.open has a lower pixel limit of its own, and a PNG's getexif decodes the whole image.
    reader = WebPImagePlugin.WebPImageFile if signature == b"RIFF" else PngImagePlugin.PngImageFile
    file.seek(0)
    exif = Image.Exif()
    try:
        exif.load(reader(file).info.get("exif") or _late_png_exif(file))
        return exif.get(_ORIENTATION_TAG) in _QUARTER_TURNS
    except Exception:  # Pillow's parsers raise many kinds; a decoder ignores damaged EXIF too
        return False


def _late_png_exif(file: BinaryIO) -> bytes:
    """The chunk may follow the pixels. Searching the file's end spares a read for each chunk of those."""
    file.seek(max(file.seek(0, os.SEEK_END) - _LATE_EXIF_BYTES, 0))
    tail = file.read()
    start = tail.rfind(b"eXIf")
    if start < 4:
        return b""
    end = start + 4 + int.from_bytes(tail[start - 4 : start], "big")
    is_chunk = zlib.crc32(tail[start:end]).to_bytes(4, "big") == tail[end : end + 4]
    return tail[start + 4 : end] if is_chunk else b""
