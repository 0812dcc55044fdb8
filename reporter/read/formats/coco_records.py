"""COCO's records, from a JSON list to packed columns, a batch at a time.

This imports nothing of the package, nor NumPy, so that `read/ahead.py` can start it as a script in a moment:

    python coco_records.py PATH START

writes the pickled columns of a result list's records, from the one that begins at byte START.
"""

import math
import pickle
import re
import struct
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, count
from typing import Any, TypeVar

import msgspec

PIECE = 131_072  # decoding 200,000 predictions in such pieces takes half the CPU time of one call
NEXT_RECORD = re.compile(rb"\}\s*,\s*(?=\{)")
INTEGERS = {"image": "i", "label": "i", "crowd": "?", "ignore": "?"}
"""These columns are packed as `struct` does. The others are MessagePack, which is four times as quick."""
_START_BYTES = 65_536  # as much as `Source.start` holds
_DELIVERED = ("images", "classes", "class_names", "packed")
_FLOAT_BYTES = 9  # MessagePack gives every float one size, so NumPy can read a list of them in place
_BOX_BYTES = 1 + 4 * _FLOAT_BYTES


class _Bbox(msgspec.Struct, array_like=True, forbid_unknown_fields=True, gc=False):
    """The defaults let `[]` through, which some writers give an image without objects."""

    first: float = math.nan
    second: float = math.nan
    third: float = math.nan
    fourth: float = math.nan


_EMPTY_BBOX = _Bbox()


class Box(msgspec.Struct, gc=False):
    image_id: int | str
    category_id: int | str
    bbox: _Bbox | None
    score: float = math.nan


class Result(Box, gc=False):
    file_name: str | None = None
    category_name: str | None = None


class Annotation(Box, gc=False):
    area: float | None = None
    iscrowd: bool | float | None = None
    ignore: bool | float | None = None


Record = TypeVar("Record", bound=Box)


def batches(pieces: Iterable[bytes], kind: type[Record]) -> Iterator[list[Record]]:
    """The records of one JSON list, whose text comes in pieces."""
    decoder = msgspec.json.Decoder(list[kind], strict=False)  # type: ignore[valid-type]
    pending, wait_for = bytearray(), 0
    for piece in pieces:
        pending += piece
        if len(pending) < wait_for:
            continue
        wait_for = 2 * len(pending)  # if this try fails, so that the work stays linear
        # Decode up to a boundary between records near the end, and keep the rest for the next batch.
        if boundary := NEXT_RECORD.search(pending, max(len(pending) - PIECE // 16, 0)):
            end, resume = boundary.start() + 1, boundary.end()
            try:
                records = decoder.decode(pending[:end] + b"]")
            except msgspec.DecodeError as error:
                if "truncated" in str(error):  # the boundary fell inside a record
                    continue
                raise
            pending[:resume], wait_for = b"[", 0
            yield records
    yield decoder.decode(pending)


class Columns:
    """Gathers batches of records. Images and classes are numbered as they first occur."""

    def __init__(self, start: bytes) -> None:
        """`start` is the text of the first records. It decides for all, wherever the batches end."""
        self._has_file_names, self._has_class_names = b'"file_name"' in start, b'"category_name"' in start
        self.images: dict[Any, int] = defaultdict(count().__next__)
        self.classes: dict[int | str, int] = defaultdict(count().__next__)
        self.class_names: dict[int | str, str] = {}
        self.packed: dict[str, bytearray] = defaultdict(bytearray)

    def add_results(self, records: Sequence[Result]) -> None:
        known = self.images
        if self._has_file_names:
            self._add_records(records, [known[record.image_id, record.file_name] for record in records])
        else:
            self._add_records(records, [known[record.image_id] for record in records])
        if self._has_class_names:
            self.class_names |= {
                each.category_id: each.category_name for each in records if each.category_name
            }

    def add_annotations(self, records: Sequence[Annotation]) -> None:
        known = self.images
        self._add_records(records, [known[record.image_id] for record in records])
        self._add_floats("area", [math.nan if record.area is None else record.area for record in records])
        self._add_integers("crowd", [record.iscrowd for record in records])
        self._add_integers("ignore", [record.ignore for record in records])

    def add_shapes(self, records: Sequence[Box]) -> None:
        self._add_floats("bbox", [record.bbox or _EMPTY_BBOX for record in records], _BOX_BYTES)

    def _add_records(self, records: Sequence[Box], images: list[int]) -> None:
        classes = self.classes
        self.add_shapes(records)
        self._add_integers("image", images)
        self._add_integers("label", [classes[record.category_id] for record in records])
        self._add_floats("score", [record.score for record in records])

    def _add_integers(self, name: str, values: list[Any]) -> None:
        self.packed[name] += struct.Struct(f"{len(values)}{INTEGERS[name]}").pack(*values)

    def _add_floats(self, name: str, values: list[Any], size: int = _FLOAT_BYTES) -> None:
        packed = msgspec.msgpack.encode(values)
        header = len(packed) - len(values) * size
        self.packed[name] += memoryview(packed)[header:]


def _write_results(path: str, start: int) -> None:
    with open(path, "rb") as file:  # noqa: PTH123 (pathlib is slow to import)
        columns = Columns(file.read(_START_BYTES))
        file.seek(start)
        for records in batches(chain([b"["], iter(partial(file.read, PIECE), b"")), Result):
            columns.add_results(records)
    delivered = {name: dict(getattr(columns, name)) for name in _DELIVERED}
    pickle.dump(delivered, sys.stdout.buffer, pickle.HIGHEST_PROTOCOL)  # the others copy a bytearray
    sys.stdout.flush()


if __name__ == "__main__":
    _write_results(sys.argv[1], int(sys.argv[2]))
