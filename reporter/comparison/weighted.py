"""A run's numbers under weights on its images. The last axis of every array is the resample."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from reporter.arrays import Bools, Floats, ratio
from reporter.comparison.evaluated_run import EvaluatedRun
from reporter.comparison.groups import ObjectGroup, members
from reporter.comparison.intervals import defined_mean
from reporter.comparison.weighted_ap import WeightedAp
from reporter.comparison.weighted_coco import WeightedCoco
from reporter.data.dataset import Dataset
from reporter.explain.errors import ErrorType
from reporter.measure.counts import Counts, Status
from reporter.measure.evaluation import Evaluation, Outcomes
from reporter.measure.resamples import Units

Numbers = dict[tuple[str, str], Floats]
"""By section and metric, of shape (the section's rows, resamples)."""

TALLIES = ("tp", "fp", "fn")
_COUNTS = (*TALLIES, "precision", "recall", "f1")
_HEADLINE = (*_COUNTS, "fp_per_image", "fn_per_image", "map", "map50", "map50_95")
NAMES = {
    "overall": (*_HEADLINE, "best_f1"),
    "subsets": _HEADLINE,
    "classes": (*_COUNTS, "best_f1", "ap", "ap50", "ap50_95"),
    "slices": ("recall",),
    "errors": ("count",),
}
"""The metrics of each section that summary.json has too."""


class WeightedRun:
    """Every count is a sparse matrix times the weights, so a resample needs no matching."""

    def __init__(
        self,
        run: EvaluatedRun,
        units: Units,
        slices: Sequence[ObjectGroup],
        causes: Sequence[ObjectGroup],
        subsets: Sequence[tuple[Evaluation, Bools]] = (),
        coco: str | None = None,
    ) -> None:
        """`subsets` has each one's evaluation and images. `coco` is one of COCO's numbers to add."""
        self._run, self._units, self._dataset = run, units, run.evaluation.dataset
        self._whole = _Headline(run.evaluation, np.ones(len(self._dataset.images), bool), units)
        self._subsets = [_Headline(evaluation, images, units) for evaluation, images in subsets]
        self._best = [
            _count_counters(self._dataset, each, units) for each in (run.at_best, run.at_class_best)
        ]
        self._errors = self._error_counter()
        self._slices, self._causes = self._recall_counters(slices), self._recall_counters(causes)
        table = self._dataset.objects.shapes.coco_table
        self._coco = {coco: WeightedCoco(run.evaluation, table[coco], units)} if coco else {}

    def as_measured(self) -> Numbers:
        """With each image once. AP is the engine's own, to the last bit."""
        coco = {("coco", key): np.array([[self._run.evaluation.coco[key]]]) for key in self._coco}
        return self._numbers(np.ones((self._units.count, 1), np.float32), is_measured=True) | coco

    def __call__(self, weights: Floats) -> Numbers:
        coco = {("coco", key): _class_mean(number(weights)) for key, number in self._coco.items()}
        return self._numbers(weights, is_measured=False) | coco

    def _numbers(self, weights: Floats, is_measured: bool) -> Numbers:
        overall, classes = self._whole(weights, is_measured)
        subsets = [subset(weights, is_measured)[0] for subset in self._subsets]
        at_best, at_class_best = (Counts(*_weigh(counters, weights)) for counters in self._best)
        best, no_rows = at_best.pooled()[None], np.empty((0, weights.shape[1]))
        found, objects = _weigh(self._causes, weights)
        recall_of_rest = ratio(overall["tp"] - found, best.objects - objects)
        # Without confidences there is no best threshold.
        defined = 1 if self._run.is_scored else np.nan
        return {
            **{("overall", key): values for key, values in overall.items()},
            ("overall", "best_f1"): np.where(best.objects > 0, best.f1 * defined, np.nan),
            **{("at_best_threshold", key): getattr(best, key) * defined for key in _COUNTS},
            **{("subsets", key): np.vstack([no_rows, *(each[key] for each in subsets)]) for key in overall},
            **{("classes", key): values for key, values in classes.items()},
            ("classes", "best_f1"): np.where(at_class_best.objects > 0, at_class_best.f1 * defined, np.nan),
            ("errors", "count"): _weigh([self._errors], weights)[0],
            ("slices", "recall"): ratio(*_weigh(self._slices, weights)),
            ("causes", "recall"): ratio(found, objects),
            ("causes", "recall_over_rest"): ratio(found, objects) - recall_of_rest,
        }

    def _error_counter(self) -> Any:
        errors, wrong = self._run.errors, self._run.evaluation.outcomes.predictions == Status.FP
        missed = self._dataset.objects.image[errors.unexplained]
        kind = np.concatenate([errors.type[wrong], np.full(len(missed), ErrorType.MISSED)])
        image = np.concatenate([self._dataset.predictions.image[wrong], missed])
        return self._units.counter(kind, image, len(ErrorType))

    def _recall_counters(self, groups: Sequence[ObjectGroup]) -> list[Any]:
        """Of each group's found objects, and of all its objects."""
        group, rows = members(groups)
        image = self._dataset.objects.image[rows]
        found = self._run.evaluation.outcomes.objects[rows] == Status.TP
        return [self._units.counter(group, image, len(groups), amount) for amount in (found, None)]


class _Headline:
    """The counts and APs of a run or of a subset: of all classes together, and of each."""

    def __init__(self, evaluation: Evaluation, images: Bools, units: Units) -> None:
        rows, self._evaluation = np.flatnonzero(images), evaluation
        self._images = units.counter(np.zeros_like(rows), rows, 1)
        self._counts = _count_counters(evaluation.dataset, evaluation.outcomes, units)
        self._ap = WeightedAp(evaluation, units) if evaluation.dataset.predictions.has_confidence else None

    def __call__(self, weights: Floats, is_measured: bool) -> tuple[dict[str, Floats], dict[str, Floats]]:
        by_class, images = Counts(*_weigh(self._counts, weights)), self._images @ weights
        pooled = by_class.pooled()[None]
        if is_measured:
            ap, by_iou = self._evaluation.ap[:, None], self._evaluation.ap_by_iou[..., None]
            columns = ap, by_iou[0], by_iou.mean(axis=0)
        elif self._ap:
            columns = self._ap(weights, by_class.objects.astype(weights.dtype))
        else:
            undefined = np.full(by_class.tp.shape, np.nan)
            columns = undefined, undefined, undefined
        aps = dict(zip(("ap", "ap50", "ap50_95"), columns, strict=True))
        overall = {
            **{key: getattr(pooled, key) for key in _COUNTS},
            "fp_per_image": ratio(pooled.fp, images),
            "fn_per_image": ratio(pooled.fn, images),
            **{f"m{key}": _class_mean(values) for key, values in aps.items()},
        }
        # A class's resampled ratios follow from its counts, and thousands of classes' take too much room.
        return overall, {key: getattr(by_class, key) for key in (_COUNTS if is_measured else TALLIES)} | aps


def _count_counters(dataset: Dataset, outcomes: Outcomes, units: Units) -> list[Any]:
    """Of each class's TP, FP and FN."""
    parts = (
        (dataset.objects, outcomes.objects == Status.TP),
        (dataset.predictions, outcomes.predictions == Status.FP),
        (dataset.objects, outcomes.objects == Status.FN),
    )
    return [
        units.counter(boxes.label[rows], boxes.image[rows], len(dataset.classes)) for boxes, rows in parts
    ]


def _weigh(counters: Sequence[Any], weights: Floats) -> list[Any]:
    return [(counter @ weights).astype(float) for counter in counters]


def _class_mean(values: Floats) -> Floats:
    return defined_mean(values, axis=0)[None]
