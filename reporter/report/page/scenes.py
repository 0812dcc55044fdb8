"""One run's boxes on the embedded frames, with all that the page needs to judge them at any cut."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from reporter.boxes.arrays import NONE, Floats, Ints
from reporter.diagnose.errors import Errors, ErrorType
from reporter.measure.counts import Counts, Status
from reporter.measure.evaluation import Evaluation
from reporter.measure.sweep import CUTS, cut_step
from reporter.numerals import decimal
from reporter.report.page.frames import CROP_MARGIN, SIDE, Frame, crop_window, hull
from reporter.report.page.words import ERROR_TYPES, MISS_REASONS

Side = Literal["object", "prediction"]

MOST_BOXES = 50_000
BYTES_PER_BOX = 70
"""Roughly, as data and as outlines."""

COLUMNS = ("x", "y", "w", "h", "label", "object", "role", "status", "confidence", "iou", "why", "partner")
"""`role` is a box's `Status` once its confidence, or its finder's, passes the cut; `status` is as configured.

Confidence and IoU are in thousandths. `why` is an `ErrorType` or a `MissReason`, and `partner` the box on the
other side that it is judged against. Whatever a box lacks is NONE.
"""
_LABEL, _ROLE, _STATUS, _CONFIDENCE, _WHY, _PARTNER = map(
    COLUMNS.index, ("label", "role", "status", "confidence", "why", "partner")
)


@dataclass(frozen=True)
class Crop:
    scene: "Scene"
    box: int
    window: str
    outlines: Mapping[str, str]
    title: str
    detail: str


@dataclass(frozen=True)
class Scene:
    key: str
    frame: Frame
    classes: Sequence[str]
    objects: Ints
    predictions: Ints
    """The ascending rows of the boxes that the page holds."""
    boxes: Ints
    """`COLUMNS` for the objects and then the predictions."""
    left_out: int
    """How many that show at the configured cuts did not fit."""
    counts: Counts
    sweep: Counts
    """Of the whole image, at each of `CUTS`."""

    @cached_property
    def outlines(self) -> dict[str, str]:
        """An SVG path per status. A found object is shown by the prediction that found it."""
        found = self.boxes[:, _STATUS] == Status.TP
        found[len(self.objects) :] = False
        boxes = self.boxes[~found]
        drawn = (Status.IGNORED, Status.TP, Status.FP, Status.FN)
        return {each.name.lower(): _path(boxes[boxes[:, _STATUS] == each]) for each in drawn}

    def box_of(self, side: Side, row: int) -> int | None:
        rows, offset = (self.objects, 0) if side == "object" else (self.predictions, len(self.objects))
        place = int(np.searchsorted(rows, row))
        return place + offset if place < len(rows) and rows[place] == row else None

    def outline(self, side: Side, row: int) -> str:
        index = self.box_of(side, row)
        return "" if index is None else _path(self.boxes[[index]])

    def crop(self, side: Side, row: int) -> Crop | None:
        """None if the page does not hold that box."""
        if (index := self.box_of(side, row)) is None:
            return None
        box = self.boxes[index]
        shown = self.boxes[[index] if box[_PARTNER] == NONE else [box[_PARTNER], index]]
        outlines = {Status(each[_STATUS]).name.lower(): _path(each[None]) for each in shown}
        around, frame = hull(*shown[[0, -1], :4].astype(float)).tolist(), self.frame
        window = crop_window(around, frame.width, frame.height, frame.smallest_crop)
        title, confidence = self.classes[box[_LABEL]], box[_CONFIDENCE]
        if side == "prediction" and confidence != NONE:
            title += f" {decimal(confidence / 1000)}"
        return Crop(
            self, index, " ".join(f"{n:.0f}" for n in window), outlines, title, self._detail(side, box)
        )

    def _detail(self, side: Side, box: Ints) -> str:
        """The static twin of `caption` in templates/js/examples.js."""
        if box[_WHY] == NONE:
            return "Found" if box[_ROLE] == Status.TP else "Ignored"
        other = self.classes[self.boxes[box[_PARTNER], _LABEL]]
        if box[_PARTNER] != NONE and other != self.classes[box[_LABEL]]:
            return f"Taken for {other}" if side == "object" else f"Labelled {other}"
        return MISS_REASONS[box[_WHY]][0] if side == "object" else ERROR_TYPES[box[_WHY]][0]


def build_scenes(
    evaluation: Evaluation,
    errors: Errors,
    frames: Mapping[int, Frame],
    *,
    objects: Ints,
    predictions: Ints,
    most_boxes: int = MOST_BOXES,
    prefix: str = "",
) -> dict[int, Scene]:
    """A scene per frame. `objects` and `predictions` are the rows that crops will show, which are kept first.

    `prefix` tells apart the scenes of two runs on one page.
    """
    dataset = evaluation.dataset
    starts = [boxes.image_starts(len(dataset.images)) for boxes in (dataset.objects, dataset.predictions)]
    rows: dict[int, list[Ints]] = {
        image: [np.arange(*each[image : image + 2]) for each in starts] for image in frames
    }
    most = _fair_share(np.array([len(a) + len(b) for a, b in rows.values()], int), most_boxes)
    scenes = {}
    for image, frame in frames.items():
        kept, left_out = rows[image], 0
        if sum(map(len, kept)) > most:
            kept, left_out = _most_telling(evaluation, kept, (objects, predictions), most)
        scenes[image] = Scene(
            f"{prefix}{image}",
            frame,
            dataset.classes,
            kept[0],
            kept[1],
            _boxes(evaluation, errors, frame, *kept),
            left_out,
            evaluation.verdicts.by_image[image],
            _sweep(evaluation, *rows[image]),
        )
    return scenes


def scene_data(scenes: Iterable[Scene], classes: Sequence[str]) -> dict[str, Any]:
    """What templates/js/scenes.js reads."""
    return {
        "columns": COLUMNS,
        "statuses": [status.name.lower() for status in Status],
        "classes": list(classes),
        "errorTypes": [name for name, _ in ERROR_TYPES.values()],
        "missReasons": [name for name, _ in MISS_REASONS.values()],
        "cropMargin": CROP_MARGIN,
        "scenes": {
            scene.key: {
                "picture": scene.frame.image,
                "name": scene.frame.name,
                "width": scene.frame.width,
                "height": scene.frame.height,
                "smallestCrop": scene.frame.smallest_crop,
                "tally": tally(scene.counts, scene.sweep),
                "rows": scene.boxes.tolist(),
            }
            for scene in scenes
        },
    }


def tally(configured: Counts, sweep: Counts) -> dict[str, Any]:
    """TP, FP and FN as configured; and for TP and FP, in turn, a step and how many are lost above it."""

    def losses(counts: Ints) -> Any:
        lost = counts - np.append(counts[1:], 0)
        steps = np.flatnonzero(lost)
        return np.column_stack([steps, lost[steps]]).ravel().tolist()

    counts = [int(configured.tp), int(configured.fp), int(configured.fn)]
    return {"configured": counts, "tp": losses(sweep.tp), "fp": losses(sweep.fp)}


def _sweep(evaluation: Evaluation, objects: Ints, predictions: Ints) -> Counts:
    step, role = (
        cut_step(evaluation.dataset.predictions.confidence[predictions]),
        _roles(evaluation, predictions),
    )
    tp, fp = (
        np.bincount(step[role == each], minlength=len(CUTS))[::-1].cumsum()[::-1]
        for each in (Status.TP, Status.FP)
    )
    return Counts(tp, fp, evaluation.dataset.objects.counted[objects].sum() - tp)


def _roles(evaluation: Evaluation, predictions: Ints) -> Ints:
    matching = evaluation.matching
    wrong = np.where(matching.ignored[predictions], Status.IGNORED, Status.FP)
    return np.where(matching.found_object[predictions] != NONE, Status.TP, wrong)


def _fair_share(sizes: Ints, total: int) -> int:
    """The highest limit per image at which all images together stay within `total`."""
    sizes = np.sort(sizes)
    shares = (total - (sizes.cumsum() - sizes)) // np.arange(len(sizes), 0, -1)
    return int(shares[sizes > shares][0]) if sizes.sum() > total else total


def _most_telling(
    evaluation: Evaluation, rows: Sequence[Ints], wanted: Sequence[Ints], most: int
) -> tuple[list[Ints], int]:
    """Keeps the examples, then errors, then hits, then what only another cut would show."""
    verdicts, (objects, predictions) = evaluation.verdicts, rows
    object_need = np.choose(verdicts.objects[objects], [1, 0, 4, 2, 0])
    prediction_need = np.choose(verdicts.predictions[predictions], [3, 3.5, 0, 2, 0])
    prediction_need = prediction_need + evaluation.dataset.predictions.confidence[predictions] * 0.9
    need = np.concatenate([object_need, prediction_need])
    shows = need >= 2
    need += 10 * np.concatenate([np.isin(*pair) for pair in zip(rows, wanted, strict=True)])
    kept = np.zeros(len(need), bool)
    kept[np.argsort(-need, kind="stable")[:most]] = True
    return [objects[kept[: len(objects)]], predictions[kept[len(objects) :]]], int((shows & ~kept).sum())


def _boxes(evaluation: Evaluation, errors: Errors, frame: Frame, objects: Ints, predictions: Ints) -> Ints:
    dataset, matching, verdicts = evaluation.dataset, evaluation.matching, evaluation.verdicts
    finder, found = matching.finder[objects], matching.found_object[predictions]
    object_columns = [
        dataset.objects.label[objects],
        np.ones(len(objects)),
        np.where(dataset.objects.counted[objects], Status.TP, Status.IGNORED),
        verdicts.objects[objects],
        _confidence(evaluation, finder),
        _thousandths(matching.found_iou[objects]),
        errors.reason[objects],
        _places(_claimants(evaluation, errors, objects, predictions), predictions, len(objects)),
    ]
    iou = np.where(errors.target[predictions] != NONE, errors.target_iou[predictions], np.nan)
    iou[found != NONE] = matching.found_iou[found[found != NONE]]
    prediction_columns = [
        dataset.predictions.label[predictions],
        np.zeros(len(predictions)),
        _roles(evaluation, predictions),
        verdicts.predictions[predictions],
        _confidence(evaluation, predictions),
        _thousandths(iou),
        errors.type[predictions],
        _places(np.where(found != NONE, found, errors.target[predictions]), objects, 0),
    ]
    xywh = frame.place(np.concatenate([dataset.objects.xywh[objects], dataset.predictions.xywh[predictions]]))
    rest = np.concatenate([np.column_stack(object_columns), np.column_stack(prediction_columns)])
    return np.column_stack([xywh.round().clip(-SIDE, 3 * SIDE), rest]).astype(np.int32)


def _claimants(evaluation: Evaluation, errors: Errors, objects: Ints, predictions: Ints) -> Ints:
    """Per object: the box that gave it another class, or else its finder, or else its best loose box."""
    counted = evaluation.verdicts.predictions[predictions] == Status.FP
    loose = predictions[counted & (errors.type[predictions] == ErrorType.LOCALIZATION)]
    loose = loose[np.lexsort((-errors.target_iou[loose], errors.target[loose]))]
    loose = np.append(loose, NONE)[_places(objects, errors.target[loose], 0)]
    rival, finder = errors.confusion.mistaken_by[objects], evaluation.matching.finder[objects]
    return np.select([rival != NONE, finder != NONE], [rival, finder], loose)


def _confidence(evaluation: Evaluation, rows: Ints) -> Ints:
    """Rounded, but never across a step of the slider."""
    thousandths, predictions = np.full(len(rows), NONE), evaluation.dataset.predictions
    if predictions.has_confidence:
        confidence = predictions.confidence[rows[rows != NONE]]
        lowest = cut_step(confidence) * 10
        thousandths[rows != NONE] = _thousandths(confidence).clip(lowest, lowest + 9)
    return thousandths


def _thousandths(values: Floats) -> Ints:
    return np.where(np.isnan(values), NONE, (values * 1000).round()).astype(int)


def _places(rows: Ints, among: Ints, offset: int) -> Ints:
    place = np.searchsorted(among, rows)
    return np.where((np.append(among, NONE)[place] == rows) & (rows != NONE), place + offset, NONE)


def _path(boxes: Ints) -> str:
    return ("M%d %dh%dv%dh-%dz" * len(boxes)) % tuple(boxes[:, [0, 1, 2, 3, 2]].ravel().tolist())
