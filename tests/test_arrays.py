import numpy as np
import pytest

from reporter import arrays
from reporter.arrays import descending_order, stable_order


@pytest.mark.parametrize("seed", range(5))
def test_packed_sorts_equal_lexsort_even_for_values_one_bit_apart(monkeypatch, seed):
    monkeypatch.setattr(arrays, "ROWS_PER_PIECE", 1 + 7**seed)
    rng = np.random.default_rng(seed)
    groups = rng.integers(0, 4, 3000) * 1000
    values = rng.choice([0, 0.001, 0.5, 1 - 1e-15], 3000) + rng.integers(0, 3, 3000) * 2.0**-52
    assert (descending_order(groups, values) == np.lexsort((-values, groups))).all()
    assert (stable_order(groups) == np.argsort(groups, kind="stable")).all()
