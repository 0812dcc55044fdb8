"""The single objects and false alarms on which the runs disagree, at the configured confidence thresholds."""

from dataclasses import dataclass

import numpy as np

from reporter.arrays import Floats, Ints
from reporter.comparison.same_shapes import same_shapes
from reporter.measure.counts import Status
from reporter.measure.evaluation import Evaluation
from reporter.workers import Workers


@dataclass(frozen=True)
class Moves:
    """Rows, the clearest first: those on which the runs' confidences lie furthest apart."""

    fixed: Ints
    """Objects that only the candidate finds."""
    regressed: Ints
    new: Ints
    """The candidate's false alarms that the baseline does not have."""
    gone: Ints
    """The baseline's that the candidate does not have."""


def find_moves(baseline: Evaluation, candidate: Evaluation, workers: Workers) -> Moves:
    old_rows = np.flatnonzero(baseline.outcomes.predictions == Status.FP)
    new_rows = np.flatnonzero(candidate.outcomes.predictions == Status.FP)
    old, new = baseline.dataset.predictions.take(old_rows), candidate.dataset.predictions.take(new_rows)
    same = same_shapes(new, old, workers)
    return Moves(
        fixed=_found_only_by(candidate, baseline),
        regressed=_found_only_by(baseline, candidate),
        new=candidate.dataset.predictions.most_confident_first(np.delete(new_rows, same.first)),
        gone=baseline.dataset.predictions.most_confident_first(np.delete(old_rows, same.second)),
    )


def _found_only_by(run: Evaluation, other: Evaluation) -> Ints:
    rows = np.flatnonzero((run.outcomes.objects == Status.TP) & (other.outcomes.objects == Status.FN))
    gap = _match_confidence(run, rows) - _match_confidence(other, rows)
    return rows[np.argsort(-gap, kind="stable")]


def _match_confidence(run: Evaluation, objects: Ints) -> Floats:
    # NONE, for an object that nothing matched, picks the appended 0.
    return np.append(run.dataset.predictions.confidence, [0])[run.matching.matched_prediction[objects]]
