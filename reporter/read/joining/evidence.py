"""What a bounded sample of confident predictions says about one reading of the files."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from reporter.arrays import NONE, Floats, Ints, count_up, is_run_start, stable_order
from reporter.data.dataset import Instances
from reporter.geometry.boxes import Boxes
from reporter.geometry.overlaps import Overlaps, find_overlaps
from reporter.geometry.shapes import Shapes
from reporter.read.annotations import Annotations
from reporter.workers import Workers

_IMAGES = 200
_OBJECTS = 2_000
_OBJECTS_OF_ONE_IMAGE = 300
_EDGE_SLACK = 0.02
_IOU, _LOOSE_IOU = 0.5, 0.1
_TELLING_PAIRS, _ONE_SIDED, _LEAST_SHIFT = 30, 0.85, 0.03


def in_pixels(annotations: Annotations, size: Floats) -> Shapes:
    """Their shapes, or else their boxes. Fractions stay fractions in an image of unknown size."""
    if annotations.shapes is None and not annotations.fractional:
        return Boxes(annotations.xywh)
    shapes = Boxes(annotations.xywh) if annotations.shapes is None else annotations.shapes
    return shapes.finished(size.take(annotations.image, axis=0), annotations.fractional, annotations.where)


def share_outside(annotations: Annotations, size: Floats) -> float:
    """Of the boxes, those that plainly leave their image. Without its size, only two of its edges tell."""
    corners = in_pixels(replace(annotations, shapes=None), size).corners()
    extent = np.nan_to_num(size[annotations.image], nan=1 if annotations.fractional else np.inf)
    slack = _EDGE_SLACK * np.where(np.isfinite(extent), extent, 100)
    return float(((corners[:, :2] < -slack) | (corners[:, 2:] > extent + slack)).any(axis=1).mean())


@dataclass(frozen=True)
class Sample:
    """The labels and predictions of some images, as upright boxes. Rows are grouped by image."""

    truth: Annotations
    predicted: Annotations
    size: Floats
    """Per image of the whole ground truth."""
    objects_per_image: Ints
    """All of them, though the sample takes only some of a crowded image."""

    @classmethod
    def of(cls, truth: Annotations, predicted: Annotations, paired: Ints, size: Floats) -> Self:
        """`paired` gives each of the predictions' images its place among the truth's, or NONE."""
        truth, predicted = replace(truth, shapes=None), replace(predicted, shapes=None)
        objects_per_image = np.bincount(truth.image, minlength=len(size))
        images = np.flatnonzero(np.bincount(paired[paired != NONE]))
        images = images[objects_per_image[images] > 0]
        affordable = _OBJECTS * len(images) // max(objects_per_image[images].sum(), 1)
        step = math.ceil(len(images) / np.clip(affordable, 1, _IMAGES))
        is_chosen = np.zeros(len(size) + 1, bool)  # the last stands for NONE
        is_chosen[images[:: step or 1]] = True

        is_sampled = is_chosen[truth.image]
        if truth.crowd is not None:
            is_sampled &= ~truth.crowd
        truth = _grouped(truth.take(np.flatnonzero(is_sampled)))
        rank_in_image = count_up(np.bincount(truth.image))
        truth = truth.take(np.flatnonzero(rank_in_image < _OBJECTS_OF_ONE_IMAGE))

        predicted = predicted.take(np.flatnonzero(is_chosen[paired].take(predicted.image)))
        predicted = replace(predicted, image=paired[predicted.image])
        return cls(truth, _grouped(predicted), size, objects_per_image)

    @cached_property
    def objects(self) -> Instances:
        return Instances(self.truth.image, self.truth.label, in_pixels(self.truth, self.size))

    @cached_property
    def confident(self) -> Instances:
        """In each image as many predictions as it has objects, most confident first."""
        predicted = self.predicted
        most = self.objects_per_image[predicted.image]
        if predicted.confidence is None:  # any prediction may be the right one, so more are kept
            order, most = np.arange(len(predicted)), 3 * most
        else:
            order = np.lexsort((-predicted.confidence, predicted.image))
        rank_in_image = count_up(np.bincount(predicted.image))
        predictions = Instances(predicted.image, predicted.label, in_pixels(predicted, self.size))
        return predictions.take(order[rank_in_image < most])

    @cached_property
    def _overlaps(self) -> Overlaps:
        return find_overlaps(self.objects, self.confident, _IOU, Workers(1))

    @cached_property
    def fit(self) -> float:
        """About how many objects have a tight box, whatever its class."""
        best = np.zeros(len(self.objects))
        np.maximum.at(best, self._overlaps.first, self._overlaps.iou)
        # An object counts for nothing at IoU 0.5, and in full from 0.9.
        return float(((best - _IOU) / 0.4).clip(0, 1).sum())

    @property
    def fit_share(self) -> float:
        return self.fit / max(len(self.objects), 1)

    @cached_property
    def loose_fit(self) -> int:
        """How many objects have a box roughly on them, as a biased model's is."""
        return len(np.unique(find_overlaps(self.objects, self.confident, _LOOSE_IOU, Workers(1)).first))

    @property
    def is_off_centre(self) -> bool:
        """Whether the boxes that fit lie to one side of their objects, nearly all of them."""
        objects, boxes = self.objects.xywh[self._overlaps.first], self.confident.xywh[self._overlaps.second]
        if len(objects) < _TELLING_PAIRS:
            return False
        shift = (boxes[:, :2] - objects[:, :2] + (boxes[:, 2:] - objects[:, 2:]) / 2) / objects[:, 2:]
        typical = np.median(shift, axis=0)
        is_one_sided = (shift * typical > 0).mean(axis=0) >= _ONE_SIDED
        return bool((is_one_sided & (np.abs(typical) >= _LEAST_SHIFT)).all())

    def by_chance(self, step: int = 1) -> Self:
        """With each image's predictions moved `step` images on."""
        images, position = np.unique(self.predicted.image, return_inverse=True)
        moved = replace(self.predicted, image=np.roll(images, step)[position])
        return replace(self, predicted=_grouped(moved))

    def class_pairs(self) -> tuple[Ints, Ints]:
        """For each object that has a box on it: its label, and that of the tightest such box."""
        pairs = self._overlaps
        pairs = pairs.take(np.lexsort((pairs.second, -pairs.iou, pairs.first)))
        pairs = pairs.take(is_run_start(pairs.first))
        return self.objects.label[pairs.first], self.confident.label[pairs.second]


def _grouped(annotations: Annotations) -> Annotations:
    return annotations.take(stable_order(annotations.image))
