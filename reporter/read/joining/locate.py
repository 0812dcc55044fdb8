"""Finds the ground truth's pictures, in a folder or a video, and the size of each."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from reporter.boxes.arrays import NONE, Floats, Ints
from reporter.errors import InputError, examples, require_text
from reporter.numerals import counted
from reporter.pictures.sizes import IMAGE_SUFFIXES, upright_size
from reporter.read import limits
from reporter.read.files import is_file, is_folder, list_files
from reporter.read.frames import frames_in_names, frames_of, match_frames, split_number
from reporter.read.image_names import match_names
from reporter.read.side import ImageList, Side
from reporter.workers import Workers

_SIZES_CHECKED = 20


def with_pictures(truth: Side, given: Path | None, workers: Workers) -> Side:
    """Names become the pictures' own paths. A folder of label files gains the images that have none."""
    if given is not None and is_file(given):
        return _with_video(truth, given)
    if given is not None and not is_folder(given):
        raise InputError(f"{given}: data.images names no folder or video. Check the path.")
    root = given or truth.images.root
    if root is not None and not (truth.images.found and root == truth.images.root):
        truth = _in_folder(truth, root, is_given=given is not None)
    return truth if truth.images.root is None else _with_sizes(truth, truth.images.root, workers)


def _in_folder(truth: Side, root: Path, *, is_given: bool) -> Side:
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
        truth = replace(truth, images=replace(images, root=None))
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


def _with_sizes(truth: Side, root: Path, workers: Workers) -> Side:
    """A declared size stands, since the boxes refer to it. A few are checked against their pictures."""
    names, size = truth.images.names, truth.images.sizes()
    is_known = ~np.isnan(size).any(axis=1)
    unknown, known = np.flatnonzero(~is_known), np.flatnonzero(is_known)
    size[unknown] = _real_sizes(root, [names[n] for n in unknown.tolist()], workers)
    checked = known[:: len(known) // _SIZES_CHECKED + 1]
    real = _real_sizes(root, [names[n] for n in checked], Workers())
    truth = replace(truth, images=replace(truth.images, size=size))
    if len(differing := np.flatnonzero((np.abs(real - size[checked]) > 1).any(axis=1))):
        image, (width, height) = checked[differing[0]], real[differing[0]]
        is_turned = (real[differing[0], ::-1] == size[image]).all()
        declared = f"{size[image, 0]:g} x {size[image, 1]:g}"
        truth = truth.warning(
            f"{len(differing)} of {counted(len(checked), 'image')} checked have another size than the labels "
            f"declare: '{names[image]}' is {width:g} x {height:g}, not {declared}. "
            + ("Labels that ignore EXIF rotation" if is_turned else "Labels made before resizing")
            + " do not fit predictions made on these files."
        )
    return truth


def _real_sizes(root: Path, names: list[str], workers: Workers) -> Floats:
    sizes: list[tuple[float, float]] = []
    prefix = f"{root}/"
    for start in range(0, len(names), 500):
        sizes += [upright_size(prefix + name) or (np.nan, np.nan) for name in names[start : start + 500]]
        workers.progress("Reading image sizes", len(sizes), len(names))
    return np.array(sizes, float).reshape(-1, 2)


def _with_video(truth: Side, video: Path) -> Side:
    from reporter.pictures.video import video_shape  # brings OpenCV

    width, height, length = video_shape(video)
    images = truth.images
    frames = frames_of(images)
    if frames is None or len(set(frames.sequence)) > 1 or len(np.unique(frames.number)) < len(images):
        raise InputError(
            f"{video}: the labels are not the frames of one video. They name {examples(images.names)}; "
            f"name them like '{video.stem}_1.txt', or give MOTChallenge text."
        )
    if max(length, frames.number.max(initial=0)) > limits.FRAMES:
        raise InputError(f"{video}: frames may be numbered up to {limits.FRAMES:,}. Cut the video.")
    number = frames.number
    if images.frame is not None and images.root is None and not images.complete:
        images = replace(images, names=[f"{video.stem}_{n}" for n in number.tolist()])
    if not images.complete:
        unlabelled = np.setdiff1d(np.arange(1, length + 1), number)
        images = images.with_more(_named_alike(images, number, unlabelled, video.stem))
        number = np.concatenate([number, unlabelled])
    size = np.where(np.isnan(images.sizes()), (width, height), images.sizes())
    sequence = [video.stem] * len(number)
    images = replace(
        images, size=size, complete=True, ordered=False, root=video, sequence=sequence, frame=number
    )
    truth = replace(truth, images=images)
    if (last := number.max(initial=0)) > length:
        return truth.warning(f"The labels reach frame {last:,}, but the video has {length:,} frames.")
    return truth


def _named_alike(images: ImageList, numbers: Ints, wanted: Ints, stem: str) -> list[str]:
    """Names for more frames in the labels' own style, by which predictions may know them."""
    if not len(images):
        return [f"{stem}_{n}" for n in wanted.tolist()]
    first = int(numbers.argmin())
    prefix, digits = split_number(images.names[first])
    spelled = frames_in_names([images.names[first]])
    shift = 0 if spelled is None else int(spelled.number[0] - numbers[first])
    width = len(digits) if digits.startswith("0") else 0
    return [f"{prefix}{n + shift:0{width}d}" for n in wanted.tolist()]
