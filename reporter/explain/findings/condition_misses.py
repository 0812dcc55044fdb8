"""Objects are missed under some condition."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from reporter.arrays import NONE, Bools, Ints
from reporter.explain.causes.description import Rates, costly_causes, describe, end_of
from reporter.explain.causes.misses_and_alarms import Search
from reporter.explain.causes.search import Cause
from reporter.explain.errors import MissReason
from reporter.explain.finding import Candidate, quoted
from reporter.explain.findings.evidence import Evidence
from reporter.explain.loss.edit import Edit
from reporter.numerals import percent

_FEWEST_ALARMS, _LEAST_ALARM_RATIO = 10, 1.5
_REASONS = {
    MissReason.BELOW_CUT: "were found, but with too little confidence",
    MissReason.WRONG_CLASS: "were seen but given another class",
    MissReason.MERGED: "share a {box} with a neighbour",
    MissReason.LOOSE_BOX: "were seen but {boxed} too loosely",
}


def find(run: Evidence) -> Iterator[Candidate]:
    search = run.miss_search.among(run.open_objects)
    causes = list(costly_causes(search.outcome, search.causes()))
    owner = _owners(search.outcome.errors > 0, causes)
    for number, (cause, rates) in enumerate(causes):
        if (own := np.flatnonzero(owner == number)).size:
            yield _candidate(run, search, cause, rates, own)


def _owners(missed: Bools, causes: Sequence[tuple[Cause, Rates]]) -> Ints:
    """Per row, the cause that its miss is charged to. Causes share a slice by how much each explains."""
    owner = np.full(len(missed), NONE)
    if causes:
        claims = np.cumsum(
            [cause.inside * (1 - rates.expected / rates.inside) for cause, rates in causes], axis=0
        )
        rows = np.flatnonzero(missed & (claims[-1] > 0))
        lots = np.random.default_rng(0).random(len(rows)) if len(causes) > 1 else 0
        owner[rows] = (claims[:, rows] <= lots * claims[-1, rows]).sum(axis=0)
    return owner


def _candidate(run: Evidence, search: Search, cause: Cause, rates: Rates, own: Ints) -> Candidate:
    what, missed = describe(cause, run.frame_order), search.outcome.errors > 0
    classes = [] if cause.label == NONE else [run.dataset.classes[cause.label]]
    subject = f"Objects of class {quoted(classes[0])}" if classes else "Objects"
    subject += f" in {what.within}" if what.within else ""
    text = (
        f"{subject} {what.phrase} are missed {percent(rates.inside)} of the time, "
        f"others{' of that class' if classes else ''} {rates.contrast(percent)}."
    )
    if cause.core and (condition := cause.candidates.condition):
        core_rate = missed[cause.candidates.members(cause.core) & cause.scope].mean()
        core = end_of(condition, cause.candidates, cause.core)[2]
        text += f" It worsens by degrees, to {percent(core_rate)} for those {core}."
    objects = search.rows[own[np.argsort(-what.extremity[own], kind="stable")]]
    reasons = np.bincount(run.errors.reason[objects], minlength=len(MissReason))
    # Those missed in the usual way are the best examples: another may be the label's fault.
    examples = objects[np.argsort(run.errors.reason[objects] != reasons.argmax(), kind="stable")]
    images = np.bincount(search.image[cause.inside], minlength=len(run.dataset.images)) > 0
    evidence = {
        **what.evidence,
        "errors": "misses",
        "objects": int(cause.inside.sum()),
        "images": int(images.sum()),
        "missed": int((missed & cause.inside).sum()),
        "miss_rate": rates.inside,
        "other_miss_rate": rates.others,
        "expected_miss_rate": rates.expected,
        "reasons": {reason.name.lower(): int(reasons[reason]) for reason in MissReason},
        "z": round(cause.z, 2),
    }
    title = f"{what.advice.objects} are missed" + (f": {classes[0]}" if classes else "")
    advice = what.advice.remedy + run.dataset.objects.shapes.worded(_commonest_reason(reasons))
    edit = run.remedies.find(objects, rates.cost / len(objects))
    found = Candidate(cause.candidates.kind, classes, title, text, advice, evidence, edit, examples)
    return _with_false_alarms(run, found, edit, images) if what.within and not classes else found


def _with_false_alarms(run: Evidence, found: Candidate, edit: Edit, images: Bools) -> Candidate:
    """What hides objects in some images often adds false alarms there, and both are one problem."""
    alarms, is_open = run.alarms, run.open_predictions[run.alarms.rows]
    rows = alarms.by_confidence(is_open & images[alarms.boxes.image])
    objects = run.evaluation.outcomes.by_image.objects
    others = np.count_nonzero(is_open & (objects > 0)[alarms.boxes.image]) - len(rows)
    inside, outside = len(rows) / objects[images].sum(), others / max(1, objects[~images].sum())
    if len(rows) < _FEWEST_ALARMS or inside < _LEAST_ALARM_RATIO * outside:
        return found
    rates = f"{inside * 100:.0f} false alarms per 100 objects, others {outside * 100:.0f}"
    return replace(
        found,
        text=f"{found.text} Those images also have {rates}.",
        edit=edit + run.remedies.remove(rows, 1 - outside / inside),
        predictions=rows,
    )


def _commonest_reason(reasons: Ints) -> str:
    reason = MissReason(int(reasons.argmax()))
    share = reasons[reason] / reasons.sum()
    return (
        f" Of these misses, {percent(share)} {_REASONS[reason]}."
        if share >= 0.4 and reason in _REASONS
        else ""
    )
