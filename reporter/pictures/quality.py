"""A whole picture's technical quality: contrast, noise, colour cast, clipping and compression."""

from dataclasses import dataclass, fields

import cv2
import numpy as np

from reporter.arrays import Floats
from reporter.pictures.encode import Picture

_JPEG_BLOCK = 8
_WHITE = 250
_SAMPLED_SIDE = 64
_SAMPLED_ROWS = 48
_FAINTEST_STEP = 2
"""In grey levels. A dark or hazy JPEG of high quality has blocks too, but by steps that nobody sees."""
# Cancels planes and straight edges, and leaves six times the deviation of white noise (Immerkaer, 1996).
_SECOND_DIFFERENCE, _NOISE_GAIN = np.array([1.0, -2.0, 1.0]), 6
_QUARTILE_OF_NOISE = 0.3186  # of the absolute value of a standard normal variable


@dataclass(frozen=True)
class Quality:
    """An entry per image. NaN where there is no picture, or too little of it to tell."""

    contrast: Floats
    """The range of grey levels, without the darkest and the lightest 1% of pixels."""
    noise: Floats
    """The deviation of the grey levels in the flattest parts, at the size that was measured."""
    clipped: Floats
    """The share of pixels that are white."""
    blockiness: Floats
    """How many times larger the steps of grey are between JPEG's blocks than within them."""
    warmth: Floats
    """Mean red less mean blue, over their sum: from -1, blue, to 1, red."""
    greenness: Floats
    """Likewise green against red and blue: from -1, purple, to 1, green."""


QUALITY_COLUMNS = len(fields(Quality))


def measure_quality(colour: Picture, grey: Picture, reduced: Picture, full_width: float) -> Floats:
    """In the order of `Quality`. `colour` and `grey` are as decoded; `reduced` has the working size."""
    step = max(1, max(grey.shape) // _SAMPLED_SIDE)
    below = np.bincount(grey[::step, ::step].ravel(), minlength=256).cumsum()
    darkest, lightest = np.searchsorted(below, (0.01 * below[-1], 0.99 * below[-1]))
    clipped = 1 - below[_WHITE - 1] / below[-1]
    # One grey level is added, so that a black picture has no cast.
    blue, green, red = (mean + 1 for mean in cv2.mean(colour[::step])[:3])
    warmth, greenness = (red - blue) / (red + blue), (2 * green - red - blue) / (2 * green + red + blue)
    block = round(_JPEG_BLOCK * grey.shape[1] / full_width)
    return np.array(
        [lightest - darkest, _noise(reduced), clipped, _blockiness(grey, block), warmth, greenness]
    )


def _noise(grey: Picture) -> float:
    """Texture raises most of the responses, but hardly their lower quartile."""
    response = cv2.sepFilter2D(grey, cv2.CV_16S, _SECOND_DIFFERENCE, _SECOND_DIFFERENCE)
    step = max(1, max(grey.shape) // _SAMPLED_SIDE)
    below = np.bincount(np.abs(response[::step, ::step]).ravel()).cumsum()
    return float(np.searchsorted(below, below[-1] / 4)) / _QUARTILE_OF_NOISE / _NOISE_GAIN


def _blockiness(grey: Picture, block: int) -> float:
    """`block` is a JPEG block's width in these pixels. A picture decoded at an eighth shows none."""
    blocks = (grey.shape[1] - 1) // max(block, 1)
    if block < 2 or blocks < _JPEG_BLOCK:
        return np.nan
    rows = grey[:: max(1, len(grey) // _SAMPLED_ROWS), : blocks * block + 1]
    # Capped, so that a few real edges do not outweigh the many faint ones between blocks.
    steps = np.minimum(cv2.absdiff(rows[:, 1:], rows[:, :-1]), 16)
    by_place = steps.sum(axis=0).reshape(blocks, block).sum(axis=0) / (len(rows) * blocks)
    return float(by_place[-1] / max(by_place[:-1].mean(), _FAINTEST_STEP))
