"""Where YOLO data sets keep their labels, images and names: data.yaml, Darknet's files, bare folders."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from reporter.config.yaml_text import read_yaml
from reporter.errors import InputError, examples, suggest
from reporter.pictures.sizes import IMAGE_SUFFIXES
from reporter.read import limits
from reporter.read.annotations import Annotations, ImageList, Role
from reporter.read.class_names import NAME_FILES, names_from_yaml, read_names
from reporter.read.files import is_file, is_folder, list_files, read_lines, read_start
from reporter.read.formats.text import read_text_files, with_names
from reporter.read.formats.yolo_paths import Found, find_path, find_split
from reporter.read.formats.yolo_rows import KeypointShape
from reporter.read.image_names import clean, is_picture_name, without_suffix
from reporter.read.rows import plain_rows, to_number
from reporter.read.shapes.skeletons import with_yaml_skeleton
from reporter.read.source import VALIDATION_NAMES, Source, split_names

_NOT_SPLITS = (
    "path",
    "names",
    "nc",
    "download",
    "kpt_shape",
    "flip_idx",
    "kpt_names",
    "kpt_oks_sigmas",
    "roboflow",
    "classes",
    "backup",
)
_NOT_BOXES = re.compile(r"(readme.*|licen[cs]e|labelmap|notes|train|val|valid|test|trainval)\.txt")

_Read = TypeVar("_Read")


@dataclass(frozen=True)
class _Part:
    """One folder or list of a split's images. Paths are text with '/', since there is one for each image."""

    images: list[str]
    labels: list[str]
    """The label file of each image, or '' for none."""
    folder: Path
    complete: bool
    is_stand_in: bool = False


def box_files(names: Sequence[str]) -> list[str]:
    """The text files, without the lists and notes that tools leave among them."""
    return [
        name
        for name in names
        if (base := name.rpartition("/")[2].lower()).endswith(".txt")
        and base not in NAME_FILES
        and not _NOT_BOXES.fullmatch(base)
    ]


def label_files(folder: Path, names: Sequence[str]) -> list[str]:
    """Also those that hold the boxes of a photo called train.jpg or labels.jpg."""
    usual = set(box_files(names))
    return [
        name for name in names if name in usual or (name[-4:].lower() == ".txt" and _has_boxes(folder / name))
    ]


def _has_boxes(path: Path) -> bool:
    text = read_start(path)[:4096].decode(errors="ignore").replace("\0", "")
    first_row = plain_rows(text.encode(), str(path)).decode().lstrip().partition("\n")[0]
    return bool(np.isfinite([to_number(field) for field in first_row.split()]).sum() >= 4)


def holds_names(path: Path) -> bool:
    """A labels.txt may instead be the label file of a photo called labels.jpg."""
    return bool(read_start(path)) and not _has_boxes(path)


def names_beside(*folders: Path) -> dict[int, str] | None:
    paths = filter(is_file, (folder / name for folder in folders for name in NAME_FILES))
    return next(map(read_names, filter(holds_names, paths)), None)


def are_label_files(source: Source) -> bool:
    starts_with_row = re.match(r"\S+\s+[-.\d]", source.first_line)
    return source.is_folder or (source.path.suffix.lower() == ".txt" and bool(starts_with_row))


def is_darknet(source: Source) -> bool:
    return bool(re.search(rb"(?m)^\s*(train|valid|names)\s*=", source.start))


def is_image_list(source: Source) -> bool:
    return is_picture_name(source.first_line)


def read_label_files(source: Source) -> Annotations:
    """Label files without a data.yaml to lead to them. Images and names are looked for nearby."""
    if source.role is Role.PREDICTIONS:
        keypoints = None if source.truth is None else source.truth.keypoints
        return with_names(read_text_files(source, keypoints), names_beside(source.folder))
    folder = source.folder.absolute()
    mirror = _swapped(folder, "labels", "images")
    root = mirror if mirror != folder and is_folder(mirror) else folder
    if root == folder and folder.name == "labels" and is_folder(folder.parent / "JPEGImages"):
        root = folder.parent / "JPEGImages"
    # Names lie among the labels or above them, but no higher than the data set's own folder.
    above = folder.parents[: 2 if "labels" in (folder.name, folder.parent.name) else 1]
    yamls = (parent / name for parent in above for name in ("data.yaml", "dataset.yaml"))
    yaml = next(filter(is_file, yamls), None) if mirror != folder else None
    content = _unless_named(source, lambda: read_yaml(yaml)) if yaml else None
    content = content if isinstance(content, dict) else {}
    annotations = with_yaml_skeleton(read_text_files(source, _keypoints(content)), content, yaml or folder)
    names = _unless_named(
        source, lambda: names_beside(folder, *above) or _yaml_names(content, yaml or folder)
    )
    return with_names(annotations.with_images(root=root), names)


def is_of_use(yaml: Path, source: Source) -> bool:
    """False for a broken data.yaml that the folder's layout and `data.classes` can stand in for."""
    return _unless_named(source, lambda: read_yaml(yaml)) is not None


def _unless_named(source: Source, read: Callable[[], _Read]) -> _Read | None:
    """A broken file of names stops nothing where `data.classes` gives them."""
    try:
        return read()
    except InputError:
        if source.data.classes is None:
            raise
        return None


def read_data_yaml(source: Source) -> Annotations:
    path, split = source.path, source.data.split
    content, top = _yaml_content(path, split), path.absolute().parent
    parts = [_read_split(found, [top / _root(content), top]) for found in _find_splits(content, split, path)]
    annotations = with_yaml_skeleton(_read_parts(parts, source, _keypoints(content)), content, path)
    return with_names(annotations, _unless_named(source, lambda: _yaml_names(content, path)))


