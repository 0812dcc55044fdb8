"""Ranks runs. Only two are evaluated at a time, so that memory grows little with their number."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from reporter.arrays import NONE, Bools, Ints
from reporter.comparison.alignment import AlignedRun, Alignment, align
from reporter.comparison.bootstrap import Bootstrap, Resampled
from reporter.comparison.evaluated_run import EvaluatedRun, evaluate_run
from reporter.comparison.fairness import check_confidences, label_doubts, objection_to_a_gain
from reporter.comparison.ranking.order import Order
from reporter.comparison.ranking.result import RankingResult, SharedErrors, Standing, Step
from reporter.comparison.ranking.verdict import ranking_verdict
from reporter.comparison.regressions import find_regressions
from reporter.comparison.run import Run
from reporter.comparison.same_shapes import are_identical, same_shapes
from reporter.comparison.unpredicted import unpredicted_class_doubts
from reporter.doubts import Doubt
from reporter.gates.doubts import reviewed
from reporter.gates.rules import Gate, failed_by_doubts
from reporter.measure.counts import Status
from reporter.workers import Workers


@dataclass(frozen=True)
class _Scored:
    resampled: Resampled
    found: Bools
    """Per object, at the configured thresholds."""
    errors_by_image: Ints


def rank_runs(
    runs: Sequence[Run],
    gates: Sequence[Sequence[Gate]],
    workers: Workers,
    accepted: Collection[str] = (),
    metric: str | None = None,
) -> RankingResult:
    """The last run is the reference. `gates` are each run's own, which the ranking's doubts may yet fail."""
    reference, names = runs[-1], list(_unique([run.name for run in runs]))
    alignment = align(runs[:-1], reference, workers)
    doubts_of_all = _few_shared(alignment, reference)
    aligned = [*alignment.runs, AlignedRun(alignment.reference, None, [], doubts_of_all, relabelling=None)]
    all_are_scored = all(run.dataset.predictions.has_confidence for run in runs)
    bootstrap = Bootstrap(
        alignment.reference, alignment.conditions, alignment.subsets, metric, all_are_scored
    )

    def evaluated(place: int) -> EvaluatedRun:
        return evaluate_run(aligned[place].dataset, reference.matching, workers)

    twins = _first_twins(aligned)
    scored: list[_Scored] = []
    for place, twin in enumerate(twins):
        scored.append(scored[twin] if twin < place else _score(evaluated(place), bootstrap, workers))
        workers.progress("Ranking", place + 1, len(runs))
    order = Order(bootstrap, [each.resampled for each in scored])
    best, (low, high), is_behind = int(order.best_first[0]), order.intervals(), order.surely_behind()

    leader, standings = evaluated(best), []
    shared = _errors_of(leader)
    input_doubts = [
        reviewed([*run.dataset.doubts, *each.doubts], accepted)
        for run, each in zip(runs, aligned, strict=True)
    ]
    for place in order.best_first.tolist():
        run = leader if place == best else evaluated(place)
        pair = scored[place].resampled, scored[best].resampled
        changes = bootstrap.changes(*pair)
        fairness = check_confidences(run, leader, runs[place].matching, changes, accepted, workers)
        of_labels = reviewed(label_doubts(aligned[place].on_own_labels, leader, changes, workers), accepted)
        of_labels += reviewed(unpredicted_class_doubts(run, leader, changes, workers), accepted)
        doubts = [*input_doubts[place], *of_labels]
        notes = [f"As a baseline for {names[-1]}: {note}" for note in aligned[place].notes]
        notes += [f"As a baseline for {names[best]}: {note}" for note in fairness.notes]
        shared = _also_wrong_in(run, shared, leader, workers)
        standings.append(
            Standing(
                name=names[place],
                given=place,
                run=replace(runs[place], dataset=aligned[place].dataset, matching=reference.matching),
                resampled=scored[place].resampled,
                errors_by_image=scored[place].errors_by_image,
                value=float(order.values[place]),
                low=float(low[place]),
                high=float(high[place]),
                from_leader=changes.deciding.reversed(),
                is_surely_behind=bool(is_behind[place]),
                objection=objection_to_a_gain([*doubts, *input_doubts[best]], fairness.trimmed, changes),
                leader_falls_short=find_regressions(bootstrap, *pair),
                identical_to=names[twins[place]] if twins[place] < place else None,
                doubts=[*doubts, *fairness.doubts],
                notes=notes,
                gates=gates[place],
            )
        )
    standings = _with_failed_gates(standings, runs)
    steps = [_step(bootstrap, *ends) for ends in pairwise(zip(names, scored, strict=True))]
    return RankingResult(
        standings, leader, bootstrap, steps, shared, *ranking_verdict(standings, bootstrap.metric)
    )


def _unique(names: Sequence[str]) -> Iterator[str]:
    counts = Counter(names)
    for number, name in enumerate(names, 1):
        yield name if counts[name] == 1 else f"{name} (run {number})"


def _few_shared(alignment: Alignment, reference: Run) -> list[Doubt]:
    """Each run may share enough images with the reference, and all of them still few."""
    shared, listed = len(alignment.reference.images), len(reference.dataset.images)
    if 2 * shared >= listed or any(run.doubts for run in alignment.runs):
        return []
    text = f"Only {shared:,} of its {listed:,} images are in all of the runs. Run them all on the same set."
    return [Doubt("few_shared_images", text)]


def _first_twins(runs: Sequence[AlignedRun]) -> list[int]:
    """For each run, the first with the same predictions, which may be itself."""
    predictions = [run.dataset.predictions for run in runs]
    return [
        next((other for other in range(place) if are_identical(predictions[other], own)), place)
        for place, own in enumerate(predictions)
    ]


def _score(run: EvaluatedRun, bootstrap: Bootstrap, workers: Workers) -> _Scored:
    outcomes = run.evaluation.outcomes
    errors = outcomes.by_image.fp + outcomes.by_image.fn
    return _Scored(bootstrap.resample(run, workers), outcomes.objects == Status.TP, errors)


def _with_failed_gates(standings: Sequence[Standing], runs: Sequence[Run]) -> list[Standing]:
    """A doubt that only the ranking raised is about two runs, and the one that it may flatter is unknown."""
    own = {doubt.text for run in runs for doubt in run.dataset.doubts}
    raised = [doubt for standing in standings for doubt in standing.doubts if doubt.text not in own]
    return [
        replace(each, gates=failed_by_doubts(each.gates, list(dict.fromkeys(raised)))) for each in standings
    ]


def _step(bootstrap: Bootstrap, first: tuple[str, _Scored], second: tuple[str, _Scored]) -> Step:
    (before, old), (after, new) = first, second
    return Step(
        before,
        after,
        bootstrap.changes(old.resampled, new.resampled).deciding,
        fixed=int((new.found & ~old.found).sum()),
        regressed=int((old.found & ~new.found).sum()),
        mended=[each.reversed() for each in find_regressions(bootstrap, new.resampled, old.resampled)],
        broke=find_regressions(bootstrap, old.resampled, new.resampled),
    )


def _errors_of(run: EvaluatedRun) -> SharedErrors:
    """First the objects that are given another class, then the large ones, which no model should miss."""
    dataset = run.evaluation.dataset
    missed = np.flatnonzero(run.at_best.objects == Status.FN)
    alarms = np.flatnonzero(run.at_best.predictions == Status.FP)
    keeps_its_class = run.errors.confusion.mistaken_by[missed] == NONE
    return SharedErrors(
        missed[np.lexsort((-dataset.objects.shapes.areas()[missed], keeps_its_class))],
        dataset.predictions.most_confident_first(alarms),
    )


def _also_wrong_in(
    run: EvaluatedRun, errors: SharedErrors, leader: EvaluatedRun, workers: Workers
) -> SharedErrors:
    rows = np.sort(errors.false_alarms)
    own = run.evaluation.dataset.predictions.take(run.at_best.predictions == Status.FP)
    repeated = rows[same_shapes(leader.evaluation.dataset.predictions.take(rows), own, workers).first]
    return SharedErrors(
        errors.missed[run.at_best.objects[errors.missed] == Status.FN],
        errors.false_alarms[np.isin(errors.false_alarms, repeated)],
    )
