"""Boxes lie on nothing that is labelled."""

from collections.abc import Iterator

import numpy as np

from reporter.arrays import without_repeats
from reporter.explain.errors import ErrorType
from reporter.explain.finding import Candidate
from reporter.explain.findings.affected_classes import affected_by
from reporter.explain.findings.evidence import Evidence

_ADVICE = (
    "Check that they are not unlabelled objects, then add images of such background to the training data as "
    "hard negatives."
)


def find(run: Evidence) -> Iterator[Candidate]:
    if not (found := affected_by(run, ErrorType.BACKGROUND)):
        return
    rows, evidence, title = found.rows, found.evidence, found.title("False alarms on background")
    text = f"{found.subject} lie on background, matching no labelled object even loosely.{found.commonest}"
    shared = [(group.predictions[np.isin(group.predictions, rows)], group.look) for group in run.lookalikes]
    alike, look = max(shared, key=lambda group: len(group[0]), default=(rows[:0], ""))
    if len(alike) >= min(len(rows) / 4, 100):
        text += f" {len(alike):,} of them look alike: {look}."
        evidence = {**evidence, "lookalikes": len(alike), "look": look}
        rows = without_repeats(alike, rows)
    edit = run.remedies.remove(rows)
    yield Candidate("background", found.classes, title, text, _ADVICE, evidence, edit, predictions=rows)
