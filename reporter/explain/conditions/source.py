"""Where an image comes from, as far as its name and its size tell."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from reporter.explain.conditions.condition import Advice, Condition
from reporter.explain.conditions.measurements import Measurements
from reporter.explain.conditions.metadata import numbered_values

_FEWEST_IMAGES = 3  # also keeps a name of one image, which may be personal, out of the slices
_ROBOFLOW_ENDING = re.compile(r"(_[A-Za-z]{3,4})?\.rf\.[0-9A-Za-z]+$")
_ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?=[a-f]{0,7}\d)[0-9a-f]{8,}", re.IGNORECASE)
_NUMBERS = re.compile(r"[\d#]+([-_. ][\d#]+)*")
_FIRST_OF_NUMBERS = re.compile(r"\D*\d+(?=\D+\d)")
_DIGITS_ALIKE = str.maketrans("123456789", "0" * 9)
_REMEDY = (
    "They seem to come from another source. Look at how they differ, check that they are labelled like the "
    "rest, and add training images from that source."
)


def conditions(measured: Measurements) -> Iterator[Condition]:
    images = measured.dataset.images
    stems = [_stem(name) for name in images.names]
    # The patterns treat all digits alike, so numbered names share the work.
    family_of, forms = cache(_family), [stem.translate(_DIGITS_ALIKE) for stem in stems]
    families = [family_of(form) for form in forms]
    split = cache(_split_after_first_number)
    series = [stem[:end] + rest for stem, (end, rest) in zip(stems, map(split, forms), strict=True)]
    yield from _source("file_names", "Family of file names", "named like {}", families, shown=True)
    if len(set(series)) > len(set(families)):
        yield from _source("file_series", "Series of file names", "named like {}", series)
    width, height = np.nan_to_num(images.size).T
    distinct, index = np.unique(width + 1j * height, return_inverse=True)
    sizes = [f"{size.real:.0f} x {size.imag:.0f}" if size else None for size in distinct.tolist()]
    yield from _source("image_size", "Size of the image", "of size {}", [sizes[n] for n in index.tolist()])


def _stem(name: str) -> str:
    file = name.rpartition("/")[2]
    stem = file.rpartition(".")[0] or file
    return _ROBOFLOW_ENDING.sub("", stem) if ".rf." in stem else stem


def _family(stem: str) -> str:
    """Video1_166 and Video2_7 are both Video#."""
    return _NUMBERS.sub("#", _ID.sub("#", stem))


def _split_after_first_number(stem: str) -> tuple[int, str]:
    """How much of it a series keeps, and the family of the rest.

    The first of several numbers is often a camera's, a clip's or a day's: Video1_#.
    """
    end = first.end() if (first := _FIRST_OF_NUMBERS.match(stem)) else 0
    return end, _family(stem[end:])


def _source(
    key: str, title: str, phrase: str, cells: Sequence[str | None], shown: bool = False
) -> Iterator[Condition]:
    if numbered := numbered_values(cells, _FEWEST_IMAGES):
        values, names = numbered
        yield Condition(
            key,
            "source",
            title,
            values,
            per_image=True,
            names=names,
            high=phrase,
            advice=Advice("Objects in images {}", _REMEDY),
            largest_share=0.85,
            by_class=False,
            only_searched=not shown,
        )
