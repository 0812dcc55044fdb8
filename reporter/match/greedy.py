"""Greedy one-to-one assignment, for all images and criteria at once."""

import numpy as np

from reporter.arrays import Ints, is_run_start


def assign(prediction: Ints, target: Ints, criteria: Ints) -> Ints:
    """The criteria under which each candidate pair matches.

    Pairs come in order of precedence, a prediction's together. Under each of its criteria a pair
    matches unless an earlier pair has matched its prediction or its target. A round settles every
    pair that is the first one open for both, so rounds are as few as the longest chain of conflicts.
    """
    pairs = len(criteria)
    matched = np.zeros(pairs, np.int64)
    prediction = np.cumsum(is_run_start(prediction)) - 1  # renumbered from 0
    # The criteria under which each prediction and each target is already matched.
    prediction_taken = np.zeros(pairs, np.int64)
    target_taken = np.zeros(target.max(initial=0) + 1, np.int64)
    first_pair_of_target = np.empty_like(target_taken)
    pair: Ints = np.arange(pairs)
    while len(pair):
        first_pair_of_target[target] = pairs
        np.minimum.at(first_pair_of_target, target, pair)
        ready = np.flatnonzero(is_run_start(prediction) & (first_pair_of_target.take(target) == pair))
        settled = criteria.take(ready)
        matched[pair.take(ready)] = settled
        prediction_taken[prediction.take(ready)] |= settled
        target_taken[target.take(ready)] |= settled

        criteria = criteria & ~(prediction_taken.take(prediction) | target_taken.take(target))
        still_open = np.flatnonzero(criteria != 0)
        pair, criteria = pair.take(still_open), criteria.take(still_open)
        prediction, target = prediction.take(still_open), target.take(still_open)
    return matched
