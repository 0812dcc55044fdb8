"""Which confidence threshold to deploy."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from reporter.arrays import Floats, distinct
from reporter.config.settings import TargetSettings
from reporter.config.yaml_text import yaml_scalar
from reporter.explain.loss.trials import try_own_thresholds
from reporter.measure.evaluation import Evaluation
from reporter.measure.sweep import THRESHOLDS, best_f1, threshold_step
from reporter.numerals import decimal, signed

TABLE_THRESHOLDS = (0.2, 0.4, 0.6, 0.8)
_NEARLY = 0.05  # the last few points of recall or precision cost the other measure dearly
_FEWEST_OBJECTS, _FEWEST_IMAGES, _LEAST_CLASS_GAIN = 50, 10, 0.02


@dataclass(frozen=True)
class Recommendation:
    """One threshold for all classes. It lies on a step of 0.01."""

    goal: str
    """best_f1, recall_first or precision_first."""
    title: str
    target: float | None
    highest: float
    """The most that any threshold gives of the measure that comes first."""
    confidence: float
    precision: float
    recall: float
    f1: float
    fn_per_image: float
    fp_per_image: float

    @property
    def reached(self) -> bool:
        return self.target is None or self.highest >= self.target

    @property
    def text(self) -> str:
        measure, lead = self.goal.removesuffix("_first"), ""
        if not self.reached:
            lead = f"No threshold reaches {self.target:.12g} {measure}: "
            lead += f"the most is {decimal(self.highest)}. "
        return (
            f"{lead}A confidence threshold of {self.confidence:.2f} gives precision "
            f"{decimal(self.precision, 2)} and recall {decimal(self.recall, 2)}, with "
            f"{decimal(self.fn_per_image, 2)} misses and {decimal(self.fp_per_image, 2)} false alarms "
            "per image."
        )

    @property
    def yaml(self) -> str:
        return f"matching:\n  confidence: {self.confidence:.2f}\n"


@dataclass(frozen=True)
class ThresholdAdvice:
    recommendations: Sequence[Recommendation]
    """Best F1, recall first, precision first."""
    per_class: Mapping[str, float]
    """Only for classes with the data to show that a threshold of their own beats the best common one."""
    text: str
    """What the configured threshold's precision and recall call for."""

    @property
    def best(self) -> Recommendation:
        return self.recommendations[0]

    @property
    def per_class_yaml(self) -> str:
        """The best common threshold with the classes' own. Empty if no class has one."""
        lines = [
            f"    {yaml_scalar(name)}: {{confidence: {threshold:.2f}}}\n"
            for name, threshold in self.per_class.items()
        ]
        return f"{self.best.yaml}  per_class:\n{''.join(lines)}" if lines else ""


def advise_thresholds(evaluation: Evaluation, targets: TargetSettings) -> ThresholdAdvice | None:
    """None without confidences, or if no threshold finds anything."""
    pooled = evaluation.sweep.pooled()
    best_threshold = best_f1(pooled)[1]
    if not evaluation.dataset.predictions.has_confidence or np.isnan(best_threshold):
        return None

    f1 = np.nan_to_num(pooled.f1)

    def recommend(goal: str, title: str, measure: Floats, target: float | None) -> Recommendation:
        step, highest = _best_reaching(f1, measure, target or 0), float(measure.max())
        counts, images = pooled[step], len(evaluation.dataset.images)
        return Recommendation(
            goal,
            title,
            target,
            highest,
            confidence=float(THRESHOLDS[step]),
            precision=float(counts.precision),
            recall=float(counts.recall),
            f1=float(counts.f1),
            fn_per_image=float(counts.fn / images),
            fp_per_image=float(counts.fp / images),
        )

    best = int(threshold_step(np.atleast_1d(best_threshold))[0])
    # A precision that rests on a handful of boxes promises nothing.
    precision = np.where(pooled.tp >= min(10, pooled.tp[best]), pooled.precision, 0)
    by_f1 = recommend("best_f1", "Best F1", f1, None)
    by_recall = recommend("recall_first", "Recall first", pooled.recall, targets.recall)
    by_precision = recommend("precision_first", "Precision first", precision, targets.precision)
    text = _advice(evaluation, by_recall, by_precision, targets)
    if not ((pooled.recall >= targets.recall) & (precision >= targets.precision)).any():
        text += " No one threshold for all classes meets both targets."
    per_class = _class_thresholds(evaluation, best)
    labels = np.array([evaluation.dataset.classes.index(name) for name in per_class])
    gain = try_own_thresholds(evaluation, labels).gain.f1 if per_class else 0
    if gain > 0:
        text += (
            f" Thresholds per class change the best F1 by {signed(gain)} on images that did not choose them."
        )
    return ThresholdAdvice([by_f1, by_recall, by_precision], per_class if gain > 0 else {}, text)


def _best_reaching(f1: Floats, measure: Floats, target: float) -> int:
    """The last step with the best F1 where `measure` meets the target, or else is nearly at its highest."""
    allowed = measure >= (target if measure.max() >= target else measure.max() - _NEARLY)
    return len(THRESHOLDS) - 1 - int(np.where(allowed, f1, -1)[::-1].argmax())


def _class_thresholds(evaluation: Evaluation, common: int) -> dict[str, float]:
    dataset, sweep = evaluation.dataset, evaluation.sweep
    labels = np.flatnonzero(evaluation.outcomes.by_class.objects >= _FEWEST_OBJECTS)
    f1, threshold = best_f1(sweep[labels])
    own, shared = sweep[labels, threshold_step(np.nan_to_num(threshold))], sweep[labels, common]
    # A box between the two thresholds helps F1 if it is right with a chance above F1 / 2. The boxes there
    # must depart from that by three standard errors, as the best of many thresholds always gains a little.
    right, even = own.tp - shared.tp, shared.f1 / 2
    boxes = right + own.fp - shared.fp
    sure = np.abs(right - even * boxes) > 3 * np.sqrt(np.abs(boxes) * even * (1 - even))
    chosen = sure & (f1 - shared.f1 >= _LEAST_CLASS_GAIN)
    image, label = dataset.objects.image, dataset.objects.label
    return {
        dataset.classes[each]: own_threshold
        for each, own_threshold in zip(labels[chosen].tolist(), threshold[chosen].tolist(), strict=True)
        if len(distinct(image[label == each])) >= _FEWEST_IMAGES
    }


def _advice(
    evaluation: Evaluation, by_recall: Recommendation, by_precision: Recommendation, targets: TargetSettings
) -> str:
    def move_to(advised: Recommendation) -> str:
        if not advised.reached:
            return ""
        if (evaluation.outcomes.thresholds != evaluation.threshold).any():
            return f"give all classes a threshold of {advised.confidence:.2f}, or "
        # Precision may well fall among the few most confident predictions.
        verb = "raise" if advised.confidence > evaluation.threshold else "lower"
        return f"{verb} the threshold to {advised.confidence:.2f}, or "

    sentences, now = [], evaluation.outcomes.overall
    if now.precision < targets.precision:
        sentences.append(
            f"Precision is {decimal(float(now.precision))}, short of its target of {targets.precision:.12g}: "
            f"{move_to(by_precision)}train on the images with false alarms as hard negatives."
        )
    if now.recall < targets.recall:
        sentences.append(
            f"Recall is {decimal(float(now.recall))}, short of its target of {targets.recall:.12g}: "
            f"{move_to(by_recall)}add training data like the missed objects."
        )
    return " ".join(sentences) or "Precision and recall both meet their targets at the configured threshold."
