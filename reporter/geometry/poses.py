"""Poses: a fixed list of keypoints per object, compared by COCO's object keypoint similarity (OKS)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import msgspec
import numpy as np

from reporter.arrays import Bools, Floats, Ints, in_pieces, pieces
from reporter.errors import InputError
from reporter.geometry.coco_table import TEN_NUMBERS
from reporter.geometry.columns import from_list_column, to_list_column
from reporter.geometry.oriented import corners_of_upright
from reporter.geometry.shapes import Outline, Polyline, Rows, Shapes
from reporter.geometry.skeleton import Skeleton

if TYPE_CHECKING:
    import pyarrow as pa

BODY_SHARE = 0.53
"""The share of its box that a person's mask fills on average in COCO. It stands in for a missing area."""
_POINTS_AT_ONCE = 16_384  # so many stay in the processor's cache
_COLUMNS = ("xywh", "points", "visibility", "area", "ignored")
_DOT = np.array([[1, 0], [0, 1], [-1, 0], [0, -1]]) * 0.012


@dataclass(frozen=True)
class Poses(Shapes):
    """`xywh` is the object's own box where its file gives one, else the box around its points."""

    name = "keypoints"
    singular, plural, participle = "pose", "poses", "placed"
    similarity_name = "OKS"
    coco_table = TEN_NUMBERS

    points: Floats
    """Shape (rows, points, 2)."""
    visibility: Floats
    """Shape (rows, points). A label's point counts if this is above 0. A prediction's always counts."""
    area: Floats
    """A label's sets the scale of OKS."""
    ignored: Bools
    """The labels that have no labelled point, or say so."""
    skeleton: Skeleton

    @property
    def point_count(self) -> int:
        return int(self.points.shape[1])

    def __getitem__(self, rows: Rows) -> Self:
        return replace(self, **{name: getattr(self, name)[rows] for name in _COLUMNS})

    def followed_by(self, other: Self) -> Self:
        if not len(self) or not len(other):
            return self if len(self) else other
        self._require_same_points(other)
        columns: dict[str, Any] = {n: np.concatenate([getattr(self, n), getattr(other, n)]) for n in _COLUMNS}
        return replace(self, **columns)

    def scaled(self, factors: Floats) -> Self:
        xywh, points = self.xywh * np.tile(factors, 2), self.points * factors[:, None]
        return replace(self, xywh=xywh, points=points, area=self.area * factors.prod(axis=1))

    def finished(self, size: Floats, fractional: bool, where: Callable[[int], str]) -> Shapes:
        if fractional and (unsized := np.isnan(size[:, 0])).any():
            raise InputError(
                f"{where(int(unsized.argmax()))}: the keypoints are fractions of an image of unknown size, "
                "and OKS measures distances in pixels. Set data.images, or data.image_size."
            )
        return super().finished(size, fractional, where)

    def areas(self) -> Floats:
        return self.area

    def ignored_labels(self) -> Bools:
        return self.ignored

    def search_bounds(self, floor: float) -> Floats:
        """OKS is a mean, so it reaches `floor` only if the term of some one point does."""
        if not len(self):
            return self.xywh
        low, high = span_of(self.points)
        low[self._blank], high[self._blank] = self._regions(np.flatnonzero(self._blank))
        reach = np.sqrt(-8 * max(self.skeleton.sigmas) ** 2 * self.area * np.log(floor))[:, None] + 1e-6
        return np.hstack([low - reach, high - low + 2 * reach])

    def similarity(self, rows: Ints, objects: Self, object_rows: Ints, crowd: Bools | None = None) -> Floats:
        if not len(rows):
            return np.empty(0)
        self._require_same_points(objects)

        def oks(pairs: slice) -> Floats:
            return objects._oks(self._points_of(rows[pairs]), object_rows[pairs])

        return in_pieces(oks, len(rows), _rows_at_once(self.points))

    def closeness(self, offsets: Floats, rows: Ints) -> Floats:
        """OKS's term, from 0 to 1, for points that lie `offsets` away from those of these labels."""
        squared = offsets * offsets
        exponent = (squared[..., 0] + squared[..., 1]) / (-8 * np.square(self.skeleton.sigmas))
        exponent /= self.area[rows, None] + np.spacing(1)
        terms: Floats = np.exp(np.maximum(exponent, -700))  # underflow is slow
        return terms

    def _points_of(self, rows: Ints) -> Floats:
        """A copy with all x before all y in memory, so that NumPy's inner loops are longer than two."""
        return np.moveaxis(np.stack([self.points[rows, :, 0], self.points[rows, :, 1]]), 0, 2)

    def _oks(self, points: Floats, rows: Ints) -> Floats:
        target, counts = self._points_of(rows), self.visibility.take(rows, axis=0) > 0
        if len(blank := np.flatnonzero(self._blank[rows])):
            low, high = self._regions(rows[blank])
            target[blank], counts[blank] = points[blank].clip(low[:, None], high[:, None]), True
        terms = self.closeness(points - target, rows) * counts
        oks: Floats = terms.sum(axis=1) / counts.sum(axis=1)
        return np.where(oks > 1e-300, oks, 0)

    @cached_property
    def _blank(self) -> Bools:
        is_blank: Bools = ~np.logical_or.reduce(self.visibility > 0, axis=1)
        return is_blank

    def _regions(self, rows: Ints) -> tuple[Floats, Floats]:
        """Against a label without points, COCO takes any point in the tripled box for exact."""
        corner, size = self.xywh[rows, :2], self.xywh[rows, 2:]
        return corner - size, corner + 2 * size

    def _require_same_points(self, other: Self) -> None:
        if self.point_count != other.point_count:
            raise InputError(
                f"Poses of {self.point_count} points cannot be compared with poses of {other.point_count}. "
                "Use one skeleton for both."
            )

    def shown(self) -> Bools:
        """Per point: a label has it, or the model itself does not doubt it."""
        surest = self.visibility.max(axis=1, initial=0, keepdims=True)
        shown: Bools = (self.visibility > 0) & (self.visibility >= np.minimum(surest, 1) / 2)
        return shown

    def outlines(self) -> Sequence[Outline]:
        """Limbs and joints. With few, also the box."""
        outlines, shown = [], self.shown()
        for points, is_shown, box in zip(self.points, shown, corners_of_upright(self.xywh), strict=True):
            links = [[a, b] for a, b in self.skeleton.links if is_shown[a] and is_shown[b]]
            dot = _DOT * np.ptp(box, axis=0).max()
            strokes = [Polyline(points[link], closed=False) for link in links]
            strokes += [Polyline(point + dot) for point in points[is_shown]]
            outlines.append(strokes if is_shown.sum() > 2 else [*strokes, Polyline(box)])
        return outlines

    def to_arrow(self) -> dict[str, "pa.Array"]:
        import pyarrow as pa

        skeleton = [msgspec.json.encode(self.skeleton).decode()]
        return {
            "points": to_list_column(self.points),
            "visibility": to_list_column(self.visibility),
            "area": pa.array(self.area),
            "ignored": pa.array(self.ignored),
            "skeleton": pa.DictionaryArray.from_arrays(np.zeros(len(self), np.int32), skeleton),
        }

    @classmethod
    def from_arrow(cls, xywh: Floats, table: "pa.Table") -> Self:
        visibility = from_list_column(table["visibility"])
        points = from_list_column(table["points"]).reshape(*visibility.shape, 2)
        skeleton = msgspec.json.decode(table["skeleton"][0].as_py() if len(table) else "{}", type=Skeleton)
        return cls(xywh, points, visibility, table["area"].to_numpy(), table["ignored"].to_numpy(), skeleton)


def span_of(points: Floats) -> tuple[Floats, Floats]:
    """The least and the greatest x, y of each row of points."""
    low, high = np.empty((2, len(points), 2))
    for part in pieces(len(points), _rows_at_once(points)):
        # Five times as quick as reducing along the middle axis.
        by_point = np.ascontiguousarray(points[part].transpose(1, 2, 0))
        low[part], high[part] = by_point.min(axis=0).T, by_point.max(axis=0).T
    return low, high


def _rows_at_once(points: Floats) -> int:
    return _POINTS_AT_ONCE // max(int(points.shape[1]), 1) + 1
