"""The slices to try. Each is a set of one condition's bins, so a table of sums scores them all at once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np

from reporter.arrays import Bools, Floats, Ints, distinct
from reporter.explain.conditions.condition import Condition, bin_of, round_quantiles

Ranges = Sequence[tuple[int, int]]
"""Of bins: each from its start up to, not including, its stop."""

_LARGEST_REGION = 0.5
_SHORTEST_WINDOW, _LONGEST_WINDOW_SHARE = 5, 0.6


@dataclass(frozen=True)
class Candidates:
    """Slice `i` holds the rows whose bin is from `starts[i]` up to, not including, `stops[i]`."""

    condition: Condition | None
    """None for stretches of frames, whose bins are places in time."""
    edges: Sequence[float]
    """For a measured condition, bin 0 is unknown, bin 1 lies under the first edge, and so on."""
    bin: Ints
    bins: int
    starts: Ints
    stops: Ints
    unions: Bools | None = None
    """Shape (slices, bins), for slices that are no single range. It then replaces `starts` and `stops`."""

    def __len__(self) -> int:
        return len(self.starts if self.unions is None else self.unions)

    @property
    def kind(self) -> str:
        return self.condition.kind if self.condition else "temporal"

    @property
    def subject(self) -> str:
        """Conditions with one subject measure one thing, and give one finding."""
        return self.condition.key if self.condition and self.condition.stands_alone else self.kind

    @cached_property
    def is_ordered(self) -> bool:
        """Whether it measures a quantity."""
        return bool(self.condition and not self.condition.is_named and not self.condition.grid)

    def ranges(self, index: int) -> Ranges:
        if self.unions is None:
            return [(int(self.starts[index]), int(self.stops[index]))]
        return [(start, start + 1) for start in np.flatnonzero(self.unions[index]).tolist()]

    def members(self, ranges: Ranges) -> Bools:
        chosen = np.zeros(self.bins, bool)
        for start, stop in ranges:
            chosen[start:stop] = True
        return chosen.take(self.bin)

    def only(self, slices: Bools) -> "Candidates":
        if self.unions is None:
            return replace(self, starts=self.starts[slices], stops=self.stops[slices])
        return replace(self, unions=self.unions[slices])

    def worst_together(self, badness: Floats) -> "Candidates":
        """For named values: the worst two, the worst three and so on, given each bin's badness."""
        worst_first = self.starts[np.argsort(-badness[self.starts], kind="stable")]
        unions = np.zeros((len(worst_first), self.bins), bool)
        unions[:, worst_first] = np.tri(len(worst_first), dtype=bool)
        return replace(self, unions=unions[1:])

    def sums(self, table: Floats) -> Floats:
        """From sums by bin along the last axis to sums by slice."""
        if self.unions is not None:
            # Row by row, since one large product wakes BLAS's threads, which then spin on the other cores.
            return np.asarray(table[..., None, :] @ self.unions.T.astype(float))[..., 0, :]
        running = np.zeros((*table.shape[:-1], self.bins + 1))
        np.cumsum(table, axis=-1, out=running[..., 1:])
        return running[..., self.stops] - running[..., self.starts]

    def of_rows(self, rows: Ints) -> "Candidates":
        return replace(self, bin=self.bin.take(rows))


def condition_candidates(condition: Condition) -> Candidates:
    """With a bin for each of the condition's own values."""
    if condition.grid:
        return _region_candidates(condition)
    if condition.is_named:
        starts = np.arange(1, len(condition.names) + 1)
        return Candidates(
            condition, (), condition.slice_of(condition.values) + 1, len(starts) + 1, starts, starts + 1
        )
    edges = condition.edges or round_quantiles(condition.values)
    bins = len(edges) + 2
    splits = list(enumerate(edges, 2))
    below = [(1, split) for split, edge in splits if condition.low and edge <= condition.low_until]
    above = [(split, bins) for split, edge in splits if condition.high and edge >= condition.high_from]
    starts, stops = np.array(below + above, int).reshape(-1, 2).T
    return Candidates(condition, edges, bin_of(condition.values, edges) + 1, bins, starts, stops)


def _region_candidates(condition: Condition) -> Candidates:
    """Every rectangle of the grid, up to half of the frame."""
    lines, none = np.array(condition.grid), np.empty(0, int)
    first, last = np.array(list(combinations(range(len(lines)), 2))).T
    cells, lengths = np.arange(len(lines) - 1), lines[last] - lines[first]
    spans = (cells >= first[:, None]) & (cells < last[:, None])
    down, across = np.nonzero(np.outer(lengths, lengths) <= _LARGEST_REGION)
    regions = (spans[down, :, None] & spans[across, None, :]).reshape(len(down), -1)
    unions = np.pad(regions, ((0, 0), (1, 0)))  # bin 0 is unknown
    return Candidates(
        condition, (), condition.slice_of(condition.values) + 1, unions.shape[1], none, none, unions
    )


def window_candidates(place: Ints, sequence: Ints) -> Candidates:
    """Given each image's place in time and the sequence at each place. No window spans two sequences."""
    lengths, length = np.bincount(sequence)[sequence], float(_SHORTEST_WINDOW)
    starts, stops = [np.empty(0, int)], [np.empty(0, int)]
    while (size := round(length)) <= _LONGEST_WINDOW_SHARE * lengths.max():
        first = np.arange(0, len(place) - size + 1, max(2, size // 4))
        first = first[
            (sequence[first] == sequence[first + size - 1]) & (size <= _LONGEST_WINDOW_SHARE * lengths[first])
        ]
        starts.append(first)
        stops.append(first + size)
        length *= 2**0.5
    return Candidates(None, (), place, len(place), np.concatenate(starts), np.concatenate(stops))


def windows_near(windows: Candidates, start: int, stop: int, sequence: Ints) -> Candidates:
    """Finer steps around one window, to find where it really begins and ends."""
    reach = (stop - start) // 3 + 2
    shifts = distinct(np.linspace(-reach, reach, 61).round().astype(int))
    first, last = np.searchsorted(sequence, [sequence[start], sequence[start] + 1])
    starts, stops = (grid.ravel().clip(first, last) for grid in np.meshgrid(start + shifts, stop + shifts))
    long_enough = stops - starts >= _SHORTEST_WINDOW
    return replace(windows, starts=starts[long_enough], stops=stops[long_enough])
