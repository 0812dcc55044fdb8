"""Long columns are worked on a piece at a time, which small test data would never show."""

import numpy as np
import pytest

from reporter import arrays
from reporter.api.diagnosis import diagnosis_of
from reporter.config.settings import Settings
from reporter.match import ranking
from tests.scenes import random_dataset


def numbers(value):
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from numbers(each)
    else:
        yield value


@pytest.mark.parametrize(("seed", "rows"), [(0, 3), (1, 50)])
def test_the_size_of_a_piece_changes_nothing(monkeypatch, seed, rows):
    dataset = random_dataset(seed, images=40, crowds=0.2)
    whole = diagnosis_of(dataset, Settings(name="run"))
    for module in (arrays, ranking):
        monkeypatch.setattr(module, "ROWS_PER_PIECE", rows)
    pieced = diagnosis_of(dataset, Settings(name="run"))
    assert len(dataset.objects) > 2 * rows
    assert list(numbers(pieced.summary)) == pytest.approx(list(numbers(whole.summary)))
    for table in ("objects", "predictions"):
        ours, theirs = (
            getattr(each, table).select_dtypes("number").astype(float) for each in (pieced, whole)
        )
        assert np.allclose(ours, theirs, equal_nan=True)
