"""Finds each picture's twins, in its own set or in another: also resized, flipped, turned, toned or cropped.

Gists pick a few candidates for each picture, and only those are laid over it and compared in detail.
"""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from reporter.arrays import Bools, Floats, Ints
from reporter.data.dataset import Images
from reporter.pictures.encode import Picture
from reporter.pictures.library_threads import one_blas_thread, one_opencv_thread
from reporter.pictures.source import map_pictures
from reporter.pictures.thumbnails import THUMBNAIL_SIDE, thumbnail
from reporter.pictures.twins.gist import GIST_LENGTH, gists, turn_matrix, turned
from reporter.pictures.twins.letterbox import each_without_bars, without_bars
from reporter.pictures.twins.likeness import Likeness, has_detail, is_visible, laid_over
from reporter.pictures.twins.shortlist import Shortlist, shortlist
from reporter.workers import Workers

_ALIKE_DETAIL, _SAME_OBJECTS = 0.9, 0.8
_ALIKE_IF_MOVED_FAR = 0.93  # each turn and each zoom is another chance to look alike
_COPY_DETAIL, _COPY_CHANGE = 0.985, 0.55
_ALTERED_COPY_DETAIL, _ALTERED_COPY_CHANGE = 0.97, 0.8
_CAMERA_SHAKE, _FAR = 0.04, 0.2  # as shares of the side
_SAME_GIST = 0.999
_PAIRS_AT_ONCE = 48  # their arrays stay in the cache


class Pairs(NamedTuple):
    """The candidates of each wanted picture, whether twins or not. The measures are `Likeness`'s."""

    wanted: Ints
    known: Ints
    turn: Ints
    """With which `gist.turned` lays the known picture as the wanted one lies."""
    detail: Floats
    objects: Floats
    change: Floats
    matrix: Floats
    """Shape (pairs, 3, 3): takes (x, y, 1), in fractions, from the wanted picture to the known one."""

    @property
    def moved(self) -> Floats:
        """How far one lies shifted or scaled on the other, as a share of the side. A turn is far."""
        moved: Floats = np.abs(self.matrix - np.eye(3)).max(axis=(1, 2))
        return moved

    @property
    def is_alike(self) -> Bools:
        """They show one scene, with the same objects in the same places."""
        least_detail = np.where(self.moved > _FAR, _ALIKE_IF_MOVED_FAR, _ALIKE_DETAIL)
        return (self.detail >= least_detail) & ~(self.objects < _SAME_OBJECTS)

    @property
    def is_copy(self) -> Bools:
        """Nothing differs that resampling cannot explain. It explains more after a crop or a turn."""
        is_altered = self.moved > _CAMERA_SHAKE
        least_detail = np.where(is_altered, _ALTERED_COPY_DETAIL, _COPY_DETAIL)
        most_change = np.where(is_altered, _ALTERED_COPY_CHANGE, _COPY_CHANGE)
        is_copy: Bools = self.is_alike & (self.detail >= least_detail) & (self.change <= most_change)
        return is_copy


_NO_PAIRS = Pairs._make([*np.empty((3, 0), int), *np.empty((3, 0)), np.empty((0, 3, 3))])


def pairs_within(
    thumbnails: Picture, boxes: Sequence[Floats], workers: Workers, video: Ints | None = None
) -> Pairs:
    """Among one set's thumbnails. `boxes` has each picture's objects, as corners in fractions.

    A picture that repeats an earlier one to the pixel is paired with that alone. Frames that share their
    number in `video` are alike by nature, so they are compared only if they may be the same.
    """
    first = _first_identical(thumbnails)
    is_first = first == np.arange(len(first))
    distinct = np.flatnonzero(is_first)
    own_gists = np.array([gists(without_bars(thumbnails[row])[0]) for row in distinct])
    listed = shortlist(thumbnails, distinct, own_gists, None, workers)
    listed = listed._replace(known=distinct[listed.known])
    if video is not None:
        listed = listed.take((video[listed.wanted] != video[listed.known]) | (listed.score >= _SAME_GIST))
    searched = _compared(listed, thumbnails, thumbnails, listed.known, boxes, workers)
    return _joined([searched, _identical(thumbnails, np.flatnonzero(~is_first), first, boxes)])


