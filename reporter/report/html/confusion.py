"""The confusion matrix at a size that can be read, and the pairs of classes that are confused most."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reporter.arrays import Bools, Ints
from reporter.measure.confusion import Confusion

_MOST_IN_FULL = 20
"""Classes. With more, the matrix keeps the most confused and merges the others."""
_KEPT = 12
_MOST_FOR_A_MATRIX = 200


@dataclass(frozen=True)
class Cell:
    key: str
    true_name: str
    predicted_name: str
    true: Bools
    predicted: Bools
    """Which labels it stands for. The last is the background."""
    kind: str
    """found, confused, missed, stray, or mixed where merged classes meet themselves."""
    count: int
    share: float
    """Of its row; for the background's, of its column."""

    @property
    def title(self) -> str:
        return {
            "found": f"{self.true_name}, found",
            "confused": f"{self.true_name}, taken for {self.predicted_name}",
            "missed": f"{self.true_name}, missed",
            "stray": f"{self.predicted_name}, predicted where no such label is free",
            "mixed": "Other classes, found or taken for one another",
        }[self.kind]


@dataclass(frozen=True)
class Matrix:
    names: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    merged: int
    """How many classes share the row before the background's."""


def confused_pairs(confusion: Confusion, classes: Sequence[str], objects: Ints, most: int) -> list[Cell]:
    labels = np.arange(len(classes) + 1)
    pairs: list[Cell] = []
    for index in np.flatnonzero(_between_classes(confusion, len(classes)))[:most]:
        true, predicted = confusion.true[index], confusion.predicted[index]
        count = int(confusion.count[index])
        names, masks = (classes[true], classes[predicted]), (labels == true, labels == predicted)
        pairs.append(Cell(f"pair-{len(pairs)}", *names, *masks, "confused", count, count / objects[true]))
    return pairs


def confusion_matrix(confusion: Confusion, classes: Sequence[str]) -> Matrix | None:
    """None with no box to count, or with so many classes that a corner of the matrix would tell little."""
    background = len(classes)
    present = np.setdiff1d(np.concatenate([confusion.true, confusion.predicted]), [background])
    if not 0 < len(present) <= _MOST_FOR_A_MATRIX:
        return None
    kept = present if len(present) <= _MOST_IN_FULL else _most_confused(confusion, background)
    merged = len(present) - len(kept)
    names = [*(classes[label] for label in kept), *(["other classes"] if merged else []), "background"]
    # Each label's row and column. Those not kept share the one before the background's.
    place = np.full(background + 1, len(kept))
    place[kept], place[background] = np.arange(len(kept)), len(names) - 1
    counts = np.zeros((len(names), len(names)), int)
    np.add.at(counts, (place[confusion.true], place[confusion.predicted]), confusion.count)

    def cell(row: int, column: int) -> Cell:
        last, count = len(names) - 1, int(counts[row, column])
        if row == last:
            kind = "stray"
        elif row == column:
            kind = "found" if row < len(kept) else "mixed"
        else:
            kind = "missed" if column == last else "confused"
        total = counts[:, column].sum() if row == last else counts[row].sum()
        key, masks = f"cell-{row}-{column}", (place == row, place == column)
        return Cell(key, names[row], names[column], *masks, kind, count, count / max(1, total))

    places = range(len(names))
    return Matrix(names, [[cell(row, column) for column in places] for row in places], merged)


def _between_classes(confusion: Confusion, background: int) -> Bools:
    true, predicted = confusion.true, confusion.predicted
    between: Bools = (true != predicted) & (true != background) & (predicted != background)
    return between


def _most_confused(confusion: Confusion, background: int) -> Ints:
    """Both classes of the largest pairs, side by side; then those of the largest other cells."""
    order = np.argsort(~_between_classes(confusion, background), kind="stable")
    labels = np.column_stack([confusion.true[order], confusion.predicted[order]]).ravel()
    return np.array(list(dict.fromkeys(labels[labels != background].tolist()))[:_KEPT])
