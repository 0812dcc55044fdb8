"""The main job: read, diagnose, compare, write and log."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from reporter.api.comparing import check_baseline, with_baseline_and_gates
from reporter.config.naming import run_name
from reporter.config.settings import Settings
from reporter.data.dataset import Dataset
from reporter.errors import InputError, LoggingError
from reporter.explain.analysis import Analysis, analyse
from reporter.measure.evaluation import Evaluation
from reporter.read import read_dataset
from reporter.report.results import Report
from reporter.store.audit_summary import audit_summary
from reporter.store.diagnosis_summary import diagnosis_summary
from reporter.store.folder import output_folder
from reporter.tracking.folder import log_folder
from reporter.tracking.links import Logged
from reporter.workers import Workers

if TYPE_CHECKING:
    from reporter.pictures.drawing import Drawing
    from reporter.pictures.features import Features


@dataclass(frozen=True)
class Finished:
    report: Report
    folder: Path
    logged: Logged | LoggingError | None
    """None when MLflow is turned off."""


def run_job(settings: Settings, workers: Workers) -> Finished:
    refuse_to_replace_baseline(settings.output, settings.baseline)
    check_baseline(settings)
    with _step("Reading", workers):
        dataset = read_dataset(settings.data, workers, settings.matching)

    def diagnose(draft: Path) -> Report:
        from reporter.report.overlays.write import early_overlays  # brings OpenCV

        with _step("Diagnosing", workers):
            return build_report(dataset, settings, workers, drawing=partial(early_overlays, settings, draft))

    return _write_and_log(diagnose, settings, workers)


def finish(report: Report, workers: Workers) -> Finished:
    """Writes and logs."""
    return _write_and_log(lambda _: report, report.settings, workers)


def _write_and_log(report_in: Callable[[Path], Report], settings: Settings, workers: Workers) -> Finished:
    """`report_in` is given the folder that is being written, and may begin to fill it."""
    # It brings OpenCV and Jinja2, which numbers alone do not need.
    from reporter.report.write import write_report

    report: Report

    def write(draft: Path) -> None:
        nonlocal report
        report = report_in(draft)
        write_report(report, draft, workers)

    with output_folder(settings.output, run_name(settings), write) as folder:
        return Finished(report, folder, try_logging(folder, settings, workers))


def try_logging(folder: Path, settings: Settings, workers: Workers) -> Logged | LoggingError | None:
    """A failure is returned, since the folder is whole and its results are still to be shown."""
    if not settings.mlflow.enabled:
        return None
    try:
        with _step("Logging to MLflow", workers):
            return log_folder(folder, settings.mlflow, workers)
    except LoggingError as error:
        return error


def build_report(
    dataset: Dataset,
    settings: Settings,
    workers: Workers,
    features: "Features | None" = None,
    earlier: Analysis | None = None,
    drawing: "Callable[[Evaluation], Drawing | None] | None" = None,
) -> Report:
    """The last three are `analyse`'s."""
    name, analysis = run_name(settings), analyse(dataset, settings, workers, features, earlier, drawing)
    summary = diagnosis_summary(analysis, name) | audit_summary(analysis, settings.data)
    return with_baseline_and_gates(Report(name, settings, analysis, summary), workers)


def refuse_to_replace_baseline(output: Path | None, baseline: str | None) -> None:
    if output and baseline and output.exists() and Path(baseline).exists() and output.samefile(baseline):
        raise InputError(f"output is {output}, which is the baseline and would be lost. Name another folder.")


@contextmanager
def _step(name: str, workers: Workers) -> Iterator[None]:
    """Shows a step that cannot be counted off, so that the terminal is never blank."""
    workers.progress(name, 0, 1)
    try:
        yield
    finally:
        workers.progress(name, 1, 1)
