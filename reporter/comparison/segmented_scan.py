"""Running sums and maxima within each class, for many resamples at once."""

import numpy as np

from reporter.arrays import Floats, Ints, count_up, is_run_start

_DEPTHS = (2, 3, 4, 6, 8)
_CARRY_COST = 3  # in cells: what is carried from column to column goes one element at a time


class SegmentedScan:
    """Lays each class's ranks out in columns of `depth`, with its last repeated to fill the last column.

    NumPy accumulates one element at a time. On arrays of shape (`depth`, columns, resamples), most of
    a running sum or maximum is a few operations on whole rows, which is several times faster.
    """

    def __init__(self, ranks: Ints, label: Ints) -> None:
        classes, start, count = np.unique(label, return_index=True, return_counts=True)
        self.depth = min(_DEPTHS, key=lambda depth: _cost(count, depth))
        columns = -(-count // self.depth)
        self.label = np.repeat(classes, columns)
        """Per column."""
        self.first = np.flatnonzero(is_run_start(self.label))
        """Each class's first column."""
        self._later = np.flatnonzero(~is_run_start(self.label))
        """The other columns. Of thousands of rare classes, most have none."""
        cells = columns * self.depth
        # Each cell's place among its class's ranks.
        place = np.minimum(count_up(cells), np.repeat(count - 1, cells))
        self.in_order = ranks[np.repeat(start, cells) + place]
        self.ranks = self.in_order.reshape(-1, self.depth).T

    def row(self, position: Ints) -> Ints:
        """Where a position of `in_order` lies once the first two axes are flattened."""
        return position % self.depth * len(self.label) + position // self.depth

    def before(self, ends: Floats) -> Floats:
        """Given each column's last value, that of the column before it in its class, else 0."""
        earlier = np.roll(ends, 1, axis=0)
        earlier[self.first] = 0
        return earlier

    def running_sum(self, values: Floats) -> Floats:
        """The running sum within each class, in place."""
        for row in range(1, self.depth):
            values[row] += values[row - 1]
        # What the earlier columns add: first of all classes, then without those before the column's own.
        ends = values[-1, self._later - 1].astype(np.int32)
        sums = np.cumsum(ends, axis=0, dtype=np.int32)
        starts = np.flatnonzero(is_run_start(self.label[self._later]))
        sums -= np.repeat(sums[starts] - ends[starts], np.diff(starts, append=len(sums)), axis=0)
        carried = np.zeros_like(values[0])
        carried[self._later] = sums
        values += carried
        return values

    def maximum_ahead(self, values: Floats) -> Floats:
        """The highest value from 0 to 1 here or later in the class, in place."""
        for row in range(self.depth - 1, 0, -1):
            np.maximum(values[row - 1], values[row], out=values[row - 1])
        # Earlier classes are raised above all later ones, so that no maximum passes from class to class.
        backwards = self._later[::-1]
        lift = (self.label.max(initial=0) - self.label[backwards, None]) * 2.0
        carried = np.zeros_like(values[0])
        carried[backwards - 1] = np.maximum.accumulate(values[0, backwards] + lift, axis=0) - lift
        np.maximum(values, carried, out=values)
        return values


def _cost(count: Ints, depth: int) -> int:
    """Long columns waste cells on rare classes, and short ones have more to carry."""
    columns = int((-(-count // depth)).sum())
    return columns * (depth + 1) + (columns - len(count)) * _CARRY_COST
