"""Puts the baseline's predictions on the candidate's labels, for the images that both runs list."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from reporter.boxes.arrays import NONE, Floats, Ints
from reporter.boxes.dataset import Boxes, Coverage, Dataset, Images
from reporter.config.settings import MatchingSettings
from reporter.contrast.run import Run
from reporter.errors import InputError, examples
from reporter.explain.conditions.condition import Condition
from reporter.numerals import counted, listed
from reporter.read.image_names import match_names

AnyBoxes = TypeVar("AnyBoxes", bound=Boxes)


@dataclass(frozen=True)
class Pair:
    """Two data sets that differ in nothing but their predictions."""

    baseline: Dataset
    candidate: Dataset
    conditions: Sequence[Condition]
    notes: Sequence[str]
    """What differed between the runs. Empty if each was already judged this way."""


def pair_runs(baseline: Run, candidate: Run) -> Pair:
    old, new = baseline.dataset, candidate.dataset
    partner = match_names(new.images.names, old.images.names).index
    new_rows = np.flatnonzero(partner != NONE)
    if not len(new_rows):
        raise InputError(
            f"The runs have no image in common: '{baseline.name}' has {examples(old.images.names, 2)}, and "
            f"'{candidate.name}' has {examples(new.images.names, 2)}. Run both on the same validation set."
        )
    shared, old_rows = _on_images(new, new_rows), partner[new_rows]
    classes, label = _joined_classes(old, new)
    shared = replace(shared, classes=classes)
    scale = _scale(old.images, old_rows, shared.images)

    def carried_over(boxes: AnyBoxes) -> AnyBoxes:
        kept = _renumbered(boxes, old_rows, len(old.images))
        xywh = kept.xywh if (scale == 1).all() else kept.xywh * np.tile(scale, 2)[kept.image]
        return replace(kept, label=label[kept.label], xywh=xywh)

    moved = replace(shared, predictions=carried_over(old.predictions))
    notes = [
        *_image_notes(old, new, len(new_rows), scale),
        *_class_notes(old, new, label),
        *_label_notes(carried_over(old.objects), shared.objects, len(new_rows)),
        *_setting_notes(baseline.matching, candidate.matching),
        *_confidence_notes(old, new),
    ]
    object_rows = partner[new.objects.image] != NONE
    conditions = [
        replace(each, values=each.values[new_rows if each.per_image else object_rows])
        for each in candidate.conditions
    ]
    return Pair(moved, shared, conditions, notes)


def _places(rows: Ints, images: int) -> Ints:
    place = np.full(images, NONE, np.int32)
    place[rows] = np.arange(len(rows))
    return place


def _renumbered(boxes: AnyBoxes, rows: Ints, images: int) -> AnyBoxes:
    """The boxes on the images `rows`, which become images 0, 1, and so on."""
    moved = replace(boxes, image=_places(rows, images)[boxes.image])
    return (moved if len(rows) == images else moved.take(moved.image != NONE)).grouped_by_image()


def _on_images(dataset: Dataset, rows: Ints) -> Dataset:
    images, coverage, count = dataset.images, dataset.coverage, len(dataset.images)
    if coverage is not None:
        image = _places(rows, count)[coverage.image]
        coverage = Coverage(image[image != NONE], coverage.label[image != NONE])
    chosen = images.take(rows)
    objects, predictions = (
        _renumbered(dataset.objects, rows, count),
        _renumbered(dataset.predictions, rows, count),
    )
    return replace(dataset, images=chosen, objects=objects, predictions=predictions, coverage=coverage)


def _joined_classes(old: Dataset, new: Dataset) -> tuple[list[str], Ints]:
    """The candidate's classes, then the baseline's others; and each baseline class's place among them."""
    index = {name: number for number, name in enumerate(new.classes)}
    unpaired = {name.casefold(): index[name] for name in sorted(index.keys() - set(old.classes))}
    label = [index.get(name, unpaired.get(name.casefold(), NONE)) for name in old.classes]
    if old.classes and new.classes and max(label) == NONE:
        raise InputError(
            f"The runs have no class name in common: the baseline has {examples(old.classes)}, and the "
            f"candidate has {examples(new.classes)}. Give both the same names with data.classes."
        )
    classes = list(new.classes)
    for number in np.flatnonzero(np.equal(label, NONE)).tolist():
        label[number] = len(classes)
        classes.append(old.classes[number])
    return classes, np.array(label, np.int32)


