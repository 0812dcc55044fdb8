"""Fits the picked images and examples into the page's bytes: their pictures, boxes, lists and crops."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from reporter.explain.analysis import Analysis
from reporter.measure.evaluation import Evaluation
from reporter.pictures.drawing import Drawing
from reporter.report.html.box_lists import BoxLists
from reporter.report.html.box_table import RunBoxes
from reporter.report.html.embedded_images import canvases_of, embed_images
from reporter.report.html.groups import ExampleGroup, Part
from reporter.report.html.image_views import Crop, ImageView, build_views, with_paths_within
from reporter.report.html.outlines import Traced
from reporter.report.html.picks import Picks
from reporter.workers import Workers

_MOST_PICTURE_BYTES = 8_000_000
_MOST_BOXES = 50_000
# Roughly, as data and as drawn in galleries and crops.
_BYTES_PER_BOX, _BYTES_PER_POINT = 95, 23


@dataclass(frozen=True)
class Examples:
    run: RunBoxes
    views: Mapping[int, ImageView]
    groups: Mapping[str, Any]
    by_status: Mapping[str, Any]
    """These two are what templates/js/groups.js reads."""
    lists: BoxLists
    featured: Mapping[str, Sequence[Crop]]
    """By the key of their group: the crops that stand beside a finding or a set of look-alikes."""
    suspects: Sequence[Crop | None]
    """The first few, for a page without scripts."""
    others: Sequence[int]
    """The sample's images that are in no gallery of the worst."""


def most_boxes_in(budget: int) -> int:
    return min(_MOST_BOXES, budget // 2 // _BYTES_PER_BOX)


def gather_examples(
    analysis: Analysis,
    picks: Picks,
    budget: int,
    traced: Traced,
    drawing: Drawing | None,
    workers: Workers,
    *,
    pictures: bool,
) -> Examples:
    """`budget` is the bytes for pictures and boxes together."""
    evaluation, dataset, most_boxes = analysis.evaluation, analysis.evaluation.dataset, most_boxes_in(budget)
    if not pictures:
        dataset = replace(dataset, images=replace(dataset.images, root=None))
    room = budget - _box_bytes(evaluation, list(picks.details), most_boxes, traced)
    picture_bytes = min(max(room, budget // 4), _MOST_PICTURE_BYTES)
    embedded = embed_images(dataset, picks.details, picture_bytes, workers, drawing)
    objects, predictions = picks.rows("object"), picks.rows("prediction")
    run = RunBoxes(evaluation, analysis.errors, canvases_of(dataset, embedded.values()), traced=traced)
    views = build_views(run, embedded, objects=objects, predictions=predictions, most_boxes=most_boxes)
    views = with_paths_within(views, 3 * budget)  # so loose that leaving out boxes is tried first

    # The lists that are opened most come first, and are the likeliest to fit in the page.
    lists, statuses = BoxLists(), dict(picks.by_status)
    faint = statuses.pop("faint")
    by_status = {status: lists.add(run, part.kind, part.rows) for status, part in statuses.items()}
    best = replace(run, evaluation=analysis.best, errors=analysis.best_errors)
    groups = {
        group.key: _group_data(best if group.at_best else run, lists, group, picked)
        for group, picked in picks.groups
    }
    by_status["faint"] = lists.add(run, faint.kind, faint.rows)
    return Examples(
        run=run,
        views=views,
        groups=groups,
        by_status=by_status,
        lists=lists,
        featured={
            group.key: _crops(views, part, best if group.at_best else run) for group, part in picks.featured
        },
        suspects=[_suspect_crop(analysis, views, index) for index in range(picks.suspects)],
        others=picks.others,
    )


def _box_bytes(run: Evaluation, images: list[int], most_boxes: int, traced: Traced) -> int:
    """What those images' boxes will take. Of more than the page holds, an even spread stands for them."""
    held = np.zeros(len(run.dataset.images), bool)
    held[images] = True
    objects = np.flatnonzero(held[run.dataset.objects.image])
    predictions = np.flatnonzero(held[run.dataset.predictions.image])
    count = len(objects) + len(predictions)
    step = max(1, math.ceil(count / most_boxes))
    outlines = traced.outlines(run, objects[::step], predictions[::step], keep=True) or ()
    points = step * sum(len(stroke.points) for outline in outlines for stroke in outline)
    return (count * _BYTES_PER_BOX + points * _BYTES_PER_POINT) * most_boxes // max(count, most_boxes)


def _group_data(run: RunBoxes, lists: BoxLists, group: ExampleGroup, picks: Sequence[Part]) -> dict[str, Any]:
    """Each part has its whole `list`, and the image and place of its `examples` in the sample."""
    parts = [
        {
            "name": part.name,
            "list": lists.add(run, part.kind, part.rows),
            "examples": np.column_stack([picked.images, run.places(part.kind, picked.rows)]).tolist(),
        }
        for part, picked in zip(group.parts, picks, strict=True)
        if len(part.rows)
    ]
    data: dict[str, Any] = {"title": group.title, "parts": parts, "showsFrames": group.shows_frames}
    if group.at_best:
        data["step"] = round(run.evaluation.threshold * 100)
    if group.charged:
        data["charged"] = [lists.add(run, part.kind, part.rows) for part in group.charged]
    return data


def _crops(views: Mapping[int, ImageView], picks: Part, run: RunBoxes) -> list[Crop]:
    pairs = zip(picks.images.tolist(), picks.rows.tolist(), strict=True)
    return [crop for image, row in pairs if (crop := views[image].judged_by(run).crop(picks.kind, row))]


def _suspect_crop(analysis: Analysis, views: Mapping[int, ImageView], index: int) -> Crop | None:
    """Neither the prediction nor the label is drawn as wrong: that is what is in doubt."""
    suspects, dataset = analysis.suspects, analysis.evaluation.dataset
    prediction, doubted = int(suspects.prediction[index]), int(suspects.object[index])
    view = views[int(dataset.predictions.image[prediction])]
    if (crop := view.crop("prediction", prediction)) is None:
        return None
    boxes = {"predicted": view.box_of("prediction", prediction), "doubted": view.box_of("object", doubted)}
    return replace(crop, outlines={name: view.path([box]) for name, box in boxes.items() if box is not None})
