"""Tells which classes have more false alarms of some type than a sound model would."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np

from reporter.arrays import NONE, Bools, Floats, Ints, highest_first, ratio
from reporter.explain.errors import ErrorType
from reporter.explain.finding import quoted
from reporter.explain.findings.evidence import Evidence
from reporter.explain.findings.naming import in_a_sentence
from reporter.numerals import listed, percent

_MOST_NAMED = 3
# Shares of a class's boxes: the first is too much if the other classes have half of it, the second always.
_FLOORS = {
    ErrorType.LOCALIZATION: (0.04, 0.07),
    ErrorType.DUPLICATE: (0.02, 0.04),
    ErrorType.BACKGROUND: (0.03, 0.1),
}
_LEAST_SHARE_OF_ERRORS = 0.01
_CHANCE, _FEWEST_PIECES = 0.025, 4


@dataclass(frozen=True)
class AffectedClasses:
    """The false alarms of one type that a finding is about."""

    rows: Ints
    """Most confident first."""
    classes: list[str]
    subject: str
    """Such as "945 of 3,500 boxes (27%)"."""
    commonest: str
    """Where it holds for all classes, a sentence that names the commonest."""
    evidence: dict[str, Any]

    def title(self, words: str) -> str:
        return words if self.commonest else f"{words}: {', '.join(self.classes)}"


def affected_by(run: Evidence, error: ErrorType) -> AffectedClasses | None:
    """Among the open false alarms, less those that misname a neighbour of another class."""
    alarms, names, counts = run.alarms, run.dataset.classes, run.evaluation.outcomes.by_class
    unpaired = run.errors.confusion.mistaken_object[alarms.rows] == NONE
    chosen = unpaired & run.are_of_type(error) & run.open_predictions[alarms.rows]
    label, boxes = alarms.boxes.label, counts.tp + counts.fp
    count = np.bincount(label[chosen], minlength=len(names))
    affected = _affected(run, count, boxes, alarms.pieces(chosen, label, len(names)), *_FLOORS[error])
    total = int(count[affected].sum())
    if not total:
        return None
    share, general = total / int(boxes[affected].sum()), len(names) > 1 and bool(affected.all())
    # Unless it holds for all, the sentence counts the boxes of the classes that it names.
    named = np.flatnonzero(count > share / 2 * boxes if general else affected)
    by_class = {names[n]: int(count[n]) for n in highest_first(named, count)[:_MOST_NAMED].tolist()}

    some = f"{total:,} of {boxes[affected].sum():,}"
    subject, commonest = f"{some} {run.shapes} ({percent(share)})", ""
    if general:
        parts = [f"{quoted(name)} ({number:,})" for name, number in by_class.items()]
        commonest = f" The commonest {'are' if len(parts) > 1 else 'is'} {listed(parts)}."
    elif others := int(boxes[~affected].sum()):
        contrast = f"{percent(share)}, against {percent(count[~affected].sum() / others)} in other classes"
        subject = f"{some} {in_a_sentence(list(by_class))} {run.shapes} ({contrast})"
    evidence = {"false_alarms": total, "share": share, "all_classes": general, "by_class": by_class}
    rows = alarms.by_confidence(chosen & affected[label])
    return AffectedClasses(rows, list(by_class), subject, commonest, evidence)


def _affected(run: Evidence, count: Ints, boxes: Ints, pieces: Ints, low: float, high: float) -> Bools:
    """The few classes that stand out, or all if the rest have too many as well."""
    twice_others = 2 * np.nan_to_num(ratio(count.sum() - count, boxes.sum() - boxes), nan=1)
    far_worse = are_too_many(run, count, boxes, pieces, twice_others.clip(low))
    if far_worse.sum() <= _MOST_NAMED and count[far_worse].sum() >= 0.4 * count.sum():
        return far_worse
    worse = are_too_many(run, count, boxes, pieces, twice_others.clip(low, high))
    least_alike = max(high, float(ratio(count[worse].sum(), boxes[worse].sum())) / 2)
    count, boxes, pieces = (np.array([each[~worse].sum()]) for each in (count, boxes, pieces))
    # Classes are not singled out for having more evidence, where the rest do about as badly.
    everywhere = are_too_many(run, count, boxes, pieces, high) | (worse.any() & (count > least_alike * boxes))
    affected: Bools = worse | everywhere | (worse.sum() > _MOST_NAMED)
    return affected


def are_too_many(run: Evidence, count: Ints, trials: Ints, pieces: Ints, floor: Floats | float) -> Bools:
    """Surely above the floor, and enough of the run's errors to matter."""
    overall = run.evaluation.outcomes.overall
    is_costly: Bools = count >= _LEAST_SHARE_OF_ERRORS * (overall.fp + overall.fn)
    return is_costly & surely_above(count, trials, pieces, floor)


def surely_above(count: Ints, trials: Ints, pieces: Ints, floor: Floats | float) -> Bools:
    """Whether each share is above its floor, given its pieces of evidence and how many are asked about."""
    bar = -NormalDist().inv_cdf(_CHANCE / max(1, int(np.count_nonzero(count))))
    share, floor = (np.clip(each, 1e-9, 1 - 1e-9) for each in (ratio(count, trials), floor))
    divergence = share * np.log(share / floor) + (1 - share) * np.log((1 - share) / (1 - floor))
    sure: Bools = (share > floor) & (2 * pieces / share * divergence > bar**2) & (pieces >= _FEWEST_PIECES)
    return sure
