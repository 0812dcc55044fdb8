"""Every setting, with its type and default. docs/configuration.md describes them."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    Tag,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)

from reporter.doubts import DoubtName
from reporter.errors import start_alike, suggest

IOU_PRESETS = {"face": 0.55, "vehicle": 0.5, "dense_small": 0.35, "medical": 0.65}


def _number(value: Any) -> float | None:
    try:
        return float(value)
    except (TypeError, ValueError):
        return None


def _iou(value: Any) -> float:
    number = IOU_PRESETS.get(str(value).lower()) or _number(value)
    if number is None or not 0 < number <= 1:
        raise ValueError(f"give a number above 0 and up to 1, or a preset: {', '.join(IOU_PRESETS)}")
    return number


def _confidence(value: Any) -> float | str:
    if str(value).lower() == "best_f1":
        return "best_f1"
    number = _number(value)
    if number is None or not 0 <= number <= 1:
        raise ValueError("give a number from 0 to 1, or best_f1")
    return number


def _names(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    """Names by id as a mapping, which is how models hold them, or a list."""
    try:
        return validate(dict(enumerate(value)) if isinstance(value, list | tuple) else value)
    except ValidationError:
        raise ValueError("give a file, a list such as [cat, dog], or names by id such as {1: cat}") from None


def _size(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    try:
        return validate(value)
    except ValidationError:
        raise ValueError("give the width and height in whole pixels, such as [640, 480]") from None


def _prefix(value: str) -> str:
    if not re.fullmatch(r"\w[\w.-]{0,39}", value, re.ASCII) or value.endswith("."):
        raise ValueError("use up to 40 letters, digits, '_', '-' and '.', as it starts file names")
    return value


def _doubt_names(value: Any) -> Any:
    """A list, or names between commas."""
    names = value.replace(",", " ").split() if isinstance(value, str) else value or []
    for name in names if isinstance(names, list | tuple | set) else ():
        if name not in get_args(DoubtName):
            raise ValueError(f"no doubt is called '{name}'. {suggest(str(name), get_args(DoubtName))}")
    return names


def _listed(value: Any) -> Any:
    """One name, or a list of them, as text."""
    if value is None or isinstance(value, dict | BaseModel):
        return value
    names = value if isinstance(value, list | tuple | set) else [value]
    if not names or any(isinstance(name, dict | list | None) for name in names):
        raise ValueError("give a name, or a list such as [cat, dog]")
    return [str(name) for name in names]


def _lower(value: Any) -> Any:
    return value.lower() if isinstance(value, str) else value


Iou = Annotated[float, BeforeValidator(_iou)]
Confidence = Annotated[float | Literal["best_f1"], BeforeValidator(_confidence)]
Names = Annotated[dict[int, str] | Path, WrapValidator(_names)]
Share = Annotated[float, Field(gt=0, le=1)]
Positive = Annotated[int, Field(gt=0)]
Protocol = Literal["coco", "voc", "dota"]
Geometry = Literal["box", "mask", "obb", "keypoints"]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        if given is None:  # a heading with nothing under it
            return {}
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(f"unknown setting '{key}'. {_nearest_setting(str(key), cls)}")
        return given


class DataSettings(Section):
    ground_truth: Path | None = None
    predictions: Path | None = None
    images: Path | None = None
    split: str = "val"
    train: Path | None = None
    classes: Names | None = None
    prediction_classes: Names | None = None
    ground_truth_columns: str | None = None
    prediction_columns: str | None = None
    image_size: Annotated[tuple[Positive, Positive], WrapValidator(_size)] | None = None
    metadata: Path | None = None
    embeddings: str | None = None
    voc_origin: Annotated[int, Field(ge=0, le=1)] | None = None
    frame_stride: Positive | None = None
    only_classes: Annotated[list[str] | None, BeforeValidator(_listed)] = None
    count_difficult: bool = False


class ClassSettings(Section):
    iou: Iou | None = None
    confidence: Confidence | None = None


class MatchingSettings(Section):
    iou: Iou = 0.5
    confidence: Confidence = 0.25
    per_class: dict[str, ClassSettings] = {}
    protocol: Annotated[Protocol, BeforeValidator(_lower)] = "coco"
    geometry: Annotated[Geometry, BeforeValidator(_lower)] = "box"
    sigmas: Annotated[list[Annotated[float, Field(gt=0)]], Field(min_length=1)] | None = None
    boundary: bool = False

    @model_validator(mode="after")
    def _boundary_has_masks(self) -> Self:
        if self.boundary and self.geometry != "mask":
            raise ValueError("Boundary AP is for masks. Set matching.geometry=mask too")
        return self


class TargetSettings(Section):
    """What the recall-first and precision-first confidence thresholds must reach."""

    recall: Share = 0.9
    precision: Share = 0.9


class ReportSettings(Section):
    title: str | None = None
    worst_images: Annotated[int, Field(ge=0, le=200)] = 24
    pictures: bool = True


class GateSettings(Section):
    min: float | None = None
    max: float | None = None
    max_drop: Annotated[float, Field(ge=0)] | None = None
    max_rise: Annotated[float, Field(ge=0)] | None = None

    @model_validator(mode="after")
    def _has_a_limit(self) -> Self:
        if not self.model_dump(exclude_none=True):
            raise ValueError("a gate needs one of min, max, max_drop and max_rise")
        return self


class Bounds(Section):
    """Both ends belong to it."""

    min: float | None = None
    max: float | None = None

    @model_validator(mode="after")
    def _holds_a_number(self) -> Self:
        if self.min is None and self.max is None:
            raise ValueError("give min, max or both")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("min is above max")
        return self


Choice = Annotated[
    Annotated[Bounds, Tag("[bounds]")] | Annotated[list[str], Tag("[names]")],
    Discriminator(lambda value: "[bounds]" if isinstance(value, dict | Bounds) else "[names]"),
    BeforeValidator(_listed),
]
SubsetSettings = Annotated[dict[str, Choice], Field(min_length=1)]
"""By `class` or a condition's key. A member meets them all."""


