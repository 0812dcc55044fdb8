"""Opens a table's records and lists until it has a row for each box."""

import ast
import re
import warnings
from collections.abc import Collection
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np

from reporter.errors import InputError, examples
from reporter.read.files import refuse_rows
from reporter.read.tables.headings import boxes_among, headed, leaf_of, name_boxes, parent_of
from reporter.read.tables.records import fields_of
from reporter.read.tables.table import Table, as_objects, cells_of, is_blank

_DEEPEST = 8
_LISTS_OF_BOXES = ("objects", "annotations", "annotation", "predictions", "detections", "bboxes", "boxes")
_LIST = (list, tuple)
_WRAPPED = re.compile(r"\b(?:np\.\w+|tensor|array)\(([^()=]*)(?:, \w+=[^()]*)?\)")
"""How NumPy and PyTorch print their numbers and arrays."""


def flattened(table: Table, source: str, named: Collection[str] = ()) -> Table:
    """An empty list leaves a blank row, for its image. `named` are headings that a setting calls boxes."""
    for _ in range(_DEEPEST):
        if any(boxes_among(table.columns)) and not named:
            return _with_records_opened(table, source)
        table = _with_records_opened(_with_text_parsed(table, source), source)
        packed = [h for h in table.columns if leaf_of(h) in named] or headed("box", table.columns)
        packed = [heading for heading in packed if isinstance(table.first(heading), _LIST)]
        if any(boxes_among(table.columns)) and not (named and packed):
            break
        if packed and not isinstance(_first_item(table, packed[0]), (dict, *_LIST, type(None))):
            return _with_box_split(table, packed[0], source)
        if (heading := packed[0] if packed else _list_of_boxes(table, source, named)) is None:
            break
        table = _exploded(table, heading, source)
    return table


def holds_no_box(table: Table) -> bool:
    """As the output of a model that found nothing, which has no columns to show."""
    return not table.columns or any(
        leaf_of(heading) in _LISTS_OF_BOXES and _first_item(table, heading) is None
        for heading in table.columns
        if isinstance(table.first(heading), (*_LIST, type(None)))
    )


def _first_item(table: Table, heading: str) -> Any:
    cells = as_objects(table.columns[heading])
    items = (item for cell in cells if isinstance(cell, _LIST) for item in cell)
    return next((item for item in items if item is not None), None)


def _with_text_parsed(table: Table, source: str) -> Table:
    """A CSV spells a list or a record as JSON or Python does."""
    for heading in list(table.columns):
        first = table.first(heading)
        is_box = bool(headed("box", [heading]))
        if isinstance(first, str) and (is_box or (first[:1] in "[{" and leaf_of(heading) in _LISTS_OF_BOXES)):
            texts = table.texts(heading)
            values = cells_of([*map(_literal, texts.distinct), None])
            table = table.replacing(heading, {heading: values[texts.codes]})
    return table


def _literal(text: str) -> Any:
    text = _WRAPPED.sub(r"\1", text) if "(" in text else text
    try:
        return msgspec.json.decode(text)
    except (msgspec.DecodeError, RecursionError):
        if "{" not in text and "[" not in text[1:]:  # also NumPy's [1. 2. 3. 4.]
            return text.strip("[]()").replace(",", " ").split()
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(text)
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        return text


def _with_records_opened(table: Table, source: str) -> Table:
    for _ in range(_DEEPEST):
        for heading in (nested := [h for h in table.columns if isinstance(table.first(h), dict)]):
            cells = table.columns[heading]
            are_others = [not (isinstance(cell, dict) or is_blank(cell)) for cell in cells]
            if headed("box", [heading]) or leaf_of(heading) in _LISTS_OF_BOXES:
                _refuse(table, are_others, f"`{heading}` is no record, as the others are", source)
            table = table.replacing(heading, fields_of(cells, f"{heading}.", source))
        if not nested:
            break
    return table


def _list_of_boxes(table: Table, source: str, named: Collection[str]) -> str | None:
    """The list of records that leads to boxes."""
    lists = [heading for heading in table.columns if isinstance(table.first(heading), _LIST)]
    found = [h for h in lists if any(_leads_to_boxes(cell, named) for cell in table.columns[h])]
    if len(found) > 1:
        raise InputError(f"{source}: {examples(found)} each hold boxes. Save each to a file of its own.")
    if found:
        return found[0]
    usual = (h for h in lists if leaf_of(h) in (*_LISTS_OF_BOXES, "images"))
    return next((h for h in usual if isinstance(_first_item(table, h), dict)), None)


def _leads_to_boxes(value: Any, named: Collection[str], depth: int = 0) -> bool:
    if depth > _DEEPEST or not isinstance(value, (dict, *_LIST)):
        return False
    if not isinstance(value, dict):
        return any(isinstance(item, dict) and _leads_to_boxes(item, named, depth + 1) for item in value[:50])
    keys = [str(key) for key in value]
    is_box = name_boxes(keys) or any(leaf_of(key) in named for key in keys)
    return is_box or any(_leads_to_boxes(item, named, depth + 1) for item in value.values())


def _exploded(table: Table, heading: str, source: str) -> Table:
    """A row for each item. Lists of classes or scores beside a list of boxes are read along with it."""
    cells = table.columns[heading]
    are_others = [not (isinstance(cell, _LIST) or is_blank(cell)) for cell in cells]
    _refuse(table, are_others, f"`{heading}` is no list", source)
    counts = np.array([len(cell) if isinstance(cell, _LIST) else 0 for cell in cells], int)
    beside = [] if isinstance(_first_item(table, heading), dict) else _lists_beside(table, heading)
    columns = {}
    for other in (heading, *beside):
        lists = [cell if isinstance(cell, _LIST) else () for cell in table.columns[other]]
        differs = np.array(list(map(len, lists)), int) != counts
        _refuse(table, differs, f"`{other}` and `{heading}` differ in length", source)
        columns[other] = cells_of([item for items in lists for item in items or (None,)])
    table = table.take(np.repeat(np.arange(len(table)), np.maximum(counts, 1)))
    return replace(table, columns={**table.columns, **columns}, lists_images=True)


def _lists_beside(table: Table, heading: str) -> list[str]:
    siblings = [h for h in table.columns if h != heading and parent_of(h) == parent_of(heading)]
    meanings = ("class", "confidence", "crowd", "difficult", "track", "area")
    known = dict.fromkeys(other for meaning in meanings for other in headed(meaning, siblings))
    return [other for other in known if isinstance(table.first(other), _LIST)]


def _with_box_split(table: Table, heading: str, source: str) -> Table:
    boxes = [[None] * 4 if is_blank(cell) or cell == [] else cell for cell in table.columns[heading]]
    are_others = [not isinstance(box, _LIST) or len(box) != 4 for box in boxes]
    _refuse(table, are_others, f"`{heading}` is not four numbers", source)
    return table.replacing(heading, {f"{heading}.{n}": cells_of([box[n] for box in boxes]) for n in range(4)})


def _refuse(table: Table, bad: Any, fault: str, source: str) -> None:
    where = table.places()
    refuse_rows(source, np.array(bad, bool), lambda row: f"{where(row)}: {fault}", "Mend or remove these.")
