"""Two runs compared, or more ranked: saved, logged or shown in a notebook."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Generic, TypeAlias, TypeVar, Unpack, overload

from reporter.api.comparing import compare_opened, comparison_folder
from reporter.api.diagnosis import Diagnosis, workers_of
from reporter.api.evaluation import log_target
from reporter.api.notebook import data_frame, framed
from reporter.api.options import AnyPath, CompareOptions, LogOptions, output_path, settings_of
from reporter.api.ranking import logging_beside, open_runs, rank_opened
from reporter.comparison.ranking.result import RankingResult
from reporter.comparison.result import ComparisonResult
from reporter.config.settings import Settings
from reporter.errors import InputError
from reporter.report.results import Report
from reporter.tracking.folder import log_folder

if TYPE_CHECKING:
    from pandas import DataFrame

Compared: TypeAlias = Diagnosis | AnyPath
Result = TypeVar("Result", ComparisonResult, RankingResult)


class _Judged(Generic[Result]):
    def __init__(self, result: Result, settings: Settings, folder: Path | None = None) -> None:
        self._result: Result = result
        self._settings, self._workers = settings, workers_of(settings)
        self.summary = result.summary
        """What compare.json holds."""
        self.folder = folder
        """Where it was last saved."""

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self._result.sentence}>"

    @property
    def verdict(self) -> str:
        """'better', 'worse', 'mixed' or 'unclear': of the candidate, or of a ranking's first run."""
        return self._result.verdict

    @property
    def passed(self) -> bool:
        """False if a gate failed, in a ranking for any run."""
        return all(gate.passed for gate in self._result.gates)

    def save(self, folder: AnyPath | None = None) -> Path:
        """Writes compare.html and compare.json, and returns the folder: by default a new one in reports/."""
        self.folder = self._written(output_path(folder))
        return self.folder

    def log(self, step: int | None = None, **options: Unpack[LogOptions]) -> str:
        """Adds the numbers and the page to the active MLflow run, else a new one. Returns the run's id."""
        own = self._settings.mlflow
        target = log_target(step, {"tracking_uri": own.tracking_uri, "prefix": own.prefix, **options})
        target = target.model_copy(update={"experiment": target.experiment or own.experiment})
        with TemporaryDirectory() as scratch:
            return log_folder(self._written(Path(scratch)), target, self._workers).run_id

    def _written(self, named: Path | None) -> Path:
        settings = self._settings.model_copy(update={"output": named})
        with comparison_folder(self._result, settings, self._workers) as folder:
            return folder


class Comparison(_Judged[ComparisonResult]):
    """A candidate against a baseline. As a notebook cell's last value, it shows its page."""

    @property
    def overall(self) -> "DataFrame":
        """A row per metric: baseline, candidate, delta, and the 95% interval's low and high."""
        rows = [{"metric": metric, **change} for metric, change in self.summary["overall"].items()]
        return data_frame(rows)

    @property
    def classes(self) -> "DataFrame":
        """As `overall`, with a row per class and metric."""
        rows = [
            {"class": name, "metric": metric, **change}
            for name, changes in self.summary["classes"].items()
            for metric, change in changes.items()
        ]
        return data_frame(rows)

    def _repr_html_(self) -> str:
        from reporter.report.html.comparison.render import render_comparison

        return framed(render_comparison(self._result, self._workers).html, self._result.title)


class Ranking(_Judged[RankingResult]):
    """Runs in order, best first. As a notebook cell's last value, it shows its page."""

    @property
    def runs(self) -> "DataFrame":
        """A row per run: its value and interval, whether it ties with the best, and its overall numbers."""
        keys = ("name", "value", "low", "high", "tied_with_best", "in_doubt", "passed")
        return data_frame([{key: run[key] for key in keys} | run["overall"] for run in self.summary["runs"]])

    def _repr_html_(self) -> str:
        from reporter.report.html.ranking.render import render_ranking

        return framed(render_ranking(self._result, self._workers), self._result.title)


@overload
def compare(baseline: Compared, candidate: Compared, **options: Unpack[CompareOptions]) -> Comparison: ...
@overload
def compare(
    first: Compared,
    second: Compared,
    third: Compared,
    /,
    *more: Compared,
    baseline: AnyPath | None = None,
    **options: Unpack[CompareOptions],
) -> Ranking: ...
@overload
def compare(*runs: Compared, **options: Unpack[CompareOptions]) -> Comparison | Ranking: ...
def compare(
    *runs: Compared,
    baseline: Compared | None = None,
    candidate: Compared | None = None,
    **options: Unpack[CompareOptions],
) -> Comparison | Ranking:
    """Tells whether a candidate is better than a baseline, or ranks three or more runs. Writes nothing.

        reporter.compare("reports/released", diagnosis, gates={"overall.recall": {"max_drop": 0.01}}).passed
        reporter.compare(*Path("reports").glob("epoch*"), metric="f1").runs

    Each run is a diagnosis, an output folder or an MLflow run id; `experiment` and `filter` find them in
    MLflow. `tracking_uri` and `prefix` say where, and `images` where pictures have moved to. In a ranking,
    `baseline` is what gates measure each run's change from. Raises `InputError` for bad input.
    """
    if candidate is not None:
        runs, baseline = (*runs, candidate) if baseline is None else (baseline, *runs, candidate), None
    settings = settings_of(options, CompareOptions, baseline=baseline)
    roles = ["baseline", "candidate"] if len(runs) == 2 else ["run"] * len(runs)
    sources = list(map(_source, runs, roles))
    opened = open_runs(sources, settings)
    settings = logging_beside(sources, settings)
    if len(opened) > 2:
        return Ranking(rank_opened(opened, settings, workers_of(settings)), settings)
    return Comparison(compare_opened(opened[0], opened[1], settings, workers_of(settings)), settings)


def _source(given: object, role: str) -> Report | AnyPath:
    if isinstance(given, Diagnosis):
        return given._report
    if isinstance(given, str | os.PathLike):
        return given
    raise InputError(
        f"The {role} is of type {type(given).__name__}. Give what diagnose() or run() returns, "
        "an output folder or an MLflow run id."
    )
