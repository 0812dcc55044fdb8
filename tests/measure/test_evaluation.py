from dataclasses import replace

import numpy as np
import pytest

from reporter import arrays
from reporter.config.settings import MatchingSettings
from reporter.data.dataset import Coverage
from reporter.errors import InputError
from reporter.match import ranking
from reporter.measure.confusion import confusion_of
from reporter.measure.counts import Status
from reporter.measure.evaluation import evaluate_dataset
from reporter.measure.sweep import THRESHOLDS, threshold_step
from reporter.store.summary import as_json, evaluation_summary
from reporter.workers import Workers
from tests.scenes import A, B, Z, dataset_of, random_dataset


def evaluated(dataset, **settings):
    return evaluate_dataset(dataset, MatchingSettings(**settings), Workers())


def summary_of(dataset, **settings):
    return evaluation_summary(evaluated(dataset, **settings), "run")


def counts(section):
    return section["tp"], section["fp"], section["fn"]


def test_a_right_box_of_the_wrong_class_is_one_fp_and_one_fn():
    summary = summary_of(dataset_of([(0, 0, A)], [(0, 1, A, 0.9)]))
    assert counts(summary["classes"]["cat"]) == (0, 0, 1)
    assert counts(summary["classes"]["dog"]) == (0, 1, 0)
    assert summary["classes"]["cat"]["precision"] is None
    assert summary["classes"]["dog"]["recall"] is None
    assert summary["classes"]["dog"]["ap"] is None


def test_each_class_has_its_own_iou_and_threshold():
    shifted = [18, 10, 20, 20]  # IoU 0.43
    dataset = dataset_of(
        [(0, 0, A), (1, 1, A), (1, 1, B)], [(0, 0, shifted, 0.3), (1, 1, shifted, 0.9), (1, 1, B, 0.3)]
    )
    summary = summary_of(dataset, per_class={"cat": {"iou": "dense_small"}, "dog": {"confidence": 0.4}})
    assert counts(summary["classes"]["cat"]) == (1, 0, 0)
    assert counts(summary["classes"]["dog"]) == (0, 1, 2)
    assert (summary["classes"]["cat"]["ap"], summary["classes"]["cat"]["ap50"]) == (1, 0)


@pytest.mark.parametrize("seed", range(3))
def test_no_number_depends_on_where_pieces_end(monkeypatch, seed):
    dataset = random_dataset(seed, most_objects=30, crowds=0.3)
    whole = summary_of(dataset)
    for module in (arrays, ranking):
        monkeypatch.setattr(module, "ROWS_PER_PIECE", 7)
    assert summary_of(dataset) == whole


def test_an_unchecked_prediction_lowers_no_ap_wherever_it_ranks():
    dataset = dataset_of([(1, 0, A), (2, 0, A)], [(0, 0, Z, 0.9), (1, 0, A, 0.8), (2, 0, A, 0.95)])
    checked = Coverage(np.array([1, 2]), np.array([0, 0]))
    assert evaluated(replace(dataset, coverage=checked)).ap[0] == 1


def test_an_iou_of_exactly_a_half_fails_dotas_ap50_alone():
    dataset = dataset_of([(0, 0, [0, 0, 20, 20])], [(0, 0, [0, 0, 20, 10], 0.9)])
    assert [evaluated(dataset, protocol=name).ap_by_iou[0, 0] for name in ("coco", "dota")] == [1, 0]


def test_an_unknown_class_is_refused_with_the_nearest_name():
    with pytest.raises(InputError, match=r"no class 'Dgo'\. Did you mean 'dog'"):
        evaluated(dataset_of([], []), per_class={"Dgo": {"iou": 0.6}})


def test_best_f1_picks_the_threshold_overall_and_per_class():
    predictions = [(0, 0, A, 0.87), (0, 0, Z, 0.6), (1, 0, Z, 0.5), (2, 0, Z, 0.5), (0, 1, B, 0.1)]
    dataset = dataset_of([(0, 0, A), (0, 1, B)], predictions)
    assert evaluated(dataset, confidence="best_f1").outcomes.thresholds.tolist() == [0.87, 0.87]
    assert evaluated(dataset, per_class={"dog": {"confidence": "best_f1"}}).outcomes.thresholds.tolist() == [
        0.25,
        0.1,
    ]


def test_a_confidence_falls_on_the_step_that_a_typed_threshold_would_keep_it_at():
    confidence = np.concatenate(
        [THRESHOLDS, np.nextafter(THRESHOLDS[1:], 0), np.float32(THRESHOLDS).astype(float)]
    )
    assert (threshold_step(confidence) == np.searchsorted(THRESHOLDS, confidence, side="right") - 1).all()


