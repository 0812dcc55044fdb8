"""The edits that would remove each sort of error. What is mended does as well as the run's usual hits."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from reporter.arrays import NONE, Bools, Ints, highest_of_each, starts_of
from reporter.explain.loss.edit import OWN_BIT, Edit, Hits
from reporter.explain.loss.scorer import Scorer
from reporter.match.criteria import passed_steps
from reporter.measure.counts import Status

_FEWEST_MODELS = 5  # with fewer hits of its own, a class is modelled on all classes' hits
_GOLDEN = (5**0.5 - 1) / 2  # its multiples spread evenly over 0 to 1, so no seed is needed
_FAIR_IOU = 0.8


class Remedies:
    """An object is missed, or a hit usual, at the thresholds of the scorer's evaluation."""

    def __init__(self, scorer: Scorer) -> None:
        self._scorer, self._evaluation = scorer, scorer.evaluation
        dataset = scorer.evaluation.dataset
        self._objects, self._predictions = dataset.objects, dataset.predictions

    def find(self, missed: Ints, share: float = 1) -> Edit:
        """Finds this share of these objects, taken evenly from each class.

        For a slice to be found as often as like objects outside it, `share` is its excess over its misses.
        """
        missed = _evenly(missed[np.argsort(self._objects.label[missed], kind="stable")], share)
        usual = self._usual(self._objects.label[missed])
        return Edit(hits=replace(usual, object=missed, prediction=np.full(len(missed), NONE)))

    def remove(self, predictions: Ints, share: float = 1) -> Edit:
        """Deletes this share of these predictions, taken evenly from all confidences."""
        if share < 1:
            predictions = _evenly(predictions[np.argsort(self._predictions.confidence[predictions])], share)
        return Edit(removed=predictions)

    def leave_out_images(self, images: Bools) -> Edit:
        return Edit(
            np.flatnonzero(images[self._predictions.image]), np.flatnonzero(images[self._objects.image])
        )

    def leave_out_classes(self, classes: Bools) -> Edit:
        return Edit(
            np.flatnonzero(classes[self._predictions.label]), np.flatnonzero(classes[self._objects.label])
        )

    def add_labels(self, predictions: Ints) -> Edit:
        """Gives each of these predictions a label to match."""
        usual, confidence = self._usual(self._predictions.label[predictions]), self._predictions.confidence
        labelled = np.full(len(predictions), NONE)
        return Edit(hits=Hits(labelled, predictions, usual.label, confidence[predictions], usual.passed))

    def rename_predictions(self, predictions: Ints, objects: Ints) -> Edit:
        """Gives each prediction its object's class. One that then repeats a surer box is deleted."""
        predictions_left, objects = self._surest(predictions, objects)
        return Edit(predictions, hits=self._paired(predictions_left, objects, self._objects.label[objects]))

    def rename_labels(self, predictions: Ints, objects: Ints) -> Edit:
        """Gives each object the class of the surest of its predictions."""
        predictions, objects = self._surest(predictions, objects)
        return Edit(hits=self._paired(predictions, objects, self._predictions.label[predictions]))

    def tighten(self, predictions: Ints, objects: Ints, like: Bools | None = None) -> Edit:
        """Fits each prediction to its object as usual, or as the hits of the classes in `like` do.

        One that then repeats a surer box is deleted.
        """
        surest, objects = self._surest(predictions, objects)
        usual, confidence = self._usual(self._objects.label[objects], like), self._predictions.confidence
        return Edit(predictions, hits=Hits(objects, surest, usual.label, confidence[surest], usual.passed))

    def _surest(self, predictions: Ints, objects: Ints) -> tuple[Ints, Ints]:
        """For each object its most confident prediction, unless another that is surer has found it."""
        confidence = self._predictions.confidence
        finder = self._evaluation.matching.matched_prediction[objects]
        useful = (finder == NONE) | (confidence[predictions] >= confidence[finder])
        predictions, objects = predictions[useful], objects[useful]
        first = highest_of_each(objects, confidence[predictions])
        return predictions[first], objects[first]

    def _paired(self, predictions: Ints, objects: Ints, label: Ints) -> Hits:
        iou = self._predictions.shapes.similarity(predictions, self._objects.shapes, objects)
        passed = passed_steps(iou) | 1 << OWN_BIT
        return Hits(objects, predictions, label, self._predictions.confidence[predictions], passed)

    def _usual(self, label: Ints, like: Bools | None = None) -> Hits:
        """For each label, one of the hits of its class, or of the classes in `like`."""
        models = self._models if like is None else self._models[like[self._models.label]]
        count = np.bincount(models.label, minlength=len(self._evaluation.dataset.classes))
        if not len(models):
            none, passed = np.full(len(label), NONE), passed_steps(np.full(len(label), _FAIR_IOU))
            return Hits(none, none, label, np.ones(len(label)), passed | 1 << OWN_BIT)
        has_own = count[label] >= _FEWEST_MODELS
        start, length = starts_of(count)[label] * has_own, np.where(has_own, count[label], len(models))
        place = (np.arange(1, len(label) + 1) * _GOLDEN % 1 * length).astype(int)
        return replace(models[start + place], label=label)

    @cached_property
    def _models(self) -> Hits:
        """The counted hits, by class and falling confidence."""
        hits = self._scorer.hits
        is_counted = self._evaluation.outcomes.predictions[hits.prediction] == Status.TP
        return hits[is_counted & (hits.passed >> OWN_BIT != 0)]


def _evenly(rows: Ints, share: float) -> Ints:
    count = round(len(rows) * float(np.clip(share, 0, 1)))
    chosen: Ints = rows[((np.arange(count) + 0.5) * len(rows) / max(count, 1)).astype(int)]
    return chosen
