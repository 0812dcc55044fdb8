"""Writes overlays/, patterns/ and showcase/: the chosen images with what became of their boxes."""

import heapq
import json
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from reporter.config.settings import Settings
from reporter.data.dataset import Dataset, Images
from reporter.measure.evaluation import Evaluation
from reporter.pictures.drawing import Drawing
from reporter.pictures.encode import Picture, jpeg
from reporter.pictures.overlay import Marks, draw_overlay
from reporter.pictures.source import map_pictures
from reporter.report.overlays.marks import marks_by_image
from reporter.report.overlays.paths import name_digest, overlay_paths
from reporter.report.overlays.showcase import SHOWCASE_INDEX
from reporter.report.results import Report
from reporter.workers import Workers

_SHOWCASE_IMAGES = 16
_MOST_IN_FULL_COLOUR = 1000  # it takes half as long again to encode, which only a large set notices


def early_overlays(settings: Settings, folder: Path, evaluation: Evaluation) -> Drawing | None:
    """The overlays that wait for no finding, and so can be drawn while the pictures are measured."""
    return _drawing(settings, folder, evaluation, _chosen(evaluation, settings.overlays, shown=()))


def sample_overlays(report: Report, folder: Path, shown: Iterable[int]) -> Drawing | None:
    """The overlays that follow the report's sample, and so can be drawn while its pictures are embedded."""
    chosen = set(map(int, shown)) if report.settings.overlays == "worst" else set()
    return _drawing(report.settings, folder, report.analysis.evaluation, chosen)


def write_overlays(report: Report, shown: Iterable[int], folder: Path, workers: Workers) -> dict[int, str]:
    """Returns the path of each image in overlays/, from `folder`. `shown` are those that the report shows."""
    evaluation, images = report.analysis.evaluation, report.analysis.evaluation.dataset.images
    if not _draws(report.settings, images):
        return {}
    chosen = _chosen(evaluation, report.settings.overlays, shown)
    subfolders = _subfolders(report, chosen)
    paths = overlay_paths(images.names, subfolders)
    first = {image: folder / subfolders[image][0] / paths[image] for image in sorted(subfolders)}
    written = {image for image, path in first.items() if path.exists()}  # while it was open for other work

    left = [image for image in first if image not in written]
    marks_of = marks_by_image(evaluation, left)
    tasks = ((image, marks_of(image)) for image in left)
    for image, content in map_pictures(
        images, tasks, _drawer(len(chosen)), workers, "Drawing", total=len(left)
    ):
        if content is not None:
            _write(first[image], content)
            written.add(image)
    for image in written:
        for subfolder in subfolders[image][1:]:
            _link(folder / subfolder / paths[image], first[image])

    def files_in(subfolder: str) -> dict[int, str]:
        held = (image for image in sorted(written) if subfolder in subfolders[image])
        return {image: f"{subfolder}/{paths[image]}" for image in held}

    if showcase := files_in("showcase"):
        index = {images.names[image]: path for image, path in showcase.items()}
        (folder / SHOWCASE_INDEX).write_text(json.dumps(index, indent=2), encoding="ascii", newline="\n")
    return files_in("overlays")


def _drawing(settings: Settings, folder: Path, evaluation: Evaluation, chosen: set[int]) -> Drawing | None:
    images = evaluation.dataset.images
    if not _draws(settings, images) or not chosen:
        return None
    paths = overlay_paths(images.names, chosen)

    def keep(image: int, content: bytes) -> None:
        _write(folder / "overlays" / paths[image], content)

    return Drawing(_drawer(len(chosen)), marks_by_image(evaluation, sorted(chosen)), keep)


def _draws(settings: Settings, images: Images) -> bool:
    return settings.overlays != "none" and settings.report.pictures and images.root is not None


def _subfolders(report: Report, chosen: set[int]) -> dict[int, list[str]]:
    """For each image to draw, the folders that hold it."""
    evaluation, mode = report.analysis.evaluation, report.settings.overlays
    most = report.settings.report.worst_images if mode == "worst" else None
    patterns = {f"patterns/{kind}": rows[:most].tolist() for kind, rows in report.analysis.patterns.items()}
    members = {
        "overlays": chosen.union(*patterns.values()),
        **patterns,
        "showcase": _showcase(evaluation.dataset),
    }
    subfolders = defaultdict(list)
    for subfolder, images in members.items():
        for image in set(images):
            subfolders[image].append(subfolder)
    return subfolders


def _chosen(evaluation: Evaluation, mode: str, shown: Iterable[int]) -> set[int]:
    if mode == "all":
        return set(range(len(evaluation.dataset.images)))
    if mode == "errors":
        counts = evaluation.outcomes.by_image
        return set(np.flatnonzero(counts.fp + counts.fn).tolist())
    return set(map(int, shown))


def _showcase(dataset: Dataset) -> list[int]:
    """A sample of the labelled images, by their names alone: the same for every run, and as the set grows."""
    labelled, names = np.unique(dataset.objects.image).tolist(), dataset.images.names
    return heapq.nsmallest(_SHOWCASE_IMAGES, labelled, key=lambda image: name_digest(names[image]))


def _drawer(count: int) -> Callable[[Picture, Any], bytes]:
    return partial(_overlay, full_colour=count <= _MOST_IN_FULL_COLOUR)


def _overlay(picture: Picture, marks: Marks, full_colour: bool) -> bytes:
    draw_overlay(picture, marks)
    return jpeg(picture, full_colour=full_colour)


def _write(path: Path, content: bytes) -> None:
    if not path.parent.is_dir():
        path.parent.mkdir(parents=True)
    path.write_bytes(content)


def _link(path: Path, original: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        path.hardlink_to(original)
    except OSError:  # not every file system has hard links
        path.write_bytes(original.read_bytes())
