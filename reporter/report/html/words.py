"""How the pages word counts and thresholds."""

from typing import NamedTuple

from reporter.measure.evaluation import Evaluation
from reporter.numerals import decimal


def count(value: float) -> str:
    return f"{value:,.0f}"


def capitalised(text: str) -> str:
    """Only the first letter changes, as in "Mask IoU"."""
    return text[:1].upper() + text[1:]


def threshold(value: float | None) -> str:
    """A threshold: two decimals, or as many as the user gave."""
    return decimal(value, 2) if value is None or round(value, 2) == value else f"{value:g}"


class Thresholds(NamedTuple):
    iou: str
    """Such as "IoU 0.50", or "IoU 0.35 to 0.50" where classes differ."""
    confidence: str
    """Likewise."""
    own_ious: bool
    own_confidences: bool
    """Whether any class departs from the common setting."""


def thresholds_in_words(evaluation: Evaluation) -> Thresholds:
    def span(values: list[float]) -> str:
        return " to ".join(threshold(value) for value in sorted({min(values), max(values)}))

    common_iou, scored = evaluation.settings.iou, evaluation.dataset.predictions.has_confidence
    ious, confidences = evaluation.matching.iou.tolist(), evaluation.outcomes.thresholds.tolist()
    return Thresholds(
        f"{evaluation.dataset.objects.shapes.similarity_name} {span(ious or [common_iou])}",
        f"confidence {span(confidences or [evaluation.threshold])}" if scored else "any confidence",
        any(each != common_iou for each in ious),
        any(each != evaluation.threshold for each in confidences),
    )
