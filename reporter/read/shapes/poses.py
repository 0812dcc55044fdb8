"""Poses from COCO JSON, YOLO rows and labelling tools."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import msgspec
import numpy as np

from reporter.arrays import Bools, Floats, Ints
from reporter.config.settings import MatchingSettings
from reporter.errors import InputError, examples
from reporter.geometry.boxes import box_areas
from reporter.geometry.poses import BODY_SHARE, Poses, span_of
from reporter.geometry.skeleton import COCO_SIGMAS, Skeleton, plain_name
from reporter.numerals import counted
from reporter.read import limits
from reporter.read.annotations import Annotations, Role
from reporter.read.files import refuse_rows
from reporter.read.shapes.coco_masks import rle_pixels
from reporter.read.shapes.figures import Figure
from reporter.read.shapes.number_lists import as_padded_rows, as_rows
from reporter.read.shapes.reader import CocoShapes, ShapeReader, YoloRows
from reporter.read.shapes.skeletons import coco_skeleton, on_one_skeleton
from reporter.read.source import Source

_OWN_KEY = re.compile(rb'"keypoints"\s*:\s*\[\s*[-\d]')


@dataclass(frozen=True)
class DrawnJoints:
    """The `detail` of a skeleton's figure."""

    names: Sequence[str]
    visibility: Sequence[int]
    ordered: bool = True
    """False where the tool keeps no order of the joints."""


def with_poses(
    annotations: Annotations, numbers: Floats, role: Role, skeleton: Skeleton, area: Floats | None = None
) -> Annotations:
    """`numbers` has the shape (rows, points, 2 or 3), and is kept. A missing `xywh` or `area` is NaN."""
    _require_few_points(numbers.shape[1], annotations.source)
    if not -limits.COORDINATE <= numbers.min(initial=0) <= numbers.max(initial=0) <= limits.COORDINATE:
        refuse_rows(
            annotations.source,
            ~(np.abs(numbers).max(axis=(1, 2)) <= limits.COORDINATE),
            lambda row: f"{annotations.where(row)}: a keypoint is not finite, or is too large",
            "Mend or remove these rows. A point without a label is 0, 0, 0.",
        )
    points, xywh = numbers[..., :2], annotations.xywh.copy()
    if numbers.shape[2] == 3:
        visibility = numbers[..., 2].astype(np.float32)
    else:  # Ultralytics marks a point without a label by a negative number
        visibility = ((points.min(axis=2) >= 0) | (role is Role.PREDICTIONS)).astype(np.float32)
    is_blank: Bools = visibility.max(axis=1, initial=0) <= 0
    if role is Role.PREDICTIONS:  # some models write 0 for every point's confidence
        visibility[is_blank] = 1
        is_blank = np.zeros_like(is_blank)
    if len(boxless := np.flatnonzero(np.isnan(xywh[:, 0]))):
        counts = (visibility[boxless] > 0) | (role is Role.PREDICTIONS)
        xywh[boxless] = box_around(points[boxless], counts)
    points[is_blank] = (xywh[is_blank, :2] + xywh[is_blank, 2:] / 2)[:, None]

    estimate = np.abs(box_areas(xywh)) * (BODY_SHARE if role is Role.TRUTH else 1)
    is_stated = np.zeros(len(xywh), bool) if area is None else area > 0
    area = estimate if area is None else np.where(is_stated, area, estimate)
    poses = Poses(xywh, points, visibility, area, is_blank, skeleton)
    annotations = replace(annotations, xywh=xywh, shapes=poses, keypoints=numbers.shape[1:])
    if role is Role.TRUTH and (estimated := int((~is_stated & ~is_blank).sum())):
        return annotations.noting(
            f"OKS needs an object's area. For {counted(estimated, 'label')} without one it is {BODY_SHARE} "
            "of the box, as in Ultralytics and xtcocotools."
        )
    return annotations


def _require_few_points(count: int, source: str) -> None:
    if count > limits.KEYPOINTS:
        raise InputError(
            f"{source}: a pose has {count:,} points, and the limit is {limits.KEYPOINTS:,}. "
            "Are these outlines? Then set matching.geometry=mask."
        )


