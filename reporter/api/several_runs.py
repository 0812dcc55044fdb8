"""`reporter run` with several predictions: a report for each, and then their ranking."""

import gc
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from reporter.api.comparing import check_baseline, comparison_folder, open_source, refuse_to_replace_a_run
from reporter.api.pipeline import Finished, build_report, finish, refuse_to_replace_baseline, try_logging
from reporter.api.ranking import rank_opened
from reporter.comparison.ranking.result import RankingResult
from reporter.config.naming import distinct_names
from reporter.config.settings import Settings
from reporter.errors import InputError, LoggingError
from reporter.explain.analysis import false_alarm_crops
from reporter.explain.together import measure_together
from reporter.read import read_datasets
from reporter.store.folder import folder_name
from reporter.tracking.links import Logged
from reporter.workers import Workers


@dataclass(frozen=True)
class Ranked:
    ranking: RankingResult
    folder: Path
    logged: Logged | LoggingError | None
    run_folders: Sequence[Path]
    unlogged: Sequence[tuple[Path, LoggingError]]
    """The runs whose own logging failed."""


def run_several(each_run: Sequence[Settings], workers: Workers) -> Ranked:
    """The settings differ in nothing but `data.predictions`. `name` and `output` are the ranking's."""
    common = each_run[0]
    if common.mlflow.run_id or common.mlflow.model:
        raise InputError(
            "mlflow.run_id and mlflow.model take one run's results, but data.predictions names several."
        )
    refuse_to_replace_a_run(common.output)
    check_baseline(common)

    runs, gates, folders, unlogged = [], [], [], []
    for finished in _diagnose_each(list(_named(each_run)), workers):
        runs.append(open_source(finished.report, common))
        gates.append(finished.report.gates)
        folders.append(finished.folder)
        if isinstance(finished.logged, LoggingError):
            unlogged.append((finished.folder, finished.logged))
    ranking = rank_opened(runs, common, workers, gates)
    with comparison_folder(ranking, common, workers) as folder:
        return Ranked(ranking, folder, try_logging(folder, common, workers), folders, unlogged)


def _named(each_run: Sequence[Settings]) -> Iterator[Settings]:
    for settings, name in zip(each_run, distinct_names(each_run), strict=True):
        output = settings.output and settings.output / folder_name(name)
        refuse_to_replace_baseline(output, settings.baseline)
        yield settings.model_copy(update={"name": name, "output": output})


def _diagnose_each(each_run: Sequence[Settings], workers: Workers) -> Iterator[Finished]:
    """All are read first, so that a bad file stops the job before anything is written."""
    matching = each_run[0].matching
    datasets = read_datasets([settings.data for settings in each_run], workers, matching)
    features = measure_together(
        datasets, lambda dataset: false_alarm_crops(dataset, each_run[0], workers), workers
    )
    first = None
    for place, (settings, dataset) in enumerate(zip(each_run, datasets, strict=True)):
        report = build_report(dataset, settings, workers, features[place], first)
        first = first or report.analysis
        yield finish(report, workers)
        gc.collect()  # Jinja's macros and their context form a cycle, which holds each page's whole report
        workers.progress("Diagnosing the runs", place + 1, len(each_run))
