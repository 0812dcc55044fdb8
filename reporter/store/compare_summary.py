"""compare.json, and the part of it that summary.json repeats."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from reporter.comparison.change import Change
from reporter.comparison.evaluated_run import EvaluatedRun
from reporter.comparison.label_changes import LabelChanges
from reporter.comparison.metric import WHOLE_NUMBERS
from reporter.comparison.regressions import Regression
from reporter.comparison.result import ComparisonResult
from reporter.comparison.trimmed import Trimmed
from reporter.explain.errors import ErrorType
from reporter.store.summary import FORMAT, Summary, curve_summary


def compare_summary(comparison: ComparisonResult) -> Summary:
    """All but the gates, which are checked against this."""
    changes, moves = comparison.changes, comparison.moves
    old, new = comparison.baseline, comparison.candidate
    dataset, direction = new.evaluation.dataset, changes.class_direction
    coco = {
        key: Change(old.evaluation.coco[key], now)
        for key, now in new.evaluation.coco.items()
        if key in old.evaluation.coco
    }
    if changes.metric.section == "coco":
        coco[changes.metric.name] = changes.deciding
    slices: dict[str, Summary] = {}
    for (key, label), (_, recall) in changes.slices.items():
        slices.setdefault(key, {})[label] = _entries({"recall": recall})
    return {
        "format": FORMAT,
        "verdict": comparison.verdict,
        "sentence": comparison.sentence,
        "reason": comparison.reason.text or None,
        "metric": changes.metric.key,
        "regressions": regression_summary(comparison.regressions),
        "baseline": _run(comparison.baseline_name, old),
        "candidate": _run(comparison.candidate_name, new),
        "counts": {
            "images": len(dataset.images),
            "objects": int(new.evaluation.outcomes.overall.objects),
            "stretches": changes.stretches,
        },
        "overall": _entries(changes.overall),
        "at_best_cut": _entries(changes.at_best_threshold),
        "coco": _entries(coco),
        "subsets": {name: _entries(row) for name, row in changes.subsets.items()},
        "classes": {name: _entries(row) for name, row in zip(dataset.classes, changes.classes, strict=True)},
        "changed_classes": {
            word: [dataset.classes[label] for label in np.flatnonzero(direction == sign).tolist()]
            for word, sign in (("better", 1), ("worse", -1))
        },
        "errors": {error.name.lower(): _entries(changes.errors[error]) for error in ErrorType},
        "slices": slices,
        "objects": {"fixed": len(moves.fixed), "regressed": len(moves.regressed)},
        "false_positives": {"new": len(moves.new), "gone": len(moves.gone)},
        "labels": comparison.label_changes and _labels(comparison.label_changes),
        "untrimmed": None,  # format 1's way to say that the figures above are those of the runs as saved
        "trimmed": comparison.trimmed and _trimmed(comparison.trimmed),
        "doubts": [asdict(doubt) for doubt in comparison.doubts],
        "notes": list(comparison.notes),
    }


def _labels(changes: LabelChanges) -> Summary:
    scores = {
        side: {key: _value(score) for key, score in getattr(changes, side)._asdict().items()}
        for side in ("before", "after")
    }
    return {**vars(changes), **scores}


def baseline_summary(compared: Summary) -> Summary:
    repeated = "verdict sentence metric overall objects false_positives notes doubts regressions"
    return {"name": compared["baseline"]["name"], **{key: compared[key] for key in repeated.split()}}


def regression_summary(regressions: Sequence[Regression]) -> list[Summary]:
    return [{"key": each.metric.path, "text": each.sentence} for each in regressions]


def _run(name: str, run: EvaluatedRun) -> Summary:
    return {
        "name": name,
        "best_confidence": _value(run.best_threshold),
        "curves": curve_summary(run.evaluation),
    }


def _trimmed(trimmed: Trimmed) -> Summary:
    return {**vars(trimmed), "overall": _entries(trimmed.overall)}


def _entries(changes: Mapping[str, Change]) -> Summary:
    return {
        metric: {
            key: _value(getattr(change, key), int if metric in WHOLE_NUMBERS else float)
            for key in ("baseline", "candidate", "delta", "low", "high")
        }
        for metric, change in changes.items()
    }


def _value(number: float, kind: type = float) -> Any:
    return None if math.isnan(number) else kind(number)
