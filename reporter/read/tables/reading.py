"""Which column of a table is which: by the column setting, else by its heading."""

import re
from dataclasses import dataclass, field, replace

import numpy as np

from reporter.errors import InputError, examples, suggest
from reporter.pictures.sizes import VIDEO_SUFFIXES
from reporter.read.annotations import MisreadError, Role
from reporter.read.class_names import folded
from reporter.read.image_names import is_picture_name
from reporter.read.layout import Layout
from reporter.read.source import Source
from reporter.read.tables.headings import (
    IMAGE_MEANINGS,
    USUAL,
    BoxColumns,
    Words,
    boxes_among,
    headed,
    leaf_of,
    parent_of,
)
from reporter.read.tables.table import Table

_BOX_WORDS = ("x1", "y1", "x2", "y2", "x", "y", "cx", "cy", "w", "h")
_MEANINGS = tuple(meaning for meaning in USUAL if meaning not in ("groups", "angle"))
_NO_CLASS = re.compile(
    r"^((object|annotation|detection|uu)?id|index|status|pose|source)$"
    r"|occlu|trunc|column|unnamed|visib|depict|inside|click|mode"
)
"""Headings of columns whose few distinct values are known to be something else."""


@dataclass(frozen=True)
class ColumnSetting:
    """Words in the file's order, `word=heading` pairs, or both."""

    words: Words = ()
    pairs: tuple[tuple[str, str], ...] = ()

    @classmethod
    def of(cls, source: Source) -> "ColumnSetting":
        parts = [part.partition("=") for part in (source.columns or "").replace(",", " ").split()]
        known = (*_MEANINGS, *_BOX_WORDS, "_")
        for word, _, _ in parts:
            if word.lower() not in known:
                raise InputError(f"{source.role.value}: '{word}' is not a column. {suggest(word, known)}")
        words = tuple(word.lower() for word, equals, _ in parts if not equals)
        return cls(words, tuple((word.lower(), heading) for word, equals, heading in parts if equals))

    @property
    def box_alone(self) -> Words | None:
        return self.words if len(self.words) == 4 and set(self.words) <= set(_BOX_WORDS) else None

    @property
    def box_leaves(self) -> list[str]:
        return [leaf_of(heading) for word, heading in self.pairs if word in ("box", *_BOX_WORDS)]

    @property
    def names_image(self) -> bool:
        return not set(IMAGE_MEANINGS).isdisjoint([*self.words, *dict(self.pairs)])


@dataclass(frozen=True)
class Reading:
    box: BoxColumns
    headings: dict[str, str] = field(default_factory=dict)
    """By meaning. `class` holds names and `class_id` ids."""
    explicit: bool = False
    """True when the setting says what the box's numbers are."""

    def __str__(self) -> str:
        parents = {parent_of(heading) for heading in self.box.headings}
        is_list = [leaf_of(heading) for heading in self.box.headings] == list("0123") and all(parents)
        box = examples(parents if is_list else self.box.headings, 4)
        others = [f"{meaning.replace('_', ' ')} '{heading}'" for meaning, heading in self.headings.items()]
        return "; ".join([*others, f"box {box}"])


def reading_of(table: Table, source: Source, setting: ColumnSetting) -> Reading:
    given = _given(table, source, setting)
    box = _box(table, source, setting, given)
    headings = {word: heading for heading, word in given.items() if word not in (*_BOX_WORDS, "_", "box")}
    # Among words for every column, `_` may stand for the image's column, which is still needed.
    spare = [heading for heading in table.columns if heading not in given and heading not in box.headings]
    skipped = [heading for heading, word in given.items() if word == "_" and setting.words]
    spare = [h for h in spare if not isinstance(table.first(h), list | tuple | dict | bytes)]
    if not setting.names_image:
        headings |= _image_columns(table, [*spare, *skipped])
    for meaning in (*_MEANINGS, "angle"):
        free = [heading for heading in spare if heading not in headings.values()]
        if meaning == "class":
            stated = [headings.pop("class")] if "class" in headings else []
            headings |= _class_columns(_rows_with_a_box(table, box), stated or headed("class", free), source)
        elif meaning not in (*headings, *IMAGE_MEANINGS, "box") and (usual := headed(meaning, free)):
            headings[meaning] = usual[0]
    unused = [heading for heading in spare if heading not in headings.values()]
    _refuse_unnamed(table, source, headings, unused, box)
    is_explicit = bool(setting.box_alone) or any(word in _BOX_WORDS for word in given.values())
    return Reading(box, headings, is_explicit)


