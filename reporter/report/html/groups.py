"""The boxes behind each number that opens examples."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reporter.arrays import NONE, Bools, Ints
from reporter.explain.analysis import Analysis
from reporter.explain.errors import ErrorType
from reporter.explain.words import error_types, miss_reasons
from reporter.measure.counts import Status
from reporter.report.html.box_table import InstanceKind, instances_of
from reporter.report.html.listings import Listings

_MOST_SAMPLED_CLASSES = 100
_SAMPLED_ROWS = 30  # of a long table; the page seeks no images for the later ones
_IMAGES_PER_CELL = {"found": 0, "mixed": 0, "confused": 4, "missed": 2, "stray": 2}


@dataclass(frozen=True)
class Part:
    name: str
    kind: InstanceKind
    rows: Ints
    """All of them, the clearest first."""
    images: Ints
    """Of each row."""
    need: int = 0
    """How many images the page should try to hold for it."""

    def take(self, places: Ints | slice) -> "Part":
        return replace(self, rows=self.rows[places], images=self.images[places])


@dataclass(frozen=True)
class ExampleGroup:
    key: str
    """What the templates call it."""
    title: str
    parts: Sequence[Part]
    shows_frames: bool = False
    at_best: bool = False
    """Whether it is drawn at the best confidence threshold, which is not the configured one."""
    charged: Sequence[Part] = ()
    """A finding's errors at the configured thresholds, by which other lists are filtered."""


