"""JSON, JSON Lines, Parquet and data frames to a table, whose cells may still be records and lists."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa

from reporter.arrays import count_up
from reporter.errors import InputError
from reporter.read.class_names import names_from_yaml
from reporter.read.files import opening, read_bytes
from reporter.read.image_names import is_picture_name
from reporter.read.json_text import decode
from reporter.read.source import Source
from reporter.read.tables.headings import boxes_among, headed
from reporter.read.tables.table import Cells, Table, cells_of

_NEXT_LINE = re.compile(rb"\}[ \t]*[\r\n]\s*\{")
_FILE_NAME = re.compile(rb'"filename":"[^"]*"')
_NUMBERED_NAME = re.compile(r"\D\d+$")
_CLASS_LISTS = ("class_names", "detection_categories")
"""Ultralytics' and MegaDetector's names by id."""
_MOST_FIELDS = 1_000


def is_json_lines(start: bytes) -> bool:
    """In one JSON document a comma would stand between the braces."""
    return start.startswith(b"{") and bool(_NEXT_LINE.search(start))


def read_json(source: Source) -> Table:
    records: list[dict[str, Any]] = []
    counts, class_names, syntax = [], {}, "JSON records"
    for name in source.files_with_progress():
        path = source.folder / name
        content = read_bytes(path).strip()
        if b'"frame_id"' in content[:100]:  # Darknet does not escape a Windows path
            content = _FILE_NAME.sub(lambda name: re.sub(rb"\\+/?", b"/", name[0]), content)
        if is_json_lines(content):
            syntax, found = "JSON Lines", _lines(content, path)
        else:
            found = _records_in(decode(content or b"[]", object, path, "a list of boxes"))
        if source.columns is not None and all(isinstance(row, list) for row in found):
            found = [{f"column {n}": cell for n, cell in enumerate(row, 1)} for row in found]
        if not all(isinstance(record, dict) for record in found):
            raise InputError(
                f"{path}: this JSON holds bare lists or values, so nothing names their columns. Give a word "
                f"for each in {source.role.value}, or save records such as {{image, class, x1, y1, x2, y2}}."
            )
        for key in _CLASS_LISTS:
            if found and isinstance(found[0].get(key), dict):
                class_names = names_from_yaml(found[0].pop(key), path) if found[0][key] else {}
        found = found or [{}]  # an image without boxes
        records += found
        counts.append(len(found))
    file = np.repeat(np.arange(len(counts), dtype=np.int32), counts)
    position = count_up(np.array(counts)) + 1
    columns = fields_of(records, "", source.path)
    return Table(columns, syntax, source.files, file, position, "record", class_names=class_names)


def _lines(content: bytes, path: Path) -> list[Any]:
    records = []
    for number, line in enumerate(content.splitlines(), 1):
        try:
            records += [msgspec.json.decode(line)] if line.strip() else []
        except (msgspec.DecodeError, RecursionError, UnicodeDecodeError):
            raise InputError(f"{path}: line {number:,} is not valid JSON. Mend or remove it.") from None
    return records


def _records_in(document: Any) -> list[Any]:
    if not isinstance(document, dict) or not document:
        return document if isinstance(document, list) else [document]
    # pandas and polars also save a table row by row under numbers, apart from its header, or by column.
    first = next(iter(document.values()))
    if all(map(str.isdecimal, document)) and _names_its_image(first) and any(boxes_among(first)):
        return list(document.values())
    match document:
        case {"columns": [*headings], "data": [*rows]} if all(isinstance(row, list) for row in rows):
            return [dict(zip(map(str, headings), row, strict=False)) for row in rows]
    if any(boxes_among(document)):
        columns = [list(cells.values()) if isinstance(cells, dict) else cells for cells in document.values()]
        if all(isinstance(cells, list) and len(cells) == len(columns[0]) for cells in columns):
            return [dict(zip(document, row, strict=True)) for row in zip(*columns, strict=True)]
    elif all(map(is_picture_name, document)) or _are_stems(document):
        return [{"image": image, "objects": boxes} for image, boxes in document.items()]
    return [document]


def _names_its_image(record: Any) -> bool:
    return isinstance(record, dict) and bool(headed("image", record) or headed("image_id", record))


def _are_stems(document: dict[str, Any]) -> bool:
    """Keys are something else, such as classes, if they are bare numbers or their records name images."""
    firsts = (held[0] if isinstance(held, list) and held else held for held in document.values())
    return all(map(_NUMBERED_NAME.search, document)) and not any(map(_names_its_image, firsts))


def fields_of(records: Sequence[Any] | Cells, prefix: str, path: Path | str) -> dict[str, Cells]:
    """A column for each key of the records. A cell that is no record has none of them."""
    records = [record if isinstance(record, dict) else {} for record in records]
    keys = dict.fromkeys(key for shape in dict.fromkeys(map(tuple, records)) for key in shape)
    if len(keys) > _MOST_FIELDS:
        raise InputError(
            f"{path}: its records have {len(keys):,} different keys, and the limit is {_MOST_FIELDS:,}. "
            "Save a list of records, each with its image's name."
        )
    return {f"{prefix}{key}": cells_of([record.get(key) for record in records]) for key in keys}


def read_parquet(path: Path, name: str) -> Table:
    import pyarrow.parquet as pq

    try:
        with opening(path), path.open("rb") as file:
            parquet = pq.ParquetFile(file)
            leaves = (parquet.schema.column(n).path for n in range(len(parquet.schema)))
            # Hugging Face keeps the pictures themselves in `image.bytes`.
            wanted = [leaf for leaf in leaves if not leaf.endswith(".bytes")]
            return from_arrow(parquet.read(wanted), "Parquet", name)
    except (pa.ArrowException, UnicodeDecodeError) as error:
        raise InputError(f"{path}: this Parquet file cannot be opened ({error}). Save it again.") from None


def from_arrow(table: pa.Table, syntax: str, name: str) -> Table:
    def cells(column: Any) -> Cells:
        kind = column.type
        is_plain = pa.types.is_integer(kind) or kind in (pa.string(), pa.large_string(), pa.float64())
        return column.combine_chunks() if is_plain else cells_of(column.to_pylist())

    return Table.of(
        dict(zip(table.column_names, map(cells, table.columns), strict=True)), syntax, name, len(table)
    )


def from_data_frame(frame: Any, name: str) -> Table:
    """pandas' own, or any that hands itself to Arrow, such as Polars'."""
    if not hasattr(frame, "iloc"):
        return from_arrow(pa.table(frame), "a DataFrame", name)
    indices = [level for level in frame.index.names if level is not None and level not in frame.columns]
    frame = frame.reset_index(indices) if indices else frame
    if not frame.columns.is_unique:
        raise InputError(f"{name}: two columns have the same name. Rename one.")
    columns = {str(heading): _plain_cells(column) for heading, column in frame.items()}
    return Table.of(columns, "a DataFrame", name, len(frame))


def _plain_cells(column: Any) -> Cells:
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iuf":
        return column.to_numpy()
    cells: Iterable[Any] = column.to_numpy(object, na_value=None)
    return cells_of(cell.tolist() if hasattr(cell, "tolist") else cell for cell in cells)
