"""Reaches the verdict, and words it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from reporter.comparison.bootstrap import Changes
from reporter.comparison.change import Change
from reporter.comparison.metric import Metric
from reporter.comparison.moves import Moves
from reporter.comparison.regressions import Regression
from reporter.measure.resamples import FEWEST_IMAGES
from reporter.numerals import counted, listed

Verdict = Literal["better", "worse", "mixed", "unclear"]

_NAMED_OVERALL, _NAMED_PARTS = 3, 3


@dataclass(frozen=True)
class Judgement:
    changes: Changes
    regressions: Sequence[Regression]
    objection: str
    """A clause on why no gain can be trusted, or nothing."""

    @property
    def verdict(self) -> Verdict:
        direction = self.changes.direction
        if direction < 0:
            return "worse"
        if math.isnan(self.changes.deciding.low) or (direction and self.objection):
            return "unclear"
        if self.regressions:
            return "mixed"
        return "better" if direction else "unclear"

    def sentence(self, baseline: str, candidate: str, reason: str, moves: Moves) -> str:
        change, metric, verdict = self.changes.deciding, self.changes.metric, self.verdict
        undecided = f"It is unclear whether {candidate} is better than {baseline}"
        fell = what_fell(self.regressions)
        also = f" Also, {fell}." if fell else ""
        if math.isnan(change.delta):
            return f"{undecided}: {metric.title} is undefined, for want of objects or confidences.{also}"
        figures = (
            f"{metric.title} is {metric.level(change.candidate)} against {metric.level(change.baseline)}"
        )
        if math.isnan(change.low):
            return f"{undecided}: {figures}, on too few images to tell (it takes {FEWEST_IMAGES}).{also}"
        is_equal = change.low == change.high == 0
        if is_equal:
            figures = f"{metric.title} is {metric.level(change.candidate)} for both"
        else:
            figures += f" ({change_in_words(metric, change)})"
        figures += f", mainly because {reason}" if reason else ""

        if verdict == "mixed" and self.changes.direction:
            return f"{candidate} is both better and worse than {baseline}: {figures}. But {fell}."
        if verdict == "mixed":
            return f"{candidate} is in part worse than {baseline}: {figures}, but {fell}."
        if verdict != "unclear":
            return f"{candidate} is {verdict} than {baseline}: {figures}."
        if self.changes.direction:
            return f"{undecided}: {figures}, but {self.objection}.{also}"
        if not is_equal:
            return f"{undecided}: {figures}."
        if moved := _moves_in_words(moves):
            return f"{undecided}: {figures}, with {moved}."
        return f"Nothing tells {candidate} from {baseline}: {figures}."


def change_in_words(metric: Metric, change: Change) -> str:
    return (
        f"{metric.step(change.delta)}, 95% interval {metric.step(change.low)} to {metric.step(change.high)}"
    )


def most_telling(regressions: Sequence[Regression]) -> list[Regression]:
    """The first few of the whole run's numbers, and of its parts: each section's first."""
    overall = [each for each in regressions if each.metric.section == "overall"][:_NAMED_OVERALL]
    parts = [each for each in regressions if each.metric.section != "overall"]
    firsts = list({each.metric.section: each for each in reversed(parts)}.values())[::-1]
    # Slices overlap, so a second one mostly tells of the same objects.
    further = [each for each in parts if each.metric.section != "slices"]
    return overall + list(dict.fromkeys(firsts + further))[:_NAMED_PARTS]


def what_fell(regressions: Sequence[Regression]) -> str:
    """A clause."""
    named = most_telling(regressions)
    more = len(regressions) - len(named)
    return listed([each.text for each in named] + [f"{counted(more, 'other number')} fell"] * bool(more))


def _moves_in_words(moves: Moves) -> str:
    parts = (
        (moves.fixed, "object", "fixed"),
        (moves.regressed, "object", "regressed"),
        (moves.gone, "false alarm", "gone"),
        (moves.new, "false alarm", "new"),
    )
    return listed([f"{counted(len(rows), noun)} {word}" for rows, noun, word in parts if len(rows)])
