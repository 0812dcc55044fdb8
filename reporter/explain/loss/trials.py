"""Tries advice on the saved predictions, with new matching. What is fitted is scored on other images."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from reporter.arrays import Bools, Ints
from reporter.data.dataset import Dataset
from reporter.explain.finding import quoted
from reporter.explain.loss.scores import Scores, scores_of
from reporter.geometry.overlaps import find_overlaps
from reporter.measure.counts import Counts
from reporter.measure.evaluation import Evaluation, evaluate_dataset
from reporter.measure.sweep import best_f1, sweep_image
from reporter.numerals import METRIC_TITLES, listed, signed
from reporter.workers import Workers

NMS_IOU = 0.5
_MOST_PREDICTIONS = 30_000  # a larger run is tried on evenly spaced images
_LEAST_GAIN = 0.005


@dataclass(frozen=True)
class Trial:
    action: str
    """Such as "NMS at IoU 0.5"."""
    gain: Scores

    @property
    def helps(self) -> bool:
        """Some score rises, and by more than any falls."""
        gain = np.nan_to_num(self.gain)
        return bool(gain.max() >= max(_LEAST_GAIN, -2 * gain.min()))

    @property
    def advice(self) -> str:
        """A sentence to put before other advice. Empty unless it helps."""
        if not self.helps:
            return ""
        changes = [
            f"{METRIC_TITLES[name]} by {signed(round(change, 3))}"
            for name, change in self.gain._asdict().items()
            if abs(change) >= 0.0005
        ]
        return f"{self.action}: tried on these predictions, that changes {listed(changes)}. "

    @property
    def evidence(self) -> dict[str, Any]:
        gain = {name: None if np.isnan(each) else each for name, each in self.gain._asdict().items()}
        return {"tried": {"action": self.action, "gain": gain, "helps": self.helps}}


def halves(dataset: Dataset) -> Bools:
    """Per image, its half. Alternate runs of images, since neighbours and duplicates are alike."""
    image = dataset.images.duplicate_group
    image = np.arange(len(dataset.images)) if image is None else image
    half: Bools = image * 8 // len(image) % 2 == 1
    return half


def evaluated_as(evaluation: Evaluation, dataset: Dataset) -> Evaluation:
    settings = evaluation.settings.model_copy(update={"boundary": False})  # slow, and no score needs it
    return evaluate_dataset(dataset, settings, Workers(1))


def try_nms(evaluation: Evaluation, across: Bools | None = None) -> Trial:
    """Within each class, or as if the classes in `across` were one. Its IoU is the usual one, not fitted."""
    group = _united(np.zeros(len(evaluation.dataset.classes), bool) if across is None else across)
    action = f"Apply {'NMS' if across is None else 'class-agnostic NMS to these classes'} at IoU {NMS_IOU}"
    return Trial(action, _gain(evaluation, lambda dataset: _suppressed(dataset, group)))


def try_merging(evaluation: Evaluation, classes: Bools) -> Trial:
    group = _united(classes)

    def merged(dataset: Dataset) -> Dataset:
        dataset = _suppressed(dataset, group, only=classes)
        objects = replace(dataset.objects, label=group[dataset.objects.label])
        predictions = replace(dataset.predictions, label=group[dataset.predictions.label])
        return replace(dataset, objects=objects, predictions=predictions)

    # The mean over fewer classes is another measure, so only F1 can be compared.
    gain = Scores(np.nan, np.nan, _gain(evaluation, merged).f1)
    return Trial("If the difference does not matter, merge the classes", gain)


def try_own_thresholds(evaluation: Evaluation, labels: Ints, refit_others: bool = False) -> Trial:
    """Each half of the images gets, for each of these classes, the threshold that suits the other half.

    With `refit_others`, so do all other classes together.
    """
    dataset, half = evaluation.dataset, halves(evaluation.dataset)
    pooled = evaluation.sweep.pooled()
    best = float(best_f1(pooled)[1])
    common = round(best * 100)
    overall = pooled[common]
    tp, fp = int(overall.tp), int(overall.fp)
    others = np.delete(np.arange(len(dataset.classes)), labels)
    for group in [*labels[:, None], others] if refit_others else labels[:, None]:
        objects, boxes = (
            np.flatnonzero(np.isin(each.label, group)) for each in (dataset.objects, dataset.predictions)
        )
        in_half = half[dataset.objects.image[objects]], half[dataset.predictions.image[boxes]]
        sweeps = [
            sweep_image(dataset, evaluation.matching, objects[in_half[0] == side], boxes[in_half[1] == side])
            for side in (False, True)
        ]
        for fitted, scored in (sweeps, sweeps[::-1]):
            step = round(float(np.nan_to_num(best_f1(fitted)[1], nan=best)) * 100)
            tp, fp = tp + scored.tp[step] - scored.tp[common], fp + scored.fp[step] - scored.fp[common]
    after = Counts(np.array(tp), np.array(fp), overall.objects - tp)
    own = zip(labels.tolist(), best_f1(evaluation.sweep[labels])[1], strict=True)
    given = listed([f"{quoted(dataset.classes[label])} a threshold of {each:.2f}" for label, each in own])
    action = f"Give {given} (matching.per_class)"
    if refit_others:
        action += f" and the others {best_f1(evaluation.sweep[others].pooled())[1]:.2f}"
    return Trial(action, Scores(0.0, 0.0, float(after.f1 - overall.f1)))


def _united(classes: Bools) -> Ints:
    """Per class, itself or else the first of `classes`."""
    return np.where(classes, classes.argmax(), np.arange(len(classes))).astype(np.int32)


def _gain(evaluation: Evaluation, change: Callable[[Dataset], Dataset]) -> Scores:
    dataset, base = evaluation.dataset, scores_of(evaluation)
    if (stride := len(dataset.predictions) // _MOST_PREDICTIONS + 1) > 1:
        objects = dataset.objects.take(dataset.objects.image % stride == 0)
        predictions = dataset.predictions.take(dataset.predictions.image % stride == 0)
        dataset = replace(dataset, objects=objects, predictions=predictions)
        base = scores_of(evaluated_as(evaluation, dataset))
    return scores_of(evaluated_as(evaluation, change(dataset))).over(base)


def _suppressed(dataset: Dataset, group: Ints, only: Bools | None = None) -> Dataset:
    """After greedy NMS on the envelopes, among the predictions whose classes share a group."""
    predictions = dataset.predictions
    boxes, confidence = predictions.envelopes(), predictions.confidence
    pairs = find_overlaps(boxes, boxes, NMS_IOU, Workers(1))
    first, second = pairs.first, pairs.second
    is_tied = confidence[first] == confidence[second]
    beats = np.where(is_tied, first < second, confidence[first] > confidence[second])
    beats &= group[boxes.label[first]] == group[boxes.label[second]]
    if only is not None:
        beats &= only[boxes.label[first]] & (boxes.label[first] != boxes.label[second])
    first, second, kept = first[beats], second[beats], np.ones(len(boxes), bool)
    # A suppressed box suppresses no other. Each pass settles one more link of every chain.
    while not np.array_equal(kept, still := np.bincount(second[kept[first]], minlength=len(boxes)) == 0):
        kept = still
    return replace(dataset, predictions=predictions.take(kept))
