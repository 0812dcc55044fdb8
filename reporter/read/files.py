"""Opening and listing users' files, and wording what is wrong with their rows."""

import codecs
import os
from collections import deque
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from reporter.arrays import Bools
from reporter.errors import InputError, path_cure
from reporter.numerals import counted
from reporter.read import limits

_ROWS_SHOWN = 5
_CLUTTER = ("__MACOSX", "@eaDir")


@contextmanager
def opening(path: Path | str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. {path_cure(path)}") from None


def check_size(path: Path | str, size: int, limit: int) -> None:
    if size > limit:
        raise InputError(
            f"{path}: it holds {size / 1e6:,.0f} MB, and the limit for such a file is {limit / 1e6:,.0f} MB. "
            "Is this the right file? If so, split the data set."
        )


def read_bytes(path: Path | str, limit: int = limits.DOCUMENT_BYTES) -> bytes:
    """The whole file, without a byte-order mark.

    Against `open`, the raw calls save an eighth of the CPU time of reading 2,000 YOLO files.
    """
    try:
        descriptor = os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0))
        try:
            content = os.read(descriptor, 32_768)
            if os.read(descriptor, 1):
                check_size(path, os.fstat(descriptor).st_size, limit)
                content = Path(path).read_bytes()
        finally:
            os.close(descriptor)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. {path_cure(path)}") from None
    return content.removeprefix(codecs.BOM_UTF8)


def read_start(path: Path) -> bytes:
    """Enough of a file to tell its format."""
    with opening(path), path.open("rb") as file:
        return file.read(65_536).removeprefix(codecs.BOM_UTF8).lstrip()


def not_utf8(path: Path | str) -> InputError:
    return InputError(f"{path}: this is not UTF-8 text. Save it with the encoding UTF-8.")


def read_text(path: Path) -> str:
    content = read_bytes(path, limits.TABLE_BYTES)
    try:
        if b"\0" not in content:
            return content.decode()
    except UnicodeDecodeError:
        pass
    raise not_utf8(path)


def read_lines(path: Path) -> list[str]:
    """The lines that hold something, trimmed."""
    return [line.strip() for line in read_text(path).splitlines() if line.strip()]


def list_files(folder: Path, suffixes: Collection[str]) -> list[str]:
    """Sorted paths below the folder, with '/'. Hidden files and archivers' clutter are left out."""
    endings = tuple(suffixes)
    names: list[str] = []
    pending, seen = deque([(folder, "")]), set()
    while pending:
        current, prefix = pending.popleft()
        if (real := current.resolve()) in seen:  # links may lead in a circle
            continue
        if real == real.parent:
            raise InputError(f"{current}: a path leads to the top of the disk. Name the data's own folder.")
        seen.add(real)
        with opening(current), os.scandir(current) as entries:
            for entry in entries:
                name = entry.name
                if name[0] == "." or name in _CLUTTER:
                    continue
                if entry.is_dir():
                    pending.append((current / name, f"{prefix}{name}/"))
                elif name.lower().endswith(endings) and entry.is_file():
                    names.append(prefix + name)
    return sorted(names)


def is_folder(path: Path) -> bool:
    """Also for a path from a user's file, which may be too long or hold any character."""
    return os.path.isdir(path)  # noqa: PTH112


def is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113


def refuse_rows(source: str, bad: Bools, describe: Callable[[int], str], cure: str) -> None:
    """Lists the first few marked rows at once, if there are any."""
    if not bad.any():
        return
    rows = np.flatnonzero(bad)
    lines = [f"  {describe(int(row))}" for row in rows[:_ROWS_SHOWN]]
    if len(rows) > _ROWS_SHOWN:
        lines.append(f"  and {len(rows) - _ROWS_SHOWN:,} more")
    raise InputError("\n".join([f"{source}: {counted(len(rows), 'row')} cannot be read.", *lines, cure]))
