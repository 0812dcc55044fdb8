"""What a format's reader is given: the files, their role and the settings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Self
from xml.etree.ElementTree import Element

from reporter.config.settings import DataSettings, MatchingSettings
from reporter.read.ahead import Ahead
from reporter.read.annotations import Annotations, Role
from reporter.read.files import read_start
from reporter.read.layout import TOP_LEFT, Layout
from reporter.read.xml_text import read_xml
from reporter.workers import Workers

VALIDATION_NAMES = ("val", "valid", "validation")


def split_names(split: str) -> Sequence[str]:
    """The names under which a data set may keep this split, the given one first."""
    if split == "train":
        return (split, "training", "trainval")
    return (split, *VALIDATION_NAMES) if split in VALIDATION_NAMES else (split,)


@dataclass(frozen=True)
class Source:
    """One file, or the files of one kind in a folder."""

    path: Path
    role: Role
    data: DataSettings
    workers: Workers
    truth: Annotations | None = None
    """With predictions, the labels. They settle whether rows are poses, and files sequences."""
    listed: Sequence[str] | None = None
    """When `path` is a folder, the files to read in it."""
    matching: MatchingSettings = field(default_factory=MatchingSettings)
    """Says which geometry is wanted."""
    ahead: Ahead | None = None
    """The decoding of this file's end, if that began before the labels were read."""

    def in_folder(self, folder: Path, files: Sequence[str]) -> Self:
        return replace(self, path=folder, listed=files)

    @property
    def is_folder(self) -> bool:
        return self.listed is not None

    @property
    def folder(self) -> Path:
        return self.path if self.is_folder else self.path.parent

    @property
    def files(self) -> Sequence[str]:
        """Paths from `folder`, with '/'."""
        return [self.path.name] if self.listed is None else self.listed

    @property
    def columns(self) -> str | None:
        return self.data.ground_truth_columns if self.role is Role.TRUTH else self.data.prediction_columns

    def box_layout(self, format: str) -> Layout:
        """For a format whose boxes are left, top, width and height, unless the setting says otherwise."""
        if self.columns is None:
            return Layout(TOP_LEFT)
        return Layout.from_setting(self.columns, self.role.value, box_of=format)

    @property
    def truth_has_frames(self) -> bool:
        return self.truth is not None and self.truth.images.frame is not None

    @cached_property
    def start(self) -> bytes:
        """Enough of the first file to tell its format."""
        return read_start(self.folder / self.files[0]) if self.files else b""

    @cached_property
    def first_content(self) -> bytes:
        """Like `start`, but past the empty files of images without objects."""
        starts = (read_start(self.folder / name) for name in self.files)
        return next(filter(None, starts), b"")

    @property
    def first_line(self) -> str:
        return self.start.partition(b"\n")[0].strip().strip(b'"').decode(errors="replace")

    @cached_property
    def xml(self) -> Element:
        """The first file's top element."""
        return read_xml(self.folder / self.files[0])

    def files_with_progress(self) -> Iterator[str]:
        for done, name in enumerate(self.files):
            self.workers.progress("Reading boxes", done, len(self.files))
            yield name
        self.workers.progress("Reading boxes", len(self.files), len(self.files))
