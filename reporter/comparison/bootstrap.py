"""The paired bootstrap: any number of runs scored on the same resamples, and the changes between two."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from reporter.arrays import Floats, Ints
from reporter.comparison.change import Change
from reporter.comparison.evaluated_run import EvaluatedRun, explained
from reporter.comparison.groups import ObjectGroup, explaining_groups, members, slice_groups
from reporter.comparison.intervals import bias, interval, sample_changes, standing_out
from reporter.comparison.metric import Metric, Row, find_metric
from reporter.comparison.weighted import NAMES, TALLIES, Numbers, WeightedRun
from reporter.data.dataset import Dataset
from reporter.explain.conditions.condition import Condition
from reporter.explain.errors import ErrorType
from reporter.explain.finding import quoted
from reporter.explain.subsets import Subset, evaluate_subset
from reporter.explain.words import errors_in_words
from reporter.measure.counts import Counts
from reporter.measure.narrowed import narrowed
from reporter.measure.resamples import RESAMPLES, draw_weights, units_of
from reporter.workers import Workers

_CLASS_MEANS = ("map", "map50", "map50_95")

Metrics = Mapping[str, Change]


@dataclass(frozen=True)
class Resampled:
    """All that the bootstrap keeps of a run, which is little enough to keep for many."""

    measured: Numbers
    stored_samples: Numbers
    ap_gains: Floats
    predicted_on: Ints
    """Per class: on how many independent units it is predicted, at any confidence."""

    def samples(self, key: tuple[str, str]) -> Floats:
        """Only of the rows that have enough images for an interval."""
        if key in self.stored_samples:
            return self.stored_samples[key]
        section, name = key
        tallies: list[Any] = [self.stored_samples[section, tally] for tally in TALLIES]
        ratios: Floats = getattr(Counts(*tallies), name)
        return ratios


@dataclass(frozen=True)
class GroupChange:
    """Objects whose recall changed by more than the others' did."""

    group: ObjectGroup
    recall: Change
    score: float
    """By how many standard errors; below 0 for a loss."""


@dataclass(frozen=True)
class Changes:
    stretches: int | None
    """How many stretches of frames were resampled. None if single images were."""
    metric: Metric
    deciding: Change
    """That of `metric`."""
    class_metric: str
    overall: Metrics
    at_best_threshold: Metrics
    subsets: Mapping[str, Metrics]
    classes: Sequence[Metrics]
    class_images: Ints
    class_direction: Ints
    """1 or -1 for a class that got better or worse, with the number of classes allowed for; else 0."""
    errors: Sequence[Metrics]
    """Per `ErrorType`."""
    slices: Mapping[tuple[str, str], tuple[int, Change]]
    """Objects and recall, by the condition's key and the slice's label."""
    causes: Sequence[GroupChange]

    @property
    def direction(self) -> int:
        """1 if the deciding metric surely got better, -1 if worse, else 0."""
        return self.metric.sign * self.deciding.direction


