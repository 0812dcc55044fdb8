"""The copy of a folder of Pascal VOC files, whose new boxes count pixels as its old ones do."""

import re
from pathlib import Path

import numpy as np

from reporter.arrays import NONE, Floats
from reporter.errors import InputError
from reporter.mend.changes import Change, Copy, Job
from reporter.mend.files import write_file
from reporter.mend.formats.voc_text import Edit, changed_text, new_file, spans_of
from reporter.read.files import is_file, is_folder, list_files
from reporter.read.image_names import match_names, without_suffix
from reporter.read.rows import to_number


def write(job: Job, folder: Path) -> Copy:
    source, images = Path(job.labels.source), job.labels.images
    given = job.settings.data.ground_truth or source
    files = [given.name] if is_file(given) else list_files(source, [".xml"])
    # The devkit's lists say which of the files belong to the split.
    is_devkit = source == given / "Annotations" and is_folder(given / "ImageSets")
    target = folder / "Annotations" if is_devkit else folder
    for name in list_files(given / "ImageSets", [".txt"]) if is_devkit else ():
        write_file(folder / "ImageSets" / name, (given / "ImageSets" / name).read_bytes())
    for name in files:
        write_file(target / name, (source / name).read_bytes())

    found, shift = match_names(images.names, [name[:-4] for name in files]).index, _shift(job)
    for image, changes in job.changes_by_image.items():
        rows, picture = np.flatnonzero(job.labels.image == image).tolist(), images.names[image]
        name = f"{without_suffix(picture)}.xml" if found[image] == NONE else files[found[image]]
        path = target / (job.place_of(rows[0])[0] if rows else name)
        content = (
            _content(path) if is_file(path) else new_file(Path(picture).name, images.sizes()[image].tolist())
        )
        write_file(path, changed_text(content, [_edit(each, rows, content, shift, job) for each in changes]))

    settings: dict[str, object] = {"images": images.root} if images.root else {}
    # New boxes must not sway the reader's guess.
    if any(change.corners is not None for change in job.changes):
        settings["voc_origin"] = int(shift[0])
    return Copy("Pascal VOC XML", given.name if is_file(given) else ".", settings)


def _content(path: Path) -> bytes:
    content = path.read_bytes()
    if b"\0" in content:
        raise InputError(f"{path.name} is UTF-16, which is not written. Save it as UTF-8, and run again.")
    return re.sub(rb"<annotation\s*/>", b"<annotation></annotation>", content)


def _shift(job: Job) -> Floats:
    """What the files add to each corner: 1 to the near ones, to all or to none."""
    labels = job.labels
    for row in np.unique(labels.image, return_index=True)[1].tolist() if job.changes else ():
        content = _content(Path(labels.source, job.place_of(row)[0]))
        spans = spans_of(content).corners(0)
        written = np.array([to_number(content[start:stop].decode()) for start, stop in spans])
        if len(written) and (written[:2] < written[2:]).all():  # the reader changes inverted boxes
            x, y, width, height = labels.xywh[row]
            shift: Floats = (written - (x, y, x + width, y + height)).round()
            return shift
    return np.zeros(4)


def _edit(change: Change, rows: list[int], content: bytes, shift: Floats, job: Job) -> Edit:
    place = NONE if change.row == NONE else rows.index(change.row)
    if change.corners is None:
        return place, change.name, None
    if place != NONE and not spans_of(content).corners(place):
        raise job.cannot_draw(change, "that label is a polygon")
    # Many readers of VOC take whole numbers only.
    digits = 2 if (job.labels.xywh % 1).any() else 0
    return place, change.name, (change.corners + shift).round(digits).tolist()
