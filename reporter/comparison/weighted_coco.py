"""One of COCO's numbers under weights on the images, for when the verdict rests on it."""

from dataclasses import replace

import numpy as np

from reporter.arrays import Floats, ratio
from reporter.comparison.weighted_ap import WeightedAp
from reporter.geometry.coco_table import CocoNumber
from reporter.match.criteria import COCO_CRITERIA, IOU_STEPS, in_range, mask_of
from reporter.measure.evaluation import Evaluation
from reporter.measure.resamples import Units


class WeightedCoco:
    def __init__(self, evaluation: Evaluation, number: CocoNumber, units: Units) -> None:
        dataset, matching = evaluation.dataset, evaluation.matching
        objects, predictions, ranking = dataset.objects, dataset.predictions, matching.ranking
        counted, may_be_false = objects.counted, ranking.place[ranking.rank] < number.cap
        if number.size != "all":
            area = np.where(dataset.images.fractional[predictions.image], np.nan, predictions.shapes.areas())
            counted = counted & in_range(objects.area, number.size)
            may_be_false &= in_range(area, number.size)
        self._objects = units.counter(objects.label[counted], objects.image[counted], len(dataset.classes))
        self._steps = np.flatnonzero(np.isclose(IOU_STEPS, number.iou or IOU_STEPS))

        # The size range's criteria take the place of those for all sizes, which `WeightedAp` reads.
        matches, criteria = matching.matches, COCO_CRITERIA[number.size]
        hits = (matches.hits & mask_of(criteria)) >> criteria.start
        hits *= ranking.place[matches.rank] < number.cap
        ignored = (matches.ignored & mask_of(criteria)) >> criteria.start
        as_coco = replace(
            matching,
            protocol="coco",
            iou=np.full_like(matching.iou, 0.5),
            matches=replace(matches, hits=hits, ignored=ignored),
            unchecked=matching.unchecked | ~may_be_false,
        )
        is_ap = number.kind == "precision"
        steps = slice(self._steps[0], self._steps[-1] + 1)
        self._ap = WeightedAp(replace(evaluation, matching=as_coco), units, steps) if is_ap else None
        passed = np.bitwise_count(hits & (1 << self._steps).sum())
        image = predictions.image[ranking.order[matches.rank]]
        self._found = units.counter(matches.label, image, len(dataset.classes), passed)

    def __call__(self, weights: Floats) -> Floats:
        """Per class and resample."""
        objects = (self._objects @ weights).astype(float)
        if self._ap is None:
            return ratio(self._found @ weights, objects * len(self._steps))
        *_, over_steps = self._ap(weights, objects)
        return over_steps
