"""Keyword arguments, which are the configuration's keys and are checked as those are."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypeAlias, TypedDict

from reporter.config.load import load_settings
from reporter.config.settings import DataSettings, MatchingSettings, Settings
from reporter.errors import InputError, suggest

AnyPath: TypeAlias = str | os.PathLike[str]
ClassNames: TypeAlias = Sequence[str] | Mapping[int, str] | AnyPath


class MeasureOptions(TypedDict, total=False):
    iou: float | str
    confidence: float | Literal["best_f1"]
    per_class: Mapping[str, Mapping[str, float | str]]
    protocol: Literal["coco", "voc"]
    name: str | None
    workers: int | None


class ReportOptions(MeasureOptions, total=False):
    images: AnyPath | None
    metadata: AnyPath | None
    targets: Mapping[str, float]
    overlays: Literal["worst", "errors", "all", "none"]
    report: Mapping[str, str | int | None]
    baseline: AnyPath | None
    gates: Mapping[str, Mapping[str, float]]
    cluster: str | None


class FileOptions(TypedDict, total=False):
    split: str
    classes: ClassNames | None
    prediction_classes: ClassNames | None
    ground_truth_columns: str | None
    prediction_columns: str | None
    image_size: Sequence[int] | None


class EvaluateOptions(MeasureOptions, FileOptions, total=False):
    images: AnyPath | None
    metadata: AnyPath | None


class DiagnoseOptions(ReportOptions, FileOptions, total=False):
    pass


class LogOptions(TypedDict, total=False):
    tracking_uri: str | None
    experiment: str | None
    run_id: str | None
    prefix: str
    model: str | None
    tags: Mapping[str, str]


def settings_of(options: Mapping[str, Any], allowed: type, **data: object) -> Settings:
    """`allowed` is the TypedDict that lists the caller's options; `data` adds keys of that section."""
    refuse_unknown(options, allowed)
    tree: dict[str, Any] = {"data": data, "matching": {}}
    for key, value in options.items():
        if key in DataSettings.model_fields:
            tree["data"][key] = value
        elif key in MatchingSettings.model_fields:
            tree["matching"][key] = value
        else:
            tree[key] = value
    return load_settings(tree)


def refuse_unknown(options: Mapping[str, Any], allowed: type) -> None:
    for key in options:
        if key not in allowed.__annotations__:
            raise InputError(f"'{key}' is not an option here. {suggest(key, allowed.__annotations__)}")
