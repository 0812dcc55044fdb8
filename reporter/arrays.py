"""Array types, and the few operations on runs of rows that NumPy lacks."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

NONE = -1
"""In an array of row numbers: no row."""
ROWS_PER_PIECE = 32_768


def ratio(numerator: ArrayLike, denominator: ArrayLike) -> Floats:
    """NaN where the denominator is 0. NaN means undefined everywhere, and is written as null."""
    with np.errstate(divide="ignore", invalid="ignore"):
        quotient: Floats = np.where(np.equal(denominator, 0), np.nan, np.divide(numerator, denominator))
    return quotient


def mean_of_defined(values: Floats) -> float:
    defined = values[~np.isnan(values)]
    return float(defined.mean()) if len(defined) else np.nan


def medians_by(group: Ints, values: Floats, groups: int) -> Floats:
    """NaN for a group without values."""
    ordered = np.append(values[np.lexsort((values, group))], np.nan)
    counts = np.bincount(group, minlength=groups)
    first = starts_of(counts)[:-1]
    return np.where(
        counts > 0, (ordered[first + (counts - 1) // 2] + ordered[first + counts // 2]) / 2, np.nan
    )


def starts_of(counts: Ints) -> Ints:
    """Where each run begins, given the runs' lengths, and then where the last one ends."""
    return np.concatenate([[0], np.cumsum(counts)])


def is_run_start(keys: NDArray[Any]) -> Bools:
    """Marks the first of each run of equal keys."""
    first = np.ones(len(keys), bool)
    first[1:] = keys[1:] != keys[:-1]
    return first


def distinct(keys: Ints) -> Ints:
    """As `np.unique`, which hashes where a sort is several times as quick, and imports `numpy.ma`."""
    ordered = np.sort(keys)
    return ordered.compress(is_run_start(ordered))


def without_repeats(*parts: Ints) -> Ints:
    """The rows of all parts, each where it first occurs."""
    rows = np.concatenate(parts)
    return rows[np.sort(np.unique(rows, return_index=True)[1])]


def highest_first(rows: Ints, values: NDArray[Any]) -> Ints:
    """These rows of `values`. Equal ones keep their order."""
    return rows[np.argsort(-values[rows], kind="stable")]


def highest_of_each(groups: Ints, values: Floats) -> Ints:
    """By group, the first row that has its highest value, from 0 to 1."""
    order = descending_order(groups, values)
    return order[is_run_start(groups[order])]


def count_up(counts: Ints) -> Ints:
    """0, 1, ... within each run, given the runs' lengths."""
    starts = starts_of(counts)
    return np.arange(starts[-1]) - np.repeat(starts[:-1], counts)


def occurrences(keys: Ints, among: Ints) -> Ints:
    """How often each key occurs in `among`."""
    ordered = np.sort(among)
    return np.searchsorted(ordered, keys, side="right") - np.searchsorted(ordered, keys)


def stable_order(keys: Ints) -> Ints:
    """A stable argsort of keys from 0 to 2**31.

    It sorts each key with its row number in the low bits: 9 ms for 1.5 million rows, against argsort's 74.
    """
    packed = _with_row_numbers(lambda piece: keys[piece].astype(np.int64) << 32, len(keys))
    packed &= 0xFFFFFFFF
    return packed


def descending_order(groups: Ints, values: Floats) -> Ints:
    """Rows by group, then by falling value from 0 to 1, then in their own order.

    It sorts group, value and row number as one integer: 24 ms for 1.5 million rows, against lexsort's 161.
    """
    row_bits = len(values).bit_length()
    value_bits = min(52, 62 - row_bits - int(groups.max(initial=0)).bit_length())

    def key(piece: slice) -> Ints:
        step = ((1 - values[piece]) * ((1 << value_bits) - 1)).astype(np.int64)
        return (groups[piece].astype(np.int64) << value_bits | step) << row_bits

    packed = _with_row_numbers(key, len(values))
    row_mask = (1 << row_bits) - 1

    def is_misplaced(piece: slice) -> Bools:
        """Per pair of neighbours. Values too close for the packed key are rare."""
        keys = packed[piece.start : piece.stop + 1]
        ordered = values.take(keys & row_mask)
        return (ordered[1:] > ordered[:-1]) & ~is_run_start(keys >> row_bits)[1:]

    # Sort again every run of rows that share such a key.
    keys = distinct(packed[:-1][in_pieces(is_misplaced, max(len(values) - 1, 0))] & ~row_mask)
    first = np.searchsorted(packed, keys)
    lengths = np.searchsorted(packed, keys | row_mask, side="right") - first
    rows = np.repeat(first, lengths) + count_up(lengths)
    order = np.bitwise_and(packed, row_mask, out=packed)
    order[rows] = order[rows[np.lexsort((-values[order[rows]], np.repeat(keys, lengths)))]]
    return order


def _with_row_numbers(key: Callable[[slice], Ints], rows: int) -> Ints:
    """The keys, sorted, with each one's row in the low bits that they leave free."""
    packed = in_pieces(lambda piece: key(piece) | np.arange(*piece.indices(rows)), rows)
    packed.sort()
    return packed


def pieces(rows: int, size: int | None = None) -> list[slice]:
    """At least one. Work on a piece stays in the processor's cache, and takes no new memory."""
    size = size or ROWS_PER_PIECE
    return [slice(start, start + size) for start in range(0, max(rows, 1), size)]


def in_pieces(work: Callable[[slice], NDArray[Any]], rows: int, size: int | None = None) -> NDArray[Any]:
    """What `work` gives for all rows, along its last axis."""
    first, *later = pieces(rows, size)
    start = work(first)
    whole = np.empty((*start.shape[:-1], rows), start.dtype)
    whole[..., first] = start
    for piece in later:
        whole[..., piece] = work(piece)
    return whole


def reuse_freed_memory() -> None:
    """Saves about 8% of the CPU time to read and analyse a run of COCO's size, by halving its page faults.

    glibc hands large blocks back to the system at once, until it has seen a block of their size freed.
    """
    np.empty(32_000_000, np.uint8)  # just under the largest size that it adapts to; never touched
