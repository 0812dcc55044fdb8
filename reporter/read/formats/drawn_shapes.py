"""Gathers the shapes of labelling tools' files, which are read one shape at a time."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from reporter.config.settings import MatchingSettings
from reporter.doubts import Doubt, DoubtName
from reporter.errors import examples
from reporter.geometry.envelopes import Corners, Point, around_points
from reporter.numerals import counted
from reporter.read.annotations import Annotations, ClassList, ImageList, Key, Role
from reporter.read.files import refuse_rows
from reporter.read.image_names import clean
from reporter.read.shapes.catalogue import READERS, offered
from reporter.read.shapes.figures import Figure


@dataclass(slots=True)
class DrawnShape:
    """One shape as a labelling tool saved it. `corners` are its envelope's."""

    name: str | None
    corners: Corners
    place: str
    is_box: bool = True
    confidence: float | None = None
    difficult: bool = False
    track: int = -1
    group: Key | None = None
    """Shapes of one image, class and group are the parts of one object."""
    figures: Sequence[Figure] = ()
    """What was drawn, for the geometries other than the box."""


def _whole_objects(shapes: Iterable[DrawnShape]) -> list[DrawnShape]:
    objects: dict[object, list[DrawnShape]] = {}
    for position, shape in enumerate(shapes):
        key = position if shape.group is None else ((shape.name or "").strip(), str(shape.group))
        objects.setdefault(key, []).append(shape)
    return [parts[0] if len(parts) == 1 else _joined(parts) for parts in objects.values()]


def _joined(parts: Sequence[DrawnShape]) -> DrawnShape:
    return replace(
        parts[0],
        corners=around_points([corner for part in parts for corner in (part.corners[:2], part.corners[2:])]),
        is_box=all(part.is_box for part in parts),
        confidence=max((part.confidence for part in parts if part.confidence is not None), default=None),
        difficult=all(part.difficult for part in parts),
        figures=[figure for part in parts for figure in part.figures],
    )


@dataclass
class ShapeCollector:
    """Takes shapes an image at a time, and gives them as columns."""

    matching: MatchingSettings = field(default_factory=MatchingSettings)
    names: list[str] = field(default_factory=list)
    sizes: list[Point] = field(default_factory=list)
    shapes: list[DrawnShape] = field(default_factory=list)
    counts: list[int] = field(default_factory=list)
    """Each image's number of objects."""
    skipped: Counter[str] = field(default_factory=Counter)
    """Shapes that enclose nothing, by kind."""
    unread: Counter[str] = field(default_factory=Counter)
    """Shapes that mark an object, but whose box cannot be worked out, by kind."""
    joined: int = 0
    """How many shapes went into another of their group."""
    where: Callable[[int], str] | None = None
    """Stands for the shapes' `place`, where that is slow to find."""

    def add_image(self, name: str, size: Point, shapes: Iterable[DrawnShape]) -> None:
        parts = list(shapes)
        objects = parts if all(part.group is None for part in parts) else _whole_objects(parts)
        self.joined += len(parts) - len(objects)
        self.shapes += objects
        self.names.append(clean(name))
        self.sizes.append(size)
        self.counts.append(len(objects))

    def annotations(self, source: str, format: str, role: Role, declared: Sequence[str] = ()) -> Annotations:
        """`declared` are the classes in the tool's own order. Without them, classes have names but no ids."""
        shapes = self.shapes
        names = [(shape.name or "").strip() for shape in shapes]
        where = self.where or [shape.place for shape in shapes].__getitem__
        corners = np.array([shape.corners for shape in shapes], float).reshape(-1, 4)
        scored = role is Role.PREDICTIONS and any(shape.confidence is not None for shape in shapes)
        confidence = np.array([shape.confidence for shape in shapes], float) if scored else None
        refuse_rows(
            source,
            ~np.isfinite(corners).all(axis=1) | np.array([not name for name in names], bool),
            lambda row: f"{where(row)}: it lacks {'a coordinate' if names[row] else 'a class'}",
            "Mend these in the labelling tool, or remove them.",
        )
        known = list(dict.fromkeys([*declared, *sorted(set(names))]))
        position = {name: index for index, name in enumerate(known)}
        corners[:, 2:] -= corners[:, :2]  # now xywh
        track = np.array([shape.track for shape in shapes], np.int64)
        annotations = Annotations(
            source,
            format,
            ImageList(self.names, np.array(self.sizes, float).reshape(-1, 2)),
            ClassList.of_names(known) if declared else ClassList([None] * len(known), known),
            np.repeat(np.arange(len(self.names), dtype=np.int32), self.counts),
            np.array([position[name] for name in names], np.int32),
            corners,
            confidence=confidence,
            difficult=np.array([shape.difficult for shape in shapes], bool),
            track=track if (track >= 0).any() else None,
            where=where,
        )
        figures = [shape.figures for shape in shapes]
        annotations = replace(annotations, geometries=offered(lambda reader: reader.in_drawn(figures)))
        if reader := READERS.get(self.matching.geometry):
            annotations = reader.from_drawn(annotations, figures, role)
        elif others := sum(not shape.is_box for shape in shapes):
            kinds = counted(others, "polygon or rotated shape", "polygons or rotated shapes")
            annotations = annotations.noting(f"The {role.noun} hold {kinds}, read as the enclosing boxes.")
        return self._with_remarks(annotations, role)

    def _with_remarks(self, annotations: Annotations, role: Role) -> Annotations:
        """On the shapes that are no object of their own."""
        if self.joined:
            annotations = annotations.noting(
                f"Shapes of one class that share a group id are one object, so the {role.noun}' "
                f"{len(self.shapes) + self.joined:,} shapes are {counted(len(self.shapes), 'object')}."
            )
        if self.unread:
            text = (
                f"The {role.noun} hold {counted(self.unread.total(), 'shape')} of a kind that is not read "
                f"({examples(self.unread)}). They are left out. Export boxes or polygons instead."
            )
            name: DoubtName = "labels_left_out" if role is Role.TRUTH else "predictions_left_out"
            annotations = annotations.doubting(Doubt(name, text))
        if self.skipped:
            annotations = annotations.warning(
                f"The {role.noun} hold {counted(self.skipped.total(), 'shape')} that give no box "
                f"({examples(self.skipped)}). They are left out."
            )
        return annotations
