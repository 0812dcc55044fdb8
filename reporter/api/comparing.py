"""Compares two runs, each in memory, in a folder or in MLflow, and judges the gates."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from reporter.comparison.result import ComparisonResult
from reporter.comparison.run import Run
from reporter.config.paths import is_run_id
from reporter.config.settings import Settings
from reporter.errors import InputError
from reporter.explain.subsets import find_subsets
from reporter.gates.doubts import reviewed
from reporter.gates.rules import judge_gates, require_no_baseline_rule
from reporter.measure.evaluation import evaluate_dataset
from reporter.report.results import Report
from reporter.store.folder import output_folder
from reporter.store.manifest import finished_files, read_manifest
from reporter.store.subset_summary import subset_summary
from reporter.workers import Workers

if TYPE_CHECKING:
    from reporter.comparison.ranking.result import RankingResult

Source = Report | str | os.PathLike[str]
"""A diagnosis, an output folder or an MLflow run id."""


def check_baseline(settings: Settings) -> None:
    """Refuses what it can before the data is read."""
    if not settings.baseline:
        require_no_baseline_rule(settings.gates)
    elif Path(settings.baseline).is_dir():
        finished_files(Path(settings.baseline))
    else:
        _require_run_id(settings.baseline)


def with_baseline_and_gates(report: Report, workers: Workers) -> Report:
    settings, comparison, baseline = report.settings, None, None
    if settings.baseline:
        from reporter.store.compare_summary import baseline_summary

        comparison = compare_opened(
            open_source(settings.baseline, settings), open_source(report, settings), settings, workers
        )
        gates, baseline = comparison.gates, baseline_summary(comparison.summary)
    else:
        if settings.metric:
            _refuse_unknown_metric(open_source(report, settings), settings.metric)
        doubts = reviewed(report.analysis.evaluation.dataset.doubts, settings.accept_doubts)
        gates = judge_gates(settings.gates, report.summary, None, doubts)
    summary = {**report.summary, "baseline": baseline, "gates": [asdict(gate) for gate in gates]}
    return replace(report, summary=summary, comparison=comparison, gates=gates)


def _refuse_unknown_metric(run: Run, metric: str) -> None:
    """It decides nothing for one run, but the same settings will be used to compare or rank."""
    from reporter.comparison.bootstrap import Bootstrap

    Bootstrap(run.dataset, run.conditions, run.subsets, metric)


def as_reference(run: Run, others: Sequence[Run], settings: Settings) -> Run:
    """With the pictures that may be shown, and with the subsets that `settings` adds to its own."""
    if settings.data.images and not settings.data.images.exists():
        raise InputError(f"data.images: {settings.data.images} does not exist.")
    # Another run's pictures serve too, if it lists all of these.
    names = set(run.dataset.images.names)
    alike = [other for other in others if names <= set(other.dataset.images.names)]
    roots = [settings.data.images, *(each.dataset.images.root for each in (run, *alike))]
    root = next((root for root in roots if root and os.path.exists(root)), None)  # noqa: PTH110 (never raises)
    may_show = settings.report.pictures and all(each.allows_pictures for each in (run, *others))

    own = {subset.name: subset for subset in run.subsets}
    added = {
        name: definition
        for name, definition in settings.subsets.items()
        if name not in own or own[name].definition != definition
    }
    subsets = own | {subset.name: subset for subset in find_subsets(added, run.dataset, run.conditions)}
    dataset = replace(run.dataset, images=replace(run.dataset.images, root=root if may_show else None))
    return replace(run, dataset=dataset, subsets=list(subsets.values()))


@contextmanager
def comparison_folder(
    compared: "ComparisonResult | RankingResult", settings: Settings, workers: Workers
) -> Iterator[Path]:
    """Writes a comparison's or a ranking's own output folder, and keeps other runs out of it meanwhile."""
    from reporter.report.html.comparison.write import write_own_folder

    refuse_to_replace_a_run(settings.output)
    write = partial(write_own_folder, compared, settings, workers=workers)
    with output_folder(settings.output, settings.name or compared.name, write) as folder:
        yield folder


def refuse_to_replace_a_run(output: Path | None) -> None:
    previous = read_manifest(output) if output else None
    if previous and "summary.json" in previous.files:
        raise InputError(f"output is {output}, which holds a run that would be lost. Name another folder.")


def with_subset_numbers(run: Run, workers: Workers) -> Mapping[str, Any]:
    """Its summary, with the numbers of any subsets that were defined after it was written."""
    if not run.subsets:
        return run.summary
    evaluation = evaluate_dataset(run.dataset, run.matching, workers)
    return {**run.summary, "subsets": subset_summary(evaluation, run.subsets, run.conditions)}


def open_source(source: Source, settings: Settings) -> Run:
    if isinstance(source, Report):
        shown = [each for each in source.analysis.conditions if each.is_shown]
        dataset, own = source.analysis.evaluation.dataset, source.settings
        return Run(
            source.name,
            dataset,
            own.matching,
            shown,
            source.summary,
            own.report.pictures,
            source.analysis.subsets,
        )

    from reporter.store.open_run import open_run

    folder = Path(source).expanduser()
    if folder.is_dir():
        return open_run(folder, str(source))
    _require_run_id(str(source))

    from reporter.tracking.fetch import fetch_run

    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        return open_run(fetch_run(str(source), settings.mlflow, Path(scratch)), f"MLflow run {source}")


def _require_run_id(source: str) -> None:
    if not is_run_id(source):
        raise InputError(f"'{source}' is neither an output folder nor an MLflow run id (32 hex digits).")


def compare_opened(baseline: Run, candidate: Run, settings: Settings, workers: Workers) -> ComparisonResult:
    # These bring SciPy's sparse matrices, which a run without a baseline does not need.
    from reporter.comparison.two_runs import compare_runs
    from reporter.store.compare_summary import baseline_summary, compare_summary
    from reporter.store.gated_changes import GatedChanges

    candidate = as_reference(candidate, [baseline], settings)
    comparison = compare_runs(baseline, candidate, workers, settings.accept_doubts, settings.metric)
    comparison = replace(comparison, summary={**compare_summary(comparison), "gates": []})
    if not settings.gates:
        return comparison

    gated = {**with_subset_numbers(candidate, workers), "baseline": baseline_summary(comparison.summary)}
    changes = GatedChanges(comparison, [baseline.summary, candidate.summary])
    gates = judge_gates(settings.gates, gated, changes, comparison.doubts)
    summary = {**comparison.summary, "gates": [asdict(gate) for gate in gates]}
    return replace(comparison, gates=gates, summary=summary)
