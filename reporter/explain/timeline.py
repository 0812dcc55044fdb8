"""Errors along each sequence of frames: where they burst, and which tracked objects flicker or are lost."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reporter.boxes.arrays import NONE, Ints, is_run_start, starts_of
from reporter.explain.causes.misses_and_alarms import Search
from reporter.explain.frames import Clock
from reporter.measure.counts import Counts, Status
from reporter.measure.evaluation import Evaluation

_FEWEST_GAPS = 2
_FEWEST_FRAMES = 5


@dataclass(frozen=True)
class SequenceCounts:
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
    sequences: Sequence[SequenceCounts]
    bursts: Sequence[Burst]
    """Worst first."""
    tracks: int
    """How many objects have a track id. 0 if the labels have none."""
    flickering: Sequence[Track]
    """Most gaps first."""
    never_found: Sequence[Track]
    """Longest first."""


def timeline_of(
    evaluation: Evaluation, clock: Clock, track: Ints | None, misses: Search, alarms: Search
) -> Timeline:
    counts, starts = evaluation.verdicts.by_image[clock.image], starts_of(np.bincount(clock.sequence))
    sequences = [
        SequenceCounts(name, clock.image[span], clock.frame[span], counts[span])
        for name, span in zip(clock.names, map(slice, starts, starts[1:]), strict=True)
    ]

    def burst(start: int, stop: int, errors: str) -> Burst:
        frames, total = clock.frame[start:stop].tolist(), counts[start:stop].pooled()
        name, images = clock.names[clock.sequence[start]], clock.image[start:stop]
        return Burst(name, frames[0], frames[-1], images, errors, int(total.fn), int(total.fp))

    bursts = [
        burst(*span, errors)
        for errors, search in (("misses", misses), ("false alarms", alarms))
        for span in clock.merged(search.bursts())
    ]
    bursts.sort(key=lambda each: -(each.fn if each.errors == "misses" else each.fp))
    return Timeline(sequences, bursts, *_tracks(evaluation, clock, track))


def _tracks(evaluation: Evaluation, clock: Clock, track: Ints | None) -> tuple[int, list[Track], list[Track]]:
    objects = evaluation.dataset.objects
    if objects.track is None or track is None:
        return 0, [], []
    ids, place = objects.track, clock.place[objects.image]
    rows = np.flatnonzero(objects.counted & (ids != NONE))
    rows = rows[np.lexsort((place[rows], track[rows]))]
    begins, hit = is_run_start(track[rows]), evaluation.verdicts.objects[rows] == Status.TP
    number = np.cumsum(begins) - 1
    frames, found = np.bincount(number), np.bincount(number, hit).astype(int)
    gaps = (np.bincount(number, hit & (begins | is_run_start(hit))).astype(int) - 1).clip(0)
    starts = starts_of(frames)

    def described(chosen: Ints, rank: Ints) -> list[Track]:
        tracks = []
        for n in chosen[np.argsort(-rank[chosen], kind="stable")].tolist():
            own = rows[starts[n] : starts[n + 1]]
            name, (first, last) = (
                clock.names[clock.sequence[place[own[0]]]],
                clock.frame[place[own[[0, -1]]]].tolist(),
            )
            identity = int(ids[own[0]]), int(objects.label[own[0]])
            tracks.append(Track(name, *identity, first, last, own, int(found[n]), int(gaps[n])))
        return tracks

    flickering, lost = (
        np.flatnonzero(gaps >= _FEWEST_GAPS),
        np.flatnonzero((found == 0) & (frames >= _FEWEST_FRAMES)),
    )
    return len(frames), described(flickering, gaps), described(lost, frames)
