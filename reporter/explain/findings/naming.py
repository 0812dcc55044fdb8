"""How findings name classes."""

from collections.abc import Sequence

import numpy as np

from reporter.arrays import Ints
from reporter.explain.finding import quoted
from reporter.numerals import some_of

_MOST_IN_A_TITLE = 3


def commonest_first(labels: Ints, least_share: float = 0) -> Ints:
    """The different labels that have at least that share of these."""
    different, count = np.unique(labels, return_counts=True)
    order = np.argsort(-count, kind="stable")
    return different[order[count[order] >= least_share * len(labels)]]


def titled(words: str, names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_IN_A_TITLE} more" if len(names) > _MOST_IN_A_TITLE else ""
    return f"{words}: {', '.join(names[:_MOST_IN_A_TITLE])}{more}" if names else words


def in_a_sentence(names: Sequence[str]) -> str:
    return some_of([quoted(name) for name in names])
