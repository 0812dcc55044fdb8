"""The whole diagnosis of one run. Writers read this and compute nothing."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from reporter.arrays import Bools, Floats, Ints
from reporter.audit.audit import Audit, audit_of
from reporter.config.settings import Settings
from reporter.data.dataset import Dataset, Instances
from reporter.explain.alarms import Alarms, alarms_of
from reporter.explain.causes.misses_and_alarms import alarm_search, evidence_units, miss_search
from reporter.explain.clusters import Cluster, cluster_images
from reporter.explain.conditions.catalogue import measure_conditions
from reporter.explain.conditions.condition import Condition
from reporter.explain.conditions.measurements import Measurements, Pixels
from reporter.explain.conditions.slices import Slices, slice_recall
from reporter.explain.conditions.surroundings import sizes_of, surroundings_of
from reporter.explain.error_patterns.lookalikes import MOST_CROPS, Lookalikes, group_lookalikes
from reporter.explain.errors import BACKGROUND_IOU, Errors, ErrorType, type_errors
from reporter.explain.finding import Finding
from reporter.explain.findings.catalogue import find_all
from reporter.explain.findings.evidence import Evidence
from reporter.explain.findings.threshold import at_best_threshold
from reporter.explain.frame_order import FrameOrder, frame_order_of, tracks_of
from reporter.explain.gains import ap_gains
from reporter.explain.joints import Joints, type_joints
from reporter.explain.loss.breakdown import Loss, break_down
from reporter.explain.loss.scores import scores_of
from reporter.explain.overview import findings_note, hard_images, pattern_images, with_varied_examples
from reporter.explain.subsets import Subset, find_subsets, subset_warnings
from reporter.explain.suspects import Suspects, suspect_labels
from reporter.explain.threshold_advice import ThresholdAdvice, advise_thresholds
from reporter.explain.timeline import Timeline, timeline_of
from reporter.measure.calibration import Calibration, calibration_of
from reporter.measure.evaluation import Evaluation, evaluate_dataset
from reporter.measure.uncertainty import Uncertainty, uncertainty_of
from reporter.numerals import counted
from reporter.read.embeddings import embedding_warnings, read_embeddings
from reporter.workers import Workers

if TYPE_CHECKING:
    from reporter.pictures.drawing import Drawing
    from reporter.pictures.features import Features


@dataclass(frozen=True)
class Analysis:
    evaluation: Evaluation
    errors: Errors
    ap_gains: Floats
    """Per `ErrorType`."""
    conditions: Sequence[Condition]
    slices: Sequence[Slices]
    subsets: Sequence[Subset]
    embeddings: Floats | None
    """A row per image."""
    findings: Sequence[Finding]
    """By share of the loss, but a badly chosen confidence threshold before all."""
    best: Evaluation
    best_errors: Errors
    """At the best confidence threshold, where the findings were sought and their sentences count."""
    findings_note: str
    """Why there is no finding, or what could not be looked at. Often empty."""
    threshold_advice: ThresholdAdvice | None
    calibration: Calibration | None
    suspects: Suspects
    hard_images: Ints
    """Every image with an error, hardest first."""
    lookalikes: Sequence[Lookalikes]
    """Groups of false alarms on background, largest first."""
    timeline: Timeline | None
    joints: Joints | None
    """For poses."""
    uncertainty: Uncertainty
    audit: Audit | None
    """None when it is turned off."""
    has_picture: Bools
    """Per image: whether it could be read."""
    warnings: Sequence[str]
    """The evaluation's, and those about the pictures."""

    @property
    def saw_pictures(self) -> bool:
        return bool(self.has_picture.any())

    @cached_property
    def clusters(self) -> Sequence[Cluster]:
        return cluster_images(self.evaluation, self.errors, self.conditions)

    @cached_property
    def losses(self) -> Sequence[Loss]:
        return break_down(scores_of(self.evaluation), self.findings)

    @cached_property
    def patterns(self) -> Mapping[str, Ints]:
        """Per folder under patterns/, the images that show it, clearest first."""
        return pattern_images(self.evaluation.dataset, self.findings)


@dataclass(frozen=True)
class _Labels:
    """What the labels alone show."""

    frame_order: FrameOrder | None
    track: Ints | None
    """Per object of a video."""
    measured: Measurements
    conditions: list[Condition] | None
    """None if they wait for the pictures."""


