"""The copy of DOTA's label files, for a run of oriented boxes."""

from pathlib import Path

import numpy as np

from reporter.geometry.oriented import OrientedBoxes
from reporter.mend.changes import Change, Copy, Job
from reporter.mend.files import write_file
from reporter.mend.formats import as_coco
from reporter.mend.formats.text_rows import Row, rows_of, value_of, with_rows
from reporter.mend.formats.yolo import label_file_of_each
from reporter.read.image_names import without_suffix

_FOLDER = "labelTxt"
_CORNERS = 8


def write(job: Job, folder: Path) -> Copy:
    shapes, images, source = job.dataset.predictions.shapes, job.labels.images, Path(job.labels.source)
    if not isinstance(shapes, OrientedBoxes):  # upright boxes would spoil these files
        return as_coco.write(job, folder)

    def changed(old: Row, change: Change) -> Row:
        corners, name, difficult = _parts(old)
        if change.corners is not None:
            corners = [b"%.1f" % number for number in shapes.points[change.prediction].ravel()]
        return [*corners, *(name if change.name is None else _spelling(change.name, job)), *difficult]

    for image, file in enumerate(label_file_of_each(job)):
        if file or image in job.changes_by_image:
            content = file.read_bytes() if file else b""
            if image in job.changes_by_image:
                content = with_rows(
                    content, job.changes_by_image[image], job, changed, [b"0"] * (_CORNERS + 2)
                )
            name = file.relative_to(source) if file else f"{without_suffix(images.names[image])}.txt"
            write_file(folder / _FOLDER / name, content)
    return Copy("DOTA text", _FOLDER, {"images": images.root} if images.root else {})


def _parts(row: Row) -> tuple[Row, Row, Row]:
    """The corners, the class's words and the difficulty, which may be left out."""
    end = len(row) - (len(row) > _CORNERS + 1 and isinstance(value_of(row[-1]), float))
    return row[:_CORNERS], row[_CORNERS:end], row[end:]


def _spelling(name: str, job: Job) -> Row:
    """As the files have it, since `data.classes` may respell a class, or name an id."""
    labels = job.labels
    rows = np.flatnonzero((np.array(labels.classes.names) == name)[labels.label])
    if not len(rows):
        return [name.encode()]
    file, line = job.place_of(int(rows[0]))
    return _parts(rows_of(Path(labels.source, file).read_bytes(), job)[line - 1])[1]
