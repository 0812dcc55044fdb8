"""Everything in which two runs differ."""

from collections.abc import Sequence
from dataclasses import dataclass

from reporter.boxes.dataset import Dataset
from reporter.contrast.bootstrap import Changes, measure_changes
from reporter.contrast.floor import above, hard_cut
from reporter.contrast.judged import Judged, judge_run
from reporter.contrast.moves import Moves, find_moves
from reporter.contrast.pairing import pair_runs
from reporter.contrast.run import Run
from reporter.contrast.verdict import VERDICTS, Verdict, main_reason, verdict_sentence
from reporter.explain.conditions.condition import Condition
from reporter.measure.evaluation import Evaluation, evaluate_dataset
from reporter.workers import Workers


@dataclass(frozen=True)
class Untrimmed:
    """The runs as they were saved, where they are compared above a cut."""

    cut: float
    baseline: Evaluation
    candidate: Evaluation


@dataclass(frozen=True)
class Differences:
    baseline_name: str
    candidate_name: str
    """The two names are never the same."""
    baseline: Judged
    candidate: Judged
    """Both on the same images, classes and objects."""
    conditions: Sequence[Condition]
    changes: Changes
    moves: Moves
    verdict: Verdict
    reason: str
    sentence: str
    notes: Sequence[str]
    untrimmed: Untrimmed | None


def find_differences(baseline: Run, candidate: Run, workers: Workers) -> Differences:
    pair, settings = pair_runs(baseline, candidate), candidate.matching
    datasets, notes, untrimmed = [pair.baseline, pair.candidate], list(pair.notes), None
    if trim := _trim(*datasets):
        cut, note = trim
        untrimmed = Untrimmed(cut, *(evaluate_dataset(each, settings, workers) for each in datasets))
        datasets, notes = [above(each, cut) for each in datasets], [note, *notes]
    old, new = (judge_run(each, settings, workers) for each in datasets)
    changes = measure_changes(old, new, pair.conditions, workers)
    names = (baseline.name, candidate.name)
    if baseline.name == candidate.name:
        names = (f"{baseline.name} (baseline)", f"{candidate.name} (candidate)")
    reason = main_reason(old, new, changes)
    return Differences(
        *names,
        old,
        new,
        pair.conditions,
        changes,
        find_moves(old.evaluation, new.evaluation, workers),
        VERDICTS[changes.overall[changes.metric].direction],
        reason,
        verdict_sentence(*names, changes, reason),
        notes,
        untrimmed,
    )


def _trim(baseline: Dataset, candidate: Dataset) -> tuple[float, str] | None:
    runs = {"baseline": baseline.predictions, "candidate": candidate.predictions}
    for name, other in (("baseline", "candidate"), ("candidate", "baseline")):
        if cut := hard_cut(runs[name], runs[other]):
            return cut, (
                f"The {name}'s predictions were saved above a confidence of {cut:.3g} and the {other}'s were "
                "not. That alone lowers AP, so both are compared above that cut."
            )
    return None
