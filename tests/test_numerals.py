import math

import pytest

from reporter.numerals import counted, decimal, listed, percent, signed


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        (
            [percent(each) for each in (0, 0.004, 0.58, 0.996, 1, None)],
            ["0%", "<1%", "58%", ">99%", "100%", "n/a"],
        ),
        (
            [decimal(each) for each in (0, 1e-5, 0.9999, 1, 1.0001, math.nan)],
            ["0.000", "<0.001", ">0.999", "1.000", "1.000", "n/a"],
        ),
        ([signed(each) for each in (0, 0.0123, -0.0002, 1e-9)], ["0.000", "+0.012", "-0.0002", "+1e-09"]),
        ([counted(1, "miss", "misses"), counted(1204, "image")], ["1 miss", "1,204 images"]),
        ([listed(list("abc"[:n])) for n in range(4)], ["", "a", "a and b", "a, b and c"]),
    ],
)
def test_numbers_read_true(shown, expected):
    assert shown == expected
