"""The whole diagnosis of one run. Writers read this and compute nothing."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from reporter.arrays import Floats, Ints
from reporter.audit.audit import Audit, audit_of
from reporter.config.settings import Settings
from reporter.data.dataset import Dataset, Instances
from reporter.explain.alarms import Alarms, alarms_of
from reporter.explain.causes.misses_and_alarms import alarm_search, miss_search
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
    from reporter.pictures.features import Drawing, Features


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
    saw_pictures: bool
    warnings: Sequence[str]
    """The evaluation's, and those about the pictures."""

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
class _FromPictures:
    """What the pictures add."""

    pixels: Pixels | None = None
    lookalikes: Sequence[Lookalikes] = ()
    warnings: list[str] = field(default_factory=list)
    features: "Features | None" = None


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
    frame_order = frame_order_of(dataset.images)
    (evaluation, errors), (measured, conditions, track) = workers.both(
        lambda: _find_errors(dataset, settings, workers), lambda: _read_labels(dataset, frame_order, workers)
    )
    groupings = [dataset.objects.image] if track is None else [dataset.objects.image, track]
    best = at_best_threshold(evaluation)
    best_errors = errors if best is evaluation else type_errors(best, errors)
    alarms = alarms_of(best, frame_order, workers)
    threshold_advice = advise_thresholds(evaluation, settings.targets)
    pictures = _look_at_pictures(
        dataset, _rows_to_crop(errors, alarms), features, workers, drawing(evaluation) if drawing else None
    )
    saw_pictures = pictures.pixels is not None
    audit = None
    if settings.audit:
        earlier_audit = earlier.audit if earlier else None
        audit = audit_of(evaluation, pictures.features, settings.data, workers, earlier_audit)
    pictures = replace(pictures, features=None)  # frees the thumbnails
    if audit and audit.duplicates:
        dataset = replace(dataset, images=replace(dataset.images, duplicate_group=audit.duplicates.group))
        evaluation, best = replace(evaluation, dataset=dataset), replace(best, dataset=dataset)
        groupings[0] = audit.duplicates.group[dataset.objects.image]
    if conditions is None:
        conditions = measure_conditions(replace(measured, pixels=pictures.pixels))
    embeddings = _embeddings(dataset, settings.data.embeddings, earlier, workers)
    subsets = find_subsets(settings.subsets, dataset, conditions)

    def search() -> tuple[list[Finding], Timeline | None]:
        run = Evidence(
            best,
            best_errors,
            alarms,
            miss_search=miss_search(best, conditions, frame_order, groupings, embeddings),
            alarm_search=alarm_search(best, conditions, frame_order, alarms, embeddings),
            frame_order=frame_order,
            lookalikes=pictures.lookalikes,
            duplicates=audit.duplicates if audit else None,
            splits=audit.splits if audit else None,
        )
        found = find_all(run, evaluation)
        if frame_order and (frame_order.is_video or any(finding.kind == "temporal" for finding in found)):
            return found, timeline_of(evaluation, frame_order, run.miss_search, run.alarm_search)
        return found, None

    def measure() -> tuple[Floats, list[Slices], Suspects, Calibration | None, Uncertainty]:
        """All that the search need not wait for."""
        if audit:
            _ = audit.items  # every summary needs them, and here a core is free
        gains, slices = ap_gains(evaluation, errors), slice_recall(evaluation, conditions, groupings)
        return (
            gains,
            slices,
            suspect_labels(evaluation),
            calibration_of(evaluation),
            uncertainty_of(evaluation),
        )

    (findings, timeline), (gains, slices, suspects, calibration, uncertainty) = workers.both(search, measure)
    return Analysis(
        evaluation=evaluation,
        errors=errors,
        ap_gains=gains,
        conditions=conditions,
        slices=slices,
        subsets=subsets,
        embeddings=embeddings,
        findings=[with_varied_examples(finding, dataset) for finding in findings],
        best=best,
        best_errors=best_errors,
        findings_note=findings_note(best, best_errors, findings, track, saw_pictures),
        threshold_advice=threshold_advice,
        calibration=calibration,
        suspects=suspects,
        hard_images=hard_images(evaluation),
        lookalikes=pictures.lookalikes,
        timeline=timeline,
        joints=type_joints(evaluation, workers),
        uncertainty=uncertainty,
        audit=audit,
        saw_pictures=saw_pictures,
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
    evaluation, errors = _find_errors(dataset, settings, workers)
    alarms = alarms_of(at_best_threshold(evaluation), frame_order_of(dataset.images), workers)
    return dataset.predictions.take(_rows_to_crop(errors, alarms))


def _find_errors(dataset: Dataset, settings: Settings, workers: Workers) -> tuple[Evaluation, Errors]:
    evaluation = evaluate_dataset(dataset, settings.matching, workers, BACKGROUND_IOU)
    return evaluation, type_errors(evaluation)


def _read_labels(
    dataset: Dataset, frame_order: FrameOrder | None, workers: Workers
) -> tuple[Measurements, list[Condition] | None, Ints | None]:
    """What the labels alone show, the conditions unless they wait for pictures, and each object's track."""
    track = tracks_of(dataset.objects, frame_order, workers) if frame_order and frame_order.is_video else None
    sizes = sizes_of(dataset)
    # The matching has the other threads.
    measured = Measurements(dataset, sizes, surroundings_of(dataset, sizes, Workers(threads=1)))
    return measured, measure_conditions(measured) if dataset.images.root is None else None, track


def _embeddings(
    dataset: Dataset, source: str | None, earlier: Analysis | None, workers: Workers
) -> Floats | None:
    if earlier and earlier.evaluation.dataset.images.names == dataset.images.names:
        return earlier.embeddings
    return read_embeddings(source, dataset.images, workers) if source else None


def _rows_to_crop(errors: Errors, alarms: Alarms) -> Ints:
    return alarms.by_confidence(errors.type[alarms.rows] == ErrorType.BACKGROUND)[:MOST_CROPS]


def _look_at_pictures(
    dataset: Dataset, rows: Ints, features: "Features | None", workers: Workers, drawing: "Drawing | None"
) -> _FromPictures:
    if dataset.images.root is None:
        return _FromPictures()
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
    return _FromPictures(
        pixels, group_lookalikes(rows, crops, objects), [warning] if unread else [], features
    )


def _font_warnings(dataset: Dataset, settings: Settings) -> list[str]:
    if dataset.images.root is None or settings.overlays == "none" or not settings.report.pictures:
        return []
    from reporter.pictures.lettering import font_warnings

    return font_warnings(dataset.classes)
