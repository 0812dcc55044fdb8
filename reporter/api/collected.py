"""Collected images to a `Dataset`, through the join that files go through."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from reporter.api.frameworks import BoxFormat, ImageBoxes, Size, are_fractions
from reporter.api.padding import without_padding
from reporter.api.shapes.catalogue import with_shapes
from reporter.arrays import Floats, Ints, starts_of
from reporter.config.settings import Settings
from reporter.data.dataset import Dataset
from reporter.errors import InputError
from reporter.prefixes import shared_prefix
from reporter.read.annotations import Annotations, ClassList, ImageList, Role
from reporter.read.joining.join import join
from reporter.read.joining.pair_classes import respelled
from reporter.read.layout import CENTRE, CORNERS, TOP_LEFT, Layout
from reporter.workers import Workers

Names = Mapping[int, str]

_WORDS: dict[BoxFormat, tuple[str, ...]] = {"xyxy": CORNERS, "xywh": TOP_LEFT, "cxcywh": CENTRE}


@dataclass(frozen=True, slots=True, eq=False)
class CollectedImage:
    truth: ImageBoxes
    predicted: ImageBoxes
    size: Size | None
    canvas: Size | None = None

    def content(self) -> tuple[Any, ...]:
        return self.truth.content(), self.predicted.content(), self.size or ()


def collected_dataset(
    collected: Mapping[str, CollectedImage],
    classes: Sequence[str],
    names: tuple[Names, Names],
    settings: Settings,
) -> Dataset:
    """`classes` are listed even without boxes. `names` are those of the labels' ids and the predictions'."""
    # The order of images breaks ties of confidence, so it must not be the order of arrival.
    are_ids = all(key.isdecimal() for key in collected)
    keys = sorted(collected, key=lambda key: (int(key) if are_ids else 0, key))
    parts = [collected[key] for key in keys]
    size = np.array([part.size or (np.nan, np.nan) for part in parts])
    images = _from_common_folder(ImageList(keys, size, ordered=are_ids))
    labels, predictions = [part.truth for part in parts], [part.predicted for part in parts]
    truth = _annotations("ground truth", images, labels, names[0], classes)
    predicted = _annotations("predictions", images, predictions, names[1], ())
    truth = with_shapes(truth, labels, Role.TRUTH, settings.matching)
    predicted = with_shapes(predicted, predictions, Role.PREDICTIONS, settings.matching)
    if predicted.confidence is not None:
        _refuse_some_without_scores(keys, parts)
    if any(part.canvas for part in parts):
        canvas = np.array([part.canvas or (np.nan, np.nan) for part in parts])
        truth, predicted = without_padding(truth, predicted, canvas)
    return join(truth, predicted, settings.data, Workers(settings.workers), settings.matching)


def _from_common_folder(images: ImageList) -> ImageList:
    """Absolute paths say where the pictures are, and their start has no place in a report."""
    if not all(map(os.path.isabs, images.names)):
        return images
    common = shared_prefix(images.names)
    folder = common[: common.rfind("/") + 1]
    found = bool(folder) and Path(images.names[0]).is_file()
    names = [name.removeprefix(folder) for name in images.names]
    return replace(images, names=names, root=Path(folder) if found else None, found=found)


def _annotations(
    noun: str, images: ImageList, parts: Sequence[ImageBoxes], names: Names, listed: Sequence[str]
) -> Annotations:
    counts = np.array([len(part) for part in parts])
    image = np.repeat(np.arange(len(parts), dtype=np.int32), counts)
    starts = starts_of(counts)
    filled = [part for part in parts if part.columns]
    classes, label = _classes(filled, names, listed)
    boxes = np.concatenate([np.empty((0, 4)), *(part.columns["boxes"] for part in filled)])
    crowd, difficult = _column(filled, "iscrowd", 0), _column(filled, "difficult", 0)
    fractional = are_fractions(boxes)
    return Annotations(
        source=f"The collected {noun}",
        format="arrays of fractions of the image" if fractional else "arrays",
        images=images,
        classes=ClassList.of_names(classes),
        image=image,
        label=label,
        xywh=_as_xywh(boxes, filled),
        fractional=fractional,
        confidence=_column(filled, "scores", 1),
        area=_column(filled, "area", np.nan),
        crowd=None if crowd is None else crowd != 0,
        difficult=None if difficult is None else difficult != 0,
        where=lambda row: f"{images.names[image[row]]}, box {row - starts[image[row]] + 1}",
    )


def _column(parts: Sequence[ImageBoxes], key: str, default: float) -> Floats | None:
    """None if no image gives it. Otherwise, the images that lack it take the default."""
    if not any(key in part.columns for part in parts):
        return None
    return np.concatenate([p.columns[key] if key in p.columns else np.full(len(p), default) for p in parts])


def _as_xywh(boxes: Floats, parts: Sequence[ImageBoxes]) -> Floats:
    """Converts in place."""
    counts = [len(part) for part in parts]
    formats = {part.box_format for part in parts}
    for box_format in formats:
        own = [part.box_format == box_format for part in parts]
        rows = np.repeat(own, counts) if len(formats) > 1 else slice(None)
        words = _WORDS[box_format]
        boxes[rows] = Layout(words).xywh(dict(zip(words, boxes[rows].T, strict=True)))
    return boxes


def _classes(parts: Sequence[ImageBoxes], names: Names, listed: Sequence[str]) -> tuple[list[str], Ints]:
    """The class names, and each box's place among them. One image may give ids and the next names."""
    place = {name: index for index, name in enumerate(dict.fromkeys(listed))}
    columns = [part.columns["labels"] for part in parts]
    # Ids and names cannot share an array, so each kind of label is looked up apart.
    kinds = np.repeat([ord(column.dtype.kind) for column in columns], [len(column) for column in columns])
    label = np.empty(len(kinds), np.int32)
    for kind in sorted({column.dtype.kind for column in columns}):
        given = np.concatenate([column for column in columns if column.dtype.kind == kind])
        used = np.unique(given)
        spelled = respelled([str(names.get(one, one)) for one in used.tolist()], listed)
        places = [place.setdefault(name, len(place)) for name in spelled]
        label[kinds == ord(kind)] = np.array(places)[np.searchsorted(used, given)]
    return list(place), label


def _refuse_some_without_scores(keys: Sequence[str], parts: Sequence[CollectedImage]) -> None:
    for key, part in zip(keys, parts, strict=True):
        if part.predicted.columns and "scores" not in part.predicted.columns:
            raise InputError(
                f"Image '{key}': its predictions have no 'scores', and other images' have. Give them for all."
            )
