"""Frame numbers: reading them from names, pairing by them, and telling whether images are frames at all."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reporter.arrays import NONE, Ints, count_up, distinct
from reporter.data.dataset import Frames, Instances
from reporter.geometry.boxes import Boxes
from reporter.geometry.overlaps import find_overlaps
from reporter.read.annotations import ImageList
from reporter.read.image_names import ROBOFLOW_ENDING, match_names, without_suffix
from reporter.workers import Workers

_VIDEO_WORD = re.compile(r"(?<![a-z])(frames?|video|vid|clip|seq|sequence|mp4|mov|avi)(?![a-z])", re.I)
_FEWEST_FRAMES = 5
_PAIRS = 40


def split_number(name: str) -> tuple[str, str]:
    """What comes before the digits that end a stem, and those digits."""
    stem = without_suffix(name)
    if ".rf." in stem:
        stem = ROBOFLOW_ENDING.sub("", stem)
    prefix = stem.rstrip("0123456789")
    return prefix, stem[len(prefix) :]


def frames_in_names(names: Sequence[str]) -> Frames | None:
    prefixes, numbers = [], []
    for name in names:
        prefix, digits = split_number(name)
        if not 0 < len(digits) < 19:
            return None
        prefixes.append(prefix)
        numbers.append(int(digits))
    sequences = {prefix: prefix.rstrip("_-. /").removesuffix("/img1") or "images" for prefix in set(prefixes)}
    return Frames([sequences[prefix] for prefix in prefixes], np.array(numbers, np.int64))


def frames_of(images: ImageList) -> Frames | None:
    """Counted from 1: as the format gives them, or else as the names suggest."""
    if images.sequence is not None and images.frame is not None:
        return Frames(images.sequence, images.frame)
    frames = frames_in_names(images.names)
    return frames and frames.from_one()


def same_sequences(wanted: Frames, known: Frames) -> dict[str, str]:
    ours, theirs = list(dict.fromkeys(wanted.sequence)), list(dict.fromkeys(known.sequence))
    index = [0] if len(ours) == len(theirs) == 1 else match_names(ours, theirs).index.tolist()
    return {name: theirs[place] for name, place in zip(ours, index, strict=True) if place != NONE}


def match_frames(wanted: Frames | None, known: Frames | None, count: int) -> Ints:
    """For each of `count` wanted frames, its position among the known ones, or NONE."""
    if wanted is None or known is None:
        return np.full(count, NONE, np.int32)
    sequences = same_sequences(wanted, known)
    position = {key: n for n, key in enumerate(zip(known.sequence, known.number.tolist(), strict=True))}
    keys = zip(wanted.sequence, wanted.number.tolist(), strict=True)
    return np.array([position.pop((sequences.get(name, ""), n), NONE) for name, n in keys], np.int32)


def are_video_frames(numbering: Frames, objects: Instances) -> bool:
    """Numbered images are frames if their names say so, or their objects stay put from one to the next."""
    codes = {name: code for code, name in enumerate(dict.fromkeys(numbering.sequence))}
    if len(numbering.number) < _FEWEST_FRAMES * max(len(codes), 1):
        return False
    sequence = np.array([codes[name] for name in numbering.sequence])
    order = np.lexsort((numbering.number, sequence))
    # The places in that order whose next image is of the same sequence.
    has_next = np.flatnonzero(np.diff(sequence[order]) == 0)
    if (np.diff(numbering.number[order])[has_next] == 0).any():
        return False
    if all(_VIDEO_WORD.search(name) for name in codes):
        return True
    # Compare a sample of images with their next ones, and with ones half the data set away.
    sampled = has_next[:: len(has_next) // _PAIRS + 1]
    distant = (sampled + len(order) // 2) % len(order)
    staying = _share_that_stays(objects, order[sampled], order[sampled + 1])
    # Photos named after their class have another class there, so chance is measured by place alone.
    of_one_class = replace(objects, label=np.zeros_like(objects.label))
    by_chance = _share_that_stays(of_one_class, order[sampled], order[distant])
    return staying > 0.4 and staying > 1.5 * by_chance + 0.1


def _share_that_stays(objects: Instances, images: Ints, later: Ints) -> float:
    """The share of objects in `images` whose envelope has one of their class in its place in `later`."""
    before, after = _envelopes_in(objects, images), _envelopes_in(objects, later)
    pairs = find_overlaps(before, after, 0.5, Workers(1))
    stayed = distinct(pairs.first[before.label[pairs.first] == after.label[pairs.second]])
    return len(stayed) / max(len(before), _FEWEST_FRAMES)


def _envelopes_in(objects: Instances, images: Ints) -> Instances:
    """Up to 100 objects of each of these images, which are numbered anew by their place in `images`."""
    images = images.astype(objects.image.dtype)
    starts = np.searchsorted(objects.image, images)
    counts = np.minimum(np.searchsorted(objects.image, images, "right") - starts, 100)
    rows = np.repeat(starts, counts) + count_up(counts)
    image = np.repeat(np.arange(len(images)), counts)
    return Instances(image, objects.label[rows], Boxes(objects.xywh[rows]))
