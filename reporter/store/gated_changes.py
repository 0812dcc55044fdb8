"""The change in a number of summary.json between two runs, which `max_drop` and `max_rise` limit."""

from collections.abc import Sequence
from functools import cached_property

from reporter.comparison.evaluated_run import EvaluatedRun
from reporter.comparison.result import ComparisonResult
from reporter.gates.paths import Tree, numbers_at, values_at
from reporter.measure.calibration import calibration_of
from reporter.store.diagnosis_summary import calibration_summary, map_by_iou_summary, miss_reason_summary
from reporter.store.summary import Summary, curve_summary, evaluation_summary

_EACH_RUNS_OWN = ("counts.images", "counts.objects", "counts.classes", "matching.iou", "matching.confidence")
"""Aligning makes these the same for both runs, so their change is that of the stored values."""


class GatedChanges:
    def __init__(self, comparison: ComparisonResult, stored: Sequence[Tree]) -> None:
        """`stored` is the baseline's and the candidate's own summary.json."""
        self._comparison, self._stored = comparison, stored

    def __call__(self, key: str) -> Tree | None:
        """None if the runs' stored values are not comparable, and only a diagnosis gives the number."""
        for found in values_at(self._comparison.summary, key):
            if isinstance(found, dict) and "delta" in found:
                return found
        if key in _EACH_RUNS_OWN or self._comparison.is_as_stored:
            summaries = self._stored
        elif key.partition(".")[0] in self._aligned[0]:
            summaries = self._aligned
        else:
            return None
        old, new = [next(iter(numbers_at(summary, key)), None) for summary in summaries]
        return _plain_change(old, new)

    @cached_property
    def _aligned(self) -> Sequence[Tree]:
        return [_measured_part(self._comparison.baseline), _measured_part(self._comparison.candidate)]


def _plain_change(baseline: float | None, candidate: float | None) -> Summary:
    """One without an interval."""
    delta = None if baseline is None or candidate is None else candidate - baseline
    return {"baseline": baseline, "candidate": candidate, "delta": delta, "low": None, "high": None}


def _measured_part(run: EvaluatedRun) -> Summary:
    """The sections of summary.json that follow from the matching alone."""
    return {
        **evaluation_summary(run.evaluation, ""),
        "miss_reasons": miss_reason_summary(run.errors),
        "map_by_iou": map_by_iou_summary(run.evaluation),
        "calibration": calibration_summary(calibration_of(run.evaluation)),
        "curves": curve_summary(run.evaluation),
    }
