import numpy as np
import pytest

from reporter.config.settings import MatchingSettings
from reporter.explain.errors import BACKGROUND_IOU, ErrorType, MissReason, type_errors
from reporter.explain.gains import ap_gains
from reporter.measure.counts import Status
from reporter.measure.evaluation import evaluate_dataset
from reporter.workers import Workers
from tests.scenes import A, B, Z, dataset_of, random_dataset

LOOSE = [20, 10, 20, 20]  # IoU 0.33 with A


def typed(dataset, **settings):
    evaluation = evaluate_dataset(dataset, MatchingSettings(**settings), Workers(), BACKGROUND_IOU)
    return evaluation, type_errors(evaluation)


def test_each_type_of_false_positive():
    predictions = [(0, 1, A, 0.5), (0, 0, LOOSE, 0.5), (0, 1, LOOSE, 0.5), (0, 0, A, 0.5), (0, 0, Z, 0.5)]
    _, errors = typed(dataset_of([(0, 0, A)], [*predictions, (0, 0, A, 0.9)]))
    assert errors.type.tolist() == [*list(ErrorType)[:5], -1]


@pytest.mark.parametrize(
    ("predictions", "reason", "missed"),
    [
        ([(0, 1, A, 0.9)], MissReason.WRONG_CLASS, 0),
        ([(0, 0, A, 0.1)], MissReason.BELOW_CUT, 1),
        ([(0, 0, LOOSE, 0.9)], MissReason.LOOSE_BOX, 0),
        ([(0, 0, LOOSE, 0.1)], MissReason.NOT_SEEN, 1),
        ([(0, 1, LOOSE, 0.9)], MissReason.NOT_SEEN, 1),
    ],
)
def test_each_reason_for_a_miss(predictions, reason, missed):
    _, errors = typed(dataset_of([(0, 0, A)], predictions))
    assert errors.reason.tolist() == [reason]
    assert errors.counts[:, ErrorType.MISSED].sum() == missed


def test_one_box_around_two_neighbours_merges_them():
    _, errors = typed(dataset_of([(0, 0, A), (0, 0, [34, 10, 20, 20])], [(0, 0, [10, 10, 44, 20], 0.9)]))
    assert errors.reason.tolist() == [MissReason.MERGED] * 2


@pytest.mark.parametrize("protocol", ["coco", "voc"])
@pytest.mark.parametrize("seed", range(5))
def test_every_error_has_a_type_or_a_reason(seed, protocol):
    evaluation, errors = typed(random_dataset(seed), protocol=protocol, per_class={"class 0": {"iou": 0.05}})
    assert (errors.counts[:, :5].sum(axis=1) == evaluation.outcomes.by_class.fp).all()
    assert ((errors.reason >= 0) == (evaluation.outcomes.objects == Status.FN)).all()


def test_fixing_the_only_error_gains_all_that_is_lost():
    gains = ap_gains(*typed(dataset_of([(0, 0, A), (0, 0, B)], [(0, 0, A, 0.9), (0, 1, B, 0.8)])))
    np.testing.assert_allclose(gains, [50 / 101, 0, 0, 0, 0, 0])


def test_a_second_box_exactly_at_the_iou_threshold_is_loose_as_in_tide():
    _, errors = typed(dataset_of([(0, 0, A)], [(0, 0, A, 0.9), (0, 0, [10, 10, 20, 10], 0.8)]))
    assert errors.type[1] == ErrorType.LOCALIZATION


def test_a_target_is_the_first_of_equal_objects_and_never_an_ignored_one():
    objects = [(0, 0, A), (0, 0, [30, 10, 20, 20]), (1, 0, A, "difficult")]
    _, errors = typed(dataset_of(objects, [(0, 0, LOOSE, 0.9), (1, 1, A, 0.9)]))
    assert errors.type.tolist() == [ErrorType.LOCALIZATION, ErrorType.BACKGROUND]
    assert errors.target.tolist() == [0, -1]


@pytest.mark.parametrize(("is_first", "ap"), [(True, 1), (False, 0.5)])
def test_a_renamed_box_keeps_its_place_among_equal_confidences(is_first, ap):
    boxes = [(0, 1, A, 0.8), (0, 0, Z, 0.8)]
    gains = ap_gains(*typed(dataset_of([(0, 0, A)], boxes if is_first else boxes[::-1])))
    assert gains[ErrorType.WRONG_CLASS] == pytest.approx(ap)
