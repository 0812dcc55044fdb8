"""Scores a run again after an edit, from its one matching."""

from functools import cached_property

import numpy as np

from reporter.arrays import NONE, Bools, Floats, Ints, descending_order, mean_of_defined
from reporter.explain.loss.edit import OWN_BIT, Edit, Hits
from reporter.explain.loss.scores import Scores, scores_of
from reporter.match.criteria import OWN_CRITERION
from reporter.measure.counts import Counts, Status
from reporter.measure.evaluation import Evaluation
from reporter.measure.precision import corrected_curves, running_total
from reporter.measure.sweep import THRESHOLDS, best_f1, threshold_step


class Scorer:
    """`Scorer(evaluation).gain(edit)`. No confidence threshold of the evaluation plays a part in it."""

    def __init__(self, evaluation: Evaluation) -> None:
        self.evaluation, self.base = evaluation, scores_of(evaluation)
        self._objects, self._predictions = evaluation.dataset.objects, evaluation.dataset.predictions
        self._matching = evaluation.matching

    def gain(self, edit: Edit) -> Scores:
        return self.after(edit).over(self.base)

    def after(self, edit: Edit) -> Scores:
        objects, new, (replaced, gone) = self._objects, edit.hits, self._taken_by(edit)
        gone_rows, classes = np.flatnonzero(gone), len(self.evaluation.dataset.classes)

        taken = np.bincount(objects.label[replaced & objects.counted], minlength=classes)
        added = np.bincount(new.label, minlength=classes)
        totals = self.evaluation.curves.objects - taken + added
        f1 = self._best_f1(gone_rows, new, int(totals.sum()))
        if not self._predictions.has_confidence:
            return Scores(np.nan, np.nan, f1)
        touched = (taken > 0) | (added > 0) | _marked(classes, self._predictions.label[gone_rows])
        ap = np.where(touched, self._ap_by_iou(touched, gone_rows, new, totals), self.evaluation.ap_by_iou)
        return Scores(mean_of_defined(ap[0]), mean_of_defined(ap.ravel()), f1)

    def counts_after(self, edit: Edit) -> Counts:
        """Of all classes together. These alone are at the evaluation's confidence thresholds."""
        outcomes, new, (replaced, gone) = self.evaluation.outcomes, edit.hits, self._taken_by(edit)
        kept, is_above = outcomes.predictions[~gone], new.confidence >= outcomes.thresholds[new.label]
        tp = (kept == Status.TP).sum() + (is_above & (new.passed >> OWN_BIT != 0)).sum()
        objects = (self._objects.counted & ~replaced).sum() + len(new)
        return Counts(tp, (kept == Status.FP).sum(), objects - tp)

    def _taken_by(self, edit: Edit) -> tuple[Bools, Bools]:
        """The objects and the predictions whose own outcome no longer counts."""
        replaced = _marked(len(self._objects), edit.left_out, edit.hits.object)
        gone = _marked(len(self._predictions), edit.removed, edit.hits.prediction)
        gone[self.hits.prediction[replaced[self.hits.object]]] = True
        return replaced, gone

    @cached_property
    def hits(self) -> Hits:
        """The run's own. A prediction that finds different objects at different IoUs has a row for each."""
        pairs, predictions = self._matching.pairs, self._predictions
        rows, passed = pairs.prediction, self._bits(pairs.criteria)
        matched = Hits(pairs.object, rows, predictions.label[rows], predictions.confidence[rows], passed)
        return matched[passed != 0]

    def _bits(self, criteria: Ints) -> Ints:
        steps = criteria >> self._matching.step_criteria.start & (1 << OWN_BIT) - 1
        bits: Ints = (steps | (criteria >> OWN_CRITERION & 1) << OWN_BIT).astype(np.int16)
        return bits

    def _best_f1(self, gone: Ints, new: Hits, objects: int) -> float:
        def at_or_above(confidence: Floats) -> Ints:
            return np.bincount(threshold_step(confidence), minlength=len(THRESHOLDS))[::-1].cumsum()[::-1]

        before, confidence = self.evaluation.sweep.pooled(), self._predictions.confidence[gone]
        right = self._matching.matched_object[gone] != NONE
        tp = before.tp - at_or_above(confidence[right])
        tp += at_or_above(new.confidence[new.passed >> OWN_BIT != 0])
        fp = before.fp - at_or_above(confidence[~right & ~self._matching.ignored[gone]])
        return float(best_f1(Counts(tp, fp, objects - tp))[0])

    def _ap_by_iou(self, touched: Bools, gone: Ints, new: Hits, totals: Ints) -> Floats:
        """Right for the touched classes. As in `criterion_curves`, with new hits put into the ranking."""
        ranking, matches = self._matching.ranking, self._matching.matches
        present = ~_marked(len(ranking.rank), ranking.rank[gone])
        counts_as_fp = present & self._matching.checked_by_rank
        total = running_total(counts_as_fp)
        kept = np.flatnonzero(touched[matches.label] & present[matches.rank])
        rank, passed = matches.rank[kept], self._bits(matches.hits[kept])
        not_fp = (passed | self._bits(matches.ignored[kept])) * counts_as_fp[rank]

        new, confidence = new[descending_order(new.label, new.confidence)], self._predictions.confidence
        ahead = ranking.first_rank(new.label, lambda other: confidence.take(other) > new.confidence)
        places = np.searchsorted(rank, ahead)
        label = np.insert(matches.label[kept].astype(np.int64), places, new.label)
        passed, not_fp = np.insert(passed, places, new.passed), np.insert(not_fp, places, new.passed)
        if_unmatched = total[np.insert(rank + 1, places, ahead)] - total[ranking.class_starts][label]
        class_starts = np.searchsorted(label, np.arange(len(totals)))
        added = running_total(np.insert(np.zeros(len(rank), bool), places, True))
        if_unmatched += added[1:] - added[class_starts][label]

        steps = corrected_curves(label, if_unmatched, passed, not_fp, totals, OWN_BIT)
        return np.array([curves.average_precision(self._matching.protocol) for curves in steps])


def _marked(length: int, *rows: Ints) -> Bools:
    marked = np.zeros(length + 1, bool)  # NONE marks the spare place at the end
    for each in rows:
        marked[each] = True
    return marked[:-1]
