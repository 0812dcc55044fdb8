"""Why each object is missed at every step of the confidence threshold, as `type_errors` would say there."""

from typing import NamedTuple

import numpy as np

from reporter.arrays import NONE, Ints, is_run_start, stable_order
from reporter.explain.errors import Errors, ErrorType, MissReason, merging_pairs
from reporter.geometry.overlaps import Overlaps
from reporter.match.greedy import assign
from reporter.measure.confusion import mistakable_pairs
from reporter.measure.evaluation import Evaluation
from reporter.measure.sweep import THRESHOLDS, prediction_steps


class ReasonSpans(NamedTuple):
    """By ascending object. At a step, a miss has the reason of its first span that holds that step.

    With none, it is NOT_SEEN.
    """

    object: Ints
    first: Ints
    last: Ints
    """Indices of `THRESHOLDS`, both included."""
    reason: Ints
    prediction: Ints
    """The one to blame, or NONE."""

    def take(self, rows: Ints | slice) -> "ReasonSpans":
        return ReasonSpans(*(column[rows] for column in self))


def reason_spans(evaluation: Evaluation, errors: Errors) -> ReasonSpans:
    matching, step = evaluation.matching, prediction_steps(evaluation.dataset)
    match = matching.matched_prediction
    matched, is_unmatched = np.flatnonzero(match != NONE), match == NONE
    missed_from = np.zeros(len(match), int)
    missed_from[matched] = step[match[matched]] + 1

    # The other reasons matter only for an object that nothing matched.
    is_near = np.zeros(len(step), bool)
    is_near[matching.overlaps.first.compress(is_unmatched[matching.overlaps.second])] = True
    merging = merging_pairs(evaluation, is_near & ~matching.ignored)
    loose_rows = np.flatnonzero(is_near & (errors.type == ErrorType.LOCALIZATION))
    loose_rows = loose_rows[np.argsort(-errors.target_iou[loose_rows], kind="stable")]
    loose = Overlaps(loose_rows, errors.target[loose_rows], errors.target_iou[loose_rows])
    merging, loose = (_longest(each.take(is_unmatched[each.second]), step) for each in (merging, loose))
    in_order: list[tuple[Ints | int, ...]] = [
        _wrong_class(evaluation, errors, step, missed_from),
        (matched, missed_from[matched], len(THRESHOLDS) - 1, MissReason.BELOW_CUT, match[matched]),
        (merging.second, 0, step[merging.first], MissReason.MERGED, NONE),
        (loose.second, 0, step[loose.first], MissReason.LOOSE_BOX, loose.first),
    ]
    spans = ReasonSpans(*np.hstack([np.broadcast_arrays(*columns) for columns in in_order]))
    return spans.take(stable_order(spans.object))


def _longest(pairs: Overlaps, step: Ints) -> Overlaps:
    """Without the pairs whose prediction drops out no later than an earlier one of the same object."""
    pairs = pairs.take(stable_order(pairs.second))
    reach = pairs.second * np.int64(len(THRESHOLDS)) + step[pairs.first]
    return pairs.take(is_run_start(np.maximum.accumulate(reach)))


def _wrong_class(evaluation: Evaluation, errors: Errors, step: Ints, missed_from: Ints) -> ReasonSpans:
    """A lower threshold frees fewer objects and adds predictions, so each step is paired anew."""
    pairs = mistakable_pairs(evaluation, errors.type != NONE, evaluation.dataset.objects.counted)
    pairs = pairs.take(missed_from[pairs.second] <= step[pairs.first])
    lowest, highest = missed_from[pairs.second], step[pairs.first]
    _, objects = np.unique(pairs.second, return_inverse=True)
    # A step of margin on either side, so that every span has a start and an end.
    holds = np.zeros((len(pairs), len(THRESHOLDS) + 2), bool)
    for at in range(len(THRESHOLDS)):
        rows = np.flatnonzero((lowest <= at) & (at <= highest))
        holds[rows, at + 1] = assign(pairs.first[rows], objects[rows], np.ones(len(rows), np.int64))
    pair, edges = np.nonzero(holds[:, 1:] != holds[:, :-1])
    pairs = pairs.take(pair[::2])
    reason = np.full(len(pairs), MissReason.WRONG_CLASS)
    return ReasonSpans(pairs.second, edges[::2], edges[1::2] - 1, reason, pairs.first)
