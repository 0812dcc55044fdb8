"""Finds the label and the prediction that each decision speaks of, or refuses the decisions."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from reporter.arrays import NONE, Floats
from reporter.data.dataset import Dataset, Instances
from reporter.errors import InputError
from reporter.explain.suspects import SuspectKind
from reporter.mend.decisions import Decisions
from reporter.numerals import counted
from reporter.plain_text import printable
from reporter.read.image_names import clean

_ROUNDED_PIXELS, _ROUNDED_FRACTION = 0.501, 0.00501  # a spreadsheet saves numbers as it shows them
_ALREADY_LABELLED = 0.7  # IoU


class Suspect(NamedTuple):
    """Rows of the run's data set."""

    kind: SuspectKind
    image: int
    prediction: int
    object: int
    """NONE for a missing label."""


@dataclass(frozen=True)
class _Finder:
    """Finds the box of an image and class that has given corners."""

    boxes: Instances
    dataset: Dataset

    def rows(self, image: int, label: int) -> list[int]:
        start, stop = np.searchsorted(self.boxes.image, np.array([image, image + 1], self.boxes.image.dtype))
        return list((start + np.flatnonzero(self.boxes.label[start:stop] == label)).tolist())

    def at(self, image: int, label: int, corners: Floats) -> int:
        rows = self.rows(image, label)
        distance = np.abs(self.boxes.corners(np.array(rows, int)) - corners).max(axis=1)
        tolerance = _ROUNDED_FRACTION if self.dataset.images.fractional[image] else _ROUNDED_PIXELS
        return rows[distance.argmin()] if rows and distance.min() <= tolerance else NONE


def find_suspects(decisions: Decisions, dataset: Dataset) -> list[Suspect]:
    """One for each row. Undecided rows must be found too, as they show which labels were reviewed."""
    image_of, label_of = _lookup(dataset.images.names), _lookup(dataset.classes)
    labels, predictions = _Finder(dataset.objects, dataset), _Finder(dataset.predictions, dataset)

    def found(row: int) -> Suspect | str:
        name, kind = decisions.image[row], SuspectKind(decisions.kind[row])
        labelled, predicted = decisions.labelled_class[row], decisions.predicted_class[row]
        if (image := image_of(name)) == NONE:
            return f"the run has no image '{name}'"
        prediction = predictions.at(image, label_of(predicted), decisions.predicted_corners[row])
        if prediction == NONE:
            return f"the run has no such prediction of '{predicted}' in '{name}'"
        if kind is SuspectKind.MISSING:
            others = np.array(labels.rows(image, label_of(predicted)), int)
            others = others[dataset.objects.counted[others]]
            same = np.full(len(others), prediction)
            fits = dataset.predictions.shapes.similarity(same, dataset.objects.shapes, others)
            if (fits >= _ALREADY_LABELLED).any():
                return f"'{name}' already has that label of '{predicted}'"
            return Suspect(kind, image, prediction, NONE)
        doubted = labels.at(image, label_of(labelled), decisions.labelled_corners[row])
        if doubted == NONE:
            return f"'{name}' has no such label of '{labelled}'"
        return Suspect(kind, image, prediction, doubted)

    results = [found(row) for row in range(len(decisions))]
    if faults := [(row, each) for row, each in enumerate(results) if isinstance(each, str)]:
        raise InputError(
            f"{decisions.path}: these decisions were made on other labels, or on another run: "
            f"{counted(len(faults), 'row')} of {len(decisions):,} cannot be found in this one (line "
            f"{decisions.line[faults[0][0]]:,}: {faults[0][1]}). Name the folder whose suspects you "
            "reviewed, and change no column but `decision`."
        )
    return [each for each in results if isinstance(each, Suspect)]


def accepted_suspects(decisions: Decisions, dataset: Dataset) -> list[Suspect]:
    """Each once, however often the file repeats it."""
    suspects = find_suspects(decisions, dataset)
    rejected = {each for each, chosen in zip(suspects, decisions.rejected, strict=True) if chosen}
    accepted = {suspects[row]: decisions.line[row] for row in np.flatnonzero(decisions.accepted)}
    changes = Counter(each.object for each in accepted)
    for each, line in accepted.items():
        if each in rejected or (each.object != NONE and changes[each.object] > 1):
            raise InputError(
                f"{decisions.path}, line {line:,}: another line decides otherwise on the same label of "
                f"'{dataset.images.names[each.image]}'. Keep one of them."
            )
    return list(accepted)


def _lookup(names: Sequence[str]) -> Callable[[str], int]:
    """By the exact name, or else as a spreadsheet respells it, where that leaves no doubt."""
    names = [printable(name) for name in names]  # as the list of suspects spells them
    exact = {name: place for place, name in enumerate(names)}
    loose: dict[str, int] = {}
    for place, key in enumerate(map(_respelled, names)):
        loose[key] = NONE if key in loose else place
    return lambda name: exact.get(printable(name), loose.get(_respelled(printable(name)), NONE))


def _respelled(name: str) -> str:
    """Without the apostrophe that guards a formula, and the zeros that start a number."""
    return clean(name.removeprefix("'").strip()).casefold().lstrip("0")
