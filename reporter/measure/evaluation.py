"""One matching and every number that follows from it. All views read this, so they cannot disagree."""

from dataclasses import dataclass, replace

import numpy as np

from reporter.arrays import NONE, Bools, Floats, Ints, in_pieces
from reporter.config.settings import MatchingSettings
from reporter.data.dataset import Dataset
from reporter.match.criteria import IOU_STEPS, OWN_CRITERION
from reporter.match.matching import Matching, match
from reporter.measure.boundary import boundary_numbers
from reporter.measure.coco import cap_warnings, coco_numbers
from reporter.measure.counts import Counts, Status, count_by
from reporter.measure.precision import Curves, criterion_curves
from reporter.measure.sweep import sweep_thresholds
from reporter.measure.thresholds import common_threshold, confidence_thresholds, iou_thresholds
from reporter.workers import Workers


@dataclass(frozen=True)
class Outcomes:
    """What became of every object and prediction at one confidence threshold per class."""

    thresholds: Floats
    predictions: Ints
    """A `Status` per prediction."""
    objects: Ints
    """A `Status` per object."""
    by_class: Counts
    by_image: Counts

    @property
    def overall(self) -> Counts:
        return self.by_class.pooled()


@dataclass(frozen=True)
class Evaluation:
    """Without confidences every prediction counts, and every AP and COCO number is NaN."""

    dataset: Dataset
    settings: MatchingSettings
    matching: Matching
    threshold: float
    """The confidence threshold of the classes that have none of their own, with `best_f1` resolved."""
    outcomes: Outcomes
    """At the configured thresholds."""
    sweep: Counts
    """Shape (classes, `sweep.THRESHOLDS`)."""
    curves: Curves
    """At each class's own IoU."""
    ap: Floats
    """Per class, at its own IoU, over all its predictions."""
    ap_by_iou: Floats
    """Shape (`criteria.IOU_STEPS`, classes)."""
    coco: dict[str, float]
    """The numbers of the geometry's COCO table."""
    warnings: tuple[str, ...]
    """The data set's doubts and warnings, and those that only matching can tell."""


def evaluate_dataset(
    dataset: Dataset, settings: MatchingSettings, workers: Workers, overlap_floor: float | None = None
) -> Evaluation:
    """`overlap_floor` is `match`'s `floor`."""
    iou = iou_thresholds(settings, dataset.classes)
    matching = match(dataset, iou, settings.protocol, workers, overlap_floor)
    evaluation, coco = workers.both(
        lambda: _without_coco_numbers(dataset, settings, matching), lambda: _coco_numbers(dataset, matching)
    )
    if settings.boundary and dataset.predictions.has_confidence:
        coco |= boundary_numbers(dataset, workers)
    return replace(evaluation, coco=coco)


def _coco_numbers(dataset: Dataset, matching: Matching) -> dict[str, float]:
    if dataset.predictions.has_confidence:
        return coco_numbers(dataset, matching)
    return dict.fromkeys(dataset.objects.shapes.coco_table, np.nan)


def _without_coco_numbers(dataset: Dataset, settings: MatchingSettings, matching: Matching) -> Evaluation:
    curves, ap, ap_by_iou = own_precision(dataset, matching)
    sweep = sweep_thresholds(dataset, matching)
    warnings = [*(doubt.text for doubt in dataset.doubts), *dataset.warnings]
    if dataset.predictions.has_confidence:
        threshold = common_threshold(settings, sweep)
        thresholds = confidence_thresholds(settings, dataset.classes, sweep)
        warnings += cap_warnings(dataset, matching)
    else:
        threshold, thresholds = 0.0, np.zeros(len(dataset.classes))
    return Evaluation(
        dataset=dataset,
        settings=settings,
        matching=matching,
        threshold=threshold,
        outcomes=outcomes_at(dataset, matching, thresholds),
        sweep=sweep,
        curves=curves,
        ap=ap,
        ap_by_iou=ap_by_iou,
        coco={},
        warnings=tuple(warnings),
    )


def own_precision(dataset: Dataset, matching: Matching) -> tuple[Curves, Floats, Floats]:
    """An evaluation's `curves`, `ap` and `ap_by_iou`."""
    classes, objects = len(dataset.classes), dataset.objects
    totals = np.bincount(objects.label[objects.counted], minlength=classes)
    counts_as_fp = matching.checked_by_rank
    [curves] = criterion_curves(matching, range(OWN_CRITERION, OWN_CRITERION + 1), totals, counts_as_fp)
    if not dataset.predictions.has_confidence:
        return curves, np.full(classes, np.nan), np.full((len(IOU_STEPS), classes), np.nan)
    steps = criterion_curves(matching, matching.step_criteria, totals, counts_as_fp)
    ap_by_iou = np.array([step.average_precision(matching.protocol) for step in steps])
    return curves, curves.average_precision(matching.protocol), ap_by_iou


def outcomes_at(dataset: Dataset, matching: Matching, thresholds: Floats) -> Outcomes:
    """Applies one confidence threshold per class. A prediction at its threshold counts."""
    objects, predictions = dataset.objects, dataset.predictions

    def is_kept(piece: slice) -> Bools:
        return predictions.confidence[piece] >= thresholds.take(predictions.label[piece])

    kept = np.flatnonzero(in_pieces(is_kept, len(predictions)))
    true_positives = kept[matching.matched_object[kept] != NONE]
    prediction_status = np.full(len(predictions), Status.BELOW, np.int8)
    prediction_status[kept] = status_if_kept(matching, kept)
    object_status = np.where(objects.counted, Status.FN, Status.IGNORED).astype(np.int8)
    object_status[matching.matched_object[true_positives]] = Status.TP

    false_positives = kept[prediction_status[kept] == Status.FP]
    by_class = count_by(
        objects.label, object_status, predictions.label[false_positives], len(dataset.classes)
    )
    by_image = count_by(objects.image, object_status, predictions.image[false_positives], len(dataset.images))
    return Outcomes(thresholds, prediction_status, object_status, by_class, by_image)


def status_if_kept(matching: Matching, predictions: Ints) -> Ints:
    """The `Status` of each of these rows at any confidence threshold that it reaches."""
    if_unmatched = np.where(matching.ignored[predictions], np.int8(Status.IGNORED), np.int8(Status.FP))
    return np.where(matching.matched_object[predictions] != NONE, np.int8(Status.TP), if_unmatched)
