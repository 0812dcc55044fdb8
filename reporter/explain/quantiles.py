"""Medians and quantiles of values without NaN. NumPy's import `numpy.ma`, which costs a diagnosis 8 ms."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from reporter.arrays import Floats, Ints


def median_of(values: Floats) -> Any:
    """Down the first axis."""
    count = len(values)
    return np.sort(values, axis=0)[(count - 1) // 2 : count // 2 + 1].mean(axis=0)


def quantiles_of(values: Floats | Ints, shares: ArrayLike) -> Any:
    return np.interp(np.multiply(shares, len(values) - 1), np.arange(len(values)), np.sort(values))
