"""The order in which predictions are matched and AP is summed."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reporter.arrays import Ints, descending_order, in_pieces, is_run_start, stable_order, starts_of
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


def rank_predictions(predictions: Predictions, classes: int) -> Ranking:
    order = descending_order(predictions.label, predictions.confidence)
    rows = np.arange(len(order), dtype=np.int32)
    rank, place = np.empty_like(rows), np.empty_like(rows)
    rank[order] = rows
    counts = np.bincount(predictions.label, minlength=classes)

    # The ranks by image, then class, then confidence. The predictions' own rows are grouped by image
    # too, so `predictions.image` tells where each image starts.
    by_image = stable_order(predictions.image.take(order))
    label = np.repeat(np.arange(classes, dtype=np.int32), counts).take(by_image)
    starts_group = is_run_start(predictions.image) | is_run_start(label)
    group_start = rows * starts_group
    rows -= np.maximum.accumulate(group_start, out=group_start)
    place[by_image] = rows
    return Ranking(order, rank, starts_of(counts), place)
