import numpy as np
import pytest
from scipy.cluster.hierarchy import fclusterdata

from reporter.explain.error_patterns.linkage import average_linkage


@pytest.mark.parametrize("seed", range(10))
def test_the_groups_are_scipys(seed):
    rng = np.random.default_rng(seed)
    points = rng.normal(0, 0.3 + seed / 15, (120, 5))[rng.integers(0, 120, 200)]  # with exact copies
    _, first, theirs = np.unique(
        fclusterdata(points, 1.0, "distance", method="average"), return_index=True, return_inverse=True
    )
    assert 1 < len(first) < 100
    assert average_linkage(points, 1.0).tolist() == first[theirs].tolist()
