"""Refuses a reading of the numbers when another plainly fits far better, and names that one."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from reporter.arrays import NONE, Floats
from reporter.doubts import Doubt, DoubtName
from reporter.errors import InputError
from reporter.read.annotations import Annotations, MisreadError, Role
from reporter.read.joining.confidences import confidences
from reporter.read.joining.evidence import Sample, share_outside
from reporter.read.joining.pair_images import Paired
from reporter.read.joining.scales import is_slight, other_scales
from reporter.read.layout import CENTRE, CORNERS, TOP_LEFT, Y_FIRST, Layout, are_fractions

_GOOD_FIT = 0.4
"""With this share of the objects tightly boxed, no other reading can be far better."""
_ROUGH_FIT = 0.3
_ROWS = 2_000
_TELLING_OBJECTS = 20
"""Fewer cannot show that predictions are on the wrong images."""


@dataclass(frozen=True)
class _Alternative:
    sample: Sample
    role: Role
    """Whose numbers it reads differently."""
    reason: str
    cure: str
    settings: dict[str, str]
    doubt: DoubtName = "coordinates"
    is_slight: bool = False


def check_plausible(
    truth: Annotations, predicted: Annotations, images: Paired, sample: Sample
) -> list[Doubt]:
    """Raises where the evidence is plain. Returns doubts where it is slight, or a setting overrules it."""
    if truth.misfit or predicted.misfit:
        raise _misfits(truth, predicted, sample)
    _refuse_corners_as_sizes(truth, sample.size)
    objects = len(sample.objects)
    if not objects or not len(sample.predicted) or sample.fit >= _GOOD_FIT * objects:
        return []
    others = chain(_alternatives(sample), _on_neighbours(truth, predicted, images, sample))
    best = max(others, key=lambda other: round(other.sample.fit, 6), default=None)
    if best is None or not _is_far_better(best.sample, sample):
        return _check_same_images(predicted, images, sample)
    fit = best.sample.fit
    message = (
        f"{best.reason}: about {fit:.0f} of {objects:,} sampled objects would then have a tight box, "
        f"against {sample.fit:.0f} now. {best.cure}"
    )
    reread = _part(sample, best.role)
    layout = reread.layout
    is_plain = fit >= 2 * sample.fit + 2.5 and not _may_be_bias(best, sample)
    if is_plain and layout is not None and not layout.explicit:
        keep = f"To keep the present reading, set {best.role.value} to '{layout}'."
        raise MisreadError(f"{reread.source}: {message} {keep}", best.settings)
    return [Doubt(best.doubt, message[0].upper() + message[1:])]


def _may_be_bias(other: _Alternative, sample: Sample) -> bool:
    """Whether a model whose boxes are all a little off explains the numbers as well as the other reading."""
    if other.doubt != "coordinates" or not _is_roughly_right(sample):
        return False
    # The right columns would leave no offset. A slight scale is a resize's fault or the model's.
    return other.sample.is_off_centre or other.is_slight


def _is_roughly_right(sample: Sample) -> bool:
    return sample.loose_fit >= max(_ROUGH_FIT * len(sample.objects), 2 * sample.by_chance().loose_fit)


def _is_far_better(other: Sample, sample: Sample) -> bool:
    objects = len(sample.objects)
    if other.fit < max(2 * sample.fit + 0.9, 0.1 * objects):
        return False
    return other.fit >= 0.7 * objects or other.fit >= 2 * max(sample.fit, other.by_chance().fit) + 3


def _check_same_images(predicted: Annotations, images: Paired, sample: Sample) -> list[Doubt]:
    """Each split of an export numbers its images afresh, so ids pair up with those of any other."""
    objects = len(sample.objects)
    if objects < _TELLING_OBJECTS or sample.fit > min(0.05 * objects, 2 * sample.by_chance().fit + 1):
        return []
    if _is_roughly_right(sample):
        return []
    reason = "the predictions fit their images' labels no better than they fit other images'"
    cure = "check that the labels and the predictions are of the same split and export."
    if images.by_id and (is_unknown := images.index == NONE).mean() > 0.2:
        raise InputError(
            f"{predicted.source}: the ground truth lacks {is_unknown.sum():,} of its {len(is_unknown):,} "
            f"image ids, and for the rest {reason}. Remove the predictions on those images, or {cure}"
        )
    return [Doubt("image_pairing", f"{reason.capitalize()}. Unless the model is untrained, {cure}")]


def _on_neighbours(
    truth: Annotations, predicted: Annotations, images: Paired, sample: Sample
) -> Iterator[_Alternative]:
    """The labels count their images or frames from 0 and the predictions from 1, or the reverse."""
    if len(sample.objects) < _TELLING_OBJECTS:
        return
    for step, which in ((1, "next"), (-1, "previous")):
        moved = images.index + step
        moved[(images.index == NONE) | (moved < 0) | (moved >= len(sample.size))] = NONE
        reason = f"each image's predictions fit the {which} image's labels far better"
        cure = "Number the images alike in the labels and the predictions: one may count from 0, one from 1."
        other = Sample.of(truth, predicted, moved, sample.size)
        yield _Alternative(other, Role.PREDICTIONS, reason, cure, {}, "image_pairing")


def _alternatives(sample: Sample) -> Iterator[_Alternative]:
    for role in (Role.PREDICTIONS, Role.TRUTH):
        present = _part(sample, role)
        # With x and y swapped in both, the boxes would fit as well, so only the predictions' are swapped.
        for other in _other_layouts(present, y_first=role is Role.PREDICTIONS):
            if other.layout != replace(present.layout or Layout(()), explicit=False):
                reason = f"the {role.noun} fit far better as '{other.layout}' than as '{present.layout}'"
                cure = f"Set {role.value} to '{other.layout}'."
                settings = {role.key: str(other.layout)}
                yield _Alternative(_with_part(sample, role, other), role, reason, cure, settings)
    for scale, other in other_scales(sample):
        cure = "Scale them back to the labelled images, or check data.images and data.image_size."
        reason = f"the predictions seem to be in another image scale ({scale})"
        rescaled = replace(sample, predicted=other)
        yield _Alternative(rescaled, Role.PREDICTIONS, reason, cure, {}, is_slight=is_slight(sample, other))


def _part(sample: Sample, role: Role) -> Annotations:
    return sample.truth if role is Role.TRUTH else sample.predicted


def _with_part(sample: Sample, role: Role, part: Annotations) -> Sample:
    return replace(sample, truth=part) if role is Role.TRUTH else replace(sample, predicted=part)


def _other_layouts(present: Annotations, *, y_first: bool = False) -> Iterator[Annotations]:
    """The same numbers in each usual layout that gives boxes of positive size, the likeliest first."""
    if present.layout is None or not len(present):
        return
    numbers = present.layout.numbers(present.xywh, present.confidence)
    usual = (CENTRE, CORNERS, TOP_LEFT) if present.fractional else (CORNERS, TOP_LEFT, CENTRE)
    for box in (*usual, *(Y_FIRST if y_first else ())):
        orders = [box] if len(numbers) == 4 else [(*box, "confidence"), ("confidence", *box)]
        for order in orders:
            # The class and the skipped columns keep their places.
            reordered = iter(order)
            words = [word if word in ("class", "_") else next(reordered) for word in present.layout.words]
            layout, columns = Layout(tuple(words)), dict(zip(order, numbers, strict=True))
            xywh = layout.xywh(columns)
            if (xywh[:, 2:] >= 0).all(axis=1).mean() > 0.98:
                xywh[:, 2:] = xywh[:, 2:].clip(0)
                confidence = columns.get("confidence", present.confidence)
                other = replace(present, xywh=xywh, shapes=None, confidence=confidence, layout=layout)
                yield replace(other, fractional=are_fractions(xywh))


def _share_inside(annotations: Annotations, size: Floats) -> float:
    """The share of boxes that lie in their image, less the share of confidences outside 0 to 1."""
    confidence = confidences(annotations)
    is_share = (confidence >= 0) & (confidence <= 1)
    return float(is_share.mean()) - share_outside(annotations, size)


def _thinned(annotations: Annotations) -> Annotations:
    return annotations.take(np.arange(0, len(annotations), len(annotations) // _ROWS + 1))


def _refuse_corners_as_sizes(truth: Annotations, size: Floats) -> None:
    """With corners read as sizes in both, labels and predictions fit each other, but not their images."""
    if truth.layout is None or truth.layout.explicit or truth.layout.words != TOP_LEFT or len(truth) < 10:
        return
    thinned = _thinned(truth)
    if _share_inside(thinned, size) < 0.75:
        for other in _other_layouts(thinned):
            if other.layout == Layout(CORNERS) and _share_inside(other, size) > 0.98:
                raise InputError(
                    f"{truth.source}: as '{truth.layout}' many boxes leave their image, and as "
                    f"'{other.layout}' they do not. Set {Role.TRUTH.value} to the one that is right."
                )


def _misfits(truth: Annotations, predicted: Annotations, sample: Sample) -> MisreadError:
    """Proposes a layout wherever one is needed: the best fit, or else the one with most boxes inside."""
    lines, settings = [], {}
    for role, whole in ((Role.TRUTH, truth), (Role.PREDICTIONS, predicted)):
        if not whole.misfit:
            continue
        size = sample.size if role is Role.TRUTH else np.full((len(whole.images), 2), np.nan)
        other_is_known = role is Role.PREDICTIONS or not predicted.misfit
        others = _other_layouts(_part(sample, role))
        trials = {other.layout: _with_part(sample, role, other) for other in others}
        fits = {layout: trial.fit for layout, trial in trials.items() if other_is_known}
        fits = {layout: fit for layout, fit in fits.items() if fit >= 0.1 * len(sample.objects)}
        inside = {other.layout: _share_inside(other, size) for other in _other_layouts(_thinned(whole))}
        layout = max(inside, key=lambda one: (fits.get(one, 0), round(inside[one], 1)), default=whole.layout)
        sample = trials.get(layout, sample)
        settings[role.key] = str(layout)
        lines.append(
            f"{whole.source}: {whole.misfit} ({whole.where(0)}). The columns fit '{layout}': "
            f"if that is right, set {role.value} to '{layout}'."
        )
    return MisreadError("\n".join(lines), settings)
