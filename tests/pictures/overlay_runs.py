"""Writes the overlays of a hand-built data set."""

from dataclasses import replace
from types import SimpleNamespace

import cv2
import numpy as np

from reporter.config.settings import Settings
from reporter.measure.evaluation import evaluate_dataset
from reporter.report.results import Report
from reporter.workers import Workers


def with_photos(dataset, root):
    rng = np.random.default_rng(0)
    for name, (width, height) in zip(dataset.images.names, dataset.images.size.astype(int), strict=True):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        photo = np.full((height, width, 3), rng.integers(80, 120), np.uint8)
        (root / name).write_bytes(cv2.imencode(".png", photo)[1].tobytes())
    return replace(dataset, images=replace(dataset.images, root=root))


def report_of(dataset, patterns=None, **settings):
    settings = Settings(**settings)
    evaluation = evaluate_dataset(dataset, settings.matching, Workers())
    patterns = {kind: np.array(images) for kind, images in (patterns or {}).items()}
    return Report("run", settings, SimpleNamespace(evaluation=evaluation, patterns=patterns), {})
