"""Groups the images that have errors by what they share. A group's title is true of each of its images."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from reporter.arrays import Bools, Floats, Ints, distinct
from reporter.data.dataset import Dataset
from reporter.explain.causes.candidates import condition_candidates
from reporter.explain.causes.description import end_of
from reporter.explain.conditions.condition import Condition
from reporter.explain.errors import Errors, ErrorType
from reporter.explain.finding import quoted
from reporter.explain.words import errors_in_words
from reporter.measure.counts import Status
from reporter.measure.evaluation import Evaluation
from reporter.numerals import counted, listed, percent

_FEWEST_IMAGES, _SMALLEST_CLUSTER = 10, 5
_MOST_BY_LOOK, _MOST_CLUSTERS = 2, 6
_LEAST_RATIO, _LARGEST_SHARE, _LEAST_Z = 1.5, 0.5, 3


@dataclass(frozen=True)
class Cluster:
    title: str
    """A few words."""
    text: str
    images: Ints
    """All its images, those with the most errors first."""
    fn: int
    fp: int


@dataclass(frozen=True)
class _ErrorRows:
    """An entry per error."""

    image: Ints
    type: Ints
    label: Ints


def cluster_images(evaluation: Evaluation, errors: Errors, conditions: Sequence[Condition]) -> list[Cluster]:
    """By a look that goes with more errors, then by the commonest error. None for a handful of images."""
    rows, by_image = _error_rows(evaluation, errors), evaluation.outcomes.by_image
    counts = np.bincount(rows.image, minlength=len(evaluation.dataset.images))
    if np.count_nonzero(counts) < _FEWEST_IMAGES:
        return []
    groups, left = [], np.ones(len(counts), bool)
    looks = list(_looks(conditions))
    for _ in range(_MOST_BY_LOOK):
        scores = [_excess_score(counts[left], by_image.objects[left], holds[left]) for _, holds in looks]
        if max(scores, default=0) < _LEAST_Z:
            break
        phrase, holds = looks[int(np.argmax(scores))]
        groups.append((f"Errors in images {phrase}", holds & left & (counts > 0)))
        left &= ~holds
    groups += _by_commonest_error(rows, left & (counts > 0), evaluation.dataset, _MOST_CLUSTERS - len(groups))
    clusters = [_cluster(title, members, rows, counts, evaluation) for title, members in groups]
    return sorted(clusters, key=lambda cluster: -(cluster.fn + cluster.fp))


def _error_rows(evaluation: Evaluation, errors: Errors) -> _ErrorRows:
    objects, predictions = evaluation.dataset.objects, evaluation.dataset.predictions
    wrong = np.flatnonzero(evaluation.outcomes.predictions == Status.FP)
    missed = objects.image[errors.unexplained]
    return _ErrorRows(
        np.concatenate([predictions.image[wrong], missed]).astype(np.int64),
        np.concatenate([errors.type[wrong], np.full(len(missed), ErrorType.MISSED)]).astype(np.int64),
        np.concatenate([predictions.label[wrong], objects.label[errors.unexplained]]).astype(np.int64),
    )


def _looks(conditions: Sequence[Condition]) -> Iterator[tuple[str, Bools]]:
    """Every description that a finding could give of whole images, with the images that it fits."""
    for condition in conditions:
        if not condition.per_image:
            continue
        slices = condition_candidates(condition)
        for index in range(len(slices)):
            ranges = slices.ranges(index)
            if condition.is_named:
                yield condition.high.format(quoted(condition.names[index])), slices.members(ranges)
            else:
                yield end_of(condition, slices, ranges)[2], slices.members(ranges)


def _excess_score(errors: Ints, objects: Ints, holds: Bools) -> float:
    """A z-score, over images, for more errors per object than the others have. 0 if few or faint."""
    if np.count_nonzero(errors[holds]) < _SMALLEST_CLUSTER or holds.mean() > _LARGEST_SHARE:
        return 0
    rate: Floats = errors / (objects + 1)
    inside, outside = rate[holds].mean(), rate[~holds].mean()
    if inside <= _LEAST_RATIO * outside:
        return 0
    return float((inside - outside) / rate.std() * np.sqrt(len(rate) * holds.var()))


def _by_commonest_error(
    rows: _ErrorRows, images: Bools, dataset: Dataset, most: int
) -> Iterator[tuple[str, Bools]]:
    """By each image's commonest type of error and, where many share it, that type's commonest class."""
    classes, shapes = dataset.classes, dataset.objects.shapes
    main_type = _commonest(rows.image, rows.type, len(images))
    of_type = rows.type == main_type[rows.image]
    pair = main_type * len(classes) + _commonest(rows.image[of_type], rows.label[of_type], len(images))
    sizes, left = np.bincount(pair[images]), images.copy()
    for key in np.argsort(-sizes, kind="stable")[: most - 2].tolist():
        if sizes[key] >= _SMALLEST_CLUSTER:
            kind, label = divmod(key, len(classes))
            yield (
                f"Mainly {errors_in_words(kind, shapes)}: {quoted(classes[label])}",
                images & (pair == key),
            )
            left &= pair != key
    for kind in distinct(main_type[left]).tolist():
        own = left & (main_type == kind)
        if own.sum() >= _SMALLEST_CLUSTER:
            yield f"Mainly {errors_in_words(kind, shapes)}, of various classes", own
            left = left & ~own
    if left.any():
        kinds = [errors_in_words(kind, shapes) for kind in distinct(main_type[left]).tolist()]
        yield f"The rest: {listed(kinds, 'or')}", left


def _commonest(image: Ints, value: Ints, images: int) -> Ints:
    """Per image. 0 for one without any."""
    span = int(value.max(initial=0)) + 1
    pairs, counts = np.unique(image * span + value, return_counts=True)
    pairs = pairs[np.argsort(-counts, kind="stable")]
    present, first = np.unique(pairs // span, return_index=True)
    commonest = np.zeros(images, np.int64)
    commonest[present] = pairs[first] % span
    return commonest


def _cluster(title: str, members: Bools, rows: _ErrorRows, counts: Ints, evaluation: Evaluation) -> Cluster:
    images, own = np.flatnonzero(members), members[rows.image]
    total = evaluation.outcomes.by_image[images].pooled()

    def largest(values: Ints) -> list[tuple[str, int]]:
        shares = np.bincount(values[own]) / own.sum()
        return [
            (percent(shares[n]), int(n)) for n in np.argsort(-shares, kind="stable")[:3] if shares[n] >= 0.1
        ]

    types = [
        f"{share} {errors_in_words(n, evaluation.dataset.objects.shapes)}" for share, n in largest(rows.type)
    ]
    classes = [f"{share} {quoted(evaluation.dataset.classes[n])}" for share, n in largest(rows.label)]
    text = (
        f"{counted(len(images), 'image')} with {counted(total.fn, 'miss', 'misses')} and "
        f"{counted(total.fp, 'false alarm')}. By type, the errors are {listed(types)}"
    ) + (f"; by class, {listed(classes)}." if classes else ".")
    return Cluster(
        title, text, images[np.argsort(-counts[images], kind="stable")], int(total.fn), int(total.fp)
    )
