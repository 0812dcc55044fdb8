"""A criterion is one way to match: an IoU threshold, a range of object sizes and a protocol.

Each is a bit of an int64, so one integer holds a set of criteria and all are matched together.
"""

import numpy as np

from reporter.arrays import Bools, Floats, Ints

IOU_STEPS = np.linspace(0.5, 0.95, 10)
"""Bit for bit pycocotools' thresholds."""

SIZE_RANGES = {"small": (0, 32**2), "medium": (32**2, 96**2), "large": (96**2, np.inf)}
"""Areas in pixels. Both ends belong to a range, as in pycocotools."""

COCO_CRITERIA = {"all": range(10), "small": range(10, 20), "medium": range(20, 30), "large": range(30, 40)}
"""`IOU_STEPS` by COCO's matching, for each size range."""
OWN_CRITERION = 40
"""Each class at its configured threshold, by the configured protocol."""
DEVKIT_CRITERIA = range(41, 51)
"""`IOU_STEPS` by the devkit's matching, if the protocol asks for it."""


def mask_of(criteria: range) -> int:
    return ((1 << len(criteria)) - 1) << criteria.start


def passed_steps(iou: Floats, strict: bool = False) -> Ints:
    """Ten bits per IoU: the `IOU_STEPS` that it reaches or, if `strict`, exceeds."""
    passed = np.zeros(len(iou), np.uint8)
    for step in IOU_STEPS:  # five times as quick as a search
        passed += (iou > step if strict else iou >= step).view(np.uint8)
    return (1 << passed.astype(np.int64)) - 1


def in_range(area: Floats, size: str) -> Bools:
    """An unknown area (NaN) is in no range."""
    low, high = SIZE_RANGES[size]
    return (area >= low) & (area <= high)
