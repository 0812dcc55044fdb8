"""Why a run is better or worse: the problem without which most of the change would be gone.

That is the findings' measure. Both runs are scored again without the problem, and what is left of the change
is set against the whole of it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from reporter.arrays import NONE, Floats, Ints
from reporter.comparison.bootstrap import Bootstrap, Changes, GroupChange
from reporter.comparison.evaluated_run import EvaluatedRun
from reporter.explain.errors import ErrorType
from reporter.explain.finding import quoted
from reporter.explain.loss.edit import Edit
from reporter.explain.loss.remedies import Remedies
from reporter.explain.loss.scorer import Scorer
from reporter.explain.words import errors_in_words
from reporter.numerals import decimal, percent, some_of
from reporter.workers import Workers

_MOST = 0.5
_OVERALL_NAMES = {"ap": "map", "ap50": "map50", "ap50_95": "map50_95"}
_SCORES = {"map": "map50", "best_f1": "f1", "fp_per_image": "fp", "fn_per_image": "fn"}
"""The findings' score, or the count, that stands for a metric of another name."""
_TITLES = {"map50": "mAP50", "map50_95": "mAP50-95", "f1": "the best F1"}
_FEW_CLASSES, _NAMED_CLASSES = 10, 5
_CONCENTRATED, _ALL_BUT_NOISE = 0.6, 0.95
_MOST_TRIED = 8
_LARGEST_GROUP = 0.8  # of the objects. On a smaller rest, what is left of a change is mostly chance

_EditOf = Callable[[Remedies, EvaluatedRun], Edit]


@dataclass(frozen=True)
class Reason:
    text: str = ""
    """A clause about the candidate. Empty if nothing accounts for most of the change."""
    classes: tuple[int, ...] = ()


def main_reason(
    baseline: EvaluatedRun, candidate: EvaluatedRun, bootstrap: Bootstrap, changes: Changes, workers: Workers
) -> Reason:
    """The first that holds. The change must be clear."""
    metric = changes.metric
    if metric.section in ("subsets", "classes"):
        baseline, candidate = bootstrap.deciding_part(baseline), bootstrap.deciding_part(candidate)
        name = _OVERALL_NAMES.get(metric.name, metric.name)
        part = Bootstrap(candidate.evaluation.dataset, bootstrap.conditions, metric=name)
        changes = part.changes(part.resample(baseline, workers), part.resample(candidate, workers))
    if changes.metric.section != "overall" or not changes.direction:
        return Reason()
    search = _Search(baseline, candidate, changes)
    kinds = (search.threshold, search.classes, search.fit, search.group, search.error_type)
    return next(filter(None, (kind() for kind in kinds)), Reason())


