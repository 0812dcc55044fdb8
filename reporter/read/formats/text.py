"""A text file per image: YOLO's rows, or the columns that a setting names."""

from dataclasses import replace

import numpy as np

from reporter.arrays import Ints
from reporter.errors import InputError
from reporter.numerals import counted
from reporter.read import limits
from reporter.read.annotations import Annotations, ClassList, ImageList, Role
from reporter.read.files import refuse_rows
from reporter.read.formats.yolo_rows import KeypointShape, read_yolo_rows
from reporter.read.layout import CENTRE, Layout, are_fractions, past_fractions
from reporter.read.regions import with_named_regions
from reporter.read.rows import Rows, read_rows
from reporter.read.shapes.oriented import with_corners
from reporter.read.source import Source

_LARGEST_ID = 2**31 - 1
_PIXELS = "this looks like pixels, but YOLO's numbers are fractions of the image"


def read_text_files(source: Source, keypoints: KeypointShape | None) -> Annotations:
    """Each file is one image, named by its stem."""
    role = source.role
    layout = None if source.columns is None else Layout.from_setting(source.columns, role.value)
    rows = read_rows(source.folder, source.files, limits.IMAGE_FILE_BYTES, source.workers)
    difficult = None
    if "difficult" in rows.words and (layout is None or layout.words[-1] not in ("class", "_")):
        rows, difficult = rows.without_last_word("difficult")
    annotations = replace(_without_boxes(source, rows, layout), keypoints=keypoints, difficult=difficult)
    if layout is not None:
        return _with_regions(_by_layout(annotations, rows, layout, source), source)
    if (guess := _other_layout(rows)) is None:
        return _as_yolo(annotations, rows, source)
    annotations = _by_layout(annotations, rows, guess, source)
    misfit = "the rows do not start with a class id, as YOLO's do" if annotations.fractional else _PIXELS
    return replace(annotations, misfit=misfit)


def by_layout(source: Source, rows: Rows, layout: Layout) -> Annotations:
    """For a format whose columns are known."""
    return _with_regions(_by_layout(_without_boxes(source, rows, layout), rows, layout, source), source)


def _without_boxes(source: Source, rows: Rows, layout: Layout | None) -> Annotations:
    return Annotations(
        str(source.folder),
        "YOLO text" if layout is None else f"text with the columns '{layout}'",
        ImageList([name[:-4] for name in source.files], complete=False),
        ClassList([], []),
        image=rows.file,
        label=rows.file,
        xywh=np.empty((0, 4)),
        drops_repeats=True,
        where=rows.places(),
    )


def _with_regions(annotations: Annotations, source: Source) -> Annotations:
    return with_named_regions(annotations) if source.role is Role.TRUTH else annotations


def _as_yolo(annotations: Annotations, rows: Rows, source: Source) -> Annotations:
    annotations, role = read_yolo_rows(annotations, rows, source), source.role
    if annotations.xywh.any() and not are_fractions(annotations.xywh):
        raise InputError(
            f"{annotations.source}: {_PIXELS} ({rows.quote(0)}). Name the columns in {role.value}, "
            "such as 'class confidence x1 y1 x2 y2 _', where _ skips a column."
        )
    if len(annotations) and max(annotations.xywh.max(), -annotations.xywh.min()) >= 2:
        refuse_rows(
            annotations.source,
            past_fractions(annotations.xywh) >= 0,
            lambda row: f"{rows.quote(row)} looks like pixels",
            "YOLO's numbers are fractions of the image. Divide these by its width and height.",
        )
    annotations = with_classes(annotations, rows, 0, np.broadcast_to(1, len(rows)))
    return replace(annotations, fractional=True)


