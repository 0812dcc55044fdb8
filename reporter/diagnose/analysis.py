"""The whole diagnosis of one run. Writers read this and compute nothing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from reporter.boxes.arrays import Floats, Ints
from reporter.boxes.dataset import Dataset
from reporter.config.settings import Settings
from reporter.diagnose.clusters import Cluster
from reporter.diagnose.conditions import Condition, label_conditions
from reporter.diagnose.cuts import CutAdvice, advise_cuts, threshold_findings
from reporter.diagnose.errors import BACKGROUND_IOU, Errors, type_errors
from reporter.diagnose.finding import Finding
from reporter.diagnose.gains import ap_gains
from reporter.diagnose.slices import Slices, slice_recall
from reporter.diagnose.suspects import Suspects, suspect_labels
from reporter.diagnose.timeline import Timeline
from reporter.measure.calibration import Calibration, calibration_of
from reporter.measure.evaluation import Evaluation, evaluate_dataset
from reporter.workers import Workers


@dataclass(frozen=True)
class Analysis:
    evaluation: Evaluation
    errors: Errors
    ap_gains: Floats
    """Per `ErrorType`."""
    conditions: Sequence[Condition]
    slices: Sequence[Slices]
    findings: Sequence[Finding]
    """Costliest first, but a badly chosen cut before all."""
    findings_note: str
    """Why there is no finding, or what could not be looked at. Often empty."""
    cuts: CutAdvice | None
    calibration: Calibration | None
    suspects: Suspects
    hard_images: Ints
    """Every image with an error, hardest first."""
    clusters: Sequence[Cluster]
    timeline: Timeline | None
    patterns: Mapping[str, Ints]
    """Per folder under patterns/, the images that show it, clearest first."""
    warnings: Sequence[str]
    """The evaluation's, and those about the pictures."""


def analyse(dataset: Dataset, settings: Settings, workers: Workers) -> Analysis:
    evaluation = evaluate_dataset(dataset, settings.matching, workers, BACKGROUND_IOU)
    errors = type_errors(evaluation)
    conditions = label_conditions(dataset, workers)
    cuts = advise_cuts(evaluation, settings.targets)
    counts = evaluation.verdicts.by_image
    hard = np.lexsort((-(counts.fp + counts.fn), (counts.fp == 0) | (counts.fn == 0)))
    return Analysis(
        evaluation,
        errors,
        ap_gains(evaluation, errors),
        conditions,
        slice_recall(evaluation, conditions, [dataset.objects.image]),
        threshold_findings(evaluation, cuts),
        "",
        cuts,
        calibration_of(evaluation),
        suspect_labels(evaluation, errors),
        hard[: np.count_nonzero(counts.fp + counts.fn)],
        [],
        None,
        {},
        evaluation.warnings,
    )
