"""The numbers of the geometry's COCO table, equal to pycocotools' whatever the matching settings say."""

from functools import cache

import numpy as np

from reporter.arrays import NONE, Floats, Ints, mean_of_defined, ratio
from reporter.data.dataset import Dataset
from reporter.geometry.coco_table import CocoNumber
from reporter.match.criteria import COCO_CRITERIA, IOU_STEPS, in_range, mask_of
from reporter.match.matching import Matching
from reporter.measure.precision import criterion_curves, running_total
from reporter.numerals import counted


def coco_numbers(dataset: Dataset, matching: Matching) -> dict[str, float]:
    objects, predictions = dataset.objects, dataset.predictions
    matches, ranking = matching.matches, matching.ranking
    area, checked = predictions.shapes.areas(), matching.checked_by_rank
    if dataset.images.fractional.any():  # an area in fractions of the image is in no size range
        area = np.where(dataset.images.fractional[predictions.image], np.nan, area)
    match_place = ranking.place.take(matches.rank)
    match_starts = np.searchsorted(matches.rank, ranking.class_starts)

    @cache
    def objects_per_class(size: str) -> Ints:
        to_find = objects.counted if size == "all" else objects.counted & in_range(objects.area, size)
        return np.bincount(objects.label.compress(to_find), minlength=len(dataset.classes))

    @cache
    def ap_by_iou(size: str, cap: int) -> Floats:
        admitted = ranking.place < cap
        counts_as_fp = admitted & checked
        if size != "all":
            counts_as_fp &= in_range(area, size).take(ranking.order)
        steps = criterion_curves(
            matching, COCO_CRITERIA[size], objects_per_class(size), counts_as_fp, admitted
        )
        return np.array([curves.average_precision("coco") for curves in steps])

    def recall(criteria: range, size: str, cap: int) -> Floats:
        # At how many of the IoU thresholds each prediction is a true positive.
        hits = np.bitwise_count(matches.hits & mask_of(criteria)) * (match_place < cap)
        tp = np.diff(running_total(hits)[match_starts])
        return ratio(tp / len(criteria), objects_per_class(size))

    def per_class(number: CocoNumber) -> Floats:
        steps = slice(None)
        if number.iou is not None:
            step = int(np.abs(IOU_STEPS - number.iou).argmin())
            steps = slice(step, step + 1)
        if number.kind == "precision":
            return ap_by_iou(number.size, number.cap)[steps]
        return recall(COCO_CRITERIA[number.size][steps], number.size, number.cap)

    return {key: mean_of_defined(per_class(number)) for key, number in objects.shapes.coco_table.items()}


def cap_warnings(dataset: Dataset, matching: Matching) -> list[str]:
    cap = max(number.cap for number in dataset.objects.shapes.coco_table.values())
    beyond_cap = matching.ranking.order.compress(matching.ranking.place >= cap)
    dropped = np.count_nonzero(matching.matched_object.take(beyond_cap) != NONE)
    sentence = (
        f"COCO's numbers keep {cap} predictions per image and class, which drops "
        f"{counted(dropped, 'correct one')} here. All other numbers use every prediction."
    )
    return [sentence] if dropped else []
