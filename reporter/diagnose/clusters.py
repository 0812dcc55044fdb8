"""Groups the images that have errors by which errors they have and how they look."""

from dataclasses import dataclass

from reporter.boxes.arrays import Ints


@dataclass(frozen=True)
class Cluster:
    title: str
    """A few words."""
    text: str
    images: Ints
    """All its images, most typical first."""
    fn: int
    fp: int