@dataclass(frozen=True)
class _Failures:
    """The errors at the configured thresholds. The rest are at the best one."""

    errors: Errors
    best: Evaluation
    best_errors: Errors
    alarms: Alarms

    @property
    def rows_to_crop(self) -> Ints:
        is_background = self.errors.type[self.alarms.rows] == ErrorType.BACKGROUND
        return self.alarms.by_confidence(is_background)[:MOST_CROPS]


@dataclass(frozen=True)
class _Pictures:
    """What the pictures add."""

    read: Bools
    pixels: Pixels | None = None
    lookalikes: Sequence[Lookalikes] = ()
    warnings: Sequence[str] = ()
    features: "Features | None" = None


@dataclass(frozen=True)
class _Measures:
    """All that the search for findings need not wait for."""

    ap_gains: Floats
    slices: list[Slices]
    threshold_advice: ThresholdAdvice | None
    calibration: Calibration | None
    uncertainty: Uncertainty


def analyse(
    dataset: Dataset,
    settings: Settings,
    workers: Workers,
    features: "Features | None" = None,
    earlier: Analysis | None = None,
    drawing: "Callable[[Evaluation], Drawing | None] | None" = None,
) -> Analysis:
    """Several runs on one set have their `features` measured together, and reuse the `earlier` one's work.

    `drawing` tells what to draw while the pictures are open.
    """
    evaluation, labels = workers.both(
        lambda: _evaluate(dataset, settings, workers), lambda: _read_labels(dataset, workers)
    )
    failures, suspects = workers.both(
        lambda: _find_failures(evaluation, labels.frame_order, workers), lambda: suspect_labels(evaluation)
    )

    to_draw = drawing(evaluation) if drawing else None
    pictures = _look_at_pictures(dataset, failures.rows_to_crop, features, workers, to_draw)
    audit = _audit(evaluation, pictures, settings, earlier, workers)
    pictures = replace(pictures, features=None)  # frees the thumbnails
    if audit and audit.duplicates:
        dataset = replace(dataset, images=replace(dataset.images, duplicate_group=audit.duplicates.group))
        evaluation = replace(evaluation, dataset=dataset)
        failures = replace(failures, best=replace(failures.best, dataset=dataset))

    conditions = labels.conditions or measure_conditions(replace(labels.measured, pixels=pictures.pixels))
    embeddings = _embeddings(dataset, settings.data.embeddings, earlier, workers)
    subsets = find_subsets(settings.subsets, dataset, conditions)
    run = _evidence(failures, labels, conditions, embeddings, pictures, audit)
    findings, measures = workers.both(
        lambda: find_all(run, evaluation),
        lambda: _measure(evaluation, failures.errors, labels, conditions, audit, settings),
    )

    saw_pictures = pictures.pixels is not None
    return Analysis(
        evaluation=evaluation,
        errors=failures.errors,
        ap_gains=measures.ap_gains,
        conditions=conditions,
        slices=measures.slices,
        subsets=subsets,
        embeddings=embeddings,
        findings=[with_varied_examples(finding, dataset) for finding in findings],
        best=failures.best,
        best_errors=failures.best_errors,
        findings_note=findings_note(
            failures.best, failures.best_errors, findings, labels.track, saw_pictures
        ),
        threshold_advice=measures.threshold_advice,
        calibration=measures.calibration,
        suspects=suspects,
        hard_images=hard_images(evaluation),
        lookalikes=pictures.lookalikes,
        timeline=_timeline(evaluation, run, findings),
        joints=type_joints(evaluation, workers),
        uncertainty=measures.uncertainty,
        audit=audit,
        has_picture=pictures.read,
        warnings=[
            *evaluation.warnings,
            *pictures.warnings,
            *(() if embeddings is None else embedding_warnings(embeddings, dataset.images)),
            *subset_warnings(subsets),
            *_font_warnings(dataset, settings),
        ],
    )


def false_alarm_crops(dataset: Dataset, settings: Settings, workers: Workers) -> Instances:
    """The predictions whose pixels `analyse` looks at."""
    failures = _find_failures(_evaluate(dataset, settings, workers), frame_order_of(dataset.images), workers)
    return dataset.predictions.take(failures.rows_to_crop)


def _evaluate(dataset: Dataset, settings: Settings, workers: Workers) -> Evaluation:
    return evaluate_dataset(dataset, settings.matching, workers, overlap_floor=BACKGROUND_IOU)


