"""Many short lists of numbers as one array."""

from collections.abc import Sequence

import msgspec
import numpy as np

from reporter.arrays import Floats

PACKED_FLOAT = np.dtype([("tag", "u1"), ("value", ">f8")])


def as_rows(lists: Sequence[Sequence[float]], length: int) -> Floats:
    """Each list holds `length` floats, and no int.

    MessagePack spells them as tagged doubles, which NumPy reads in place: five times as quick as np.array.
    """
    if not lists or not length:
        return np.empty((len(lists), length))
    packed = msgspec.msgpack.encode(lists)
    header = len(msgspec.msgpack.encode(lists[0])) - length * PACKED_FLOAT.itemsize
    row = np.dtype([("header", "u1", (header,)), ("numbers", PACKED_FLOAT, (length,))])
    rows = np.frombuffer(packed, row, offset=len(packed) - len(lists) * row.itemsize)
    return rows["numbers"]["value"].astype(float)


def as_padded_rows(lists: Sequence[Sequence[float]], length: int) -> Floats:
    """A list of another length gives a row of NaN."""
    if set(map(len, lists)) != {length}:
        lists = [numbers if len(numbers) == length else (np.nan,) * length for numbers in lists]
    return as_rows(lists, length)