class _Search:
    def __init__(self, baseline: EvaluatedRun, candidate: EvaluatedRun, changes: Changes) -> None:
        self._runs, self._changes = (baseline, candidate), changes
        self._dataset, self._sign = candidate.evaluation.dataset, changes.direction
        self._score = _SCORES.get(changes.metric.name, changes.metric.name)
        self._scorers = [Scorer(run.evaluation) for run in self._runs]
        self._remedies = [Remedies(scorer) for scorer in self._scorers]

    def threshold(self) -> Reason | None:
        """Most of the change is gone when each run has its best threshold."""
        if self._changes.metric.name in ("best_f1", *_OVERALL_NAMES.values()):
            return None
        best, f1 = self._changes.overall["best_f1"], self._changes.overall["f1"]
        old, new = (run.evaluation.outcomes.overall for run in self._runs)
        change = getattr(new, self._score) - getattr(old, self._score)
        if not self._changes.at_best_threshold[self._score].delta / change < _MOST:
            return None
        figures = f"the best F1 is {decimal(best.candidate)} against {decimal(best.baseline)}"
        if self._score == "f1":
            return Reason(f"the confidence threshold suits it {self._word('better', 'less')} ({figures})")
        # A weaker model's best threshold may restore one count at the cost of the other.
        if not abs(best.delta) < _MOST * abs(f1.delta):
            return None
        amount = "more" if new.tp + new.fp > old.tp + old.fp else "fewer"
        return Reason(f"{amount} of its predictions reach the confidence threshold ({figures})")

    def classes(self) -> Reason | None:
        """A few classes that hold far more of all the classes' movement than their weight would give."""
        moved = self._sign * self._class_contributions()
        present = np.count_nonzero(self._changes.class_images)
        order = np.argsort(-moved, kind="stable")[: present // 2]
        if not len(order) or not moved.any():
            return None
        # A mean weighs all classes alike, and a count weighs each by its objects.
        objects = self._runs[1].evaluation.curves.objects
        weight = np.sign(objects) if self._score.startswith("map") else objects
        held = np.cumsum(moved[order]) / np.abs(moved).sum()
        expected = np.cumsum(weight[order]) / weight.sum()
        last = int((held - expected).argmax())
        concentration = (held[last] - expected[last]) / (1 - expected[last])
        if concentration < (_CONCENTRATED if last < _FEW_CLASSES else _ALL_BUT_NOISE):
            return None
        labels = order[: np.count_nonzero(moved[order] > 0) if held[-1] > 1 - 1e-9 else last + 1]
        chosen = np.isin(np.arange(len(moved)), labels)
        if self._share(lambda remedies, _: remedies.leave_out_classes(chosen)) <= _MOST:
            return None
        return Reason(self._about_classes(labels), tuple(labels.tolist()))

    def fit(self) -> Reason | None:
        at_50 = self._changes.overall["map50"]
        if self._score != "map50_95" or at_50.delta / self._changes.deciding.delta >= _MOST:
            return None
        figures = f"mAP50 is {decimal(at_50.candidate)} against {decimal(at_50.baseline)}"
        shapes = self._dataset.objects.shapes.plural
        return Reason(f"its {shapes} are {self._word('tighter', 'looser')} ({figures})")

    def group(self) -> Reason | None:
        if self._score in ("fp", "precision"):  # a group is told by its recall
            return None
        largest = _LARGEST_GROUP * self._dataset.objects.counted.sum()
        causes = [
            cause
            for cause in self._changes.causes
            if min(self._sign * cause.score, self._sign * cause.recall.direction) > 0
            and len(cause.group.objects) <= largest
        ]
        for cause in sorted(causes, key=lambda cause: -abs(cause.score))[:_MOST_TRIED]:
            shares = self._shares(partial(_without_group, cause))
            # As with findings, any score may show it: a mean over classes hides a group within a common one.
            score = self._score if shares[self._score] > _MOST else max(shares, key=shares.__getitem__)
            if shares[score] > _MOST:
                recall, subject = cause.recall, f"{self._word('more', 'fewer')} {cause.group.phrase}"
                figures = f"{percent(recall.candidate)} of them against {percent(recall.baseline)}"
                text = f"it finds {subject}: {figures}"
                if score != self._score:
                    text += f", which is most of the change in {_TITLES[score]}"
                return Reason(text)
        return None

    def error_type(self) -> Reason | None:
        """Its number must have moved too: mending the same errors gains more in a run that finds less."""
        moved = [each for each in ErrorType if self._changes.errors[each]["count"].direction == -self._sign]
        shares = {error: self._share(partial(_without_errors, error)) for error in moved}
        error = max(shares, key=shares.__getitem__, default=None)
        if error is None or shares[error] <= _MOST:
            return None
        count = self._changes.errors[error]["count"]
        figures = f"{count.candidate:,.0f} against {count.baseline:,.0f}"
        errors = errors_in_words(error, self._dataset.objects.shapes)
        return Reason(f"it loses {self._word('less', 'more')} to {errors}: {figures}")

    def _share(self, edit_of: _EditOf) -> float:
        return self._shares(edit_of)[self._score]

    def _shares(self, edit_of: _EditOf) -> dict[str, float]:
        """How much of the change the edit undoes: in the deciding score, and those that moved with it."""
        edits = [edit_of(remedies, run) for remedies, run in zip(self._remedies, self._runs, strict=True)]
        if self._score not in _TITLES:
            left = self._change_in_counts(edits) / self._change_in_counts([Edit(), Edit()])
            return {self._score: float(np.nan_to_num(1 - left))}
        old, new = (scorer.gain(edit) for scorer, edit in zip(self._scorers, edits, strict=True))
        overall = self._changes.overall
        changes = {"map50": overall["map50"], "map50_95": overall["map50_95"], "f1": overall["best_f1"]}
        changes = {score: change for score, change in changes.items() if change.direction == self._sign}
        changes[self._score] = self._changes.deciding
        undone = old.over(new)._asdict()
        return {
            score: float(np.nan_to_num(undone[score] / change.delta)) for score, change in changes.items()
        }

    def _change_in_counts(self, edits: list[Edit]) -> float:
        old, new = (scorer.counts_after(edit) for scorer, edit in zip(self._scorers, edits, strict=True))
        return float(getattr(new, self._score) - getattr(old, self._score))

    def _class_contributions(self) -> Floats:
        """Each class's part in the change, up to a common factor. A gain is positive."""
        if self._score.startswith("map"):
            key = self._score.removeprefix("m")
            return np.nan_to_num([row[key].delta for row in self._changes.classes])
        is_f1 = self._score == "f1"
        old, new = ((run.at_best if is_f1 else run.evaluation.outcomes).by_class for run in self._runs)
        f1, precision = np.nan_to_num([old.pooled().f1, old.pooled().precision])
        weights = {"f1": (2 - f1, f1), "precision": (1 - precision, precision), "fp": (0, 1)}
        per_hit, per_false_alarm = weights.get(self._score, (1, 0))
        contributions: Floats = per_hit * (new.tp - old.tp) - per_false_alarm * (new.fp - old.fp)
        return contributions

    def _about_classes(self, labels: Ints) -> str:
        words = some_of([quoted(self._dataset.classes[label]) for label in labels.tolist()], _NAMED_CLASSES)
        for run, when in zip(self._runs, ("now", "no longer"), strict=True):
            if not np.isin(run.evaluation.dataset.predictions.label, labels).any():
                return f"it {when} predicts {words}"
        return f"it does {self._word('better', 'worse')} on {words}"

    def _word(self, for_a_gain: str, for_a_loss: str) -> str:
        return for_a_gain if self._sign > 0 else for_a_loss


def _without_group(cause: GroupChange, remedies: Remedies, run: EvaluatedRun) -> Edit:
    is_wrong = cause.group.predictions(run.evaluation.dataset) & (run.errors.type != NONE)
    return remedies.remove(np.flatnonzero(is_wrong)) + Edit(left_out=cause.group.objects)


def _without_errors(error: ErrorType, remedies: Remedies, run: EvaluatedRun) -> Edit:
    rows = np.flatnonzero(run.errors.type == error)
    if error is ErrorType.WRONG_CLASS:
        return remedies.rename_predictions(rows, run.errors.target[rows])
    if error is ErrorType.LOCALIZATION:
        return remedies.tighten(rows, run.errors.target[rows])
    if error is ErrorType.MISSED:
        is_unmatched = run.evaluation.matching.matched_prediction == NONE
        return remedies.find(np.flatnonzero(run.errors.unexplained & is_unmatched))
    return remedies.remove(rows)
