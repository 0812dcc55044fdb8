"""Whole lists of boxes, for the crops that go on past the sample. templates/js/box_lists.js reads them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from reporter.arrays import Ints
from reporter.report.html.box_table import InstanceKind, RunBoxes
from reporter.report.html.parts import Parts, as_part, packed

_ROWS_PER_PART = 40_000

ListAddress = tuple[str, int, int]
"""The name of a part, the list's first row in it, and its length."""
_List = tuple[RunBoxes, InstanceKind, Ints]


@dataclass
class BoxLists:
    """Short lists share a part, so that thousands of them make few files."""

    _bundles: list[list[_List]] = field(default_factory=list)
    _rows_in_last: int = 0

    def add(self, run: RunBoxes, kind: InstanceKind, rows: Ints) -> ListAddress:
        if not self._bundles or self._rows_in_last + len(rows) > _ROWS_PER_PART:
            self._bundles.append([])
            self._rows_in_last = 0
        self._bundles[-1].append((run, kind, rows))
        start = self._rows_in_last
        self._rows_in_last += len(rows)
        return f"lists-{len(self._bundles) - 1}", start, len(rows)

    def parts(self) -> Parts:
        return {f"lists-{number}": partial(_joined, bundle) for number, bundle in enumerate(self._bundles)}


def _joined(lists: Sequence[_List]) -> str:
    tables = [run.list_table(kind, rows) for run, kind, rows in lists]
    # Popped, since a list may hold nearly every prediction.
    columns = {name: np.concatenate([each.pop(name) for each in tables]) for name in list(tables[0])}
    return as_part(packed(columns))
