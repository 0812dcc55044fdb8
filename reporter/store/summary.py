"""The measured part of summary.json: plain values, with None for whatever is undefined."""

import json
import math
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from reporter.arrays import mean_of_defined, ratio
from reporter.data.dataset import Dataset
from reporter.geometry.boxes import Boxes
from reporter.measure.counts import Counts
from reporter.measure.evaluation import Evaluation
from reporter.measure.sweep import best_f1

FORMAT = 1
"""Of a comparison, and of a run of boxes."""
SHAPES_FORMAT = 2
"""Of a run of any other geometry. Release 0.1.0 would take its shapes for boxes, and refuses this number."""

COUNT_KEYS = ("tp", "fp", "fn", "precision", "recall", "f1")

Summary = dict[str, Any]


def format_of(dataset: Dataset) -> int:
    return FORMAT if dataset.objects.shapes.name == Boxes.name else SHAPES_FORMAT


def plain(values: ArrayLike) -> Any:
    """A NumPy number or one-dimensional array as Python values, NaN as None."""
    listed = np.asarray(values).tolist()
    if isinstance(listed, list):
        return [None if math.isnan(value) else value for value in listed]
    return None if math.isnan(listed) else listed


def as_json(value: Mapping[str, Any]) -> str:
    # Asked to indent, the standard library encodes in Python, and takes several times as long.
    return msgspec.json.format(json.dumps(value, ensure_ascii=False, allow_nan=False), indent=2) + "\n"


def evaluation_summary(evaluation: Evaluation, name: str) -> Summary:
    dataset, settings = evaluation.dataset, evaluation.settings
    overall = evaluation.outcomes.overall
    scored = dataset.predictions.has_confidence
    return {
        "format": format_of(dataset),
        "name": name,
        "matching": {
            "geometry": dataset.objects.shapes.name,
            "protocol": settings.protocol,
            "iou": settings.iou,
            "confidence": evaluation.threshold if scored else None,
        },
        "counts": {
            "images": len(dataset.images),
            "objects": int(overall.objects),
            "predictions": len(dataset.predictions),
            "classes": len(dataset.classes),
        },
        "overall": overall_values(evaluation, len(dataset.images)),
        "coco": {key: plain(value) for key, value in evaluation.coco.items()},
        "classes": _classes(evaluation),
        "notes": list(dataset.notes),
        "warnings": list(evaluation.warnings),
        "doubts": [asdict(doubt) for doubt in dataset.doubts],
    }


def overall_values(evaluation: Evaluation, images: int) -> Summary:
    scored = evaluation.dataset.predictions.has_confidence
    return headline_values(evaluation, images) | _best_values(evaluation.sweep.pooled(), scored)


def headline_values(evaluation: Evaluation, images: int) -> Summary:
    overall = evaluation.outcomes.overall
    return {
        **_count_values(overall),
        "fp_per_image": plain(ratio(overall.fp, images)),
        "fn_per_image": plain(ratio(overall.fn, images)),
        "map": plain(mean_of_defined(evaluation.ap)),
        "map50": plain(mean_of_defined(evaluation.ap_by_iou[0])),
        "map50_95": plain(mean_of_defined(evaluation.ap_by_iou)),
    }


def curve_summary(evaluation: Evaluation) -> Summary | None:
    """101 points each, from 0 to 1: of recall for the PR curve, else of the confidence threshold."""
    if not evaluation.dataset.predictions.has_confidence:
        return None
    pooled = evaluation.sweep.pooled()
    return {
        "precision_by_recall": plain(evaluation.curves.mean_sampled()),
        "precision_by_confidence": plain(pooled.precision),
        "recall_by_confidence": plain(pooled.recall),
        "f1_by_confidence": plain(pooled.f1),
    }


def class_columns(summary: Summary) -> dict[str, list[Any]]:
    """The summary's classes as a table, with a row per class."""
    rows = summary["classes"]
    keys: Summary = next(iter(rows.values()), {})
    return {"class": list(rows), **{key: [row[key] for row in rows.values()] for key in keys}}


def _classes(evaluation: Evaluation) -> Summary:
    counts, scored = evaluation.outcomes.by_class, evaluation.dataset.predictions.has_confidence
    columns = {
        "objects": plain(counts.objects),
        "iou": plain(evaluation.matching.iou),
        "confidence": plain(np.where(scored, evaluation.outcomes.thresholds, np.nan)),
        **_count_values(counts),
        "ap": plain(evaluation.ap),
        "ap50": plain(evaluation.ap_by_iou[0]),
        "ap50_95": plain(evaluation.ap_by_iou.mean(axis=0)),
        **_best_values(evaluation.sweep, scored),
    }
    rows = zip(evaluation.dataset.classes, *columns.values(), strict=True)
    return {name: dict(zip(columns, row, strict=True)) for name, *row in rows}


def _count_values(counts: Counts) -> Summary:
    return {key: plain(getattr(counts, key)) for key in COUNT_KEYS}


def _best_values(sweep: Counts, scored: bool) -> Summary:
    f1, threshold = np.where(scored, best_f1(sweep), np.nan)
    return {"best_f1": plain(f1), "best_confidence": plain(threshold)}
