"""Which writer copies which labels."""

from pathlib import Path

from reporter.mend.changes import Copy, Job
from reporter.mend.formats import as_coco, coco, dota, voc, yolo

_OWN_WRITERS = {
    "YOLO text": yolo.write,
    "DOTA text": dota.write,
    "COCO JSON": coco.write,
    "LVIS JSON": coco.write,
    "Pascal VOC XML": voc.write,
}


def write_copy(job: Job, folder: Path) -> Copy:
    """Files with columns of their own are none of these formats, whatever they look like."""
    labels = job.labels
    is_plain = job.settings.data.ground_truth_columns is None
    writers = (write for name, write in _OWN_WRITERS.items() if labels.format.startswith(name))
    return next(writers, as_coco.write)(job, folder) if is_plain else as_coco.write(job, folder)
