"""VisDrone's classes and ignored regions, which its photos' and its videos' rows share."""

from dataclasses import replace

import numpy as np

from reporter.arrays import Bools, Ints
from reporter.data.dataset import Instances
from reporter.geometry.boxes import Boxes
from reporter.geometry.overlaps import find_overlaps
from reporter.numerals import counted
from reporter.read import limits
from reporter.read.annotations import Annotations, Role
from reporter.read.formats.text import with_names
from reporter.read.regions import with_regions
from reporter.workers import Workers

VISDRONE = "VisDrone text"
_NAMES = "pedestrian people bicycle car van truck tricycle awning-tricycle bus motor"
_REGION, OTHERS = 0, 11
_COVERED = 0.5


def as_visdrone(annotations: Annotations, role: Role) -> Annotations:
    """Predictions keep their bare ids, which are the labels' own."""
    if role is Role.PREDICTIONS:
        return replace(annotations, classes=replace(annotations.classes, numbering="category id"))
    names = dict(enumerate(_NAMES.split(), 1))
    if OTHERS in annotations.classes.ids:
        names[OTHERS] = "others"
    truth = with_names(annotations, names)
    return _with_covered_labels_ignored(with_regions(truth, np.array(truth.classes.ids) == _REGION))


def _with_covered_labels_ignored(truth: Annotations) -> Annotations:
    if truth.region is None:
        return truth

    def instances(marked: Bools) -> tuple[Ints, Instances]:
        rows = np.flatnonzero(marked)
        rows = rows[np.argsort(truth.image[rows], kind="stable")]
        return rows, Instances(truth.image[rows], truth.label[rows], Boxes(truth.xywh[rows]))

    is_sound = (truth.xywh[:, 2:] > 0).all(axis=1) & (np.abs(truth.xywh) < limits.COORDINATE).all(axis=1)
    (rows, labels), (_, regions) = instances(~truth.region & is_sound), instances(truth.region & is_sound)
    covered = rows[find_overlaps(labels, regions, _COVERED, Workers(1), np.ones(len(regions), bool)).first]
    if not len(covered):
        return truth
    difficult = np.zeros(len(truth), bool) if truth.difficult is None else truth.difficult.copy()
    difficult[covered] = True
    count = counted(len(np.unique(covered)), "label lies", "labels lie")
    return replace(truth, difficult=difficult).noting(f"As in VisDrone, {count} mostly in a region, ignored.")
