"""Puts a cause that a search found into words and rates."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from reporter.arrays import NONE, Floats
from reporter.explain.causes.candidates import Candidates, Ranges
from reporter.explain.causes.regression import Outcome
from reporter.explain.causes.search import Cause, expected_without, shows_plainly
from reporter.explain.conditions.condition import Advice, Condition
from reporter.explain.finding import quoted
from reporter.explain.frame_order import FrameOrder
from reporter.numerals import listed, percent, some_of

_MOST_NAMED, _MOST_IN_A_TITLE = 4, 2
_LEAST_ODDS, _LEAST_LATER_ODDS, _LEAST_SHARE = 1.4, 1.7, 0.03
_LEAST_CLASS_ODDS = 2  # to say that a condition hurts one class and spares the others

_FRAMES_REMEDY = "Look at what changes in those frames, and add frames like them to the training data."


@dataclass(frozen=True)
class Description:
    """A cause, as sentences and evidence need it."""

    phrase: str
    within: str
    """What the phrase describes, "images" or "frames". Empty if it describes the objects themselves."""
    advice: Advice
    evidence: dict[str, Any]
    extremity: Floats
    """Per row: higher for those that show the condition more clearly."""
    short: str
    """The phrase as a title has it."""


@dataclass(frozen=True)
class Rates:
    """Errors per object or image."""

    inside: float
    others: float
    expected: float
    """Inside, if the cause were absent."""
    cost: int

    def contrast(self, shown: Callable[[float], str]) -> str:
        # Where class or another finding explains much of the gap, or hides it, the plain rates mislead.
        misleads = abs(self.expected - self.others) > (self.inside - self.expected) / 4
        fair = f" ({shown(self.expected)} when comparing like with like)" if misleads else ""
        return f"{shown(self.others)}{fair}"


def costly_causes(outcome: Outcome, causes: Sequence[Cause]) -> Iterator[tuple[Cause, Rates]]:
    """The causes that still matter beside all the others."""
    total = outcome.errors.sum()
    for rank, (cause, expected) in enumerate(zip(causes, expected_without(outcome, causes), strict=True)):
        inside, others = outcome.errors[cause.inside], outcome.errors[cause.scope & ~cause.inside]
        seen, rows = float(inside.sum()), len(inside)
        odds_ratio = seen / expected * ((rows - expected) / (rows - seen + 1e-9) if outcome.binary else 1)
        # No measure is exact, so a faint later cause may be the remains of an earlier one.
        least = _LEAST_CLASS_ODDS if cause.label != NONE else _LEAST_LATER_ODDS if rank else _LEAST_ODDS
        rates_agree = shows_plainly(outcome, cause.inside, cause.scope)
        if odds_ratio >= least and rates_agree and seen - expected >= _LEAST_SHARE * total:
            cost = round(seen - expected)
            yield cause, Rates(seen / rows, float(others.mean()), expected / rows, cost)


def describe(cause: Cause, frame_order: FrameOrder | None) -> Description:
    candidates, condition = cause.candidates, cause.candidates.condition
    if condition is None:
        assert frame_order
        return _describe_frames(cause, frame_order)

    advice = condition.advice
    extremity: Floats = np.zeros(len(cause.inside))
    evidence: dict[str, Any] = {"condition": condition.key}
    if condition.grid:
        phrase, short, evidence["region"] = _region(condition.grid, cause.ranges)
    elif condition.is_named:
        rows = np.bincount(candidates.bin[cause.inside], minlength=candidates.bins)
        largest_first = sorted((start for start, _ in cause.ranges), key=lambda start: -rows[start])
        evidence["values"] = [condition.names[start - 1] for start in largest_first]
        names = [quoted(value) for value in evidence["values"]]
        phrase, short = (
            condition.high.format(some_of(names, most, "or")) for most in (_MOST_NAMED, _MOST_IN_A_TITLE)
        )
    else:
        is_low, edge, phrase = end_of(condition, candidates, cause.ranges)
        # A title leaves out a measure's figure in brackets. Users' own names may hold brackets too.
        short = phrase if condition.kind in ("metadata", "context") else phrase.partition(" (")[0]
        evidence["under" if is_low else "at_least"] = float(edge)
        extremity = candidates.bin * (-1.0 if is_low and condition.lowest_first else 1.0)
        if cause.core and not condition.lowest_first:
            extremity = np.where(candidates.members(cause.core), extremity, -1)
        if is_low and condition.low_advice:
            advice = condition.low_advice
    assert advice, f"{condition.key} can be named, so it needs advice"
    advice = replace(advice, objects=advice.objects.format(short))
    return Description(phrase, "images" if condition.per_image else "", advice, evidence, extremity, short)


def end_of(condition: Condition, candidates: Candidates, ranges: Ranges) -> tuple[bool, float, str]:
    """For a slice of a quantity: whether it is the low end, its edge, and its description."""
    [(start, stop)] = ranges
    is_low = start == 1
    edge = candidates.edges[(stop if is_low else start) - 2]  # bin 2 begins at the first edge
    wording = condition.low if is_low else condition.high
    return is_low, edge, condition.phrases.get(edge, wording.format(condition.amount(edge)))


def _region(lines: Sequence[float], cells: Ranges) -> tuple[str, str, list[float]]:
    """In full, in short, and as corners in shares of the frame."""
    rows, columns = np.divmod([start - 1 for start, _ in cells], len(lines) - 1)
    left, top, right, bottom = (
        lines[n] for n in (columns.min(), rows.min(), columns.max() + 1, rows.max() + 1)
    )
    sides = [_side(top, bottom, "top", "bottom"), _side(left, right, "left", "right")]
    short = (
        f"at the {' '.join(filter(None, sides))} of the frame" if any(sides) else "in the middle of the frame"
    )
    spans = [
        f"{percent(start)} to {percent(stop)} of its {name}"
        for start, stop, name in ((left, right, "width"), (top, bottom, "height"))
        if stop - start < 1
    ]
    return f"{short} ({listed(spans)})", short, [round(each, 3) for each in (left, top, right, bottom)]


def _side(start: float, stop: float, first: str, last: str) -> str:
    middle = (start + stop) / 2
    return first if middle < 0.4 else last if middle > 0.6 else ""


def _describe_frames(cause: Cause, order: FrameOrder) -> Description:
    spans = order.merged(cause.ranges)
    phrase = "numbered " + some_of([order.describe(*span) for span in spans], _MOST_NAMED)
    stretches = [
        {
            "sequence": order.names[order.sequence[start]],
            "first": int(order.frame[start]),
            "last": int(order.frame[stop - 1]),
        }
        for start, stop in spans
    ]
    noun = "frames" if order.is_video else "images"
    advice = Advice(f"Objects in some {noun}", _FRAMES_REMEDY)
    evidence = {"condition": "frames", "stretches": stretches}
    return Description(phrase, noun, advice, evidence, np.zeros(len(cause.inside)), phrase)
