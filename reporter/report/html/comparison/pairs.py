"""Chooses the objects and false alarms that the page shows, each as the same picture from both runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from reporter.arrays import NONE, Floats, Ints
from reporter.comparison.result import ComparisonResult
from reporter.data.dataset import Dataset, Instances
from reporter.report.html.box_lists import BoxLists
from reporter.report.html.box_table import InstanceKind, RunBoxes
from reporter.report.html.chunks import box_chunks, image_index
from reporter.report.html.embedded_images import EmbeddedImage, canvases_of, embed_images
from reporter.report.html.image_views import Crop, ImageView, build_views, view_data
from reporter.report.html.parts import Parts
from reporter.workers import Workers

_CROPS, _WHOLE_IMAGES = 12, 4
_MOST_SAMPLED_CLASSES = 40
_PICTURE_BYTES, _BOXES_PER_RUN = 5_500_000, 10_000


@dataclass(frozen=True)
class PairedExamples:
    change: int
    """What its boxes have in that column of their table."""
    total: int
    crops: Sequence[Sequence[Crop]]
    """Each is the baseline's and the candidate's, through one window."""
    images: Sequence[tuple[int, Sequence[ImageView]]]
    """Those with the most changes, and how many."""


@dataclass(frozen=True)
class Pairs:
    embedded_images: Sequence[EmbeddedImage]
    view_data: Mapping[str, Any]
    examples: Mapping[str, PairedExamples]
    """By the fields of `Moves`."""
    moves: Sequence[Mapping[str, Any]]
    """What templates/js/moves.js reads. A box's `change` is its place here."""
    parts: Parts


@dataclass(frozen=True)
class _Changed:
    kind: InstanceKind
    run: int
    """0 or 1: the run whose box it is, or that finds the object."""
    boxes: Instances
    rows: Ints

    @property
    def shown(self) -> Ints:
        """The clearest of each image before any image's second."""
        _, first = np.unique(self.boxes.image[self.rows], return_index=True)
        return np.concatenate([self.rows[np.sort(first)], np.delete(self.rows, first)])[:_CROPS]

    @property
    def first_of_classes(self) -> Ints:
        """The clearest of each class, those with most changes first."""
        _, first, counts = np.unique(self.boxes.label[self.rows], return_index=True, return_counts=True)
        return self.rows[first[np.argsort(-counts, kind="stable")[:_MOST_SAMPLED_CLASSES]]]

    @property
    def busiest(self) -> dict[int, int]:
        images, counts = np.unique(self.boxes.image[self.rows], return_counts=True)
        return {int(images[n]): int(counts[n]) for n in np.argsort(-counts, kind="stable")[:_WHOLE_IMAGES]}


def gather_pairs(comparison: ComparisonResult, workers: Workers) -> Pairs:
    runs, moves = (comparison.baseline, comparison.candidate), comparison.moves
    old, new = (run.evaluation.dataset for run in runs)
    kinds = {
        "regressed": _Changed("object", 0, new.objects, moves.regressed),
        "fixed": _Changed("object", 1, new.objects, moves.fixed),
        "new": _Changed("prediction", 1, new.predictions, moves.new),
        "gone": _Changed("prediction", 0, old.predictions, moves.gone),
    }
    embedded_images = embed_images(new, _details(list(kinds.values())), _PICTURE_BYTES, workers)
    objects = np.concatenate([kinds["regressed"].shown, kinds["fixed"].shown])
    canvases = canvases_of(new, embedded_images.values())
    boxes = [
        RunBoxes(run.evaluation, run.errors, canvases, key, _changes(kinds, number, run.evaluation.dataset))
        for number, (run, key) in enumerate(zip(runs, "ab", strict=True))
    ]
    views = [
        build_views(
            run,
            embedded_images,
            objects=objects,
            predictions=np.append(kinds[alarms].shown, run.evaluation.matching.matched_prediction[objects]),
            most_boxes=_BOXES_PER_RUN,
        )
        for run, alarms in zip(boxes, ("gone", "new"), strict=True)
    ]
    lists = BoxLists()
    listed = [_listed(key, changed, boxes, lists) for key, changed in kinds.items()]
    per_image = {
        key: np.bincount(each.boxes.image[each.rows], minlength=len(new.images))
        for key, each in kinds.items()
    }
    index = {"images": lambda: image_index(new.images, per_image)}
    named_runs = dict(zip(("Baseline", "Candidate"), boxes, strict=True))
    return Pairs(
        list(embedded_images.values()),
        view_data(
            [view for each in views for view in each.values()], named_runs, new.images.root is not None
        ),
        {kind: _paired_examples(change, kinds[kind], views) for change, kind in enumerate(kinds)},
        listed,
        {**index, **lists.parts(), **box_chunks(boxes[0]), **box_chunks(boxes[1])},
    )


def _changes(kinds: Mapping[str, _Changed], run: int, dataset: Dataset) -> tuple[Ints, Ints]:
    objects, predictions = np.full(len(dataset.objects), NONE), np.full(len(dataset.predictions), NONE)
    for number, changed in enumerate(kinds.values()):
        if changed.kind == "object":
            objects[changed.rows] = number
        elif changed.run == run:
            predictions[changed.rows] = number
    return objects, predictions


def _listed(key: str, changed: _Changed, runs: Sequence[RunBoxes], lists: BoxLists) -> dict[str, Any]:
    """An object is listed in the run that misses it, which gives it its reason."""
    run = runs[1 - changed.run if changed.kind == "object" else changed.run]
    shown = np.column_stack([changed.boxes.image[changed.shown], run.places(changed.kind, changed.shown)])
    whole = lists.add(run, changed.kind, changed.rows)
    return {"key": key, "run": run.key, "list": whole, "examples": shown.tolist()}


def _details(kinds: Sequence[_Changed]) -> dict[int, Floats]:
    boxes: dict[int, list[Floats]] = {image: [] for changed in kinds for image in changed.busiest}
    for changed in kinds:
        # So that a class that got worse leads to a picture even where the page is alone.
        of_classes = changed.first_of_classes.tolist() if changed.kind == "object" else []
        for row in dict.fromkeys([*changed.shown.tolist(), *of_classes]):
            boxes.setdefault(int(changed.boxes.image[row]), []).append(changed.boxes.xywh[row])
    return {image: np.reshape(xywh, (-1, 4)) for image, xywh in boxes.items()}


def _paired_examples(
    change: int, changed: _Changed, views: Sequence[Mapping[int, ImageView]]
) -> PairedExamples:
    crops = []
    for row in changed.shown.tolist():
        both = [each[int(changed.boxes.image[row])] for each in views]
        if own := both[changed.run].crop(changed.kind, row):
            view = both[1 - changed.run]
            other = view.crop("object", row) if changed.kind == "object" else None
            other = other or Crop(view, NONE, own.window, view.outlines, own.title, "No such false alarm")
            wider = max(own.window, other.window, key=lambda window: window[2])
            pair = [replace(crop, window=wider) for crop in (own, other)]
            crops.append(pair[::-1] if changed.run else pair)
    images = [(count, [each[image] for each in views]) for image, count in changed.busiest.items()]
    return PairedExamples(change, len(changed.rows), crops, images)
