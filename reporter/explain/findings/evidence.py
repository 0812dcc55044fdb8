"""What every kind of finding is drawn from."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from reporter.arrays import NONE, Bools, Floats, Ints, descending_order, starts_of, without_repeats
from reporter.audit.duplicates import Duplicates
from reporter.audit.splits import SplitDifferences
from reporter.data.dataset import Dataset
from reporter.explain.alarms import Alarms
from reporter.explain.causes.misses_and_alarms import Search
from reporter.explain.error_patterns.lookalikes import Lookalikes
from reporter.explain.error_patterns.swaps import Swaps, swaps_of
from reporter.explain.errors import Errors, ErrorType
from reporter.explain.frame_order import FrameOrder
from reporter.explain.loss.remedies import Remedies
from reporter.explain.loss.scorer import Scorer
from reporter.measure.counts import Status
from reporter.measure.evaluation import Evaluation


@dataclass(frozen=True)
class Evidence:
    """Its evaluation, errors and alarms are those at the best confidence threshold."""

    evaluation: Evaluation
    errors: Errors
    alarms: Alarms
    miss_search: Search
    alarm_search: Search
    frame_order: FrameOrder | None
    lookalikes: Sequence[Lookalikes]
    duplicates: Duplicates | None = field(default=None, kw_only=True)
    splits: SplitDifferences | None = field(default=None, kw_only=True)

    @property
    def dataset(self) -> Dataset:
        return self.evaluation.dataset

    @property
    def shape(self) -> str:
        """Such as "box" or "mask"."""
        return self.dataset.objects.shapes.singular

    @property
    def shapes(self) -> str:
        return self.dataset.objects.shapes.plural

    @cached_property
    def scorer(self) -> Scorer:
        return Scorer(self.evaluation)

    @cached_property
    def remedies(self) -> Remedies:
        return Remedies(self.scorer)

    @cached_property
    def missed(self) -> Bools:
        return np.equal(self.evaluation.outcomes.objects, Status.FN)

    @cached_property
    def false_alarm(self) -> Bools:
        return np.equal(self.evaluation.outcomes.predictions, Status.FP)

    @cached_property
    def open_objects(self) -> Bools:
        """Those that no finding has taken yet. Only `charging` writes to it."""
        return np.ones(len(self.dataset.objects), bool)

    @cached_property
    def open_predictions(self) -> Bools:
        """Likewise."""
        return np.ones(len(self.dataset.predictions), bool)

    def open_misses(self) -> Ints:
        return np.flatnonzero(self.missed & self.open_objects)

    def open_alarms(self) -> Ints:
        """Most confident first."""
        return self.alarms.by_confidence(self.open_predictions[self.alarms.rows])

    def are_of_type(self, *types: ErrorType) -> Bools:
        """Per false alarm."""
        return np.isin(self.errors.type[self.alarms.rows], types)

    @cached_property
    def median_iou(self) -> Floats:
        """Per class, of its hits."""
        outcomes = self.evaluation.outcomes
        rows, count = np.flatnonzero(outcomes.objects == Status.TP), outcomes.by_class.tp
        iou = self.evaluation.matching.matched_iou[rows]
        ordered = np.append(iou[descending_order(self.dataset.objects.label[rows], iou)], np.nan)
        return np.where(count > 0, ordered[starts_of(count)[:-1] + count // 2], np.nan)

    @cached_property
    def swaps(self) -> Swaps:
        return swaps_of(
            self.evaluation, self.errors, self.alarms.by_confidence(np.ones(len(self.alarms), bool))
        )

    def open_swaps(self) -> Swaps:
        return self.swaps[self.open_predictions[self.swaps.prediction] & self.open_objects[self.swaps.object]]

    @cached_property
    def strays(self) -> Ints:
        """The false alarms that are no attempt at any labelled object, most confident first."""
        is_attempt = self.are_of_type(ErrorType.LOCALIZATION, ErrorType.DUPLICATE)
        is_swap = np.isin(self.alarms.rows, self.swaps.prediction, kind="table")
        return self.alarms.by_confidence(~is_attempt & ~is_swap)

    def loosely_boxed(self, predictions: Ints) -> Ints:
        """The missed objects that these predictions aim at, in their order."""
        target = self.errors.target[predictions]
        return without_repeats(target[(target != NONE) & self.missed[target]])

    def names(self, labels: Ints) -> list[str]:
        return [self.dataset.classes[label] for label in labels.tolist()]
