"""Finds the unlabelled images that repeat each other or a labelled one, by the audit's search."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from reporter.arrays import Bools, Ints
from reporter.audit.duplicates import find_duplicates
from reporter.audit.twins import label_boxes, of_same_source, twins_of
from reporter.data.dataset import Dataset, Images, Objects
from reporter.workers import Workers

if TYPE_CHECKING:
    from reporter.pictures.encode import Picture


@dataclass(frozen=True)
class Repeats:
    of_labelled: Bools
    """Per unlabelled image."""
    group: Ints
    """A number that it shares with its own copies and near copies alone."""


def find_repeats(
    pool: Dataset,
    threshold: float,
    thumbnails: "Picture | None",
    labelled: Sequence[Images],
    workers: Workers,
) -> Repeats:
    of_labelled = np.zeros(len(pool.images), bool)
    if thumbnails is None:
        return Repeats(of_labelled, np.arange(len(pool.images)))
    from reporter.pictures.twins.search import pairs_among  # brings OpenCV

    pool = _labelled_by_model(pool, threshold)
    boxes, names = label_boxes(pool), pool.images.names
    for images in labelled:
        hinted = of_same_source(names, images.names)
        pairs, _ = pairs_among(thumbnails, boxes, images, hinted, workers, "Reading labelled pictures")
        of_labelled[twins_of(pairs, pool, images.names).image] = True
        of_labelled[pairs.wanted[pairs.is_copy]] = True
    # Neighbouring frames of a video are repeats here too.
    pool = replace(pool, images=replace(pool.images, sequence=None, frame=None))
    group = find_duplicates(pool, thumbnails, workers).group
    return Repeats(of_labelled, group)


def _labelled_by_model(pool: Dataset, threshold: float) -> Dataset:
    """The search tells two frames of one camera apart by what lies in the labels' boxes."""
    sure = pool.predictions.take(pool.predictions.confidence >= threshold)
    unset = np.zeros(len(sure), bool)
    return replace(
        pool, objects=Objects(sure.image, sure.label, sure.shapes, sure.shapes.areas(), unset, unset)
    )