def box_around(points: Floats, counts: Bools) -> Floats:
    """The box around the points that count."""
    first = points[np.arange(len(points)), counts.argmax(axis=1)]
    low, high = span_of(np.where(counts[..., None], points, first[:, None]))
    return np.hstack([low, high - low])


class _CocoPoses(CocoShapes):
    fields = (
        ("keypoints", tuple[float, ...] | None, None),
        ("bbox", tuple[float, ...] | None, None),
        ("area", float | None, None),
        ("num_keypoints", float | None, None),
        ("segmentation", msgspec.Raw, msgspec.Raw()),
    )

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self._numbers = bytearray()  # grows in place, where joining batches would double the memory
        self._lengths: list[int] = []
        self._boxes: list[Floats] = [np.empty((0, 4))]
        self._stated: list[tuple[float | None, float | None]] = []
        self._mask_pixels: list[Floats] = [np.empty(0)]

    def add(self, records: Sequence[Any]) -> None:
        lists = [record.keypoints or () for record in records]
        lengths = list(map(len, lists))
        longest = max(lengths, default=0)
        _require_few_points(longest // 3, str(self.source.path))
        is_even = min(lengths, default=0) == longest
        self._numbers += (as_rows(lists, longest) if is_even else np.fromiter(chain(*lists), float)).tobytes()
        self._lengths += lengths
        self._boxes.append(as_padded_rows([record.bbox or () for record in records], 4))
        if self.source.role is Role.TRUTH:
            self._stated += [(record.area, record.num_keypoints) for record in records]
        else:  # pycocotools sizes a result without a box by its mask
            self._mask_pixels.append(rle_pixels([None if r.bbox else r.segmentation for r in records]))

    def onto(self, annotations: Annotations, categories: Sequence[Any]) -> Annotations:
        lengths, role = np.array(self._lengths, int), self.source.role
        layout, boxes = self.source.box_layout("JSON"), np.concatenate(self._boxes)
        xywh = layout.xywh(dict(zip(layout.words, boxes.T, strict=True)))
        annotations = replace(annotations, xywh=xywh, layout=layout if layout.explicit else None)
        if not lengths.any():
            return annotations
        per_point = self._numbers_per_point(int(lengths.max()))
        _refuse_odd_lengths(annotations, lengths, per_point, role)
        numbers = np.frombuffer(self._numbers)
        if lengths.min() < lengths.max():
            given, numbers = numbers, np.zeros((len(lengths), lengths.max()))
            numbers[np.arange(lengths.max()) < lengths[:, None]] = given
        counts = np.unique(lengths[lengths > 0] // per_point).tolist()
        posed = [categories[label] for label in np.unique(annotations.label[lengths > 0]) if categories]
        skeleton = replace(coco_skeleton(posed, counts[-1]), counts=tuple(counts))
        numbers = numbers.reshape(len(lengths), -1, per_point)
        if role is Role.PREDICTIONS:
            return with_poses(annotations, numbers, role, skeleton, np.concatenate(self._mask_pixels))
        area, stated_count = np.array(self._stated, float).T
        return _by_stated_count(with_poses(annotations, numbers, role, skeleton, area), stated_count)

    def _numbers_per_point(self, length: int) -> int:
        """Ultralytics writes no third number for a model that was trained without."""
        shape = self.source.truth and self.source.truth.keypoints
        return 2 if shape and length == 2 * shape[0] else 3


def _refuse_odd_lengths(annotations: Annotations, lengths: Ints, per_point: int, role: Role) -> None:
    """A class has one skeleton. A label may lack its points, and is then ignored."""
    keys, count = np.unique((annotations.label * np.int64(2**20) + lengths)[lengths > 0], return_counts=True)
    keys = keys[np.argsort(count, kind="stable")]
    usual = np.zeros(len(annotations.classes), int)
    usual[keys >> 20] = keys % 2**20  # the commonest is written last
    is_odd = (lengths % per_point > 0) | (lengths != usual[annotations.label])
    refuse_rows(
        annotations.source,
        np.where(lengths > 0, is_odd, role is Role.PREDICTIONS),
        lambda row: f"{annotations.where(row)}: `keypoints` has {counted(lengths[row], 'number')}",
        "Give x, y and a visibility for each point, and the same points for every object of a class.",
    )


def _by_stated_count(truth: Annotations, stated: Floats) -> Annotations:
    """pycocotools ignores a label by its `num_keypoints`, whatever its points."""
    assert isinstance(truth.shapes, Poses)
    is_blank = truth.shapes.ignored
    ignored = np.where(np.isnan(stated), is_blank, stated == 0)
    truth = replace(truth, shapes=replace(truth.shapes, ignored=ignored))
    if len(lost := np.flatnonzero(ignored & ~is_blank)) > (~is_blank).sum() / 2:
        raise InputError(
            f"{truth.source}: `num_keypoints` is 0 on {counted(len(lost), 'label')} with labelled points "
            f"(first: {truth.where(int(lost[0]))}), which has them ignored. Mend that key, or remove it."
        )
    return truth


class PoseReader(ShapeReader):
    name = Poses.name
    noun = "keypoints"
    sources = (
        "They are COCO's `keypoints`, YOLO's pose rows with a `kpt_shape`, or a labelling tool's skeletons."
    )
    coco = _CocoPoses

    def in_coco(self, start: bytes) -> bool:
        return bool(_OWN_KEY.search(start))

    def in_yolo(self, rows: YoloRows) -> bool:
        return bool(rows.is_pose.any())

    def from_yolo(self, annotations: Annotations, rows: YoloRows, source: Source) -> Annotations:
        if annotations.keypoints is None or not (rows.is_pose | rows.is_polygon).any():
            return annotations
        count, per_point = annotations.keypoints
        if per_point not in (2, 3) or not count:
            raise InputError(f"{annotations.source}: `kpt_shape` must be [points, 2] or [points, 3].")
        refuse_rows(
            annotations.source,
            ~rows.is_pose,
            lambda row: f"{rows.rows.quote(row)} has {counted(rows.rows.width[row], 'field')}",
            f"A pose row is the class, the box and {count} points of {per_point} numbers (`kpt_shape`).",
        )
        numbers = rows.rows.values[rows.rows.first[:, None] + 5 + np.arange(count * per_point)]
        return with_poses(annotations, numbers.reshape(-1, count, per_point), source.role, Skeleton())

    def in_drawn(self, objects: Sequence[Sequence[Figure]]) -> bool:
        return any(figure.kind == "skeleton" for figures in objects for figure in figures)

    def from_drawn(
        self, annotations: Annotations, objects: Sequence[Sequence[Figure]], role: Role
    ) -> Annotations:
        """A joint is known by its name. An object without a skeleton has no labelled point."""
        drawn = [(row, f) for row, figures in enumerate(objects) for f in figures if f.kind == "skeleton"]
        if not drawn:
            return annotations
        names = list(dict.fromkeys(name for _, figure in drawn for name in figure.detail.names))
        ordered = all(figure.detail.ordered for _, figure in drawn)
        if not ordered and all(plain_name(name) in COCO_SIGMAS for name in names):
            spelled = {plain_name(name): name for name in names}
            names, ordered = [spelled.get(name, name) for name in COCO_SIGMAS], True
        elif not ordered and all(map(str.isdecimal, names)):
            names, ordered = sorted(names, key=int), True
        _require_few_points(len(names), annotations.source)
        position = {name: index for index, name in enumerate(names)}
        numbers = np.zeros((len(objects), len(names), 3))
        for row, figure in drawn:
            joints: DrawnJoints = figure.detail
            if repeated := [name for name, count in Counter(joints.names).items() if count > 1]:
                raise InputError(
                    f"{annotations.source}: {annotations.where(row)} has several points named "
                    f"{examples(repeated)}. Give each joint of an object a name of its own."
                )
            for name, point, visibility in zip(joints.names, figure.points, joints.visibility, strict=True):
                if visibility:
                    numbers[row, position[name]] = (*point, visibility) if len(point) == 2 else np.nan
        return with_poses(annotations, numbers, role, Skeleton(tuple(names), ordered=ordered))

    def paired(
        self, truth: Annotations, predicted: Annotations, matching: MatchingSettings
    ) -> tuple[Annotations, Annotations]:
        return on_one_skeleton(truth, predicted, matching.sigmas)
