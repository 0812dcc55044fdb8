"""Whether a ranking has a best run, in words."""

import math
from collections.abc import Iterator, Sequence

from reporter.comparison.metric import Metric
from reporter.comparison.ranking.result import Standing
from reporter.comparison.verdict import Verdict, what_fell
from reporter.gates.paths import numbers_at
from reporter.measure.resamples import FEWEST_IMAGES
from reporter.numerals import counted, some_of

_NAMED = 4


def ranking_verdict(standings: Sequence[Standing], metric: Metric) -> tuple[Verdict, str]:
    """That of the leader against the others. What fell is told from the second run."""
    verdict, sentence = _about_the_leader(standings, metric)
    return verdict, " ".join([sentence, *_cautions(standings)])


def rivals(standings: Sequence[Standing]) -> list[Standing]:
    """The runs behind the leader, without its copies."""
    return [each for each in standings[1:] if each.identical_to != standings[0].name]


def _about_the_leader(standings: Sequence[Standing], metric: Metric) -> tuple[Verdict, str]:
    leader, others = standings[0], rivals(standings)
    if math.isnan(leader.value):
        return "unclear", f"The runs cannot be ranked: {metric.title} is undefined for all of them."
    figure = f"{metric.title} is {metric.level(leader.value)}"
    if not others:
        return "unclear", f"Nothing tells the {len(standings)} runs apart: {figure} for all."
    leads, runner_up = f"{leader.name} leads the {len(standings)} runs ({figure})", others[0]
    if math.isnan(leader.low):
        return "unclear", f"{leads}, on too few images to tell (it takes {FEWEST_IMAGES})."
    if leader.objection:
        return "unclear", f"{leads}, but {leader.objection}."
    if unranked := [each for each in others if math.isnan(each.value)]:
        return "unclear", f"{leads}, but it is undefined for {_names(unranked)}. Choose another `metric`."
    fell = what_fell(runner_up.leader_falls_short)
    but = f" But from {runner_up.name} to it, {fell}." if fell else ""
    if tied := [each for each in others if not each.is_surely_behind]:
        return (
            "unclear",
            f"{leads}, but these images cannot tell it from {_names(tied)}.{but.replace('But', 'And', 1)}",
        )
    if doubted := [each for each in others if each.objection]:
        return "unclear", f"{leads}, but against {_names(doubted[:1])}, {doubted[0].objection}.{but}"
    figures = f"{figure} against {metric.level(runner_up.value)} for the next, {runner_up.name}"
    return (
        "mixed" if fell else "better",
        f"{leader.name} is the best of the {len(standings)} runs: {figures}.{but}",
    )


def _cautions(standings: Sequence[Standing]) -> Iterator[str]:
    leader = standings[0]
    if leader.is_in_doubt and (trusted := [each for each in standings if not each.is_in_doubt]):
        yield f"The first run that is not in doubt is {trusted[0].name}."
    if not leader.passed:
        passing = [each for each in standings if each.passed]
        yield (
            f"It fails its gates; the first run that passes is {passing[0].name}."
            if passing
            else "No run passes its gates."
        )
    if leaks := next(iter(numbers_at(leader.run.summary, "audit.leaks.images")), None):
        leaked = f"{counted(leaks, 'image')} leaked from training"
        yield f"The audit of {leader.name} found {leaked}, which favours overfitting."
    for first in standings:
        if copies := [each for each in standings if each.identical_to == first.name]:
            yield f"{_names([first, *copies])} have identical predictions."


def _names(standings: Sequence[Standing]) -> str:
    return some_of([each.name for each in standings], _NAMED)
