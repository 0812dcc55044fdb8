"""The copy of a YOLO data set: label files, pictures and a data.yaml, ready to train on."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml

from reporter.arrays import NONE
from reporter.config.yaml_text import read_yaml
from reporter.errors import InputError
from reporter.mend.changes import Copy, Job
from reporter.mend.files import copy_pictures, require_outside, write_file
from reporter.mend.formats.yolo_rows import changed_text, notes_on
from reporter.pictures.sizes import IMAGE_SUFFIXES
from reporter.read.class_names import NAME_FILES
from reporter.read.files import is_file, is_folder, list_files
from reporter.read.formats.yolo import split_places
from reporter.read.formats.yolo_files import label_files
from reporter.read.formats.yolo_splits import label_folder_of
from reporter.read.image_names import match_names, without_suffix
from reporter.read.source import VALIDATION_NAMES, split_names

_SPLITS = ("train", *VALIDATION_NAMES, "test")
_NOTICES = ("readme", "license", "licence")  # they say whose data this is

Splits = dict[str, list[Path]]


def write(job: Job, folder: Path) -> Copy:
    description, names = _description(job), job.labels.images.names
    splits = _splits(job, description) if description else {}
    for places in splits.values():
        require_outside(job.destination, [*places, *map(label_folder_of, places)])
    files = label_file_of_each(job)
    if description and job.settings.report.pictures and (mirrored := _own_folders(job, description, splits)):
        top, copy = description.parent, Copy("YOLO", description.name)
        _mirror(job, description, mirrored, folder)
        homes = (file or _new_label_file(job, name, top) for file, name in zip(files, names, strict=True))
        targets = [folder / home.relative_to(top) for home in homes]
    else:
        copy = _lay_out(job, description, splits, folder)
        targets = [folder / "labels" / f"{without_suffix(name)}.txt" for name in names]
    for image, (file, target) in enumerate(zip(files, targets, strict=True)):
        content = file.read_bytes() if file else b""
        if image in job.changes_by_image:
            write_file(target, changed_text(content, job.changes_by_image[image], job))
        elif file:
            write_file(target, content)
    return replace(copy, notes=notes_on(job))


def _description(job: Job) -> Path | None:
    given = job.settings.data.ground_truth
    places = [given, given / "data.yaml", given / "dataset.yaml"] if given else []
    return next((path for path in places if path.suffix.lower() in (".yaml", ".yml") and is_file(path)), None)


def _pictures(job: Job) -> Path | None:
    root = job.labels.images.root
    return root if root and is_folder(root) and job.settings.report.pictures else None


def label_file_of_each(job: Job) -> list[Path | None]:
    """None for an image that has none."""
    source, images = Path(job.labels.source), job.labels.images
    present = label_files(source, list_files(source, [".txt"]))
    found = match_names(images.names, [name[:-4] for name in present]).index.tolist()
    files = [None if at == NONE else source / present[at] for at in found]
    for image in images.without_file:  # it may share its stem with an image of another folder
        files[image] = None
    for image, row in {image: row for row, image in enumerate(job.labels.image.tolist())}.items():
        files[image] = source / job.place_of(row)[0]
    return files


def _new_label_file(job: Job, image: str, top: Path) -> Path:
    """Where the data set in `top` would keep the labels of an image that has none."""
    name, root = f"{without_suffix(image)}.txt", job.labels.images.root
    if root is None or not root.is_relative_to(top):
        return Path(job.labels.source, name)
    beside = root / name
    for folder in beside.parents:
        if (labels := label_folder_of(folder)) != folder and labels.is_relative_to(top):
            return labels / beside.relative_to(folder)
    return beside


def _splits(job: Job, description: Path) -> Splits:
    """Where each split that is on this machine lies."""
    places = {}
    for split in read_yaml(description):
        if str(split).lower() in (*_SPLITS, job.settings.data.split.lower()):
            with suppress(InputError):
                places[split] = split_places(description, str(split))
    return places


def _own_folders(job: Job, description: Path, splits: Splits) -> list[Path] | None:
    """The folders of all splits, if the data.yaml as it stands will lead to their copies. Else None."""
    content, top = read_yaml(description), description.parent
    if content.get("path") not in (None, "", ".", "./") or isinstance(content.get("names"), str):
        return None
    folders = []
    for split, places in splits.items():
        entries = content[split] if isinstance(content[split], list) else [content[split]]
        for entry, place in zip(entries, places, strict=False):
            # Roboflow's '../valid/images' stands for 'valid/images', unless there is such a folder above.
            leads_out = entry.startswith("../") and Path(os.path.normpath(job.destination / entry)).exists()
            if leads_out or Path(entry).is_absolute() or place != top / entry.removeprefix("../"):
                return None
            folders += [place, label_folder_of(place)]
    is_inside = all(each.is_relative_to(top) and not is_file(each) for each in folders)
    return folders if is_inside and Path(job.labels.source).is_relative_to(top) else None


def _mirror(job: Job, description: Path, folders: list[Path], copy: Path) -> None:
    for path in filter(is_file, description.parent.iterdir()):
        if path == description or path.name.lower().startswith(_NOTICES):
            write_file(copy / path.name, path.read_bytes())
    for folder in filter(is_folder, dict.fromkeys(folders)):
        target = copy / folder.relative_to(description.parent)
        target.mkdir(parents=True, exist_ok=True)
        copy_pictures(folder, list_files(folder, IMAGE_SUFFIXES), target, job.workers)
        for name in list_files(folder, [".txt"]):
            write_file(target / name, (folder / name).read_bytes())


def _lay_out(job: Job, description: Path | None, splits: Splits, folder: Path) -> Copy:
    """The evaluated split in images/ and labels/. A new data.yaml leads to the others where they are."""
    split, classes, source = job.settings.data.split, job.labels.classes, Path(job.labels.source)
    content: dict[str, Any] = {}
    if description:
        content = {
            key: value for key, value in read_yaml(description).items() if key not in ("path", "download")
        }
    own = next((key for key in content if str(key).lower() in split_names(split.lower())), split)
    for key, places in splits.items():
        elsewhere = [str(place) for place in places] if len(places) > 1 else str(places[0])
        content[key] = "images" if places == splits.get(own) else elsewhere
    content[own] = "images"
    content.setdefault("train", None)  # Ultralytics wants the key
    if not isinstance(content.get("names"), list | dict):
        named = {id: name for id, name in zip(classes.ids, classes.names, strict=True) if id is not None}
        unlabelled = {} if classes.declared else job.predicted_ids
        content["names"] = dict(sorted({**unlabelled, **named}.items()))
    if job.labels.keypoints:
        content.setdefault("kpt_shape", list(job.labels.keypoints))
    name = description.name if description else "data.yaml"
    write_file(folder / name, yaml.safe_dump(content, sort_keys=False, allow_unicode=True).encode())
    for names in (names for names in NAME_FILES if is_file(source / names)):
        write_file(folder / "labels" / names, (source / names).read_bytes())
    if root := _pictures(job):
        copy_pictures(root, job.labels.images.names, folder / "images", job.workers)
    return Copy("YOLO", name, {"images": None if root else job.labels.images.root})
