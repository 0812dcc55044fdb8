import cv2
import numpy as np
import pytest

from reporter.pictures.thumbnails import thumbnail
from reporter.pictures.twins.likeness import laid_over
from reporter.pictures.twins.search import pairs_within
from reporter.workers import Workers
from tests.audit.projects import photo

NO_BOX = np.empty((0, 4))


def grey(seed):
    return cv2.cvtColor(photo(seed), cv2.COLOR_BGR2GRAY)


def pairs_of(pictures, boxes=None, video=None):
    thumbnails = np.array([thumbnail(each) for each in pictures])
    return pairs_within(thumbnails, boxes or [NO_BOX] * len(pictures), Workers(2), video)


def linked(pairs, is_kept):
    return set(zip(pairs.wanted[is_kept].tolist(), pairs.known[is_kept].tolist(), strict=True))


def test_identical_pictures_are_copies_of_the_first_unless_blank():
    blank, large, tiny = np.full((240, 320), 90, np.uint8), [[0.2, 0.2, 0.6, 0.6]], [[0.2, 0.2, 0.21, 0.21]]
    boxes = [NO_BOX, NO_BOX, NO_BOX, np.array(large), NO_BOX, np.array(tiny)]
    pairs = pairs_of([blank, grey(0), grey(1), grey(0), blank, grey(0)], boxes)
    assert linked(pairs, pairs.is_copy) == {(3, 1), (5, 1)}
    assert pairs.objects[pairs.is_copy] == pytest.approx([1, np.nan], nan_ok=True)


def test_each_crop_is_laid_where_it_was_cut_whatever_shares_its_batch():
    random, count = np.random.default_rng(0), 60
    edges = random.integers(0, 20, (count, 4))
    crops = [
        grey(n)[top : 240 - bottom, left : 320 - right] for n, (left, top, right, bottom) in enumerate(edges)
    ]
    pairs = pairs_of([*map(grey, range(count)), *crops])
    rows = np.flatnonzero(pairs.is_alike & (pairs.wanted >= count))
    assert pairs.known[rows].tolist() == list(range(count))
    assert pairs.matrix[rows, :2, 2] == pytest.approx(edges[:, :2] / (320, 240), abs=0.005)


def test_frames_of_one_video_are_compared_only_if_they_may_be_the_same():
    scene = grey(0)
    pictures = [scene, scene[8:, 8:], cv2.add(scene, 1), scene[:-8, :-8]]
    pairs = pairs_of(pictures, video=np.array([0, 0, 0, 1]))
    within = {pair for pair in linked(pairs, pairs.is_alike) if 3 not in pair}
    assert within == {(0, 2), (2, 0)}
    assert (3, 0) in linked(pairs, pairs.is_alike)


def test_a_letterbox_is_no_detail_of_a_blank_picture():
    padded = np.pad(np.full((160, 320), 200, np.uint8), ((80, 80), (0, 0)))
    assert not pairs_of([padded, padded]).is_alike.any()


def test_a_repeat_does_not_shift_the_rows_of_later_twins():
    pairs = pairs_of([grey(0), grey(0), grey(1), grey(2), grey(1)[:, ::-1]])
    assert linked(pairs, pairs.is_copy) == {(1, 0), (2, 4), (4, 2)}


def test_a_letterboxed_picture_is_compared_where_its_objects_are():
    other = grey(0)
    other[:30, :60] = grey(1)[:30, :60]
    padded, box = np.pad(grey(0), ((120, 120), (0, 0))), np.array([[0, 0.25, 60 / 320, 150 / 480]])
    pairs = pairs_of([padded, other], [box, NO_BOX])
    assert (pairs.wanted[0], pairs.detail[0] > 0.8, pairs.objects[0] < 0.7) == (0, True, True)
    assert pairs.matrix[0] @ (0.5, 0.25, 1) == pytest.approx((0.5, 0, 1), abs=0.02)


def test_one_changed_patch_makes_a_neighbour_of_a_copy():
    retouched = grey(0)
    retouched[100:115, 150:165] -= 25
    pairs = pairs_of([grey(0), retouched])
    assert (pairs.detail > 0.985).tolist() == pairs.is_alike.tolist() == [True, True]
    assert not pairs.is_copy.any()


@pytest.mark.parametrize(("share", "is_compared"), [(0.8, True), (0.6, False)])
def test_pictures_must_share_half_their_area(share, is_compared):
    part = grey(0)[: round(240 * share), : round(320 * share)]
    spans = np.array([[(0, share), (0, share)]])
    likeness = laid_over(thumbnail(grey(0))[None], thumbnail(part)[None], spans, [NO_BOX])
    assert np.isfinite(likeness.change[0]) == is_compared
