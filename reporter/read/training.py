"""Finds the training split, and reads where its photos are and what its labels hold."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import Path

import numpy as np

from reporter.arrays import NONE, Floats, Ints, ratio
from reporter.config.settings import DataSettings
from reporter.config.splits import holds_every_split, shown_name, training_counterpart
from reporter.data.dataset import Dataset, Images
from reporter.errors import InputError, path_cure
from reporter.pictures.sizes import IMAGE_SUFFIXES
from reporter.read.annotations import Annotations, ClassList
from reporter.read.files import is_file, is_folder, list_files
from reporter.read.image_names import clean, match_names
from reporter.read.joining.join import Joined, is_one_split
from reporter.read.recognise import read_truth
from reporter.workers import Workers

_MOST_BYTES_UNASKED = 50_000_000
"""Without pictures a diagnosis takes a second, and reading a larger file that nobody named takes several."""


@dataclass(frozen=True)
class TrainingLabels:
    """A row per object of a class that the evaluated split knows."""

    images: int
    image: Ints
    label: Ints
    """Indexes the evaluated split's classes."""
    size: Floats
    """The square root of the share of its image that it covers. NaN where that is unknown."""


@dataclass(frozen=True)
class TrainingSplit:
    name: str
    """Holds no absolute path."""
    photos: Images | None
    labels: TrainingLabels | None
    is_evaluated: bool = False
    """True where the files give the evaluated split as the training split, as is done to fill the key."""


def read_training(data: DataSettings, dataset: Dataset, workers: Workers) -> TrainingSplit | None:
    """None if there is none to be found. One that `data.train` names must be readable."""
    if data.train is not None:
        return _named(data.train, data, dataset, workers)
    root, labels_path, annotations = dataset.images.root, None, None
    for labels_path in _likely_labels(data, dataset):
        if root is None and labels_path.stat().st_size > _MOST_BYTES_UNASKED:
            return None
        if (annotations := _readable(labels_path, data, workers)) is not None:
            break
    if labels_path and annotations and labels_path == data.ground_truth and _are_own(annotations, dataset):
        return TrainingSplit(shown_name(labels_path), None, None, is_evaluated=True)
    folder = training_counterpart(root) if root else None
    photos = _photos(annotations, folder, root)
    place = labels_path if annotations else folder
    if place is None or not (annotations or photos):
        return None
    return TrainingSplit(shown_name(place), photos, _labels(annotations, dataset) if annotations else None)


def _named(path: Path, data: DataSettings, dataset: Dataset, workers: Workers) -> TrainingSplit:
    root, annotations = dataset.images.root, None
    if is_file(path):
        annotations = _read(path, data, workers)
        photos = _photos(annotations, training_counterpart(root) if root else None, root)
    elif is_folder(path):
        labels_of_images = path.with_name("labels") if path.name == "images" else None
        for place in (path, labels_of_images, *_likely_labels(data, dataset)):
            annotations = annotations or _readable(place, data, workers)
        # What the user named is searched whole, whichever of its photos have labels.
        is_data_set = annotations is not None and holds_every_split(path)
        photos = (None if is_data_set else _photos_in(path, root)) or _photos(annotations, None, root)
    else:
        raise InputError(f"{path}: data.train names no file or folder. {path_cure(path)}")
    if not (annotations or photos):
        raise InputError(
            f"{path}: it holds neither photos nor labels. Give data.train the training split's folder, its "
            "label file or a data.yaml."
        )
    return TrainingSplit(shown_name(path), photos, _labels(annotations, dataset) if annotations else None)


def _likely_labels(data: DataSettings, dataset: Dataset) -> list[Path]:
    if (own := data.ground_truth) is None:
        return []
    if holds_every_split(own):
        return [own]
    return list(filter(None, [own if is_one_split(dataset) else None, training_counterpart(own)]))


def _read(path: Path, data: DataSettings, workers: Workers) -> Annotations:
    return read_truth(path, data.model_copy(update={"split": "train", "images": None}), workers)


