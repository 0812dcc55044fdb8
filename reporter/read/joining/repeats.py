"""Rows that repeat an earlier one exactly. The format says whether they count."""

import math

import numpy as np

from reporter.arrays import Bools, Floats, Ints, in_pieces
from reporter.numerals import counted
from reporter.read.annotations import Annotations, Role


def with_repeats_settled(annotations: Annotations, role: Role) -> Annotations:
    if not len(repeats := _repeated_rows(annotations)):
        return annotations
    cause = (
        "Predicting twice into one folder does this, as `save_txt` appends"
        if role is Role.PREDICTIONS and annotations.drops_repeats
        else "Merging files or exporting twice does this"
    )
    rule = "Each counts once" if annotations.drops_repeats else "They all count, as in pycocotools"
    annotations = annotations.warning(
        f"The {role.noun} hold {counted(len(repeats), 'exact duplicate')}, repeated from an earlier row "
        f"(first: {annotations.where(int(repeats[0]))}). {cause}. {rule}."
    )
    if not annotations.drops_repeats:
        return annotations
    return annotations.take(np.delete(np.arange(len(annotations)), repeats))


def _repeated_rows(annotations: Annotations) -> Ints:
    """The rows that equal an earlier one, ascending."""

    def hashes_of(rows: slice) -> Floats:
        hashes = annotations.xywh[rows, 0] * np.pi
        for column in (annotations.image, annotations.xywh[:, 3], annotations.label, annotations.confidence):
            if column is not None:
                hashes += column[rows]
                hashes *= math.e / 3
        return hashes

    # Equal rows have equal hashes, and one sort of hashes rules out nearly all others.
    ordered = in_pieces(hashes_of, len(annotations))
    ordered.sort()
    shared = ordered[1:][ordered[1:] == ordered[:-1]]
    if not len(shared):
        return np.empty(0, int)

    def is_shared(rows: slice) -> Bools:
        hashes = hashes_of(rows)
        is_equal: Bools = shared.take(np.searchsorted(shared, hashes), mode="clip") == hashes
        return is_equal

    candidates = np.flatnonzero(in_pieces(is_shared, len(annotations)))

    # Sorted by every column, a repeat comes straight after the row that it repeats.
    columns = [
        annotations.image,
        annotations.label,
        *annotations.xywh.T,
        annotations.confidence,
        annotations.track,
    ]
    table = np.array([column[candidates] for column in columns if column is not None])
    order = np.lexsort(table)
    table, candidates = table[:, order], candidates[order]
    equals_previous = (table[:, 1:] == table[:, :-1]).all(axis=0)
    repeats, originals = candidates[1:][equals_previous], candidates[:-1][equals_previous]
    if (shapes := annotations.shapes) is not None:  # different shapes can share an envelope
        repeats = repeats[shapes.are_same(repeats, originals)]
    return np.sort(repeats)
