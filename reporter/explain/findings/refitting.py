"""What would be regained if one part of each predicted shape, such as its angle or a joint, were right."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from reporter.arrays import Bools, Floats, Ints, highest_of_each
from reporter.explain.errors import ErrorType
from reporter.explain.findings.evidence import Evidence
from reporter.explain.loss.edit import OWN_BIT, Edit, Hits
from reporter.explain.loss.trials import evaluated_as
from reporter.geometry.boxes import Boxes
from reporter.geometry.shapes import Shapes
from reporter.match.criteria import passed_steps
from reporter.measure.counts import Status
from reporter.measure.evaluation import Evaluation
from reporter.numerals import counted

_FEWEST = 5
_MOST_SHOWN = 24
_LEAST_RISE = 0.1


@dataclass(frozen=True)
class Tries:
    """Objects, each with the prediction that tries at it."""

    object: Ints
    prediction: Ints

    def __len__(self) -> int:
        return len(self.object)

    def __getitem__(self, rows: Ints | Bools | slice) -> Self:
        return type(self)(self.object[rows], self.prediction[rows])


@dataclass(frozen=True)
class Mended:
    rows: Ints
    """Of the tries that gain, most first."""
    edit: Edit
    missed: Ints
    """The missed objects that would be found."""
    predictions: Ints
    """Those that would no longer be false alarms. If there are none, those that gain most."""

    @property
    def outcome(self) -> str:
        """Follows 'they would'."""
        return (
            f"find {counted(len(self.missed), 'missed object')}"
            if len(self.missed)
            else "pass stricter thresholds"
        )


def tries_of(run: Evidence) -> Tries:
    """Each found object with its match, and each missed one with the surest loose prediction on it."""
    status, predictions = run.evaluation.outcomes.predictions, run.dataset.predictions
    hits = np.flatnonzero(status == Status.TP)
    loose = np.flatnonzero((status == Status.FP) & (run.errors.type == ErrorType.LOCALIZATION))
    loose = loose[run.missed[run.errors.target[loose]]]
    loose = loose[highest_of_each(run.errors.target[loose], predictions.confidence[loose])]
    objects = np.append(run.evaluation.matching.matched_object[hits], run.errors.target[loose])
    tries = Tries(objects, np.append(hits, loose))
    return tries[run.open_objects[tries.object] & run.open_predictions[tries.prediction]]


def evaluated_with(run: Evidence, xywh: Floats) -> Evaluation:
    """With these in place of all predicted boxes, and new matching."""
    predictions = replace(run.dataset.predictions, shapes=Boxes(xywh))
    return evaluated_as(run.evaluation, replace(run.dataset, predictions=predictions))


def mended_by(
    run: Evidence, tries: Tries, better: Shapes, changed: Bools, least_rise: float = _LEAST_RISE
) -> Mended | None:
    """`better` has a shape for each try, and `changed` marks those to consider. None if too few gain."""
    objects, predictions = run.dataset.objects, run.dataset.predictions
    rows = np.flatnonzero(changed)
    before = predictions.shapes.similarity(tries.prediction[rows], objects.shapes, tries.object[rows])
    after = better.similarity(rows, objects.shapes, tries.object[rows])
    order = np.argsort(before - after, kind="stable")
    order = order[(after - before)[order] >= least_rise]
    if len(order) < _FEWEST:
        return None
    rows, after = rows[order], after[order]
    gaining = tries[rows]
    label = objects.label[gaining.object]
    is_found = after >= run.evaluation.matching.passing_iou[label]
    passed = passed_steps(after) | is_found.astype(int) << OWN_BIT
    # A prediction that would still miss is left as it is.
    hits = Hits(gaining.object, gaining.prediction, label, predictions.confidence[gaining.prediction], passed)
    newly_found = gaining[is_found & run.missed[gaining.object]]
    shown = newly_found if len(newly_found) else gaining[:_MOST_SHOWN]
    return Mended(rows, Edit(hits=hits[is_found]), newly_found.object, shown.prediction)
