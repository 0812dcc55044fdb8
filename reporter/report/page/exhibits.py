"""Gathers what the report shows in pictures: the sample's scenes, and the examples of every number."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any

import numpy as np

from reporter.boxes.arrays import NONE, Bools, Floats, Ints
from reporter.boxes.dataset import Dataset
from reporter.diagnose.analysis import Analysis
from reporter.diagnose.suspects import SuspectKind
from reporter.report.page.frames import embed_frames
from reporter.report.page.groups import FINDING_CROPS, Group, Grouper, Part
from reporter.report.page.sample import choose_images, clearest_images, examples
from reporter.report.page.scenes import BYTES_PER_BOX, MOST_BOXES, Crop, Scene, Side, build_scenes
from reporter.report.page.tables import Tables
from reporter.workers import Workers

_MOST_EXAMPLES = 24
_MOST_PICTURE_BYTES = 7_000_000
_MOST_PATCHES = 16

Picks = Sequence[tuple[Side, Ints]]


@dataclass(frozen=True)
class Exhibits:
    scenes: Mapping[int, Scene]
    groups: Mapping[str, Any]
    """What templates/js/examples.js reads."""
    findings: Sequence[Sequence[Crop]]
    suspects: Sequence[Crop]
    others: Sequence[int]
    """The images that are in no gallery of the worst."""


def gather(analysis: Analysis, tables: Tables, extra_images: int, budget: int, workers: Workers) -> Exhibits:
    """`budget` is the bytes for pictures and boxes together."""
    evaluation, grouper = analysis.evaluation, Grouper(analysis, tables)
    dataset = evaluation.dataset
    findings = list(grouper.findings())
    leading = [*findings, *grouper.error_types(), *grouper.cells(), *grouper.timeline()]
    trailing = [*grouper.slices(), *grouper.class_errors()]
    parts = [*_parts(leading), *grouper.classes(), *_parts(trailing)]
    suspects = analysis.suspects.prediction[: tables.suspects]
    worst = [image for gallery in tables.galleries.values() for image in gallery]

    held = np.zeros(len(dataset.images), bool)
    held[[*worst, *clearest_images(_parts(findings), FINDING_CROPS)]] = True
    held[[*dataset.predictions.image[suspects], *(image for each in tables.clusters for image in each)]] = (
        True
    )
    boxes = sum(np.diff(side.image_starts(len(held))) for side in (dataset.objects, dataset.predictions))
    most_boxes = min(MOST_BOXES, budget // 2 // BYTES_PER_BOX)
    held = choose_images(held, parts, extra_images, np.asarray(boxes), most_boxes)

    groups = {group.key: (group, _picks(group.parts, held)) for group in [*leading, *trailing]}
    shown = [*(pick for group in findings for pick in groups[group.key][1]), ("prediction", suspects)]
    picks: Picks = [
        *((side, rows[:FINDING_CROPS]) for side, rows in shown[:-1]),
        *shown[::-1],
        *(pick for _, each in groups.values() for pick in each),
    ]
    budget -= min(most_boxes, int(np.asarray(boxes)[held].sum())) * BYTES_PER_BOX
    frames = embed_frames(dataset, _details(dataset, held, picks), min(budget, _MOST_PICTURE_BYTES), workers)
    doubted = analysis.suspects.object[: tables.suspects]
    scenes = build_scenes(
        evaluation,
        analysis.errors,
        frames,
        objects=np.concatenate([doubted, *(rows for side, rows in picks if side == "object")]),
        predictions=np.concatenate([rows for side, rows in picks if side == "prediction"]),
        most_boxes=most_boxes,
    )
    return Exhibits(
        scenes,
        {key: _group_data(dataset, scenes, *each) for key, each in groups.items()},
        [_finding_crops(dataset, scenes, groups[group.key][1]) for group in findings],
        [crop for index in range(tables.suspects) if (crop := _suspect_crop(analysis, scenes, index))],
        sorted(scenes.keys() - set(worst)),
    )


def _parts(groups: Sequence[Group]) -> list[Part]:
    return [part for group in groups for part in group.parts]


def _picks(parts: Sequence[Part], held: Bools) -> Picks:
    most = _MOST_EXAMPLES // min(2, max(1, sum(len(part.rows) > 0 for part in parts)))
    return [(part.side, part.rows[examples(part, held, most)]) for part in parts]


def _details(dataset: Dataset, held: Bools, picks: Picks) -> dict[int, Floats]:
    """Per held image, the boxes that crops show, in the order of `picks`."""
    details: dict[int, dict[tuple[float, ...], None]] = defaultdict(dict)
    for side, rows in picks:
        boxes = dataset.objects if side == "object" else dataset.predictions
        for image, xywh in zip(boxes.image[rows].tolist(), boxes.xywh[rows].tolist(), strict=True):
            details[image][tuple(xywh)] = None
    return {
        image: np.array(list(details[image])[:_MOST_PATCHES]).reshape(-1, 4)
        for image in np.flatnonzero(held).tolist()
    }


def _scenes_of(
    dataset: Dataset, scenes: Mapping[int, Scene], side: Side, rows: Ints
) -> list[tuple[Scene, int]]:
    images = (dataset.objects if side == "object" else dataset.predictions).image[rows]
    return [(scenes[image], row) for image, row in zip(images.tolist(), rows.tolist(), strict=True)]


def _group_data(dataset: Dataset, scenes: Mapping[int, Scene], group: Group, picks: Picks) -> dict[str, Any]:
    parts = []
    for part, (side, rows) in zip(group.parts, picks, strict=True):
        places = [
            (scene.key, scene.box_of(side, row)) for scene, row in _scenes_of(dataset, scenes, side, rows)
        ]
        boxes = [place for place in places if place[1] is not None]
        parts.append({"name": part.name, "total": len(part.rows), "boxes": boxes})
    return {"title": group.title, "parts": [part for part in parts if part["total"]]}


def _finding_crops(dataset: Dataset, scenes: Mapping[int, Scene], picks: Picks) -> list[Crop]:
    """Objects and predictions in turn, where a finding has both."""
    sides = [
        [scene.crop(side, row) for scene, row in _scenes_of(dataset, scenes, side, rows[:FINDING_CROPS])]
        for side, rows in picks
    ]
    return [crop for pair in zip_longest(*sides) for crop in pair if crop][:FINDING_CROPS]


def _suspect_crop(analysis: Analysis, scenes: Mapping[int, Scene], index: int) -> Crop | None:
    """Neither side is drawn as wrong: that is what is in doubt."""
    suspects, dataset = analysis.suspects, analysis.evaluation.dataset
    prediction, doubted = int(suspects.prediction[index]), int(suspects.object[index])
    scene = scenes[int(dataset.predictions.image[prediction])]
    if (crop := scene.crop("prediction", prediction)) is None:
        return None
    outlines, claim = {"claim": scene.outline("prediction", prediction)}, crop.title
    if doubted == NONE:
        return replace(crop, outlines=outlines, title="Missing label?", detail=f"Model sees {claim}")
    outlines["doubted"] = scene.outline("object", doubted)
    label = dataset.classes[dataset.objects.label[doubted]]
    if suspects.kind[index] == SuspectKind.LOOSE_BOX:
        return replace(crop, outlines=outlines, title="Loose label?", detail=label)
    return replace(
        crop, outlines=outlines, title="Wrong class?", detail=f"Labelled {label}, model sees {claim}"
    )
