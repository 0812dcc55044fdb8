"""The one CSV writer. Spreadsheets open its files as UTF-8. No cell is a formula or steers a terminal."""

import csv
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reporter.plain_text import printable

Column = Sequence[Any] | NDArray[Any]

_FORMULA_STARTS = ("=", "+", "-", "@")
_LINE_END = "\r\n"


def write_csv(path: Path, columns: Mapping[str, Column]) -> None:
    """Makes the folder if need be."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(_LINE_END.join([*csv_lines(columns), ""]), encoding="utf-8", newline="")


def csv_lines(columns: Mapping[str, Column]) -> list[str]:
    """The header and each row, without their line ends. None and NaN become empty cells."""
    cells = [_cells(column) for column in columns.values()]
    written: list[str] = []
    writer = csv.writer(SimpleNamespace(write=written.append), lineterminator=_LINE_END)
    writer.writerow(map(_cell, columns))
    writer.writerows(zip(*cells, strict=True))
    # Excel needs a byte order mark to read UTF-8, but it trips some scripts: only files that need one get it.
    if not all(line.isascii() for line in written):
        written[0] = "\ufeff" + written[0]
    return [line.removesuffix(_LINE_END) for line in written]


def _cells(column: Column) -> Sequence[Any]:
    if not isinstance(column, np.ndarray):
        return [_cell(value) for value in column]
    if column.dtype.kind not in "biuf":
        return _cells(column.tolist())
    numbers = column.astype(object)
    numbers[np.isnan(column)] = None
    return list(numbers)


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        text = printable(value)
        return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text
    return None if isinstance(value, float) and math.isnan(value) else value
