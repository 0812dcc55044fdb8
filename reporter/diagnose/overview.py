"""What follows from the findings as a whole: their order, their images, and what to say if there are none."""

from collections.abc import Sequence

import numpy as np

from reporter.boxes.arrays import Ints
from reporter.boxes.dataset import Dataset
from reporter.diagnose.finding import Finding
from reporter.measure.evaluation import Evaluation
from reporter.numerals import counted

_MOST_PATTERN_IMAGES = 200
_ENOUGH_OBJECTS, _ENOUGH_IMAGES = 200, 40


def ranked(findings: Sequence[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: -finding.cost)


def hard_images(evaluation: Evaluation) -> Ints:
    """Those with both misses and false alarms first; then by their errors, then by how little is right."""
    counts = evaluation.verdicts.by_image
    errors = counts.fp + counts.fn
    return np.lexsort((counts.tp, -errors, (counts.fp == 0) | (counts.fn == 0)))[: np.count_nonzero(errors)]


def pattern_images(dataset: Dataset, findings: Sequence[Finding]) -> dict[str, Ints]:
    patterns = {}
    for kind in dict.fromkeys(finding.kind for finding in findings):
        examples = [
            boxes.image[rows]
            for finding in findings
            if finding.kind == kind
            for boxes, rows in (
                (dataset.objects, finding.objects),
                (dataset.predictions, finding.predictions),
            )
        ]
        # Findings of one kind take turns, so that each has its share of the folder.
        turn = np.concatenate([np.arange(len(each)) for each in examples])
        images, first = np.unique(
            np.concatenate(examples)[np.argsort(turn, kind="stable")], return_index=True
        )
        patterns[kind] = images[np.argsort(first)][:_MOST_PATTERN_IMAGES]
    return patterns


def findings_note(
    evaluation: Evaluation, findings: Sequence[Finding], has_causes: bool, saw_pictures: bool
) -> str:
    counts, images = evaluation.verdicts.overall, len(evaluation.dataset.images)
    errors = f"{counted(counts.fn, 'miss', 'misses')} and {counted(counts.fp, 'false alarm')}"
    if not counts.objects:
        return "There is no labelled object to find, so nothing can be said about misses."
    if not counts.tp:
        return (
            "No object was found, so no condition can stand out. Check the warnings and the confidence cut."
        )
    sentences = []
    if not counts.fp + counts.fn:
        sentences.append("There are no misses and no false alarms.")
    if not has_causes and (counts.objects < _ENOUGH_OBJECTS or images < _ENOUGH_IMAGES):
        sentences.append(
            f"There is too little data to tell under which conditions the model fails: "
            f"{counted(counts.objects, 'object')} in {counted(images, 'image')}. It takes about "
            f"{_ENOUGH_OBJECTS} objects in {_ENOUGH_IMAGES} images to show even a strong cause."
        )
    elif counts.fp + counts.fn and not findings:
        sentences.append(f"No condition or way of failing stands out among the {errors}.")
    if counts.fp + counts.fn and not saw_pictures:
        sentences.append("Without the images, direction, brightness and blur were not looked at.")
    return " ".join(sentences)
