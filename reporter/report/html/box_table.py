"""A run's boxes as tables of whole numbers, and which to keep of an image when they do not all fit."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from reporter.arrays import NONE, Floats, Ints, count_up
from reporter.data.dataset import Dataset, Instances
from reporter.explain.errors import Errors, ErrorType
from reporter.explain.partners import partners_of_objects, partners_of_predictions, places_among
from reporter.explain.reason_spans import ReasonSpans, reason_spans
from reporter.measure.counts import Status
from reporter.measure.evaluation import Evaluation, status_if_kept
from reporter.measure.sweep import prediction_steps, threshold_step
from reporter.report.html.crops import caption_codes, crop_windows, hull
from reporter.report.html.embedded_images import LONGER_SIDE, Canvases
from reporter.report.html.outlines import Traced, svg_path

InstanceKind = Literal["object", "prediction"]

BoxTable = dict[str, Ints]
"""Columns with a row per object and then per prediction. Whatever a box lacks is NONE.

x, y, w, h              the envelope, in the page's units
label, object           the class, and 1 for an object
status                  its `Status` at the configured thresholds
statusIfKept            its `Status` once its confidence reaches the threshold
confidence, iou         in thousandths; an object has those of its matched prediction
why                     an `ErrorType` or a `MissReason`
partner                 the row of the box that explains its outcome
cropX, cropY, cropSide  the square that its crop shows
caption                 its place in `captions`
change                  in a comparison, which of its lists the box is in
"""


def instances_of(dataset: Dataset, kind: InstanceKind) -> Instances:
    return dataset.objects if kind == "object" else dataset.predictions


@dataclass(frozen=True)
class RunBoxes:
    """The page knows a box by its image and its place there, counting objects and then predictions."""

    evaluation: Evaluation
    errors: Errors
    canvases: Canvases
    key: str = ""
    """Tells apart two runs on one page."""
    changes: tuple[Ints, Ints] | None = None
    """The `change` of each object, and of each prediction."""
    traced: Traced = field(default_factory=Traced)

    @property
    def dataset(self) -> Dataset:
        return self.evaluation.dataset

    @cached_property
    def object_starts(self) -> Ints:
        return self.dataset.objects.image_starts(len(self.dataset.images))

    @cached_property
    def prediction_starts(self) -> Ints:
        return self.dataset.predictions.image_starts(len(self.dataset.images))

    @cached_property
    def box_counts(self) -> Ints:
        """Per image, its objects and predictions together."""
        return np.diff(self.object_starts + self.prediction_starts)

    def places(self, kind: InstanceKind, rows: Ints) -> Ints:
        if kind == "object":
            return rows - self.object_starts[self.dataset.objects.image[rows]]
        return rows + self._place_less_row[self.dataset.predictions.image[rows]]

    def table(self, objects: Ints, predictions: Ints) -> BoxTable:
        """`objects` and `predictions` are ascending rows."""
        evaluation, errors, dataset = self.evaluation, self.errors, self.dataset
        matching, outcomes = evaluation.matching, evaluation.outcomes
        object_partner = partners_of_objects(evaluation, errors, objects, predictions)
        prediction_partner, prediction_iou = partners_of_predictions(evaluation, errors, predictions)
        object_status_if_kept = np.where(dataset.objects.counted[objects], Status.TP, Status.IGNORED)
        halves = {
            "label": (dataset.objects.label[objects], dataset.predictions.label[predictions]),
            "object": (np.ones(len(objects), int), np.zeros(len(predictions), int)),
            "status": (outcomes.objects[objects], outcomes.predictions[predictions]),
            "statusIfKept": (object_status_if_kept, status_if_kept(matching, predictions)),
            "why": (errors.reason[objects], errors.type[predictions]),
            "partner": (
                _table_rows(object_partner, objects, predictions),
                places_among(prediction_partner, objects),
            ),
        }
        if self.changes:
            halves["change"] = (self.changes[0][objects], self.changes[1][predictions])
        table = {name: np.concatenate(both, dtype=int) for name, both in halves.items()}
        scored_rows = np.concatenate([matching.matched_prediction[objects], predictions])
        table["confidence"] = _confidence(evaluation, scored_rows)
        table["iou"] = _thousandths(np.concatenate([matching.matched_iou[objects], prediction_iou]))
        table["caption"] = caption_codes(table)

        canvases, image = self.canvases, self._images(objects, predictions)
        xywh = np.concatenate([dataset.objects.xywh[objects], dataset.predictions.xywh[predictions]])
        xywh = (xywh * np.tile(canvases.scale[image], 2)).round().clip(-LONGER_SIDE, 3 * LONGER_SIDE)
        partner_xywh = np.where(table["partner"][:, None] == NONE, xywh, xywh[table["partner"]])
        windows = crop_windows(hull(xywh, partner_xywh), canvases.size[image], canvases.smallest_crop[image])
        table["x"], table["y"], table["w"], table["h"] = xywh.astype(int).T
        table["cropX"], table["cropY"], table["cropSide"] = windows.round().astype(int).T
        return table

    def span_table(self, objects: Ints, predictions: Ints) -> dict[str, Ints]:
        """The objects' `ReasonSpans`, with the rows that `table` gives the boxes."""
        starts, ends = (np.searchsorted(self._spans.object, objects + after) for after in (0, 1))
        spans = self._spans.take(np.repeat(starts, ends - starts) + count_up(ends - starts))
        return {
            "spanBox": places_among(spans.object, objects),
            "spanFirst": spans.first,
            "spanLast": spans.last,
            "spanWhy": spans.reason,
            "spanPartner": _table_rows(spans.prediction, objects, predictions),
        }

    def image_table(self, images: slice) -> dict[str, Ints]:
        width, height = self.canvases.size[images].T
        return {"width": width, "height": height}

    def frame_numbers(self, images: slice) -> list[int] | None:
        """Apart from the tables, since a number such as a time stamp can be too large for them."""
        frames, numbering = self.dataset.images.frame, self.dataset.images.numbering
        if frames is None and numbering:
            frames = numbering.number
        return None if frames is None else list(frames[images].tolist())

    def list_table(self, kind: InstanceKind, rows: Ints) -> dict[str, Ints]:
        """What crops are filtered by. `cause` counts the error types, then the reasons for a miss."""
        if kind == "object":
            reason = self.errors.reason[rows]
            cause = np.where(reason == NONE, NONE, len(ErrorType) + reason)
            scored_rows = self.evaluation.matching.matched_prediction[rows]
        else:
            cause, scored_rows = self.errors.type[rows], rows
        boxes = instances_of(self.dataset, kind)
        return {
            "image": boxes.image[rows],
            "place": self.places(kind, rows).astype(np.int32),
            "label": boxes.label[rows],
            "cause": cause,
            "step": self._steps[scored_rows],
        }

    def paths(self, objects: Ints, predictions: Ints, *, keep: bool = False) -> list[str] | None:
        """An SVG path for each row of `table`. None where the envelopes are the outlines."""
        outlines = self.traced.outlines(self.evaluation, objects, predictions, keep)
        if outlines is None:
            return None
        return list(map(svg_path, outlines, self.canvases.scale[self._images(objects, predictions)]))

    @cached_property
    def _place_less_row(self) -> Ints:
        """Per image, for its predictions."""
        return np.diff(self.object_starts) - self.prediction_starts[:-1]

    @cached_property
    def _spans(self) -> ReasonSpans:
        return reason_spans(self.evaluation, self.errors)

    @cached_property
    def _steps(self) -> Ints:
        """Per prediction, the highest step of the slider that it reaches. NONE picks the appended NONE."""
        return np.append(prediction_steps(self.dataset), np.int8(NONE))

    def _images(self, objects: Ints, predictions: Ints) -> Ints:
        return np.append(self.dataset.objects.image[objects], self.dataset.predictions.image[predictions])


