"""The order in which predictions are matched and AP is summed."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reporter.arrays import ROWS_PER_PIECE, Bools, Ints, descending_order, in_pieces, is_run_start, starts_of
from reporter.data.dataset import Predictions


@dataclass(frozen=True)
class Ranking:
    """Predictions by class, then falling confidence, then image, then file order."""

    order: Ints
    """The prediction at each rank."""
    rank: Ints
    """The rank of each prediction."""
    class_starts: Ints
    """The first rank of each class, and then the number of predictions."""
    place: Ints
    """By rank: how many predictions of the same image and class come earlier."""

    def by_rank(self, work: Callable[..., NDArray[Any]], *columns: NDArray[Any]) -> NDArray[Any]:
        """What `work` makes of these columns of the predictions, in the order of their ranks."""
        order = self.order
        return in_pieces(lambda piece: work(*(each.take(order[piece]) for each in columns)), len(order))

    def first_rank(self, label: Ints, is_earlier: Callable[[Ints], Bools]) -> Ints:
        """Where newcomers to these classes fall, by bisection.

        Given a ranked prediction for each newcomer, `is_earlier` tells which stay ahead of theirs.
        """
        low, high = self.class_starts[label], self.class_starts[label + 1]
        while (searching := low < high).any():
            middle = (low + high) // 2
            earlier = is_earlier(self.order.take(middle, mode="clip"))
            low, high = np.where(searching & earlier, middle + 1, low), np.where(earlier, high, middle)
        return low


def rank_predictions(predictions: Predictions, classes: int) -> Ranking:
    order = descending_order(predictions.label, predictions.confidence)
    rank = np.empty(len(order), np.int32)
    rank[order] = np.arange(len(order), dtype=np.int32)
    place = np.empty_like(rank)
    # Whole images at a time. The predictions' own rows are grouped by image.
    edges = np.searchsorted(predictions.image, predictions.image[::ROWS_PER_PIECE])
    for start, stop in pairwise([*edges, len(order)]):
        image = np.cumsum(is_run_start(predictions.image[start:stop]))  # renumbered, to fit beside the rank
        packed = np.sort((image * classes + predictions.label[start:stop]) << 31 | rank[start:stop])
        rows = np.arange(stop - start)
        place[packed & 2**31 - 1] = rows - np.maximum.accumulate(rows * is_run_start(packed >> 31))
    counts = np.bincount(predictions.label, minlength=classes)
    return Ranking(order, rank, starts_of(counts), place)