def _other_layout(rows: Rows) -> Layout | None:
    """Where rows of a class and four or five numbers are plainly not YOLO's: a start for a proposal."""
    if not len(rows):
        return None
    if len(rows.word_fields) >= 0.9 * len(rows):  # a class name starts or ends each row
        counts = np.add.reduceat(~np.isnan(rows.values), rows.first, dtype=int)
        name_first = np.isnan(rows.column(0)).all()
        name_last = np.isnan(rows.column(rows.width - 1)).all()
        if (name_first or name_last) and counts.min() == counts.max() and counts[0] in (4, 5):
            return _layout_around(0 if name_first else counts[0], counts[0])
    width = int(rows.width[0])
    if width not in (5, 6) or (rows.width != width).any():
        return None
    sample = rows.values.reshape(-1, width)[:: len(rows) // 1000 + 1]
    if not np.isfinite(sample).all():
        return None
    is_id = ((sample % 1 == 0) & (sample >= 0)).mean(axis=0) > 0.9
    if is_id[0] and (are_fractions(sample[:, 1:5]) or not sample[:, 1:5].any()):
        return None
    # Of the columns of whole numbers, the class is the one whose numbers stay lowest.
    places = [place for place in (0, width - 1, width - 2, 1) if is_id[place]]
    return _layout_around(min(places, key=lambda at: sample[:, at].max()), width - 1) if places else None


def _layout_around(class_place: int, numbers: int) -> Layout:
    words = (*CENTRE, "confidence")[:numbers]
    return Layout((*words[:class_place], "class", *words[class_place:]))


def _by_layout(annotations: Annotations, rows: Rows, layout: Layout, source: Source) -> Annotations:
    """A class name may hold spaces, so the columns after it are counted from the row's end."""
    role = source.role
    spare = rows.width - len(layout.words)
    at = layout.words.index("class") if "class" in layout.words else len(layout.words)
    is_name = np.isnan(rows.column(at)) if "class" in layout.words else np.zeros(len(rows), bool)
    columns = {
        word: rows.column(place + spare if place > at else place)
        for place, word in enumerate(layout.words)
        if word in layout.number_words
    }
    # A name's last word is no number, or a stray column would pass for a part of it.
    wrong_width = (spare < 0) | ((spare > 0) & ~(is_name & np.isnan(rows.column(at + spare))))
    unreadable = ~np.logical_and.reduce([np.isfinite(column) for column in columns.values()])
    refuse_rows(
        annotations.source,
        wrong_width | unreadable,
        lambda row: (
            f"{rows.quote(row)} has {counted(rows.width[row], 'field')}, not {len(layout.words)}"
            if wrong_width[row]
            else f"{rows.quote(row)} lacks a finite number"
        ),
        f"The columns were read as '{layout}'. Mend the rows, or {role.value}, where _ skips a column.",
    )
    if "class" in layout.words:
        annotations = with_classes(annotations, rows, at, spare + 1)
    else:
        annotations = replace(annotations, classes=ClassList([None], [None]), label=np.zeros_like(rows.file))
    xywh, confidence = layout.xywh(columns), columns.get("confidence")
    fractional = are_fractions(xywh)
    annotations = replace(annotations, xywh=xywh, fractional=fractional, confidence=confidence, layout=layout)
    if not layout.angle:
        return annotations
    if fractional:
        raise InputError(
            f"{annotations.source}: a box with an angle must be in pixels, and these are fractions."
        )
    return with_corners(annotations, layout.corners(columns), source.matching.geometry)


def with_classes(annotations: Annotations, rows: Rows, at: int, length: Ints) -> Annotations:
    """Reads the classes in the `length` fields from `at` on: as ids if all are numbers, else as names."""
    ids = rows.column(at)
    if np.isnan(ids).any():
        classes, label = _named_classes(rows, at, length)
        return replace(annotations, classes=classes, label=label)
    refuse_rows(
        annotations.source,
        (ids != np.floor(ids)) | (ids < 0) | (ids > _LARGEST_ID),
        lambda row: f"{rows.quote(row)} has the class {ids[row]:g}",
        "A class id is a whole number from 0.",
    )
    return with_class_ids(annotations, ids.astype(np.int64))


def with_class_ids(annotations: Annotations, ids: Ints) -> Annotations:
    """Gives each row its class id, from 0. The classes are the ids that occur, in order."""
    label: Ints
    if ids.max(initial=0) > 1_000_000:
        used, label = np.unique(ids, return_inverse=True)
    else:  # counting takes a quarter of the CPU time of sorting, and less memory
        occurs = np.bincount(ids) > 0
        used, label = np.flatnonzero(occurs), (np.cumsum(occurs, dtype=np.int32) - 1)[ids]
    classes = ClassList(used.tolist(), [None] * len(used))
    return replace(annotations, classes=classes, label=label.astype(np.int32))


def with_names(annotations: Annotations, names: dict[int, str] | None) -> Annotations:
    """Declares the named classes. An id that occurs without a name stays, nameless."""
    if not names or None in annotations.classes.ids:
        return annotations
    ids = sorted({*names, *(id for id in annotations.classes.ids if id is not None)})
    position = np.searchsorted(ids, np.array(annotations.classes.ids, int)).astype(np.int32)
    classes = ClassList(ids, [names.get(id) for id in ids], declared=True)
    return replace(annotations, classes=classes, label=position[annotations.label])


def _named_classes(rows: Rows, at: int, length: Ints) -> tuple[ClassList, Ints]:
    """Numbers the distinct names, which may be several fields long, with no loop over rows."""
    spelled, word_of_code = np.unique(np.array(rows.words, object), return_inverse=True)
    word = np.full(len(rows.values), -1)
    word[rows.word_fields] = word_of_code[rows.word_codes]
    label = np.zeros(len(rows), np.int64)
    # Each pass splits the classes so far by the name's next field, be that a word or a number.
    for place in range(min(int(length.max()), 16)):
        field = rows.first + at + np.minimum(place, length - 1)
        number = np.unique(np.nan_to_num(rows.values[field]), return_inverse=True)[1]
        part = np.where(word[field] < 0, len(spelled) + number, word[field]) + 1
        key = label * (part.max() + 1) + np.where(place < length, part, 0)
        _, examples, label = np.unique(key, return_index=True, return_inverse=True)

    def name(row: int) -> str:
        fields = range(rows.first[row] + at, rows.first[row] + at + length[row])
        return " ".join(spelled[word[f]] if word[f] >= 0 else f"{rows.values[f]:.15g}" for f in fields)

    return ClassList([None] * len(examples), [name(row) for row in examples]), label.astype(np.int32)
