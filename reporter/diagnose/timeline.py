"""Errors along each sequence of frames: where they burst, and which tracked objects flicker or are lost."""

from collections.abc import Sequence
from dataclasses import dataclass

from reporter.boxes.arrays import Ints
from reporter.measure.counts import Counts


@dataclass(frozen=True)
class Frames:
    """One sequence, in order."""

    name: str
    images: Ints
    numbers: Ints
    counts: Counts
    """Per frame."""


@dataclass(frozen=True)
class Burst:
    """A stretch with more errors than chance explains."""

    sequence: str
    first: int
    last: int
    """Frame numbers, both included."""
    images: Ints
    errors: str
    """Which of them burst: "misses" or "false alarms"."""
    fn: int
    fp: int


@dataclass(frozen=True)
class Track:
    sequence: str
    id: int
    label: int
    first: int
    last: int
    objects: Ints
    """Its rows, in order of frame."""
    found: int
    gaps: int
    """How often it is lost and then found again."""


@dataclass(frozen=True)
class Timeline:
    sequences: Sequence[Frames]
    bursts: Sequence[Burst]
    """Worst first."""
    tracks: int
    """How many objects have a track id. 0 if the labels have none."""
    flickering: Sequence[Track]
    """Most gaps first."""
    never_found: Sequence[Track]
    """Longest first."""
