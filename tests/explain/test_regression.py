"""The model of how many errors to expect."""

import numpy as np
import pytest

from reporter.explain.causes import regression
from reporter.explain.causes.regression import Outcome, fit_strata


@pytest.mark.parametrize("binary", [True, False])
def test_fitting_cells_of_like_rows_equals_fitting_each_row(monkeypatch, binary):
    rng = np.random.default_rng(0)
    stratum, first, second = (rng.integers(0, levels, 2000) for levels in (5, 7, 3))
    errors = (rng.random(2000) < 0.1 + 0.05 * first + 0.1 * second).astype(float)

    def fitted():
        return fit_strata(Outcome(errors, binary, stratum)).adding([first.astype(np.int8)]).adding([second])

    by_cell = fitted()
    monkeypatch.setattr(regression, "_MOST_COMBINATIONS_PER_ROW", 0)
    by_row = fitted()
    assert (len(by_cell.odds), len(by_row.odds)) == (5 * 7 * 3, 2000)
    assert by_cell.expected == pytest.approx(by_row.expected)
    assert by_cell.expected_without(0) == pytest.approx(by_row.expected_without(0))
    assert np.bincount(second, by_cell.expected) == pytest.approx(np.bincount(second, errors), rel=0.02)
