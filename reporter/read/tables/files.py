"""Recognises the files that hold tables or records, and reads them."""

import re

from reporter.read.annotations import Annotations
from reporter.read.source import Source
from reporter.read.tables.boxes import annotations_of
from reporter.read.tables.delimited import Head, head_of, read_delimited
from reporter.read.tables.forms import form_of, keys_in
from reporter.read.tables.headings import boxes_among, headed, name_boxes, name_images
from reporter.read.tables.reading import ColumnSetting
from reporter.read.tables.records import from_data_frame, is_json_lines, read_json, read_parquet
from reporter.read.tables.table import stacked
from reporter.read.unread import refuse_unread

TABLE_SUFFIXES = (".csv", ".tsv", ".parquet")
RECORD_SUFFIXES = (".json", ".jsonl", ".ndjson")
PARQUET_START = b"PAR1"
_COCO_PARTS = {"images", "annotations", "categories", "licenses", "info"}
_STUDIO_KEYS = {"result", "data", "original_width", "annotator", "annotation_id", "completions"}
_STUDIO_PARTS = {"annotations", "predictions", "completions", "original_width", "annotator"}
_MOT_HEADER = re.compile(r"frame\w*,(\w*id),(bb|x|left)")


def is_table(source: Source) -> bool:
    head = head_of(source.start)
    if source.columns is not None and ("=" in source.columns or ColumnSetting.of(source).names_image):
        return True
    if head.headings is not None:
        is_mot = _MOT_HEADER.match(",".join(head.headings).lower()) and not headed("class", head.headings[:2])
        is_per_image_text = source.path.suffix.lower() == ".txt" and not name_images(head.headings)
        return name_boxes(head.headings) and not is_mot and not is_per_image_text
    return _is_flattened_coco(head, source)


def _is_flattened_coco(head: Head, source: Source) -> bool:
    """Seven numbers are also MOTChallenge's row, in which the second is a track: once in a frame, or -1."""
    rows = [row for row in head.rows if len(row) == 7]
    if not rows or source.columns is not None or source.truth_has_frames or rows[0][1].startswith("-1"):
        return False
    has_repeats = len({tuple(row[:2]) for row in rows}) < len(rows) and len({row[1] for row in rows}) > 1
    classes = source.truth.classes if source.truth else None
    ids = classes.ids if classes and classes.numbering == "category id" else ()
    known = {str(id - shift) for id in ids if id is not None for shift in (0, 1)}
    are_categories = all(row[1].removesuffix(".0") in known for row in rows)
    return (has_repeats and head.separator != " ") or are_categories


def could_be_table(source: Source) -> bool:
    """The last resort for a text file, whose refusal then says what is missing."""
    head = head_of(source.start)
    first_row = head.rows[0] if head.rows else head.headings or ()
    return len(first_row) > 1 and (head.separator != " " or source.path.suffix.lower() in TABLE_SUFFIXES)


def read_tables(source: Source) -> Annotations:
    refuse_unread(source)
    read = read_parquet if source.start.startswith(PARQUET_START) else read_delimited
    tables = [read(source.folder / name, name) for name in source.files_with_progress()]
    return annotations_of(stacked(tables), source)


def read_data_frame(frame: object, source: Source) -> Annotations:
    return annotations_of(from_data_frame(frame, str(source.path)), source)


def are_records(source: Source) -> bool:
    return holds_records(source.start, is_one_of_many=len(source.files) > 1)


def holds_records(start: bytes, is_one_of_many: bool = False) -> bool:
    """Any JSON but COCO's and Label Studio's, which have readers of their own."""
    keys = set(keys_in(start))
    if is_json_lines(start):
        return True
    if {"image_id", "category_id"} <= keys and start.startswith(b"[") and "annotations" not in keys:
        return any(boxes_among(keys)) and "bbox" not in keys
    if {"images", "categories"} <= keys or {"images", "file_name", "id"} <= keys:
        return False
    if form_of(keys).marks and "category_id" not in keys:
        return True
    if start.startswith(b"{"):
        could_be_coco = "images" in keys or bool(keys & _COCO_PARTS and not is_one_of_many)
        return not could_be_coco or (name_boxes(keys) and "image_id" not in keys)
    if keys & _STUDIO_KEYS and keys & _STUDIO_PARTS:
        return False
    return is_one_of_many or b"{" in start or b"[" in start[1:]


def read_records(source: Source) -> Annotations:
    refuse_unread(source)
    form = form_of(keys_in(source.start))
    return annotations_of(read_json(source), source, form if form.marks else None)
