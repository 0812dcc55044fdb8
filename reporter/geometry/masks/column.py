"""The geometry itself: a column of masks, and their IoU in pixels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from reporter.arrays import Bools, Floats, Ints, is_run_start, stable_order
from reporter.geometry.boxes import intersection, iou_of_areas
from reporter.geometry.masks import runs
from reporter.geometry.masks.patches import Patch, patches_of
from reporter.geometry.shapes import Outline, Polyline, Rows, Shapes
from reporter.workers import Workers

if TYPE_CHECKING:
    import pyarrow as pa

Strings = NDArray[np.object_]
_LARGE_MASK = 250_000  # pixels of its envelope
_OUTLINE_TOLERANCE = 0.75  # pixels: enough to turn a staircase into a slope


@dataclass(frozen=True)
class Masks(Shapes):
    """The envelope is that of the mask's own pixels, and all zeros for an empty mask."""

    name = "mask"
    singular, plural, participle = "mask", "masks", "outlined"
    similarity_name = "mask IoU"
    shows_disagreement = True

    strings: Strings
    """COCO's compressed run lengths."""
    size: Ints
    """Shape (rows, 2): the width and height of each mask's image."""
    pixels: Ints

    @classmethod
    def measured(
        cls, strings: Sequence[str], size: Ints, workers: Workers | None = None
    ) -> tuple[Self, Bools]:
        """Also marks the strings that are sound. The others' envelopes mean nothing."""
        count, characters = len(strings), runs.lengths_of(strings)
        xywh, pixels, is_sound = np.empty((count, 4)), np.empty(count, np.int32), np.empty(count, bool)
        batches = list(runs.batches(characters))

        def measure(batch: slice) -> tuple[Floats, Ints, Bools]:
            return runs.measure(runs.decode(strings[batch]), size[batch])

        results = workers.map(measure, batches) if workers else map(measure, batches)
        for batch, result in zip(batches, results, strict=True):
            xywh[batch], pixels[batch], is_sound[batch] = result
        return cls(xywh, np.fromiter(strings, object, count), size.astype(np.int32), pixels), is_sound

    @classmethod
    def of_patches(cls, patches: Iterator[Patch], size: Ints) -> Self:
        strings = [patch.string(own) for patch, own in zip(patches, size.tolist(), strict=True)]
        return cls.measured(strings, size)[0]

    @classmethod
    def joined(cls, parts: Sequence["Masks"]) -> Self:
        columns = zip(*(part._columns() for part in parts), strict=True)
        return cls(*map(np.concatenate, columns))

    def _columns(self) -> tuple[NDArray[Any], ...]:
        return self.xywh, self.strings, self.size, self.pixels

    def __getitem__(self, rows: Rows) -> Self:
        return type(self)(*(column[rows] for column in self._columns()))

    def followed_by(self, other: Self) -> Self:
        return self.joined([self, other])

    def with_rows(self, rows: Ints, others: Self) -> Self:
        """With `others` in the place of these rows."""
        source = np.arange(len(self))
        source[rows] = len(self) + np.arange(len(rows))
        return self.followed_by(others)[source]

    def patches(self) -> Iterator[Patch]:
        return patches_of(self.strings.tolist(), self.xywh, self.size[:, 1])

    def scaled(self, factors: Floats) -> Self:
        rows = np.flatnonzero((factors != 1).any(axis=1))
        resampled = map(Patch.resampled, self[rows].patches(), factors[rows])
        size = np.maximum((self.size[rows] * factors[rows]).round(), 1).astype(int)
        return self.with_rows(rows, self.of_patches(resampled, size))

    def areas(self) -> Floats:
        return self.pixels.astype(float)

    def are_same(self, rows: Ints, others: Ints) -> Bools:
        return np.asarray(self.strings[rows] == self.strings[others], bool)

    def similarity(self, rows: Ints, objects: Self, object_rows: Ints, crowd: Bools | None = None) -> Floats:
        shared = self.shared_pixels(rows, objects, object_rows)
        return iou_of_areas(shared, self.pixels[rows] * 1.0, objects.pixels[object_rows] * 1.0, crowd)

    def similarity_bound(self, rows: Ints, objects: Self, object_rows: Ints, crowd: Bools | None) -> Floats:
        own, other = self.pixels[rows] * 1.0, objects.pixels[object_rows] * 1.0
        in_both_envelopes = intersection(self.xywh.take(rows, axis=0), objects.xywh.take(object_rows, axis=0))
        return iou_of_areas(np.minimum(in_both_envelopes, np.minimum(own, other)), own, other, crowd)

    def shared_pixels(self, rows: Ints, objects: "Masks", object_rows: Ints) -> Floats:
        shared = np.zeros(len(rows))
        # By object, so that each is decoded once and its runs stay in the cache.
        pairs = stable_order(object_rows)
        is_aligned = self.size[rows[pairs], 1] == objects.size[object_rows[pairs], 1]
        pairs, misaligned = pairs[is_aligned], pairs[~is_aligned]
        strings = self.strings[rows[pairs]].tolist()
        is_new = is_run_start(object_rows[pairs])
        characters = runs.lengths_of(strings)
        characters[is_new] += runs.lengths_of(objects.strings[object_rows[pairs[is_new]]].tolist())
        for batch in runs.batches(characters):
            partners, partner = np.unique(object_rows[pairs[batch]], return_inverse=True)
            theirs = runs.decode(objects.strings[partners].tolist())
            shared[pairs[batch]] = runs.shared_pixels(runs.decode(strings[batch]), theirs, partner)
        if len(misaligned):  # two runs may state different sizes for one image
            size = objects.size[object_rows[misaligned]]
            moved = Masks.of_patches(self[rows[misaligned]].patches(), size)
            shared[misaligned] = moved.shared_pixels(np.arange(len(moved)), objects, object_rows[misaligned])
        return shared

    def outlines(self) -> list[Outline]:
        return [_outline(patch) for patch in self.patches()]

    def to_arrow(self) -> dict[str, "pa.Array"]:
        import pyarrow as pa

        width, height = map(pa.array, np.ascontiguousarray(self.size.T))
        return {"counts": pa.array(self.strings, pa.large_string()), "width": width, "height": height}

    @classmethod
    def from_arrow(cls, xywh: Floats, table: "pa.Table") -> Self:
        size = np.column_stack([table["width"].to_numpy(), table["height"].to_numpy()])
        masks, is_sound = cls.measured(table["counts"].to_pylist(), size)
        if not is_sound.all():
            raise ValueError("a mask's run lengths do not fit its size")
        return masks


def _outline(patch: Patch) -> Outline:
    """Round every part and every hole."""
    import cv2

    if not patch.pixels.size:
        return []
    # Traced on its side, as its pixels lie in memory.
    columns = np.ascontiguousarray(patch.pixels.T).view(np.uint8)
    # OpenCV traces the middles of the outermost pixels. At twice the size, those are nearer the true edge.
    zoom = 2 if patch.pixels.size < _LARGE_MASK else 1
    zoomed = cv2.merge([columns] * zoom).reshape(len(columns), -1).repeat(zoom, axis=0)  # faster than resize
    contours, _ = cv2.findContours(zoomed, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    simpler = (cv2.approxPolyDP(contour, zoom * _OUTLINE_TOLERANCE, True) for contour in contours)
    kept = (simple if len(simple) > 3 else whole for simple, whole in zip(simpler, contours, strict=True))
    origin = np.array([patch.left + 0.5 / zoom, patch.top + 0.5 / zoom])
    return [Polyline(points[:, 0, ::-1] / zoom + origin) for points in kept]
