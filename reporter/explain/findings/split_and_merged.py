"""One object predicted as several masks, or several objects as one."""

from collections.abc import Iterator

import numpy as np

from reporter.arrays import Bools, Floats, Ints, descending_order, distinct, is_run_start
from reporter.explain.errors import MissReason
from reporter.explain.finding import Candidate
from reporter.explain.findings.evidence import Evidence
from reporter.explain.findings.naming import commonest_first, titled
from reporter.geometry.masks.column import Masks
from reporter.geometry.overlaps import Overlaps
from reporter.geometry.shapes import Shapes
from reporter.measure.counts import Status
from reporter.numerals import counted

_INSIDE = 0.7
"""The share of a piece that must lie in the whole."""
_APART = 0.3
"""At most this share of a piece lies in the largest one. More makes it a duplicate."""
_FEWEST = 5
_MOSTLY = 0.6


def find(run: Evidence) -> Iterator[Candidate]:
    objects, predictions = run.dataset.objects, run.dataset.predictions
    if not isinstance(objects.shapes, Masks):
        return
    pairs, status = run.evaluation.matching.overlaps, run.evaluation.outcomes.predictions
    is_counted = (status == Status.TP) | (status == Status.FP)
    pairs = pairs.take((is_counted & run.open_predictions)[pairs.first])
    is_same_class = predictions.label[pairs.first] == objects.label[pairs.second]
    pairs = pairs.take(is_same_class & (objects.counted & run.open_objects)[pairs.second])
    predicted, labelled = predictions.shapes.areas()[pairs.first], objects.shapes.areas()[pairs.second]
    shared = pairs.iou * (predicted + labelled) / (1 + pairs.iou)
    of_objects = _are_pieces(pairs.second, pairs.first, predictions.shapes, shared / predicted, pairs.iou)
    of_masks = _are_pieces(pairs.first, pairs.second, objects.shapes, shared / labelled, pairs.iou)
    yield from _split(run, pairs.take(of_objects))
    yield from _merged(run, pairs.take(of_masks))


def _are_pieces(whole: Ints, piece: Ints, shapes: Shapes, share_inside: Floats, iou: Floats) -> Bools:
    """Marks the pairs in which the piece is one of several that lie side by side in the whole."""
    rows = np.flatnonzero(share_inside >= _INSIDE)
    rows = rows[descending_order(whole[rows], iou[rows])]
    is_largest = is_run_start(whole[rows])
    largest, others = rows[is_largest][np.cumsum(is_largest) - 1][~is_largest], rows[~is_largest]
    # With the largest taken for a crowd, the similarity is the share of the other that lies in it.
    is_apart = shapes.similarity(piece[others], shapes, piece[largest], np.ones(len(others), bool)) <= _APART
    return np.isin(np.arange(len(whole)), [largest[is_apart], others[is_apart]])


def _split(run: Evidence, pairs: Overlaps) -> Iterator[Candidate]:
    pairs = pairs.take(run.false_alarm[pairs.first])
    split, pieces = distinct(pairs.second), distinct(pairs.first)
    if len(split) < _FEWEST:
        return
    missed, names = split[run.missed[split]], _classes(run, split)
    text = (
        f"{counted(len(split), 'object is', 'objects are')} predicted as several masks side by side. The "
        f"pieces are {counted(len(pieces), 'false alarm')}, and leave {len(missed):,} of the objects missed."
    )
    advice = (
        "Join masks of one class that touch, and check that the training labels give an object in "
        "several parts one label. If images are tiled, merge the masks across tiles."
    )
    evidence = {"objects": len(split), "false_alarms": len(pieces), "missed": len(missed)}
    edit, title = run.remedies.tighten(pairs.first, pairs.second), titled("Objects are split", names)
    yield Candidate("split_masks", names, title, text, advice, evidence, edit, missed, pieces)


def _merged(run: Evidence, pairs: Overlaps) -> Iterator[Candidate]:
    pairs = pairs.take(run.missed[pairs.second])
    missed, merging = distinct(pairs.second), distinct(pairs.first)
    if len(merging) < _FEWEST:
        return
    # The pictures of those whose own reason is the merging show the mask that covers them.
    size = run.dataset.objects.shapes.areas()[missed]
    missed = missed[np.lexsort((-size, run.errors.reason[missed] != MissReason.MERGED))]
    wrong, names = merging[run.false_alarm[merging]], _classes(run, missed)
    text = (
        f"{len(merging):,} masks each cover several objects of their class. That leaves "
        f"{counted(len(missed), 'object')} missed, and makes {counted(len(wrong), 'false alarm')}."
    )
    advice = (
        "Check that touching objects have a label each in the training set, and add more of them. A higher "
        "IoU for NMS keeps neighbours that suppress each other."
    )
    evidence = {"masks": len(merging), "false_alarms": len(wrong), "missed": len(missed)}
    edit = run.remedies.find(missed) + run.remedies.remove(wrong)
    title = titled("Neighbours are merged", names)
    yield Candidate("merged_masks", names, title, text, advice, evidence, edit, missed, wrong)


def _classes(run: Evidence, objects: Ints) -> list[str]:
    """The class that most of these have, unless most of all objects have it too."""
    label = run.dataset.objects.label
    return run.names(np.setdiff1d(commonest_first(label[objects], _MOSTLY), commonest_first(label, _MOSTLY)))
