"""The audit's section: each point, with a few of its pictures side by side."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from reporter.arrays import Floats, Ints, ratio
from reporter.audit.audit import SURE, Audit
from reporter.audit.duplicates import AGREEING_IOU, Duplicates
from reporter.audit.twins import Twins, label_boxes
from reporter.audit.words import Point, audit_points, difference_text
from reporter.data.dataset import Images
from reporter.measure.counts import Status
from reporter.numerals import decimal, percent
from reporter.pictures.encode import Picture, jpeg, resize
from reporter.pictures.source import map_pictures
from reporter.pictures.twins.gist import turned
from reporter.report.results import Report
from reporter.workers import Workers

_SHOWN, _MOST_BOXES, _MOST_ROWS = 8, 40, 24
_SIDE, _QUALITY = 200, 70  # at most 48 pictures, of about 8 kB


class Side(NamedTuple):
    """One picture of a card."""

    image: int
    is_training: bool = False
    boxes: Floats = np.empty((0, 4))
    """Corners, as fractions."""
    turn: int = 0


@dataclass(frozen=True)
class Shown:
    name: str
    is_training: bool
    data: str | None
    """A square JPEG in base 64. None without its picture."""
    boxes: list[list[float]]
    """Left, top, width and height, in percent."""


@dataclass(frozen=True)
class Card:
    pictures: Sequence[Shown]
    caption: str


@dataclass(frozen=True)
class Block:
    point: Point
    cards: Sequence[Card] = ()
    rows: Sequence[tuple[str, str]] = ()
    """A class, and what is said of it."""


_Draft = tuple[list[Side], str]


def audit_blocks(report: Report, workers: Workers) -> list[Block]:
    if (audit := report.analysis.audit) is None:
        return []
    classes, differences = audit.evaluation.dataset.classes, audit.splits.differences if audit.splits else ()
    rows = {"unlike_training": [(classes[each.label], difference_text(each)) for each in differences]}
    return [
        Block(
            point,
            _cards(_drafts(audit, point.key), audit, report.settings.report.pictures, workers),
            rows.get(point.key, [])[:_MOST_ROWS],
        )
        for point in audit_points(audit, report.analysis.uncertainty)
    ]


def _drafts(audit: Audit, key: str) -> list[_Draft]:
    if key == "leaks" and audit.leaks:
        return _leak_drafts(audit.leaks.twins)
    if key == "duplicates" and audit.duplicates:
        return _duplicate_drafts(audit.duplicates, label_boxes(audit.evaluation.dataset))
    item = audit.items.get(key)
    return [_single_draft(audit, image) for image in item.images[:_SHOWN].tolist()] if item else []


def _spread(order: Ints) -> list[int]:
    """From the first to the last, so that the least clear cases are seen too."""
    rows: list[int] = order[np.unique(np.linspace(0, len(order) - 1, _SHOWN).round().astype(int))].tolist()
    return rows


def _kind(twins: Twins, row: int) -> str:
    kind = "Copy" if twins.is_copy[row] else "Neighbour or near copy"
    return f"{kind}, shown turned back" if twins.turn[row] else kind


def _leak_drafts(twins: Twins) -> list[_Draft]:
    return [
        (
            [Side(int(twins.image[row])), Side(int(twins.twin[row]), True, turn=int(twins.turn[row]))],
            f"{_kind(twins, row)}; likeness {decimal(twins.likeness[row], 2)}",
        )
        for row in _spread(np.argsort(-twins.likeness, kind="stable"))
    ]


def _duplicate_drafts(duplicates: Duplicates, boxes: list[Floats]) -> list[_Draft]:
    """From the pair whose labels agree least."""
    twins, agreement = duplicates.twins, duplicates.agreement
    labels = np.bincount(agreement.pair, minlength=len(twins))
    share = ratio(np.bincount(agreement.pair, agreement.iou >= AGREEING_IOU, len(twins)), labels)
    drafts = []
    for row in _spread(np.argsort(ratio(np.bincount(agreement.pair, agreement.iou, len(twins)), labels))):
        kind = "Copy" if twins.is_copy[row] else "Near copy"
        sides = [Side(image, boxes=boxes[image]) for image in (int(twins.image[row]), int(twins.twin[row]))]
        drafts.append((sides, f"{kind}; {percent(share[row])} of labels agree" if labels[row] else kind))
    return drafts


def _single_draft(audit: Audit, image: int) -> _Draft:
    """With the false alarms that the model is sure of."""
    dataset, status = audit.evaluation.dataset, audit.evaluation.outcomes.predictions
    rows: Ints = np.arange(*np.searchsorted(dataset.predictions.image, [image, image + 1]))
    rows = rows[(status[rows] == Status.FP) & (dataset.predictions.confidence[rows] >= SURE)]
    rows = dataset.predictions.most_confident_first(rows)
    boxes = dataset.predictions.corners(rows) / np.tile(dataset.images.extents[image], 2)
    caption = ""
    if len(rows):
        surest = dataset.predictions.take(rows[:1])
        caption = f"{dataset.classes[surest.label[0]]} {decimal(surest.confidence[0], 2)}"
    return [Side(image, boxes=boxes)], caption


def _cards(drafts: list[_Draft], audit: Audit, pictures: bool, workers: Workers) -> list[Card]:
    evaluated = audit.evaluation.dataset.images
    splits = {False: evaluated, True: audit.leaks.photos if audit.leaks else evaluated}
    sides = [side for its_sides, _ in drafts for side in its_sides]
    data = {
        is_training: _encoded(images, [side for side in sides if side.is_training == is_training], workers)
        for is_training, images in splits.items()
        if pictures
    }

    def shown(side: Side) -> Shown:
        corners = side.boxes[np.isfinite(side.boxes).all(axis=1)][:_MOST_BOXES].clip(0, 1) * 100
        boxes = np.hstack([corners[:, :2], corners[:, 2:] - corners[:, :2]]).round(1).tolist()
        picture = data.get(side.is_training, {}).get((side.image, side.turn))
        return Shown(splits[side.is_training].names[side.image], side.is_training, picture, boxes)

    return [Card(list(map(shown, its_sides)), caption) for its_sides, caption in drafts]


def _encoded(images: Images, sides: list[Side], workers: Workers) -> dict[tuple[int, int], str]:
    """By image and turn."""
    wanted = sorted({side.image for side in sides})
    tasks = [(image, {side.turn for side in sides if side.image == image}) for image in wanted]
    results = map_pictures(images, tasks, _squares, workers, "Drawing the audit", longest_side=_SIDE)
    return {(image, turn): data for image, by_turn in results for turn, data in (by_turn or {}).items()}


def _squares(picture: Picture, turns: set[int]) -> dict[int, str]:
    """Square, as they were compared, so that a stretched copy looks like its twin."""
    square = resize(picture, _SIDE, _SIDE)
    encoded = {turn: jpeg(np.ascontiguousarray(turned(square, turn)), _QUALITY) for turn in turns}
    return {turn: base64.b64encode(content).decode() for turn, content in encoded.items()}
