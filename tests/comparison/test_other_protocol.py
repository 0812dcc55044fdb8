"""The bootstrap needs no change for another geometry or protocol."""

import numpy as np

from reporter.comparison.weighted_ap import WeightedAp
from reporter.config.settings import MatchingSettings
from reporter.match.protocols import PROTOCOLS, DevkitMatching, ProtocolRules
from reporter.measure.evaluation import evaluate_dataset
from reporter.measure.resamples import units_of
from reporter.workers import Workers
from tests.circles import with_circles
from tests.scenes import random_dataset


def test_each_image_once_gives_the_engines_11_point_ap_of_circles(monkeypatch):
    monkeypatch.setitem(PROTOCOLS, "dota", ProtocolRules(np.arange(0, 1.1, 0.1), DevkitMatching(strict=True)))
    dataset = with_circles(random_dataset(0, ties=False))
    settings = MatchingSettings(iou=0.6).model_copy(update={"protocol": "dota"})
    evaluation = evaluate_dataset(dataset, settings, Workers())
    units = units_of(dataset.images)
    once, objects = np.ones((units.count, 1), np.float32), evaluation.curves.objects[:, None].astype(float)
    ap, ap50, ap50_95 = WeightedAp(evaluation, units)(once, objects)
    np.testing.assert_allclose(ap[:, 0], evaluation.ap, atol=5e-7)
    np.testing.assert_allclose(ap50[:, 0], evaluation.ap_by_iou[0], atol=5e-7)
    np.testing.assert_allclose(ap50_95[:, 0], evaluation.ap_by_iou.mean(axis=0), atol=5e-7)
