"""CSV and its kin, as programs and spreadsheets save them, to a table of text."""

import csv
import math
import re
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

import pyarrow as pa
import pyarrow.csv

from reporter.errors import InputError
from reporter.read.files import not_utf8, read_bytes
from reporter.read.rows import to_number
from reporter.read.tables.headings import name_boxes
from reporter.read.tables.table import Table

_HEAD_BYTES, _HEAD_LINES = 65_536, 40
_MOST_COLUMNS = 1_000
_NO_ROW = re.compile(rb"(?m)^(# .*|[ \t,;\x1a]+)(?=\r?$)")
_SPACES = re.compile(rb"[ \t]+")
_SPACE_AT_LINE_END = re.compile(rb"(?m)^ | (?=\r?$)")


@dataclass(frozen=True)
class Head:
    """How a file starts."""

    separator: str
    headings: list[str] | None
    skipped: int
    """The lines before the first row: titles, and the header."""
    rows: list[list[str]]
    """The first few."""


def head_of(content: bytes) -> Head:
    lines = [line.decode(errors="replace") for line in content[:_HEAD_BYTES].splitlines()[:_HEAD_LINES]]
    splits = {separator: [_cells(line, separator) for line in lines] for separator in "\t;,| "}
    for separator, rows in splits.items():
        for number, row in enumerate(rows):
            if len(row) > 1 and not any(map(_is_number, row)) and name_boxes(row[:_MOST_COLUMNS]):
                return Head(separator, row, number + 1, [row for row in rows[number + 1 :] if any(row)])
            if sum(map(_is_number, row)) >= 4:  # the rows have begun
                break

    def evenness(separator: str) -> int:
        widths = Counter(len(row) for row in splits[separator] if len(row) > 3 or _holds_a_list(row))
        return max(widths.values(), default=0)

    separator = max(splits, key=evenness) if any(map(evenness, splits)) else ","
    rows = splits[separator]
    filled = [sum(map(bool, row)) for row in rows]
    first = next((n for n, count in enumerate(filled) if count > max(filled) / 2), 0)
    has_header = any(filled) and not any(map(_is_number, rows[first]))
    if not has_header and any(filled):  # a row without a box is short, and is no title
        first = next(n for n, row in enumerate(rows) if n == first or (row and "." in row[0][-5:]))
    skipped = first + has_header
    return Head(separator, rows[first] if has_header else None, skipped, list(filter(any, rows[skipped:])))


def _cells(line: str, separator: str) -> list[str]:
    if line.startswith("# "):
        return []
    line = " ".join(line.split()) if separator == " " else line
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]


def _holds_a_list(row: list[str]) -> bool:
    return len(row) > 1 and any(cell.startswith("[") and cell.endswith("]") for cell in row)


def _is_number(cell: str) -> bool:
    return math.isfinite(to_number(cell))


def read_delimited(path: Path, name: str) -> Table:
    content = read_bytes(path)
    if b"\0" in content[:_HEAD_BYTES]:
        raise not_utf8(path)
    head = head_of(content)
    if not head.rows:
        return Table.of(dict.fromkeys(head.headings or (), pa.nulls(0, pa.string())), "CSV", name, 0)
    width = Counter(map(len, head.rows)).most_common(1)[0][0]
    if width > _MOST_COLUMNS:
        raise InputError(f"{path}: it has {width:,} columns, and the limit is {_MOST_COLUMNS:,}.")
    headings = _headings(head, width, path)
    body = _body(content, head)
    try:
        cells = _parsed(body, headings, head, path)
    except InputError:
        cells = _parsed(_NO_ROW.sub(b"", body), headings, head, path)
    columns = {heading: cells[heading].combine_chunks() for heading in headings}
    table = Table.of(columns, "CSV", name, len(cells), unit="line", separator=head.separator)
    return replace(table, position=table.position + head.skipped, has_header=head.headings is not None)


def _headings(head: Head, width: int, path: Path) -> list[str]:
    given = head.headings or []
    has_unheaded_cells = any(any(row[len(given) :]) for row in head.rows if len(row) == width)
    if any(given[width:]) or (given and has_unheaded_cells):
        raise InputError(
            f"{path}: its header has {len(given)} cells, but its rows have {width}. Give every column a "
            "heading, and quote the cells that hold the separator."
        )
    headings = [heading or f"column {n}" for n, heading in enumerate([*given, *[""] * width][:width], 1)]
    if twice := [heading for heading, count in Counter(headings).items() if count > 1]:
        raise InputError(f"{path}: two columns are called '{twice[0]}'. Rename one.")
    return headings


def _body(content: bytes, head: Head) -> bytes:
    """What follows the header. Lines keep their numbers."""
    above = content[:_HEAD_BYTES].splitlines(keepends=True)[: head.skipped]
    body = content[sum(map(len, above)) :]
    if head.headings and (header := above[-1].strip()) in body:  # files were joined, or appended to
        body = re.sub(rb"(?m)^(\xef\xbb\xbf)?%b(?=\r?$)" % re.escape(header), b"", body)
    if head.separator == " ":
        body = _SPACE_AT_LINE_END.sub(b"", _SPACES.sub(b" ", body))
    elif b' "' in body[:_HEAD_BYTES]:
        body = re.sub(rb'(?<=%b) +"' % re.escape(head.separator.encode()), b'"', body)
    return body


def _parsed(body: bytes, headings: list[str], head: Head, path: Path) -> pa.Table:
    options = pyarrow.csv
    try:
        return options.read_csv(
            pa.BufferReader(body),
            options.ReadOptions(column_names=headings, use_threads=False, block_size=1 << 22),
            options.ParseOptions(
                delimiter=head.separator, newlines_in_values=b'"' in body, ignore_empty_lines=False
            ),
            options.ConvertOptions(
                column_types=dict.fromkeys(headings, pa.string()), null_values=[""], strings_can_be_null=True
            ),
        )
    except pa.ArrowInvalid as error:
        if "UTF8" in str(error):
            raise not_utf8(path) from None
        row = re.search(r"Row #(\d+): Expected (\d+) columns, got (\d+)", str(error))
        fault = "a quote is never closed"
        if row:
            fault = f"line {int(row[1]) + head.skipped:,} has {row[3]} cells, and the others have {row[2]}"
        raise InputError(f"{path}: {fault}. Mend it, and quote the cells that hold the separator.") from None
