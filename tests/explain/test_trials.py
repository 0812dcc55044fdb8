"""Advice is tried as a user would apply it, and never on the images that chose it."""

from dataclasses import replace

import numpy as np
import pytest

from reporter.explain.loss.trials import halves, try_nms, try_own_thresholds
from tests.explain.test_loss import evaluated
from tests.scenes import A, B, Z, dataset_of


def test_a_suppressed_box_suppresses_no_other():
    left, middle, right = ([x, 0, 20, 20] for x in (0, 6, 12))  # neighbours have IoU 0.54
    boxes = [(0, 0, left, 0.9), (0, 0, middle, 0.8), (0, 0, right, 0.7)]
    # The middle box takes the right object, at a poor IoU, until NMS removes it.
    evaluation = evaluated(dataset_of([(0, 0, left), (0, 0, right)], boxes))
    assert try_nms(evaluation).gain.f1 == 0
    assert try_nms(evaluation).gain.map50_95 > 0


def test_a_threshold_that_suits_only_one_half_gains_nothing():
    objects, boxes = [], []
    for image in range(16):
        is_faint_box_right = image // 2 % 2 == 0
        objects += [(image, 0, A), (image, 1, A), *[(image, 0, B)] * is_faint_box_right]
        boxes += [(image, 0, A, 0.9), (image, 1, A, 0.9), (image, 0, B, 0.3), (image, 1, Z, 0.5)]
    trial = try_own_thresholds(evaluated(dataset_of(objects, boxes)), np.array([0]))
    # Each half gets the threshold that is wrong for it: 8 more false alarms, and no more hits.
    assert trial.gain.f1 == pytest.approx(64 / 80 - 64 / 72)
    assert not trial.advice


def test_duplicates_fall_into_one_half():
    dataset, group = dataset_of([], [], images=32), np.arange(32) % 12
    half = halves(replace(dataset, images=replace(dataset.images, duplicate_group=group)))
    assert half.tolist() == half[group].tolist()
    assert 0 < half.mean() < 1
