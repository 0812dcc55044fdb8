from dataclasses import replace

import numpy as np
import pytest
import yaml

from reporter.measure.calibration import calibration_of
from tests.explain.simulated import analysed, boxes_on, labelled, predicted, strays
from tests.scenes import A, Z, dataset_of, random_dataset


@pytest.mark.parametrize("seed", range(5))
def test_each_recommendation_holds_when_its_yaml_is_pasted(seed):
    dataset, targets = random_dataset(seed, images=60, ties=False), {"recall": 0.3, "precision": 0.9}
    advice = analysed(dataset, targets=targets).threshold_advice
    for each in advice.recommendations:
        counts = analysed(dataset, **yaml.safe_load(each.yaml)).evaluation.outcomes.overall
        assert (counts.precision, counts.recall, counts.fp / 60) == (
            each.precision,
            each.recall,
            each.fp_per_image,
        )
    best, by_recall, by_precision = advice.recommendations
    assert best.f1 == analysed(dataset, matching={"confidence": "best_f1"}).evaluation.outcomes.overall.f1
    assert by_recall.reached
    assert by_recall.recall >= 0.3
    assert not by_precision.reached
    assert by_precision.text.startswith("No threshold reaches 0.9 precision")


def ranked_boxes(*runs):
    """One object in each of 100 images; a run is (how many boxes, whether they are right, confidence)."""
    boxes = [(A if right else Z, confidence) for count, right, confidence in runs for _ in range(count)]
    hits = iter(range(100))
    predictions = [(next(hits) if box is A else 0, 0, box, confidence) for box, confidence in boxes]
    return dataset_of([(image, 0, A) for image in range(100)], predictions)


def test_where_the_best_threshold_meets_both_targets_all_three_are_that_threshold():
    dataset = ranked_boxes((91, True, 0.8), (1, False, 0.5), (6, True, 0.5), (8, False, 0.3), (1, True, 0.3))
    advice = analysed(dataset).threshold_advice
    assert [each.confidence for each in advice.recommendations] == [0.5, 0.5, 0.5]
    assert "No one threshold" not in advice.text


def test_a_target_out_of_reach_does_not_buy_the_last_hit_at_any_price():
    dataset = ranked_boxes(
        (50, True, 0.9), (20, True, 0.4), (60, False, 0.4), (1, True, 0.01), (900, False, 0.01)
    )
    advice = analysed(dataset).threshold_advice
    assert [each.confidence for each in advice.recommendations] == [0.9, 0.4, 0.9]
    assert advice.recommendations[1].text.startswith("No threshold reaches 0.9 recall: the most is 0.710.")
    assert "Recall is 0.700, short of its target of 0.9" in advice.text
    assert advice.text.endswith("meets both targets.")


def test_a_bad_threshold_comes_first_whatever_it_costs():
    dataset = labelled(np.random.default_rng(0))
    found = boxes_on(dataset.objects, np.sqrt(dataset.objects.area) > 40)
    analysis = analysed(predicted(dataset, found, strays(np.repeat(np.arange(400), 2), confidence=0.4)))
    first, *others = analysis.findings
    assert (first.kind, first.evidence["best_confidence"], first.cost) == ("threshold", 0.9, 800)
    assert max(each.cost for each in others) > first.cost


def test_only_a_class_with_the_data_gets_a_threshold_and_its_name_survives_yaml():
    name = 'no: "1.10" \x85\U0001f98a'
    dataset = replace(labelled(np.random.default_rng(0)), classes=[name, "dog", "fox"])
    shy = np.where(dataset.objects.label == 0, 0.3, 0.9)
    alarms = strays(np.repeat(np.arange(400), 4), label=1, confidence=0.5)
    dataset = predicted(dataset, boxes_on(dataset.objects, slice(None), shy), alarms)
    advice = analysed(dataset).threshold_advice
    assert advice.per_class == {name: 0.3}
    assert analysed(dataset, **yaml.safe_load(advice.per_class_yaml)).evaluation.outcomes.overall.f1 == 1

    few = replace(dataset, objects=dataset.objects.take(dataset.objects.image < 10))
    few = replace(few, predictions=few.predictions.take(few.predictions.image < 10))
    assert analysed(few).threshold_advice.per_class == {}


def test_calibration_by_hand():
    boxes = [(0, 0, A, 0.9), (0, 0, Z, 1.0), (1, 0, A, 0.3), (1, 0, Z, 0.04)]
    calibration = calibration_of(analysed(dataset_of([(0, 0, A), (1, 0, A)], boxes)).evaluation)
    assert calibration.predictions.tolist() == [0, 0, 0, 1, 0, 0, 0, 0, 0, 2]
    assert calibration.expected_error == pytest.approx((0.9 + 0.7) / 3)
    assert calibration.largest_error == pytest.approx(0.7)


def test_the_advice_names_the_way_that_the_threshold_must_move():
    dataset = ranked_boxes((2, False, 0.95), (2, True, 0.95), (95, True, 0.6), (50, False, 0.2))

    def advice(**matching):
        return analysed(dataset, matching=matching).threshold_advice.text

    assert "raise the threshold to 0.60, or train" in advice(confidence=0.1)
    assert "lower the threshold to 0.60, or train" in advice(confidence=0.9)
    own = advice(confidence=0.6, per_class={"cat": {"confidence": 0.9}})
    assert "give all classes a threshold of 0.60, or add" in own