class MlflowSettings(Section):
    enabled: bool = True
    tracking_uri: str | None = Field(default=None, repr=False)
    experiment: str | None = None
    filter: str | None = None
    run_id: str | None = None
    step: Annotated[int, Field(ge=0)] | None = None
    prefix: Annotated[str, AfterValidator(_prefix)] = "diagnosis"
    model: str | None = None
    tags: dict[str, str] = {}


class Settings(Section):
    name: Annotated[str, Field(min_length=1, max_length=200)] | None = None
    data: DataSettings = Field(default_factory=DataSettings)
    matching: MatchingSettings = Field(default_factory=MatchingSettings)
    targets: TargetSettings = Field(default_factory=TargetSettings)
    audit: bool = True
    overlays: Annotated[Literal["worst", "errors", "all", "none"], BeforeValidator(_lower)] = "worst"
    report: ReportSettings = Field(default_factory=ReportSettings)
    output: Path | None = None
    baseline: str | None = None
    subsets: dict[str, SubsetSettings] = {}
    metric: str | None = None
    gates: dict[str, GateSettings] = {}
    accept_doubts: Annotated[list[DoubtName], BeforeValidator(_doubt_names)] = []
    mlflow: MlflowSettings = Field(default_factory=MlflowSettings)
    workers: Positive | None = None
    cluster: str | None = None


def setting_keys(section: type[Section] = Settings) -> list[str]:
    """The dotted key of every setting."""
    keys = []
    for name, field in section.model_fields.items():
        kind = field.annotation
        if isinstance(kind, type) and issubclass(kind, Section):
            keys += [f"{name}.{key}" for key in setting_keys(kind)]
        else:
            keys.append(name)
    return keys


def _nearest_setting(key: str, section: type[Section]) -> str:
    endings = {known: known.rpartition(".")[2] for known in setting_keys()}
    elsewhere = [known for known, ending in endings.items() if ending == key]
    if not elsewhere and section is Settings:
        elsewhere = [known for known, ending in endings.items() if start_alike(key, ending)]
        elsewhere = elsewhere if len(elsewhere) == 1 else []
    return f"Did you mean '{elsewhere[0]}'?" if elsewhere else suggest(key, section.model_fields)
