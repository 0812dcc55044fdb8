"""Finds the ground truth's pictures, in a folder or a video, and the size of each."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from reporter.arrays import NONE, Floats, Ints
from reporter.errors import InputError, examples, path_cure, require_text
from reporter.pictures.sizes import IMAGE_SUFFIXES, upright_size
from reporter.read.annotations import Annotations, ImageList
from reporter.read.files import is_file, is_folder, list_files
from reporter.read.frame_numbers import frames_of, match_frames
from reporter.read.image_names import clean, match_names
from reporter.read.joining.video_frames import with_video
from reporter.workers import Workers


def with_pictures(truth: Annotations, given: Path | None, workers: Workers) -> Annotations:
    """Names become the pictures' own paths. A folder of label files gains the images that have none."""
    truth = _with_safe_names(truth)
    if given is not None and is_file(given):
        return with_video(truth, given)
    if given is not None and not is_folder(given):
        raise InputError(f"{given}: data.images names no folder or video. {path_cure(given)}")
    truth = with_picture_names(truth, given)
    return truth if truth.images.root is None else _with_sizes(truth, truth.images.root, workers)


def with_picture_names(truth: Annotations, given: Path | None) -> Annotations:
    """Opens no picture. `images.root` is None if the folder holds none of them."""
    root = given or truth.images.root
    if root is None or (truth.images.found and root == truth.images.root):
        return truth
    return _in_folder(truth, root, is_given=given is not None)


def _with_safe_names(truth: Annotations) -> Annotations:
    names = [clean(name) for name in truth.images.names]
    if len(set(names)) < len(names):
        shared = [name for name, count in Counter(names).items() if count > 1]
        truth = truth.warning(f"Several images of the ground truth share a name: {examples(shared)}.")
    return truth.with_images(names=names)


def _in_folder(truth: Annotations, root: Path, *, is_given: bool) -> Annotations:
    images = truth.images
    files = list_files(root, IMAGE_SUFFIXES) if is_folder(root) else []
    match = match_names(images.names, files)
    index = match.index
    if not match.paired and images.ids is not None and not images.ordered:
        index = match_names([str(id) for id in images.ids], files).index
    if (index == NONE).all() and images.frame is not None:
        index = match_frames(frames_of(images), frames_of(ImageList(files)), len(images))
    if match.ambiguous and (is_given or not images.complete):
        raise InputError(
            f"{root}: the labels do not tell its images apart: {match.ambiguity()}. "
            "Give data.images the folder of this split alone, or keep the labels in the same sub-folders."
        )
    if (index == NONE).all():
        truth = truth.with_images(root=None)
        message = (
            f"No image was found in data.images, so there are no pictures. The labels name "
            f"{examples(images.names)}; the folder holds {examples(files)}."
        )
        return truth.warning(message) if is_given else truth
    names = [name if at == NONE else files[at] for name, at in zip(images.names, index.tolist(), strict=True)]
    images = replace(images, names=names, named=True, root=root, found=True)
    if not images.complete and images.frame is None:
        images = replace(images.with_more(_unlabelled(files, index, match.by_path)), complete=True)
    require_text(images.names)
    return replace(truth, images=images)


def _unlabelled(files: list[str], index: Ints, by_path: bool) -> list[str]:
    """A wider folder than the labels' holds other splits too; only the labelled sub-folders count."""
    labelled = {files[at] for at in index.tolist() if at != NONE}
    folders = {name.rpartition("/")[0] for name in labelled}
    return [
        name for name in files if name not in labelled and (by_path or name.rpartition("/")[0] in folders)
    ]


def _with_sizes(truth: Annotations, root: Path, workers: Workers) -> Annotations:
    on_disk, declared = _real_sizes(root, truth.images.names, workers), truth.images.sizes()
    size = np.where(np.isnan(declared).any(axis=1, keepdims=True), on_disk, declared)
    return truth.with_images(size=size, size_on_disk=on_disk)


def _real_sizes(root: Path, names: Sequence[str], workers: Workers) -> Floats:
    sizes: list[tuple[float, float]] = []
    prefix = f"{root}/"
    for start in range(0, len(names), 500):
        sizes += [upright_size(prefix + name) or (np.nan, np.nan) for name in names[start : start + 500]]
        workers.progress("Reading image sizes", len(sizes), len(names))
    return np.array(sizes, float).reshape(-1, 2)
