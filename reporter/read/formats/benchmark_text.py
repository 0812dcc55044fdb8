"""Benchmarks' text with a file per image, each known by the look of its rows."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from reporter.read import limits
from reporter.read.annotations import Annotations, Role
from reporter.read.files import is_folder
from reporter.read.formats.text import by_layout
from reporter.read.formats.visdrone import VISDRONE, as_visdrone
from reporter.read.layout import Layout
from reporter.read.rows import Rows, read_rows
from reporter.read.source import Source

_NUMBER = rb"-?[\d.]+(?:[eE][-+]?\d+)?"
_KITTI = "class _ _ _ x1 y1 x2 y2 _ _ _ _ _ _ _"
_ROWS_TRIED = 20


@dataclass(frozen=True)
class TextForm:
    name: str
    row: bytes
    """A pattern, in which N is a number."""
    columns: str
    pictures: str
    """The folder beside the labels' that holds them."""
    finish: Callable[[Annotations, Rows, Role], Annotations] = lambda annotations, rows, role: annotations

    def role_of(self, start: bytes) -> Role:
        """Labels have no confidence, or a flag in its place."""
        words = self.columns.split()
        if "confidence" not in words:
            return Role.TRUTH
        first_row = re.sub(rb"(?m)^#.*", b"", start).replace(b",", b" ").split()
        return Role.TRUTH if first_row[words.index("confidence")] in (b"0", b"1") else Role.PREDICTIONS


def _visdrone(annotations: Annotations, rows: Rows, role: Role) -> Annotations:
    if role is Role.TRUTH:  # the confidence's place holds 0 for a label that does not count
        annotations = replace(annotations, confidence=None, difficult=rows.column(4) == 0)
    return as_visdrone(annotations, role)


FORMS = (
    TextForm("KITTI text", rb"[A-Za-z]\S*(\s+N){14}", _KITTI, "image_2"),
    TextForm("KITTI text", rb"[A-Za-z]\S*(\s+N){15}", f"{_KITTI} confidence", "image_2"),
    TextForm(
        VISDRONE,
        rb"(N, ?){5}(\d|1[01]), ?(-1|[012]), ?(-1|[012]),?",
        "x y w h confidence class _ _",
        "images",
        _visdrone,
    ),
)


def form_of_text(start: bytes) -> TextForm | None:
    lines = start.splitlines()[:_ROWS_TRIED]
    rows = [line.strip() for line in lines if line.strip() and not line.startswith(b"#")]
    for form in FORMS:
        pattern = re.compile(form.row.replace(b"N", _NUMBER))
        if rows and all(map(pattern.fullmatch, rows)):
            return form
    return None


def recognises(source: Source) -> bool:
    return form_of_text(source.first_content) is not None


def read(source: Source) -> Annotations:
    form, role = form_of_text(source.first_content), source.role
    assert form is not None
    own = Layout(tuple(form.columns.split()))
    layout = own if source.columns is None else Layout.from_setting(source.columns, role.value)
    rows = read_rows(source.folder, source.files, limits.IMAGE_FILE_BYTES, source.workers)
    annotations = by_layout(source, rows, layout)
    place = own.words.index("class")
    if layout.words[place : place + 1] != ("class",) or not len(annotations):
        return annotations
    pictures = source.folder.absolute().parent / form.pictures
    annotations = annotations.with_images(root=pictures if is_folder(pictures) else None)
    return form.finish(replace(annotations, format=form.name), rows, role)
