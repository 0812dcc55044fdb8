"""Picks what the report shows in pictures: the sample of images, and the examples of every number."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from reporter.arrays import NONE, Bools, Floats, Ints
from reporter.explain.analysis import Analysis
from reporter.report.html.box_table import InstanceKind, instances_of
from reporter.report.html.crops import hull
from reporter.report.html.groups import ExampleGroup, Grouper, Part
from reporter.report.html.listings import Listings
from reporter.report.html.sample import choose_images, clearest_images, example_places

_FEATURED_CROPS = 4
_FEATURED_SUSPECTS = 14
_MOST_EXAMPLES = 24
_MOST_PATCHES = 32


@dataclass(frozen=True)
class Picks:
    groups: Sequence[tuple[ExampleGroup, Sequence[Part]]]
    """Each with the examples of its parts."""
    featured: Sequence[tuple[ExampleGroup, Part]]
    """The findings and sets of look-alikes, each with the crops that stand beside it."""
    by_status: Mapping[str, Part]
    suspects: int
    """How many of them a page without scripts shows."""
    shown: Sequence[Part]
    details: Mapping[int, Floats]
    """Per image that the page holds, the xywh that its crops are centred on, by importance."""
    sample: Ints
    """Those images, without the ones that are there only to be reviewed."""
    others: Sequence[int]
    """The sample's images that are in no gallery of the worst."""

    def rows(self, kind: InstanceKind) -> Ints:
        """Of all that crops show."""
        return np.concatenate([each.rows for each in self.shown if each.kind == kind])


def pick_examples(analysis: Analysis, listings: Listings, extra_images: int, most_boxes: int) -> Picks:
    dataset, grouper = analysis.evaluation.dataset, Grouper(analysis, listings)
    featured = [*grouper.findings(), *grouper.lookalikes()]
    leading = [*featured, *grouper.error_types(), *grouper.cells(), *grouper.timeline()]
    trailing = [*grouper.slices(), *grouper.class_errors()]
    suspects = _suspect_picks(analysis, listings.suspects)
    worst = [image for gallery in listings.galleries.values() for image in gallery]

    def pictured_first(parts: Iterable[Part]) -> list[Part]:
        return [_pictured_first(part, analysis.has_picture) for part in parts]

    parts_of = {group.key: pictured_first(group.parts) for group in [*leading, *trailing]}

    # The sample: the images that the page names, then more for the groups that have too few.
    held = np.zeros(len(dataset.images), bool)
    held[[*worst, *suspects[0].images[:_FEATURED_SUSPECTS], *chain.from_iterable(listings.clusters)]] = True
    held[clearest_images([parts_of[group.key][0] for group in featured], _FEATURED_CROPS)] = True
    boxes = np.diff(dataset.objects.image_starts(len(held)) + dataset.predictions.image_starts(len(held)))
    parts = [
        *(part for group in leading for part in parts_of[group.key]),
        *pictured_first(grouper.classes()),
        *(part for group in trailing for part in parts_of[group.key]),
    ]
    held = choose_images(held, parts, extra_images, boxes, most_boxes)
    sample = np.flatnonzero(held)
    held[suspects[0].images] = True

    # The examples within it. The earlier in `shown`, the surer of a sharp patch.
    groups = [
        (group, _pick(parts_of[group.key], held, _examples_per_part(group)))
        for group in [*leading, *trailing]
    ]
    first = [(group, picked[0].take(slice(_FEATURED_CROPS))) for group, picked in groups[: len(featured)]]
    shown = [*(part for _, part in first), *suspects, *(part for _, picked in groups for part in picked)]
    any_error = _pick(grouper.errors(), held, int(held.sum()) * _MOST_PATCHES // 2)
    return Picks(
        groups=groups,
        featured=first,
        by_status=grouper.by_status(),
        suspects=min(listings.suspects, _FEATURED_SUSPECTS),
        shown=shown,
        details=_details(analysis, held, [*shown, *any_error]),
        sample=sample,
        others=sorted(set(sample.tolist()) - set(worst)),
    )


def _pictured_first(part: Part, has_picture: Bools) -> Part:
    """A crop without its picture shows only a box on grey."""
    lacking = ~has_picture[part.images]
    return part.take(np.argsort(lacking, kind="stable")) if lacking.any() and not lacking.all() else part


def _examples_per_part(group: ExampleGroup) -> int:
    shared = sum(len(part.rows) > 0 for part in group.parts) > 1
    return _MOST_EXAMPLES // 2 if shared else _MOST_EXAMPLES


def _pick(parts: Sequence[Part], held: Bools, most: int) -> list[Part]:
    return [part.take(example_places(part, held, most)) for part in parts]


def _suspect_picks(analysis: Analysis, most: int) -> list[Part]:
    predictions, objects = analysis.suspects.prediction[:most], analysis.suspects.object[:most]
    images, labelled = analysis.evaluation.dataset.predictions.image[predictions], objects != NONE
    return [
        Part("", "prediction", predictions, images),
        Part("", "object", objects[labelled], images[labelled]),
    ]


def _details(analysis: Analysis, held: Bools, shown: Sequence[Part]) -> dict[int, Floats]:
    dataset = analysis.evaluation.dataset
    details: dict[int, dict[tuple[float, ...], None]] = defaultdict(dict)
    for part in shown:
        xywh = instances_of(dataset, part.kind).xywh[part.rows]
        if part.kind == "prediction":
            target = analysis.errors.target[part.rows]
            xywh[target != NONE] = hull(xywh[target != NONE], dataset.objects.xywh[target[target != NONE]])
        for image, box in zip(part.images.tolist(), xywh.tolist(), strict=True):
            details[image][tuple(box)] = None
    return {
        image: np.array(list(details[image])[:_MOST_PATCHES]).reshape(-1, 4)
        for image in np.flatnonzero(held).tolist()
    }
