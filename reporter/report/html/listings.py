"""Which rows of the analysis the page lists. Every list has a limit, so the page has one too."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from reporter.arrays import Ints
from reporter.explain.analysis import Analysis
from reporter.explain.conditions.slices import Slices
from reporter.explain.error_patterns.lookalikes import Lookalikes
from reporter.explain.timeline import Burst, Track
from reporter.report.html.confusion import Cell, Matrix, confused_pairs, confusion_matrix

MOST_CLASSES = 1500
MOST_ROWS = 3000
"""Of the confused pairs, the bursts, and each sort of track."""
_MOST_CONDITIONS = 30
_MOST_SUSPECTS = 100
_MOST_LOOKALIKES = 4
_CLUSTER_PICTURES = 3


@dataclass(frozen=True)
class Listings:
    classes: Sequence[int]
    """Labels, those with most objects first."""
    erring_classes: Sequence[int]
    """Labels, those with most errors first."""
    matrix: Matrix | None
    pairs: Sequence[Cell]
    lookalikes: Sequence[Lookalikes]
    conditions: Sequence[Slices]
    bursts: Sequence[Burst]
    tracks: Sequence[Track]
    suspects: int
    """How many of the likeliest have their pictures in the page."""
    galleries: Mapping[str, Sequence[int]]
    """The worst images under each heading."""
    clusters: Sequence[Sequence[int]]
    """The most typical images of each."""

    @property
    def matrix_cells(self) -> list[Cell]:
        cells = [cell for row in self.matrix.rows for cell in row if cell.count] if self.matrix else []
        return sorted(cells, key=lambda cell: -cell.count)

    @property
    def rows(self) -> int:
        """Of the long tables, besides that of the classes."""
        return len(self.erring_classes) + len(self.pairs) + len(self.bursts) + len(self.tracks)


def choose_listings(analysis: Analysis, worst_images: int) -> Listings:
    outcomes, classes = analysis.evaluation.outcomes, analysis.evaluation.dataset.classes
    confusion, by_image, timeline = analysis.errors.confusion, outcomes.by_image, analysis.timeline
    rankings = {
        "Most errors": by_image.fp + by_image.fn,
        "Most false alarms": by_image.fp,
        "Most misses": by_image.fn,
    }
    return Listings(
        np.argsort(-outcomes.by_class.objects, kind="stable")[:MOST_CLASSES].tolist(),
        _highest(analysis.errors.counts.sum(axis=1), MOST_CLASSES),
        confusion_matrix(confusion, classes),
        confused_pairs(confusion, classes, outcomes.by_class.objects, MOST_ROWS),
        analysis.lookalikes[:_MOST_LOOKALIKES],
        [slices for slices in analysis.slices if _tells_apart(slices)][:_MOST_CONDITIONS],
        timeline.bursts[:MOST_ROWS] if timeline else [],
        [track for _, track in timeline.problems(MOST_ROWS)] if timeline else [],
        min(len(analysis.suspects), _MOST_SUSPECTS),
        {title: _highest(counts, worst_images) for title, counts in rankings.items()},
        [cluster.images[:_CLUSTER_PICTURES].tolist() for cluster in analysis.clusters],
    )


def _tells_apart(slices: Slices) -> bool:
    """A condition with a single slice would only repeat the overall numbers."""
    members = slices.objects if slices.images is None else slices.images
    return bool(slices.objects.any() and np.count_nonzero(members) > 1)


def _highest(counts: Ints, most: int) -> list[int]:
    order = np.argsort(-counts, kind="stable")[:most]
    return [int(index) for index in order[counts[order] > 0]]
