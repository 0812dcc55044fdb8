"""Lists the images of a YOLO split, from a folder or a list, and reads each one's label file."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from reporter.errors import InputError, examples
from reporter.pictures.sizes import IMAGE_SUFFIXES
from reporter.read.annotations import Annotations, ImageList
from reporter.read.files import is_file, is_folder, list_files, read_lines
from reporter.read.formats.text import read_text_files
from reporter.read.formats.yolo_files import label_files
from reporter.read.formats.yolo_paths import Found, find_path
from reporter.read.formats.yolo_rows import KeypointShape
from reporter.read.image_names import clean, without_suffix
from reporter.read.source import Source


@dataclass(frozen=True)
class Part:
    """One folder or list of a split's images. Paths are text with '/', since there is one for each image."""

    images: list[str]
    labels: list[str]
    """The label file of each image, or '' for none."""
    folder: Path
    complete: bool
    is_stand_in: bool = False


def swapped(path: Path, old: str, new: str) -> Path:
    before, found, after = f"{path.as_posix()}/".rpartition(f"/{old}/")
    return Path(f"{before}/{new}/{after}") if found else path


def label_folder_of(images: Path) -> Path:
    """A split that is a symbolic link has its labels beside the link, or beside what that leads to."""
    for place in (images, Path(os.path.realpath(images)) if is_folder(images) else images):
        for name in ("images", "JPEGImages"):
            if (labels := swapped(place, name, "labels")) != place and is_folder(labels):
                return labels
    return images


def _is_image_folder(place: Path) -> bool:
    """Its labels will do, as the pictures may have stayed behind."""
    return is_folder(label_folder_of(place))


def is_split(place: Path) -> bool:
    return is_file(place) or _is_image_folder(place)


def read_split(found: Found, bases: Sequence[Path]) -> Part:
    place = found.place
    part = listed_part(place, [place.parent, *bases]) if is_file(place) else _in_folder(place)
    return replace(part, is_stand_in=part.is_stand_in or found.is_stand_in)


def _in_folder(folder: Path) -> Part:
    label_folder = label_folder_of(folder)
    if folder == label_folder and is_folder(folder / "images") and is_folder(folder / "labels"):
        return _in_folder(folder / "images")
    images = list_files(folder, IMAGE_SUFFIXES) if is_folder(folder) else []
    stems = [name.rpartition(".")[0] for name in images]
    files = {name[:-4]: name for name in list_files(label_folder, [".txt"])}
    unpaired = [files[stem] for stem in files.keys() - set(stems)]
    # Their pictures are missing, but their boxes count.
    orphans = sorted(name[:-4] for name in label_files(label_folder, unpaired))
    image_prefix, label_prefix = folder.as_posix(), label_folder.as_posix()
    return Part(
        [f"{image_prefix}/{name}" for name in images + orphans],
        [f"{label_prefix}/{files[stem]}" if stem in files else "" for stem in stems + orphans],
        folder,
        complete=bool(images),
    )


def listed_part(path: Path, bases: Sequence[Path]) -> Part:
    folders: dict[str, tuple[str, str]] = {}  # each folder as written: where its images and labels are
    images, labels, is_stand_in = [], [], False
    for line in read_lines(path):
        written, _, name = line.strip('"').replace("\\", "/").rpartition("/")
        if line.startswith("#"):
            continue
        if written not in folders:
            if (found := find_path(written, [*bases, Path.cwd()], _is_image_folder)) is None:
                raise InputError(
                    f"{path}: neither the folder of '{line}' nor its labels were found. Mount the data set, "
                    "or mend the list, or give the label folder as data.ground_truth."
                )
            folder, is_stand_in = found.place, is_stand_in or found.is_stand_in
            folders[written] = folder.as_posix(), label_folder_of(folder).as_posix()
        image_folder, label_folder = folders[written]
        label = f"{label_folder}/{without_suffix(name)}.txt"
        images.append(f"{image_folder}/{name}")
        labels.append(label if is_file(Path(label)) else "")
    common = _common([folder for folder, _ in folders.values()] or [path.parent])
    return Part(images, labels, common, True, is_stand_in)


def _common(folders: Sequence[Path | str]) -> Path:
    try:
        return Path(os.path.commonpath(folders))
    except ValueError:
        raise InputError(f"{examples(folders)} lie on different drives. Keep a split on one.") from None


def read_parts(parts: list[Part], source: Source, keypoints: KeypointShape | None = None) -> Annotations:
    origin = source.path
    label_of = {image: label for p in parts for image, label in zip(p.images, p.labels, strict=True)}
    files = [label for label in label_of.values() if label]
    if not files:
        raise InputError(
            f"{origin}: no label file was found for the images in {parts[0].folder}. YOLO keeps each label "
            "beside its image, or under `labels` in place of `images`."
        )
    root = _common([part.folder for part in parts])
    label_root = _common(sorted({file.rpartition("/")[0] for file in files}))
    root_length = len(root.as_posix().rstrip("/")) + 1
    label_root_length = len(label_root.as_posix().rstrip("/")) + 1
    label_source = source.in_folder(label_root, [file[label_root_length:] for file in files])
    annotations = read_text_files(label_source, keypoints)
    labelled = np.flatnonzero([bool(label) for label in label_of.values()]).astype(np.int32)
    complete = all(part.complete for part in parts)
    without_file = [n for n, label in enumerate(label_of.values()) if not label]
    names = [clean(image[root_length:]) for image in label_of]
    images = ImageList(names, complete=complete, without_file=without_file)
    if any(is_file(Path(image)) for image in label_of):
        images = replace(images, root=root, found=True)
    annotations = replace(annotations, images=images, image=labelled[annotations.image])
    top = origin.absolute().parent
    is_inside = label_root.is_relative_to(top)
    # No message holds an absolute path, as reports are shared.
    ending = label_root.relative_to(top.parent).parts if is_inside else label_root.parts[1:][-3:]
    shown = "/".join(ending)
    if any(part.is_stand_in for part in parts):
        return annotations.warning(
            f"The path in {origin.name} is not on this machine, so '{shown}' was read."
        )
    note = f"{origin.name} leads to the labels in '{shown}'."
    return annotations if is_inside else annotations.noting(note)