def _readable(path: Path | None, data: DataSettings, workers: Workers) -> Annotations | None:
    """A split that was only guessed at must not stop the run."""
    try:
        return _read(path, data, workers) if path else None
    except InputError:
        return None


def _are_own(labels: Annotations, dataset: Dataset) -> bool:
    names, root = dataset.images.names, dataset.images.root
    shares_folder = labels.images.root == root
    is_alike = shares_folder if labels.images.found else len(labels) == len(dataset.objects)
    # A data set that lists no training split is read whole, with the evaluated images among the others.
    may_be_whole = shares_folder and root is not None and not labels.images.complete
    # Label files alone do not name the background images that a split's list adds.
    has_file = dataset.images.has_label_file
    labelled = names if has_file is None else list(compress(names, has_file))
    if not (may_be_whole or (is_alike and len(labels.images) in (len(names), len(labelled)))):
        return False
    return match_names(labels.images.names, labelled).paired == len(labelled) > 0


def _photos(annotations: Annotations | None, folder: Path | None, shared: Path | None) -> Images | None:
    """`folder` is likely to hold them. `shared` holds the evaluated photos, and perhaps these among them."""
    if annotations is None:
        return _photos_in(folder, shared) if folder and is_folder(folder) else None
    listed = annotations.images
    if listed.found and listed.root:
        return _images(listed.root, listed.names)
    for root in (listed.root, folder, shared):
        if root is None or not is_folder(root):
            continue
        files = list_files(root, IMAGE_SUFFIXES)
        index = match_names([clean(name) for name in listed.names], files).index
        is_own_folder = not (shared and root.samefile(shared))
        if is_own_folder and (index != NONE).any() and not listed.complete:
            return _images(root, files)
        # Splits often number their photos alike, so a few equal names do not show that they share a folder.
        if (index != NONE).any() and (is_own_folder or (index != NONE).all()):
            return _images(root, [files[at] for at in index[index != NONE].tolist()])
    return None


def _photos_in(folder: Path, evaluated: Path | None) -> Images | None:
    """Not those of a folder within it that holds the evaluated photos."""
    names = list_files(folder, IMAGE_SUFFIXES)
    if evaluated and folder.resolve() in evaluated.resolve().parents:
        inner = evaluated.resolve().relative_to(folder.resolve()).as_posix()
        names = [name for name in names if not name.startswith(f"{inner}/")]
    return _images(folder, names)


def _images(root: Path, names: Sequence[str]) -> Images | None:
    unknown_size = np.full((len(names), 2), np.nan)
    return Images(names, unknown_size, np.ones(len(names), bool), root) if names else None


def _labels(annotations: Annotations, dataset: Dataset) -> TrainingLabels | None:
    label = _shared_classes(annotations.classes, dataset)[annotations.label]
    kept = (label != NONE) & (True if annotations.crowd is None else ~annotations.crowd)
    if not kept.any():
        return None
    extent = 1 if annotations.fractional else annotations.images.sizes().prod(axis=1)[annotations.image]
    size = np.sqrt(np.abs(ratio(annotations.xywh[:, 2:].prod(axis=1), extent)))
    return TrainingLabels(len(annotations.images), annotations.image[kept], label[kept], size[kept])


def _shared_classes(classes: ClassList, dataset: Dataset) -> Ints:
    """Per class of the training labels, the data set's of that name, or else of that id, or NONE."""
    position = {name: label for label, name in enumerate(dataset.classes)}
    spelled = dataset.in_labels if isinstance(dataset, Joined) else {}
    by_id = {key: position.get(name, NONE) for name, keys in spelled.items() for key in keys.split(", ")}
    if position.keys().isdisjoint(classes.names):
        return np.array([by_id.get(str(id), position.get(str(id), NONE)) for id in classes.ids], int)
    return np.array([position.get(name or "", NONE) for name in classes.names], int)
