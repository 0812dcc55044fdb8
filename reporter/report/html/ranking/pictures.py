"""The pictures of a ranking: the same images from the first runs, and the errors that all runs make."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from string import ascii_lowercase
from typing import Any

import numpy as np

from reporter.arrays import Floats, Ints
from reporter.comparison.evaluated_run import evaluate_run
from reporter.comparison.ranking.result import RankingResult
from reporter.data.dataset import Instances
from reporter.report.html.box_table import InstanceKind, RunBoxes
from reporter.report.html.embedded_images import EmbeddedImage, canvases_of, embed_images
from reporter.report.html.image_views import Crop, ImageView, build_views, view_data
from reporter.workers import Workers

_RUNS, _IMAGES, _CROPS = 6, 6, 16
_PICTURE_BYTES, _BOXES_PER_RUN = 4_500_000, 5_000


@dataclass(frozen=True)
class Pictures:
    embedded_images: Sequence[EmbeddedImage]
    view_data: Mapping[str, Any]
    across_runs: Sequence[Sequence[tuple[str, ImageView]]]
    """Per image: each shown run's name and view, best first."""
    missed: Sequence[Crop]
    false_alarms: Sequence[Crop]


def gather_pictures(ranking: RankingResult, workers: Workers) -> Pictures:
    shown = [each for each in ranking.standings if not each.identical_to][:_RUNS]
    dataset, shared = ranking.leader.evaluation.dataset, ranking.shared_errors
    errors = np.array([each.errors_by_image for each in shown])
    # Over the root of their number, or the most crowded images would always win.
    disagreement = errors.std(axis=0) / np.sqrt(errors.mean(axis=0) + 1)
    images = np.argsort(-disagreement, kind="stable")[: min(_IMAGES, np.count_nonzero(disagreement))].tolist()
    missed = _one_per_image(dataset.objects, shared.missed)
    alarms = _one_per_image(dataset.predictions, shared.false_alarms)

    details: dict[int, Floats] = {image: np.empty((0, 4)) for image in images}
    for instances in (dataset.objects.take(missed), dataset.predictions.take(alarms)):
        for image, xywh in zip(instances.image.tolist(), instances.xywh, strict=True):
            details[image] = np.vstack([details.get(image, np.empty((0, 4))), xywh])
    embedded = embed_images(dataset, details, _PICTURE_BYTES, workers)

    canvases = canvases_of(dataset, embedded.values())
    views, runs = [], {}
    for place, standing in enumerate(shown):
        run = evaluate_run(standing.run.dataset, standing.run.matching, workers) if place else ranking.leader
        runs[standing.name] = RunBoxes(run.evaluation, run.errors, canvases, ascii_lowercase[place])
        views.append(
            build_views(
                runs[standing.name],
                {image: embedded[image] for image in images} if place else embedded,
                objects=missed,
                predictions=alarms[: 0 if place else None],
                most_boxes=_BOXES_PER_RUN,
            )
        )

    def crops(kind: InstanceKind, instances: Instances, rows: Ints) -> list[Crop]:
        return list(
            filter(None, (views[0][int(instances.image[row])].crop(kind, row) for row in rows.tolist()))
        )

    return Pictures(
        list(embedded.values()),
        view_data([view for each in views for view in each.values()], runs, has_photos=False),
        [[(run.name, each[image]) for run, each in zip(shown, views, strict=True)] for image in images],
        crops("object", dataset.objects, missed),
        crops("prediction", dataset.predictions, alarms),
    )


def _one_per_image(instances: Instances, rows: Ints) -> Ints:
    _, first = np.unique(instances.image[rows], return_index=True)
    return rows[np.sort(first)[:_CROPS]]
