"""The outlines of a run's shapes, as SVG paths."""

from dataclasses import dataclass, field

import msgspec
import numpy as np

from reporter.arrays import Floats, Ints
from reporter.geometry.shapes import Outline, Shapes
from reporter.measure.counts import Status
from reporter.measure.evaluation import Evaluation

_LEAST_OUTLINED_CONFIDENCE = 0.05


@dataclass(frozen=True)
class Traced:
    """The outlines of the embedded images, by row. A page needs them again, and masks are slow to trace."""

    objects: dict[int, Outline] = field(default_factory=dict)
    predictions: dict[int, Outline] = field(default_factory=dict)

    def outlines(self, run: Evaluation, objects: Ints, predictions: Ints, keep: bool) -> list[Outline] | None:
        """One for each object and then each prediction. None where the envelopes are the outlines.

        Most predictions are too faint to be looked at, and theirs are empty.
        """
        dataset = run.dataset
        if dataset.objects.shapes[objects[:0]].outlines() is None:
            return None
        is_faint = dataset.predictions.confidence[predictions] < _LEAST_OUTLINED_CONFIDENCE
        is_faint &= run.outcomes.predictions[predictions] == Status.BELOW
        shown = iter(_traced(dataset.predictions.shapes, predictions[~is_faint], self.predictions, keep))
        return [
            *_traced(dataset.objects.shapes, objects, self.objects, keep),
            *(() if faint else next(shown) for faint in is_faint.tolist()),
        ]


def svg_path(outline: Outline, scale: Floats) -> str:
    path = ""
    for stroke in outline:
        points = (stroke.points * scale).round().astype(int)
        numbers = msgspec.json.encode(points.ravel().tolist())[1:-1].decode()  # a tenth of str's time
        path += f"M{numbers}z" if stroke.closed else f"M{numbers}"
    return path


def _traced(shapes: Shapes, rows: Ints, kept: dict[int, Outline], keep: bool) -> list[Outline]:
    missing = [row for row in rows.tolist() if row not in kept]
    new = dict(zip(missing, shapes[np.array(missing, int)].outlines() or (), strict=True))
    if keep:
        kept.update(new)
    return [new[row] if row in new else kept[row] for row in rows.tolist()]
