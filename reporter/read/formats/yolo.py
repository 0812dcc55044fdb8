"""Where YOLO data sets keep their labels, images and names: data.yaml, Darknet's files, bare folders."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from reporter.config.yaml_text import read_yaml
from reporter.errors import InputError, examples, suggest
from reporter.pictures.sizes import IMAGE_SUFFIXES
from reporter.read import limits
from reporter.read.class_names import NAME_FILES, names_beside, names_from_yaml, read_names
from reporter.read.files import is_file, is_folder, list_files, read_lines
from reporter.read.formats.text import read_text_files
from reporter.read.image_names import clean, without_suffix
from reporter.read.side import ClassList, ImageList, Role, Side
from reporter.workers import Workers

_VALIDATION = ("val", "valid", "validation")
_NOT_SPLITS = ("path", "names", "nc", "download", "kpt_shape", "flip_idx", "roboflow", "classes", "backup")
_NOT_BOXES = re.compile(r"(readme.*|licen[cs]e|labelmap|notes|train|val|valid|test|trainval)\.txt")


@dataclass(frozen=True)
class _Part:
    """Paths are text with '/', since there is one for each image."""

    images: list[str]
    labels: list[str]
    """The label file of each image, or '' for none."""
    folder: Path
    complete: bool


def split_names(split: str) -> Sequence[str]:
    return (split, *_VALIDATION) if split in _VALIDATION else (split,)


def box_files(names: Sequence[str]) -> list[str]:
    """The text files, without the lists and notes that tools leave among them."""
    return [
        name
        for name in names
        if (base := name.rpartition("/")[2].lower()).endswith(".txt")
        and base not in NAME_FILES
        and not _NOT_BOXES.fullmatch(base)
    ]


def read_label_folder(
    folder: Path,
    files: Sequence[str],
    role: Role,
    columns: str | None,
    keypoints: tuple[int, int] | None,
    workers: Workers,
) -> Side:
    side = read_text_files(folder, files, role, columns, keypoints, workers)
    if role is Role.PREDICTIONS:
        return with_names(side, names_beside(folder))
    folder = folder.absolute()
    mirror = _swapped(folder, "labels", "images")
    root = mirror if mirror != folder and is_folder(mirror) else folder
    if root == folder and folder.name == "labels" and is_folder(folder.parent / "JPEGImages"):
        root = folder.parent / "JPEGImages"
    # Names lie among the labels or above them, but no higher than the data set's own folder.
    above = folder.parents[: 2 if "labels" in (folder.name, folder.parent.name) else 1]
    names = names_beside(folder, *above) or _names_in_yaml(above if mirror != folder else ())
    return with_names(replace(side, images=replace(side.images, root=root)), names)


def read_data_yaml(path: Path, split: str, columns: str | None, workers: Workers) -> Side:
    content = read_yaml(path)
    if not isinstance(content, dict):
        raise InputError(f"{path}: a data.yaml has the keys `{split}` and `names`. Is this the right file?")
    content = {str(key).lower(): value for key, value in content.items()}
    top = path.absolute().parent
    stated = content.get("path")
    stated = stated.replace("\\", "/") if isinstance(stated, str) else ""
    bases = [top / stated, *([Path.cwd() / stated] if stated.strip("./") else []), top, top.parent / stated]
    bases += [top / Path(stated).name, top.parent]
    parts = [_read_entry(entry, bases, path) for entry in _entries(content, split, path)]
    side = _read_parts(parts, path, columns, _keypoints(content.get("kpt_shape")), workers)
    return with_names(side, _yaml_names(content, path))


def read_darknet(path: Path, split: str, columns: str | None, workers: Workers) -> Side:
    """An obj.data file. CVAT's has only `train`, which is then the split."""
    pairs = (line.partition("=") for line in read_lines(path))
    content = {key.strip().lower(): value.strip() for key, equals, value in pairs if equals}
    if split == "val" and not content.keys() & set(_VALIDATION) and "train" in content:
        split = "train"
    bases = [path.absolute().parent, path.absolute().parent.parent]
    parts = [_read_entry(entry, bases, path) for entry in _entries(content, split, path)]
    names = next(filter(is_file, _places(content.get("names", ""), bases)), None)
    return with_names(_read_parts(parts, path, columns, None, workers), read_names(names) if names else None)


def read_image_list(path: Path, columns: str | None, workers: Workers) -> Side:
    top = path.absolute().parent
    side = _read_parts([_listed(path.absolute(), [top, top.parent])], path, columns, None, workers)
    return with_names(side, names_beside(top))


def with_names(side: Side, names: dict[int, str] | None) -> Side:
    """Declares the named classes. An id that occurs without a name stays, nameless."""
    if not names or None in side.classes.ids:
        return side
    ids = sorted({*names, *(id for id in side.classes.ids if id is not None)})
    position = np.searchsorted(ids, np.array(side.classes.ids, int)).astype(np.int32)
    classes = ClassList(ids, [names.get(id) for id in ids], declared=True)
    return replace(side, classes=classes, label=position[side.label] if len(position) else side.label)


def _entries(content: dict[str, Any], split: str, path: Path) -> list[str]:
    value = next((content[name] for name in split_names(split.lower()) if content.get(name)), None)
    if value is None:
        splits = [key for key in content if key not in _NOT_SPLITS and content[key]]
        raise InputError(f"{path}: it has no split '{split}'. Set data.split. {suggest(split, splits)}")
    entries = value if isinstance(value, list) else [value]
    if not all(isinstance(entry, str) for entry in entries):
        raise InputError(f"{path}: `{split}` must be a folder, a list file, or a list of those.")
    return entries


