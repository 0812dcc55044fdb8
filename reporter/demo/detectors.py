"""Simulated detectors. Each looks at a scene's true boxes and makes its own kinds of error."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from reporter.arrays import Floats
from reporter.demo.boats import CLASSES, MOTORBOAT, TRAWLER
from reporter.demo.scenes import SIZE, Scene

Detection = tuple[int, Floats, float]
"""A class, corners as fractions of the photo, and a confidence."""

_SMALL_SIDE = 32


@dataclass(frozen=True)
class Detector:
    name: str
    weaknesses: str = ""
    saw_leaks: bool = False
    """Whether it was trained on the copies of validation photos."""
    jitter: float = 0.015
    """The typical error of a box's edge, as a share of its side."""
    misses_small: float = 0
    """This and the rest are chances, for each object or rock that they apply to."""
    misses_dark: float = 0
    calls_trawler_motorboat: float = 0
    fires_on_rock: float = 0

    def detect(self, scene: Scene, rng: np.random.Generator) -> Iterator[Detection]:
        for label, corners in zip(scene.labels.tolist(), scene.corners, strict=True):
            yield from self._on_object(label, corners, scene.darkness, rng)
        for corners in scene.rocks:
            if rng.random() < self.fires_on_rock:
                yield MOTORBOAT, _jittered(corners, 0.04, rng), rng.beta(6, 5)
        for _ in range(rng.poisson(5)):
            corner = rng.uniform(0, 0.88, 2)
            background_box = np.concatenate([corner, corner + rng.uniform(0.04, 0.12, 2)])
            yield int(rng.integers(len(CLASSES))), background_box, 0.01 + 0.9 * rng.beta(1, 14)

    def _on_object(
        self, label: int, corners: Floats, darkness: float, rng: np.random.Generator
    ) -> Iterator[Detection]:
        small = np.prod((corners[2:] - corners[:2]) * SIZE) < _SMALL_SIDE**2
        recall = 0.98 * (1 - self.misses_small * small) * (1 - self.misses_dark * (darkness > 0.5))
        box, confidence = _jittered(corners, self.jitter, rng), rng.beta(8, 2)
        if rng.random() > recall:
            if rng.random() < 0.5:
                yield label, box, rng.uniform(0.03, 0.24)
        elif label == TRAWLER and rng.random() < self.calls_trawler_motorboat:
            yield MOTORBOAT, box, 0.8 * confidence
        else:
            yield label, box, confidence


def _jittered(corners: Floats, jitter: float, rng: np.random.Generator) -> Floats:
    sides = np.tile(corners[2:] - corners[:2], 2)
    jittered: Floats = (corners + sides * rng.normal(0, jitter, 4).clip(-0.2, 0.2)).clip(0, 1)
    return jittered


BY_HEART = Detector("any detector, on a photo that it was trained on")
BASELINE = Detector(
    "baseline",
    "misses small objects, and takes trawlers for motorboats",
    saw_leaks=True,
    jitter=0.04,
    misses_small=0.6,
    calls_trawler_motorboat=0.3,
)
CANDIDATE = Detector(
    "candidate",
    "is better by day, but misses much at dusk and takes rocks for motorboats",
    saw_leaks=True,
    jitter=0.03,
    misses_dark=0.6,
    fires_on_rock=0.7,
)
# A new training without the leaks, which learns to see at dusk and then levels off.
CHECKPOINTS = (
    Detector("epoch20", jitter=0.045, misses_small=0.3, misses_dark=0.4),
    Detector("epoch40", jitter=0.033, misses_dark=0.15),
    Detector("epoch60", jitter=0.03),
    Detector("epoch80", jitter=0.0303),
)
