import numpy as np
import pytest

from reporter.explain.quantiles import median_of, quantiles_of


@pytest.mark.parametrize("count", [1, 2, 3, 10, 101])
def test_medians_and_quantiles_equal_numpys(count):
    values, shares = np.random.default_rng(count).normal(size=(count, 3)), [0, 0.05, 0.5, 0.9, 1]
    assert median_of(values).tolist() == np.median(values, axis=0).tolist()
    assert median_of(values[:, 0]) == np.median(values[:, 0])
    assert quantiles_of(values[:, 0], shares) == pytest.approx(np.quantile(values[:, 0], shares))
