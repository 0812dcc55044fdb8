"""The copy of labels in any other format, as a new COCO file."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from reporter.arrays import NONE
from reporter.errors import InputError
from reporter.mend.changes import Copy, Job
from reporter.mend.files import write_file
from reporter.mend.formats.coco_records import Record, mask_keys, shape_keys
from reporter.numerals import counted

_REGION = "DontCare"


def write(job: Job, folder: Path) -> Copy:
    labels, data = job.labels, job.settings.data
    own_names = [name or "" for name in labels.classes.names]
    names = list(dict.fromkeys([*own_names, *filter(None, (change.name for change in job.changes))]))
    categories: list[Record] = [{"id": id, "name": name} for id, name in enumerate(names, 1)]
    category_id = {name: id for id, name in enumerate(names, 1)}
    images = _images(job)
    records = [
        {"id": row + 1, "image_id": images[image]["id"], "category_id": category_id[own_names[label]], **keys}
        for row, (image, label, keys) in enumerate(zip(labels.image, labels.label, _shapes(job), strict=True))
    ]
    _add_flags(records, categories, job)
    for change in job.changes:
        if change.row == NONE:
            records.append({"id": len(records) + 1, "image_id": images[change.image]["id"], "iscrowd": 0})
        record = records[-1] if change.row == NONE else records[change.row]
        record |= shape_keys(change, {}, job)
        if change.name is not None:
            record["category_id"] = category_id[change.name]
    name = f"{data.ground_truth.stem if data.ground_truth else 'labels'}.json"
    content = {"images": images, "categories": categories, "annotations": records}
    write_file(folder / name, json.dumps(content).encode())

    settings: dict[str, object] = {
        key: None for key in ("ground_truth_columns", "classes") if getattr(data, key)
    }
    if labels.images.root:
        settings["images"] = labels.images.root
    if job.predicted_ids:
        settings["prediction_classes"] = dict(job.predicted_ids)
    return Copy("COCO JSON", name, settings, _notes(job))


def _images(job: Job) -> list[Record]:
    """Ids stay, as predictions may know the images by them. New ones keep the run's order."""
    images = job.labels.images
    place = {name: index for index, name in enumerate(job.dataset.images.names, 1)}
    ids: Sequence[object] = [place[name] for name in images.names]
    if images.ids and all(isinstance(id, int) for id in images.ids) and len(set(images.ids)) == len(images):
        ids = images.ids
    elif all(map(str.isdecimal, stems := [Path(name).stem for name in images.names])):
        numbers = [int(stem) for stem in stems]
        ids = numbers if len(set(numbers)) == len(numbers) else ids
    sizes = [
        {} if np.isnan(w + h) else {"width": round(w), "height": round(h)} for w, h in images.sizes().tolist()
    ]
    return [
        {"id": id, "file_name": name, **size} for id, name, size in zip(ids, images.names, sizes, strict=True)
    ]


def _shapes(job: Job) -> list[Record]:
    labels, geometry = job.labels, job.settings.matching.geometry
    size = labels.images.sizes()[labels.image]
    if geometry == "mask" and labels.shapes is not None:
        return mask_keys(labels.shapes.finished(size, labels.fractional, labels.where))
    if geometry != "box":
        raise InputError(
            f"`reporter fix` cannot copy {labels.format} for a run whose matching.geometry is {geometry}. "
            "Mend the labels in a labelling tool: `reporter export` shows where."
        )
    xywh = labels.xywh * np.tile(size, 2) if labels.fractional else labels.xywh
    if np.isnan(xywh).any():
        raise InputError(
            "The labels are fractions of images of unknown size, and COCO JSON takes pixels. Run again with "
            "data.images or data.image_size."
        )
    area = xywh[:, 2] * xywh[:, 3]
    if labels.area is not None:
        area = np.where(np.isfinite(labels.area), labels.area, area)
    return [{"bbox": box, "area": each} for box, each in zip(xywh.tolist(), area.tolist(), strict=True)]


def _add_flags(records: list[Record], categories: list[Record], job: Job) -> None:
    labels, unset = job.labels, np.zeros(len(job.labels), bool)
    crowd, difficult, region = (
        unset if each is None else each for each in (labels.crowd, labels.difficult, labels.region)
    )
    if region.any():
        categories.append({"id": len(categories) + 1, "name": _REGION, "ignored_region": True})
    for row, record in enumerate(records):
        record["iscrowd"] = int(crowd[row] or difficult[row])
        if region[row]:
            record["category_id"] = len(categories)
        if labels.track is not None and labels.track[row] >= 0:
            record["track_id"] = int(labels.track[row])


def _notes(job: Job) -> list[str]:
    labels, notes = job.labels, []
    if labels.difficult is not None and (difficult := int(labels.difficult.sum())):
        notes.append(f"COCO has no `difficult`, so `iscrowd` marks {counted(difficult, 'such label')}.")
    if labels.geometries and job.settings.matching.geometry == "box":
        notes.append("The run is of boxes, so the copy holds each shape's enclosing box.")
    return notes
