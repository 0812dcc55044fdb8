"""An evaluation of only some objects and false alarms. Nothing is matched again, so parts add up."""

from dataclasses import replace

import numpy as np

from reporter.arrays import NONE, Bools
from reporter.match.matching import Matching, Pairs
from reporter.measure.evaluation import Evaluation, outcomes_at, own_precision
from reporter.measure.sweep import sweep_thresholds


def narrowed(evaluation: Evaluation, objects: Bools, may_be_false: Bools) -> Evaluation:
    """At the same thresholds, and without COCO's numbers.

    All but `objects` are ignored, with the predictions that match them. A prediction that matches nothing is
    ignored too, unless it `may_be_false`.
    """
    whole = evaluation.dataset
    dataset = replace(whole, objects=replace(whole.objects, difficult=whole.objects.difficult | ~objects))
    matching = _narrowed_matching(evaluation.matching, objects, may_be_false)
    curves, ap, ap_by_iou = own_precision(dataset, matching)
    return replace(
        evaluation,
        dataset=dataset,
        matching=matching,
        outcomes=outcomes_at(dataset, matching, evaluation.outcomes.thresholds),
        sweep=sweep_thresholds(dataset, matching),
        curves=curves,
        ap=ap,
        ap_by_iou=ap_by_iou,
        coco={},
    )


def _narrowed_matching(matching: Matching, objects: Bools, may_be_false: Bools) -> Matching:
    matches, pairs = matching.matches, matching.pairs
    is_kept = objects[pairs.object]
    # Per match: the criteria under which it found an object that is now ignored.
    outside = np.zeros_like(matches.hits)
    rows = np.searchsorted(matches.rank, matching.ranking.rank[pairs.prediction[~is_kept]])
    np.bitwise_or.at(outside, rows, pairs.criteria[~is_kept])
    matches = replace(matches, hits=matches.hits & ~outside, ignored=matches.ignored | outside)

    is_matched = matching.matched_object != NONE
    # NONE, for a prediction that matched nothing, picks the appended False.
    is_hit = np.append(objects, False)[matching.matched_object]
    return replace(
        matching,
        matches=matches,
        pairs=Pairs(pairs.prediction[is_kept], pairs.object[is_kept], pairs.criteria[is_kept]),
        unchecked=matching.unchecked | ~may_be_false,
        matched_object=np.where(is_hit, matching.matched_object, NONE),
        matched_iou=np.where(objects, matching.matched_iou, np.nan),
        matched_prediction=np.where(objects, matching.matched_prediction, NONE),
        ignored=np.where(is_matched, ~is_hit, matching.ignored | ~may_be_false),
    )
