"""Makes one data set of labels and predictions, whether they come from files or from memory."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from reporter.arrays import Ints, count_up, descending_order
from reporter.config.settings import DataSettings, MatchingSettings
from reporter.data.dataset import Coverage, Dataset, Images, Objects, Predictions
from reporter.errors import InputError, examples
from reporter.numerals import counted
from reporter.read.annotations import Annotations, ClassList, ImageList, Role
from reporter.read.class_names import names_from_setting
from reporter.read.frame_numbers import are_video_frames, frames_in_names
from reporter.read.image_names import without_suffix
from reporter.read.joining import checks
from reporter.read.joining.confidences import confidences, with_confidence_as_share
from reporter.read.joining.evidence import Sample
from reporter.read.joining.geometries import (
    finished_shapes,
    geometry_notes,
    require_geometry,
    shared_geometries,
)
from reporter.read.joining.image_sizes import with_all_sizes
from reporter.read.joining.left_out import missing_label_files, without_unknown_images
from reporter.read.joining.locate import with_pictures
from reporter.read.joining.metadata import read_metadata
from reporter.read.joining.only_classes import with_only_classes, with_only_objects_of
from reporter.read.joining.open_layouts import with_layouts_settled
from reporter.read.joining.pair_classes import ClassMap, pair_classes
from reporter.read.joining.pair_images import Paired, pair_images
from reporter.read.joining.pixel_origin import with_origin_settled
from reporter.read.joining.plausibility import check_plausible
from reporter.read.joining.run_doubts import doubts_in_boxes
from reporter.read.regions import excused_by_regions, for_every_class
from reporter.read.shapes.catalogue import READERS
from reporter.workers import Workers

_LVIS_CAP = 300


@dataclass(frozen=True)
class Joined(Dataset):
    """Also how the labels and the predictions spell each class, as ids or names, for `reporter check`."""

    in_labels: Mapping[str, str] = field(default_factory=dict)
    in_predictions: Mapping[str, str] = field(default_factory=dict)
    geometries: Sequence[str] = ()
    """Those besides the box that both could give, the likeliest first."""
    is_one_split: bool = False
    """True when the label file holds other splits too."""


def is_one_split(dataset: Dataset) -> bool:
    return isinstance(dataset, Joined) and dataset.is_one_split


def join(
    truth: Annotations,
    predicted: Annotations,
    data: DataSettings,
    workers: Workers,
    matching: MatchingSettings | None = None,
) -> Joined:
    """Of `data` it uses images, image_size, classes, prediction_classes and metadata."""
    return join_keeping_labels(truth, predicted, data, workers, matching or MatchingSettings())[0]


def join_keeping_labels(
    truth: Annotations,
    predicted: Annotations,
    data: DataSettings,
    workers: Workers,
    matching: MatchingSettings,
) -> tuple[Joined, Annotations]:
    """Also the labels in their files' order, with their images and classes named as in the data set."""
    geometry = matching.geometry
    require_geometry(truth, Role.TRUTH, geometry)
    require_geometry(predicted, Role.PREDICTIONS, geometry)
    if geometry in READERS:
        truth, predicted = READERS[geometry].paired(truth, predicted, matching)
    truth = checks.checked(truth, Role.TRUTH, matching.protocol)
    predicted = checks.checked(predicted, Role.PREDICTIONS, matching.protocol)

    # Which image is which, and how large.
    truth = with_pictures(truth, data.images, workers)
    if not len(truth.images):
        raise InputError(f"{truth.source}: the ground truth holds no image. Is this the right file or split?")
    pairing = pair_images(truth, predicted)
    paired = pairing.index
    predicted = _with_class_numbering(predicted, pairing)
    truth = with_all_sizes(pairing.truth, predicted, paired, data.image_size)

    # Whether the numbers were read rightly, and whether any images were left out.
    _refuse_mixed_units(truth, predicted, paired, data.images)
    truth, predicted = with_layouts_settled(truth, predicted, paired)
    sample = Sample.of(truth, predicted, paired, truth.images.sizes())
    predicted = predicted.doubting(*check_plausible(truth, predicted, pairing, sample))
    truth, predicted = with_origin_settled(truth, predicted, sample)
    predicted = without_unknown_images(with_confidence_as_share(predicted), paired, truth.images)
    truth = truth.doubting(*missing_label_files(truth, predicted, paired))

    # Which class is which.
    given = names_from_setting(data.classes)
    classes = pair_classes(truth, predicted, sample, given, names_from_setting(data.prediction_classes))

    predicted = replace(predicted, image=paired.take(predicted.image))
    judged = replace(truth, difficult=None) if data.count_difficult else truth
    dataset = _in_order(_assembled(judged, predicted, classes, given or {}, matching), truth.images)
    doubts = doubts_in_boxes(with_only_objects_of(dataset, data.only_classes))
    dataset = _with_lvis_cap(replace(dataset, doubts=[*dataset.doubts, *doubts]))
    if data.only_classes:
        dataset = with_only_classes(dataset, data.only_classes)
    if data.metadata is not None:
        dataset = with_metadata(dataset, data.metadata)
    named = replace(truth, classes=replace(truth.classes, names=classes.truth))
    return dataset, named.with_images(names=_unique(truth.images.names))


