"""Copies and near-identical images within the evaluated split, and how well their labels agree."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from reporter.arrays import Floats, Ints, count_up, medians_by
from reporter.audit.twins import IDENTICAL_DETAIL, Twins, label_boxes, twins_of
from reporter.data.dataset import Dataset, Instances
from reporter.geometry.boxes import Boxes
from reporter.geometry.overlaps import find_overlaps
from reporter.workers import Workers

if TYPE_CHECKING:
    from reporter.pictures.encode import Picture

AGREEING_IOU = 0.5


@dataclass(frozen=True)
class Agreement:
    """A row for each label on either image of a pair of twins, if its place is in both pictures."""

    pair: Ints
    """The row of `Duplicates.twins`."""
    object: Ints
    label: Ints
    iou: Floats
    """Of its envelope with the nearest of its class on the twin, laid over it. 0 without one."""

    @property
    def share(self) -> float:
        """The F1 of a model that drew one image's labels on its twin: about the most that one can score."""
        return float(np.mean(self.iou >= AGREEING_IOU)) if len(self.iou) else np.nan

    @property
    def typical_iou(self) -> float:
        """The median, of the labels that have a partner."""
        return float(np.median(self.iou[self.iou > 0])) if self.iou.any() else np.nan

    def median_iou(self, classes: int) -> Floats:
        """Likewise, per class."""
        return medians_by(self.label[self.iou > 0], self.iou[self.iou > 0], classes)


@dataclass(frozen=True)
class Duplicates:
    group: Ints
    """Per image: the first image of its group, which is itself if it has no twin."""
    twins: Twins
    """Each image with its closest twin. No pair is there twice."""
    agreement: Agreement

    @property
    def repeats(self) -> Ints:
        """Every image of a group but its first."""
        return np.flatnonzero(self.group != np.arange(len(self.group)))


def find_duplicates(dataset: Dataset, thumbnails: "Picture", workers: Workers) -> Duplicates:
    from reporter.pictures.twins.search import pairs_within  # brings OpenCV

    images, boxes = dataset.images, label_boxes(dataset)
    video = None if images.sequence is None else np.unique(images.sequence, return_inverse=True)[1]
    twins = twins_of(pairs_within(thumbnails, boxes, workers, video), dataset, images.names)
    if video is not None:
        # Frames of one video are alike by nature, and count by stretches already.
        twins = twins.take((video[twins.image] != video[twins.twin]) | (twins.likeness >= IDENTICAL_DETAIL))
    closest = twins.closest()
    either_way = np.sort(np.column_stack([closest.image, closest.twin]))
    closest = closest.take(np.sort(np.unique(either_way, axis=0, return_index=True)[1]))
    # Twins of twins are one group, as the slices of one scan are.
    group = connected(twins.image, twins.twin, len(images))
    return Duplicates(group, closest, _agreement(dataset, boxes, closest, workers))


def connected(first: Ints, second: Ints, images: int) -> Ints:
    """Per image, the first that these pairs link it to. SciPy's would take longer to import than an audit."""
    group = np.arange(images)
    while (group[first] != group[second]).any():
        ends = np.sort([group[first], group[second]], axis=0)
        np.minimum.at(group, ends[1], ends[0])
        while (group != group[group]).any():
            group = group[group]
    return group


def _agreement(dataset: Dataset, boxes: list[Floats], twins: Twins, workers: Workers) -> Agreement:
    # Each pair both ways: an image's labels are moved onto its twin.
    source, target = np.append(twins.image, twins.twin), np.append(twins.twin, twins.image)
    matrix = np.concatenate([twins.matrix, np.linalg.inv(twins.matrix)])
    (way, rows), (twin_way, twin_rows) = _objects_on(dataset, source), _objects_on(dataset, target)
    corners, label = np.concatenate(boxes), dataset.objects.label

    moved = _moved(corners[rows], matrix[way])
    is_in_both = (np.abs((moved[:, :2] + moved[:, 2:]) / 2 - 0.5) < 0.5).all(axis=1)
    way, rows = way[is_in_both], rows[is_in_both]
    ours = _instances(way, label[rows], moved[is_in_both])
    theirs = _instances(twin_way, label[twin_rows], corners[twin_rows])
    overlaps = find_overlaps(ours, theirs, 0, workers)
    overlaps = overlaps.take(ours.label[overlaps.first] == theirs.label[overlaps.second])
    iou = np.zeros(len(rows))
    np.maximum.at(iou, overlaps.first, overlaps.iou)
    return Agreement(way % max(len(twins), 1), rows, ours.label, iou)


def _objects_on(dataset: Dataset, images: Ints) -> tuple[Ints, Ints]:
    """The counted objects of each of these images in turn: the place in `images`, and the object's row."""
    starts = dataset.objects.image_starts(len(dataset.images))
    counts = np.diff(starts)[images]
    place = np.repeat(np.arange(len(images)), counts)
    rows = starts[images][place] + count_up(counts)
    return place[dataset.objects.counted[rows]], rows[dataset.objects.counted[rows]]


def _moved(corners: Floats, matrix: Floats) -> Floats:
    ends = corners.reshape(-1, 2, 2) @ matrix[:, :2, :2].swapaxes(1, 2) + matrix[:, None, :2, 2]
    return np.sort(ends, axis=1).reshape(-1, 4)


def _instances(image: Ints, label: Ints, corners: Floats) -> Instances:
    inside = np.nan_to_num(corners).clip(0, 1)
    return Instances(image, label, Boxes(np.hstack([inside[:, :2], inside[:, 2:] - inside[:, :2]])))
