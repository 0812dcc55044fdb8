"""Named columns of cells, whatever file they came from."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from reporter.arrays import NONE, Floats, Ints
from reporter.read.rows import as_numpy, to_number
from reporter.read.spelled_numbers import MISSING, plain_numbers

Cells = Any
"""An Arrow array of text or numbers, or a NumPy array of anything."""


def cells_of(values: Iterable[Any]) -> NDArray[Any]:
    return np.fromiter(values, object)


def as_objects(cells: Cells) -> NDArray[Any]:
    return cells if isinstance(cells, np.ndarray) else cells_of(cells.to_pylist())


def is_blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, float) and math.isnan(cell))


def _as_text(cell: Any) -> str:
    if is_blank(cell):
        return ""
    is_whole = isinstance(cell, float) and cell.is_integer()  # a blank turns pandas' ids into floats
    return str(int(cell) if is_whole else cell).strip()


@dataclass(frozen=True)
class Texts:
    """A column as text: each row's place in `distinct`, or NONE where the cell is blank."""

    codes: Ints
    distinct: list[str]

    def spread(self, values: Sequence[Any], blank: Any) -> NDArray[Any]:
        """Per row, from a value for each distinct text."""
        return np.array([*values, blank])[self.codes]


@dataclass(frozen=True)
class Table:
    columns: Mapping[str, Cells]
    """A nested field is headed by its path, as in `objects.bbox`."""
    syntax: str
    files: Sequence[str]
    file: Ints
    position: Ints
    """Each row's place in its file, from 1, in `unit`s."""
    unit: str = "row"
    separator: str = ","
    has_header: bool = True
    lists_images: bool = False
    """True when there was a record for each image, so that those without boxes are known too."""
    is_one_split: bool = False
    """True when other splits' rows were left out, so that an image without rows need not be background."""
    ordered: bool = False
    """True when the order of the images is to be kept, as it breaks ties."""
    class_names: Mapping[int, str] = field(default_factory=dict)

    @classmethod
    def of(cls, columns: Mapping[str, Cells], syntax: str, file: str, rows: int, **more: Any) -> Self:
        return cls(columns, syntax, [file], np.zeros(rows, np.int32), np.arange(1, rows + 1), **more)

    def __len__(self) -> int:
        return len(self.file)

    def places(self) -> Callable[[int], str]:
        """Tells a row's file and place, without keeping the cells alive."""
        files, file, position, unit = self.files, self.file, self.position, self.unit
        return lambda row: f"{files[file[row]]}, {unit} {position[row]:,}"

    def take(self, rows: Ints) -> Self:
        columns = {heading: cells.take(rows) for heading, cells in self.columns.items()}
        return replace(self, columns=columns, file=self.file[rows], position=self.position[rows])

    def replacing(self, heading: str, columns: Mapping[str, Cells]) -> Self:
        kept = {other: cells for other, cells in self.columns.items() if other != heading}
        return replace(self, columns={**kept, **columns})

    def first(self, heading: str) -> Any:
        """The first cell that holds something."""
        cells = self.columns[heading]
        if isinstance(cells, np.ndarray):
            return next((cell for cell in cells if not is_blank(cell)), None)
        filled = cells.drop_null()
        return filled[0].as_py() if len(filled) else None

    def texts(self, heading: str) -> Texts:
        cells = self.columns[heading]
        if isinstance(cells, np.ndarray):
            keys = cells.tolist() if cells.dtype != object else [_hashable(cell) for cell in cells]
            place: dict[Any, int] = {}
            codes = np.array([place.setdefault(key, len(place)) for key in keys], np.int32)
            values = list(place)
        else:
            encoded = pc.dictionary_encode(cells, null_encoding="encode")
            codes, values = as_numpy(encoded.indices, np.int32), encoded.dictionary.to_pylist()
        distinct: dict[str, int] = {}
        merged = [distinct.setdefault(t, len(distinct)) if t else NONE for t in map(_as_text, values)]
        return Texts(np.array(merged, np.int32)[codes], list(distinct))

    def numbers(self, heading: str) -> Floats:
        """NaN where the cell is blank, and infinite where it holds something else."""
        cells = self.columns[heading]
        try:
            if isinstance(cells, np.ndarray):
                return cells.astype(float)
            numbers = cells.cast(pa.float64())
            return as_numpy(numbers.fill_null(math.nan) if numbers.null_count else numbers, float)
        except (ValueError, TypeError, OverflowError, pa.ArrowException):
            texts = self.texts(heading)
        return texts.spread(_spelled_numbers(texts.distinct, self.separator), math.nan)


def _hashable(cell: Any) -> Any:
    return str(cell) if isinstance(cell, list | dict | np.ndarray) else cell


def _spelled_numbers(texts: list[str], separator: str) -> list[float]:
    filled = [text for text in texts if text.casefold() not in MISSING]
    plain = plain_numbers(filled, separator) or dict(zip(filled, filled, strict=True))
    numbers = {text: to_number(spelled) for text, spelled in plain.items()}
    numbers = {text: math.inf if math.isnan(number) else number for text, number in numbers.items()}
    return [numbers.get(text, math.nan) for text in texts]


def stacked(tables: Sequence[Table]) -> Table:
    """A file per table. One without rows gets a blank row, since it may stand for an image without boxes."""
    if len(tables) == 1:
        return tables[0]
    lengths = [max(len(table), 1) for table in tables]

    def column(heading: str) -> Cells:
        parts = (
            as_objects(table.columns[heading]) if len(table) and heading in table.columns else [None] * length
            for table, length in zip(tables, lengths, strict=True)
        )
        return cells_of(cell for part in parts for cell in part)

    headings = dict.fromkeys(heading for table in tables for heading in table.columns)
    return replace(
        max(tables, key=len),
        columns={heading: column(heading) for heading in headings},
        files=[table.files[0] for table in tables],
        file=np.repeat(np.arange(len(tables), dtype=np.int32), lengths),
        position=np.concatenate([table.position if len(table) else [1] for table in tables]),
    )
