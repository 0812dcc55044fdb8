"""What a geometry must say for the formats to read it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from reporter.arrays import Bools, Floats, Ints, count_up
from reporter.config.settings import MatchingSettings
from reporter.read.annotations import Annotations, Role
from reporter.read.rows import Rows
from reporter.read.shapes.figures import Figure
from reporter.read.source import Source


@dataclass(frozen=True)
class YoloRows:
    """The rows of YOLO text, sorted by what they hold."""

    rows: Rows
    width: Ints
    """Each row's fields, with its class and any confidence, but without a track id."""
    is_polygon: Bools
    is_pose: Bools

    def polygons(self) -> tuple[Floats, Ints]:
        """The points of the polygon rows, end to end, and how many each of those rows has."""
        counts = (self.width[self.is_polygon] - 1) // 2
        x_fields = (self.rows.first[self.is_polygon] + 1).repeat(counts) + 2 * count_up(counts)
        return self.rows.values[x_fields[:, None] + [0, 1]], counts


class CocoShapes(ABC):
    """Gathers the shapes of one COCO file, from its records in batches."""

    fields: ClassVar[Sequence[tuple[str, Any, Any]]]
    """The name, type and default of each key that is read. `bbox` is read only if it is among them."""

    def __init__(self, source: Source) -> None:
        self.source = source

    @abstractmethod
    def add(self, records: Sequence[Any]) -> None: ...

    @abstractmethod
    def onto(self, annotations: Annotations, categories: Sequence[Any]) -> Annotations:
        """With `shapes` and `xywh` filled in, a row per record. A result list has no `categories`."""


class ShapeReader(ABC):
    """Each `in_` method says cheaply whether a file could give the geometry, and each `from_` reads it.

    Those set `Annotations.shapes`, and `xywh` to the envelopes. Where they set no shapes, joining refuses.
    """

    name: ClassVar[str]
    """As `matching.geometry` spells it."""
    noun: ClassVar[str]
    """In the plural, for messages."""
    sources: ClassVar[str]
    """A sentence on where files keep them, for the refusal of a file that has none."""
    coco: ClassVar[type[CocoShapes]]

    @abstractmethod
    def in_coco(self, start: bytes) -> bool:
        """`start` is the text of the first records."""

    @abstractmethod
    def in_yolo(self, rows: YoloRows) -> bool: ...

    @abstractmethod
    def from_yolo(self, annotations: Annotations, rows: YoloRows, source: Source) -> Annotations: ...

    @abstractmethod
    def in_drawn(self, objects: Sequence[Sequence[Figure]]) -> bool: ...

    @abstractmethod
    def from_drawn(
        self, annotations: Annotations, objects: Sequence[Sequence[Figure]], role: Role
    ) -> Annotations:
        """`objects` has each row's figures."""

    def paired(
        self, truth: Annotations, predicted: Annotations, matching: MatchingSettings
    ) -> tuple[Annotations, Annotations]:
        """Settles what the two sides must share, such as a skeleton. It is the first step of joining."""
        return truth, predicted
