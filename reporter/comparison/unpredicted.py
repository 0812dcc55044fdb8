"""Classes that the baseline labels but never predicts. Its zero on them may hide a loss on the others."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from reporter.arrays import Bools
from reporter.comparison.bootstrap import Changes, overall_changes
from reporter.comparison.evaluated_run import EvaluatedRun, evaluate_run
from reporter.doubts import Doubt
from reporter.errors import examples
from reporter.numerals import METRIC_TITLES, decimal
from reporter.workers import Workers


def unpredicted_class_doubts(
    old: EvaluatedRun, new: EvaluatedRun, changes: Changes, workers: Workers
) -> Iterator[Doubt]:
    """The baseline may have been run with a class filter, or on labels that have gained a class since."""
    baseline = old.evaluation.dataset
    is_predicted = np.bincount(baseline.predictions.label, minlength=len(baseline.classes)) > 0
    is_unpredicted = ~is_predicted & (changes.class_images > 0)
    # Either of two equal models leaves out some rare classes, and scoring without one's would favour it.
    if not (is_unpredicted & (changes.class_direction > 0)).any():
        return
    metric = "map50_95" if old.is_scored and new.is_scored else "f1"
    old, new = (_without_classes(run, is_unpredicted, workers) for run in (old, new))
    others = overall_changes(old, new, workers)[metric]
    if others.direction < 0 and changes.overall[metric].delta > others.high:
        names = examples(baseline.classes[label] for label in np.flatnonzero(is_unpredicted).tolist())
        yield Doubt(
            "classes_not_predicted",
            f"The baseline has no prediction of {names}, which hides a loss: on the other classes, "
            f"{METRIC_TITLES[metric]} is {decimal(others.candidate)} against {decimal(others.baseline)}. "
            "Predict every class with the baseline, or run both with data.only_classes.",
        )


def _without_classes(run: EvaluatedRun, is_left_out: Bools, workers: Workers) -> EvaluatedRun:
    dataset = run.evaluation.dataset
    objects = dataset.objects.take(~is_left_out[dataset.objects.label])
    predictions = dataset.predictions.take(~is_left_out[dataset.predictions.label])
    narrowed = replace(dataset, objects=objects, predictions=predictions)
    return evaluate_run(narrowed, run.evaluation.settings, workers)
