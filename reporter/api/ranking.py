"""Ranks finished runs, each in memory, in a folder or in MLflow, and judges each one's gates."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from reporter.api.comparing import (
    Source,
    as_reference,
    compare_opened,
    open_source,
    with_subset_numbers,
)
from reporter.comparison.ranking.rank import rank_runs
from reporter.comparison.ranking.result import RankingResult
from reporter.comparison.run import Run
from reporter.config.paths import is_run_id
from reporter.config.settings import Settings
from reporter.errors import InputError
from reporter.gates.doubts import reviewed
from reporter.gates.rules import Gate, judge_gates, require_no_baseline_rule
from reporter.store.ranking_summary import ranking_summary
from reporter.workers import Workers


def open_runs(sources: Sequence[Source], settings: Settings) -> list[Run]:
    """Two or more. Without `sources`, they are those of `mlflow.experiment` that pass `mlflow.filter`."""
    if sources and settings.mlflow.filter:
        raise InputError("mlflow.filter chooses the runs of mlflow.experiment, so name no run beside it.")
    if len(sources) == 1 or not (sources or settings.mlflow.experiment):
        raise InputError(
            "A comparison takes two or more runs: output folders, MLflow run ids, or mlflow.experiment=NAME."
        )
    if len(sources) == 2 and settings.baseline:
        raise InputError("Of two runs, the first is the baseline. Leave out the setting `baseline`.")
    if sources:
        return [open_source(source, settings) for source in sources]

    from reporter.tracking.experiments import runs_with_reports

    names = runs_with_reports(settings.mlflow)
    if len(names) < 2:
        raise InputError(
            f"A comparison takes two or more runs, and the experiment '{settings.mlflow.experiment}' has "
            f"{len(names)} with a report under '{settings.mlflow.prefix}'. "
            "Check mlflow.filter and mlflow.prefix."
        )
    return [replace(open_source(run_id, settings), name=name) for run_id, name in names.items()]


def logging_beside(sources: Sequence[Source], settings: Settings) -> Settings:
    """A comparison of MLflow runs goes to the last one's experiment."""
    run_ids = [
        each for each in sources if isinstance(each, str) and is_run_id(each) and not Path(each).is_dir()
    ]
    if not run_ids:
        return settings

    from reporter.tracking.experiments import beside_run

    return settings.model_copy(update={"mlflow": beside_run(settings.mlflow, run_ids[-1])})


def rank_opened(
    runs: Sequence[Run], settings: Settings, workers: Workers, gates: Sequence[Sequence[Gate]] | None = None
) -> RankingResult:
    """`gates` are each run's, if they have been judged already."""
    reference = as_reference(runs[-1], runs[:-1], settings)
    gates = _judge_each(runs, reference, settings, workers) if gates is None else gates
    ranking = rank_runs([*runs[:-1], reference], gates, workers, settings.accept_doubts, settings.metric)
    return replace(ranking, summary=ranking_summary(ranking))


def _judge_each(
    runs: Sequence[Run], reference: Run, settings: Settings, workers: Workers
) -> list[Sequence[Gate]]:
    if not settings.gates:
        return [() for _ in runs]
    # A gate on a subset must mean the same for every run.
    settings = settings.model_copy(
        update={"subsets": {each.name: each.definition for each in reference.subsets}}
    )
    if settings.baseline:
        baseline = open_source(settings.baseline, settings)
        return [compare_opened(baseline, run, settings, workers).gates for run in runs]
    require_no_baseline_rule(settings.gates)
    return [
        judge_gates(
            settings.gates,
            with_subset_numbers(as_reference(run, [], settings), workers),
            None,
            reviewed(run.dataset.doubts, settings.accept_doubts),
        )
        for run in runs
    ]
