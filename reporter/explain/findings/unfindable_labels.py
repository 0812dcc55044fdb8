"""Labels that no model could match: too small to see, or a second label on one object."""

from collections.abc import Iterator

import numpy as np

from reporter.explain.finding import Candidate
from reporter.explain.findings.evidence import Evidence
from reporter.explain.loss.edit import Edit
from reporter.geometry.boxes import iou
from reporter.measure.counts import Status
from reporter.numerals import counted

_TINY_SIDE, _THIN_SIDE = 4, 1  # pixels
_FEWEST, _NEARLY_ALL, _SAME_BOX = 5, 0.9, 0.85


def find(run: Evidence) -> Iterator[Candidate]:
    yield from _too_small(run)
    yield from _repeated(run)


def _too_small(run: Evidence) -> Iterator[Candidate]:
    dataset = run.dataset
    objects, (width, height) = dataset.objects, dataset.objects.xywh[:, 2:].T
    is_tiny = (width * height <= _TINY_SIDE**2) | (np.minimum(width, height) <= _THIN_SIDE)
    rows = np.flatnonzero(is_tiny & objects.counted & ~dataset.images.fractional[objects.image])
    missed = rows[run.missed[rows]]
    if len(missed) < max(_FEWEST, _NEARLY_ALL * len(rows)):
        return
    text = (
        f"{counted(len(rows), 'label')} are no larger than {_TINY_SIDE} by {_TINY_SIDE} px, or at most "
        f"{_THIN_SIDE} px thin, and {'all' if len(missed) == len(rows) else f'{len(missed):,}'} are missed."
    )
    advice = "Delete them or mark them as ignored. If the images were shrunk, go back to the originals."
    evidence = {"problem": "degenerate", "objects": len(rows), "missed": len(missed)}
    yield Candidate(
        "labels", [], "Some labels are too small to see", text, advice, evidence, Edit(left_out=rows), missed
    )


def _repeated(run: Evidence) -> Iterator[Candidate]:
    evaluation, objects = run.evaluation, run.dataset.objects
    pairs = evaluation.matching.overlaps
    pairs = pairs.take(pairs.iou >= evaluation.matching.iou.min(initial=1))
    pairs = pairs.take(run.missed[pairs.second] & (evaluation.outcomes.predictions[pairs.first] == Status.TP))
    found = evaluation.matching.matched_object[pairs.first]
    is_repeat = iou(objects.xywh[pairs.second], objects.xywh[found]) >= _SAME_BOX
    rows, first = np.unique(pairs.second[is_repeat], return_index=True)
    if len(rows) < _FEWEST:
        return
    other_class = int(np.count_nonzero(objects.label[rows] != objects.label[found[is_repeat][first]]))
    text = (
        f"{counted(len(rows), 'missed label')} have nearly the same {run.shape} as a label that was found"
        + (f", {other_class:,} of them under another class." if other_class else ".")
    )
    advice = "Keep one label for each object. Repeats often come from merging two label files."
    evidence = {"problem": "inconsistent", "repeated": len(rows), "other_class": other_class}
    yield Candidate(
        "labels", [], "Some objects are labelled twice", text, advice, evidence, Edit(left_out=rows), rows
    )
