"""Whether VOC XML counts pixels from 0 or from 1, as far as its own files show."""

from dataclasses import dataclass, replace
from xml.etree.ElementTree import Element

import numpy as np

from reporter.doubts import Doubt
from reporter.read.annotations import Annotations, Role
from reporter.read.source import Source

_FORMAT_FROM_ONE = "Pascal VOC XML counted from 1"
_BY_DEFINITION = "the format's definition says so, and the files show no other writer"
FROM_ONE = np.array([-1, -1, 1, 1])
"""Added to `xywh`. VOC's far corner, the last pixel inside, is already the edge."""


@dataclass
class WriterSigns:
    """What the files show of the program that wrote them."""

    roboflow: bool = False
    challenge: bool = False
    tool: bool = False

    def add(self, top: Element) -> None:
        origin = top.find("source")
        database = "" if origin is None else (origin.findtext("database") or "").lower()
        self.roboflow |= "roboflow" in database
        self.challenge |= "voc20" in database
        # labelImg, CVAT, Datumaro and FiftyOne all leave one of these, and write the canvas's own numbers.
        self.tool |= origin is not None or top.find("path") is not None


def from_zero(annotations: Annotations, signs: WriterSigns, source: Source) -> Annotations:
    """The boxes as edges that count from 0, with a note of how they were read."""
    if not len(annotations):
        return annotations
    given = source.data.voc_origin
    shown = _origin_shown(annotations, signs, source)
    origin, reason = shown or (1, _BY_DEFINITION)
    reading = "counting pixels from 1" if origin else "written, counting pixels from 0"
    note = f"The VOC {source.role.noun} are read as {reading}, since {reason}."
    annotations = annotations.noting(note if given is not None else f"{note} data.voc_origin overrides this.")
    if not origin:
        return annotations
    # supervision adds 1 to the far corner too.
    shift = [-1, -1, 0, 0] if signs.roboflow or _ends_one_past(annotations) else FROM_ONE
    is_inverted = (annotations.xywh[:, 2:] < 0).any(axis=1, keepdims=True)  # left as it is, to be refused
    xywh = np.where(is_inverted, annotations.xywh, annotations.xywh + shift)
    return replace(annotations, xywh=xywh, format=_FORMAT_FROM_ONE, origin_assumed=shown is None)


def as_devkit_results(predicted: Annotations, source: Source) -> Annotations:
    """The devkit compares results with VOC labels as both stand, so they count as the labels do."""
    origin, shift = source.data.voc_origin, FROM_ONE
    if (of_labels := _origin_of_labels(source)) is not None:
        origin = of_labels
    elif predicted.xywh[:, :2].min(initial=2) == 1 and origin is None:
        origin, shift = 1, np.array([-1, -1, 0, 0])  # Darknet adds 1 to both corners, and clips them at 1
    if not origin:
        return predicted
    note = "The predictions are read as counting pixels from 1. data.voc_origin overrides this."
    return replace(predicted, xywh=predicted.xywh + shift).noting(note)


def as_written(annotations: Annotations, role: Role) -> Annotations:
    """Takes back an assumed origin of 1, on the evidence of the boxes that these are compared with."""
    text = (
        f"The VOC {role.noun} are read as counting pixels from 0, because the model and the labels agree "
        "better so. The format counts from 1, and most boxes are so small that one pixel changes AP. "
        "Set data.voc_origin to 0 or 1, as the files were written."
    )
    notes = [note for note in annotations.notes if _BY_DEFINITION not in note]
    annotations = replace(annotations, xywh=annotations.xywh - FROM_ONE, format="Pascal VOC XML", notes=notes)
    return annotations.doubting(Doubt("coordinates", text))


def _origin_shown(annotations: Annotations, signs: WriterSigns, source: Source) -> tuple[int, str] | None:
    """The origin and the reason for it, or None where nothing shows it."""
    if source.data.voc_origin is not None:
        return source.data.voc_origin, "data.voc_origin says so"
    if (annotations.xywh[:, :2] < 1).any():
        return 0, "a box starts before pixel 1"
    if signs.roboflow:
        return 1, "they name Roboflow, whose supervision adds 1 to every coordinate"
    if signs.challenge:
        return 0, "they name the VOC challenge, whose devkit compares the numbers as they stand"
    if signs.tool:
        return 0, "they have the `source` or `path` of a labelling tool"
    if (annotations.xywh % 1 != 0).any():
        return 0, "they hold fractions of a pixel"
    if (of_labels := _origin_of_labels(source)) is not None:
        return of_labels, "the labels are"
    if _ends_one_past(annotations):
        return 1, "boxes end one pixel past the image"
    return None


def _origin_of_labels(source: Source) -> int | None:
    """None unless these are predictions, against VOC labels."""
    if source.truth is None or not source.truth.format.startswith("Pascal VOC"):
        return None
    return int(source.truth.format == _FORMAT_FROM_ONE)


def _ends_one_past(annotations: Annotations) -> bool:
    size = annotations.images.sizes()[annotations.image]
    past = (annotations.xywh[:, :2] + annotations.xywh[:, 2:] - size)[size > 0]
    return bool(past.max(initial=0) == 1)