def _read_labels(dataset: Dataset, workers: Workers) -> _Labels:
    frame_order, sizes = frame_order_of(dataset.images), sizes_of(dataset)
    track = tracks_of(dataset.objects, frame_order, workers) if frame_order and frame_order.is_video else None
    # The matching has the other threads.
    measured = Measurements(dataset, sizes, surroundings_of(dataset, sizes, Workers(threads=1)))
    conditions = measure_conditions(measured) if dataset.images.root is None else None
    return _Labels(frame_order, track, measured, conditions)


def _find_failures(evaluation: Evaluation, frame_order: FrameOrder | None, workers: Workers) -> _Failures:
    errors, best = type_errors(evaluation), at_best_threshold(evaluation)
    best_errors = errors if best is evaluation else type_errors(best, errors)
    return _Failures(errors, best, best_errors, alarms_of(best, frame_order, workers))


def _look_at_pictures(
    dataset: Dataset, rows: Ints, features: "Features | None", workers: Workers, drawing: "Drawing | None"
) -> _Pictures:
    if dataset.images.root is None:
        return _Pictures(np.zeros(len(dataset.images), bool))
    from reporter.pictures.features import measure_pictures  # brings OpenCV

    features = features or measure_pictures(
        dataset.images, [dataset.objects, dataset.predictions.take(rows)], workers, drawing
    )
    (objects, crops), unread = features.boxes, np.count_nonzero(~features.read)
    warning = (
        f"{counted(unread, 'image')} of {len(dataset.images):,} could not be read. Their "
        f"{dataset.objects.shapes.plural} count, but are left out of what is said about direction, "
        "brightness and blur."
    )
    pixels = Pixels(features.images, objects, features.quality) if features.read.any() else None
    lookalikes = group_lookalikes(rows, crops, objects)
    return _Pictures(features.read, pixels, lookalikes, [warning] if unread else [], features)


def _audit(
    evaluation: Evaluation,
    pictures: _Pictures,
    settings: Settings,
    earlier: Analysis | None,
    workers: Workers,
) -> Audit | None:
    if not settings.audit:
        return None
    return audit_of(evaluation, pictures.features, settings.data, workers, earlier.audit if earlier else None)


def _embeddings(
    dataset: Dataset, source: str | None, earlier: Analysis | None, workers: Workers
) -> Floats | None:
    if earlier and earlier.evaluation.dataset.images.names == dataset.images.names:
        return earlier.embeddings
    return read_embeddings(source, dataset.images, workers) if source else None


def _evidence(
    failures: _Failures,
    labels: _Labels,
    conditions: Sequence[Condition],
    embeddings: Floats | None,
    pictures: _Pictures,
    audit: Audit | None,
) -> Evidence:
    best, frame_order = failures.best, labels.frame_order
    return Evidence(
        best,
        failures.best_errors,
        failures.alarms,
        miss_search=miss_search(best, conditions, frame_order, _groupings(best.dataset, labels), embeddings),
        alarm_search=alarm_search(best, conditions, frame_order, failures.alarms, embeddings),
        frame_order=frame_order,
        lookalikes=pictures.lookalikes,
        duplicates=audit.duplicates if audit else None,
        splits=audit.splits if audit else None,
    )


def _groupings(dataset: Dataset, labels: _Labels) -> list[Ints]:
    """Each numbers the objects that may fail together: by image, with its duplicates, and by track."""
    unit = evidence_units(dataset.images)[dataset.objects.image]
    return [unit] if labels.track is None else [unit, labels.track]


def _measure(
    evaluation: Evaluation,
    errors: Errors,
    labels: _Labels,
    conditions: Sequence[Condition],
    audit: Audit | None,
    settings: Settings,
) -> _Measures:
    if audit:
        _ = audit.items  # every summary needs them, and here a core is free
    return _Measures(
        ap_gains(evaluation, errors),
        slice_recall(evaluation, conditions, _groupings(evaluation.dataset, labels)),
        advise_thresholds(evaluation, settings.targets),
        calibration_of(evaluation),
        uncertainty_of(evaluation),
    )


def _timeline(evaluation: Evaluation, run: Evidence, findings: Sequence[Finding]) -> Timeline | None:
    """For a video, or for numbered images whose order proved to matter."""
    order = run.frame_order
    if order and (order.is_video or any(finding.kind == "temporal" for finding in findings)):
        return timeline_of(evaluation, order, run.miss_search, run.alarm_search)
    return None


def _font_warnings(dataset: Dataset, settings: Settings) -> list[str]:
    if dataset.images.root is None or settings.overlays == "none" or not settings.report.pictures:
        return []
    from reporter.pictures.lettering import font_warnings

    return font_warnings(dataset.classes)
