"""Whether a handful of images or tracks hold most of the errors."""

import numpy as np

from reporter.arrays import Ints

_MOST_GROUPS = 10
_FEWEST_ERRORS = 20
_LEAST_SHARE = 0.4
_LEAST_RATIO = 3


def few_with_most_errors(errors: Ints, exposure: Ints, largest_share: float) -> Ints:
    """The groups, worst first, that hold much of all errors at several times the others' rate. Often none.

    `exposure` is how much each group has to get wrong. They are at most `largest_share` of the groups.
    """
    total, most = errors.sum(), min(_MOST_GROUPS, int(largest_share * np.count_nonzero(exposure)))
    # The usual rate is that of the groups which are no worse than all together.
    is_usual = errors * exposure.sum() <= total * exposure
    excess = errors - exposure * errors[is_usual].sum() / max(1, exposure[is_usual].sum())
    worst: Ints = np.argsort(-excess, kind="stable")[:most]
    # A group with a sliver of the worst one's excess does not belong with it.
    worst = worst[excess[worst] > excess.max(initial=0) / 5]
    are_most = errors[worst].sum() >= max(_FEWEST_ERRORS, _LEAST_SHARE * total)
    named: Ints = worst if are_most and stand_out(errors, exposure, worst) else worst[:0]
    return named


def stand_out(errors: Ints, exposure: Ints, groups: Ints) -> bool:
    """Whether these groups have errors at several times the others' rate."""
    held, exposed = errors[groups].sum(), exposure[groups].sum()
    return bool(held * (exposure.sum() - exposed) >= _LEAST_RATIO * (errors.sum() - held) * exposed)


def excess_share(errors: Ints, exposure: Ints, worst: Ints) -> float:
    """The share of these groups' errors that they would not have at the other groups' rate."""
    held, exposed = errors[worst].sum(), exposure[worst].sum()
    usual = (errors.sum() - held) / (exposure.sum() - exposed)
    return float(1 - usual * exposed / held)
