"""Reasons to distrust a run's numbers. Each is a warning, and fails every gate unless the user accepts it."""

from dataclasses import dataclass
from typing import Literal

DoubtName = Literal[
    "images_not_run",
    "predictions_left_out",
    "labels_left_out",
    "copied_labels",
    "class_ids",
    "image_pairing",
    "coordinates",
    "image_sizes",
    "few_shared_images",
    "labels_differ",
    "classes_not_predicted",
    "thresholds_differ",
]
"""As the `accept_doubts` setting spells them. docs/comparing.md says when each is raised."""


@dataclass(frozen=True)
class Doubt:
    name: DoubtName
    text: str
    """Whole sentences with the evidence and the cure. They hold no absolute path."""
