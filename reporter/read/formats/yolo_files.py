"""Tells a folder's text files of boxes from its lists of class names and its notes."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from reporter.read.class_names import NAME_FILES, read_names
from reporter.read.files import is_file, read_start
from reporter.read.rows import plain_rows, to_number

_NOT_BOXES = re.compile(r"(readme.*|licen[cs]e|labelmap|notes|train|val|valid|test|trainval)\.txt")


def box_files(names: Sequence[str]) -> list[str]:
    """The text files, without the lists and notes that tools leave among them."""
    return [
        name
        for name in names
        if (base := name.rpartition("/")[2].lower()).endswith(".txt")
        and base not in NAME_FILES
        and not _NOT_BOXES.fullmatch(base)
    ]


def label_files(folder: Path, names: Sequence[str]) -> list[str]:
    """Also those that hold the boxes of a photo called train.jpg or labels.jpg."""
    usual = set(box_files(names))
    return [
        name for name in names if name in usual or (name[-4:].lower() == ".txt" and _has_boxes(folder / name))
    ]


def _has_boxes(path: Path) -> bool:
    text = read_start(path)[:4096].decode(errors="ignore").replace("\0", "")
    first_row = plain_rows(text.encode(), str(path)).decode().lstrip().partition("\n")[0]
    return bool(np.isfinite([to_number(field) for field in first_row.split()]).sum() >= 4)


def holds_names(path: Path) -> bool:
    """A labels.txt may instead be the label file of a photo called labels.jpg."""
    return bool(read_start(path)) and not _has_boxes(path)


def names_beside(*folders: Path) -> dict[int, str] | None:
    paths = filter(is_file, (folder / name for folder in folders for name in NAME_FILES))
    return next(map(read_names, filter(holds_names, paths)), None)
