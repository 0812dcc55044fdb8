"""Boxes are systematically too small, too large or shifted."""

from collections.abc import Iterator

import numpy as np

from reporter.arrays import (
    NONE,
    Bools,
    Floats,
    Ints,
    highest_of_each,
    without_repeats,
)
from reporter.explain.error_patterns.offsets import Offset, relative_offsets
from reporter.explain.errors import ErrorType
from reporter.explain.finding import Candidate
from reporter.explain.findings.evidence import Evidence
from reporter.explain.findings.naming import commonest_first, in_a_sentence, titled
from reporter.explain.findings.refitting import evaluated_with
from reporter.explain.loss.scores import Scores, scores_of
from reporter.explain.loss.trials import Trial, halves
from reporter.explain.quantiles import median_of
from reporter.geometry.boxes import Boxes, centres
from reporter.numerals import listed, percent

_FEWEST_PAIRS, _MOST_PAIRS, _MOST_CLASSES = 20, 5_000, 30
_LEAST_OFFSET = np.array([0.025, 0.025, 0.06, 0.06])  # as `relative_offsets` gives them
_ONE_SIDED = 0.75
_SIDES = ("left", "right"), ("up", "down")
_ADVICE = "Look for its cause: labels drawn by another rule than in training, or a resize that is not undone."


