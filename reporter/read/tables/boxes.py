"""Makes `Annotations` of any table."""

from dataclasses import replace

import numpy as np

from reporter.arrays import NONE, Bools, Floats, Ints
from reporter.doubts import Doubt
from reporter.errors import InputError, examples
from reporter.numerals import counted
from reporter.read.annotations import Annotations, ClassList, ImageList, Role
from reporter.read.class_names import tidy
from reporter.read.files import refuse_rows
from reporter.read.formats.text import with_names
from reporter.read.joining.improper_boxes import are_few
from reporter.read.layout import CORNERS, Layout, are_fractions
from reporter.read.regions import with_named_regions
from reporter.read.source import Source
from reporter.read.tables.forms import Form, form_of
from reporter.read.tables.groups import with_groups_split
from reporter.read.tables.headings import headed, leaf_of, parent_of
from reporter.read.tables.images import a_row_of_each, images_of, in_split, sizes_of
from reporter.read.tables.nesting import flattened, holds_no_box
from reporter.read.tables.reading import ColumnSetting, Reading, is_id, reading_of
from reporter.read.tables.table import Table

_YES, _NO = ("1", "1.0", "true", "yes"), ("0", "0.0", "-1", "false", "no")


def annotations_of(table: Table, source: Source, form: Form | None = None) -> Annotations:
    place, setting = str(source.path), ColumnSetting.of(source)
    early = form or form_of(table.columns)
    table = early.prepare(table, source)
    if groups := headed("groups", table.columns):
        table = with_groups_split(table, groups[0], source)
        setting = ColumnSetting()
    table = flattened(table, place, setting.box_leaves)
    form = early if early.marks else form_of(table.columns)
    names_its_syntax = table.syntax.partition(" ")[0] in form.name
    format = form.name if names_its_syntax else f"{form.name} ({table.syntax})"
    if source.role is Role.PREDICTIONS and holds_no_box(table):
        return _nothing(source, format)
    reading = reading_of(table, source, setting)
    if groups and source.columns is not None:
        reading = replace(reading, explicit=True)
    table = in_split(table, reading, source)
    annotations = _boxes(table, reading, form, source)
    annotations = replace(annotations, format=format, has_columns=True, is_one_split=table.is_one_split)
    unsettled = "" if annotations.open_layouts else f" as '{annotations.layout or 'corners'}'"
    annotations = annotations.noting(f"The {source.role.noun}' columns: {reading}{unsettled}.")
    if source.role is Role.PREDICTIONS:
        return annotations.doubting(*_failures(table))
    return with_named_regions(annotations.noting(*filter(None, [form.note])))


def _nothing(source: Source, format: str) -> Annotations:
    rows = np.empty(0, np.int32)
    nothing = (ImageList([]), ClassList([], []), rows, rows, np.empty((0, 4)))
    return Annotations(str(source.path), format, *nothing, has_columns=True)


def _boxes(table: Table, reading: Reading, form: Form, source: Source) -> Annotations:
    headings, layouts = reading.headings, reading.box.layouts
    if form.box in layouts:
        layouts = (form.box,)
    layout = Layout(layouts[0], reading.explicit)
    numbers = [table.numbers(heading) for heading in reading.box.headings]
    xywh = layout.xywh(dict(zip(layout.words, numbers, strict=True)))
    turned = _around_four_corners(table, reading)
    xywh = xywh if turned is None else turned
    classes, label = _classes(table, headings, source.role)
    confidence = table.numbers(headings["confidence"]) if "confidence" in headings else None
    if confidence is not None and np.isnan(confidence).all():
        confidence = None
    has_box, is_lost = _has_box(table, reading, numbers, label, confidence, source)
    images, image = images_of(table, reading, has_box, source)
    images = replace(images, size=sizes_of(table, reading, image, len(images), xywh))
    _refuse_angles(table, reading, source)

    where, is_truth = table.places(), source.role is Role.TRUTH
    track = table.numbers(headings["track"]) if "track" in headings else np.empty(0)
    is_tracked = (track >= 0) & (track < 2**53)
    annotations = Annotations(
        str(source.path),
        form.name,
        images,
        classes,
        image,
        label,
        xywh,
        confidence=confidence,
        area=table.numbers(headings["area"]) if "area" in headings and is_truth else None,
        crowd=_flags(table, headings.get("crowd"), source) if is_truth else None,
        difficult=_flags(table, headings.get("difficult"), source) if is_truth else None,
        track=np.where(is_tracked, track, NONE).astype(np.int64) if is_tracked.any() else None,
        layout=layout if turned is None else None,
        open_layouts=[Layout(words) for words in layouts] if len(layouts) > 1 else (),
        where=where,
    )
    if is_lost.any():
        annotations = annotations.warning(
            f"The {source.role.noun} hold {counted(int(is_lost.sum()), 'row')} with an empty box, left out "
            f"(first: {where(int(is_lost.argmax()))})."
        )
    if not has_box.all():
        annotations = _with_used_classes(annotations.take(np.flatnonzero(has_box)))
    if turned is not None:
        annotations = annotations.noting(
            f"The {source.role.noun}' oriented boxes are read as the enclosing boxes."
        )
    annotations = replace(annotations, fractional=are_fractions(annotations.xywh))
    return annotations if any(classes.names) else with_names(annotations, dict(table.class_names))


