"""TIDE's gain in mAP from fixing one type of error, over all predictions, with no new matching."""

import numpy as np

from reporter.arrays import NONE, Bools, Floats, Ints, highest_of_each, mean_of_defined
from reporter.explain.errors import Errors, ErrorType
from reporter.measure.evaluation import Evaluation
from reporter.measure.precision import Curves, running_total


def ap_gains(evaluation: Evaluation, errors: Errors) -> Floats:
    """Per `ErrorType`. The gains do not add up to 1 - mAP. NaN where mAP is undefined."""
    base = mean_of_defined(evaluation.ap)
    if np.isnan(base):
        return np.full(len(ErrorType), np.nan)
    dataset, matching = evaluation.dataset, evaluation.matching
    ranking, totals = matching.ranking, evaluation.curves.objects
    matched = matching.matched_prediction[matching.matched_prediction != NONE]
    fixable = _fixable(evaluation, errors)
    ranked_type = errors.type[ranking.order]

    def fixed(error: ErrorType) -> Curves:
        """The curves once the fixable boxes of that type are true positives, and its others are gone."""
        promoted = fixable[errors.type[fixable] == error]
        true_label = dataset.objects.label[errors.target[promoted]]
        label = np.concatenate([dataset.predictions.label[matched], true_label])
        rank = np.concatenate([ranking.rank[matched], _new_ranks(evaluation, promoted, true_label)])
        fp_total = running_total((ranked_type != NONE) & (ranked_type != error))
        fp_before = fp_total[rank] - fp_total[ranking.class_starts][label]
        # Sorts the true positives by class, then by the false positives ranked before them, packed in one
        # integer. Neighbours with no false positive between them may come in any order.
        packed = np.sort(label.astype(np.int64) << 32 | fp_before)
        label = packed >> 32
        tp_so_far = np.arange(1, len(label) + 1) - np.searchsorted(label, np.arange(len(totals)))[label]
        return Curves(label, tp_so_far + (packed & 0xFFFFFFFF), totals)

    unreachable = dataset.objects.counted & (matching.matched_prediction == NONE)
    unreachable[errors.target[fixable]] = False
    reachable = totals - np.bincount(dataset.objects.label[unreachable], minlength=len(totals))
    without_misses = Curves(evaluation.curves.label, evaluation.curves.counted, reachable)
    curves = [without_misses if error is ErrorType.MISSED else fixed(error) for error in ErrorType]
    gains = np.array([mean_of_defined(each.average_precision(matching.protocol)) for each in curves]) - base
    # NaN here means that every object was missed: with none left to find, nothing is lost any more.
    return np.where(np.isnan(gains), 1 - base, gains.clip(0))


def _fixable(evaluation: Evaluation, errors: Errors) -> Ints:
    """For each object that nothing found, the most confident wrong-class or loose box that aims at it."""
    rows = np.flatnonzero((errors.type == ErrorType.WRONG_CLASS) | (errors.type == ErrorType.LOCALIZATION))
    rows = rows[(evaluation.matching.matched_prediction == NONE)[errors.target[rows]]]
    confidence = evaluation.dataset.predictions.confidence[rows]
    fixable: Ints = rows[highest_of_each(errors.target[rows], confidence)]
    return fixable


def _new_ranks(evaluation: Evaluation, rows: Ints, label: Ints) -> Ints:
    """The rank before which each prediction falls when it is given `label`."""
    confidence = evaluation.dataset.predictions.confidence
    own = confidence[rows]

    def is_earlier(other: Ints) -> Bools:
        return np.where(confidence[other] == own, other < rows, confidence[other] > own)

    return evaluation.matching.ranking.first_rank(label, is_earlier)
