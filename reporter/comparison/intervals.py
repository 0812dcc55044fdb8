"""From resampled changes, of shape (rows, resamples), to intervals and to the rows that really changed.

`units` is the number of independent images or stretches behind each row, or 0 for too few.
"""

import numpy as np
from scipy.special import ndtr, ndtri, stdtr, stdtrit

from reporter.arrays import Floats, Ints, ratio

LEVEL = 0.95
_ROUNDING = 1e-6  # resampled numbers are single precision: a smaller change is none


def sample_changes(old: Floats, new: Floats) -> Floats:
    deltas = new - old
    deltas[np.abs(deltas) < _ROUNDING] = 0
    return deltas


def bias(samples: Floats, measured: Floats) -> Floats:
    """How far each row's resamples lie above what was measured, on average.

    A resample that has a rare class's object often lacks its false alarm, but never its miss. So in a mean
    over many rare classes, false alarms cost less than they really do.
    """
    return sample_changes(measured, defined_mean(samples, axis=1))


def defined_mean(values: Floats, axis: int) -> Floats:
    is_defined = ~np.isnan(values)
    return ratio(values.sum(axis, float, where=is_defined), np.count_nonzero(is_defined, axis))


def interval(samples: Floats, units: Ints) -> tuple[Floats, Floats]:
    """Percentile intervals, widened as by Student's t, since few units make them too narrow."""
    count = np.maximum(units, 2)
    # The share of resamples left out at each end: 2.5% with many units, less with few.
    tail = ndtr(stdtrit(count - 1, (1 - LEVEL) / 2) * np.sqrt(count / (count - 1)))
    # NaN sorts last, so each row's defined values come first.
    ordered, defined = np.sort(samples, axis=1), (~np.isnan(samples)).sum(axis=1)
    low = np.maximum((tail * (defined + 1)).astype(int) - 1, 0)
    rows, has_interval = np.arange(len(samples)), (units > 0) & (defined > 0)
    return (
        np.where(has_interval, ordered[rows, low], np.nan).astype(float),
        np.where(has_interval, ordered[rows, defined - 1 - low], np.nan).astype(float),
    )


def standing_out(change: Floats, samples: Floats, units: Ints, level: float = LEVEL) -> Floats:
    """Each change in standard errors if it passes with all rows allowed for, else 0.

    It must exceed what the largest of all rows' deviations stays under in `level` of the resamples.
    """
    score, rows = np.zeros(len(change)), np.flatnonzero((units > 0) & ~np.isnan(change))
    squares = samples[rows]  # of the deviations; changed in place, as there may be thousands of rows
    squares -= change[rows, None]
    squares **= 2
    # Each row's standard error, over the resamples in which it is defined.
    error = np.maximum(np.nan_to_num(np.sqrt(defined_mean(squares, axis=1)), nan=np.inf), 1e-6)
    squares /= error[:, None] ** 2
    largest = np.sqrt(np.fmax.reduce(squares, axis=0, initial=0))
    size, count = np.abs(change[rows]) / error, units[rows]
    # A standard error from few units is itself uncertain: take the normal score that is as rare as Student's.
    as_normal = -ndtri(stdtr(count - 1, -size * np.sqrt((count - 1) / count)))
    passes = as_normal > max(np.quantile(largest, level), ndtri((1 + level) / 2))
    score[rows] = passes * np.sign(change[rows]) * size
    return score
