"""Ranks the labels that are most likely wrong."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from reporter.boxes.arrays import NONE, Floats, Ints
from reporter.diagnose.errors import Errors, ErrorType
from reporter.measure.evaluation import Evaluation


class SuspectKind(IntEnum):
    """In lower case, the `kind` of review/suspect_labels.csv."""

    MISSING = 0
    WRONG_CLASS = 1
    LOOSE_BOX = 2


@dataclass(frozen=True)
class Suspects:
    """Likeliest first."""

    kind: Ints
    prediction: Ints
    """The row of the prediction that disagrees with the labels."""
    object: Ints
    """The row of the doubted label. NONE for a missing one."""
    score: Floats
    """From 0 to 1."""

    def __len__(self) -> int:
        return len(self.kind)


def suspect_labels(evaluation: Evaluation, errors: Errors) -> Suspects:
    confidence = evaluation.dataset.predictions.confidence
    kinds = [ErrorType.BACKGROUND, ErrorType.WRONG_CLASS, ErrorType.LOCALIZATION]
    rows = np.flatnonzero(np.isin(errors.type, kinds))
    rows = rows[np.argsort(-confidence[rows], kind="stable")[:1000]]
    kind = np.select([errors.type[rows] == each for each in kinds], list(SuspectKind))
    return Suspects(kind, rows, np.where(kind == 0, NONE, errors.target[rows]), confidence[rows])


def label_findings(evaluation, suspects, ways):
    return []
