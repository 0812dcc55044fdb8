"""Settles each image's size, and says where the labels, the pictures and the predictions disagree on it."""

from dataclasses import replace

import numpy as np

from reporter.arrays import NONE, Bools, Floats, Ints
from reporter.doubts import Doubt
from reporter.errors import examples
from reporter.numerals import counted
from reporter.read.annotations import Annotations
from reporter.read.joining.evidence import Sample

_EDGE_SLACK = 1.02


def with_all_sizes(
    truth: Annotations, predicted: Annotations, paired: Ints, default: tuple[int, int] | None
) -> Annotations:
    """The labels' own size stands, since their boxes refer to it."""
    stated, on_disk = np.full((2, len(truth.images), 2), np.nan)
    stated[paired[paired != NONE]] = predicted.images.sizes()[paired != NONE]
    if truth.images.size_on_disk is not None:
        on_disk[: len(truth.images.size_on_disk)] = truth.images.size_on_disk
    truth = _with_swapped_sides_mended(truth, on_disk)
    declared = truth.images.sizes()
    size = np.where(np.isnan(declared), stated, declared)
    if default is not None:
        size = np.where(np.isnan(size), default, size)
    truth = truth.with_images(size=size)
    for other, where in ((on_disk, "on disk"), (stated, "in the predictions")):
        differs = (np.abs(declared - other) > 1).any(axis=1)
        if differs.any():
            text = _difference(truth, other, differs, where)
            is_harmful = _spoils_the_fit(truth, predicted, paired, other, differs)
            truth = truth.doubting(Doubt("image_sizes", text)) if is_harmful else truth.warning(text)
    return truth


def _with_swapped_sides_mended(truth: Annotations, on_disk: Floats) -> Annotations:
    """Labels that ignore EXIF rotation declare the same size, but their boxes keep within it."""
    declared = truth.images.sizes()
    is_swapped = (declared == on_disk[:, ::-1]).all(axis=1) & (declared[:, 0] != declared[:, 1])
    if truth.fractional or not is_swapped.any():
        return truth
    leaves_declared, leaves_picture = _has_box_outside(truth, declared), _has_box_outside(truth, on_disk)
    is_shown = is_swapped & leaves_declared & ~leaves_picture
    if not is_shown.any():
        return truth
    # An image whose boxes fit both ways follows the others, if those agree.
    is_contradicted = (is_swapped & leaves_picture & ~leaves_declared).any()
    is_mended = is_shown if is_contradicted else is_swapped
    names = [truth.images.names[n] for n in np.flatnonzero(is_mended).tolist()]
    return truth.with_images(size=np.where(is_mended[:, None], on_disk, declared)).warning(
        f"The labels swap the width and height of {counted(len(names), 'image')}: {examples(names)}. "
        "Their boxes fit the pictures, so the pictures' sizes are used."
    )


def _has_box_outside(truth: Annotations, size: Floats) -> Bools:
    far_corner = truth.xywh[:, :2] + truth.xywh[:, 2:]
    is_outside = (far_corner > _EDGE_SLACK * size[truth.image]).any(axis=1)
    return np.bincount(truth.image[is_outside], minlength=len(size)) > 0


def _difference(truth: Annotations, other: Floats, differs: Bools, where: str) -> str:
    images = np.flatnonzero(differs).tolist()
    declared, found = truth.images.sizes()[images[0]], other[images[0]]
    cause = "that ignore EXIF rotation" if (found[::-1] == declared).all() else "made before resizing"
    return (
        f"{counted(len(images), 'image has', 'images have')} another size {where} than the labels declare: "
        f"{examples(truth.images.names[n] for n in images)}. The first is {found[0]:g} x {found[1]:g}, not "
        f"{declared[0]:g} x {declared[1]:g}. Labels {cause} do not fit predictions made on these files."
    )


def _spoils_the_fit(
    truth: Annotations, predicted: Annotations, paired: Ints, other: Floats, differs: Bools
) -> bool:
    """Reduced copies of the pictures do no harm where the model ran on the originals."""
    size, is_affected = truth.images.sizes(), differs[paired]
    affected = Sample.of(truth, predicted, np.where(is_affected, paired, NONE), size)
    rest = Sample.of(truth, predicted, np.where(is_affected, NONE, paired), size)
    if not len(affected.objects) or not len(affected.predicted):
        return False
    if affected.fit_share < max(rest.fit_share / 2, 0.05):
        return True
    boxes = affected.predicted
    rescaled = replace(boxes, xywh=boxes.xywh * np.tile(size / other, 2)[boxes.image])
    return not boxes.fractional and replace(affected, predicted=rescaled).fit > 1.1 * affected.fit + 1
