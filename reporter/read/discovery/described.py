"""Tells from a file's start whether it is one of the described forms, by their own descriptions."""

from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from reporter.read.annotations import Role
from reporter.read.files import read_start
from reporter.read.formats.benchmark_text import form_of_text
from reporter.read.formats.text_lists import CLASS_FILE, text_role
from reporter.read.image_names import is_picture_name
from reporter.read.tables.delimited import head_of
from reporter.read.tables.files import PARQUET_START, RECORD_SUFFIXES, TABLE_SUFFIXES, holds_records
from reporter.read.tables.forms import form_of, keys_in
from reporter.read.tables.headings import headed, name_boxes, name_images

SUFFIXES = (*TABLE_SUFFIXES, *RECORD_SUFFIXES, ".txt")


@dataclass(frozen=True)
class Described:
    role: Role
    place: Path
    """What to set: the file, or its folder where there is a file per image or class."""


def described(path: Path) -> Described | None:
    start = read_start(path)
    if path.suffix.lower() == ".txt":
        if role := text_role(path.name, start):
            return Described(role, path.parent if CLASS_FILE.fullmatch(path.name) else path)
        text_form = form_of_text(start)
        return Described(text_form.role_of(start), path.parent) if text_form else None
    headings = _headings(path, start)
    form = form_of(headings)
    rows = head_of(start).rows if path.suffix.lower() in (".csv", ".tsv") else []
    names_pictures = any(is_picture_name(cell) for row in rows[:1] for cell in row)
    if not headings and names_pictures:  # a picture, a class, a box, and perhaps a confidence
        role = {6: Role.TRUTH, 7: Role.PREDICTIONS}.get(max(map(len, rows)))
        return role and Described(role, path)
    if not name_boxes(headings):
        return None
    is_scored = bool(headed("confidence", headings) or headed("groups", headings)) and not form.labels
    names_image = name_images(headings) or headed("groups", headings)
    place = path if (names_image or names_pictures) and not form.per_image else path.parent
    return Described(Role.PREDICTIONS if is_scored else Role.TRUTH, place)


def _headings(path: Path, start: bytes) -> list[str]:
    if start.startswith(PARQUET_START):
        import pyarrow.parquet as pq

        try:
            return [part for column in pq.ParquetFile(path).schema for part in column.path.split(".")]
        except (pa.ArrowException, OSError, UnicodeDecodeError):
            return []
    if path.suffix.lower() in RECORD_SUFFIXES:
        return keys_in(start) if holds_records(start) else []
    return head_of(start).headings or []