def pairs_among(
    thumbnails: Picture, boxes: Sequence[Floats], known: Images, hinted: Ints, workers: Workers, step: str
) -> tuple[Pairs, Bools]:
    """Between thumbnails and another set's photos, and which of those could be read.

    Only the photos' gists are kept, 200 bytes each. The few candidates are read a second time. `hinted`
    gives each thumbnail a photo to be compared with whatever its gist, or NONE.
    """

    def of_photos(
        work: Callable[[Picture, None], Any], rows: Iterable[int], results: Any, step: str
    ) -> Bools:
        """Fills in `results`, and tells which could be read."""
        tasks, read = ((image, None) for image in rows), np.zeros(len(results), bool)
        found = map_pictures(
            known, tasks, work, workers, step, longest_side=THUMBNAIL_SIDE, grey=True, total=len(results)
        )
        for row, (_, result) in enumerate(found):
            if result is not None:
                results[row], read[row] = result, True
        return read

    known_gists = np.zeros((len(known), GIST_LENGTH), np.float32)
    read = of_photos(_gist, range(len(known)), known_gists, step)
    listed = shortlist(thumbnails, np.arange(len(thumbnails)), known_gists, hinted, workers)
    candidates, place = np.unique(listed.known, return_inverse=True)
    theirs = np.zeros((len(candidates), THUMBNAIL_SIDE, THUMBNAIL_SIDE), np.uint8)
    of_photos(_thumbnail, candidates.tolist(), theirs, "Reading likely twins")
    return _compared(listed, thumbnails, theirs, place, boxes, workers), read


def _thumbnail(picture: Picture, _: None) -> Picture:
    return thumbnail(picture)


def _gist(picture: Picture, _: None) -> Floats:
    return gists(without_bars(thumbnail(picture))[0])


def _first_identical(thumbnails: Picture) -> Ints:
    first_with: dict[bytes, int] = {}
    digests = (hashlib.sha256(each.data).digest() for each in thumbnails)
    return np.array([first_with.setdefault(digest, row) for row, digest in enumerate(digests)])


def _identical(thumbnails: Picture, repeats: Ints, first: Ints, boxes: Sequence[Floats]) -> Pairs:
    originals = np.unique(first[repeats])
    is_shown = np.zeros(len(first), bool)
    for rows in _batches(len(originals)):
        is_shown[originals[rows]] = has_detail(each_without_bars(thumbnails[originals[rows]])[0])
    repeats = repeats[is_shown[first[repeats]]]
    objects = np.array([1 if is_visible(boxes[row]).any() else np.nan for row in repeats.tolist()], float)
    return Pairs(
        wanted=repeats,
        known=first[repeats],
        turn=np.zeros(len(repeats), int),
        detail=np.ones(len(repeats)),
        objects=objects,
        change=np.zeros(len(repeats)),
        matrix=np.tile(np.eye(3), (len(repeats), 1, 1)),
    )


def _compared(
    listed: Shortlist, ours: Picture, theirs: Picture, place: Ints, boxes: Sequence[Floats], workers: Workers
) -> Pairs:
    """`place` has each pair's row in `theirs`."""

    def compare(rows: slice) -> Pairs:
        batch, its_boxes = listed.take(rows), [boxes[row] for row in listed.wanted[rows].tolist()]
        likeness = _likeness(ours[batch.wanted], theirs[place[rows]], batch, its_boxes)
        return Pairs(batch.wanted, batch.known, batch.turn, *likeness)

    batches, parts = _batches(len(place)), [_NO_PAIRS]
    with one_blas_thread, one_opencv_thread:
        for done, part in enumerate(workers.map(compare, batches), 1):
            parts.append(part)
            workers.progress("Comparing likely twins", done, len(batches))
    return _joined(parts)


def _likeness(ours: Picture, theirs: Picture, listed: Shortlist, boxes: list[Floats]) -> Likeness:
    """Of the pictures without their bars, and turned alike. The matrices are between the whole pictures."""
    ours, into_ours = each_without_bars(ours)
    theirs, into_theirs = each_without_bars(theirs)
    turns = listed.turn.tolist()
    theirs = np.array([turned(each, turn) for each, turn in zip(theirs, turns, strict=True)])
    into_theirs = np.array([turn_matrix(turn) for turn in turns]) @ into_theirs
    scales, shifts = np.tile(into_ours[:, (0, 1), (0, 1)], 2), np.tile(into_ours[:, :2, 2], 2)
    boxes = [each * scale + shift for each, scale, shift in zip(boxes, scales, shifts, strict=True)]
    likeness = laid_over(ours, theirs, listed.spans, boxes)
    return likeness._replace(matrix=np.linalg.inv(into_theirs) @ likeness.matrix @ into_ours)


def _batches(count: int) -> list[slice]:
    return [slice(start, start + _PAIRS_AT_ONCE) for start in range(0, count, _PAIRS_AT_ONCE)]


def _joined(parts: Sequence[Pairs]) -> Pairs:
    return Pairs(*map(np.concatenate, zip(*parts, strict=True)))
