"""Masks that lie on their objects, but are too fat or thin, or outline them badly."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from reporter.arrays import Bools, Floats, Ints, ratio
from reporter.explain.errors import MissReason
from reporter.explain.finding import Candidate
from reporter.explain.findings.evidence import Evidence
from reporter.explain.findings.naming import commonest_first, in_a_sentence, titled
from reporter.explain.findings.refitting import Tries, mended_by, tries_of
from reporter.geometry.boxes import Boxes
from reporter.geometry.masks.column import Masks
from reporter.geometry.masks.patches import Patch
from reporter.numerals import counted, decimal, percent

_FEWEST, _MOST_MEASURED = 20, 300
_ONE_SIDED = 0.85
_LEAST_GROWTH = 1.12
"""Of the median mask's area over its label's, or the reverse."""
_POOR_IOU, _LEAST_LAG = 0.7, 0.2
"""A mask is badly outlined if its IoU is under the first, and the second behind that of its envelope."""


def fat_or_thin(run: Evidence) -> Iterator[Candidate]:
    objects, predictions = run.dataset.objects, run.dataset.predictions
    labelled, predicted = objects.shapes, predictions.shapes
    if not (isinstance(labelled, Masks) and isinstance(predicted, Masks)):
        return
    every_try = tries_of(run)
    growth = ratio(predicted.pixels[every_try.prediction], labelled.pixels[every_try.object])
    for is_fat in (True, False):
        chosen = _one_sided(growth if is_fat else 1 / growth, objects.label[every_try.object])
        if not chosen.any():
            continue
        tries = every_try[chosen]
        names = [] if chosen.all() else run.names(commonest_first(objects.label[tries.object]))
        yield from _thickness(run, tries, labelled[tries.object], predicted[tries.prediction], names)


def _one_sided(growth: Floats, label: Ints) -> Bools:
    """All of them if nearly all have grown, else those of the classes where that holds."""

    def holds(own: Floats) -> bool:
        return bool(
            len(own) >= _FEWEST and np.mean(own > 1) >= _ONE_SIDED and np.median(own) >= _LEAST_GROWTH
        )

    if holds(growth):
        return np.ones(len(growth), bool)
    frequent = np.flatnonzero(np.bincount(label) >= _FEWEST)
    return np.isin(label, [each for each in frequent if holds(growth[label == each])])


def _thickness(
    run: Evidence, tries: Tries, truth: Masks, drawn: Masks, names: list[str]
) -> Iterator[Candidate]:
    sample = slice(None, None, len(tries) // _MOST_MEASURED + 1)
    perimeter = np.mean(
        [[patch.perimeter() for patch in side[sample].patches()] for side in (truth, drawn)], axis=0
    )
    margin = float(np.median((drawn.pixels - truth.pixels)[sample] / perimeter))
    is_fat, steps = margin > 0, max(round(abs(margin)), 1)
    correct = partial(Patch.grown, pixels=-steps if is_fat else steps)
    better, rows = Masks.of_patches(map(correct, drawn.patches()), drawn.size), np.arange(len(tries))
    before, after = (float(np.median(masks.similarity(rows, truth, rows))) for masks in (drawn, better))
    mended = mended_by(run, tries, better, np.ones(len(tries), bool), least_rise=-1)
    if after <= before or mended is None:
        return
    growth = float(np.median(ratio(drawn.pixels, truth.pixels)))
    text = (
        f"The {len(tries):,} masks{f' of {in_a_sentence(names)}' if names else ''} on objects typically "
        f"have {decimal(growth, 2)} times their label's area, and {'reach' if is_fat else 'stop'} "
        f"{abs(margin):.1f} px {'beyond' if is_fat else 'short of'} its outline."
    )
    advice = (
        f"{'Erode' if is_fat else 'Dilate'} the masks by {steps} px: that takes their median IoU from "
        f"{decimal(before, 2)} to {decimal(after, 2)}. Or {'raise' if is_fat else 'lower'} the threshold "
        "that makes them binary, and check that training and validation labels are drawn by one rule."
    )
    evidence = {"masks": len(tries), "area_ratio": growth, "margin": margin, "median_iou": [before, after]}
    title = titled(f"Masks are too {'fat' if is_fat else 'thin'}", names)
    covered = tries.prediction[mended.rows]
    yield Candidate(
        "mask_thickness", names, title, text, advice, evidence, mended.edit, mended.missed, covered
    )


def badly_outlined(run: Evidence) -> Iterator[Candidate]:
    objects, predictions = run.dataset.objects, run.dataset.predictions
    if not isinstance(objects.shapes, Masks):
        return
    tries = tries_of(run)
    is_missed = run.missed[tries.object]
    iou = np.where(
        is_missed, run.errors.target_iou[tries.prediction], run.evaluation.matching.matched_iou[tries.object]
    )
    mended = mended_by(run, tries, Boxes(predictions.xywh[tries.prediction]), iou < _POOR_IOU, _LEAST_LAG)
    if mended is None:
        return
    poor, median = tries[mended.rows], float(np.median(iou[mended.rows]))
    growth = ratio(predictions.shapes.areas()[poor.prediction], objects.shapes.areas()[poor.object])
    spilling, unseen = float(np.mean(growth > 1)), int(np.sum(run.errors.reason == MissReason.NOT_SEEN))
    commonest = run.names(commonest_first(objects.label[poor.object], 0.1))
    text = (
        f"{counted(len(poor), 'object is', 'objects are')} found, in that a mask has the right place and "
        f"extent, but badly outlined (median mask IoU {decimal(median, 2)}). That leaves "
        f"{len(mended.missed):,} missed, beside {unseen:,} that are not found at all. {percent(spilling)} of "
        "these masks are larger than their label."
    )
    if commonest:
        text += f" The commonest {'are' if len(commonest) > 1 else 'is'} {in_a_sentence(commonest)}."
    advice = (
        "The mask head is at fault here, not detection. Train at a larger image size or with finer masks "
        "(Ultralytics: mask_ratio=1), and check that labels treat holes and hidden parts by one rule."
    )
    evidence = {
        "objects": len(poor),
        "missed": len(mended.missed),
        "not_found": unseen,
        "median_iou": median,
        "larger": spilling,
    }
    title = "Found, but badly outlined"
    covered = poor.prediction
    yield Candidate("outline", [], title, text, advice, evidence, mended.edit, mended.missed, covered)