def limit_per_image(sizes: Ints, total: int) -> int:
    """The highest limit at which images with `sizes` boxes stay within `total` together."""
    if sizes.sum() <= total:
        return total
    sizes = np.sort(sizes)
    # What each image would get if all smaller ones were kept whole, and the rest shared equally.
    taken_by_smaller = sizes.cumsum() - sizes
    shares = (total - taken_by_smaller) // np.arange(len(sizes), 0, -1)
    return int(shares[sizes > shares][0])


def boxes_to_keep(
    evaluation: Evaluation, rows: tuple[Ints, Ints], wanted: tuple[Ints, Ints], most: int
) -> tuple[Ints, Ints, int]:
    """Keeps the `wanted`, then errors, then true positives, then what only another threshold would show.

    `rows` and `wanted` hold objects, then predictions. Returns those kept, and how many drawn ones are not.
    """
    objects, predictions = rows
    missed = evaluation.outcomes.objects[objects] == Status.FN
    status = evaluation.outcomes.predictions[predictions]
    is_error = np.concatenate([missed, status == Status.FP])
    is_drawn = np.concatenate([missed, (status == Status.FP) | (status == Status.TP)])
    is_wanted = np.concatenate([np.isin(objects, wanted[0]), np.isin(predictions, wanted[1])])
    confidence = np.append(np.ones(len(objects)), evaluation.dataset.predictions.confidence[predictions])
    kept = np.zeros(len(is_drawn), bool)
    kept[np.lexsort((-confidence, ~is_drawn, ~is_error, ~is_wanted))[:most]] = True
    return objects[kept[: len(objects)]], predictions[kept[len(objects) :]], int((is_drawn & ~kept).sum())


def _table_rows(wanted: Ints, objects: Ints, predictions: Ints) -> Ints:
    """Where the `wanted` predictions stand in the table of those objects and predictions, or NONE."""
    places = places_among(wanted, predictions)
    return np.where(places == NONE, NONE, len(objects) + places)


def _confidence(evaluation: Evaluation, rows: Ints) -> Ints:
    """Rounded, but never across a step of the slider."""
    thousandths, predictions = np.full(len(rows), NONE), evaluation.dataset.predictions
    if predictions.has_confidence:
        confidence = predictions.confidence[rows[rows != NONE]]
        lowest = threshold_step(confidence) * 10
        thousandths[rows != NONE] = _thousandths(confidence).clip(lowest, lowest + 9)
    return thousandths


def _thousandths(values: Floats) -> Ints:
    return np.where(np.isnan(values), NONE, (values * 1000).round()).astype(int)
