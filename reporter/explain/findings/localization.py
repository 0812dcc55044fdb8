"""Boxes overlap their objects too little to count, or only just enough."""

from collections.abc import Iterator

import numpy as np

from reporter.arrays import Bools, Ints, distinct
from reporter.explain.errors import ErrorType
from reporter.explain.finding import Candidate
from reporter.explain.findings.affected_classes import affected_by
from reporter.explain.findings.evidence import Evidence
from reporter.explain.findings.naming import commonest_first, in_a_sentence, titled
from reporter.explain.loss.edit import Edit
from reporter.explain.loss.trials import try_nms
from reporter.explain.quantiles import median_of
from reporter.measure.counts import Status
from reporter.numerals import counted, decimal, percent

LOOSE_IOU, _TIGHT_IOU = 0.75, 0.8
"""Of a class's median hit."""
_FEWEST_HITS = 20
_ADVICE = "Check that the labels are tight and drawn by one rule; then train at a larger image size."


def find(run: Evidence) -> Iterator[Candidate]:
    evaluation, errors, boxes = run.evaluation, run.errors, run.dataset.predictions
    measure, hits = evaluation.dataset.objects.shapes.similarity_name, evaluation.outcomes.by_class.tp
    is_open_hit = (evaluation.outcomes.predictions == Status.TP) & run.open_predictions
    open_hits = np.bincount(boxes.label[is_open_hit], minlength=len(hits))
    loose = (run.median_iou < LOOSE_IOU) & (2 * open_hits > hits)
    loose &= (hits >= _FEWEST_HITS) | (hits[loose].sum() >= max(_FEWEST_HITS, hits.sum() / 2))
    words = f"Loose {run.shapes}"
    if found := affected_by(run, ErrorType.LOCALIZATION):
        # Among many loose boxes, one class's slightly looser hits are another matter.
        loose &= hits[loose].sum() >= hits[distinct(boxes.label[found.rows])].sum() / 2
        rows, names, title, evidence = found.rows, found.classes, found.title(words), found.evidence
    elif loose.any():
        rows = run.open_alarms()
        rows = rows[(errors.type[rows] == ErrorType.LOCALIZATION) & loose[boxes.label[rows]]]
        names = run.names(commonest_first(boxes.label[is_open_hit & loose[boxes.label]]))
        title, evidence = titled(words, names), {"false_alarms": len(rows)}
    else:
        return
    missed, (edit, barely) = run.loosely_boxed(rows), tightened_hits(run, loose, rows)
    sentences, advice, evidence = [], _ADVICE, {**evidence, "missed": len(missed)}
    if found:
        overlap = evidence["median_iou"] = float(median_of(errors.target_iou[rows]))
        extra = evidence["on_found_objects"] = float(np.mean(~run.missed[errors.target[rows]]))
        sentences.append(
            f"{found.subject} fit their object too poorly to count (median {measure} "
            f"{decimal(overlap, 2)}), and leave {counted(len(missed), 'object')} missed.{found.commonest}"
        )
        if extra > 0.5:
            trial = try_nms(evaluation)
            sentences.append(
                f"{percent(extra)} are extra {run.shapes} on or beside an object that was found."
            )
            advice, evidence = trial.advice + advice, evidence | trial.evidence
    if len(barely):
        fit = float(median_of(evaluation.matching.matched_iou[evaluation.matching.matched_object[barely]]))
        classes = in_a_sentence(run.names(commonest_first(boxes.label[barely])))
        sentences.append(
            f"The correct {run.shapes} of {classes} fit loosely, at a median {measure} of {decimal(fit, 2)}."
        )
        evidence["median_correct_iou"] = fit
    text, rows = " ".join(sentences), np.append(rows, barely)
    yield Candidate("localization", names, title, text, advice, evidence, edit, missed, rows)


def tightened_hits(run: Evidence, classes: Bools, wrong: Ints) -> tuple[Edit, Ints]:
    """An edit that fits the `wrong` boxes and these classes' hits well, and those hits, loosest first."""
    evaluation, matching = run.evaluation, run.evaluation.matching
    objects = np.flatnonzero(
        (evaluation.outcomes.objects == Status.TP) & classes[evaluation.dataset.objects.label]
    )
    objects = objects[np.argsort(matching.matched_iou[objects], kind="stable")]
    hits, like = matching.matched_prediction[objects], run.median_iou >= _TIGHT_IOU
    targets = np.append(run.errors.target[wrong], objects)
    return run.remedies.tighten(np.append(wrong, hits), targets, like if len(hits) else None), hits
