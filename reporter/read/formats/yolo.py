"""Where YOLO data sets keep their labels, images and names: data.yaml, Darknet's files, bare folders."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from reporter.config.yaml_text import read_yaml
from reporter.errors import InputError, suggest
from reporter.read import limits
from reporter.read.annotations import Annotations, Role
from reporter.read.class_names import names_from_yaml, read_names
from reporter.read.files import is_file, is_folder, read_lines
from reporter.read.formats.text import read_text_files, with_names
from reporter.read.formats.yolo_files import names_beside
from reporter.read.formats.yolo_paths import Found, find_path, find_split
from reporter.read.formats.yolo_rows import KeypointShape
from reporter.read.formats.yolo_splits import is_split, listed_part, read_parts, read_split, swapped
from reporter.read.image_names import clean, is_picture_name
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

_Read = TypeVar("_Read")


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
    mirror = swapped(folder, "labels", "images")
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
    parts = [read_split(found, [top / _root(content), top]) for found in _find_splits(content, split, path)]
    annotations = with_yaml_skeleton(read_parts(parts, source, _keypoints(content)), content, path)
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
        find_split(path, _root(content), entry, others, is_split) for entry in _entries(content, split, path)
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
        found = find_path(entry, bases, is_split) or find_split(path, "", entry, (), is_split)
        parts.append(read_split(found, bases))
    names = _names_file(content.get("names", ""), bases)
    return with_names(read_parts(parts, source), read_names(names) if names else None)


def read_image_list(source: Source) -> Annotations:
    path = source.path.absolute()
    part = listed_part(path, [path.parent, path.parent.parent])
    return with_names(read_parts([part], source), names_beside(path.parent))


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
