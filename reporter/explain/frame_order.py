"""Puts frames in order, and follows boxes from one to the next."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reporter.arrays import NONE, Ints, descending_order, is_run_start, stable_order
from reporter.data.dataset import Images, Instances, Objects
from reporter.geometry.boxes import Boxes
from reporter.geometry.overlaps import find_overlaps
from reporter.workers import Workers

_FEWEST_NUMBERED = 20
_SAME_OBJECT_IOU = 0.4
_STRETCHES, _LONGEST_STRETCH = 40, 50


@dataclass(frozen=True)
class FrameOrder:
    """A place in time for every image: by sequence, then by frame."""

    names: Sequence[str]
    is_video: bool
    """Whether objects persist from one image to the next."""
    place: Ints
    """Per image."""
    image: Ints
    sequence: Ints
    frame: Ints
    """These three are per place."""

    @property
    def stretches(self) -> Ints:
        """Per image: a number that a short run of frames shares."""
        length = np.clip(len(self.place) // _STRETCHES, 1, _LONGEST_STRETCH)
        run = is_run_start(self.sequence) | is_run_start(np.arange(len(self.place)) // length)
        return (np.cumsum(run) - 1)[self.place]

    def track_keys(self, track: Ints, image: Ints) -> Ints:
        """A number for each track, since ids repeat in each sequence."""
        return track.astype(np.int64) * len(self.names) + self.sequence[self.place[image]]

    def merged(self, spans: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
        """Ranges of places in order of time, with those that touch made one."""
        merged: list[tuple[int, int]] = []
        for start, stop in sorted(spans):
            if merged and start <= merged[-1][1] and self.sequence[start] == self.sequence[merged[-1][0]]:
                merged[-1] = merged[-1][0], max(stop, merged[-1][1])
            else:
                merged.append((start, stop))
        return merged

    def describe(self, start: int, stop: int) -> str:
        where = f" of '{self.names[self.sequence[start]]}'" if len(self.names) > 1 else ""
        return f"{self.frame[start]} to {self.frame[stop - 1]}{where}"


def frame_order_of(images: Images) -> FrameOrder | None:
    """Evenly numbered images have an order too, often that of their taking, even if no object persists."""
    if images.sequence is not None and images.frame is not None and len(images):
        return _in_order(images.sequence, images.frame, is_video=True)
    if len(images) < _FEWEST_NUMBERED or (frames := images.numbering) is None:
        return None
    # One numbering may run through all folders.
    for sequence in (["images"] * len(images), frames.sequence):
        frame_order = _in_order(sequence, frames.number, is_video=False)
        steps = np.diff(frame_order.frame)[np.diff(frame_order.sequence) == 0]
        if len(steps) and steps.min() > 0 and np.count_nonzero(steps == steps.min()) > len(images) / 2:
            return frame_order
    return None


def _in_order(sequences: Sequence[str], frame: Ints, is_video: bool) -> FrameOrder:
    names = sorted(set(sequences))
    number = {name: index for index, name in enumerate(names)}
    sequence = np.array([number[name] for name in sequences])
    image = np.lexsort((frame, sequence))
    return FrameOrder(names, is_video, np.argsort(image), image, sequence[image], frame[image])


def tracks_of(objects: Objects, frame_order: FrameOrder, workers: Workers) -> Ints:
    """Per object, a number that it keeps from frame to frame: by its track id, or else by following it."""
    tracked = np.zeros(len(objects), bool) if objects.track is None else objects.track != NONE
    first, loose = np.arange(len(objects)), np.flatnonzero(~tracked)
    first[loose] = loose[first_sightings(objects.take(loose), frame_order, workers)]
    if objects.track is not None:
        rows = np.flatnonzero(tracked)
        key = frame_order.track_keys(objects.track[rows], objects.image[rows])
        _, index, inverse = np.unique(key, return_index=True, return_inverse=True)
        first[rows] = rows[index[inverse]]
    number: Ints = np.cumsum(first == np.arange(len(objects))) - 1
    return number[first]


def first_sightings(boxes: Instances, frame_order: FrameOrder, workers: Workers) -> Ints:
    """Per box: the row that begins its chain of overlapping boxes of one class in successive frames."""
    place = frame_order.place[boxes.image]
    order = stable_order(place)
    now = Instances(place[order], boxes.label[order], Boxes(boxes.xywh.take(order, axis=0)))
    previous = Instances(now.image + 1, now.label, now.shapes)  # each box, moved on by one frame
    pairs = find_overlaps(now, previous, _SAME_OBJECT_IOU, workers)
    continues = ~is_run_start(frame_order.sequence)[now.image[pairs.first]]
    pairs = pairs.take(continues & (now.label[pairs.first] == now.label[pairs.second]))
    pairs = pairs.take(descending_order(pairs.first, pairs.iou))
    pairs = pairs.take(is_run_start(pairs.first))
    earlier = np.arange(len(boxes))
    earlier[order[pairs.first]] = order[pairs.second]
    # Each step doubles how far back the links reach.
    while ((earliest := earlier[earlier]) != earlier).any():
        earlier = earliest
    return earlier
