"""Kaggle's PredictionString: all of an image's boxes in one cell, as groups of words."""

import re
from dataclasses import replace

import numpy as np

from reporter.errors import InputError
from reporter.read.joining.improper_boxes import are_few
from reporter.read.layout import Layout
from reporter.read.source import Source
from reporter.read.tables.headings import headed
from reporter.read.tables.table import Table, cells_of

_USUAL_GROUPS = (
    "class confidence x1 y1 x2 y2",  # Open Images, VinBigData, SIIM
    "confidence x y w h",  # Global Wheat, RSNA, Great Barrier Reef
    "class x1 y1 x2 y2",  # ImageNet
    "confidence x y w h class",
)
_HEADINGS = {"x": "left", "y": "top"}
_CORNERS_OR_SIZES = {"x1": "x", "y1": "y", "x2": "w", "y2": "h"}
_NO_FINDING = ["0", "0", "1", "1"]
"""What the medical competitions ask for on an image without boxes."""
_NO_BOX = re.compile(r"(?i)no[a-z_ ]*|nan|\[\]")


def with_groups_split(table: Table, heading: str, source: Source) -> Table:
    texts = table.texts(heading)
    cells = [[] if _NO_BOX.fullmatch(text) else text.split() for text in texts.distinct]
    words = _group_words(cells, source)
    size = len(words)
    groups = [[cell[at : at + size] for at in range(0, len(cell), size)] for cell in cells]
    groups = _without_no_finding(groups)
    by_row = [(groups[code] if code >= 0 else []) or [[""] * size] for code in texts.codes.tolist()]
    columns = {
        _HEADINGS.get(word, word): cells_of(group[at] or None for own in by_row for group in own)
        for at, word in enumerate(words)
        if word != "_"
    }
    rows = np.repeat(np.arange(len(table)), np.array([len(own) for own in by_row], int))
    others = [other for other in table.columns if other != heading]
    if len(others) == 1 and not headed("image", others):  # each competition has its own name for it
        table = table.replacing(others[0], {"image_id": table.columns[others[0]]})
    table = replace(table.take(rows).replacing(heading, columns), lists_images=True)
    return _with_sizes_for_corners(table) if source.columns is None and "x2" in words else table


def _without_no_finding(groups: list[list[list[str]]]) -> list[list[list[str]]]:
    """Among fractions the same numbers are the whole image, so they go only in a class of their own."""
    boxes = [group for own in groups for group in own if group[-4:] != _NO_FINDING]
    are_pixels = any(len(word.partition(".")[0]) > 1 for group in boxes for word in group[-2:])
    classes = set() if are_pixels else {group[0] for group in boxes}
    return [[group for group in own if group[-4:] != _NO_FINDING or group[0] in classes] for own in groups]


def _with_sizes_for_corners(table: Table) -> Table:
    """Some competitions end a group in a width and a height, which as corners invert many boxes."""
    x1, y1, x2, y2 = map(table.numbers, _CORNERS_OR_SIZES)
    is_inverted = (x2 < x1) | (y2 < y1)
    if not is_inverted.any() or are_few(is_inverted):
        return table
    return replace(table, columns={_CORNERS_OR_SIZES.get(h, h): cells for h, cells in table.columns.items()})


def _group_words(cells: list[list[str]], source: Source) -> tuple[str, ...]:
    setting = source.role.value
    given = None if source.columns is None else Layout.from_setting(source.columns, setting).words
    if given is not None and len(given) > 4:
        if all(len(cell) % len(given) == 0 for cell in cells):
            return given
    elif fitting := [words for usual in _USUAL_GROUPS if _fits(words := tuple(usual.split()), cells)]:
        box = iter(given or Layout(fitting[0]).box_words)
        return tuple(word if word in ("class", "confidence") else next(box) for word in fitting[0])
    raise InputError(
        f"{source.path}: PredictionString does not split into groups of one kind "
        f"in every row. Mend the rows, or describe one group in {setting}, such as '{_USUAL_GROUPS[0]}'."
    )


def _fits(words: tuple[str, ...], cells: list[list[str]]) -> bool:
    if any(len(cell) % len(words) for cell in cells):
        return False

    def column(word: str) -> list[str]:
        places = [at for at, own in enumerate(words) if own == word]
        return [one for at in places for cell in cells for one in cell[at :: len(words)]]

    try:
        are_shares = all(0 <= float(one) <= 1 for one in column("confidence"))
    except ValueError:
        return False
    are_classes = set(column("confidence")) == {"0", "1"}
    has_fractional_class = any(one.startswith("0.") and one.strip("0.") for one in column("class"))
    return are_shares and not are_classes and not has_fractional_class