@pytest.mark.parametrize("seed", range(6))
def test_the_sweep_equals_a_fresh_run_on_the_predictions_above_each_threshold(seed):
    dataset = random_dataset(seed)
    sweep = evaluated(dataset).sweep
    for step in (0, 30, 31, 70, 100):
        kept = dataset.predictions.take(dataset.predictions.confidence >= step / 100)
        fresh = evaluated(replace(dataset, predictions=kept), confidence=0).outcomes.by_class
        assert [c.tolist() for c in vars(sweep[:, step]).values()] == [
            c.tolist() for c in vars(fresh).values()
        ]


@pytest.mark.parametrize("protocol", ["coco", "voc"])
@pytest.mark.parametrize("seed", range(6))
def test_the_matrix_the_images_and_the_classes_agree(seed, protocol):
    evaluation = evaluated(random_dataset(seed), protocol=protocol, per_class={"class 1": {"iou": 0.3}})
    by_class, confusion = evaluation.outcomes.by_class, confusion_of(evaluation)
    matrix = np.zeros((5, 5), int)
    matrix[confusion.true, confusion.predicted] = confusion.count
    assert (matrix.diagonal() == [*by_class.tp, 0]).all()
    assert (matrix.sum(axis=1)[:-1] == by_class.objects).all()
    assert (matrix.sum(axis=0)[:-1] == by_class.tp + by_class.fp).all()
    assert vars(evaluation.outcomes.by_image.pooled()) == vars(by_class.pooled())
    assert (evaluation.outcomes.predictions == Status.FP).sum() == by_class.fp.sum()


def test_each_protocol_sums_the_best_precision_ahead_in_its_own_way():
    # A hit, a false alarm, a hit, and a box that only VOC's inclusive pixels make a hit. Of four objects.
    predictions = [(0, 0, A, 0.9), (0, 0, Z, 0.8), (1, 0, A, 0.7), (2, 0, [10, 10, 20, 9.6], 0.6)]
    dataset = dataset_of([(image, 0, A) for image in range(4)], predictions)
    for protocol, ap in (("voc", (1 + 3 / 4 + 3 / 4) / 4), ("coco", (26 + 25 * 2 / 3) / 101)):
        overall = summary_of(dataset, protocol=protocol)["overall"]
        assert (overall["map"], overall["map50"]) == pytest.approx((ap, ap))


def test_the_mean_curve_leaves_out_classes_without_objects():
    curves = evaluated(dataset_of([(0, 0, A)], [(0, 0, A, 0.9), (0, 1, B, 0.9)])).curves
    assert (curves.mean_sampled() == 1).all()


def test_a_box_of_an_unchecked_class_lowers_no_ap():
    dataset = dataset_of([(0, 0, A)], [(0, 0, A, 0.5), (1, 0, A, 0.9)])
    for coverage, ap in ((None, 0.5), (Coverage(np.array([0]), np.array([0])), 1)):
        summary = summary_of(replace(dataset, coverage=coverage))
        assert (summary["overall"]["map"], summary["overall"]["map50_95"], summary["coco"]["ap"]) == (ap,) * 3


def test_only_the_twelve_numbers_are_capped_and_a_warning_says_so():
    boxes = [[10 * n, 0, 8, 8] for n in range(150)]
    summary = summary_of(dataset_of([(0, 0, box) for box in boxes], [(0, 0, box, 0.9) for box in boxes]))
    assert summary["overall"]["map50_95"] == 1
    assert summary["coco"]["ap"] == pytest.approx(67 / 101)
    assert "drops 50 correct" in summary["warnings"][0]


def test_without_confidences_everything_counts_and_ap_is_undefined():
    dataset = dataset_of([(0, 0, A)], [(0, 0, A, 1), (0, 0, Z, 1)])
    summary = summary_of(replace(dataset, predictions=replace(dataset.predictions, has_confidence=False)))
    assert counts(summary["overall"]) == (1, 1, 0)
    assert {summary["overall"]["map"], summary["classes"]["cat"]["best_f1"], *summary["coco"].values()} == {
        None
    }


@pytest.mark.parametrize(("objects", "predictions"), [([], []), ([(0, 0, A)], []), ([], [(0, 0, A, 0.9)])])
def test_no_labels_or_no_predictions_give_nulls_and_never_nan(objects, predictions):
    summary = summary_of(dataset_of(objects, predictions), confidence="best_f1")
    assert counts(summary["overall"]) == (0, len(predictions), len(objects))
    assert summary["overall"]["map"] == (0 if objects else None)
    assert "NaN" not in as_json(summary)