def _given(table: Table, source: Source, setting: ColumnSetting) -> dict[str, str]:
    """The setting's word for each heading that it covers."""
    given = {}
    if setting.words and not setting.box_alone:
        if len(setting.words) != len(table.columns):
            raise InputError(
                f"{source.role.value} has {len(setting.words)} words, but {source.path} has "
                f"{len(table.columns)} columns: {examples(table.columns, 12)}. Give a word for each, where _ "
                "skips one, or pairs such as 'class=species'."
            )
        given = dict(zip(table.columns, setting.words, strict=True))
    for word, name in setting.pairs:
        own = [h for h in table.columns if folded(name) in (folded(h), leaf_of(h))]
        if word == "box":
            own = [h for h in table.columns if leaf_of(name) == leaf_of(parent_of(h))]
        if not own:
            raise InputError(
                f"{source.role.value}: there is no column '{name}'. {suggest(name, table.columns)}"
            )
        given |= dict.fromkeys(own if word == "box" else own[:1], word)
    return given


def _box(table: Table, source: Source, setting: ColumnSetting, given: dict[str, str]) -> BoxColumns:
    name = source.role.value
    if stated := [heading for heading in table.columns if given.get(heading) in _BOX_WORDS]:
        words = Layout.from_setting(" ".join(given[heading] for heading in stated), name).words
        return BoxColumns(tuple(stated), (words,))
    chosen = [heading for heading, word in given.items() if word == "box"]
    boxes = list(boxes_among(chosen or [heading for heading in table.columns if heading not in given]))
    if len(boxes) > 1:
        parents = [parent_of(box.headings[0]) or box.headings[0] for box in boxes]
        raise InputError(
            f"{source.path}: {examples(parents)} each hold a box. Name one: {name}='box=HEADING'."
        )
    if not boxes:
        raise _no_box(table, source)
    if setting.box_alone:
        return replace(boxes[0], layouts=(Layout.from_setting(" ".join(setting.box_alone), name).words,))
    return boxes[0]


def _no_box(table: Table, source: Source) -> InputError:
    name = source.role.value
    if not len(table):
        return InputError(f"{source.path}: it has no rows. Is this the right file?")
    if table.has_header:
        return InputError(
            f"{source.path}: it seems to be {table.syntax}, but no box is known among "
            f"{examples(table.columns, 12)}. If it holds boxes, name their columns in {name}, such as "
            "'image=photo class=kind x1=a y1=b x2=c y2=d', or 'box=HEADING x y w h' for a list of four."
        )
    if words := _likely_words(table):
        return MisreadError(
            f"{source.path}: it seems to be a table of boxes without a header. The columns fit '{words}': if "
            f"that is right, set {name} to '{words}'.",
            {source.role.key: words},
        )
    return InputError(
        f"{source.path}: it seems to be a table without a header. Add one, or give a word for each of its "
        f"{len(table.columns)} columns in {name}, such as 'image class confidence x1 y1 x2 y2'."
    )


def _likely_words(table: Table) -> str | None:
    """For an image, a class, a box and perhaps a confidence, in any order that keeps the box together."""
    if len(table.columns) not in (6, 7):
        return None
    rest = [table.numbers(heading) for heading in list(table.columns)[1:]]
    words = ["image"] + ["class" if np.isinf(column).any() else "" for column in rest]
    shares = [n for n, heading in enumerate(table.columns) if n and _are_shares(table, heading)]
    if len(words) == 7 and len(shares) == 1:
        words[shares[0]] = "confidence"
    free = [n for n, word in enumerate(words) if not word]
    if len(free) == 5:  # the class's numbers stay lowest
        words[min(free[0], free[-1], key=lambda n: np.nan_to_num(rest[n - 1]).max())] = "class"
        free = [n for n in free if not words[n]]
    if len(free) != 4:
        return None
    x, y, third, fourth = (rest[n - 1] for n in free)
    box = "x y w h" if ((third < x) | (fourth < y)).any() else "x1 y1 x2 y2"
    for n, word in zip(free, box.split(), strict=True):
        words[n] = word
    return " ".join(words)


