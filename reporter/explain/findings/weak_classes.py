"""Classes that are never predicted, only unsure, or found far less often than others of their size."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from reporter.arrays import NONE, Bools, Floats, Ints, distinct, highest_first, occurrences, ratio
from reporter.explain.conditions.condition import bin_of
from reporter.explain.finding import Candidate, quoted
from reporter.explain.findings.affected_classes import surely_above
from reporter.explain.findings.evidence import Evidence
from reporter.explain.findings.naming import in_a_sentence, titled
from reporter.explain.loss.trials import try_own_thresholds
from reporter.explain.quantiles import quantiles_of
from reporter.numerals import percent, some_of

_FEWEST_OBJECTS, _SIZE_BINS, _PRIOR_OBJECTS = 10, 8, 5
_FEWEST_FINDABLE = 5  # at the rate of other classes' objects of the same sizes
# The odds of a miss against other classes', and the gap in recall.
_FAR_WEAKER, _WEAKER = (4, 0.25), (2, 0.15)
_UNSURE_AP = 0.5  # of the others' AP: the class's boxes are in good order, and only too low
_MOST_THRESHOLDS = 6
_ADVICE = "Check such labels in the training split, then add more, and more varied, examples."


@dataclass(frozen=True)
class _Misses:
    """Per class, among the objects that are still open."""

    objects: Ints
    missed: Ints
    pieces: Ints
    """Of evidence: the images with a miss, or in a video the tracks."""
    usual: Floats
    """The miss rate of other classes' objects of the same sizes."""

    def worse_by(self, odds: float, gap: float) -> Bools:
        floor = np.maximum(odds * self.usual / (1 + (odds - 1) * self.usual), self.usual + gap)
        is_sure = surely_above(self.missed, self.objects, self.pieces, self.usual)
        worse: Bools = (
            is_sure & (self.objects >= _FEWEST_OBJECTS) & (ratio(self.missed, self.objects) >= floor)
        )
        return worse

    def most_first(self, classes: Bools) -> Ints:
        return highest_first(np.flatnonzero(classes), self.missed)


def never_predicted(run: Evidence) -> Iterator[Candidate]:
    evaluation, counts = run.evaluation, run.evaluation.outcomes.by_class
    boxes, swaps = np.diff(evaluation.matching.ranking.class_starts), run.open_swaps()
    dead = (evaluation.sweep.tp[:, 0] == 0) & (counts.fp == 0)
    if not dead.any() or not counts.tp.any():
        return
    misses = _misses(run)
    findable = misses.objects * (1 - misses.usual)
    is_absent = (boxes == 0) & (misses.objects >= _FEWEST_OBJECTS) & (findable >= _FEWEST_FINDABLE)
    # One that is seen about as often as others, but under another name, is a case of confusion.
    renamed = np.bincount(swaps.true, minlength=len(boxes))
    dead &= (misses.worse_by(1, 0.2) | is_absent) & (2 * renamed < findable)
    if not dead.any():
        return
    labels = misses.most_first(dead)
    names, verb = run.names(labels), "predicted" if not boxes[dead].any() else "found"
    text = (
        f"{in_a_sentence(names)} {'is' if len(names) == 1 else 'are'} never {verb}, at any saved confidence: "
        f"all {counts.objects[dead].sum():,} objects are missed."
    )
    if run.splits is not None:
        text += f" The training split has {run.splits.train.objects[dead].sum():,} such labels."
    advice = (
        "Check that the model has an output for it (the number of classes, and whether ids start at 0 or 1), "
        "that it was in the training data, and that no filter drops it."
    )
    title = titled(f"{'A class is' if len(names) == 1 else 'Classes are'} never {verb}", names)
    yield _candidate(run, misses, labels, (title, text, advice), {"problem": "never_predicted"})


def far_weaker(run: Evidence) -> Iterator[Candidate]:
    misses = _misses(run)
    weak, ap = misses.worse_by(*_FAR_WEAKER), np.nan_to_num(run.evaluation.ap)
    others = run.evaluation.outcomes.by_class.objects * ~weak
    unsure = misses.worse_by(*_WEAKER) & (ratio(misses.missed, misses.objects) > 1 - (1 - misses.usual) / 3)
    unsure &= ap > _UNSURE_AP * ratio(ap @ others, others.sum())
    yield from _weak(run, misses, unsure, unsure=True)
    yield from _weak(run, misses, weak & ~unsure)


