from dataclasses import replace

import numpy as np
import pytest

from reporter.comparison.evaluated_run import evaluate_run
from reporter.comparison.intervals import interval, standing_out
from reporter.comparison.weighted import WeightedRun
from reporter.config.settings import MatchingSettings
from reporter.data.dataset import Coverage, Images
from reporter.explain.errors import type_errors
from reporter.measure.evaluation import evaluate_dataset
from reporter.measure.resamples import RESAMPLES, draw_weights, units_of
from tests.comparison.runs import WORKERS
from tests.comparison.simulated import trial
from tests.scenes import random_dataset


def blank_images(count, **frames):
    return Images([str(n) for n in range(count)], np.full((count, 2), 300.0), np.zeros(count, bool), **frames)


def resampled(dataset, weights):
    """Really copies each image as often as it was drawn."""
    drawn = np.repeat(np.arange(len(weights)), weights.astype(int))

    def copies(image):
        copy, rows = np.nonzero(drawn[:, None] == image)
        return rows, copy

    def copied(boxes):
        rows, image = copies(boxes.image)
        return replace(boxes.take(rows), image=image)

    coverage = dataset.coverage
    if coverage:
        rows, image = copies(coverage.image)
        coverage = Coverage(image, coverage.label[rows])
    boxes = {"objects": copied(dataset.objects), "predictions": copied(dataset.predictions)}
    return replace(dataset, images=blank_images(len(drawn)), coverage=coverage, **boxes)


@pytest.mark.parametrize("protocol", ["coco", "voc"])
@pytest.mark.parametrize("seed", range(6))
def test_a_resample_scores_as_the_resampled_data_set_does(seed, protocol):
    images, rng = [3, 12, 60][seed % 3], np.random.default_rng(seed)
    dataset = random_dataset(seed, images, ties=False)
    difficult = (rng.random(len(dataset.objects)) < 0.1) & ~dataset.objects.crowd
    dataset = replace(dataset, objects=replace(dataset.objects, difficult=difficult))
    if seed > 2:
        dataset = replace(dataset, coverage=Coverage(*np.nonzero(rng.random((images, 4)) < 0.6)))
    settings = MatchingSettings(protocol=protocol, per_class={"class 1": {"iou": 0.3}} if seed % 2 else {})
    units = units_of(dataset.images)
    weights = next(draw_weights(units))
    numbers = WeightedRun(evaluate_run(dataset, settings, WORKERS), units, [], [])(weights)
    for column in range(4):
        real = evaluate_dataset(resampled(dataset, weights[:, column]), settings, WORKERS, 0.1)
        expected = {
            ("classes", "ap"): real.ap,
            ("classes", "ap50"): real.ap_by_iou[0],
            ("classes", "ap50_95"): real.ap_by_iou.mean(axis=0),
            ("overall", "map50_95"): np.nanmean(real.ap_by_iou),
            ("classes", "tp"): real.outcomes.by_class.tp,
            ("overall", "f1"): real.outcomes.overall.f1,
            ("overall", "fp"): real.outcomes.overall.fp,
            ("errors", "count"): type_errors(real).counts.sum(axis=0),
        }
        for key, values in expected.items():
            np.testing.assert_allclose(numbers[key][:, column], values, atol=5e-7, err_msg=str(key))


def test_resamples_are_seeded_and_keep_the_size_of_the_set():
    first, second = (np.hstack(list(draw_weights(units_of(blank_images(50))))) for _ in range(2))
    assert first.shape == (50, RESAMPLES)
    assert (first == second).all()
    assert (first.sum(axis=0) == 50).all()
    np.testing.assert_allclose(first.mean(axis=1), 1, atol=0.15)


def test_frames_are_drawn_in_stretches_that_stay_within_a_sequence():
    order = np.random.default_rng(0).permutation(1000)
    units = units_of(blank_images(1000, sequence=["a" if n < 700 else "b" for n in order], frame=order % 700))
    in_time = units.of_image[np.argsort(order)]
    assert units.count == 20
    assert in_time.tolist() == np.repeat(np.arange(20), 50).tolist()


def test_many_frames_in_few_stretches_support_no_interval():
    units = units_of(blank_images(1000, sequence=["a"] * 1000, frame=np.arange(1000)))
    image = np.concatenate([np.arange(200), np.arange(201)])
    images, stretches = units.support(np.repeat([0, 1], [200, 201]), image, 2)
    assert (images.tolist(), stretches.tolist()) == ([200, 201], [0, 5])


def test_an_interval_holds_the_middle_95_percent_and_more_for_few_images():
    samples = np.tile(np.arange(1.0, 1001), (3, 1))
    low, high = interval(samples, np.array([100_000, 12, 0]))
    assert (low[0], high[0]) == (25, 976)
    assert low[1] < 15
    assert np.isnan([low[2], high[2]]).all()


def test_the_evidence_needed_for_a_change_rises_with_the_number_of_classes():
    change = np.array([2.6, 6, *[0] * 60])
    samples = change[:, None] + np.random.default_rng(0).normal(size=(62, 1000))
    units = np.full(62, 500)
    assert standing_out(change[:1], samples[:1], units[:1])[0] > 0
    assert np.flatnonzero(standing_out(change, samples, units)).tolist() == [1]


def test_the_evidence_needed_for_a_change_is_higher_with_few_images():
    change = np.array([2.4])
    samples = change[:, None] + np.random.default_rng(0).normal(size=(1, 1000))
    assert [standing_out(change, samples, np.array([units]))[0] > 0 for units in (500, 6)] == [True, False]


def test_equal_detectors_are_mostly_unclear_and_a_better_one_is_seen():
    scene = {"images": 60, "classes": 2}
    assert sum(trial(seed, scene).verdict == "unclear" for seed in range(6)) >= 5
    assert trial(0, {"images": 200, "classes": 2}, candidate_recall=0.95).verdict == "better"
