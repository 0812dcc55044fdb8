"""JSON to typed records, with errors that give the place. A long list is parsed a piece at a time."""

import codecs
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeVar

import msgspec

from reporter.errors import InputError
from reporter.read import limits
from reporter.read.files import not_utf8, opening, read_bytes
from reporter.read.formats.coco_records import PIECE, Record, batches

T = TypeVar("T")

_NOT_FINITE = re.compile(rb"[\[,:]\s*(NaN|-?Infinity)\s*(?=[\],}])")
_FAULTS = (msgspec.DecodeError, RecursionError, UnicodeDecodeError)


def decode(content: bytes, kind: type[T], path: Path, format: str) -> T:
    try:
        return msgspec.json.decode(content, type=kind, strict=False)  # converters write numbers as text
    except _FAULTS as error:
        raise _explained(error, path, format) from None


def file_pieces(path: Path, start: int = 0, stop: int = sys.maxsize) -> Iterator[bytes]:
    with opening(path), path.open("rb") as file:
        has_mark = file.read(len(codecs.BOM_UTF8)) == codecs.BOM_UTF8
        file.seek(max(start, len(codecs.BOM_UTF8) * has_mark))
        while piece := file.read(min(PIECE, stop - file.tell())):
            yield piece


def raw_pieces(raw: msgspec.Raw) -> Iterator[bytes]:
    view = memoryview(raw)
    return (bytes(view[start : start + PIECE]) for start in range(0, len(view), PIECE))


def decode_list(
    pieces: Iterable[bytes], kind: type[Record], path: Path, format: str
) -> Iterator[list[Record]]:
    """The records of one JSON list, in batches."""
    done = 0
    try:
        for records in batches(pieces, kind):
            done += len(records)
            yield records
    except _FAULTS as error:
        raise _explained(error, path, format, done) from None


def _explained(error: Exception, path: Path, format: str, done: int = 0) -> InputError:
    if isinstance(error, RecursionError):
        return InputError(f"{path}: the JSON nests far deeper than {format} does. Is this the right file?")
    if isinstance(error, UnicodeDecodeError):
        return not_utf8(path)
    if isinstance(error, msgspec.ValidationError):
        problem = re.sub(r"`\$\[(\d+)\]\.?", lambda m: f"entry {done + int(m[1]) + 1:,} `", str(error))
        problem = problem.replace("`$.", "`").removesuffix(" ``")
        return InputError(f"{path}: this is not {format} as expected: {problem}. Mend it or export it again.")
    if places := _not_finite(path):
        return InputError(
            "\n".join([f"{path}: numbers must be finite.", *places, "Remove these boxes, or mend the model."])
        )
    return InputError(f"{path}: {_syntax_fault(path)} Mend it, or export it again.")


def _not_finite(path: Path) -> list[str]:
    places: list[str] = []
    line = 1
    for piece in file_pieces(path):
        for match in _NOT_FINITE.finditer(piece):
            start = match.start(1)
            near = b" ".join(piece[max(start - 60, 0) : match.end()].split()).decode(errors="replace")
            number = line + piece.count(b"\n", 0, start)
            places.append(f"  {path.name}, line {number:,}: ...{near}")
            if len(places) == 5:
                return places
        line += piece.count(b"\n")
    return places


def _syntax_fault(path: Path) -> str:
    """Parses the file whole, to place the fault in it rather than in a piece."""
    content = read_bytes(path, limits.JSON_BYTES)
    try:
        msgspec.json.decode(content, type=msgspec.Raw)
    except _FAULTS as error:
        if place := re.search(r"(?:JSON is malformed: )?(.*) \(byte (\d+)\)", str(error)):
            line = content.count(b"\n", 0, int(place[2])) + 1
            return f"line {line:,} (byte {int(place[2]):,}) is not valid JSON: {place[1]}."
        return "the JSON ends early, as if it was not written to the end."
    return "this is not valid JSON."
