"""An image's metadata columns, and its folder."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from reporter.arrays import Floats
from reporter.explain.conditions.condition import Advice, Condition, literal, round_quantiles
from reporter.explain.conditions.measurements import Measurements
from reporter.explain.finding import quoted
from reporter.prefixes import shared_length

MOST_VALUES = 50
"""A column keeps this many of its commonest values."""
_ID_DIGITS = 5
_TIME_WORDS = {"time", "timestamp", "date", "datetime", "epoch", "frame"}
_MOST_NUMBERS_AS_NAMES = 8
_ADVICE = Advice(
    "Objects in images {}",
    "Add training data from such images, and check that they are labelled like the rest.",
)
_condition = partial(Condition, kind="metadata", per_image=True, advice=_ADVICE, stands_alone=True)


def conditions(measured: Measurements) -> Iterator[Condition]:
    images = measured.dataset.images
    for column, cells in images.metadata.items():
        yield from _column(column, cells)
    folders = [name.rpartition("/")[0] for name in images.names]
    if len(distinct := set(folders)) > 1:
        # What all names share says nothing, and may be a path on the user's machine.
        paths = sorted(folder.split("/") for folder in distinct)
        shared = min(shared_length(paths[0], paths[-1]), len(paths[0]) - 1)  # a parent keeps its own name
        own = {folder: "/".join(folder.split("/")[shared:]) or "." for folder in distinct}
        yield from _named("folder", "Folder", "in the folder {}", [own[folder] for folder in folders])


def _column(column: str, cells: Sequence[str | None]) -> Iterator[Condition]:
    key = f"metadata.{column}"
    where = "whose " + literal(quoted(column))
    numbers = _numbers(cells)
    if _identifies_images(cells) and (numbers is None or _are_ids(column, numbers)):
        return
    steps = [] if numbers is None else round_quantiles(numbers, (0.2, 0.4, 0.6, 0.8))
    if numbers is not None and steps and len(set(filter(None, cells))) > _MOST_NUMBERS_AS_NAMES:
        low, high = f"{where} is under {{}}", f"{where} is {{}} or more"
        yield _condition(key, title=column, values=numbers, steps=steps, low=low, high=high)
    else:
        yield from _named(key, column, f"{where} is {{}}", _without_rare_values(cells))


def _are_ids(column: str, numbers: Floats) -> bool:
    """Whole numbers that are called ids, or are all long and equally so, as record and phone numbers are."""
    known = numbers[~np.isnan(numbers)]
    words = {word.lower() for word in re.findall("[A-Z]?[a-z]+|[A-Z]+", column)}
    if (known % 1).any() or words & _TIME_WORDS:
        return False
    lengths = {len(f"{number:.0f}") for number in known.tolist()}
    return "id" in words or (len(lengths) == 1 and min(lengths) >= _ID_DIGITS)


def _without_rare_values(cells: Sequence[str | None]) -> list[str | None]:
    """A value of one image, or of two in a column of many values, tells little and may be personal."""
    counts = Counter(filter(None, cells))
    fewest = 3 if len(counts) > _MOST_NUMBERS_AS_NAMES else 2
    return [cell if cell and counts[cell] >= fewest else None for cell in cells]


def _identifies_images(cells: Sequence[str | None]) -> bool:
    """Most images have a value of their own, such as an address, though a few may share one."""
    counts = Counter(filter(None, cells))
    return sum(count == 1 for count in counts.values()) > counts.total() / 2


def _numbers(cells: Sequence[str | None]) -> Floats | None:
    try:
        numbers = np.array([cell or "nan" for cell in cells], float)
    except ValueError:
        return None
    return np.where(np.isfinite(numbers), numbers, np.nan)


def _named(key: str, title: str, phrase: str, cells: Sequence[str | None]) -> Iterator[Condition]:
    if numbered := numbered_values(cells):
        values, names = numbered
        yield _condition(key, title=title, values=values, names=names, high=phrase, largest_share=0.85)


def numbered_values(cells: Sequence[str | None], fewest: int = 1) -> tuple[Floats, list[str]] | None:
    """Each cell's index among the commonest values that `fewest` images have, and those values.

    None for a column that is the same everywhere, or that names each image differently.
    """
    counts = Counter(cells)
    common = [cell for cell, count in counts.most_common() if cell and count >= fewest][:MOST_VALUES]
    if len(counts) < 2 or not common or counts[common[0]] < 2:
        return None
    # Whole numbers sort by their value.
    names = sorted(common, key=lambda name: (len(name) * name.isdigit(), name))
    index: dict[str | None, int] = {name: number for number, name in enumerate(names)}
    return np.array([index.get(cell, np.nan) for cell in cells], float), names
