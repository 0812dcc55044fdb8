"""What follows from the findings as a whole: their images, and what to say if there are none."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reporter.arrays import Ints
from reporter.data.dataset import Dataset, Instances
from reporter.explain.causes.misses_and_alarms import evidence_units
from reporter.explain.errors import Errors, ErrorType
from reporter.explain.finding import Finding
from reporter.explain.words import errors_in_words
from reporter.measure.evaluation import Evaluation
from reporter.numerals import counted, listed

_MOST_PATTERN_IMAGES = 200
_TYPES_NAMED, _LEAST_RECALL = 3, 0.1
_ENOUGH_OBJECTS, _ENOUGH_IMAGES, _ENOUGH_TRACKS = 200, 40, 30


def with_varied_examples(finding: Finding, dataset: Dataset) -> Finding:
    """So that the first few differ: one of each named class, then one of each image and its duplicates."""
    unit = evidence_units(dataset.images)

    def varied(rows: Ints, boxes: Instances) -> Ints:
        clearest, turn = rows[:_MOST_PATTERN_IMAGES], np.full(len(rows), 2, np.int8)
        turn[np.unique(unit[boxes.image[clearest]], return_index=True)[1]] = 1
        if finding.classes:
            turn[np.unique(boxes.label[clearest], return_index=True)[1]] = 0
        return rows[np.argsort(turn, kind="stable")]

    objects = varied(finding.objects, dataset.objects)
    return replace(finding, objects=objects, predictions=varied(finding.predictions, dataset.predictions))


def hard_images(evaluation: Evaluation) -> Ints:
    """Those with both misses and false alarms first; then by their errors, then by how little is right."""
    counts = evaluation.outcomes.by_image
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
    evaluation: Evaluation,
    errors: Errors,
    findings: Sequence[Finding],
    track: Ints | None,
    saw_pictures: bool,
) -> str:
    counts = evaluation.outcomes.overall
    if not counts.objects:
        return "There is no labelled object to find, so nothing can be said about misses."
    is_explained = any(finding.kind != "threshold" for finding in findings)
    if not counts.tp and not is_explained:
        return "No object was found, so no condition can stand out. Check the warnings."
    sentences, has_errors = [], bool(counts.fp + counts.fn)
    if not has_errors:
        sentences.append(f"There are no misses and no false alarms{_at(evaluation)}.")
    if shortage := _shortage(evaluation, track):
        which = (
            "every condition" if any("condition" in each.evidence for each in findings) else "the conditions"
        )
        sentences.append(f"There is too little data to tell {which} under which the model fails: {shortage}.")
    if has_errors and not is_explained:
        lead = "Nothing stands out. " if counts.recall >= _LEAST_RECALL else "Next to nothing is found. "
        sentences.append(_largest_types(evaluation, errors, "" if shortage else lead))
    if has_errors and not saw_pictures:
        sentences.append("Without the images, direction, brightness and blur were not looked at.")
    return " ".join(sentences)


def _at(evaluation: Evaluation) -> str:
    has_threshold = evaluation.dataset.predictions.has_confidence
    return f" at the best threshold, {evaluation.threshold:.2f}" if has_threshold else ""


def _largest_types(evaluation: Evaluation, errors: Errors, lead: str) -> str:
    count = errors.counts.sum(axis=0)
    largest = [ErrorType(each) for each in np.argsort(-count, kind="stable")[:_TYPES_NAMED] if count[each]]
    parts = [
        f"{errors_in_words(each, evaluation.dataset.objects.shapes)} ({count[each]:,})" for each in largest
    ]
    return f"{lead}The commonest errors are {listed(parts)}{_at(evaluation)}."


def _shortage(evaluation: Evaluation, track: Ints | None) -> str:
    objects, images = int(evaluation.outcomes.overall.objects), len(evaluation.dataset.images)
    if objects < _ENOUGH_OBJECTS or images < _ENOUGH_IMAGES:
        needed = f"{_ENOUGH_OBJECTS} objects in {_ENOUGH_IMAGES} images"
        return f"{counted(objects, 'object')} in {counted(images, 'image')}, where it takes about {needed}"
    if track is not None and (tracks := int(track.max()) + 1) < _ENOUGH_TRACKS:
        return f"the frames show {counted(tracks, 'different object')}, where it takes about {_ENOUGH_TRACKS}"
    return ""
