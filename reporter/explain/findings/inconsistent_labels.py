"""The labels of near-identical images fit each other no better than the model's boxes fit them."""

from collections.abc import Iterator

import numpy as np

from reporter.arrays import NONE, highest_first
from reporter.explain.errors import ErrorType
from reporter.explain.finding import Candidate, quoted
from reporter.explain.findings.evidence import Evidence
from reporter.explain.findings.localization import LOOSE_IOU, tightened_hits
from reporter.explain.findings.naming import titled
from reporter.numerals import decimal, some_of

_FEWEST_TWINS, _MARGIN = 6, 0.08
_ADVICE = "Agree on one rule for where these labels end, and redraw them. No model can fit them closely."


def find(run: Evidence) -> Iterator[Candidate]:
    if run.duplicates is None:
        return
    evaluation, twins, fit = run.evaluation, run.duplicates.agreement, run.median_iou
    agreement = twins.median_iou(len(fit))
    compared, partnered = (np.bincount(twins.label, each, len(fit)) for each in (None, twins.iou > 0))
    is_telling = (partnered >= _FEWEST_TWINS) & (2 * partnered > compared) & (fit < LOOSE_IOU)
    # Labels that hardly overlap at all are of things that moved between two frames.
    affected = is_telling & (agreement < fit + _MARGIN) & (agreement > fit / 2)
    if not affected.any():
        return
    labels = highest_first(np.flatnonzero(affected), evaluation.outcomes.by_class.objects)
    names = run.names(labels)
    parts = [
        f"{decimal(agreement[n], 2)} for {quoted(name)} (the model reaches {decimal(fit[n], 2)})"
        for n, name in zip(labels, names, strict=True)
    ]
    text = (
        "On near-identical images, the labels agree with each other only at a median IoU of "
        f"{some_of(parts)}."
    )
    beside = run.are_of_type(ErrorType.LOCALIZATION, ErrorType.DUPLICATE)
    rows = run.alarms.by_confidence(beside & affected[run.alarms.boxes.label])
    # Labels that vary teach a model to be unsure, so the objects found below the threshold count too.
    missed, is_matched = run.loosely_boxed(rows), evaluation.matching.matched_prediction != NONE
    unsure = np.setdiff1d(
        np.flatnonzero(run.missed & is_matched & affected[evaluation.dataset.objects.label]), missed
    )
    evidence = {
        "problem": "inconsistent",
        "label_iou": dict(zip(names, agreement[labels].tolist(), strict=True)),
        "model_iou": dict(zip(names, fit[labels].tolist(), strict=True)),
    }
    edit, hits = tightened_hits(run, affected, rows)
    edit, missed = edit + run.remedies.find(unsure), np.append(missed, unsure)
    title = titled("The labels disagree with each other", names)
    yield Candidate("labels", names, title, text, _ADVICE, evidence, edit, missed, np.append(rows, hits))
