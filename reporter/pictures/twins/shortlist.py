"""Picks, by their gists, the few pairs of pictures that are worth laying over each other."""

from itertools import product
from typing import NamedTuple

import numpy as np

from reporter.arrays import NONE, Bools, Floats, Ints
from reporter.pictures.encode import Picture
from reporter.pictures.library_threads import one_blas_thread
from reporter.pictures.twins.gist import SPANS, TURNS, cropped_gists, turned_gists
from reporter.pictures.twins.letterbox import each_without_bars
from reporter.workers import Workers

_NEAREST, _CANDIDATES = 48, 3
_NEAREST_TO_ONE_VIEW = 240  # with fewer views, a cropped copy lies further down the first ranking
_LEAST_SCORE = 0.8
_FIRST_VIEWS = np.array([(0, 0), (3, 3), (6, 6), *product((1, 2), (1, 2)), *product((4, 5), (4, 5))])
"""Rows of `SPANS`, down and across: the whole picture, its middle, more than all of it, and its corners."""
_MOST_FIRST_VIEWS = 5000  # of all wanted pictures together: then they cost a tenth of decoding a known one
_VIEWS_AT_ONCE, _KNOWN_AT_ONCE = 128, 1024  # 4 MB of scores


class Shortlist(NamedTuple):
    """A row per pair, by wanted picture and then by falling score."""

    wanted: Ints
    known: Ints
    score: Floats
    """The product of their gists."""
    turn: Ints
    """Of the known picture, to lie as the wanted one does."""
    spans: Floats
    """Shape (pairs, 2, 2): the part of the wanted picture that the known one shows, across and down."""

    def take(self, rows: slice | Bools) -> "Shortlist":
        return Shortlist._make(column[rows] for column in self)


def shortlist(
    thumbnails: Picture, wanted: Ints, known: Floats, hinted: Ints | None, workers: Workers
) -> Shortlist:
    """A few of the `known` gists per `wanted` thumbnail, always with the one that is `hinted`, if not NONE.

    Without `hinted`, the gists are the wanted thumbnails' own, and none is paired with itself.
    """
    is_one_set = hinted is None
    hints = np.full(len(wanted), NONE) if hinted is None else hinted
    # Many copies of one picture must not crowd out the others.
    distinct = np.sort(np.unique(known.view(f"V{known[0].nbytes}"), return_index=True)[1])
    searched = known[distinct]
    first_down, first_across = _FIRST_VIEWS[: max(1, _MOST_FIRST_VIEWS // len(wanted))].T
    at_once = _VIEWS_AT_ONCE // len(first_down)
    count = _NEAREST if is_one_set else max(_NEAREST, _NEAREST_TO_ONE_VIEW // len(first_down))

    def list_from(start: int) -> Shortlist:
        batch = slice(start, start + at_once)
        views = cropped_gists(each_without_bars(thumbnails[wanted[batch]])[0])
        hint = hints[batch]
        first_pick = _nearest(views[:, first_down, first_across], searched, min(count, len(searched)))
        nearest = np.column_stack([hint, distinct[first_pick]])
        score, turn, view = _best_views(views, known[nearest])
        score[nearest == hint[:, None]] = 0
        score[:, 0] = hint != NONE
        if is_one_set:
            score[nearest == start + np.arange(len(views))[:, None]] = 0
        best = np.argsort(-score, axis=1, kind="stable")[:, :_CANDIDATES]
        row, place = np.nonzero(np.take_along_axis(score, best, axis=1) >= _LEAST_SCORE)
        kept = row, best[row, place]
        down, across = np.divmod(view[kept], len(SPANS))
        spans = np.stack([SPANS[across], SPANS[down]], axis=1)
        return Shortlist(wanted[start + row], nearest[kept], score[kept], turn[kept], spans)

    with one_blas_thread:
        parts = list(workers.map(list_from, range(0, len(wanted), at_once)))
    return Shortlist(*map(np.concatenate, zip(*parts, strict=True)))


def _nearest(views: Floats, known: Floats, count: int) -> Ints:
    """Per picture, the known gists that are most like any of its views, in any turn."""
    wanted = np.moveaxis(turned_gists(views), 0, 2).reshape(-1, known.shape[1])
    scores = np.empty((len(views), len(known)), np.float32)
    for start in range(0, len(known), _KNOWN_AT_ONCE):
        block = slice(start, start + _KNOWN_AT_ONCE)
        products = (wanted @ known[block].T).reshape(views.shape[1] * TURNS, len(views), -1)
        products.max(axis=0, out=scores[:, block])
    return np.sort(np.argpartition(scores, -count, axis=1)[:, -count:])


def _best_views(views: Floats, nearest: Floats) -> tuple[Floats, Ints, Ints]:
    """Per picture and each of its nearest gists: the best score, with the turn and the crop that give it."""
    count, each, length = nearest.shape
    views = views.reshape(count, -1, length)
    every_turn = turned_gists(nearest).reshape(count, -1, length)
    scores = (every_turn @ views.swapaxes(1, 2)).reshape(count, each, -1)
    best = scores.argmax(axis=2)
    turn, view = np.divmod(best, views.shape[1])
    return np.take_along_axis(scores, best[..., None], axis=2)[..., 0], turn, view
