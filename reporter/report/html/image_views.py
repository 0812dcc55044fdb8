"""One run's boxes on the embedded images, with all that the page needs to show them at any threshold."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from reporter.arrays import NONE, Ints
from reporter.explain.errors import BACKGROUND_IOU
from reporter.explain.words import error_types, miss_reasons
from reporter.measure.counts import Counts, Status
from reporter.measure.sweep import sweep_image
from reporter.numerals import decimal
from reporter.report.html.box_table import BoxTable, InstanceKind, RunBoxes, boxes_to_keep, limit_per_image
from reporter.report.html.chunks import chunk_starts
from reporter.report.html.crops import captions
from reporter.report.html.embedded_images import EmbeddedImage
from reporter.report.html.words import capitalised


@dataclass(frozen=True)
class Crop:
    view: "ImageView"
    place: int
    """That of its box in the image, or NONE."""
    window: tuple[int, int, int]
    """The x, y and side of the square that it shows."""
    outlines: Mapping[str, str]
    """An SVG path per CSS class."""
    title: str
    detail: str


@dataclass(frozen=True)
class ImageView:
    run: RunBoxes
    embedded: EmbeddedImage
    objects: Ints
    predictions: Ints
    """The ascending rows of the instances that the page holds."""
    boxes: BoxTable
    paths: Sequence[str] | None
    """An SVG path per box. None where the envelopes are the outlines."""
    left_out: int
    """How many that show at the configured thresholds did not fit."""
    counts: Counts
    sweep: Counts
    """Of the whole image, at each of `THRESHOLDS`."""
    lacks_outlines: bool = False

    @property
    def key(self) -> str:
        return f"{self.run.key}{self.embedded.image}"

    @cached_property
    def outlines(self) -> dict[str, str]:
        """An SVG path per status. A found object is shown by the prediction that found it."""
        status = self.boxes["status"]
        drawn = (status != Status.TP) | (self.boxes["object"] == 0)
        bottom_to_top = (Status.IGNORED, Status.TP, Status.FP, Status.FN)
        by_status = {
            each.name.lower(): self.path(np.flatnonzero(drawn & (status == each))) for each in bottom_to_top
        }
        return {"marked": "", **by_status}

    def outlines_marking(self, change: int) -> dict[str, str]:
        """With a mark under the boxes that changed in that way between two runs."""
        return self.outlines | {"marked": self.path(np.flatnonzero(self.boxes["change"] == change))}

    def judged_by(self, run: RunBoxes) -> "ImageView":
        """With the outcomes of its boxes at another threshold. Crops keep their windows, as in the page."""
        kept = {name: self.boxes[name] for name in ("place", "cropX", "cropY", "cropSide")}
        return replace(self, boxes=run.table(self.objects, self.predictions) | kept)

    def path(self, boxes: Ints | list[int]) -> str:
        """One SVG path that draws all of `boxes`."""
        envelopes = np.column_stack([self.boxes[column][boxes] for column in "xywhw"]).tolist()
        paths = [self.paths[box] if self.paths else "" for box in boxes]
        pairs = zip(paths, envelopes, strict=True)
        return "".join(path or "M{} {}h{}v{}h-{}z".format(*envelope) for path, envelope in pairs)

    def box_of(self, kind: InstanceKind, row: int) -> int | None:
        """An instance's row in `boxes`. None if the page does not hold it."""
        rows, offset = (self.objects, 0) if kind == "object" else (self.predictions, len(self.objects))
        place = int(np.searchsorted(rows, row))
        return place + offset if place < len(rows) and rows[place] == row else None

    def crop(self, kind: InstanceKind, row: int) -> Crop | None:
        """None if the page does not hold that instance."""
        if (index := self.box_of(kind, row)) is None:
            return None
        box = {name: int(column[index]) for name, column in self.boxes.items()}
        shown = [index] if box["partner"] == NONE else [box["partner"], index]
        outlines = {Status(self.boxes["status"][each]).name.lower(): self.path([each]) for each in shown}
        classes = self.run.dataset.classes
        title = classes[box["label"]]
        if kind == "prediction" and box["confidence"] != NONE:
            title += f" {decimal(box['confidence'] / 1000)}"
        wording = captions(self.run.dataset.objects.shapes)[box["caption"]]
        caption = wording.format(classes[self.boxes["label"][shown[0]]])
        return Crop(
            self, box["place"], (box["cropX"], box["cropY"], box["cropSide"]), outlines, title, caption
        )


