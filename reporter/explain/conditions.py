"""The conditions under which a model may fail, measured for every object or image. No prediction is read."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from reporter.boxes.arrays import NONE, Floats, Ints
from reporter.boxes.dataset import Dataset, Images
from reporter.explain.finding import quoted
from reporter.explain.geometry import edge_distance, odd_shape, sides, surroundings
from reporter.numerals import rounded
from reporter.workers import Workers

TOUCHING = 0.005
"""A box this near the edge, as a share of the image's side, is cut by it."""
MOST_VALUES = 50
"""A column keeps this many of its commonest values."""
_MOST_NUMBERS_AS_NAMES = 8
_PIXEL_CUTS = (
    4,
    6,
    8,
    10,
    12,
    14,
    16,
    18,
    20,
    22,
    24,
    28,
    32,
    36,
    40,
    48,
    56,
    64,
    80,
    96,
    128,
    160,
    192,
    256,
)
_QUANTILES = (0.01, 0.025, *np.linspace(0.05, 0.95, 19), 0.975, 0.99)
_SAMPLE = 4096


@dataclass(frozen=True)
class Condition:
    key: str
    """Unique, and the same in every run: `size`, `occlusion`, `metadata.site`."""
    kind: str
    """That of a finding about it."""
    title: str
    values: Floats
    """NaN where unknown. For named values, the index in `names`."""
    per_image: bool = False
    """Whether `values` has an entry per image instead of one per object."""
    steps: Sequence[float] = ()
    """Where one shown slice ends and the next begins. With neither these nor names it is only searched."""
    names: Sequence[str] = ()
    """Of the slices, where numbers would not do."""
    unit: str = ""
    """Follows a number. One that starts with % shows a share as a percentage."""
    low: str = ""
    """Describes the objects or images below a cut, `{}`. Empty if that end is no suspect."""
    high: str = ""
    """Likewise at or above a cut, or with a named value."""
    cuts: Sequence[float] = ()
    """Those to try. By default, rounded quantiles."""

    @property
    def is_named(self) -> bool:
        return bool(self.names) and not self.steps

    @property
    def is_shown(self) -> bool:
        return bool(self.names or self.steps)

    @property
    def labels(self) -> Sequence[str]:
        """Of the shown slices."""
        if self.names:
            return self.names
        between = [f"{self.number(low)} to {self.amount(high)}" for low, high in pairwise(self.steps)]
        return [f"under {self.amount(self.steps[0])}", *between, f"{self.amount(self.steps[-1])} or more"]

    def slice_of(self, values: Floats) -> Ints:
        """The index in `labels`, or NONE."""
        return bin_of(values, self.steps) if self.steps else np.nan_to_num(values, nan=NONE).astype(np.int16)

    def object_slices(self, dataset: Dataset) -> Ints:
        """Per object: the index in `labels`, or NONE."""
        index = self.slice_of(self.values)
        return index[dataset.objects.image] if self.per_image else index

    def object_values(self, dataset: Dataset) -> Floats:
        return self.values[dataset.objects.image] if self.per_image else self.values

    def number(self, value: float) -> str:
        return f"{value * 100 if self.unit.startswith('%') else value:.12g}"

    def amount(self, value: float) -> str:
        return self.number(value) + self.unit


def bin_of(values: Floats, edges: Sequence[float]) -> Ints:
    """How many of the few ascending `edges` each value reaches; NONE for NaN. Faster than a search."""
    index = -np.isnan(values).astype(np.int8)
    for edge in edges:
        index += (values >= edge).view(np.int8)
    return index


