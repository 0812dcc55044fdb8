"""MOTChallenge text: a file per sequence, of `frame, id, left, top, width, height, confidence, ...`."""

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from reporter.arrays import Bools, Ints, count_up, starts_of
from reporter.errors import InputError
from reporter.numerals import counted
from reporter.read import limits
from reporter.read.annotations import Annotations, ClassList, ImageList, Role
from reporter.read.class_names import read_names
from reporter.read.files import is_file, is_folder, opening, read_text, refuse_rows
from reporter.read.formats.text import with_class_ids, with_names
from reporter.read.formats.visdrone import OTHERS, VISDRONE, as_visdrone
from reporter.read.image_names import clean
from reporter.read.layout import are_fractions
from reporter.read.rows import Rows, plain_rows, read_rows, to_number
from reporter.read.source import Source

_CONFIDENCE, _CLASS, _VISIBILITY = 6, 7, 8
_PEDESTRIAN = 1
_PEDESTRIAN_LIKE = (1, 2, 7, 8, 12)
"""With riders, still people, distractors and reflections: finding one is no error in MOTChallenge."""
_UNMOTORISED = 6
"""Prams and bicycles, which MOT20 alone ignores too."""


@dataclass(frozen=True)
class _Sequence:
    name: str
    folder: Path
    length: int
    """0 when seqinfo.ini does not give it."""
    size: tuple[float, float]
    pictures: str
    suffix: str
    is_mot20: bool


def looks_like_mot(start: bytes, *, commas_only: bool) -> bool:
    """Whether a row has six to ten numbers, of which the frame and the id are whole."""
    if (commas_only and b"," not in start) or b"\0" in start:
        return False
    lines = plain_rows(start[:4096].decode(errors="ignore").encode(), "").decode().splitlines()
    rows = ([to_number(field) for field in line.split()] for line in lines[:20])
    return any(6 <= len(row) <= 10 and row[0] % 1 == row[1] % 1 == 0 for row in rows)


def recognises(source: Source) -> bool:
    if source.is_folder:
        # These could be YOLO's files, so it takes commas, and labelled frames or MOTChallenge's closing -1.
        is_likely = source.truth_has_frames or source.first_line.endswith("-1")
        return source.columns is None and is_likely and looks_like_mot(source.start, commas_only=True)
    if not source.start:
        return source.truth_has_frames
    is_per_image = "class" in (source.columns or "").lower()
    return not is_per_image and looks_like_mot(source.start, commas_only=False)


def read_data_set(source: Source) -> Annotations | None:
    """A sequence's folder, a folder of those, or a tracker's files named after the labelled sequences."""
    folder, kind = source.path, "gt" if source.role is Role.TRUTH else "det"
    files = [name for name in (f"{kind}/{kind}.txt", f"{kind}.txt") if is_file(folder / name)][:1]
    if not files and source.truth is not None:
        sequences = dict.fromkeys(source.truth.images.sequence or ())
        files = [f"{name}.txt" for name in sequences if is_file(folder / f"{name}.txt")]
    if not files:
        with opening(folder):
            paths = sorted(folder.glob(f"*/{kind}/{kind}.txt"))
        files = [path.relative_to(folder).as_posix() for path in paths]
    return read(source.in_folder(folder, files)) if files else None


def read(source: Source) -> Annotations:
    files = [(source.folder / name).absolute() for name in source.files]
    top = Path(os.path.commonpath([file.parent for file in files]))
    names = [file.relative_to(top).as_posix() for file in files]
    rows = read_rows(top, names, limits.DOCUMENT_BYTES, source.workers)
    place = str(files[0] if len(files) == 1 else top)
    frame = _frames(rows, place)
    sequences = [_sequence(file) for file in files]
    lengths = np.array([sequence.length for sequence in sequences])
    np.maximum.at(lengths, rows.file, frame)  # a sequence lasts at least to its last box
    if lengths.sum() > limits.FRAMES:
        raise InputError(f"{place}: {lengths.sum():,} frames are past the limit of {limits.FRAMES:,}.")
    layout = source.box_layout("MOTChallenge text")
    xywh = layout.xywh({word: rows.column(at) for at, word in enumerate(layout.words, 2)})
    annotations = Annotations(
        place,
        "MOTChallenge text",
        _image_list(sequences, lengths),
        ClassList([None], [None]),
        (starts_of(lengths)[rows.file] + frame - 1).astype(np.int32),
        np.zeros(len(rows), np.int32),
        xywh,
        fractional=are_fractions(xywh),
        track=rows.column(1).astype(np.int64),
        layout=layout,
        drops_repeats=True,
        where=rows.places(),
    )
    if len(rows) and rows.column(0).min() == 0:
        note = f"The {source.role.noun} count frames from 0, so their frame 0 is the first."
        annotations = annotations.noting(note)
    if source.role is Role.PREDICTIONS:
        predicted = _as_predictions(annotations, rows)
        is_visdrone = source.truth is not None and source.truth.format == VISDRONE
        return as_visdrone(predicted, Role.PREDICTIONS) if is_visdrone else predicted
    is_mot20 = np.array([sequence.is_mot20 for sequence in sequences])
    return _as_truth(annotations, rows, files[0].parent, is_mot20)


