"""Puts the causes that a search found into words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from reporter.boxes.arrays import NONE, Floats, Ints
from reporter.diagnose.causes import Search
from reporter.diagnose.conditions import TOUCHING
from reporter.diagnose.errors import Errors, MissReason
from reporter.diagnose.finding import Finding, quoted
from reporter.diagnose.frames import Clock
from reporter.diagnose.search import Cause, expected_without
from reporter.measure.counts import Status
from reporter.measure.evaluation import Evaluation
from reporter.numerals import counted, decimal, listed, percent, rounded

_MOST_NAMED = 4
_LEAST_ODDS, _LEAST_LATER_ODDS, _LEAST_SHARE = 1.4, 1.7, 0.03

# By kind, or by kind and end: what such objects are called, and what helps with their misses.
_REMEDIES = {
    "scale low": ("Small objects", "Train and predict at a larger image size, or tile the images."),
    "scale high": ("Large objects", "Add close-ups to the training data, or widen the scale augmentation."),
    "occlusion": (
        "Covered objects",
        "Add partly hidden objects to the training data, or augment with cut-out or copy-paste.",
    ),
    "angle": (
        "Objects at an unusual angle",
        "Augment with rotation, or add training data that shows these classes at such angles.",
    ),
    "shape": (
        "Objects of unusual shape",
        "Add training data that shows these classes in other poses and from other angles, or augment with "
        "rotation.",
    ),
    "edge": (
        "Objects at the image edge",
        "Augment with crops and shifts that cut objects off, and check that such objects are labelled alike "
        "in training and validation.",
    ),
    "crowding": (
        "Objects in crowds",
        "Add crowded scenes to the training data, and check the model's limit on boxes per image.",
    ),
    "brightness low": (
        "Objects in the dark",
        "Add dark scenes to the training data, or augment the exposure.",
    ),
    "brightness high": (
        "Objects in bright light",
        "Add such scenes to the training data, or augment the exposure.",
    ),
    "blur": ("Blurred objects", "Augment with blur, or improve the camera's focus or shutter speed."),
    "metadata": (
        "Objects",
        "Add training data from such images, and check that they are labelled like the rest.",
    ),
    "temporal": (
        "Objects",
        "Look at what changes in those frames, and add frames like them to the training data.",
    ),
}
_LOOK_ADVICE = (
    "Add such images to the training data as hard negatives, and check that their labels are complete."
)
_REASONS = {
    MissReason.BELOW_CUT: "were found below the confidence cut, so a lower cut would bring them back",
    MissReason.WRONG_CLASS: "were seen but given another class",
    MissReason.MERGED: "share a box with a neighbour, so a higher NMS IoU threshold may part them",
    MissReason.LOOSE_BOX: "were seen but boxed too loosely",
}


@dataclass(frozen=True)
class _Slice:
    """A cause, as sentences and evidence need it."""

    phrase: str
    within: str
    """What the phrase describes, "images" or "frames". Empty if it describes the objects themselves."""
    name: str
    remedy: str
    evidence: dict[str, Any]
    extremity: Floats
    """Per row: higher for those that show the condition more clearly."""


def miss_findings(
    evaluation: Evaluation, errors: Errors, search: Search, clock: Clock | None
) -> list[Finding]:
    causes, missed = search.causes(), search.outcome.errors > 0
    total, findings = int(missed.sum()), []
    for cause, expected in _costly(search, causes):
        what, others = _describe(cause, clock), cause.scope & ~cause.inside
        classes = [] if cause.label == NONE else [evaluation.dataset.classes[cause.label]]
        count, misses = int(cause.inside.sum()), int((missed & cause.inside).sum())
        rate, other_rate, like_rate = misses / count, float(missed[others].mean()), expected / count
        cost = round(misses - expected)

        subject = f"Objects of class {quoted(classes[0])}" if classes else "Objects"
        contrast = f"others{' of that class' if classes else ''} {percent(other_rate)}"
        # Where class or another finding explains much of the gap, or hides it, the plain rates mislead.
        if abs(like_rate - other_rate) > (rate - like_rate) / 4:
            contrast += f" ({percent(like_rate)} if they were otherwise alike)"
        text = (
            f"{subject} {what.within and f'in {what.within} '}{what.phrase} are missed {percent(rate)} of the time, "
            f"{contrast}; this accounts for about {min(total, rounded(cost)):,.0f} of {total:,} misses."
        )
        rows = np.flatnonzero(missed & cause.inside)
        objects = search.rows[rows[np.argsort(-what.extremity[rows], kind="stable")]]
        reasons = np.bincount(errors.reason[objects], minlength=len(MissReason))
        evidence = {
            **what.evidence,
            "errors": "misses",
            "objects": count,
            "images": len(np.unique(evaluation.dataset.objects.image[search.rows[cause.inside]])),
            "missed": misses,
            "miss_rate": rate,
            "other_miss_rate": other_rate,
            "expected_miss_rate": like_rate,
            "reasons": {reason.name.lower(): int(reasons[reason]) for reason in MissReason},
            "z": round(cause.z, 2),
        }
        title = f"{what.name} are missed" + (f": {classes[0]}" if classes else "")
        advice = what.remedy + _commonest_reason(reasons)
        findings.append(Finding(cause.candidates.kind, classes, title, text, advice, cost, evidence, objects))
    return findings


def alarm_findings(evaluation: Evaluation, search: Search, clock: Clock | None) -> list[Finding]:
    causes, predictions = search.causes(), evaluation.dataset.predictions
    alarms, findings = evaluation.verdicts.by_image.fp, []
    # The search counted a lasting false alarm once; the reader is told of all.
    search = replace(search, outcome=replace(search.outcome, errors=alarms.astype(float)))
    for cause, expected in _costly(search, causes):
        what, count = _describe(cause, clock), int(alarms[cause.inside].sum())
        rate, other_rate = float(alarms[cause.inside].mean()), float(alarms[~cause.inside].mean())
        cost, like_rate = round(count - expected), expected / cause.inside.sum()
        alike = abs(like_rate - other_rate) > (rate - like_rate) / 4
        text = (
            f"{what.within.capitalize()} {what.phrase} have {decimal(rate, 1)} false alarms each, others {decimal(other_rate, 1)}"
            f"{f' ({decimal(like_rate, 1)} if they were otherwise alike)' * bool(alike)}; this accounts for "
            f"about {min(alarms.sum(), rounded(cost)):,.0f} of {counted(alarms.sum(), 'false alarm')}."
        )
        rows = np.flatnonzero(evaluation.verdicts.predictions == Status.FP)
        rows = rows[cause.inside[predictions.image[rows]]]
        rows = rows[np.argsort(-predictions.confidence[rows], kind="stable")]
        evidence = {
            **what.evidence,
            "errors": "false alarms",
            "images": int(cause.inside.sum()),
            "false_alarms": count,
            "fp_per_image": rate,
            "other_fp_per_image": other_rate,
            "expected_fp_per_image": float(like_rate),
            "z": round(cause.z, 2),
        }
        title = f"False alarms gather in {what.within} {what.phrase.partition(' (')[0]}"
        kind = cause.candidates.kind
        findings.append(Finding(kind, [], title, text, _LOOK_ADVICE, cost, evidence, predictions=rows))
    return findings


def _costly(search: Search, causes: Sequence[Cause]) -> Iterator[tuple[Cause, float]]:
    """The causes that still matter beside all the others, with the errors to expect without each."""
    outcome = search.outcome
    for rank, (cause, expected) in enumerate(zip(causes, expected_without(outcome, causes), strict=True)):
        seen, rows = outcome.errors[cause.inside].sum(), cause.inside.sum()
        odds = seen / expected * ((rows - expected) / (rows - seen + 1e-9) if outcome.binary else 1)
        # No measure is exact, so a faint later cause may be the remains of an earlier one.
        least = _LEAST_LATER_ODDS if rank else _LEAST_ODDS
        if odds >= least and seen - expected >= _LEAST_SHARE * outcome.errors.sum():
            yield cause, expected


def _describe(cause: Cause, clock: Clock | None) -> _Slice:
    candidates, condition = cause.candidates, cause.candidates.condition
    level: Floats = np.zeros(len(cause.inside))
    evidence: dict[str, Any]
    if condition is None:
        assert clock
        spans = clock.merged(cause.ranges)
        phrase = "numbered " + _some([clock.describe(*span) for span in spans], "and")
        stretches = [
            {
                "sequence": clock.names[clock.sequence[a]],
                "first": int(clock.frame[a]),
                "last": int(clock.frame[b - 1]),
            }
            for a, b in spans
        ]
        evidence, noun = (
            {"condition": "frames", "stretches": stretches},
            "frames" if clock.is_video else "images",
        )
        return _Slice(phrase, noun, f"Objects in some {noun}", _REMEDIES["temporal"][1], evidence, level)

    if condition.is_named:
        values = [condition.names[first - 1] for first, _ in cause.ranges]
        end, phrase = "", condition.high.format(_some([quoted(value) for value in values], "or"))
        evidence = {"condition": condition.key, "values": values}
    else:
        start, stop = cause.ranges[0]
        end, cut = ("low", candidates.cuts[stop - 2]) if start == 1 else ("high", candidates.cuts[start - 2])
        phrase = getattr(condition, end).format(condition.amount(cut))
        if condition.kind == "edge" and cut <= TOUCHING:
            phrase = "cut by the image edge"
        evidence = {"condition": condition.key, "under" if end == "low" else "at_least": float(cut)}
        # The very smallest objects make poor examples, as nothing can be seen in them.
        level = candidates.bin * (-1.0 if end == "low" and condition.kind != "scale" else 1.0)
    keys = (condition.key, f"{condition.kind} {end}", condition.kind)
    name, remedy = next(_REMEDIES[key] for key in keys if key in _REMEDIES)
    name += f" in images {phrase}" * (condition.kind == "metadata")
    return _Slice(phrase, "images" if condition.per_image else "", name, remedy, evidence, level)


def _some(words: Sequence[str], conjunction: str) -> str:
    more = len(words) - _MOST_NAMED
    return listed([*words[:_MOST_NAMED], *[f"{more} more"] * (more > 0)], conjunction)


def _commonest_reason(reasons: Ints) -> str:
    reason = MissReason(int(reasons.argmax()))
    share = reasons[reason] / reasons.sum()
    return (
        f" Of these misses, {percent(share)} {_REASONS[reason]}."
        if share >= 0.4 and reason in _REASONS
        else ""
    )
