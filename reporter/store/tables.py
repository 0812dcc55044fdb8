"""Writes tables/: every image, object and prediction with its outcome."""

from collections.abc import Iterable, Sequence
from dataclasses import fields
from enum import IntEnum
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from reporter.arrays import NONE, Floats, Ints
from reporter.config.settings import Settings
from reporter.data.dataset import Dataset, Instances
from reporter.explain.analysis import Analysis
from reporter.explain.errors import ErrorType, MissReason
from reporter.measure.counts import Status
from reporter.store.csv_file import write_csv
from reporter.store.description import SHAPE_PREFIX, Description, StoredCondition, write_description
from reporter.store.image_root import from_working_folder
from reporter.store.summary import Summary, class_columns, format_of

_ROWS_PER_GROUP = 250_000  # bounds the memory that writing and reading take
_ALL = slice(None)

Columns = dict[str, Any]


def write_tables(analysis: Analysis, summary: Summary, settings: Settings, folder: Path) -> None:
    dataset, tables = analysis.evaluation.dataset, folder / "tables"
    write_csv(tables / "classes.csv", class_columns(summary))
    write_description(_description(analysis, settings), folder)
    objects = (object_table(analysis, rows) for rows in _row_groups(dataset.objects))
    predictions = (prediction_table(analysis, rows) for rows in _row_groups(dataset.predictions))
    write_parquet(tables / "images.parquet", [image_table(analysis)])
    write_parquet(tables / "objects.parquet", objects)
    write_parquet(tables / "predictions.parquet", predictions)
    write_parquet(tables / "findings.parquet", [_finding_table(analysis)])
    if coverage := dataset.coverage:
        write_parquet(tables / "coverage.parquet", [pa.table(_keys(dataset, coverage.image, coverage.label))])
    pa.default_memory_pool().release_unused()  # NumPy, which writes the rest, cannot use what Arrow keeps


def image_table(analysis: Analysis) -> pa.Table:
    evaluation = analysis.evaluation
    images, counts = evaluation.dataset.images, evaluation.outcomes.by_image
    columns = {
        "image": pa.array(images.names, pa.string()),
        "width": _numbers(images.size[:, 0]),
        "height": _numbers(images.size[:, 1]),
        **{key: getattr(counts, key) for key in ("tp", "fp", "fn")},
        **{key: _numbers(getattr(counts, key)) for key in ("precision", "recall", "f1")},
        "fractional": images.fractional,
        "sequence": None if images.sequence is None else pa.array(images.sequence, pa.string()),
        "frame": images.frame,
        "duplicate_group": images.duplicate_group,
        **_metadata(analysis),
        **_conditions(analysis, _ALL, per_image=True),
        **{f"subset.{each.name}": each.images for each in analysis.subsets},
    }
    return pa.table({name: column for name, column in columns.items() if column is not None})


def object_table(analysis: Analysis, rows: slice = _ALL) -> pa.Table:
    evaluation = analysis.evaluation
    objects, matching = evaluation.dataset.objects, evaluation.matching
    return pa.table(
        {
            **_instance_columns(evaluation.dataset, objects.take(rows)),
            "status": _enum_names(evaluation.outcomes.objects[rows], Status),
            "reason": _enum_names(analysis.errors.reason[rows], MissReason),
            "prediction": _indices(matching.matched_prediction[rows]),
            "iou": _numbers(matching.matched_iou[rows]),
            **{key: getattr(objects, key)[rows] for key in ("area", "crowd", "difficult")},
            **({} if objects.track is None else {"track": objects.track[rows]}),
            **_conditions(analysis, rows, per_image=False),
            **{f"subset.{each.name}": each.objects[rows] for each in analysis.subsets},
        }
    )


def prediction_table(analysis: Analysis, rows: slice = _ALL) -> pa.Table:
    evaluation, errors = analysis.evaluation, analysis.errors
    predictions = evaluation.dataset.predictions.take(rows)
    status = evaluation.outcomes.predictions[rows]
    # A prediction's object is the one that it matches, else the one that gave it its error type.
    matched_object, target = evaluation.matching.matched_object[rows], errors.target[rows]
    is_matched = matched_object != NONE
    iou = np.where(target == NONE, np.nan, errors.target_iou[rows])
    iou[is_matched] = evaluation.matching.matched_iou[matched_object[is_matched]]
    return pa.table(
        {
            **_instance_columns(evaluation.dataset, predictions),
            "confidence": _numbers(np.where(predictions.has_confidence, predictions.confidence, np.nan)),
            "status": _enum_names(status, Status),
            "error": _enum_names(np.where(status == Status.FP, errors.type[rows], NONE), ErrorType),
            "object": _indices(np.where(is_matched, matched_object, target)),
            "iou": _numbers(iou),
        }
    )


