"""Labels or predictions as their files give them: with their own lists of images and classes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from enum import Enum
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np

from reporter.arrays import Bools, Floats, Ints
from reporter.data.dataset import Coverage
from reporter.doubts import Doubt
from reporter.errors import InputError
from reporter.geometry.shapes import RawShapes
from reporter.read import limits
from reporter.read.layout import Layout

Key = int | str


class MisreadError(InputError):
    """A refusal that knows which settings under `data` would mend it. `reporter init` writes them."""

    def __init__(self, message: str, settings: Mapping[str, Any] | None = None) -> None:
        super().__init__(message)
        self.settings = settings or {}


class Role(Enum):
    """The value is the setting that describes the columns of these annotations."""

    TRUTH = "data.ground_truth_columns"
    PREDICTIONS = "data.prediction_columns"

    @property
    def key(self) -> str:
        return self.value.removeprefix("data.")

    @property
    def noun(self) -> str:
        return "labels" if self is Role.TRUTH else "predictions"


@dataclass(frozen=True)
class ImageList:
    names: Sequence[str]
    """Paths, file names or stems. Where the files name no image, the ids as text."""
    size: Floats | None = None
    """Shape (images, 2): the declared width and height, NaN where there is none."""
    ids: Sequence[Key] | None = None
    """A second key for each image, by which the other files may know it."""
    named: bool = True
    """False when `names` are only ids."""
    complete: bool = True
    """False for a folder of label files, which may lack the images that hold no object."""
    ordered: bool = False
    """True keeps this order. Otherwise images are put in order of name, and frames of number."""
    root: Path | None = None
    """Where the files say that the pictures are."""
    found: bool = False
    """True when `names` are known to be the pictures' paths under `root`."""
    sequence: Sequence[str] | None = None
    frame: Ints | None = None
    from_zero: bool = False
    """True when a table counts its frames from 0, so that `frame` is one more."""
    has_frame_range: bool = False
    """True when the labels state which frames were there to label, so no others can be background."""
    size_on_disk: Floats | None = None
    """Like `size`, from the pictures' headers. Images that were added later have no row."""
    without_file: Sequence[int] = ()
    """The images that the label files do not name."""
    file_each: bool = True
    """False for frames that are rows of one file, where a frame without objects simply has no row."""

    def __len__(self) -> int:
        return len(self.names)

    def sizes(self) -> Floats:
        return np.full((len(self), 2), np.nan) if self.size is None else self.size.astype(float)

    def with_more(self, names: Sequence[str]) -> Self:
        """Also these images, of which nothing else is known. The caller extends `sequence` and `frame`."""
        size = np.concatenate([self.sizes(), np.full((len(names), 2), np.nan)])
        ids = None if self.ids is None else [*self.ids, *names]
        without_file = [*self.without_file, *range(len(self), len(size))]
        return replace(self, names=[*self.names, *names], size=size, ids=ids, without_file=without_file)


@dataclass(frozen=True)
class ClassList:
    """Each class has an id, a name or both. The one class of a format that has none has neither."""

    ids: Sequence[int | None]
    names: Sequence[str | None]
    declared: bool = False
    """True when the files list their classes; False when these are only the ones that occur."""
    placeholder: int | None = None
    """The position of a class that stands for no object, such as Roboflow's first."""
    numbering: Literal["index", "index from 1", "category id", "likely category id", "any"] = "index"
    """What the format's ids usually are. Older Ultralytics wrote any of the first three."""

    def __len__(self) -> int:
        return len(self.ids)

    @classmethod
    def of_names(cls, names: Sequence[str]) -> Self:
        return cls(range(len(names)), names, declared=True)


def _by_number(row: int) -> str:
    return f"box {row + 1}"


@dataclass(frozen=True)
class Annotations:
    """`image` and `label` index `images` and `classes`. Rows are in file order."""

    source: str
    """Starts an error message: a path, or a few words."""
    format: str
    images: ImageList
    classes: ClassList
    image: Ints
    label: Ints
    xywh: Floats
    """Float64: left, top, width and height. Of the envelopes, where there are `shapes`."""
    shapes: RawShapes | None = None
    """Of `matching.geometry`, unless that is the box. In the same unit as `xywh`."""
    _: KW_ONLY
    geometries: Sequence[str] = ()
    """Those besides the box that the files could give, whichever is wanted."""
    is_one_split: bool = False
    """True when the file holds other splits too, as a table with a `split` column does."""
    fractional: bool = False
    """True when `xywh` holds fractions of the image, not pixels."""
    confidence: Floats | None = None
    area: Floats | None = None
    """NaN where the file gives none."""
    crowd: Bools | None = None
    region: Bools | None = None
    """The crowds that excuse predictions of every class. Their `label` means nothing."""
    difficult: Bools | None = None
    track: Ints | None = None
    coverage: Coverage | None = None
    layout: Layout | None = None
    """How the numbers were read, in a format where users' files differ on that."""
    has_columns: bool = False
    """True for a table, in which the column setting may name any column and leave the box alone."""
    open_layouts: Sequence[Layout] = ()
    """What the numbers may be, where the files do not say. `layout` is the first, and joining chooses."""
    misfit: str | None = None
    """Why the numbers cannot be in `layout`. Joining refuses, and proposes a layout that fits."""
    origin_assumed: bool = False
    """True for VOC boxes that are read from 1 by the format's definition alone. Joining checks that."""
    drops_repeats: bool = False
    keypoints: tuple[int, int] | None = None
    """A pose data set's `kpt_shape`, which its predictions share."""
    where: Callable[[int], str] = _by_number
    """A row's place for a message, such as "a.txt, line 3". It holds no absolute path."""
    notes: Sequence[str] = ()
    warnings: Sequence[str] = ()
    doubts: Sequence[Doubt] = ()

    def __post_init__(self) -> None:
        # Every size comes to be held here: from a file, a picture, a video, a setting or the Collector.
        for size in (self.images.size, self.images.size_on_disk):
            if size is not None and (is_too_long := size > limits.COORDINATE).any():
                image = int(is_too_long.any(axis=1).argmax())
                width, height = size[image]
                raise InputError(
                    f"{self.source}: the image '{self.images.names[image]}' is {width:,.15g} x "
                    f"{height:,.15g} pixels, and the limit is {limits.COORDINATE:,} a side. Mend the size "
                    "where it is stated: with the boxes, in the picture or in data.image_size."
                )

    def __len__(self) -> int:
        return len(self.image)

    def take(self, rows: Ints) -> Self:
        """These rows of every column. `where` still gives each row's place in its file."""
        columns = {
            name: column[rows]
            for name, column in vars(self).items()
            if isinstance(column, np.ndarray | RawShapes)
        }
        where = self.where
        return replace(self, **columns, where=lambda row: where(int(rows[row])))  # type: ignore[arg-type]

    def with_images(self, **changes: Any) -> Self:
        return replace(self, images=replace(self.images, **changes))

    def noting(self, *notes: str) -> Self:
        return replace(self, notes=[*self.notes, *notes])

    def warning(self, *warnings: str) -> Self:
        return replace(self, warnings=[*self.warnings, *warnings])

    def doubting(self, *doubts: Doubt) -> Self:
        return replace(self, doubts=[*self.doubts, *doubts])
