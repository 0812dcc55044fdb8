"""The suspect labels as the page asks about them. templates/js/suspects.js reads these parts."""

import hashlib
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from reporter.arrays import NONE, Ints
from reporter.explain.analysis import Analysis
from reporter.explain.suspects import SuspectKind
from reporter.report.html.box_table import InstanceKind, RunBoxes
from reporter.report.html.parts import Parts, as_part
from reporter.store.csv_file import csv_lines
from reporter.store.review import suspect_columns

_PER_PART = 500
_QUESTIONS = {
    SuspectKind.MISSING: ("Missing label", "Add the model's {box} as '{predicted}'?"),
    SuspectKind.WRONG_CLASS: ("Wrong class", "Change the label from '{labelled}' to '{predicted}'?"),
    SuspectKind.LOOSE_BOX: ("Loose label", "Move the '{labelled}' label to the model's {box}?"),
}


class Suspect(NamedTuple):
    image: int
    name: str
    prediction: int
    object: int
    """Their places in the image. NONE for the label of a missing one."""
    kind: str
    question: str
    line: str
    """Its row of review/suspect_labels.csv."""


@dataclass(frozen=True)
class Review:
    suspects: list[Suspect]
    header: str
    """That of the saved file, whose last column is the decision."""

    @property
    def data(self) -> dict[str, Any]:
        """The browser keeps decisions under `key`, so that they never land on another list's rows."""
        key = hashlib.sha256("\n".join(each.line for each in self.suspects).encode()).hexdigest()[:16]
        return {"header": self.header, "key": key, "total": len(self.suspects), "perPart": _PER_PART}

    def parts(self) -> Parts:
        starts = range(0, len(self.suspects), _PER_PART)
        return {f"suspects-{start // _PER_PART}": partial(self._part, start) for start in starts}

    def _part(self, start: int) -> str:
        return as_part([each._asdict() for each in self.suspects[start : start + _PER_PART]])


def review_of(analysis: Analysis, run: RunBoxes) -> Review:
    suspects, dataset = analysis.suspects, run.dataset
    columns = {name: column for name, column in suspect_columns(analysis).items() if name != "decision"}
    header, *lines = csv_lines(columns)
    images = dataset.predictions.image[suspects.prediction].tolist()
    boxes = _places(run, "prediction", suspects.prediction), _places(run, "object", suspects.object)
    words = [_words(analysis, index) for index in range(len(suspects))]
    names = dataset.images.names
    rows = zip(images, *boxes, words, lines, strict=True)
    listed = [
        Suspect(image, names[image], box, label, *asked, line) for image, box, label, asked, line in rows
    ]
    return Review(listed, f"{header},decision")


def _places(run: RunBoxes, kind: InstanceKind, rows: Ints) -> list[int]:
    places = np.full(len(rows), NONE)
    places[rows != NONE] = run.places(kind, rows[rows != NONE])
    return list(places.tolist())


def _words(analysis: Analysis, index: int) -> tuple[str, str]:
    suspects, dataset = analysis.suspects, analysis.evaluation.dataset
    doubted = suspects.object[index]
    kind, question = _QUESTIONS[SuspectKind(suspects.kind[index])]
    return kind, question.format(
        box=dataset.objects.shapes.singular,
        predicted=dataset.classes[dataset.predictions.label[suspects.prediction[index]]],
        labelled="" if doubted == NONE else dataset.classes[dataset.objects.label[doubted]],
    )
