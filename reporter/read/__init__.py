"""Users' files to a `Dataset`: each format gives `Annotations`, and `join` makes one data set of two."""

from collections.abc import Sequence
from dataclasses import replace

from reporter.arrays import reuse_freed_memory
from reporter.config.settings import DataSettings, MatchingSettings
from reporter.errors import InputError
from reporter.read.ahead import Ahead, reading_ahead
from reporter.read.annotations import Annotations
from reporter.read.joining.join import Joined, join_keeping_labels
from reporter.read.recognise import read_predictions, read_truth
from reporter.read.recorded_arguments import model_settings
from reporter.read.stride import with_stride
from reporter.workers import Workers


def read_dataset(
    data: DataSettings,
    workers: Workers,
    matching: MatchingSettings | None = None,
    frames: tuple[object, object] = (None, None),
) -> Joined:
    """`matching` says which geometry to read. Without it, boxes are.

    `frames` are DataFrames that stand for the ground truth's and the predictions' files.
    """
    matching = matching or MatchingSettings()
    labels = data.ground_truth if frames[0] is None else frames[0]
    boxes = data.predictions if frames[1] is None else frames[1]
    if labels is None or boxes is None:
        raise _not_set("ground_truth" if labels is None else "predictions")
    reuse_freed_memory()
    with reading_ahead(boxes, workers, matching, labels) as ahead:
        truth = read_truth(labels, data, workers, matching)
        return with_predictions(truth, boxes, data, workers, matching, ahead)[0]


def read_with_labels(
    data: DataSettings, workers: Workers, matching: MatchingSettings
) -> tuple[Joined, Annotations]:
    """Also the labels as their files hold them, for those who write to such files."""
    truth = read_truth(data.ground_truth, data, workers, matching)
    return with_predictions(truth, data.predictions, data, workers, matching)


def read_datasets(
    each_run: Sequence[DataSettings], workers: Workers, matching: MatchingSettings
) -> list[Joined]:
    """For settings that differ only in their predictions. The labels are read once."""
    if each_run[0].ground_truth is None:
        raise _not_set("ground_truth")
    reuse_freed_memory()
    truth = read_truth(each_run[0].ground_truth, each_run[0], workers, matching)
    return [with_predictions(truth, data.predictions, data, workers, matching)[0] for data in each_run]


def _not_set(key: str) -> InputError:
    return InputError(f"data.{key} is not set. Give data.{key}=PATH, or let `reporter init FOLDER` find it.")


def with_predictions(
    truth: Annotations,
    boxes: object,
    data: DataSettings,
    workers: Workers,
    matching: MatchingSettings,
    ahead: Ahead | None = None,
) -> tuple[Joined, Annotations]:
    """For labels that are already read. `boxes` are the predictions: a path, or a DataFrame."""
    predicted = read_predictions(boxes, truth, data, workers, matching, ahead)
    truth, predicted = with_stride(truth, predicted, data, workers)
    joined, truth = join_keeping_labels(truth, predicted, data, workers, matching)
    if data.predictions:
        joined = replace(joined, model_settings=model_settings(data.predictions))
    return joined, truth