def _finding_table(analysis: Analysis) -> pa.Table:
    """A row for each error that a finding is charged with."""
    dataset, parts = analysis.evaluation.dataset, [np.empty((4, 0), int)]
    for number, finding in enumerate(analysis.findings):
        missed, wrong = finding.missed, finding.false_alarms
        parts.append(np.array(np.broadcast_arrays(number, dataset.objects.image[missed], missed, NONE)))
        parts.append(np.array(np.broadcast_arrays(number, dataset.predictions.image[wrong], NONE, wrong)))
    index, image, objects, predictions = np.hstack(parts)
    names = pa.array(dataset.images.names, pa.string()).take(image)
    return pa.table(
        {"finding": index, "image": names, "object": _indices(objects), "prediction": _indices(predictions)}
    )


def _description(analysis: Analysis, settings: Settings) -> Description:
    dataset, pictures = analysis.evaluation.dataset, settings.report.pictures
    # A run that keeps its pictures back does not say where they are.
    root = str(dataset.images.root.absolute()) if dataset.images.root and pictures else None
    stored_keys = [field.name for field in fields(StoredCondition)]
    conditions = [
        StoredCondition(**{key: getattr(condition, key) for key in stored_keys})
        for condition in analysis.conditions
        if condition.is_shown
    ]
    return Description(
        format=format_of(dataset),
        geometry=dataset.objects.shapes.name,
        classes=dataset.classes,
        has_confidence=dataset.predictions.has_confidence,
        image_root=root,
        relative_image_root=root and from_working_folder(root),
        pictures=pictures,
        matching=settings.matching.model_dump(mode="json"),
        conditions=conditions,
        subsets=settings.model_dump(mode="json")["subsets"],
        notes=dataset.notes,
        warnings=dataset.warnings,
    )


def _metadata(analysis: Analysis) -> Columns:
    """Only what the slices are made of. The rest of a metadata file may be personal."""
    conditions = {each.key: each for each in analysis.conditions if each.is_shown}
    columns = {}
    for name, cells in analysis.evaluation.dataset.images.metadata.items():
        if condition := conditions.get(f"metadata.{name}"):
            columns[condition.key] = pa.array(cells, pa.string(), mask=np.isnan(condition.values))
    return columns


def _conditions(analysis: Analysis, rows: slice, *, per_image: bool) -> Columns:
    chosen = (each for each in analysis.conditions if each.is_shown and each.per_image == per_image)
    return {f"condition.{each.key}": _numbers(each.values[rows]) for each in chosen}


def _instance_columns(dataset: Dataset, instances: Instances) -> Columns:
    """Width and height stand beside the corners, since x2 - x1 is not always the width that was read."""
    x, y, width, height = np.ascontiguousarray(instances.xywh.T)
    envelope = {"x1": x, "y1": y, "x2": x + width, "y2": y + height, "width": width, "height": height}
    shape = {SHAPE_PREFIX + name: column for name, column in instances.shapes.to_arrow().items()}
    return _keys(dataset, instances.image, instances.label) | envelope | shape


def _keys(dataset: Dataset, image: Ints, label: Ints) -> Columns:
    # A row group's dictionary holds only the names of its own range of images.
    first, last = (int(image.min()), int(image.max())) if len(image) else (0, -1)
    return {
        "image": _named(image - first, dataset.images.names[first : last + 1]),
        "class": _named(label, dataset.classes),
    }


def _named(index: Ints, names: Sequence[str]) -> pa.Array:
    return pa.DictionaryArray.from_arrays(_indices(index), pa.array(names, pa.string()))


def _enum_names(values: Ints, kind: type[IntEnum]) -> pa.Array:
    return _named(values, [each.name.lower() for each in kind])


def _indices(index: Ints) -> pa.Array:
    return pa.array(index.astype(np.int32), mask=index == NONE)


def _numbers(values: Floats) -> pa.Array:
    return pa.array(values, pa.float64(), mask=np.isnan(values))


def _row_groups(instances: Instances) -> list[slice]:
    """At least one, so that an empty table has its columns."""
    starts = range(0, max(len(instances), 1), _ROWS_PER_GROUP)
    return [slice(start, start + _ROWS_PER_GROUP) for start in starts]


def write_parquet(path: Path, parts: Iterable[pa.Table]) -> None:
    """Without Arrow's own schema, names read back as plain strings in every tool."""
    rest = iter(parts)
    first = next(rest)
    named = [field.name for field in first.schema if pa.types.is_dictionary(field.type)]
    options = {"use_dictionary": named, "write_statistics": False, "write_page_checksum": True}
    with (
        path.open("wb") as file,
        pq.ParquetWriter(file, first.schema, store_schema=False, **options) as writer,
    ):
        writer.write_table(first)
        for part in rest:
            writer.write_table(part)
