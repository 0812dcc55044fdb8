"""What every reader returns and every later step reads: images, objects and predictions as columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from reporter.arrays import Bools, Floats, Ints, descending_order, stable_order
from reporter.doubts import Doubt
from reporter.geometry.boxes import Boxes
from reporter.geometry.shapes import Rows, Shapes


@dataclass(frozen=True)
class Instances:
    """Rows are grouped by ascending image and keep their file order within one, which breaks ties."""

    image: Ints
    label: Ints
    shapes: Shapes

    def __len__(self) -> int:
        return len(self.image)

    @property
    def xywh(self) -> Floats:
        """The shapes' upright envelopes."""
        return self.shapes.xywh

    def take(self, rows: Rows) -> Self:
        values = {column.name: getattr(self, column.name) for column in fields(self)}
        columns = {name: value for name, value in values.items() if isinstance(value, np.ndarray | Shapes)}
        return replace(self, **{name: column[rows] for name, column in columns.items()})  # type: ignore[arg-type]

    def grouped_by_image(self) -> Self:
        is_grouped = (self.image[1:] >= self.image[:-1]).all()
        return self if is_grouped else self.take(stable_order(self.image))

    def image_starts(self, images: int) -> Ints:
        """The rows of image `i` are `starts[i]:starts[i + 1]`."""
        return np.searchsorted(self.image, np.arange(images + 1, dtype=self.image.dtype))

    def corners(self, rows: Rows = slice(None)) -> Floats:
        """The envelopes as x1, y1, x2, y2."""
        return self.shapes.corners(rows)

    def envelopes(self) -> "Instances":
        """The same rows as upright boxes."""
        return Instances(self.image, self.label, Boxes(self.xywh))


@dataclass(frozen=True)
class Objects(Instances):
    """The ground truth."""

    area: Floats
    """For COCO's size ranges: the file's own figure where it has one, else the shape's."""
    crowd: Bools
    """A region that is no object to find. In it, any number of predictions of its class are ignored."""
    difficult: Bools
    """An object that need not be found. The prediction that matches it is ignored."""
    track: Ints | None = None
    """An id that one object keeps along its sequence, or -1."""

    @cached_property
    def counted(self) -> Bools:
        """The objects to be found. All others are ignored."""
        return ~(self.crowd | self.difficult | self.shapes.ignored_labels())


@dataclass(frozen=True)
class Predictions(Instances):
    confidence: Floats
    """Float64 from 0 to 1. All 1 when the file gives none."""
    has_confidence: bool = True

    def most_confident_first(self, rows: Ints) -> Ints:
        """Equals keep their order."""
        return rows[descending_order(np.zeros(len(rows), np.int8), self.confidence[rows])]


@dataclass(frozen=True)
class Frames:
    """Per image: its sequence, and its number in that."""

    sequence: Sequence[str]
    number: Ints

    def take(self, rows: Ints) -> "Frames":
        return Frames([self.sequence[row] for row in rows.tolist()], self.number[rows])

    def from_one(self) -> "Frames":
        """Numbers that start at 0 are all moved up by one."""
        return Frames(self.sequence, self.number + int(self.number.min(initial=1) == 0))


@dataclass(frozen=True)
class Images:
    """Their order breaks ties of confidence: by id for COCO, as in pycocotools, else by name."""

    names: Sequence[str]
    """Unique paths relative to the image root, with '/'. They come from users' files: never trust one."""
    size: Floats
    """Shape (images, 2): upright width and height, NaN where unknown."""
    fractional: Bools
    """True where the size is unknown and the boxes are therefore fractions of the image, not pixels."""
    root: Path | None = None
    """The folder that `names` start from, or a video file. None without pictures."""
    sequence: Sequence[str] | None = None
    """Each image's video or numbered sequence, when all images are frames."""
    frame: Ints | None = None
    """Each image's number in its sequence. A video's first frame is 1."""
    metadata: Mapping[str, Sequence[str | None]] = field(default_factory=dict)
    """Per column, a value for each image. Numbers are spelled as `float` reads them."""
    numbering: Frames | None = None
    """The numbers that end all the names, where the images are not frames. Photos are often numbered too."""
    has_label_file: Bools | None = None
    """None where none is missing, or the format keeps no file per image."""
    duplicate_group: Ints | None = None
    """A number that an image shares with its copies and near copies alone. None until they are looked for."""

    def __len__(self) -> int:
        return len(self.names)

    def take(self, rows: Ints) -> Self:
        listed = rows.tolist()
        return replace(
            self,
            names=[self.names[row] for row in listed],
            size=self.size[rows],
            fractional=self.fractional[rows],
            sequence=None if self.sequence is None else [self.sequence[row] for row in listed],
            frame=None if self.frame is None else self.frame[rows],
            metadata={column: [cells[row] for row in listed] for column, cells in self.metadata.items()},
            numbering=self.numbering and self.numbering.take(rows),
            has_label_file=None if self.has_label_file is None else self.has_label_file[rows],
            duplicate_group=None if self.duplicate_group is None else self.duplicate_group[rows],
        )

    @cached_property
    def extents(self) -> Floats:
        """Width and height in the units of each image's boxes: 1 for fractions, NaN where unknown."""
        return np.where(self.fractional[:, None], 1.0, self.size)


@dataclass(frozen=True)
class Coverage:
    """For labels that are complete only for some classes of each image, as in LVIS.

    A prediction that matches nothing is a false positive only if its (image, label) is listed here.
    """

    image: Ints
    label: Ints


@dataclass(frozen=True)
class Dataset:
    """Labels and predictions joined: both index the same images and classes."""

    images: Images
    classes: Sequence[str]
    """Unique names. Those that only the predictions use come last."""
    objects: Objects
    predictions: Predictions
    coverage: Coverage | None = None
    notes: Sequence[str] = ()
    """What was read and assumed, in sentences that hold no absolute path."""
    warnings: Sequence[str] = ()
    """What may make the numbers mislead, likewise."""
    doubts: Sequence[Doubt] = ()
    """Warnings grave enough to fail a gate. They are not repeated in `warnings`."""
    model_settings: Mapping[str, float] = field(default_factory=dict)
    """`fliplr`, `imgsz` and `max_det`, where a file beside the predictions tells them."""

    def has_labels_of(self, other: "Dataset") -> bool:
        """Whether both hold the same images and objects, in the same order."""
        same_objects = (
            np.array_equal(getattr(self.objects, column), getattr(other.objects, column))
            for column in ("image", "label", "xywh")
        )
        return self.images.names == other.images.names and all(same_objects)
