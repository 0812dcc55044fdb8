"""Boxes fit their labels only once they are mirrored or turned: the model saw the image another way up."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from reporter.arrays import Floats, Ints, descending_order, distinct, highest_first
from reporter.data.dataset import Dataset, Instances
from reporter.explain.finding import Candidate
from reporter.explain.findings.evidence import Evidence
from reporter.explain.findings.refitting import evaluated_with
from reporter.explain.loss.scores import scores_of
from reporter.explain.loss.trials import Trial
from reporter.geometry.boxes import Boxes
from reporter.geometry.overlaps import find_overlaps
from reporter.numerals import counted
from reporter.workers import Workers

# What undoes each: whether x and y trade places, and then whether x and y are mirrored.
_TURNS = {
    "mirrored left to right": (False, True, False),
    "mirrored top to bottom": (False, False, True),
    "upside down": (False, True, True),
    "turned a quarter to the left": (True, True, False),
    "turned a quarter to the right": (True, False, True),
    "transposed": (True, False, False),
}
_FIT_IOU = 0.5
_FEWEST_IMAGES, _SAMPLED_OBJECTS = 4, 1000
_MOSTLY, _LEAST_FITTING = 0.5, 0.1
_ADVICE = (
    "Look for an EXIF orientation that only the model or only the labelling tool applied, for a flip that "
    "is not undone, or for x and y in the wrong order."
)


def find(run: Evidence) -> Iterator[Candidate]:
    dataset, counts = run.dataset, run.evaluation.outcomes.by_image
    if type(dataset.predictions.shapes) is not Boxes:
        return
    is_usable = (counts.objects > 0) & (counts.tp + counts.fp > 0) & ~np.isnan(dataset.images.extents[:, 0])
    images = np.flatnonzero(is_usable & (counts.fp > counts.tp))
    sample = images[:: int(counts.objects[images].sum()) // _SAMPLED_OBJECTS + 1]
    if len(sample) < _FEWEST_IMAGES:
        return
    tried = _Tried.on(dataset, sample)
    as_given, fits = tried.fits(), {turn: tried.fits(turn) for turn in _TURNS}
    turn = max(fits, key=lambda turn: int(fits[turn].sum()))
    is_mended = fits[turn] > 2 * as_given
    # One box may lie opposite its object by chance, or on the other of a pair.
    is_telling = is_mended & ((fits[turn] > 1) | (is_mended.sum() > _MOSTLY * len(sample)))
    is_much = fits[turn][is_telling].sum() > _LEAST_FITTING * len(tried.boxes)
    if is_much and is_telling.sum() >= _FEWEST_IMAGES:
        yield _candidate(run, np.flatnonzero(is_usable), turn)


@dataclass(frozen=True)
class _Tried:
    """Some images' objects, and in each as many of the surest boxes: the best threshold may mean nothing."""

    objects: Instances
    boxes: Instances
    extents: Floats

    @classmethod
    def on(cls, dataset: Dataset, images: Ints) -> Self:
        is_tried = np.zeros(len(dataset.images), bool)
        is_tried[images] = True
        objects = dataset.objects.take(np.flatnonzero(is_tried[dataset.objects.image]))
        boxes = dataset.predictions.take(np.flatnonzero(is_tried[dataset.predictions.image]))
        boxes = boxes.take(descending_order(boxes.image, boxes.confidence))
        place = np.arange(len(boxes)) - boxes.image_starts(len(dataset.images))[boxes.image]
        wanted = np.bincount(objects.image, minlength=len(dataset.images))
        return cls(objects, boxes.take(place < wanted[boxes.image]), dataset.images.extents)

    def fits(self, turn: str | None = None) -> Ints:
        """Per image, the objects that a box of their class fits once that turn is undone."""
        boxes = self.boxes
        if turn:
            boxes = replace(boxes, shapes=Boxes(_undone(boxes.xywh, self.extents[boxes.image], turn)))
        pairs = find_overlaps(boxes, self.objects, _FIT_IOU, Workers(1))
        found = distinct(pairs.second[boxes.label[pairs.first] == self.objects.label[pairs.second]])
        return np.bincount(self.objects.image[found], minlength=len(self.extents))


def _undone(xywh: Floats, extents: Floats, turn: str) -> Floats:
    is_transposed, *is_mirrored = _TURNS[turn]
    xywh = xywh[:, [1, 0, 3, 2]] if is_transposed else xywh
    corner, sides = xywh[:, :2], xywh[:, 2:]
    return np.hstack([np.where(is_mirrored, extents - corner - sides, corner), sides])


def _candidate(run: Evidence, images: Ints, turn: str) -> Candidate:
    dataset, boxes = run.dataset, run.dataset.predictions
    tried = _Tried.on(dataset, images)
    before, after = tried.fits(), tried.fits(turn)
    is_general = after.sum() * _LEAST_FITTING > before[before > after].sum()
    chosen = ~np.isnan(tried.extents[:, 0]) if is_general else after > 2 * before
    moved, xywh = chosen[boxes.image], boxes.xywh.copy()
    xywh[moved] = _undone(xywh[moved], tried.extents[boxes.image[moved]], turn)
    scores = scores_of(evaluated_with(run, xywh))

    where = "" if is_general else f" on {counted(chosen.sum(), 'image')}"
    text = (
        f"The surest boxes{where} fit {counted(before[chosen].sum(), 'object')} as they are, and "
        f"{after[chosen].sum():,} if they are taken to be {turn}."
    )
    images_turned = int(chosen.sum())
    evidence = {"problem": "turned", "turn": turn, "images": images_turned, "scale": [1, 1], "shift": [0, 0]}
    advice = _ADVICE
    if is_general:  # otherwise the labels chose the images, and no user could do the same
        trial = Trial("Undo that", scores.over(run.scorer.base))
        advice, evidence = trial.advice + advice, evidence | trial.evidence
    objects = np.flatnonzero(chosen[dataset.objects.image])
    predictions = highest_first(np.flatnonzero(moved), boxes.confidence)
    title = f"Boxes are {turn}{where}"
    return Candidate("bias", [], title, text, advice, evidence, scores, objects, predictions)
