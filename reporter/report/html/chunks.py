"""Every box of a run, cut into parts of a few images each, so that the page loads only what it shows."""

from collections.abc import Mapping
from functools import partial
from itertools import pairwise

import numpy as np

from reporter.arrays import Ints, is_run_start
from reporter.data.dataset import Images
from reporter.report.html.box_table import RunBoxes
from reporter.report.html.parts import Parts, as_part, packed

_BOXES_PER_CHUNK = 8000
_BOXES_PER_IMAGE = 8  # what its name and size weigh


def chunk_starts(run: RunBoxes) -> Ints:
    """The first image of each chunk."""
    weight = run.object_starts + run.prediction_starts + _BOXES_PER_IMAGE * np.arange(len(run.object_starts))
    return np.flatnonzero(is_run_start(weight[:-1] // _BOXES_PER_CHUNK))


def box_chunks(run: RunBoxes) -> Parts:
    spans = pairwise([*chunk_starts(run).tolist(), len(run.dataset.images)])
    return {f"boxes-{run.key}{number}": partial(_chunk, run, *span) for number, span in enumerate(spans)}


def image_index(images: Images, counts: Mapping[str, Ints]) -> str:
    """The part that templates/js/image_list.js reads."""
    return as_part({"names": list(images.names), **packed(counts)})


def _chunk(run: RunBoxes, first: int, end: int) -> str:
    objects = np.arange(run.object_starts[first], run.object_starts[end])
    predictions = np.arange(run.prediction_starts[first], run.prediction_starts[end])
    sizes = {
        "objects": np.diff(run.object_starts[first : end + 1]),
        "predictions": np.diff(run.prediction_starts[first : end + 1]),
    }
    boxes = run.table(objects, predictions)
    numbers = {**run.image_table(slice(first, end)), **sizes, **boxes, **run.span_table(objects, predictions)}
    texts = {
        "names": list(run.dataset.images.names[first:end]),
        "frames": run.frame_numbers(slice(first, end)),
        "paths": run.paths(objects, predictions),
    }
    return as_part(texts | packed(numbers))
