"""Writes and copies the files of a corrected copy."""

import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from reporter.errors import InputError
from reporter.read.files import is_file
from reporter.workers import Workers

Splice = tuple[int, int, bytes]
"""The bytes from a start to a stop, and what takes their place."""


def require_outside(folder: Path, sources: Iterable[Path | None]) -> None:
    for source in filter(None, sources):
        if folder.resolve().is_relative_to(source.resolve()):
            raise InputError(
                f"output: {folder} lies in {source}, and would be read with it. Name a folder outside."
            )


def write_file(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


def copy_pictures(source: Path, names: Sequence[str], target: Path, workers: Workers) -> None:
    """Never links: Ultralytics saves a JPEG that it repairs in place, which would change the original."""
    for done, name in enumerate(names, 1):
        if is_file(source / name):
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source / name, target / name)
        workers.progress("Copying pictures", done, len(names))


def spliced(content: bytes, splices: Iterable[Splice]) -> bytes:
    """Every other byte stays."""
    parts, at = [], 0
    for start, stop, text in sorted(splices, key=lambda splice: splice[0]):
        parts += [content[at:start], text]
        at = stop
    return b"".join([*parts, content[at:]])