def weaker(run: Evidence) -> Iterator[Candidate]:
    misses, counts = _misses(run), run.evaluation.outcomes.by_class
    yield from _weak(run, misses, misses.worse_by(*_WEAKER) & (counts.recall < counts.pooled().recall))


def _weak(run: Evidence, misses: _Misses, classes: Bools, unsure: bool = False) -> Iterator[Candidate]:
    if not classes.any():
        return
    labels, counts = misses.most_first(classes), run.evaluation.outcomes.by_class
    names = run.names(labels)
    objects, found = misses.objects[labels], (misses.objects - misses.missed)[labels]
    parts = [f"{found[n]:,} of {objects[n]:,} {quoted(name)}" for n, name in enumerate(names)]
    recall = float(found.sum() / objects.sum())
    others = 1 - float(np.average(misses.usual[labels], weights=objects))
    is_whole = (objects == counts.objects[labels]).all()
    text = (
        f"{'The' if is_whole else 'Misses with another cause aside, the'} model finds {some_of(parts)} "
        f"({percent(recall)}), against {percent(others)} of other classes' objects of that size."
    )
    advice = _ADVICE
    evidence = {"problem": "unsure" if unsure else "weak", "recall": recall, "other_recall": others}
    rows = run.open_misses()
    rows = rows[run.evaluation.matching.matched_prediction[rows] != NONE]
    below = occurrences(labels, run.dataset.objects.label[rows])
    if 2 * below.sum() > misses.missed[labels].sum():
        text += f" {below.sum():,} more are found below the threshold."
        trial = try_own_thresholds(run.evaluation, labels[below > 0][:_MOST_THRESHOLDS])
        advice, evidence = trial.advice + advice, evidence | trial.evidence
    weak = "A weak class" if len(names) == 1 else "Weak classes"
    title = titled("Found, but with too little confidence" if unsure else weak, names)
    yield _candidate(run, misses, labels, (title, text, advice), evidence)


def _candidate(
    run: Evidence, misses: _Misses, labels: Ints, words: tuple[str, str, str], evidence: dict[str, Any]
) -> Candidate:
    objects, rows = run.dataset.objects, run.open_misses()
    rows = highest_first(rows[np.isin(objects.label[rows], labels)], objects.area)
    excess = (misses.missed - misses.usual * misses.objects)[labels].sum()
    edit = run.remedies.find(rows, excess / len(rows))
    evidence, is_plain = {**evidence, "missed": len(rows)}, evidence["problem"] != "weak"
    return Candidate("class", run.names(labels), *words, evidence, edit, rows, is_plain=is_plain)


def _misses(run: Evidence) -> _Misses:
    objects, classes = run.dataset.objects, len(run.dataset.classes)
    rows = np.flatnonzero(objects.counted & run.open_objects)
    label, missed = objects.label[rows].astype(np.int64), run.missed[rows]
    area = np.nan_to_num(objects.area[rows])
    # Sorting first is quicker than the seven partitions of `quantile`.
    edges = quantiles_of(area, np.arange(1, _SIZE_BINS) / _SIZE_BINS) if len(rows) else area
    cell = label * _SIZE_BINS + bin_of(area, np.nextafter(edges, np.inf).tolist())
    total, lost = (
        np.bincount(each, minlength=classes * _SIZE_BINS).reshape(classes, -1)
        for each in (cell, cell[missed])
    )
    other_total, other_lost = total.sum(axis=0) - total, lost.sum(axis=0) - lost
    # Where other classes have few objects of some size, their rate over all sizes stands in.
    overall = ratio(other_lost.sum(axis=1), other_total.sum(axis=1))[:, None]
    by_size = (other_lost + _PRIOR_OBJECTS * overall) / (other_total + _PRIOR_OBJECTS)
    usual = ratio((by_size * total).sum(axis=1), total.sum(axis=1))
    unit = run.miss_search.groups.always[-1][run.open_objects[run.miss_search.rows]]
    with_miss = distinct(label[missed] << 32 | unit[missed]) >> 32
    return _Misses(total.sum(axis=1), lost.sum(axis=1), np.bincount(with_miss, minlength=classes), usual)
