import numpy as np
import pytest

from reporter.arrays import mean_of_defined
from reporter.comparison.weighted_ap import WeightedAp
from reporter.config.settings import MatchingSettings
from reporter.measure.evaluation import evaluate_dataset
from reporter.measure.resamples import draw_weights, units_of
from reporter.measure.uncertainty import uncertainty_of
from reporter.workers import Workers
from tests.scenes import A, B, dataset_of, random_dataset


def evaluated(dataset, **settings):
    return evaluate_dataset(dataset, MatchingSettings(**settings), Workers(1))


@pytest.mark.parametrize(("seed", "iou"), [(0, 0.5), (1, 0.7)])
def test_the_intervals_are_as_wide_as_the_bootstraps(seed, iou):
    evaluation = evaluated(random_dataset(seed, images=300, crowds=0.2, ties=False), iou=iou)
    units, objects = units_of(evaluation.dataset.images), evaluation.dataset.objects
    counter = units.counter(objects.label[objects.counted], objects.image[objects.counted], 4)
    weighted = WeightedAp(evaluation, units)
    drawn = [weighted(weights, (counter @ weights).astype(float)) for weights in draw_weights(units)]
    own, at_half, over_steps = (np.concatenate(part, axis=-1)[:3] for part in zip(*drawn, strict=True))

    found = uncertainty_of(evaluation)
    values = {"map": evaluation.ap, "map50": evaluation.ap_by_iou[0], "map50_95": evaluation.ap_by_iou}
    for key, samples in {"map": own, "map50": at_half, "map50_95": over_steps}.items():
        low, high = found.overall[key]
        error = samples.mean(axis=0).std()
        # The low end also allows for interpolation, by up to a standard error.
        assert 0.9 * 3.92 < (high - low) / error < 1.1 * 4.92
        assert high - mean_of_defined(values[key]) == pytest.approx(1.96 * error, rel=0.15)


def test_how_often_the_intervals_hold_the_true_value():
    """Whole images are easy or hard, so their objects are no independent evidence."""

    def sample(seed, images):
        random, objects, predictions = np.random.default_rng(seed), [], []
        for image, ease in enumerate(random.beta(2, 1, images)):
            for place in range(random.integers(1, 6)):
                label, box = int(random.random() < 0.3), [20 * place, 0, 15, 15]
                objects.append((image, label, box))
                if random.random() < ease:
                    predictions.append((image, label, [20 * place, random.uniform(0, 4), 15, 15], ease))
                if random.random() < 0.3:
                    predictions.append((image, label, [20 * place, 50, 15, 15], random.random()))
        return evaluated(dataset_of(objects, predictions, images=images))

    whole = sample(1000, 15_000)
    truth = {key: getattr(whole.outcomes.overall, key) for key in ("precision", "recall", "f1")}
    truth |= {"map50": mean_of_defined(whole.ap), "map50_95": mean_of_defined(whole.ap_by_iou)}
    held = []
    for seed in range(200):
        found = uncertainty_of(sample(seed, 60))
        ends = [found.overall[key] for key in truth] + [np.array(found.classes["ap"])[:, 1]]
        values = [*truth.values(), whole.ap[1]]
        held.append([low <= value <= high for (low, high), value in zip(ends, values, strict=True)])
    share = dict(zip([*truth, "class ap"], np.mean(held, axis=0), strict=True))
    assert list(share.values()) == pytest.approx([0.95] * 6, abs=0.04)


def test_a_perfect_score_on_few_objects_is_far_from_sure():
    objects = [(image, 0, A) for image in range(3)] + [(image, 1, B) for image in range(40)]
    found = uncertainty_of(evaluated(dataset_of(objects, [(*row, 0.9) for row in objects])))
    assert found.classes["recall"].low == pytest.approx([0.4385, 0.9124], abs=1e-4)  # Wilson's
    assert found.too_few.tolist() == [0]


@pytest.mark.parametrize(("objects", "predictions"), [([], [(0, 0, A, 0.9)]), ([(0, 0, A)], [])])
def test_what_is_undefined_has_no_interval(objects, predictions):
    overall = uncertainty_of(evaluated(dataset_of(objects, predictions))).overall
    assert np.isnan(overall["precision" if objects else "map50"]).all()
