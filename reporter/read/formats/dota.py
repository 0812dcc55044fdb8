"""DOTA's text, in pixels: a file of labels per image, and a Task1 file of results per class."""

import re
from dataclasses import replace

import numpy as np

from reporter.arrays import Floats, Ints
from reporter.geometry.oriented import OrientedBoxes
from reporter.numerals import counted
from reporter.read import limits
from reporter.read.annotations import Annotations, ClassList, ImageList, Role
from reporter.read.files import is_folder, read_bytes, refuse_rows
from reporter.read.formats.dota_tiles import on_whole_images
from reporter.read.formats.text import with_classes
from reporter.read.image_names import clean
from reporter.read.rows import Rows, read_rows
from reporter.read.shapes.oriented import with_corners
from reporter.read.source import Source

_TASK1 = re.compile(r"(?i)(?:.*/)?task1_(.+)\.txt")
_CORNERS = rb"(?:-?[\d.]+(?:e[-+]?\d+)?[ \t,]+){8}"
_LABEL_START = re.compile(rb"imagesource:|gsd:|" + _CORNERS + rb"[^\d\s.,#-]")
_MOST_HEADER_FIELDS = 4


def are_labels(source: Source) -> bool:
    if source.columns is not None:
        return False
    start = source.first_content
    is_named_so = source.folder.name.lower().startswith("labeltxt")
    return bool(_LABEL_START.match(start) or (is_named_so and re.match(_CORNERS + rb"\S+[ \t]+\d", start)))


def are_results(source: Source) -> bool:
    return bool(source.files) and all(map(_TASK1.fullmatch, source.files))


def read_labels(source: Source) -> Annotations:
    """`x1 y1 ... x4 y4 class`, then the difficulty of a label or the confidence of a prediction."""
    rows = read_rows(source.folder, source.files, limits.IMAGE_FILE_BYTES, source.workers)
    kept = ~(np.isnan(rows.column(0)) & (rows.width <= _MOST_HEADER_FIELDS))  # such as gsd:0.25
    rows = replace(
        rows, file=rows.file[kept], line=rows.line[kept], first=rows.first[kept], width=rows.width[kept]
    )
    corners = _numbers(rows, rows.first, 8)
    refuse_rows(
        str(source.folder),
        (rows.width < 9) | ~np.isfinite(corners).all(axis=1),
        lambda row: f"{rows.quote(row)} is not eight numbers and a class",
        "A DOTA row is `x1 y1 x2 y2 x3 y3 x4 y4 class difficult`.",
    )
    last = np.where(rows.width > 9, rows.values[rows.first + rows.width - 1], np.nan)
    has_last = ~np.isnan(last)
    pictures = source.folder.absolute().parent / "images"
    names = [name[:-4] for name in source.files]
    images = ImageList(names, complete=False, root=pictures if is_folder(pictures) else None)
    annotations = _annotations(source, "DOTA text", images, ClassList([], []), rows, rows.file)
    annotations = _with_shapes(annotations, corners, source)
    annotations = with_classes(annotations, rows, 8, rows.width - 8 - has_last)
    if source.role is Role.TRUTH:
        return replace(annotations, difficult=has_last & (last != 0))
    # Whole numbers are the difficulties that a converter wrote.
    return replace(annotations, confidence=last if (last[has_last] % 1).any() else None)


def read_results(source: Source) -> Annotations:
    """`image confidence x1 y1 ... x4 y4`. The file's name gives the class."""
    rows = read_rows(source.folder, source.files, limits.DOCUMENT_BYTES, source.workers)
    numbers = _numbers(rows, rows.first + rows.width - 9, 9)
    images: dict[bytes, int] = {}
    image = [images.setdefault(name, len(images)) for name in _image_names(rows)]
    refuse_rows(
        str(source.folder),
        (rows.width < 10) | ~np.isfinite(numbers).all(axis=1),
        lambda row: f"{rows.quote(row)} has {counted(rows.width[row], 'field')}, or lacks a finite number",
        "A row of a Task1 file is `image confidence x1 y1 x2 y2 x3 y3 x4 y4`.",
    )
    names = [_TASK1.sub(r"\1", name) for name in source.files]
    classes = ClassList([None] * len(names), names)
    listed = ImageList([clean(name.decode()) for name in images], complete=False)
    annotations = _annotations(source, "DOTA's Task1 files", listed, classes, rows, np.array(image, np.int32))
    annotations, corners = replace(annotations, confidence=numbers[:, 0].copy()), numbers[:, 1:]
    if source.truth is not None:
        annotations, corners = on_whole_images(
            annotations, corners, source.truth.images.names, source.workers
        )
    return _with_shapes(annotations, corners, source)


def _numbers(rows: Rows, first: Ints, count: int) -> Floats:
    return rows.values.take(first[:, None] + np.arange(count), mode="clip")


def _image_names(rows: Rows) -> list[bytes]:
    """From the text, since a name may look like a number or hold spaces."""
    names = []
    for file, lines in enumerate(np.split(rows.line, np.searchsorted(rows.file, range(1, len(rows.files))))):
        text = read_bytes(rows.folder / rows.files[file]).splitlines()
        names += [text[line - 1].rsplit(None, 9)[0].strip() for line in lines.tolist()]
    return names


def _annotations(
    source: Source, format: str, images: ImageList, classes: ClassList, rows: Rows, image: Ints
) -> Annotations:
    """Without boxes so far, and with each row's file for its class."""
    xywh = np.empty((len(rows), 4))
    return Annotations(
        str(source.folder), format, images, classes, image, rows.file, xywh, where=rows.places()
    )


def _with_shapes(annotations: Annotations, corners: Floats, source: Source) -> Annotations:
    annotations = with_corners(annotations, corners, source.matching.geometry)
    if source.matching.geometry != OrientedBoxes.name:
        return annotations.noting(f"The {source.role.noun} hold oriented boxes, read as the enclosing boxes.")
    if source.role is Role.PREDICTIONS or source.matching.protocol == "dota":
        return annotations
    return annotations.noting("For the mAP that DOTA's own devkit gives, set matching.protocol=dota.")
