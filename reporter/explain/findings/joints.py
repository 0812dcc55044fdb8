"""Keypoints that are put left for right, on a neighbour, nowhere near their joint, or only near it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from reporter.arrays import NONE, Ints
from reporter.explain.finding import Candidate, quoted
from reporter.explain.findings.evidence import Evidence
from reporter.explain.findings.refitting import mended_by, tries_of
from reporter.explain.joints import JointError, joint_errors
from reporter.geometry.poses import Poses
from reporter.geometry.skeleton import COCO_JOINTS, without_side
from reporter.numerals import listed, percent
from reporter.workers import Workers

_WORDS = {
    JointError.INVERSION: (
        "swapped left for right",
        "lie on the same joint of the other side",
        "Check that flip_idx pairs each left point with its right, since flips in training otherwise teach "
        "the swap, and that the labels all mean the subject's own left. Then add views from behind.",
    ),
    JointError.SWAP: (
        "put on a neighbour",
        "lie on that joint of another object",
        "Train on more images in which objects overlap, or paste them together as an augmentation. For a "
        "top-down model, check how tightly each crop fits its object.",
    ),
    JointError.MISS: (
        "lost",
        "lie far from their joint",
        "Add training data in which these joints are hidden or in unusual poses, augment by covering parts "
        "of the object, and check that the points are in the labels' order.",
    ),
    JointError.JITTER: (
        "imprecise",
        "lie near their joint, but not on it",
        "Train and predict at a larger image size, or weight the pose loss more. If two labellers would "
        "disagree by as much, the sigmas are too strict.",
    ),
}
"""Per error: the end of a title, what such points do, and advice."""
_LEAST_RATE = {
    JointError.INVERSION: 0.04,
    JointError.SWAP: 0.03,
    JointError.MISS: 0.08,
    JointError.JITTER: 0.2,
}
"""Of the labelled points. A good model has less."""
_STANDS_OUT = 2
_FEWEST_POINTS = 8
_MOST_NAMED = 3


def confused(run: Evidence) -> Iterator[Candidate]:
    return _find(run, (JointError.INVERSION, JointError.SWAP))


def inexact(run: Evidence) -> Iterator[Candidate]:
    return _find(run, (JointError.MISS, JointError.JITTER))


def _find(run: Evidence, errors: Sequence[JointError]) -> Iterator[Candidate]:
    dataset = run.dataset
    labels, predicted = dataset.objects.shapes, dataset.predictions.shapes
    if not (isinstance(labels, Poses) and isinstance(predicted, Poses) and len(tries := tries_of(run))):
        return
    tries = tries[np.argsort(tries.object)]
    drawn = predicted[tries.prediction]
    kind, _ = joint_errors(dataset, labels, tries.object, drawn.points, Workers(1))
    # Left and right count as one joint.
    joint_names, joint = np.unique(
        [without_side(name) for name in labels.skeleton.names], return_inverse=True
    )
    labelled = np.bincount(joint, (kind != NONE).sum(axis=0))
    claimed = np.zeros(len(dataset.objects), bool)
    for error in errors:
        fault, place, advice = _WORDS[error]
        count = np.bincount(joint, (kind == error).sum(axis=0))
        worst = _standing_out(count, labelled)
        is_chosen = np.isin(joint, worst) if len(worst) else np.ones(len(joint), bool)
        is_wrong = (kind == error) & is_chosen
        points, of = int(is_wrong.sum()), int((kind[:, is_chosen] != NONE).sum())
        if points < max(_FEWEST_POINTS, _LEAST_RATE[error] * of):
            continue
        better = replace(
            drawn, points=np.where(is_wrong[..., None], labels.points[tries.object], drawn.points)
        )
        # A miss that a more specific error explains is not this one's.
        if not (mended := mended_by(run, tries, better, is_wrong.any(axis=1) & ~claimed[tries.object], 0.01)):
            continue
        claimed[mended.missed] = True
        names = joint_names[worst].tolist()
        text = _text(names, points, of, place, int(count.sum()) - points, int(labelled.sum()) - of)
        text += _commonest(joint_names.tolist(), count, labelled) if not names else ""
        text += f" With these points put right, the poses would {mended.outcome}."
        evidence = {"error": error.name.lower(), "joints": names, "points": points, "of": of}
        title = f"{_subject(names)} {fault}"
        yield Candidate(
            "joints", [], title, text, advice, evidence, mended.edit, mended.missed, mended.predictions
        )


def _standing_out(count: Ints, labelled: Ints) -> Ints:
    """The few joints that have most of the errors, at a far higher rate than the rest. Worst first."""
    order = np.argsort(-count / np.maximum(labelled, 1), kind="stable")
    best, best_score = order[:0], 0.0
    for size in range(1, min(_MOST_NAMED + 1, len(order))):
        worst, rest = order[:size], order[size:]
        rate, other_rate = (count[each].sum() / max(labelled[each].sum(), 1) for each in (worst, rest))
        lowest = count[worst[-1]] / max(labelled[worst[-1]], 1)
        errors, expected = count[worst].sum(), other_rate * labelled[worst].sum()
        is_sure = errors - expected > 3 * np.sqrt(errors)
        stands_out = lowest >= _STANDS_OUT * other_rate and errors >= 0.4 * count.sum()
        if is_sure and stands_out and (score := errors * (rate - other_rate) / rate) > best_score:
            best, best_score = worst, score
    return best


def _subject(names: Sequence[str]) -> str:
    """Such as 'Wrists and ankles are'. Names that may not be English nouns stay as they are."""
    if not names:
        return "Joints are"
    if all(name.lower() in COCO_JOINTS for name in names):
        return f"{listed([f'{name}s' for name in names]).capitalize()} are"
    return f"{listed([*map(quoted, names)])} {'are' if len(names) > 1 else 'is'}"


def _text(names: Sequence[str], points: int, of: int, place: str, others: int, of_others: int) -> str:
    share = percent(points / of)
    if not names:
        return f"On the poses that were detected, {points:,} of {of:,} labelled points ({share}) {place}."
    return (
        f"{points:,} of {of:,} {listed([*map(quoted, names)])} points {place}: {share}, against "
        f"{percent(others / max(of_others, 1))} of the other joints."
    )


def _commonest(names: Sequence[str], count: Ints, labelled: Ints) -> str:
    rate = count / np.maximum(labelled, _FEWEST_POINTS)
    worst = np.argsort(-rate, kind="stable")[: min(_MOST_NAMED, len(rate) - 1)]
    parts = [f"{quoted(names[n])} ({percent(count[n] / labelled[n])})" for n in worst if count[n]]
    return f" Most often: {listed(parts)}." if parts else ""
