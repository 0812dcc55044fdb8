"""Text that names its images: keras-yolo's line per image, and the VOC devkit's file per class."""

import re
from dataclasses import replace

import numpy as np

from reporter.errors import InputError
from reporter.read.annotations import Annotations, Role
from reporter.read.class_names import folded
from reporter.read.files import read_text
from reporter.read.formats.voc_origin import as_devkit_results
from reporter.read.formats.yolo_files import names_beside
from reporter.read.image_names import is_picture_name, without_suffix
from reporter.read.source import Source
from reporter.read.tables.boxes import annotations_of
from reporter.read.tables.forms import Form
from reporter.read.tables.table import Table, cells_of, stacked

_KERAS_BOX = re.compile(r"(?:-?[\d.]+,){4}\d+(?:,[\d.e-]+)?")
_KERAS_LINE = re.compile(rb"(?m)\.[A-Za-z]{3,4}[ \t]+(?:-?[\d.]+,){4}\d+(,[\d.e-]+)?(?:\s|$)")
CLASS_FILE = re.compile(r"(?:comp\d\S*?_)?det_(?:test|val|trainval|train)_(.+)\.txt")
_CLASS_ROW = re.compile(rb"\S+([ \t]+-?[\d.]+(?:e-?\d+)?){5}\s*")
_KERAS_COLUMNS = ("image", "x1", "y1", "x2", "y2", "class", "confidence")
_CLASS_COLUMNS = ("image", "confidence", "x1", "y1", "x2", "y2")


def text_role(name: str, start: bytes) -> Role | None:
    """For `reporter init`: a class's file holds predictions, as a keras-yolo list with confidences does."""
    if CLASS_FILE.fullmatch(name):
        return Role.PREDICTIONS
    line = _KERAS_LINE.search(start)
    return line and (Role.PREDICTIONS if line[1] else Role.TRUTH)


def is_keras_list(source: Source) -> bool:
    return bool(_KERAS_LINE.search(source.start))


def read_keras_list(source: Source) -> Annotations:
    """A line is an image's path, then `x1,y1,x2,y2,class` and perhaps a confidence for each box."""
    rows: list[tuple[int, list[str | None]]] = []
    for number, line in _lines(source, source.path.name):
        words = line.split()
        first_box = next((n for n, word in enumerate(words) if n and word.count(",") > 1), len(words))
        image, boxes = " ".join(words[:first_box]), words[first_box:]
        if not is_picture_name(image) or not all(map(_KERAS_BOX.fullmatch, boxes)):
            raise InputError(
                f"{source.path}: line {number:,} is not an image's path followed by boxes as "
                "x1,y1,x2,y2,class, as the other lines are. Mend it."
            )
        rows += [(number, [image, *box.split(","), *[None] * 6]) for box in boxes or [""]]
    table = _table(rows, _KERAS_COLUMNS, source.path.name)
    table = replace(table, lists_images=True, class_names=names_beside(source.folder) or {})
    return annotations_of(table, source, Form("keras-yolo's text", "image"))


def are_class_files(source: Source) -> bool:
    """By the devkit's names, or by being named after the labels' classes and not after their images."""
    if source.role is not Role.PREDICTIONS or not source.files:
        return False
    if all(CLASS_FILE.fullmatch(name.rpartition("/")[2]) for name in source.files):
        return True
    if source.truth is None or source.columns is not None:
        return False
    classes = _folded_classes(source)
    are_classes = [bool(_labelled_class(name, classes)) for name in source.files[:200]]
    if sum(are_classes) <= min(len(classes), len(are_classes)) / 2:
        return False
    images = {without_suffix(name.rpartition("/")[2]) for name in source.truth.images.names}
    first_row = source.first_content.partition(b"\n")[0]
    return bool(_CLASS_ROW.fullmatch(first_row)) and source.files[0][:-4] not in images


def _folded_classes(source: Source) -> set[str]:
    return set() if source.truth is None else {folded(name) for name in source.truth.classes.names if name}


def _labelled_class(file: str, classes: set[str]) -> str | None:
    """The class that ends the file's name, after Darknet's `-out` prefix if there is one."""
    parts = file.rpartition("/")[2][:-4].split("_")
    endings = ("_".join(parts[start:]) for start in range(len(parts)))
    return next((ending for ending in endings if folded(ending) in classes), None)


def read_class_files(source: Source) -> Annotations:
    """A row is `image confidence x1 y1 x2 y2`."""
    classes = _folded_classes(source)
    tables, files_by_class = [], dict[str, str]()
    for name in source.files_with_progress():
        usual = CLASS_FILE.fullmatch(name.rpartition("/")[2])
        label = usual[1] if usual else _labelled_class(name, classes) or name.rpartition("/")[2][:-4]
        if files_by_class.setdefault(label, name) != name:
            raise InputError(
                f"{source.path}: '{files_by_class[label]}' and '{name}' both hold the class '{label}'. "
                "Keep each run in a folder of its own."
            )
        lines = _lines(source, name)
        rows: list[tuple[int, list[str | None]]] = [(n, [label, *line.rsplit(None, 5)]) for n, line in lines]
        if short := [number for number, cells in rows if len(cells) <= len(_CLASS_COLUMNS)]:
            raise InputError(
                f"{source.folder / name}: line {short[0]:,} is not '{' '.join(_CLASS_COLUMNS)}'."
            )
        tables.append(_table(rows, ("class_name", *_CLASS_COLUMNS), name))
    form = Form("the VOC devkit's text, a file per class", "image")
    return as_devkit_results(annotations_of(stacked(tables), source, form), source)


def _lines(source: Source, name: str) -> list[tuple[int, str]]:
    lines = enumerate(read_text(source.folder / name).splitlines(), 1)
    return [(number, line.strip()) for number, line in lines if line.strip() and not line.startswith("# ")]


def _table(rows: list[tuple[int, list[str | None]]], headings: tuple[str, ...], name: str) -> Table:
    columns = {heading: cells_of(cells[at] for _, cells in rows) for at, heading in enumerate(headings)}
    table = Table.of(columns, "text", name, len(rows), unit="line")
    return replace(table, position=np.array([number for number, _ in rows], int))