def find(run: Evidence) -> Iterator[Candidate]:
    dataset = run.dataset
    if type(dataset.predictions.shapes) is not Boxes:
        return
    rows, objects = _pairs(run)
    sample = slice(None, None, len(rows) // _MOST_PAIRS + 1)
    boxes, labels = dataset.predictions.xywh[rows[sample]], dataset.objects.xywh[objects[sample]]
    classes = _biased_classes(boxes, labels, dataset.objects.label[objects[sample]], len(dataset.classes))
    chosen = classes[dataset.objects.label[objects]]
    rows, objects = rows[chosen], objects[chosen]
    half = halves(dataset)[dataset.objects.image[objects]]
    if half.any() and not half.all():
        yield from _candidates(run, classes, rows, objects)


def _pairs(run: Evidence) -> tuple[Ints, Ints]:
    """For each object, the surest box of its class that overlaps it more than any other object."""
    evaluation, errors, boxes = run.evaluation, run.errors, run.dataset.predictions
    # Where boxes are so far off that few count, the best threshold means nothing.
    counted = evaluation.sweep.pooled().tp + evaluation.sweep.pooled().fp
    enough = np.count_nonzero(counted >= evaluation.outcomes.overall.objects / 2) - 1
    rows = np.flatnonzero(
        (boxes.confidence >= min(evaluation.threshold, enough / 100)) & run.open_predictions
    )
    is_loose = errors.type[rows] == ErrorType.LOCALIZATION
    objects = np.where(is_loose, errors.target[rows], evaluation.matching.matched_object[rows])
    rows, objects = rows[objects != NONE], objects[objects != NONE]
    first = highest_of_each(objects, boxes.confidence[rows])
    return rows[first], objects[first]


def _direction(offsets: Floats) -> Floats:
    """For each kind of offset: 1 or -1 where it is large and nearly always that way, else 0."""
    if len(offsets) < _FEWEST_PAIRS:
        return np.zeros(len(_LEAST_OFFSET))
    typical = median_of(offsets)
    holds = (np.abs(typical) >= _LEAST_OFFSET) & ((offsets * typical > 0).mean(axis=0) >= _ONE_SIDED)
    direction: Floats = np.sign(typical) * holds
    return direction


def _biased_classes(boxes: Floats, labels: Floats, label: Ints, classes: int) -> Bools:
    """All; or, where some plainly have no such bias, those that share the commonest biased class's."""
    offsets = relative_offsets(boxes, labels)
    common = [n for n in commonest_first(label)[:_MOST_CLASSES] if np.sum(label == n) >= _FEWEST_PAIRS]
    if (overall := _direction(offsets)).any():
        # A shift by some pixels is slight for a large object, so each class has its own expectation.
        due = relative_offsets(boxes, Offset.fitted(boxes, labels).undone(boxes)) @ overall
        shortfall = due / 3 - offsets @ overall
        spared = [n for n in common if median_of(shortfall[label == n]) > 0]
        return ~np.isin(np.arange(classes), spared)
    directions = {n: each for n in common if (each := _direction(offsets[label == n])).any()}
    first = next(iter(directions.values()), overall)
    return np.isin(np.arange(classes), [n for n, direction in directions.items() if direction @ first > 0])


def _candidates(run: Evidence, classes: Bools, rows: Ints, objects: Ints) -> Iterator[Candidate]:
    dataset = run.dataset
    predictions, half = dataset.predictions, halves(dataset)[dataset.predictions.image]
    boxes, labels, xywh = predictions.xywh[rows], dataset.objects.xywh[objects], predictions.xywh.copy()
    offsets = relative_offsets(boxes, labels)
    typical = median_of(offsets)
    shown = np.abs(typical) >= _LEAST_OFFSET
    if not shown.any():  # the classes were chosen on a sample
        return
    for side in (False, True):
        fitted, moved = half[rows] != side, (half == side) & classes[predictions.label]
        xywh[moved] = Offset.fitted(boxes[fitted], labels[fitted]).undone(xywh[moved])
    after, regained, mended = _corrected(run, xywh)

    offset = Offset.fitted(boxes, labels)
    shift = median_of(centres(boxes) - centres(labels))
    in_pixels = not dataset.images.fractional.any()
    names = [] if classes.all() else run.names(commonest_first(predictions.label[rows]))
    facts = _facts(offset.scale, shift, shown, in_pixels)
    text = (
        f"The {len(rows):,} boxes{f' of {in_a_sentence(names)}' if names else ''} on objects typically "
        f"{', and '.join(facts)}."
    )
    trial = Trial(_correction(offset, shown, in_pixels), after.over(run.scorer.base))
    evidence = {"scale": offset.scale.tolist(), "shift": shift.tolist(), "boxes": len(rows), **trial.evidence}
    order = np.argsort(np.abs(offsets - typical).sum(axis=1), kind="stable")
    rows, objects = without_repeats(rows[order], mended), objects[order]
    missed = without_repeats(objects[run.missed[objects]], regained)
    title = titled(f"Boxes are {_fault(typical * shown)}", names)
    yield Candidate("bias", names, title, text, trial.advice + _ADVICE, evidence, after, missed, rows)


def _corrected(run: Evidence, xywh: Floats) -> tuple[Scores, Ints, Ints]:
    """With these boxes: the scores, and the misses and false alarms that are then matched."""
    after = evaluated_with(run, xywh)
    finder = after.matching.matched_prediction
    regained = np.flatnonzero(run.missed & (finder != NONE))
    regained = regained[run.dataset.predictions.confidence[finder[regained]] >= run.evaluation.threshold]
    mended = np.flatnonzero(run.false_alarm & (after.matching.matched_object != NONE))
    return scores_of(after), regained, mended


def _facts(scale: Floats, shift: Floats, shown: Bools, in_pixels: bool) -> list[str]:
    size = f"are {scale[0]:.2f} times as wide and {scale[1]:.2f} times as high as their labels"
    distances = []
    for axis in np.flatnonzero(shown[:2]):
        distance = (
            f"{abs(shift[axis]):.3g} px" if in_pixels else f"{percent(abs(shift[axis]), 1)} of the image"
        )
        distances.append(f"{distance} too far {_SIDES[axis][int(shift[axis] > 0)]}")
    return [size] * bool(shown[2:].any()) + [f"lie {listed(distances)}"] * bool(distances)


def _fault(offsets: Floats) -> str:
    width, height = offsets[2:]
    size = "too small" if width + height < 0 else "too large"
    faults = ["of the wrong shape" if width * height < 0 else size] * bool(offsets[2:].any())
    return listed(faults + ["shifted"] * bool(offsets[:2].any()))


def _correction(offset: Offset, shown: Bools, in_pixels: bool) -> str:
    steps, (x, y) = [], -offset.shift
    if shown[:2].any():
        steps.append(
            {
                "pixels": f"move each box by ({x:+.3g}, {y:+.3g}) {'px' if in_pixels else 'of the image'}",
                "size": f"move each box by ({x:+.2f}, {y:+.2f}) times its sides",
                "position": f"multiply each centre's x by {1 + x:.3f} and y by {1 + y:.3f}",
            }[offset.unit]
        )
    if shown[2:].any():
        width, height = 1 / offset.scale
        steps.append(f"multiply widths by {width:.2f} and heights by {height:.2f} about the centre")
    return ", then ".join(steps).capitalize()
