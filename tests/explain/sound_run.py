"""One simulated run without a fault, and ways to plant one in its labels or boxes."""

from dataclasses import replace

import numpy as np

from tests.explain.simulated import analysed, boxes_on, labelled, predicted

RNG = np.random.default_rng(0)
TRUTH = labelled(RNG, images=120, per_image=12)
OBJECTS, CHANCE = TRUTH.objects, RNG.random(len(TRUTH.objects))
SOUND = predicted(TRUTH, boxes_on(OBJECTS, slice(None), RNG.uniform(0.5, 1, len(OBJECTS))))
BOXES, DOGS, PLACE = SOUND.predictions, OBJECTS.label == 1, np.arange(len(OBJECTS)) % 12


def labels(rows=slice(None), **columns):
    return replace(SOUND, objects=replace(OBJECTS, **columns).take(rows))


def boxes(rows=slice(None), **columns):
    return replace(SOUND, predictions=replace(BOXES, **columns).take(rows))


def first(dataset):
    return next(each for each in analysed(dataset).findings if each.kind != "threshold")
