"""Gathers what the report shows in pictures: the sample's views, and the examples of every number."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np

from reporter.arrays import NONE, Bools, Floats, Ints
from reporter.explain.analysis import Analysis
from reporter.report.html.box_lists import BoxLists
from reporter.report.html.box_table import InstanceKind, RunBoxes, Traced, instances_of
from reporter.report.html.crops import hull
from reporter.report.html.embedded_images import canvases_of, embed_images
from reporter.report.html.groups import ExampleGroup, Grouper, Part
from reporter.report.html.image_views import BYTES_PER_BOX, MOST_BOXES, Crop, ImageView, build_views
from reporter.report.html.listings import Listings
from reporter.report.html.sample import choose_images, clearest_images, example_places
from reporter.workers import Workers

_FEATURED_CROPS = 4
_FEATURED_SUSPECTS = 14
_MOST_EXAMPLES = 24
_MOST_PICTURE_BYTES = 8_000_000
_MOST_PATCHES = 32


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
    sample: Ints
    """The images of `views`, without those that are there only to be reviewed."""
    others: Sequence[int]
    """The sample's images that are in no gallery of the worst."""


def gather_examples(
    analysis: Analysis,
    listings: Listings,
    extra_images: int,
    budget: int,
    traced: Traced,
    workers: Workers,
    *,
    pictures: bool,
) -> Examples:
    """`budget` is the bytes for pictures and boxes together."""
    evaluation, grouper = analysis.evaluation, Grouper(analysis, listings)
    dataset = evaluation.dataset
    featured = [*grouper.findings(), *grouper.lookalikes()]
    leading = [*featured, *grouper.error_types(), *grouper.cells(), *grouper.timeline()]
    trailing = [*grouper.slices(), *grouper.class_errors()]
    suspects = _suspect_picks(analysis, listings.suspects)
    worst = [image for gallery in listings.galleries.values() for image in gallery]

    # The sample: the images that the page names, then more for the groups that have too few.
    held = np.zeros(len(dataset.images), bool)
    held[[*worst, *suspects[0].images[:_FEATURED_SUSPECTS], *chain.from_iterable(listings.clusters)]] = True
    held[clearest_images([group.parts[0] for group in featured], _FEATURED_CROPS)] = True
    boxes = np.diff(dataset.objects.image_starts(len(held)) + dataset.predictions.image_starts(len(held)))
    most_boxes = min(MOST_BOXES, budget // 2 // BYTES_PER_BOX)
    parts = [*_parts(leading), *grouper.classes(), *_parts(trailing)]
    held = choose_images(held, parts, extra_images, boxes, most_boxes)
    sample = np.flatnonzero(held)
    held[suspects[0].images] = True

    # The examples within it. The earlier in `shown`, the surer of a sharp patch.
    picks = {
        group.key: _pick(group.parts, held, _examples_per_part(group)) for group in [*leading, *trailing]
    }
    first = {group.key: picks[group.key][0].take(slice(_FEATURED_CROPS)) for group in featured}
    shown = [*first.values(), *suspects, *chain.from_iterable(picks.values())]
    any_error = _pick(grouper.errors(), held, int(held.sum()) * _MOST_PATCHES // 2)
    details = _details(analysis, held, [*shown, *any_error])

    if not pictures:
        dataset = replace(dataset, images=replace(dataset.images, root=None))
    picture_bytes = budget - min(most_boxes, int(boxes[held].sum())) * BYTES_PER_BOX
    embedded = embed_images(dataset, details, min(picture_bytes, _MOST_PICTURE_BYTES), workers)
    objects, predictions = _rows(shown, "object"), _rows(shown, "prediction")
    run = RunBoxes(evaluation, analysis.errors, canvases_of(dataset, embedded.values()), traced=traced)
    views = build_views(run, embedded, objects=objects, predictions=predictions, most_boxes=most_boxes)

    # The lists that are opened most come first, and are the likeliest to fit in the page.
    lists, statuses = BoxLists(), grouper.by_status()
    faint = statuses.pop("faint")
    by_status = {status: lists.add(run, part.kind, part.rows) for status, part in statuses.items()}
    best = replace(run, evaluation=analysis.best, errors=analysis.best_errors)
    groups = {
        group.key: _group_data(best if group.at_best else run, lists, group, picks[group.key])
        for group in [*leading, *trailing]
    }
    by_status["faint"] = lists.add(run, faint.kind, faint.rows)
    return Examples(
        run=run,
        views=views,
        groups=groups,
        by_status=by_status,
        lists=lists,
        featured={
            group.key: _crops(views, first[group.key], best if group.at_best else run) for group in featured
        },
        suspects=[
            _suspect_crop(analysis, views, n) for n in range(min(listings.suspects, _FEATURED_SUSPECTS))
        ],
        sample=sample,
        others=sorted(set(sample.tolist()) - set(worst)),
    )


def _parts(groups: Sequence[ExampleGroup]) -> list[Part]:
    return [part for group in groups for part in group.parts]


def _rows(picks: Sequence[Part], kind: InstanceKind) -> Ints:
    return np.concatenate([each.rows for each in picks if each.kind == kind])


def _examples_per_part(group: ExampleGroup) -> int:
    shared = sum(len(part.rows) > 0 for part in group.parts) > 1
    return _MOST_EXAMPLES // 2 if shared else _MOST_EXAMPLES


def _pick(parts: Sequence[Part], held: Bools, most: int) -> list[Part]:
    return [part.take(example_places(part, held, most)) for part in parts]


def _suspect_picks(analysis: Analysis, most: int) -> list[Part]:
    predictions, objects = analysis.suspects.prediction[:most], analysis.suspects.object[:most]
    images, labelled = analysis.evaluation.dataset.predictions.image[predictions], objects != NONE
    return [
        Part("", "prediction", predictions, images),
        Part("", "object", objects[labelled], images[labelled]),
    ]


def _details(analysis: Analysis, held: Bools, shown: Sequence[Part]) -> dict[int, Floats]:
    """Per held image, what its crops are centred on, in the order of `shown`."""
    dataset = analysis.evaluation.dataset
    details: dict[int, dict[tuple[float, ...], None]] = defaultdict(dict)
    for part in shown:
        xywh = instances_of(dataset, part.kind).xywh[part.rows]
        if part.kind == "prediction":
            target = analysis.errors.target[part.rows]
            xywh[target != NONE] = hull(xywh[target != NONE], dataset.objects.xywh[target[target != NONE]])
        for image, box in zip(part.images.tolist(), xywh.tolist(), strict=True):
            details[image][tuple(box)] = None
    return {
        image: np.array(list(details[image])[:_MOST_PATCHES]).reshape(-1, 4)
        for image in np.flatnonzero(held).tolist()
    }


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