def _with_class_numbering(predicted: Annotations, images: Paired) -> Annotations:
    """Whoever did not know the annotation file's image ids did not know its category ids either."""
    if predicted.classes.numbering != "category id" or (images.by_id and not images.ids_are_stems):
        return predicted
    classes = replace(predicted.classes, numbering="likely category id" if images.by_id else "any")
    return replace(predicted, classes=classes)


def _with_lvis_cap(dataset: Joined) -> Joined:
    """LVIS scores an image's most confident predictions alone, whatever their class."""
    predictions = dataset.predictions
    if dataset.coverage is None or not predictions.has_confidence:
        return dataset
    counts = np.bincount(predictions.image)
    if counts.max(initial=0) <= _LVIS_CAP:
        return dataset
    by_confidence = descending_order(predictions.image, predictions.confidence)
    kept = predictions.take(np.sort(by_confidence[count_up(counts) < _LVIS_CAP]))
    warning = (
        f"By LVIS's rules only the {_LVIS_CAP} most confident predictions of an image count, which leaves "
        f"out {len(predictions) - len(kept):,} on {counted(int((counts > _LVIS_CAP).sum()), 'image')}."
    )
    return replace(dataset, predictions=kept, warnings=[*dataset.warnings, warning])


def _refuse_mixed_units(
    truth: Annotations, predicted: Annotations, paired: Ints, photos: Path | None
) -> None:
    unknown = np.isnan(truth.images.sizes()[:, 0])
    if truth.misfit or predicted.misfit or truth.fractional == predicted.fractional or not unknown.any():
        return
    images = np.intersect1d(truth.image, paired[predicted.image])
    if len(images := images[unknown[images]]):
        fractions, pixels = ("labels", "predictions") if truth.fractional else ("predictions", "labels")
        cure = "Set data.images, or data.image_size."
        if photos and truth.images.root is None:
            cure = f"data.images is {photos}, which holds none of them. Is it another split's?"
        raise InputError(
            f"{truth.source}: the {fractions} are fractions of the image and the {pixels} are pixels, but "
            f"the size of {counted(len(images), 'image')} is unknown, as the picture is missing or broken: "
            f"{examples(truth.images.names[n] for n in images)}. {cure}"
        )


def _assembled(
    truth: Annotations,
    predicted: Annotations,
    classes: ClassMap,
    given: Mapping[int, str],
    matching: MatchingSettings,
) -> Joined:
    geometry = matching.geometry
    listed = classes.truth if truth.classes.declared else [*given.values(), *classes.truth]
    names = list(dict.fromkeys([*listed, *classes.predicted.values()]))
    position = {name: index for index, name in enumerate(names)}
    truth_label = np.array([position[name] for name in classes.truth], np.int32)
    predicted_label = np.zeros(len(predicted.classes), np.int32)
    predicted_label[list(classes.predicted)] = [position[name] for name in classes.predicted.values()]

    images = _images(truth, predicted)
    shapes, predicted_shapes = finished_shapes(truth, predicted, images.size, geometry)
    area, area_warnings = checks.areas(truth, shapes)
    objects = Objects(
        image=truth.image.astype(np.int32, copy=False),
        label=truth_label[truth.label],
        shapes=shapes,
        area=np.where(images.fractional[truth.image], np.nan, area),
        crowd=np.zeros(len(truth), bool) if truth.crowd is None else truth.crowd,
        difficult=np.zeros(len(truth), bool) if truth.difficult is None else truth.difficult,
        track=truth.track,
    )
    predictions = Predictions(
        image=predicted.image.astype(np.int32, copy=False),
        label=predicted_label.take(predicted.label),
        shapes=predicted_shapes,
        confidence=confidences(predicted),
        has_confidence=predicted.confidence is not None or not len(predicted),
    )
    coverage = truth.coverage and Coverage(truth.coverage.image, truth_label[truth.coverage.label])
    notes = [f"The labels are {truth.format}; the predictions are {predicted.format}."]
    notes += geometry_notes(truth, predicted, geometry)
    if truth.region is not None and truth.region.any():
        labelled, regions = len(set(listed)), objects.take(np.flatnonzero(truth.region))
        objects = for_every_class(objects, truth.region, labelled)
        if (is_excused := excused_by_regions(predictions, regions, labelled, matching.iou)).any():
            predictions = predictions.take(np.flatnonzero(~is_excused))
            excused = counted(int(is_excused.sum()), "prediction")
            notes.append(f"Left out: {excused} in ignored regions, of classes that the labels lack.")
    if unsized := int(images.fractional.sum()):
        notes.append(
            f"The size of {counted(unsized, 'image')} is unknown, so their boxes are fractions and have no "
            "size range. Set data.images or data.image_size."
        )
    warnings = [*truth.warnings, *checks.label_warnings(truth, images.size), *area_warnings]
    warnings += [*classes.warnings, *predicted.warnings, *checks.prediction_warnings(predictions)]
    return Joined(
        images,
        names,
        objects,
        predictions,
        coverage,
        notes=[*notes, *truth.notes, *predicted.notes, *classes.notes],
        warnings=warnings,
        doubts=[*truth.doubts, *predicted.doubts, *classes.doubts],
        in_labels=_spellings(truth.classes, dict(enumerate(classes.truth))),
        in_predictions=_spellings(predicted.classes, classes.predicted),
        geometries=shared_geometries(truth, predicted),
        is_one_split=truth.is_one_split,
    )


