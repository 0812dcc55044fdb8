"""What a format's writer is given: the labels as their files hold them, and what to change in them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from reporter.arrays import NONE, Floats, Ints
from reporter.config.settings import Settings
from reporter.data.dataset import Dataset
from reporter.errors import InputError
from reporter.explain.suspects import SuspectKind
from reporter.mend.edits import Suspect
from reporter.read.annotations import Annotations
from reporter.workers import Workers


@dataclass(frozen=True)
class Change:
    image: int
    """Its place among the labels' images."""
    row: int
    """Of the labels. NONE for a new one."""
    name: str | None
    """The new class, unless that stays."""
    corners: Floats | None
    """The new box, unless that stays. It lies inside the image, and is in pixels where the size is known."""
    prediction: int
    """The row of the run's prediction, for shapes other than the box."""


@dataclass(frozen=True)
class Job:
    dataset: Dataset
    labels: Annotations
    """Their images and classes are named as in `dataset`."""
    accepted: Sequence[Suspect]
    settings: Settings
    predicted_ids: Mapping[int, str]
    """The class that each of the predictions' ids stands for."""
    destination: Path
    """Where the copy will lie once it is whole."""
    workers: Workers

    @cached_property
    def changes(self) -> list[Change]:
        place = {name: index for index, name in enumerate(self.labels.images.names)}
        dataset, changes = self.dataset, []
        for kind, image, prediction, doubted in self.accepted:
            name = dataset.classes[dataset.predictions.label[prediction]]
            change = Change(
                place[dataset.images.names[image]],
                NONE if doubted == NONE else int(self.label_rows[doubted]),
                None if kind is SuspectKind.LOOSE_BOX else name,
                None if kind is SuspectKind.WRONG_CLASS else corners_inside(dataset, prediction),
                prediction,
            )
            changes.append(change)
        return changes

    @cached_property
    def changes_by_image(self) -> dict[int, list[Change]]:
        """Only the images that have any."""
        by_image: dict[int, list[Change]] = {}
        for change in self.changes:
            by_image.setdefault(change.image, []).append(change)
        return by_image

    @cached_property
    def label_rows(self) -> Ints:
        """Per object of the data set, its row of the labels. NONE for a crowd, as regions are repeated."""
        labels, dataset = self.labels, self.dataset
        place = {name: index for index, name in enumerate(dataset.images.names)}
        image = np.array([place[name] for name in labels.images.names])[labels.image]
        is_kept = np.isin(np.array(labels.classes.names, str), dataset.classes)[labels.label]
        rows = np.flatnonzero(is_kept if labels.crowd is None else is_kept & ~labels.crowd)
        found = np.full(len(dataset.objects), NONE)
        found[~dataset.objects.crowd] = rows[np.argsort(image[rows], kind="stable")]
        return found

    @cached_property
    def extents(self) -> Floats:
        """Per image of the labels, as `Images.extents`."""
        images = self.dataset.images
        place = {name: index for index, name in enumerate(images.names)}
        return images.extents[[place[name] for name in self.labels.images.names]]

    def place_of(self, row: int) -> tuple[str, int]:
        """A label's file, and its line or entry there, from 1."""
        file, _, number = self.labels.where(row).rpartition(", ")
        return file, int(number.rpartition(" ")[2].replace(",", ""))

    def class_id(self, name: str) -> int | None:
        classes = self.labels.classes
        return classes.ids[classes.names.index(name)] if name in classes.names else None

    def cannot_draw(self, change: Change, cause: str) -> InputError:
        return InputError(
            f"The accepted suspect in '{self.labels.images.names[change.image]}' needs a new shape, but "
            f"{cause}. Accept only `wrong_class` here, and draw the others in a labelling tool: "
            "`reporter export` shows where."
        )


@dataclass(frozen=True)
class Copy:
    format: str
    labels: str
    """The path in the copy that `data.ground_truth` takes."""
    settings: Mapping[str, object] = field(default_factory=dict)
    """The others under `data` that a run on it needs."""
    notes: Sequence[str] = ()


def corners_inside(dataset: Dataset, prediction: int) -> Floats:
    """Trainers drop an image whose label reaches past its edge."""
    [corners] = dataset.predictions.corners(np.array([prediction]))
    extent = dataset.images.extents[dataset.predictions.image[prediction]]
    inside: Floats = np.fmin(corners.clip(0), np.tile(extent, 2))
    return inside