def _places(entry: str, bases: Sequence[Path]) -> Iterator[Path]:
    """Where a path may lead: as written, then without the start that it had on another machine."""
    written = entry.strip().replace("\\", "/")
    as_written = (Path(os.path.normpath(base / written)) for base in bases)
    yield from (place for place in as_written if place != place.parent)
    parts = clean(written).split("/")[-16:]
    for start in range(len(parts)):
        # 'valid/images' must not shrink to 'images', which would be another split.
        if parts[start:] not in (["images"], ["labels"]):
            yield from (Path(os.path.normpath(base.joinpath(*parts[start:]))) for base in bases)


def _swapped(path: Path, old: str, new: str) -> Path:
    before, found, after = f"{path.as_posix()}/".rpartition(f"/{old}/")
    return Path(f"{before}/{new}/{after}") if found else path


def _label_folder(images: Path) -> Path:
    swaps = (_swapped(images, name, "labels") for name in ("images", "JPEGImages"))
    return next((folder for folder in swaps if folder != images and is_folder(folder)), images)


def _read_entry(entry: str, bases: Sequence[Path], origin: Path) -> _Part:
    for place in _places(entry, bases):
        if is_file(place):
            return _listed(place, [place.parent, *bases])
        if is_folder(_label_folder(place)):
            return _in_folder(place)
    raise InputError(
        f"{origin}: neither '{entry}' nor its labels were found, starting from {bases[0]}. "
        "Mend the path in that file, or give the label folder as data.ground_truth."
    )


def _in_folder(folder: Path) -> _Part:
    label_folder = _label_folder(folder)
    if folder == label_folder and is_folder(folder / "images") and is_folder(folder / "labels"):
        return _in_folder(folder / "images")
    images = list_files(folder, IMAGE_SUFFIXES) if is_folder(folder) else []
    files = {name[:-4]: name for name in box_files(list_files(label_folder, [".txt"]))}
    stems = [name.rpartition(".")[0] for name in images]
    orphans = sorted(files.keys() - set(stems))  # their pictures are missing, but their boxes count
    image_prefix, label_prefix = folder.as_posix(), label_folder.as_posix()
    return _Part(
        [f"{image_prefix}/{name}" for name in images + orphans],
        [f"{label_prefix}/{files[stem]}" if stem in files else "" for stem in stems + orphans],
        folder,
        complete=bool(images),
    )


def _listed(path: Path, bases: Sequence[Path]) -> _Part:
    folders: dict[str, tuple[str, str]] = {}
    images, labels = [], []
    for line in read_lines(path):
        written, _, name = line.strip('"').replace("\\", "/").rpartition("/")
        if line.startswith("#"):
            continue
        if written not in folders:
            places = (p for p in _places(written, [*bases, Path.cwd()]) if is_folder(_label_folder(p)))
            if (folder := next(places, None)) is None:
                raise InputError(f"{path}: neither the folder of '{line}' nor its labels were found.")
            folders[written] = folder.as_posix(), _label_folder(folder).as_posix()
        label = f"{folders[written][1]}/{without_suffix(name)}.txt"
        images.append(f"{folders[written][0]}/{name}")
        labels.append(label if is_file(Path(label)) else "")
    return _Part(images, labels, _common([folder for folder, _ in folders.values()] or [path.parent]), True)


def _common(folders: Sequence[Path | str]) -> Path:
    try:
        return Path(os.path.commonpath(folders))
    except ValueError:
        raise InputError(f"{examples(folders)} lie on different drives. Keep a split on one.") from None


def _read_parts(
    parts: list[_Part], origin: Path, columns: str | None, keypoints: tuple[int, int] | None, workers: Workers
) -> Side:
    label_of = {image: label for p in parts for image, label in zip(p.images, p.labels, strict=True)}
    files = [label for label in label_of.values() if label]
    if not files:
        raise InputError(
            f"{origin}: no label file was found for the images in {parts[0].folder}. YOLO keeps each label "
            "beside its image, or under `labels` in place of `images`."
        )
    root = _common([part.folder for part in parts])
    label_root = _common(sorted({file.rpartition("/")[0] for file in files}))
    skip, label_skip = (len(folder.as_posix().rstrip("/")) + 1 for folder in (root, label_root))
    side = read_text_files(
        label_root, [f[label_skip:] for f in files], Role.TRUTH, columns, keypoints, workers
    )
    labelled = np.flatnonzero([bool(label) for label in label_of.values()]).astype(np.int32)
    complete = all(part.complete for part in parts)
    images = ImageList([clean(image[skip:]) for image in label_of], complete=complete)
    if any(is_file(Path(image)) for image in label_of):
        images = replace(images, root=root, found=True)
    return replace(side, images=images, image=labelled[side.image])


def _keypoints(shape: Any) -> tuple[int, int] | None:
    if isinstance(shape, list) and len(shape) == 2 and all(re.fullmatch(r"\d{1,4}", str(n)) for n in shape):
        return int(shape[0]), int(shape[1])
    return None


def _yaml_names(content: dict[str, Any], path: Path) -> dict[int, str] | None:
    names = content.get("names")
    if isinstance(names, str):
        if file := next(filter(is_file, _places(names, [path.absolute().parent])), None):
            return read_names(file)
        raise InputError(f"{path}: `names` is '{names}', which is no file. Write a list as [cat, dog].")
    if names:
        return names_from_yaml(names, path)
    count = str(content.get("nc"))
    if re.fullmatch(r"\d{1,9}", count) and int(count) <= limits.CLASSES:
        return {id: f"class_{id}" for id in range(int(count))}
    return None


def _names_in_yaml(folders: Sequence[Path]) -> dict[int, str] | None:
    for path in (folder / name for folder in folders for name in ("data.yaml", "dataset.yaml")):
        if is_file(path) and isinstance(content := read_yaml(path), dict):
            return _yaml_names(content, path)
    return None
