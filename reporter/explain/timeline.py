"""Errors along each sequence of frames: where they burst, and which tracked objects flicker or are lost."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reporter.arrays import NONE, Ints, is_run_start, starts_of
from reporter.explain.causes.misses_and_alarms import Search
from reporter.explain.frame_order import FrameOrder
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
    mostly_missed: Sequence[Track]
    """Found in some of their frames, but under half. Most misses first."""

    def problems(self, most: int | None = None) -> list[tuple[str, Track]]:
        """Each track once, with its gravest problem, and up to `most` for each problem."""
        kinds = {
            "never_found": self.never_found,
            "mostly_missed": self.mostly_missed,
            "flickering": self.flickering,
        }
        listed: dict[tuple[str, int], tuple[str, Track]] = {}
        for problem, tracks in kinds.items():
            for track in tracks[:most]:
                listed.setdefault((track.sequence, track.id), (problem, track))
        return list(listed.values())


def timeline_of(evaluation: Evaluation, frame_order: FrameOrder, misses: Search, alarms: Search) -> Timeline:
    counts = evaluation.outcomes.by_image[frame_order.image]
    starts = starts_of(np.bincount(frame_order.sequence))
    sequences = [
        SequenceCounts(name, frame_order.image[span], frame_order.frame[span], counts[span])
        for name, span in zip(frame_order.names, map(slice, starts, starts[1:]), strict=True)
    ]

    def burst(start: int, stop: int, errors: str) -> Burst:
        frames, total = frame_order.frame[start:stop].tolist(), counts[start:stop].pooled()
        name, images = frame_order.names[frame_order.sequence[start]], frame_order.image[start:stop]
        return Burst(name, frames[0], frames[-1], images, errors, int(total.fn), int(total.fp))

    bursts = [
        burst(*span, errors)
        for errors, search in (("misses", misses), ("false alarms", alarms))
        for span in frame_order.merged(search.bursts())
    ]
    bursts.sort(key=lambda each: -(each.fn if each.errors == "misses" else each.fp))
    tracks = labelled_tracks(evaluation, frame_order)
    lasting = [each for each in tracks if len(each.objects) >= _FEWEST_FRAMES]
    lasting.sort(key=lambda each: each.found - len(each.objects))
    return Timeline(
        sequences,
        bursts,
        len(tracks),
        flickering=sorted(
            (each for each in tracks if each.gaps >= _FEWEST_GAPS), key=lambda each: -each.gaps
        ),
        never_found=[each for each in lasting if not each.found],
        mostly_missed=[each for each in lasting if 0 < each.found < len(each.objects) / 2],
    )


def labelled_tracks(evaluation: Evaluation, frame_order: FrameOrder) -> list[Track]:
    """Those that have an id in the labels."""
    objects = evaluation.dataset.objects
    if objects.track is None or not frame_order.is_video:
        return []
    ids, place = objects.track, frame_order.place[objects.image]
    track = frame_order.track_keys(ids, objects.image)
    rows = np.flatnonzero(objects.counted & (ids != NONE))
    rows = rows[np.lexsort((place[rows], track[rows]))]
    begins, is_found = is_run_start(track[rows]), evaluation.outcomes.objects[rows] == Status.TP
    number = np.cumsum(begins) - 1
    frames, found = np.bincount(number), np.bincount(number, is_found).astype(int)
    # A track has one gap fewer than it has runs of frames in which it is found.
    begins_found_run = is_found & (begins | is_run_start(is_found))
    gaps = (np.bincount(number, begins_found_run).astype(int) - 1).clip(0)
    starts = starts_of(frames)

    def described(index: int) -> Track:
        own = rows[starts[index] : starts[index + 1]]
        first, last = place[own[0]], place[own[-1]]
        return Track(
            sequence=frame_order.names[frame_order.sequence[first]],
            id=int(ids[own[0]]),
            label=int(objects.label[own[0]]),
            first=int(frame_order.frame[first]),
            last=int(frame_order.frame[last]),
            objects=own,
            found=int(found[index]),
            gaps=int(gaps[index]),
        )

    return [described(index) for index in range(len(frames))]
