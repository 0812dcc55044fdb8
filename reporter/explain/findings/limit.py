"""The output has a ceiling: on the boxes of an image, or on their size."""

from collections.abc import Iterator

import numpy as np

from reporter.arrays import Bools, Ints, distinct, highest_first
from reporter.explain.errors import ErrorType
from reporter.explain.finding import Candidate
from reporter.explain.findings.evidence import Evidence
from reporter.explain.loss.edit import Edit
from reporter.measure.counts import Status
from reporter.numerals import counted, percent

_USUAL_CAPS = (100, 300, 1000)
_FEWEST_IMAGES, _FEWEST_OBJECTS, _LEAST_GAP = 3, 8, 0.1
_BEYOND, _MOSTLY, _CHANCE = 1.1, 0.6, 1e-3


def find(run: Evidence) -> Iterator[Candidate]:
    if run.evaluation.outcomes.overall.tp:
        yield from _boxes_per_image(run)
        yield from _size(run)


def _boxes_per_image(run: Evidence) -> Iterator[Candidate]:
    dataset, counts = run.dataset, run.evaluation.outcomes.by_image
    boxes = np.diff(dataset.predictions.image_starts(len(dataset.images)))
    cap, stated = int(boxes.max()), dataset.model_settings.get("max_det")
    at_cap = boxes == cap
    piles_up = at_cap.sum() >= max(_FEWEST_IMAGES, 2 * np.count_nonzero(boxes == cap - 1))
    # A ceiling does harm only where it cuts off boxes that would have counted.
    full = at_cap & ((counts.objects > cap) | ((counts.tp + counts.fp == cap) & (counts.fn > 0)))
    if not (piles_up or cap in (*_USUAL_CAPS, stated)) or counts.objects[full].sum() <= cap * full.sum():
        return
    missed, edit, recall, others = _found_as_others(run, full[dataset.objects.image])
    if recall > others - _LEAST_GAP:
        return
    ceiling = counted(cap, run.shape, run.shapes)
    elsewhere = "" if full[counts.objects > 0].all() else f", against {percent(others)} elsewhere"
    text = (
        f"No image has more than {ceiling}, and {counted(full.sum(), 'image')} with "
        f"{counts.objects[full].sum():,} objects ran into that ceiling. Recall is {percent(recall)} there"
        f"{elsewhere}."
    )
    setting = (
        f"args.yaml has max_det {cap}. Raise it"
        if stated == cap
        else "Raise the limit (Ultralytics: max_det)"
    )
    advice = (
        f"{setting} well above {counts.objects.max():,}, the most objects in one image, and predict again."
    )
    evidence = {"limit": "boxes_per_image", "ceiling": cap, "images": int(full.sum()), "recall": recall}
    title = f"The output stops at {ceiling} an image"
    yield Candidate("limit", [], title, text, advice, evidence, edit, missed)


def _size(run: Evidence) -> Iterator[Candidate]:
    dataset, status = run.dataset, run.evaluation.outcomes.predictions
    if dataset.images.fractional.any():
        return
    objects, drawn = dataset.objects, dataset.predictions.xywh[np.flatnonzero(status != Status.BELOW), 2:].T
    sides = objects.xywh[:, 2:].T
    measures = {
        "on its longer side": (np.maximum(*drawn).max(), np.maximum(*sides)),
        "in size (the root of its area)": (np.sqrt(np.multiply(*drawn).max()), np.sqrt(np.multiply(*sides))),
    }
    is_open = objects.counted & run.open_objects
    beyond = {words: is_open & (size > _BEYOND * ceiling) for words, (ceiling, size) in measures.items()}
    words = max(beyond, key=lambda words: beyond[words].sum())
    (ceiling, size), large = measures[words], beyond[words]
    images = len(distinct(objects.image[large]))
    if large.sum() < _FEWEST_OBJECTS or images < _FEWEST_IMAGES:
        return
    missed, edit, recall, others = _found_as_others(run, large)
    if recall > _MOSTLY * others or (1 - others) ** images > _CHANCE:
        return
    text = (
        f"No counted {run.shape} is over {ceiling:.0f} px {words}, though "
        f"{counted(large.sum(), 'object')} are well beyond that, up to {size[large].max():.0f} px. "
        f"Recall is {percent(recall)} for them, against {percent(others)}."
    )
    advice = "Look for a size filter, tiles, or anchors that are too small; else train on larger objects."
    evidence = {"limit": "size", "ceiling": float(ceiling), "objects": int(large.sum()), "recall": recall}
    loose = run.alarms.by_confidence(run.are_of_type(ErrorType.LOCALIZATION))
    loose = loose[large[run.errors.target[loose]]]
    edit += run.remedies.remove(loose)
    title = f"{run.shapes.capitalize()} stop at {ceiling:.0f} px"
    yield Candidate("limit", [], title, text, advice, evidence, edit, highest_first(missed, size), loose)


def _found_as_others(run: Evidence, inside: Bools) -> tuple[Ints, Edit, float, float]:
    """The misses inside, an edit that brings their recall up to the others', and both recalls."""
    is_open = run.dataset.objects.counted & run.open_objects
    inside, outside = inside & is_open, ~inside & is_open
    missed = np.flatnonzero(inside & run.missed)
    recall = 1 - len(missed) / max(int(inside.sum()), 1)
    # With nothing to compare with, more boxes are taken to be right as often as the present ones.
    others = 1 - run.missed[outside].mean() if outside.any() else run.evaluation.outcomes.overall.precision
    share = (others - recall) / (1 - recall) if len(missed) else 0
    return missed, run.remedies.find(missed, float(share)), recall, float(others)