def round_quantiles(values: Floats, quantiles: Sequence[float] = _QUANTILES) -> list[float]:
    """Distinct round numbers near the quantiles, with some value below each."""
    known = values[~np.isnan(values)]
    sample = np.sort(known[:: len(known) // _SAMPLE + 1])
    if not len(sample) or sample[0] == sample[-1]:
        return []
    # Two figures of the spread, so that years and time stamps keep the digits that differ.
    spread = sample[len(sample) * 9 // 10] - sample[len(sample) // 10] or sample[-1] - sample[0]
    found = sample[(np.array(quantiles) * len(sample)).astype(int)].tolist()
    near = {rounded(value, 2 + int(np.log10(max(1, 2 * abs(value) / spread)))) for value in found}
    return sorted(value for value in near if sample[0] < value <= sample[-1])


def label_conditions(dataset: Dataset, workers: Workers) -> list[Condition]:
    """All that need no pixels."""
    conditions = [*_box_conditions(dataset, workers), *_image_conditions(dataset.images)]
    return [each for each in conditions if not np.isnan(each.values).all()]


def _box_conditions(dataset: Dataset, workers: Workers) -> Iterator[Condition]:
    objects, images = dataset.objects, dataset.images
    if not len(objects):
        return
    width, height, relative = sides(dataset)
    size = np.sqrt(width * height)
    unit, cuts = ("% of the image", ()) if relative else (" px", _PIXEL_CUTS)
    steps = (0.02, 0.05, 0.1, 0.2, 0.4) if relative else (16, 32, 64, 128, 256)
    yield Condition(
        "size", "scale", "Size", size, steps=steps, unit=unit, low="under {}", high="of {} or more", cuts=cuts
    )
    # Any of these may be what matters, and would otherwise be blamed on the shape.
    for name, side in (
        ("height", height),
        ("shorter side", np.minimum(width, height)),
        ("longer side", np.maximum(width, height)),
    ):
        low = f"whose {name} is under {{}}"
        yield Condition(
            name.replace(" ", "_"), "scale", name.capitalize(), side, unit=unit, low=low, cuts=cuts
        )

    reach = rounded(float(np.nanmedian(size[:: len(size) // _SAMPLE + 1])), 1)
    in_box_units = np.where(images.fractional | (not relative), 1, np.sqrt(images.size.prod(axis=1)))
    covered, neighbours = surroundings(objects, np.nan_to_num(reach * in_box_units)[objects.image], workers)
    yield Condition(
        "occlusion",
        "occlusion",
        "Covered by other boxes",
        covered,
        steps=(0.05, 0.25, 0.5, 0.75),
        unit="%",
        high="covered {} or more by other labelled boxes",
        cuts=(0.01, *(np.arange(1, 13) / 20), 0.7, 0.8, 0.9),
    )
    yield Condition(
        "shape",
        "angle",
        "Wider or taller than the class's usual",
        odd_shape(objects.label, width, height),
        steps=(1.25, 1.5, 2, 3),
        unit=" times",
        high="at least {} as wide or as tall as is usual for their class",
    )
    yield Condition(
        "edge_distance",
        "edge",
        "Image edge",
        edge_distance(dataset),
        steps=(TOUCHING, 0.05),
        names=("cut by the edge", "near the edge", "inside"),
        unit="% of the image",
        low="within {} from its edge",
        cuts=(0.001, TOUCHING, 0.01, 0.02, 0.05, 0.1),
    )
    near = f"within {reach * 100 if relative else reach:g}{unit}"
    yield Condition(
        "neighbours",
        "crowding",
        f"Other objects {near}",
        neighbours,
        steps=(1, 2, 4, 8),
        names=("none", "1", "2 or 3", "4 to 7", "8 or more"),
        high=f"with {{}} or more others {near}",
    )
    yield Condition(
        "image_objects",
        "crowding",
        "Objects in the image",
        np.bincount(objects.image[~objects.crowd], minlength=len(images)).astype(float),
        per_image=True,
        steps=(3, 6, 12, 25, 50, 100),
        names=("up to 2", "3 to 5", "6 to 11", "12 to 24", "25 to 49", "50 to 99", "100 or more"),
        high="with {} or more objects",
    )


def _image_conditions(images: Images) -> Iterator[Condition]:
    for column, cells in images.metadata.items():
        yield from _column(column, cells)
    folders = [name.rpartition("/")[0] for name in images.names]
    if len(distinct := set(folders)) > 1:
        # What all names share says nothing, and may be a path on the user's machine.
        parts = zip(*(folder.split("/") for folder in (min(distinct), max(distinct))), strict=False)
        shared = next((n for n, (first, last) in enumerate(parts) if first != last), 0)
        own = {folder: "/".join(folder.split("/")[shared:]) or "." for folder in distinct}
        yield from _named("folder", "Folder", "in the folder {}", [own[folder] for folder in folders])


def _column(column: str, cells: Sequence[str | None]) -> Iterator[Condition]:
    key, where = f"metadata.{column}", "whose " + quoted(column).replace("{", "{{").replace("}", "}}")
    numbers = _numbers(cells)
    steps = [] if numbers is None else round_quantiles(numbers, (0.2, 0.4, 0.6, 0.8))
    if numbers is not None and steps and len(set(cells)) > _MOST_NUMBERS_AS_NAMES:
        low, high = f"{where} is under {{}}", f"{where} is {{}} or more"
        yield Condition(key, "metadata", column, numbers, per_image=True, steps=steps, low=low, high=high)
    else:
        yield from _named(key, column, f"{where} is {{}}", cells)


def _numbers(cells: Sequence[str | None]) -> Floats | None:
    try:
        numbers = np.array([cell or "nan" for cell in cells], float)
    except ValueError:
        return None
    return np.where(np.isfinite(numbers), numbers, np.nan)


def _named(key: str, title: str, phrase: str, cells: Sequence[str | None]) -> Iterator[Condition]:
    """Nothing for a column that is the same everywhere, or that names each image differently."""
    counts = Counter(cell or None for cell in cells)
    common = [(cell, count) for cell, count in counts.most_common() if cell is not None][:MOST_VALUES]
    if len(counts) > 1 and common[0][1] > 1:
        names = sorted((cell for cell, _ in common), key=lambda name: (len(name) * name.isdigit(), name))
        index: dict[str | None, int] = {name: number for number, name in enumerate(names)}
        values = np.array([index.get(cell, np.nan) for cell in cells], float)
        yield Condition(key, "metadata", title, values, per_image=True, names=names, high=phrase)