class Bootstrap:
    """For runs that are aligned to `dataset`. Each is resampled by itself, with the same seeded draws."""

    def __init__(
        self,
        dataset: Dataset,
        conditions: Sequence[Condition] = (),
        subsets: Sequence[Subset] = (),
        metric: str | None = None,
        all_are_scored: bool = True,
    ) -> None:
        self._objects, self._units = dataset.objects, units_of(dataset.images)
        self.conditions, self._subsets = conditions, subsets
        self._slices = slice_groups(dataset, conditions)
        self._causes = explaining_groups(dataset, conditions)
        self.rows = self._rows(dataset)
        """By section."""
        names = {**NAMES, "coco": list(dataset.objects.shapes.coco_table)}
        self.metric = find_metric(metric or ("map50_95" if all_are_scored else "f1"), self.rows, names)
        self.class_metric = "ap50_95" if all_are_scored else "f1"

        images, counted = np.arange(len(dataset.images)), dataset.objects.counted
        _, all_units = self._units.support(np.zeros_like(images), images, 1)
        self.class_images, class_units = self._units.support(
            dataset.objects.label[counted], dataset.objects.image[counted], len(dataset.classes)
        )
        self.support = {
            "overall": all_units,
            "at_best_threshold": all_units,
            "coco": all_units,
            "errors": all_units.repeat(len(ErrorType)),
            "classes": class_units,
            "subsets": np.array([self._subset_units(subset) for subset in subsets], int),
            "slices": self._units_behind(list(self._slices.values())),
            "causes": self._units_behind(self._causes),
        }
        """By section: the number of independent units behind each of its rows, or 0 for too few."""

    def resample(self, run: EvaluatedRun, workers: Workers) -> Resampled:
        parts = [
            (evaluate_subset(run.evaluation, subset, self.conditions), subset.images)
            for subset in self._subsets
        ]
        coco = self.metric.name if self.metric.section == "coco" else None
        weighted = WeightedRun(run, self._units, list(self._slices.values()), self._causes, parts, coco)
        kept = {section: np.flatnonzero(units) for section, units in self.support.items()}

        def score(weights: Floats) -> Numbers:
            return {key: values[kept[key[0]]].astype(np.float32) for key, values in weighted(weights).items()}

        samples: Numbers = {}
        done = 0
        for batch in workers.map(score, draw_weights(self._units)):
            samples = samples or {
                key: np.empty((len(rows), RESAMPLES), np.float32) for key, rows in batch.items()
            }
            start, done = done, done + batch["overall", "tp"].shape[1]
            for key, values in batch.items():
                samples[key][:, start:done] = values
        predictions, classes = run.evaluation.dataset.predictions, len(self.class_images)
        predicted_on = np.diff(self._units.counter(predictions.label, predictions.image, classes).indptr)
        return Resampled(weighted.as_measured(), samples, run.ap_gains, predicted_on)

    def changes(self, old: Resampled, new: Resampled) -> Changes:
        rows = {section: self._section(section, old, new) for section in self.support}
        [class_scores] = self.standing_out([("classes", self.class_metric)], old, new)
        [cause_scores] = self.standing_out([("causes", "recall_over_rest")], old, new)
        gains = zip(rows["errors"], old.ap_gains.tolist(), new.ap_gains.tolist(), strict=True)
        by_slice = zip(self._slices.items(), rows["slices"], strict=True)
        by_cause = zip(self._causes, rows["causes"], cause_scores.tolist(), strict=True)
        return Changes(
            stretches=self._units.count if self._units.are_stretches else None,
            metric=self.metric,
            deciding=rows[self.metric.section][self.metric.index][self.metric.name],
            class_metric=self.class_metric,
            overall=rows["overall"][0],
            at_best_threshold=rows["at_best_threshold"][0],
            subsets={each.name: row for each, row in zip(self._subsets, rows["subsets"], strict=True)},
            classes=rows["classes"],
            class_images=self.class_images,
            class_direction=np.sign(class_scores).astype(int),
            errors=[{**row, "ap_gain": Change(was, now)} for row, was, now in gains],
            slices={key: (len(group.objects), row["recall"]) for (key, group), row in by_slice},
            causes=[GroupChange(group, row["recall"], score) for group, row, score in by_cause if score],
        )

    def deciding(self, run: Resampled) -> tuple[float, Floats]:
        """The metric's value, and its samples, which are NaN if it has too few images."""
        metric, units = self.metric, self.support[self.metric.section]
        key, place = (metric.section, metric.name), np.count_nonzero(units[: metric.index])
        samples = run.samples(key)[place] if units[metric.index] else np.full(RESAMPLES, np.nan)
        return float(run.measured[key][metric.index, 0]), samples

    def deciding_part(self, run: EvaluatedRun) -> EvaluatedRun:
        """The run on just the metric's subset or class, where the metric is an overall number."""
        evaluation, index = run.evaluation, self.metric.index
        if self.metric.section == "subsets":
            return explained(evaluate_subset(evaluation, self._subsets[index], self.conditions))
        labels = self._objects.label, evaluation.dataset.predictions.label
        return explained(narrowed(evaluation, *(label == index for label in labels)))

    def standing_out(
        self, keys: Sequence[tuple[str, str]], old: Resampled, new: Resampled, level: float = 0.95
    ) -> list[Floats]:
        """For each section and metric, `intervals.standing_out` of its rows, with all of them allowed for."""
        units = np.concatenate([self.support[section] for section, _ in keys])
        change = np.concatenate([new.measured[key][:, 0] - old.measured[key][:, 0] for key in keys])
        deltas = np.vstack([sample_changes(old.samples(key), new.samples(key)) for key in keys])
        scores, kept = np.zeros(len(units)), units > 0
        scores[kept] = standing_out(change[kept], deltas, units[kept], level)
        return np.split(scores, np.cumsum([len(self.support[section]) for section, _ in keys])[:-1])

    def _section(self, section: str, old: Resampled, new: Resampled) -> list[dict[str, Change]]:
        units = self.support[section]
        rows: list[dict[str, Change]] = [{} for _ in units]
        kept = units > 0
        for key in [key for key in old.measured if key[0] == section]:
            deltas = sample_changes(old.samples(key), new.samples(key))
            ends = np.full((2, len(units)), np.nan)
            ends[:, kept] = interval(deltas, units[kept])
            if section == "coco" or key[1] in _CLASS_MEANS:
                measured = (new.measured[key] - old.measured[key])[kept, 0]
                # It also spans where it would lie if centred, so that the bias alone decides nothing.
                shift = -bias(deltas, measured)
                ends[:, kept] += [np.minimum(shift, 0), np.maximum(shift, 0)]
            columns = np.column_stack([old.measured[key], new.measured[key], *ends])
            for row, values in zip(rows, columns.tolist(), strict=True):
                row[key[1]] = Change(*values)
        return rows

    def _rows(self, dataset: Dataset) -> dict[str, list[Row]]:
        titles = {each.key: each.title.partition(" (")[0].lower() for each in self.conditions}
        shapes = dataset.objects.shapes
        return {
            "overall": [Row("overall")],
            "subsets": [Row(f"subsets.{each.name}", f"in {quoted(each.name)}") for each in self._subsets],
            "classes": [Row(f"classes.{name}", f"of {quoted(name)}") for name in dataset.classes],
            "slices": [
                Row(f"slices.{key}.{label}", f"for {titles[key]} {quoted(label)}")
                for key, label in self._slices
            ],
            "errors": [
                Row(f"errors.{each.name.lower()}", f"of {errors_in_words(each, shapes)}")
                for each in ErrorType
            ],
            "coco": [Row("coco")],
        }

    def _units_behind(self, groups: Sequence[ObjectGroup]) -> Ints:
        group, rows = members(groups)
        return self._units.support(group, self._objects.image[rows], len(groups))[1]

    def _subset_units(self, subset: Subset) -> int:
        """Those that hold its objects. A subset of empty images is there for its false alarms."""
        images = self._objects.image[subset.objects & self._objects.counted]
        images = images if len(images) else np.flatnonzero(subset.images)
        return int(self._units.support(np.zeros_like(images), images, 1)[1][0])


def overall_changes(baseline: EvaluatedRun, candidate: EvaluatedRun, workers: Workers) -> Metrics:
    bootstrap = Bootstrap(candidate.evaluation.dataset)
    return bootstrap.changes(*(bootstrap.resample(run, workers) for run in (baseline, candidate))).overall
