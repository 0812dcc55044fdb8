"""The model of how many errors to expect."""

import numpy as np
import pytest

from reporter.explain.causes import regression, tables
from reporter.explain.causes.candidates import Candidates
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


def test_a_table_measures_a_slice_against_the_rest_of_each_stratum():
    first_bin = Candidates(None, (), np.arange(2), 2, starts=np.array([0]), stops=np.array([1]))
    # By stratum and bin. The first stratum fails more throughout, the second only in the slice.
    variance, excess = [[6.0, 2], [2, 2]], [[3.0, 1], [4, 0]]
    table = np.array([variance, variance, variance, excess])[:, None]
    inside, whole = tables._against_the_rest(first_bin, table)
    assert inside.ravel() == pytest.approx([8, 8, 6 * 2 / 8 + 2 * 2 / 4, 0 + 2])
    assert whole.ravel().tolist() == [12, 12, 12, 8]
