"""What holds for the boxes of every format: refusals, repairs, and warnings on what may mislead."""

import numpy as np

from reporter.arrays import Bools, Floats
from reporter.data.dataset import Predictions
from reporter.errors import InputError, require_text
from reporter.geometry.boxes import box_areas
from reporter.geometry.shapes import Shapes
from reporter.numerals import counted
from reporter.read import limits
from reporter.read.annotations import Annotations, Role
from reporter.read.files import refuse_rows
from reporter.read.joining.improper_boxes import are_few, with_inverted_unmatched
from reporter.read.joining.repeats import with_repeats_settled

_HIGH_THRESHOLD = 0.1


def checked(annotations: Annotations, role: Role, protocol: str = "coco") -> Annotations:
    """Refuses impossible boxes and input past the limits, and deals with repeated rows."""
    require_text(annotations.images.names)
    xywh = annotations.xywh
    if len(annotations) and not (xywh.min() >= -limits.COORDINATE and xywh.max() <= limits.COORDINATE):
        is_in_range = np.abs(xywh).max(axis=1) <= limits.COORDINATE  # false for NaN too
        _refuse_boxes(annotations, ~is_in_range, "is not finite, or is too large")
    is_inverted = (xywh[:, 2] < 0) | (xywh[:, 3] < 0)
    if is_inverted.any() and not annotations.misfit:
        if not are_few(is_inverted):
            cure = f" If the columns are in another order, set {role.value}." if annotations.layout else ""
            _refuse_boxes(annotations, is_inverted, "has inverted corners, or a negative size", cure)
        annotations = with_inverted_unmatched(annotations, role, protocol)
    if annotations.confidence is not None:
        refuse_rows(
            annotations.source,
            ~(np.abs(annotations.confidence) < 1e300),
            lambda row: f"{annotations.where(row)}: its confidence is missing or not finite",
            "Mend or remove these rows.",
        )
    _refuse_past_limits(annotations)
    size = annotations.images.sizes()
    size[~(size >= 1).all(axis=1)] = np.nan  # tools write 0 for "unknown"
    return with_repeats_settled(annotations.with_images(size=size), role)


def _refuse_boxes(annotations: Annotations, bad: Bools, fault: str, cure: str = "") -> None:
    def describe(row: int) -> str:
        x, y, width, height = annotations.xywh[row]
        box = f"the box at ({x:g}, {y:g}), {width:g} wide and {height:g} high"
        return f"{annotations.where(row)}: {box}, {fault}"

    refuse_rows(annotations.source, bad, describe, f"Mend or remove these rows.{cure}")


def _refuse_past_limits(annotations: Annotations) -> None:
    if len(annotations.classes) > limits.CLASSES:
        raise InputError(
            f"{annotations.source}: it has {len(annotations.classes):,} classes, and the limit is "
            f"{limits.CLASSES:,}. Is the class in the column where it was looked for?"
        )
    counts = np.bincount(annotations.image)
    if counts.max(initial=0) > limits.BOXES_PER_IMAGE:
        name = annotations.images.names[int(counts.argmax())]
        raise InputError(
            f"{annotations.source}: '{name}' has {counts.max():,} boxes, and the limit "
            f"is {limits.BOXES_PER_IMAGE:,} an image. Drop the least confident, or tile the image."
        )


def label_warnings(truth: Annotations, size: Floats) -> list[str]:
    warnings = []
    if len(flat := np.flatnonzero((truth.xywh[:, 2] == 0) | (truth.xywh[:, 3] == 0))):
        warnings.append(
            f"{counted(len(flat), 'label has', 'labels have')} zero width or height, and can never be "
            f"matched (first: {truth.where(int(flat[0]))})."
        )
    is_outside = np.zeros(len(truth), bool)
    for axis in (0, 1):
        centre = truth.xywh[:, axis] + truth.xywh[:, axis + 2] / 2
        far_edge = 1 if truth.fractional else size[:, axis][truth.image]
        is_outside |= (centre < 0) | (centre > far_edge)
    if is_outside.any():
        warnings.append(
            f"{counted(int(is_outside.sum()), 'label lies', 'labels lie')} mostly outside the image (first: "
            f"{truth.where(int(is_outside.argmax()))}). Boxes past the edge are kept, and not clipped."
        )
    if truth.confidence is not None and len(truth) and truth.confidence.min() < 1:
        warnings.append(
            "The labels carry confidences, which are ignored. Are they a model's output, or are "
            "data.ground_truth and data.predictions swapped?"
        )
    return warnings


def areas(truth: Annotations, shapes: Shapes) -> tuple[Floats, list[str]]:
    """The file's own areas, unless they cannot be those of the objects. `shapes` are in pixels."""
    measured = shapes.areas()
    if truth.area is None or not len(truth):
        return measured, []
    envelope = box_areas(shapes.xywh)
    is_implausible = (truth.area < envelope / 200) | (truth.area > envelope * 4 + 4)
    if is_implausible.mean() > 0.5:
        warning = "Most labels' `area` does not fit their box, so size ranges use width times height."
        return measured, [warning]
    return np.where(np.isfinite(truth.area), truth.area, measured), []


def prediction_warnings(predictions: Predictions) -> list[str]:
    if not len(predictions):
        return []
    warnings = []
    lowest = predictions.confidence.min()
    if not predictions.has_confidence:
        warnings.append(
            "The predictions have no confidences, so all of them count, and AP and threshold advice are "
            "unavailable. With Ultralytics, add save_conf=True."
        )
    elif lowest >= _HIGH_THRESHOLD:
        warnings.append(
            f"The lowest confidence is {lowest:.3g}, so the predictions seem to have been saved above a "
            "confidence threshold, and mAP is understated. Save them from 0.001 (Ultralytics: conf=0.001)."
        )
    return warnings