@dataclass(frozen=True)
class Grouper:
    """Each method gives the groups of one table, largest first, at the configured thresholds."""

    analysis: Analysis
    listings: Listings

    def findings(self) -> Iterator[ExampleGroup]:
        """Each at the threshold that its sentence speaks of."""
        best, configured = self.analysis.best.outcomes, self.analysis.evaluation.outcomes
        for index, finding in enumerate(self.analysis.findings):
            outcomes = configured if finding.kind == "threshold" else best
            missed = (outcomes.objects[finding.objects] == Status.FN).all()
            wrong = (outcomes.predictions[finding.predictions] == Status.FP).all()
            parts = [
                self._part("False alarms" if wrong else "Predictions", "prediction", finding.predictions, 12),
                self._part("Missed" if missed else "Objects", "object", finding.objects, 12),
            ]
            parts.sort(key=lambda part: -len(part.rows))
            charged = [
                self._part("Missed", "object", finding.missed, 0),
                self._part("False alarms", "prediction", finding.false_alarms, 0),
            ]
            at_best = outcomes is not configured
            yield ExampleGroup(f"finding-{index}", finding.title, parts, at_best=at_best, charged=charged)

    def lookalikes(self) -> Iterator[ExampleGroup]:
        for index, alike in enumerate(self.listings.lookalikes):
            part = self._part("False alarms", "prediction", alike.predictions, 6)
            yield ExampleGroup(f"lookalike-{index}", f"False alarms that look alike: {alike.look}", [part])

    def error_types(self) -> Iterator[ExampleGroup]:
        shapes = self.analysis.evaluation.dataset.objects.shapes
        for error, (name, _) in error_types(shapes).items():
            yield ExampleGroup(f"error-{error.name.lower()}", name, [self._of_type(error, 8)])
        for reason, (name, _) in miss_reasons(shapes).items():
            chosen = self.analysis.errors.reason[self._missed] == reason
            yield ExampleGroup(f"reason-{reason.value}", name, [self._misses(chosen, 6)])

    def class_errors(self) -> Iterator[ExampleGroup]:
        dataset = self.analysis.evaluation.dataset
        for error, (name, _) in error_types(dataset.objects.shapes).items():
            part = self._of_type(error, 0)
            labels = instances_of(dataset, part.kind).label[part.rows]
            with_label = _finder(labels)
            for row, label in enumerate(self.listings.erring_classes):
                if len(places := with_label(label)):
                    own = replace(part.take(places), need=int(row < _SAMPLED_ROWS))
                    title = f"{self._classes[label]}: {name.lower()}"
                    yield ExampleGroup(f"error-{error.name.lower()}-{label}", title, [own])

    def cells(self) -> Iterator[ExampleGroup]:
        dataset, confusion = self.analysis.evaluation.dataset, self.analysis.errors.confusion
        background = len(dataset.classes)
        objects = self._shuffled(dataset.objects.counted)
        true, predicted = dataset.objects.label[objects], confusion.predicted_as[objects]
        width = np.int64(background + 1)
        in_pair = _finder(true * width + predicted)
        for row, pair in enumerate(self.listings.pairs):
            rows = objects[in_pair(int(pair.true.argmax() * width + pair.predicted.argmax()))]
            need = _IMAGES_PER_CELL[pair.kind] * (row < _SAMPLED_ROWS)
            yield ExampleGroup(pair.key, pair.title, [self._part("Objects", "object", rows, need)])
        unpaired = confusion.mistaken_object[self._false_alarms] == NONE
        for cell in self.listings.matrix_cells:
            need = _IMAGES_PER_CELL[cell.kind]
            if cell.true[background]:
                part = self._alarms(unpaired & cell.predicted[self._false_alarm_labels], need)
            else:
                in_cell = cell.true[true] & cell.predicted[predicted]
                part = self._part("Objects", "object", objects[in_cell], need)
            yield ExampleGroup(cell.key, cell.title, [part])

    def slices(self) -> Iterator[ExampleGroup]:
        predictions = self.analysis.evaluation.dataset.predictions
        for number, slices in enumerate(self.listings.conditions):
            condition, of_miss = slices.condition, slices.of_object[self._missed]
            of_found = slices.of_object[self._found]
            if condition.per_image:
                of_alarm = condition.slice_of(condition.values[predictions.image[self._false_alarms]])
            for index, label in enumerate(condition.labels):
                parts = [self._misses(of_miss == index, 2)]
                if condition.per_image:
                    parts.append(self._alarms(of_alarm == index, 1))
                parts.append(self._part("Found", "object", self._found[of_found == index], 0))
                yield ExampleGroup(f"slice-{number}-{index}", f"{condition.title}: {label}", parts)

    def timeline(self) -> Iterator[ExampleGroup]:
        """Their boxes are in order of frame."""
        errors = [(part, _finder(part.images)) for part in self.errors()]
        for index, burst in enumerate(self.listings.bursts):
            need, parts = 2 * (index < _SAMPLED_ROWS // 2), []
            for part, in_image in errors:
                places = np.concatenate([in_image(image) for image in burst.images])
                parts.append(replace(part.take(places), need=need))
            title = f"{burst.sequence}: frames {burst.first} to {burst.last}"
            yield ExampleGroup(f"burst-{index}", title, parts, shows_frames=True)
        for index, track in enumerate(self.listings.tracks):
            status = self.analysis.evaluation.outcomes.objects[track.objects]
            parts = [
                self._part(
                    "Missed", "object", track.objects[status == Status.FN], 2 * (index < _SAMPLED_ROWS)
                ),
                self._part("Found", "object", track.objects[status == Status.TP], 0),
            ]
            title = f"{track.sequence}: track {track.id}"
            yield ExampleGroup(f"track-{index}", title, parts, shows_frames=True)

    def by_status(self) -> dict[str, Part]:
        """What the slider's lists are made of. `faint` are the false alarms that a lower threshold adds."""
        evaluation, errors = self.analysis.evaluation, self.analysis.errors
        faint = self._surest_first((evaluation.outcomes.predictions == Status.BELOW) & (errors.type != NONE))
        return {
            **dict(zip(("fn", "fp"), self.errors(), strict=True)),
            "tp": self._part("Found", "object", self._found, 0),
            "faint": self._part("False alarms", "prediction", faint, 0),
        }

    def errors(self) -> list[Part]:
        return [self._misses(slice(None), 0), self._alarms(slice(None), 0)]

    def classes(self) -> Iterator[Part]:
        """Only to steer the sample: the page finds a class's examples itself, at any threshold."""
        counts, objects = self.analysis.evaluation.outcomes.by_class, self.analysis.evaluation.dataset.objects
        missed_labels = objects.label[self._missed]
        for label in np.argsort(-(counts.fp + counts.fn), kind="stable")[:_MOST_SAMPLED_CLASSES]:
            yield self._misses(missed_labels == label, 3)
            yield self._alarms(self._false_alarm_labels == label, 3)

    @property
    def _classes(self) -> Sequence[str]:
        return self.analysis.evaluation.dataset.classes

    @cached_property
    def _false_alarms(self) -> Ints:
        return self._surest_first(self.analysis.evaluation.outcomes.predictions == Status.FP)

    @cached_property
    def _false_alarm_labels(self) -> Ints:
        return self.analysis.evaluation.dataset.predictions.label[self._false_alarms]

    @cached_property
    def _missed(self) -> Ints:
        return self._shuffled(self.analysis.evaluation.outcomes.objects == Status.FN)

    @cached_property
    def _found(self) -> Ints:
        return self._shuffled(self.analysis.evaluation.outcomes.objects == Status.TP)

    def _surest_first(self, chosen: Bools) -> Ints:
        return self.analysis.evaluation.dataset.predictions.most_confident_first(np.flatnonzero(chosen))

    @staticmethod
    def _shuffled(chosen: Bools) -> Ints:
        """Objects have no confidence to go by, and the first few in file order would be alike."""
        return np.random.default_rng(0).permutation(np.flatnonzero(chosen))

    def _of_type(self, error: ErrorType, need: int) -> Part:
        errors = self.analysis.errors
        if error is ErrorType.MISSED:
            return self._misses(errors.unexplained[self._missed], need)
        return self._alarms(errors.type[self._false_alarms] == error, need)

    def _misses(self, chosen: Bools | slice, need: int) -> Part:
        return self._part("Missed", "object", self._missed[chosen], need)

    def _alarms(self, chosen: Bools | slice, need: int) -> Part:
        return self._part("False alarms", "prediction", self._false_alarms[chosen], need)

    def _part(self, name: str, kind: InstanceKind, rows: Ints, need: int) -> Part:
        boxes = instances_of(self.analysis.evaluation.dataset, kind)
        return Part(name, kind, rows, boxes.image[rows], need)


def _finder(keys: Ints) -> Callable[[int], Ints]:
    """Gives the places of any key, in their order, without going through all the keys each time."""
    order = np.argsort(keys, kind="stable")
    ascending = keys[order].astype(np.int64)
    return lambda key: order[slice(*np.searchsorted(ascending, [key, key + 1]))]