def _frames(rows: Rows, source: str) -> Ints:
    """Each row's frame, counted from 1. Refuses the rows that are not MOTChallenge's."""
    used = np.array([np.where(rows.width > place, rows.column(place), 0) for place in range(_CONFIDENCE + 1)])
    frame, track = used[:2]
    refuse_rows(
        source,
        (rows.width < _CONFIDENCE)
        | ~np.isfinite(used).all(axis=0)
        | (frame != np.floor(frame))
        | (frame < 0)
        | (frame > limits.FRAMES)
        | (np.abs(track) > 2**53),
        rows.quote,
        f"A MOTChallenge row is `frame, id, left, top, width, height, confidence`, with up to "
        f"{limits.FRAMES:,} frames.",
    )
    frames: Ints = frame.astype(np.int64) + int(frame.min(initial=1) == 0)
    return frames


def _sequence(file: Path) -> _Sequence:
    folder = file.parent.parent if file.parent.name in ("gt", "det") else file.parent
    is_own_folder = folder != file.parent or file.stem in ("gt", "det")
    text = read_text(folder / "seqinfo.ini") if is_file(folder / "seqinfo.ini") else ""
    info = {key.lower(): value for key, value in re.findall(r"(?m)^\s*(\w+)\s*=[ \t]*(\S+)", text)}

    def stated(key: str) -> int:
        return int(info[key]) if re.fullmatch(r"[0-9]{1,9}", info.get(key, "")) else 0

    is_named_by_folder = (is_own_folder and file.stem.startswith(("gt", "det"))) or bool(text)
    return _Sequence(
        folder.name if is_named_by_folder else file.stem,
        folder,
        stated("seqlength"),
        (stated("imwidth") or np.nan, stated("imheight") or np.nan),
        clean(info.get("imdir", "img1")),
        info.get("imext", ".jpg"),
        any(name.upper().startswith("MOT20-") for name in (info.get("name", ""), folder.name, file.stem)),
    )


def _image_list(sequences: list[_Sequence], lengths: Ints) -> ImageList:
    first, several = sequences[0], len(sequences) > 1
    root = first.folder.parent if several else first.folder / first.pictures
    names: list[str] = []
    for sequence, length in zip(sequences, lengths, strict=True):
        prefix = f"{sequence.name}/{sequence.pictures}/" if several else ""
        names += [f"{prefix}{frame:06d}{sequence.suffix}" for frame in range(1, length + 1)]
    return ImageList(
        names,
        np.repeat([sequence.size for sequence in sequences], lengths, axis=0),
        complete=all(sequence.length for sequence in sequences),
        root=root if is_folder(first.folder / first.pictures) else None,
        sequence=np.repeat(np.array([sequence.name for sequence in sequences], object), lengths).tolist(),
        frame=count_up(lengths) + 1,
        file_each=False,
    )


def _class_ids(rows: Rows) -> Ints | None:
    """MOT15 has world coordinates or -1 where later editions have the class."""
    ids = rows.column(_CLASS)
    are_whole = ((ids >= 0) & (ids < 2**31) & (ids == np.floor(ids))).all()
    return ids.astype(np.int64) if len(rows) and rows.width.min() > _CLASS and are_whole else None


def _ends_in_world_coordinates(rows: Rows) -> bool:
    """Ten columns end in MOT15's x, y and z, or in VisDrone's class, truncation and occlusion."""
    if rows.width.max(initial=0) <= _VISIBILITY + 1:
        return False
    are_levels = all((np.abs(rows.column(place)) <= 2).all() for place in (_VISIBILITY, _VISIBILITY + 1))
    return not (are_levels and rows.column(_CLASS).any())


def _as_truth(annotations: Annotations, rows: Rows, folder: Path, is_mot20: Bools) -> Annotations:
    ignored = (rows.width > _CONFIDENCE) & (rows.column(_CONFIDENCE) == 0)
    pedestrians = ClassList([_PEDESTRIAN], ["pedestrian"], declared=True)
    annotations = replace(annotations, difficult=ignored, classes=pedestrians)
    ids = None if _ends_in_world_coordinates(rows) else _class_ids(rows)
    if ids is None:
        return annotations
    if is_file(folder / "labels.txt"):  # CVAT's
        names = dict(enumerate(read_names(folder / "labels.txt").values(), 1))
        return with_names(with_class_ids(annotations, ids), names)
    # VisDrone's videos have ten columns, and flag every region of class 0 as ignored.
    if (
        rows.width.min() > _VISIBILITY + 1
        and ids.min() == 0 < ids.max() <= OTHERS
        and ignored[ids == 0].all()
    ):
        return as_visdrone(with_class_ids(replace(annotations, format=VISDRONE), ids), Role.TRUTH)
    if (ids[~ignored] != _PEDESTRIAN).any():
        return with_class_ids(annotations, ids)
    kept = np.flatnonzero(np.isin(ids, _PEDESTRIAN_LIKE) | ((ids == _UNMOTORISED) & is_mot20[rows.file]))
    if len(kept) == len(rows):
        return annotations
    left_out = counted(len(rows) - len(kept), "label")
    note = f"As in MOTChallenge, {left_out} of vehicles and occluders are left out."
    return annotations.take(kept).noting(note)


def _as_predictions(annotations: Annotations, rows: Rows) -> Annotations:
    confidence = np.where(rows.width > _CONFIDENCE, rows.column(_CONFIDENCE), -1)
    annotations = replace(annotations, confidence=None if (confidence == -1).all() else confidence)
    ids = _class_ids(rows)
    return annotations if ids is None else with_class_ids(annotations, ids)