def _scale(old: Images, rows: Ints, new: Images) -> Floats:
    """Per shared image: what turns the baseline's x and y into the candidate's."""
    was_fractional = old.fractional[rows]
    scale = np.where(new.fractional[:, None], 1, new.size) / np.where(
        was_fractional[:, None], 1, old.size[rows]
    )
    unknown = ~np.isfinite(scale).all(axis=1)
    if len(mixed := np.flatnonzero(unknown & (was_fractional != new.fractional))):
        raise InputError(
            f"One run has the boxes of '{new.names[mixed[0]]}' in pixels and the other as fractions, and "
            "neither knows its size. Run one of them again with data.images or data.image_size."
        )
    scale[unknown] = 1
    return scale


def _image_notes(old: Dataset, new: Dataset, shared: int, scale: Floats) -> Iterator[str]:
    only = {"baseline": len(old.images) - shared, "candidate": len(new.images) - shared}
    if parts := [f"{count:,} that only the {run} lists" for run, count in only.items() if count]:
        yield f"This compares the {counted(shared, 'image')} that both list, without {listed(parts)}."
    if resized := int((scale != 1).any(axis=1).sum()):
        yield (
            f"The runs give different sizes for {counted(resized, 'image')}, so the baseline's boxes were "
            "scaled to the candidate's."
        )


def _class_notes(old: Dataset, new: Dataset, label: Ints) -> Iterator[str]:
    if theirs := [old.classes[row] for row in np.flatnonzero(label >= len(new.classes)).tolist()]:
        yield f"Only the baseline has {examples(theirs)}. Its boxes of such a class count as false alarms."
    if ours := [new.classes[row] for row in np.setdiff1d(np.arange(len(new.classes)), label).tolist()]:
        yield f"Only the candidate has {examples(ours)}. The baseline misses every object of such a class."


def _label_notes(old: Boxes, new: Boxes, images: int) -> Iterator[str]:
    def sums(objects: Boxes) -> Floats:
        """Per image, and blind to the order of its rows."""
        corners = objects.corners() * (objects.label[:, None] + 1.0) ** 0.5
        return np.array([np.bincount(objects.image, column, images) for column in corners.T])

    counts = [np.bincount(objects.image, minlength=images) for objects in (old, new)]
    differ = (counts[0] != counts[1]) | ~np.isclose(sums(old), sums(new), rtol=1e-4, atol=1e-3).all(axis=0)
    if differ.any():
        yield (
            f"The labels differ in {counted(differ.sum(), 'image')}. Both runs are judged on the candidate's "
            f"{counted(len(new), 'label')}; the baseline had {len(old):,}."
        )


def _setting_notes(old: MatchingSettings, new: MatchingSettings) -> Iterator[str]:
    changed = [
        f"matching.{key} is {getattr(new, key)}, not {getattr(old, key)}"
        for key in ("iou", "confidence", "protocol")
        if getattr(old, key) != getattr(new, key)
    ]
    names = sorted(
        name
        for name in {*old.per_class, *new.per_class}
        if old.per_class.get(name) != new.per_class.get(name)
    )
    changed += [f"matching.per_class differs for {examples(names)}"] if names else []
    if changed:
        yield f"The baseline is judged again with the candidate's settings: {'; '.join(changed)}."


def _confidence_notes(old: Dataset, new: Dataset) -> Iterator[str]:
    if old.predictions.has_confidence != new.predictions.has_confidence:
        run = "candidate" if old.predictions.has_confidence else "baseline"
        yield f"The {run} has no confidences, so all its boxes count and the verdict rests on F1."