def split_places(path: Path, split: str) -> list[Path]:
    """The folders and lists that a data.yaml gives for the split."""
    return [found.place for found in _find_splits(_yaml_content(path, split), split, path)]


def _yaml_content(path: Path, split: str) -> dict[str, Any]:
    content = read_yaml(path)
    if not isinstance(content, dict):
        raise InputError(f"{path}: a data.yaml has the keys `{split}` and `names`. Is this the right file?")
    return {str(key).lower(): value for key, value in content.items()}


def _root(content: dict[str, Any]) -> str:
    stated = content.get("path")
    return stated if isinstance(stated, str) else ""


def _find_splits(content: dict[str, Any], split: str, path: Path) -> list[Found]:
    splits = [content.get(name) for name in ("train", *VALIDATION_NAMES, "test")]
    others = [entry for entry in splits if isinstance(entry, str)]
    return [
        find_split(path, _root(content), entry, others, _is_split) for entry in _entries(content, split, path)
    ]


def read_darknet(source: Source) -> Annotations:
    """An obj.data file. CVAT's has only `train`, which is then the split."""
    path, split = source.path, source.data.split
    pairs = (line.partition("=") for line in read_lines(path))
    content = {key.strip().lower(): value.strip() for key, equals, value in pairs if equals}
    if split == "val" and not content.keys() & set(VALIDATION_NAMES) and "train" in content:
        split = "train"
    bases = [path.absolute().parent, path.absolute().parent.parent]
    parts = []
    for entry in _entries(content, split, path):
        found = find_path(entry, bases, _is_split) or find_split(path, "", entry, (), _is_split)
        parts.append(_read_split(found, bases))
    names = _names_file(content.get("names", ""), bases)
    return with_names(_read_parts(parts, source), read_names(names) if names else None)


def read_image_list(source: Source) -> Annotations:
    path = source.path.absolute()
    part = _listed(path, [path.parent, path.parent.parent])
    return with_names(_read_parts([part], source), names_beside(path.parent))


def _entries(content: dict[str, Any], split: str, path: Path) -> list[str]:
    value = next((content[name] for name in split_names(split.lower()) if content.get(name)), None)
    if value is None:
        splits = [key for key in content if key not in _NOT_SPLITS and content[key]]
        raise InputError(f"{path}: it has no split '{split}'. Set data.split. {suggest(split, splits)}")
    entries = value if isinstance(value, list) else [value]
    if not all(isinstance(entry, str) for entry in entries):
        raise InputError(f"{path}: `{split}` must be a folder, a list file, or a list of those.")
    return entries


def _names_file(written: str, bases: Sequence[Path]) -> Path | None:
    beside = bases[0] / clean(written).rpartition("/")[2]
    found = find_path(written, bases, is_file)
    if found:
        return found.place
    return beside if is_file(beside) else None


def _swapped(path: Path, old: str, new: str) -> Path:
    before, found, after = f"{path.as_posix()}/".rpartition(f"/{old}/")
    return Path(f"{before}/{new}/{after}") if found else path


def label_folder_of(images: Path) -> Path:
    """A split that is a symbolic link has its labels beside the link, or beside what that leads to."""
    for place in (images, Path(os.path.realpath(images)) if is_folder(images) else images):
        for name in ("images", "JPEGImages"):
            if (labels := _swapped(place, name, "labels")) != place and is_folder(labels):
                return labels
    return images


def _is_image_folder(place: Path) -> bool:
    """Its labels will do, as the pictures may have stayed behind."""
    return is_folder(label_folder_of(place))


def _is_split(place: Path) -> bool:
    return is_file(place) or _is_image_folder(place)


def _read_split(found: Found, bases: Sequence[Path]) -> _Part:
    place = found.place
    part = _listed(place, [place.parent, *bases]) if is_file(place) else _in_folder(place)
    return replace(part, is_stand_in=part.is_stand_in or found.is_stand_in)


def _in_folder(folder: Path) -> _Part:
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
    return _Part(
        [f"{image_prefix}/{name}" for name in images + orphans],
        [f"{label_prefix}/{files[stem]}" if stem in files else "" for stem in stems + orphans],
        folder,
        complete=bool(images),
    )


def _listed(path: Path, bases: Sequence[Path]) -> _Part:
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
    return _Part(images, labels, common, True, is_stand_in)


def _common(folders: Sequence[Path | str]) -> Path:
    try:
        return Path(os.path.commonpath(folders))
    except ValueError:
        raise InputError(f"{examples(folders)} lie on different drives. Keep a split on one.") from None


def _read_parts(parts: list[_Part], source: Source, keypoints: KeypointShape | None = None) -> Annotations:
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


def _keypoints(content: dict[str, Any]) -> KeypointShape | None:
    shape = content.get("kpt_shape")
    if isinstance(shape, list) and len(shape) == 2 and all(re.fullmatch(r"\d{1,4}", str(n)) for n in shape):
        return int(shape[0]), int(shape[1])
    return None


def _yaml_names(content: dict[str, Any], path: Path) -> dict[int, str] | None:
    names = content.get("names")
    if isinstance(names, str):
        if file := _names_file(names, [path.absolute().parent]):
            return read_names(file)
        raise InputError(f"{path}: `names` is '{names}', which is no file. Write a list as [cat, dog].")
    if names:
        return names_from_yaml(names, path)
    count = str(content.get("nc"))
    if re.fullmatch(r"\d{1,9}", count) and int(count) <= limits.CLASSES:
        return {id: f"class_{id}" for id in range(int(count))}
    return None
