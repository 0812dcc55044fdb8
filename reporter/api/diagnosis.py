"""The whole diagnosis, from Python."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any, Unpack

from reporter.api.options import AnyPath, DiagnoseOptions, settings_of
from reporter.api.pipeline import build_report, run_job
from reporter.config.load import load_settings
from reporter.errors import LoggingError
from reporter.read import read_dataset
from reporter.report.contents import Report
from reporter.report.folder import output_folder
from reporter.workers import Workers


class Diagnosis:
    def __init__(self, report: Report, folder: Path | None = None) -> None:
        self._report, self.summary, self.folder = report, report.summary, folder

    def save(self, folder: AnyPath | None = None) -> Path:
        from reporter.report.write import write_report

        write = partial(write_report, self._report, workers=Workers())
        with output_folder(None if folder is None else Path(folder), self._report.name, write) as self.folder:
            return self.folder


def diagnose(ground_truth: AnyPath, predictions: AnyPath, **options: Unpack[DiagnoseOptions]) -> Diagnosis:
    settings = settings_of(options, DiagnoseOptions, ground_truth=ground_truth, predictions=predictions)
    workers = Workers(settings.workers, settings.cluster)
    return Diagnosis(build_report(read_dataset(settings.data, workers), settings, workers))


def run(config: AnyPath | Mapping[str, Any], *overrides: str) -> Diagnosis:
    settings = load_settings(config, overrides)
    finished = run_job(settings, Workers(settings.workers, settings.cluster))
    if isinstance(finished.logged, LoggingError):
        raise finished.logged
    return Diagnosis(finished.report, finished.folder)
