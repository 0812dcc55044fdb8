"""`data.only_classes`: leaves out the labels and predictions of every other class."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from reporter.arrays import NONE, Ints
from reporter.data.dataset import Coverage, Dataset
from reporter.errors import InputError, examples, suggest
from reporter.numerals import counted
from reporter.read.class_names import folded

_SETTING = "data.only_classes"

AnyDataset = TypeVar("AnyDataset", bound=Dataset)


def class_labels(names: Sequence[str], classes: Sequence[str], setting: str) -> Ints:
    """The ascending places in `classes` of the names that a setting gives, spelled exactly or loosely."""
    exact = {name: label for label, name in enumerate(classes)}
    loose = {folded(name): label for name, label in exact.items()}
    labels = [exact.get(name, loose.get(folded(name), NONE)) for name in names]
    if NONE in labels:
        unknown = names[labels.index(NONE)]
        raise InputError(f"{setting}: no class is called '{unknown}'. {suggest(unknown, classes)}")
    return np.unique(labels)


def with_only_objects_of(dataset: Dataset, names: Sequence[str] | None) -> Dataset:
    """Every prediction stays, as one of any class shows that the model ran on its image."""
    if not names:
        return dataset
    kept = class_labels(names, dataset.classes, _SETTING)
    return replace(dataset, objects=dataset.objects.take(np.isin(dataset.objects.label, kept)))


def with_only_classes(dataset: AnyDataset, names: Sequence[str]) -> AnyDataset:
    """Every image stays, as a box of a judged class is a false alarm wherever it lies."""
    kept = class_labels(names, dataset.classes, _SETTING)
    new_label = np.full(len(dataset.classes), NONE, np.int32)
    new_label[kept] = np.arange(len(kept))

    objects, predictions = (
        replace(each, label=new_label[each.label]).take(new_label[each.label] != NONE)
        for each in (dataset.objects, dataset.predictions)
    )
    coverage = dataset.coverage
    if coverage is not None:
        label = new_label[coverage.label]
        coverage = Coverage(coverage.image[label != NONE], label[label != NONE])
    classes = [dataset.classes[label] for label in kept.tolist()]
    note = (
        f"data.only_classes keeps {examples(classes, 6)}, and leaves out "
        f"{counted(len(dataset.objects) - len(objects), 'label')} and "
        f"{counted(len(dataset.predictions) - len(predictions), 'prediction')} of other classes."
    )
    columns = {"objects": objects, "predictions": predictions, "coverage": coverage}
    return replace(dataset, classes=classes, notes=[*dataset.notes, note], **columns)  # type: ignore[arg-type]