def _around_four_corners(table: Table, reading: Reading) -> Floats | None:
    """An oriented box goes on to x4 and y4, as Ultralytics writes it, or from x0 to y3."""
    parent = parent_of(reading.box.headings[0])
    own = {leaf_of(heading): heading for heading in table.columns if parent_of(heading) == parent}
    numbers = "0123" if "x0" in own else "1234"
    if reading.explicit or not all(f"{axis}{n}" in own for axis in "xy" for n in numbers):
        return None
    xs, ys = (np.array([table.numbers(own[f"{axis}{n}"]) for n in numbers]) for axis in "xy")
    corners = (xs.min(axis=0), ys.min(axis=0), xs.max(axis=0), ys.max(axis=0))
    return Layout(CORNERS).xywh(dict(zip(CORNERS, corners, strict=True)))


def _refuse_angles(table: Table, reading: Reading, source: Source) -> None:
    heading = reading.headings.get("angle")
    if heading and np.nan_to_num(table.numbers(heading)).any():
        raise InputError(
            f"{source.path}: '{heading}' seems to turn the boxes, and angles are not read here. Save "
            f"the four corners as x1 to y4, or set {source.role.value} to '_={heading}' to leave it out."
        )


def _has_box(
    table: Table,
    reading: Reading,
    numbers: list[Floats],
    label: Ints,
    confidence: Floats | None,
    source: Source,
) -> tuple[Bools, Bools]:
    """Also the few rows that lost their box. Any other without one stands for an image without objects."""
    is_whole = np.logical_and.reduce([np.isfinite(column) for column in numbers]) & (label != NONE)
    if is_whole.all():
        return is_whole, ~is_whole
    is_blank = np.logical_and.reduce([np.isnan(column) for column in numbers])
    is_zero = np.logical_and.reduce([column == 0 for column in numbers])
    # Medical sets give such a row a class, like "No finding", which no box has.
    has_classes = "class" in reading.headings or "class_id" in reading.headings
    has_real_class = has_classes & np.isin(label, label[is_whole])
    is_empty = (is_blank & ~has_real_class) | (is_zero & (label == NONE))
    if confidence is not None and source.role is Role.PREDICTIONS:
        is_empty &= ~(confidence > 0)
    is_lost = is_blank & ~is_empty
    is_lost &= are_few(is_lost)
    where = table.places()

    def describe(row: int) -> str:
        columns = zip(reading.box.headings, numbers, strict=True)
        lacking = [heading for heading, column in columns if not np.isfinite(column[row])]
        return f"{where(row)}: {f'`{lacking[0]}` is no finite number' if lacking else 'it has no class'}"

    cure = "Mend or remove these rows. For an image without boxes, leave the class and the box blank."
    refuse_rows(str(source.path), ~(is_whole | is_empty | is_lost), describe, cure)
    return is_whole, is_lost


def _classes(table: Table, headings: dict[str, str], role: Role) -> tuple[ClassList, Ints]:
    columns = {key: table.texts(headings[key]) for key in ("class", "class_id") if key in headings}
    if not columns:
        return ClassList([None], [None]), np.zeros(len(table), np.int32)
    names, ids = columns.get("class"), columns.get("class_id")
    texts = names or columns["class_id"]
    count = len(texts.distinct)
    id_of: list[int | None] = [None] * count
    if ids is not None:
        row_ids = ids.spread([int(float(text)) if is_id(text) else NONE for text in ids.distinct], NONE)
        own = row_ids[a_row_of_each(texts.codes, count)]
        is_consistent = (np.append(own, NONE)[texts.codes] == row_ids).all() and len(set(own)) == count
        if names is None or (is_consistent and NONE not in own):
            id_of = own.tolist()
    name_of: list[str | None] = [None] * count if names is None else [*map(tidy, names.distinct)]
    # One class may be spelled in two ways, as 1 and 1.0.
    pairs = list(zip(id_of, name_of, strict=True))
    ordered = {pair: n for n, pair in enumerate(sorted(set(pairs), key=lambda p: (p[0] or 0, p[1] or "")))}
    classes = ClassList([id for id, _ in ordered], [name for _, name in ordered])
    if role is Role.PREDICTIONS and leaf_of(headings.get("class_id", "")) == "categoryid":
        classes = replace(classes, numbering="category id" if "image" not in headings else "any")
    return classes, texts.spread([ordered[pair] for pair in pairs], NONE).astype(np.int32)


def _with_used_classes(annotations: Annotations) -> Annotations:
    classes = annotations.classes
    used, label = np.unique(annotations.label, return_inverse=True)
    classes = replace(classes, ids=[classes.ids[n] for n in used], names=[classes.names[n] for n in used])
    return replace(annotations, classes=classes, label=label.astype(np.int32))


def _flags(table: Table, heading: str | None, source: Source) -> Bools | None:
    if heading is None:
        return None
    texts = table.texts(heading)
    if others := [text for text in texts.distinct if text.lower() not in (*_YES, *_NO)]:
        raise InputError(f"{source.path}: '{heading}' holds {examples(others)}. Write 0 or 1.")
    return texts.spread([text.lower() in _YES for text in texts.distinct], False)


def _failures(table: Table) -> list[Doubt]:
    """MegaDetector marks the images that it could not process."""
    heading = next((heading for heading in table.columns if leaf_of(heading) == "failure"), None)
    if heading is None or not (failed := int((table.texts(heading).codes != NONE).sum())):
        return []
    images = counted(failed, "image")
    text = f"The predictions record a failure on {images}, whose objects count as missed. Run them again."
    return [Doubt("images_not_run", text)]