def _spellings(classes: ClassList, names: Mapping[int, str]) -> dict[str, str]:
    """Per final name: the ids, or else the names, that the files use for it."""
    spelled: dict[str, list[str]] = {}
    for label, name in names.items():
        id, own_name = classes.ids[label], classes.names[label] or "any"
        spelled.setdefault(name, []).append(own_name if id is None else str(id))
    return {name: ", ".join(keys) for name, keys in spelled.items()}


def _images(truth: Annotations, predicted: Annotations) -> Images:
    size = truth.images.sizes()
    fractional = np.isnan(size[:, 0]) & (truth if len(truth) else predicted).fractional
    if truth.fractional != predicted.fractional and np.isnan(size).any():
        fractional[predicted.image] = np.isnan(size[predicted.image, 0]) & predicted.fractional
    listed = truth.images
    images = Images(_unique(listed.names), size, fractional, listed.root, listed.sequence, listed.frame)
    if not (listed.without_file and listed.file_each):
        return images
    return replace(images, has_label_file=~np.isin(np.arange(len(listed)), listed.without_file))


def _unique(names: Sequence[str]) -> Sequence[str]:
    unique: dict[str, None] = {}
    for number, name in enumerate(names, 1):
        while name in unique:
            name = f"{name} ({number})"
        unique[name] = None
    return list(unique)


def _in_order(dataset: Joined, listed: ImageList) -> Joined:
    """Puts the images in their final order, and the boxes in the order of their images."""
    images, objects = dataset.images, dataset.objects.grouped_by_image()
    numbering = frames_in_names(images.names) if images.frame is None else None
    if numbering is not None and are_video_frames(numbering, objects):
        images = replace(images, sequence=numbering.sequence, frame=numbering.number)
    else:
        images = replace(images, numbering=numbering)
    order = np.arange(len(images)) if listed.ordered else _name_order(images)
    predictions, coverage = dataset.predictions, dataset.coverage
    if (order[1:] < order[:-1]).any():
        images, new_index = images.take(order), np.argsort(order).astype(np.int32)
        objects = replace(objects, image=new_index[objects.image]).grouped_by_image()
        predictions = replace(predictions, image=new_index[predictions.image])
        coverage = coverage and replace(coverage, image=new_index[coverage.image])
    predictions = predictions.grouped_by_image()
    return replace(dataset, images=images, objects=objects, predictions=predictions, coverage=coverage)


def _name_order(images: Images) -> Ints:
    keys: list[tuple[str, int]]
    if images.sequence is None or images.frame is None:
        keys = [(without_suffix(name), 0) for name in images.names]
    else:
        keys = list(zip(images.sequence, images.frame.tolist(), strict=True))
    return np.array(sorted(range(len(keys)), key=keys.__getitem__))


def with_metadata(dataset: Joined, path: Path) -> Joined:
    images = dataset.images
    is_one_sequence = images.frame is not None and len(set(images.sequence or ())) == 1
    frames = [str(number) for number in np.asarray(images.frame)] if is_one_sequence else None
    metadata = read_metadata(path, images.names, frames)
    warnings = [*dataset.warnings, *metadata.warnings]
    return replace(dataset, images=replace(images, metadata=metadata.columns), warnings=warnings)
