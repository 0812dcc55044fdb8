from dataclasses import replace

import numpy as np
import pytest

from tests.explain.simulated import analysed, boxes_on, labelled, predicted, strays


@pytest.fixture
def scene():
    """A data set, and a quarter of its dogs."""
    rng = np.random.default_rng(0)
    dataset = labelled(rng)
    return dataset, (dataset.objects.label == 1) & (rng.random(len(dataset.objects)) < 0.25)


def only_finding(dataset, *parts):
    [finding] = analysed(predicted(dataset, *parts)).findings
    return finding


def test_confusion(scene):
    dataset, some = scene
    finding = only_finding(
        dataset, boxes_on(dataset.objects, ~some), boxes_on(dataset.objects, some, label=2)
    )
    assert (finding.kind, finding.classes, finding.cost) == ("confusion", ["dog", "fox"], 2 * some.sum())
    assert f"({some.sum()} of {np.sum(dataset.objects.label == 1)} objects)" in finding.text
    assert f"{some.sum() / np.sum(dataset.objects.label == 1):.0%} of the time" in finding.text


def test_a_second_box_of_another_class_calls_for_nms(scene):
    dataset, some = scene
    finding = only_finding(
        dataset, boxes_on(dataset.objects, slice(None)), boxes_on(dataset.objects, some, label=2)
    )
    assert (finding.kind, finding.cost) == ("confusion", some.sum())
    assert "class-agnostic NMS" in finding.advice


def test_loose_boxes(scene):
    dataset, some = scene
    finding = only_finding(
        dataset, boxes_on(dataset.objects, ~some), boxes_on(dataset.objects, some, shift=0.5)
    )
    assert (finding.kind, finding.classes) == ("localization", ["dog"])
    assert finding.evidence["median_iou"] == pytest.approx(1 / 3)


def test_boxes_that_only_just_count(scene):
    objects, dogs = scene[0].objects, scene[0].objects.label == 1
    left = np.arange(len(objects)) % 2 == 0
    loose = boxes_on(objects, dogs & left, shift=-0.28), boxes_on(objects, dogs & ~left, shift=0.28)
    finding = only_finding(scene[0], boxes_on(objects, ~dogs), *loose)
    assert (finding.kind, finding.classes, finding.cost) == ("localization", ["dog"], 0)
    assert finding.gain.map50 == 0
    assert finding.gain.map50_95 == pytest.approx(0.8 / 3)


def test_duplicates_with_the_gain_of_nms(scene):
    dataset, some = scene
    finding = only_finding(dataset, boxes_on(dataset.objects, slice(None)), boxes_on(dataset.objects, some))
    assert (finding.kind, finding.classes, finding.cost) == ("duplicate", ["dog"], some.sum())
    assert finding.evidence["tried"]["gain"]["f1"] == pytest.approx(finding.gain.f1)
    assert finding.advice.startswith("Apply NMS at IoU 0.5: tried")


def test_the_sentence_names_every_class_that_it_counts(scene):
    label = np.minimum(np.arange(len(scene[0].objects)) % 40, 2)
    objects = replace(scene[0].objects, label=label)
    half_of_the_dogs = np.flatnonzero(label == 1)[::2]
    repeats = [boxes_on(objects, rows, 0.6) for rows in (slice(None), half_of_the_dogs, *[label == 0] * 4)]
    finding = only_finding(replace(scene[0], objects=objects), *repeats)
    assert (finding.kind, finding.classes) == ("duplicate", ["cat", "dog"])
    assert f"of {np.sum(label < 2) + finding.cost:,} 'cat' and 'dog' boxes" in finding.text


def test_background(scene):
    dataset, _ = scene
    confidence = np.linspace(0.5, 1, len(dataset.objects))
    unsure = strays(np.arange(0, 400, 3), label=2, confidence=0.6)
    finding = only_finding(dataset, boxes_on(dataset.objects, slice(None), confidence), unsure)
    assert (finding.kind, finding.classes, finding.cost) == ("background", ["fox"], 134)


def test_a_pattern_that_all_classes_share_is_one_finding(scene):
    dataset, _ = scene
    twice = np.arange(len(dataset.objects)) % 7 == 0
    finding = only_finding(
        dataset, boxes_on(dataset.objects, slice(None), 0.6), boxes_on(dataset.objects, twice, 0.6)
    )
    assert (finding.kind, finding.evidence["all_classes"], finding.cost) == ("duplicate", True, twice.sum())
