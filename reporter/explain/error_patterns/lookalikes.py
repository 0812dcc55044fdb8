"""Groups the false alarms on background by how their crops look, so that a recurring texture shows as one."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from reporter.arrays import Floats, Ints, highest_first
from reporter.explain.error_patterns.linkage import average_linkage
from reporter.numerals import listed

if TYPE_CHECKING:
    from reporter.pictures.features import Appearance

MOST_CROPS = 1500
"""Only the most confident are looked at, which bounds the work."""
_FEWEST_MEMBERS, _LEAST_SHARE, _MOST_GROUPS = 6, 0.05, 6
_ALIKE = 1.0  # the mean distance within a group, in the units of `_descriptors`
_TIGHT = 0.3
_PECULIAR = 8  # how much commoner a looser group's look must be among these crops than among objects


@dataclass(frozen=True)
class Lookalikes:
    look: str
    """Such as "dark, high in contrast and finely textured"."""
    predictions: Ints
    """Rows, most typical first."""
    is_unlike_objects: bool


def group_lookalikes(rows: Ints, crops: "Appearance", objects: "Appearance") -> list[Lookalikes]:
    """Largest first. Crops that resemble few others, or only as any two objects might, are in no group."""
    points, usual = _descriptors(crops), _descriptors(objects)
    known = np.flatnonzero(np.isfinite(points).all(axis=1))
    if len(known) < _FEWEST_MEMBERS:
        return []
    # A fixed distance, not a fixed number of groups, which would split one texture into several.
    group = average_linkage(points[known], _ALIKE)
    sizes, groups = np.bincount(group), []
    large = np.flatnonzero(sizes >= max(_FEWEST_MEMBERS, _LEAST_SHARE * len(known)))
    for number in highest_first(large, sizes):
        own = known[group == number]
        centre = np.median(points[own], axis=0)
        distance = np.linalg.norm(points[own] - centre, axis=1)
        radius, near = np.median(distance), np.linalg.norm(usual - centre, axis=1)
        among_objects = (np.count_nonzero(near <= radius) + 1) / (np.isfinite(near).sum() + 1)
        is_peculiar = bool(len(own) / 2 / len(known) >= _PECULIAR * among_objects)
        if radius <= _TIGHT or is_peculiar:
            members = rows[own[np.argsort(distance, kind="stable")]]
            groups.append(Lookalikes(_in_words(crops, own), members, is_peculiar))
    return groups[:_MOST_GROUPS]


def _descriptors(crops: "Appearance") -> Floats:
    """Scaled so that 1 is a difference plain to the eye. Turning a crop changes none, and dimming it few."""
    light = crops.brightness + 16
    return np.column_stack(
        [
            np.log(light) / 1.2,
            np.log((crops.contrast + 3) / light) / 0.8,
            np.log((crops.detail + 1) / (crops.contrast + 3)) / 0.7,
            np.log(np.nan_to_num(crops.smoothness, nan=1).clip(0.1, 2)) / 0.7,
            np.nan_to_num(crops.coherence) / 0.5,
        ]
    )


def _in_words(crops: "Appearance", rows: Ints) -> str:
    brightness, contrast, detail, coherence = (
        np.median(np.nan_to_num(values[rows]))
        for values in (crops.brightness, crops.contrast, crops.detail, crops.coherence)
    )
    tone = "dark" if brightness < 70 else "bright" if brightness > 170 else "mid-toned"
    if contrast < 6:
        return f"{tone} and nearly plain"
    strength = "low in contrast" if contrast < 18 else "high in contrast" if contrast > 40 else ""
    pattern = (
        "lined in one direction" if coherence > 0.6 else "finely textured" if detail > 0.5 * contrast else ""
    )
    return listed([word for word in (tone, strength, pattern or "coarsely patterned") if word])
