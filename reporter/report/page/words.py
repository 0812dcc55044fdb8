"""What the pages call things."""

from typing import NamedTuple

from reporter.explain.errors import ErrorType, MissReason
from reporter.measure.evaluation import Evaluation
from reporter.numerals import decimal

ERROR_TYPES = {
    ErrorType.WRONG_CLASS: ("Wrong class", "The box fits an object of another class."),
    ErrorType.LOCALIZATION: ("Loose box", "The class is right, but the box overlaps too little."),
    ErrorType.CLASS_AND_LOCALIZATION: ("Wrong class and loose", "The box grazes an object of another class."),
    ErrorType.DUPLICATE: ("Duplicate", "A more confident box already found this object."),
    ErrorType.BACKGROUND: ("Background", "The box is on nothing that is labelled."),
    ErrorType.MISSED: ("Missed", "No wrong-class or loose box accounts for it."),
}
MISS_REASONS = {
    MissReason.WRONG_CLASS: ("Given another class", "A box fits it, under another name."),
    MissReason.BELOW_CUT: ("Found below the cut", "The right box is there, with too little confidence."),
    MissReason.MERGED: ("Merged with a neighbour", "One box covers it and another object."),
    MissReason.LOOSE_BOX: ("Boxed loosely", "A box of its class overlaps it too little."),
    MissReason.NOT_SEEN: ("Not seen", "None of the above: the model passed it over."),
}


def count(value: float) -> str:
    return f"{value:,.0f}"


def cut(value: float | None) -> str:
    """A threshold: two decimals, or as many as the user gave."""
    return decimal(value, 2) if value is None or round(value, 2) == value else f"{value:g}"


class Thresholds(NamedTuple):
    iou: str
    """Such as "IoU 0.50", or "IoU 0.35 to 0.50" where classes differ."""
    confidence: str
    """Likewise."""
    own_ious: bool
    own_cuts: bool
    """Whether any class departs from the common setting."""


def thresholds_in_words(evaluation: Evaluation) -> Thresholds:
    def span(values: list[float]) -> str:
        return " to ".join(cut(value) for value in sorted({min(values), max(values)}))

    common_iou, scored = evaluation.settings.iou, evaluation.dataset.predictions.has_confidence
    ious, cuts = evaluation.matching.iou.tolist(), evaluation.verdicts.cuts.tolist()
    return Thresholds(
        f"IoU {span(ious or [common_iou])}",
        f"confidence {span(cuts or [evaluation.cut])}" if scored else "any confidence",
        any(each != common_iou for each in ious),
        any(each != evaluation.cut for each in cuts),
    )
