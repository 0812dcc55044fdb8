"""Ranks unlabelled images by what a finished run shows of the model's errors."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from reporter.api.finished_run import open_with_settings
from reporter.api.notebook import data_frame
from reporter.api.options import AnyPath, SelectOptions, output_path, settings_of
from reporter.comparison.run import Run
from reporter.config.settings import DataSettings
from reporter.data.dataset import Images
from reporter.errors import InputError
from reporter.explain.errors import BACKGROUND_IOU
from reporter.explain.findings.threshold import at_best_threshold
from reporter.measure.evaluation import evaluate_dataset
from reporter.read.training import read_training
from reporter.read.unlabelled import read_unlabelled
from reporter.selection.choose import Choice, Lesson, choose
from reporter.store.csv_file import write_csv
from reporter.store.folder import output_folder
from reporter.store.open_run import open_charges
from reporter.workers import Workers

if TYPE_CHECKING:
    from pandas import DataFrame

DEFAULT_COUNT = 100


@dataclass(frozen=True)
class Selection(Choice):
    """The images to label next, best first."""

    warnings: list[str]

    @property
    def table(self) -> "DataFrame":
        """As selection.csv."""
        return data_frame(self._columns())

    def save(self, folder: AnyPath | None = None) -> Path:
        """Writes selection.csv into the folder, and returns that file's path."""
        named = output_path(folder)
        if named and any((named / name).exists() for name in ("summary.json", "compare.json")):
            raise InputError(
                f"output is {named}, which holds a report that would be lost. Name another folder."
            )
        with output_folder(
            named, "selection", lambda draft: write_csv(draft / "selection.csv", self._columns())
        ) as saved:
            return saved / "selection.csv"

    def _columns(self) -> dict[str, list[str] | list[float]]:
        return {"image": self.images, "score": self.scores, "reason": self.reasons}


def select(
    folder: AnyPath, predictions: AnyPath, *, count: int = DEFAULT_COUNT, **options: Unpack[SelectOptions]
) -> Selection:
    """Ranks unlabelled images from the model's `predictions` on them, by the finished run in `folder`.

        reporter.select("reports/val", "runs/detect/predict/labels", images="unlabelled", count=200).table

    With `images`, near duplicates of each other and of the labelled images are left out.
    """
    settings = settings_of(options, SelectOptions, predictions=predictions)
    return select_job(Path(folder).expanduser(), settings.data, count, Workers(settings.workers))


def select_job(folder: Path, data: DataSettings, count: int, workers: Workers) -> Selection:
    if count < 1:
        raise InputError(f"count is {count}. Give a whole number from 1.")
    run, settings = open_with_settings(folder)
    # The model is the same, so its classes are.
    inherited = {key: getattr(settings.data, key) for key in ("classes", "prediction_classes")}
    data = data.model_copy(
        update={key: value for key, value in inherited.items() if key not in data.model_fields_set}
    )
    pool = read_unlabelled(data, run.dataset, settings.data, workers)
    if pool.predictions.has_confidence != run.dataset.predictions.has_confidence:
        raise InputError(
            f"{data.predictions}: of these predictions and the run's, only one has confidences. "
            "Save both with them (Ultralytics: save_conf=True)."
        )
    labelled = _labelled_pictures(run, settings.data, workers) if pool.images.root else []
    choice = choose(_lesson(run, folder, workers), pool, count, labelled, workers)
    warnings = [doubt.text for doubt in pool.doubts if doubt.name == "predictions_left_out"]
    if not choice.saw_pictures:
        warnings.append("Without data.images, near duplicates stay in, and images without a box are unknown.")
    elif not run.dataset.images.root:
        warnings.append("The run's pictures were not found, so near duplicates of them stay in.")
    return Selection(**vars(choice), warnings=warnings)


def _lesson(run: Run, folder: Path, workers: Workers) -> Lesson:
    """At the best threshold, as the findings are: a badly chosen one needs no more labels."""
    evaluation = at_best_threshold(evaluate_dataset(run.dataset, run.matching, workers, BACKGROUND_IOU))
    if not evaluation.outcomes.overall.fp + evaluation.outcomes.overall.fn:
        raise InputError(
            f"{folder}: the model makes no error in this run, so there is nothing to learn from."
        )
    titles = [finding["title"] for finding in run.summary["findings"]]
    return Lesson(evaluation, titles, *open_charges(folder, run.dataset))


def _labelled_pictures(run: Run, data: DataSettings, workers: Workers) -> list[Images]:
    """The run's, and those of its training split."""
    sets = [run.dataset.images] if run.dataset.images.root else []
    with suppress(InputError):  # it may have moved since
        if (training := read_training(data, run.dataset, workers)) and training.photos:
            sets.append(training.photos)
    return sets
