"""Some images seem never to have been run."""

from collections.abc import Iterator

import numpy as np

from reporter.explain.finding import Candidate
from reporter.explain.findings.evidence import Evidence
from reporter.explain.quantiles import quantiles_of
from reporter.numerals import counted, percent

_FEWEST_IMAGES, _NEARLY_ALL = 3, 0.9
_PLENTY = 10  # where nearly every other image has so many boxes, having none is no judgement of the model's
_ADVICE = "Predict on every image. Check for a job that stopped early, and for images that failed to load."


def find(run: Evidence) -> Iterator[Candidate]:
    dataset, counts = run.dataset, run.evaluation.outcomes.by_image
    boxes, labelled = np.diff(dataset.predictions.image_starts(len(dataset.images))), counts.objects > 0
    empty = labelled & (boxes == 0)
    if empty.sum() < _FEWEST_IMAGES or not (labelled & ~empty).any():
        return
    recall = float(counts[~empty].pooled().recall)
    is_doubted = any(doubt.name == "images_not_run" for doubt in dataset.doubts)
    is_unlike_the_rest = quantiles_of(boxes[labelled & ~empty], 0.05) >= _PLENTY
    if not (is_doubted or is_unlike_the_rest or (empty[labelled].mean() >= _NEARLY_ALL and recall > 0.5)):
        return
    missed = np.flatnonzero(run.missed & empty[dataset.objects.image])
    text = (
        f"{empty.sum():,} of the {labelled.sum():,} images with objects have no prediction at all, so their "
        f"{counted(len(missed), 'object')} are missed. On the others, recall is {percent(recall)}."
    )
    evidence = {"images": int(empty.sum()), "missed": len(missed), "other_recall": recall}
    edit, title = run.remedies.leave_out_images(empty), "Some images seem never to have been run"
    yield Candidate("no_predictions", [], title, text, _ADVICE, evidence, edit, missed)
