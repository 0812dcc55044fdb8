"""Evaluated images that the model has seen in training."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from reporter.arrays import Bools
from reporter.audit.twins import Twins, label_boxes, of_same_source, twins_of
from reporter.data.dataset import Dataset, Images
from reporter.workers import Workers

if TYPE_CHECKING:
    from reporter.pictures.encode import Picture


@dataclass(frozen=True)
class Leaks:
    twins: Twins
    """A row per leaked image, with its closest twin among `photos`."""
    photos: Images
    """The training split's."""
    checked: int
    """How many of those could be read."""


def find_leaks(dataset: Dataset, thumbnails: "Picture", photos: Images, workers: Workers) -> Leaks:
    from reporter.pictures.twins.search import pairs_among  # brings OpenCV

    step, hinted = "Reading training photos", of_same_source(dataset.images.names, photos.names)
    pairs, read = pairs_among(thumbnails, label_boxes(dataset), photos, hinted, workers, step)
    twins = twins_of(pairs, dataset, photos.names).closest()
    return Leaks(twins.take(~_only_share_the_folder(dataset, photos)[twins.image]), photos, int(read.sum()))


def _only_share_the_folder(dataset: Dataset, photos: Images) -> Bools:
    """Where both splits lie in one folder, training photos join the images, with no label or prediction."""
    root, other_root = dataset.images.root, photos.root
    trained = set(photos.names if root and other_root and root.samefile(other_root) else ())
    is_trained = np.array([name in trained for name in dataset.images.names])
    is_trained[dataset.objects.image] = is_trained[dataset.predictions.image] = False
    return is_trained
