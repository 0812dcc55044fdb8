"""Predictions on images that have no labels, with the classes of a labelled run."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from reporter.config.settings import DataSettings
from reporter.data.dataset import Dataset
from reporter.errors import InputError, examples
from reporter.pictures.sizes import IMAGE_SUFFIXES
from reporter.read.annotations import Annotations, ClassList, ImageList
from reporter.read.files import is_folder, list_files
from reporter.read.joining.join import join
from reporter.read.recognise import read_predictions, read_truth
from reporter.workers import Workers


def read_unlabelled(data: DataSettings, run: Dataset, run_data: DataSettings, workers: Workers) -> Dataset:
    """The run's classes keep their places, and any others follow. Shapes are read as their boxes."""
    no_rows = np.empty(0, np.int32)
    images, classes = ImageList([]), _classes(run, run_data, workers)
    truth = Annotations(
        str(data.images or data.predictions), "absent", images, classes, no_rows, no_rows, np.empty((0, 4))
    )
    predicted = read_predictions(data.predictions, truth, data, workers)
    if data.images and is_folder(data.images):
        images = ImageList(list_files(data.images, IMAGE_SUFFIXES), root=data.images, found=True)
        if not len(images):
            raise InputError(
                f"{data.images}: it holds no picture. Give data.images the unlabelled images' folder."
            )
    else:
        images = replace(predicted.images, complete=True)
    pool = join(replace(truth, images=images), predicted, data, workers)
    names = list(dict.fromkeys([*run.classes, *pool.classes]))
    position = {name: label for label, name in enumerate(names)}
    label = np.array([position[name] for name in pool.classes], np.int32)[pool.predictions.label]
    predictions = replace(pool.predictions, label=label)
    if run_data.only_classes:
        predictions = predictions.take(label < len(run.classes))
    elif len(label) and (label >= len(run.classes)).mean() > 0.5:
        unknown = examples(names[len(run.classes) :])
        raise InputError(
            f"{data.predictions}: most boxes are of classes that the run lacks ({unknown}). "
            "Use the run's own model, or set data.prediction_classes."
        )
    return replace(pool, classes=names, predictions=predictions)


def _classes(run: Dataset, data: DataSettings, workers: Workers) -> ClassList:
    """The run stores its classes' names, and only its label files know their ids."""
    with suppress(InputError):
        if data.ground_truth and (classes := read_truth(data.ground_truth, data, workers).classes).declared:
            return classes
    return ClassList.of_names(run.classes)
