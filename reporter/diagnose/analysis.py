"""The whole diagnosis of one run. Writers read this and compute nothing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from reporter.boxes.arrays import Floats, Ints
from reporter.boxes.dataset import Dataset
from reporter.config.settings import Settings
from reporter.diagnose.errors import BACKGROUND_IOU, Errors, type_errors
from reporter.diagnose.gains import ap_gains
from reporter.measure.evaluation import Evaluation, evaluate_dataset
from reporter.workers import Workers


@dataclass(frozen=True)
class Finding:
    kind: str
    classes: Sequence[str]
    text: str
    advice: str
    evidence: Mapping[str, Any]
    """Plain JSON values."""
    objects: Ints
    """Rows of the objects that show it, clearest first."""
    predictions: Ints
    """Rows of the predictions that show it, clearest first."""


@dataclass(frozen=True)
class Analysis:
    evaluation: Evaluation
    errors: Errors
    ap_gains: Floats
    """Per `ErrorType`."""
    findings: Sequence[Finding]
    patterns: Mapping[str, Ints]
    """Per folder under patterns/, the images that show it, clearest first."""
    warnings: Sequence[str]
    """The evaluation's, and those about the pictures."""


def analyse(dataset: Dataset, settings: Settings, workers: Workers) -> Analysis:
    evaluation = evaluate_dataset(dataset, settings.matching, workers, BACKGROUND_IOU)
    errors = type_errors(evaluation)
    return Analysis(evaluation, errors, ap_gains(evaluation, errors), [], {}, evaluation.warnings)