def build_views(
    run: RunBoxes,
    embedded_images: Mapping[int, EmbeddedImage],
    *,
    objects: Ints,
    predictions: Ints,
    most_boxes: int,
) -> dict[int, ImageView]:
    """A view per image. `objects` and `predictions` are the rows that crops will show, and are kept first."""
    evaluation, dataset = run.evaluation, run.dataset
    object_starts, prediction_starts = run.object_starts, run.prediction_starts
    most = limit_per_image(run.box_counts[list(embedded_images)], most_boxes)
    views = {}
    for image, embedded in embedded_images.items():
        its_objects: Ints = np.arange(*object_starts[image : image + 2])
        its_predictions: Ints = np.arange(*prediction_starts[image : image + 2])
        sweep, left_out = sweep_image(dataset, evaluation.matching, its_objects, its_predictions), 0
        if len(its_objects) + len(its_predictions) > most:
            its_objects, its_predictions, left_out = boxes_to_keep(
                evaluation, (its_objects, its_predictions), (objects, predictions), most
            )
        places = np.append(run.places("object", its_objects), run.places("prediction", its_predictions))
        views[image] = ImageView(
            run=run,
            embedded=embedded,
            objects=its_objects,
            predictions=its_predictions,
            boxes={**run.table(its_objects, its_predictions), "place": places},
            paths=run.paths(its_objects, its_predictions, keep=True),
            left_out=left_out,
            counts=evaluation.outcomes.by_image[image],
            sweep=sweep,
        )
    return views


def with_paths_within(views: Mapping[int, ImageView], most_bytes: int) -> dict[int, ImageView]:
    """The longest paths, as of masks in a thousand specks, give way to their envelopes."""
    lengths = np.sort([len(path) for view in views.values() for path in view.paths or ()])
    too_long = lengths[lengths.cumsum() > most_bytes].min(initial=most_bytes + 1)

    def shortened(view: ImageView) -> ImageView:
        paths = view.paths and [path if len(path) < too_long else "" for path in view.paths]
        return replace(view, paths=paths, lacks_outlines=paths != view.paths)

    return {image: shortened(view) for image, view in views.items()}


def view_data(views: Iterable[ImageView], runs: Mapping[str, RunBoxes], has_photos: bool) -> dict[str, Any]:
    """What templates/js/image_views.js reads. `runs` are by their names, which a lone run does not need."""
    dataset = next(iter(runs.values())).dataset
    return {
        "statuses": [status.name.lower() for status in Status],
        "classes": list(dataset.classes),
        "errorTypes": [each.name for each in error_types(dataset.objects.shapes).values()],
        "missReasons": [each.name for each in miss_reasons(dataset.objects.shapes).values()],
        "runs": [
            {"key": run.key, "name": name, "chunks": chunk_starts(run).tolist()} for name, run in runs.items()
        ],
        "hasPhotos": has_photos,
        "captions": captions(dataset.objects.shapes),
        "similarityName": capitalised(dataset.objects.shapes.similarity_name),
        "backgroundSimilarity": BACKGROUND_IOU,
        "views": {view.key: _one_view_data(view) for view in views},
    }


def packed_sweep(configured: Counts, sweep: Counts) -> dict[str, Any]:
    """TP, FP and FN as configured; and for TP and FP, in turn, a step and how many are lost above it."""

    def losses(counts: Ints) -> Any:
        lost = counts - np.append(counts[1:], [0])
        steps = np.flatnonzero(lost)
        return np.column_stack([steps, lost[steps]]).ravel().tolist()

    counts = [int(configured.tp), int(configured.fp), int(configured.fn)]
    return {"configured": counts, "tp": losses(sweep.tp), "fp": losses(sweep.fp)}


def _one_view_data(view: ImageView) -> dict[str, Any]:
    """As a chunk of that one image would be, but not packed, so that the page has it at once."""
    run, image = view.run, view.embedded.image
    alone = slice(image, image + 1)
    tables = {**run.image_table(alone), **view.boxes, **run.span_table(view.objects, view.predictions)}
    return {
        "names": [view.embedded.name],
        "frames": run.frame_numbers(alone),
        "paths": view.paths,
        "objects": [len(view.objects)],
        "predictions": [len(view.predictions)],
        **{name: column.tolist() for name, column in tables.items()},
        "sweep": packed_sweep(view.counts, view.sweep),
        "isPartial": view.lacks_outlines or bool(len(view.boxes["place"]) < run.box_counts[image]),
    }