def _image_columns(table: Table, headings: list[str]) -> dict[str, str]:
    """A column of pictures' file names is the image's, whatever it is called."""
    firsts = {heading: table.first(heading) for heading in headings}
    filled = [heading for heading in headings if firsts[heading] is not None]
    pictures = [h for h in filled if isinstance(firsts[h], str) and is_picture_name(firsts[h].strip())]
    usual = headed("image", filled if len(table) else headings)
    found = {
        "image": [*(h for h in usual if h in pictures), *pictures, *usual],
        "image_id": headed("image_id", headings),
        "frame": headed("frame", filled),
    }
    if not any(found.values()):
        # In a file of one image, `id` numbers the boxes.
        ids = [heading for heading in filled if folded(heading) == "id"]
        are_names = len(table.files) == 1 and any(np.isinf(table.numbers(heading)).any() for heading in ids)
        found["image_id"] = ids if table.lists_images or are_names else []
    if found["image"] and _is_video(firsts[found["image"][0]]) and found["frame"]:
        return {"sequence": found["image"][0], "frame": found["frame"][0]}
    if found["image"] or found["image_id"]:
        del found["frame"]
    chosen = {meaning: own[0] for meaning, own in found.items() if own}
    return {"image": chosen["image"]} if chosen.get("image", "") == chosen.get("image_id") else chosen


def _is_video(name: object) -> bool:
    return isinstance(name, str) and name.lower().endswith(tuple(VIDEO_SUFFIXES))


def is_id(text: str) -> bool:
    return text.removesuffix(".0").isdecimal() and text.isascii() and len(text) < 10


def _class_columns(table: Table, candidates: list[str], source: Source) -> dict[str, str]:
    """Writers disagree on whether `class` or `label` holds names or ids, so the cells decide."""
    if source.role is Role.PREDICTIONS:  # beside `pred_label`, a `label` is the true class
        candidates = [heading for heading in candidates if "pred" in heading.lower()] or candidates
    cells = {heading: texts for heading in candidates if (texts := table.texts(heading).distinct)}
    digits = [heading for heading, texts in cells.items() if all(map(is_id, texts))]
    ids = [heading for heading in digits if not leaf_of(heading).endswith("name")]
    # Digits under a heading like `class_name` are names beside ids, or if the labels call them so.
    labelled = set(source.truth.classes.names if source.truth else ())
    ids = ids or [heading for heading in digits if not labelled.issuperset(cells[heading])][:1]
    names = [heading for heading in cells if heading not in ids]
    return {meaning: own[0] for meaning, own in (("class", names), ("class_id", ids)) if own}


def _rows_with_a_box(table: Table, box: BoxColumns) -> Table:
    has_box = ~np.isnan(table.numbers(box.headings[0]))
    return table if has_box.all() else table.take(np.flatnonzero(has_box))


def _refuse_unnamed(
    table: Table, source: Source, headings: dict[str, str], unused: list[str], box: BoxColumns
) -> None:
    """Leaving out a class or a confidence under an unusual heading would change every number."""
    wanted = [] if "class" in headings or "class_id" in headings else ["class"]
    wanted += ["confidence"] if source.role is Role.PREDICTIONS and "confidence" not in headings else []
    for meaning in wanted:
        boxed = _rows_with_a_box(table, box)
        could_be = _could_be_class if meaning == "class" else _could_be_confidence
        for heading in unused:
            if could_be(boxed, heading):
                name = folded(heading)
                raise InputError(
                    f"{source.path}: no column is headed '{meaning}', but '{heading}' could be it. Set "
                    f"{source.role.value} to '{meaning}={name}', or to '_={name}' if it is not."
                )


def _could_be_class(table: Table, heading: str) -> bool:
    if _NO_CLASS.search(leaf_of(heading)) or any(headed(meaning, [heading]) for meaning in USUAL):
        return False
    texts = table.texts(heading)
    is_discrete = all(map(is_id, texts.distinct)) or bool(np.isinf(table.numbers(heading)).any())
    return is_discrete and 1 < len(texts.distinct) <= max(len(table) / 2, 2)


def _could_be_confidence(table: Table, heading: str) -> bool:
    is_called_so = any(word in leaf_of(heading) for word in ("conf", "score", "prob"))
    return _are_shares(table, heading) or (is_called_so and bool(np.isfinite(table.numbers(heading)).any()))


def _are_shares(table: Table, heading: str) -> bool:
    numbers = table.numbers(heading)
    numbers = numbers[~np.isnan(numbers)]
    return bool(((numbers >= 0) & (numbers <= 1)).all() and (numbers % 1 > 0).any())
