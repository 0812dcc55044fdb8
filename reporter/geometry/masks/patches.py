"""A mask as the pixels of a window of its image, and the way between that and COCO's strings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from reporter.arrays import Bools, Floats, Ints, starts_of
from reporter.geometry.masks import runs

Size = Sequence[int]
"""An image's width and height."""


@dataclass(frozen=True)
class Patch:
    left: int
    top: int
    pixels: Bools
    """Shape (height, width)."""

    @property
    def corners(self) -> tuple[int, int, int, int]:
        height, width = self.pixels.shape
        return self.left, self.top, self.left + width, self.top + height

    def within(self, left: int, top: int, right: int, bottom: int) -> "Patch":
        x, y = max(left - self.left, 0), max(top - self.top, 0)
        pixels = self.pixels[y : max(bottom - self.top, 0), x : max(right - self.left, 0)]
        return Patch(self.left + x, self.top + y, pixels)

    def trimmed(self) -> "Patch":
        """With no empty rows or columns around the mask."""
        rows = np.flatnonzero(self.pixels.any(axis=1))
        if not len(rows):
            return EMPTY
        band = self.pixels[rows[0] : rows[-1] + 1]
        columns = np.flatnonzero(band.any(axis=0))
        return Patch(
            self.left + int(columns[0]), self.top + int(rows[0]), band[:, columns[0] : columns[-1] + 1]
        )

    def resampled(self, factor: Floats, offset: Floats | float = 0) -> "Patch":
        """With each place x, y moved to (x, y) * factor + offset. Its edge is interpolated."""
        if not self.pixels.size:
            return self
        corners = np.reshape(self.corners, (2, 2)) * factor + offset
        window = np.array([np.floor(corners[0]), np.ceil(corners[1])], int)
        grey = np.pad(self.pixels, 1).astype(np.float32)
        left, top = window[0].tolist()
        return Patch(left, top, resampled(grey, factor, corners[0] - factor, window) > 0.5)

    def grown(self, pixels: int) -> "Patch":
        """With its outline moved out by so many pixels, or in by a negative number."""
        import cv2

        reach = abs(pixels)
        disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * reach + 1, 2 * reach + 1))
        moved = (cv2.dilate if pixels > 0 else cv2.erode)(np.pad(self.as_bytes(), reach), disc)
        return Patch(self.left - reach, self.top - reach, moved > 0)

    def perimeter(self) -> float:
        """From its pixels' outer edges, which overstate a curve's length by 4 / pi."""
        padded = np.pad(self.pixels, 1)
        return float(sum(np.diff(padded, axis=axis).sum() for axis in (0, 1)) * np.pi / 4)

    def as_bytes(self) -> NDArray[np.uint8]:
        """0 and 1, laid out for OpenCV."""
        return np.ascontiguousarray(self.pixels).view(np.uint8)

    def string(self, size: Size) -> str:
        """COCO's, in an image of this size. What lies outside it is dropped."""
        width, height = size
        inside = self.within(0, 0, width, height)
        rows, columns = inside.pixels.shape
        padded = np.zeros((columns, rows + 2), bool)
        padded[:, 1:-1] = inside.pixels.T
        column, row = np.divmod(np.flatnonzero(padded[:, 1:] != padded[:, :-1]), rows + 1)
        edges = (column + inside.left) * height + row + inside.top
        # A run that ends at the foot of a column and one that starts at the head of the next are one.
        joints = np.flatnonzero(edges[1:] == edges[:-1])
        counts = np.diff(np.concatenate([[0], np.delete(edges, [*joints, *(joints + 1)]), [width * height]]))
        return compressed(counts if counts[-1] else counts[:-1], size)


EMPTY = Patch(0, 0, np.zeros((0, 0), bool))


def resampled(values: Floats, factor: Floats, origin: Floats, window: Ints) -> Floats:
    """`values`, enlarged and with their top left at `origin`, between the two corners of `window`."""
    import cv2

    shift = origin - window[0] + (factor - 1) / 2  # OpenCV counts from the middle of a pixel
    matrix, size = np.column_stack([np.diag(factor), shift]), (window[1] - window[0]).tolist()
    return np.asarray(cv2.warpAffine(values, matrix, size, borderMode=cv2.BORDER_REPLICATE), np.float32)


def compressed(counts: Ints | Sequence[int], size: Size) -> str:
    """The string for these lengths of gaps and runs."""
    from pycocotools import mask as coco

    width, height = size
    encoded: bytes = coco.frPyObjects({"counts": counts, "size": [height, width]}, height, width)["counts"]
    return encoded.decode()


def patches_of(strings: Sequence[str], xywh: Floats, heights: Ints) -> Iterator[Patch]:
    """Each mask within its envelope."""
    for batch in runs.batches(runs.lengths_of(strings)):
        envelopes = xywh[batch].astype(int)
        lengths, starts = _lengths_within(runs.decode(strings[batch]), envelopes, heights[batch])
        is_run = np.arange(len(lengths)) % 2 == 1
        for (left, top, width, height), span in zip(envelopes.tolist(), pairwise(starts), strict=True):
            own = slice(*span)
            yield Patch(left, top, is_run[own].repeat(lengths[own]).reshape(width, height).T)


def _lengths_within(decoded: runs.Runs, envelopes: Ints, image_heights: Ints) -> tuple[Ints, list[int]]:
    """Of gaps and runs by turns, down the columns of each envelope; and where each mask's begin."""
    mask = np.repeat(np.arange(len(envelopes)), np.diff(decoded.first))
    kept = decoded.end > decoded.start
    mask, start, length = mask[kept], decoded.start[kept], (decoded.end - decoded.start)[kept]
    left, top, width, height = envelopes.T
    column, row = np.divmod(start, image_heights[mask])
    # With the envelopes end to end. An empty run closes each, so that its last gap ends there.
    origins = starts_of(width * height)
    start = origins[mask] + (column - left[mask]) * height[mask] + row - top[mask]
    ends = np.searchsorted(mask, np.arange(len(envelopes)), side="right")
    edges = np.insert(np.column_stack([start, start + length]), ends, origins[1:, None], axis=0)
    return np.diff(edges.ravel(), prepend=0), [0, *(2 * (ends + np.arange(len(ends)) + 1)).tolist()]
