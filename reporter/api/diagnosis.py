"""The whole diagnosis: saved, logged or shown in a notebook."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Unpack

from reporter.api.evaluation import Evaluation, log_target
from reporter.api.notebook import data_frame, framed
from reporter.api.options import AnyPath, Boxes, DiagnoseOptions, LogOptions, output_path, settings_of_files
from reporter.api.pipeline import build_report, refuse_to_replace_baseline, run_job
from reporter.config.dump import settings_yaml
from reporter.config.load import load_runs
from reporter.config.settings import MlflowSettings, Settings
from reporter.config.shell import command_line
from reporter.data.dataset import Dataset
from reporter.errors import LoggingError
from reporter.read import read_dataset
from reporter.report.results import Report
from reporter.store.folder import output_folder
from reporter.store.review import threshold_columns
from reporter.store.summary import as_json
from reporter.store.tables import image_table, object_table, prediction_table
from reporter.tracking.folder import log_folder
from reporter.workers import Workers

if TYPE_CHECKING:
    from pandas import DataFrame

    from reporter.api.comparison import Ranking


class Diagnosis(Evaluation):
    """A run's metrics, errors and findings. As a notebook cell's last value, it shows its report."""

    def __init__(self, report: Report, folder: Path | None = None, run_id: str | None = None) -> None:
        super().__init__(report.summary)
        self._report = report
        self.folder = folder
        """Where it was last saved."""
        self.run_id = run_id
        """The MLflow run that it was last logged to."""

    @property
    def passed(self) -> bool:
        """False if a gate failed."""
        return all(gate.passed for gate in self._report.gates)

    @property
    def images(self) -> "DataFrame":
        """A row per image, as in tables/images.parquet."""
        return data_frame(image_table(self._report.analysis))

    @property
    def objects(self) -> "DataFrame":
        """A row per labelled object, as in tables/objects.parquet."""
        return data_frame(object_table(self._report.analysis))

    @property
    def predictions(self) -> "DataFrame":
        """A row per prediction, as in tables/predictions.parquet."""
        return data_frame(prediction_table(self._report.analysis))

    @property
    def thresholds(self) -> "DataFrame":
        """Counts by confidence threshold, as in tables/thresholds.csv. The class "" is all together."""
        return data_frame(threshold_columns(self._report.analysis.evaluation))

    def save(self, folder: AnyPath | None = None) -> Path:
        """Writes the output folder, and returns its path. An earlier report there is replaced.

            diagnosis.save("reports/val") / "report.html"

        Without `folder`, a new one is made under reports/. Raises `OutputError` if it cannot be written.
        """
        named = output_path(folder)
        refuse_to_replace_baseline(named, self._report.settings.baseline)
        self.folder = self._written(named)
        return self.folder

    def log(self, step: int | None = None, **options: Unpack[LogOptions]) -> str:
        """Adds everything to the active MLflow run, else a new one. Returns the run's id.

            diagnosis.log(step=12, prefix="test")

        The options are the configuration's `mlflow` keys. Raises `LoggingError` if MLflow fails.
        """
        target = log_target(step, options)
        if self.folder and self._is_in(self.folder):
            try:
                return self._logged(self.folder, target)
            except LoggingError as error:
                raise _with_retry_hint(error, self.folder) from None
        with TemporaryDirectory() as scratch:
            return self._logged(self._written(Path(scratch)), target)

    def _repr_html_(self) -> str:
        from reporter.report.html.render import render_page

        page = render_page(self._report, workers_of(self._report.settings))
        return framed(page.html, f"Diagnosis of {self._report.name}")

    def _written(self, named: Path | None) -> Path:
        from reporter.report.write import write_report  # brings OpenCV and Jinja2

        write = partial(write_report, self._report, workers=workers_of(self._report.settings))
        with output_folder(named, self._report.name, write) as folder:
            return folder

    def _is_in(self, folder: Path) -> bool:
        """The folder may have been deleted since, or taken by a later epoch or other settings."""
        settings = self._report.settings.model_copy(update={"name": self._report.name})
        own = {"summary.json": as_json(self.summary), "config.yaml": settings_yaml(settings)}
        return all(
            (folder / name).is_file() and (folder / name).read_bytes() == text.encode()
            for name, text in own.items()
        )

    def _logged(self, folder: Path, target: MlflowSettings) -> str:
        self.run_id = log_folder(folder, target, workers_of(self._report.settings)).run_id
        return self.run_id


def diagnose(ground_truth: Boxes, predictions: Boxes, **options: Unpack[DiagnoseOptions]) -> Diagnosis:
    """Finds where and why a detector fails. Writes and logs nothing.

        diagnosis = reporter.diagnose("data.yaml", "predictions.json", per_class={"person": {"iou": 0.6}})
        print(diagnosis.summary["findings"][0]["text"])

    Each of the two is a file, a folder, or a DataFrame with a row per box.
    The options are the configuration's `data` and `matching` keys, and those of its top-level keys that
    shape a report, such as `name` and `gates`. Raises `InputError` for bad input.
    """
    settings, frames = settings_of_files(ground_truth, predictions, options, DiagnoseOptions)
    return diagnosis_of(
        read_dataset(settings.data, workers_of(settings), settings.matching, frames), settings
    )


def run(config: AnyPath | Mapping[str, Any], *overrides: str) -> "Diagnosis | Ranking":
    """Does what `reporter run` does, from a file or a dict: reads, diagnoses, writes and logs.

        diagnosis = reporter.run("configs/val.yaml", "matching.iou=0.6")
        diagnosis.folder, diagnosis.run_id, diagnosis.passed

    If MLflow fails, it raises `LoggingError` after the folder is written. A failed gate raises nothing.
    With a list or a glob of predictions, it returns their `Ranking`.
    """
    each_run = load_runs(config, overrides)
    if len(each_run) > 1:
        return _ranking_of(each_run)
    [settings] = each_run
    finished = run_job(settings, workers_of(settings))
    if isinstance(finished.logged, LoggingError):
        raise _with_retry_hint(finished.logged, finished.folder)
    run_id = finished.logged.run_id if finished.logged else None
    return Diagnosis(finished.report, finished.folder, run_id)


def diagnosis_of(dataset: Dataset, settings: Settings) -> Diagnosis:
    return Diagnosis(build_report(dataset, settings, workers_of(settings)))


def workers_of(settings: Settings) -> Workers:
    return Workers(settings.workers, settings.cluster)


def _ranking_of(each_run: list[Settings]) -> "Ranking":
    from reporter.api.comparison import Ranking  # these bring the bootstrap, which one run does not need
    from reporter.api.several_runs import run_several

    ranked = run_several(each_run, workers_of(each_run[0]))
    for folder, logged in (*ranked.unlogged, (ranked.folder, ranked.logged)):
        if isinstance(logged, LoggingError):
            raise _with_retry_hint(logged, folder)
    return Ranking(ranked.ranking, each_run[0], ranked.folder)


def _with_retry_hint(error: LoggingError, folder: Path) -> LoggingError:
    later = command_line("reporter", "log", str(folder))
    return LoggingError(f"{error} The report is in {folder}; send it later with `{later}`.")
