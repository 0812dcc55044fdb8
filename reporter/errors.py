"""The errors that users can mend, and the helpers that word them."""

import difflib
import os
import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path

_MOST_ENTRIES_COMPARED = 500
_UNDECODED = re.compile("[\ud800-\udfff]")


class ReporterError(Exception):
    """A failure with a message meant for the user, shown without a traceback."""


class InputError(ReporterError, ValueError):
    """Bad configuration or input. The message names the file, the cause and the cure."""


class OutputError(ReporterError):
    """The output folder could not be written. What it held before is unchanged."""


class LoggingError(ReporterError):
    """Logging to MLflow failed. Local files are whole, and `reporter log` can send them later."""


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or some of them when none is near."""
    by_folded = {choice.casefold(): choice for choice in known}
    nearest = difflib.get_close_matches(name.casefold(), by_folded, n=1)
    nearest = nearest or [choice for choice in by_folded if start_alike(name.casefold(), choice)]
    if len(nearest) == 1:
        return f"Did you mean '{by_folded[nearest[0]]}'?"
    return f"The choices are {examples(by_folded.values(), 12)}."


def start_alike(name: str, other: str) -> bool:
    """As `conf` and `confidence` do, or `iou_threshold` and `iou`."""
    shorter, longer = sorted((name, other), key=len)
    return len(shorter) > 2 and longer.startswith(shorter)


def path_cure(path: Path | str) -> str:
    """For a path that could not be opened. Offers one that exists and differs a little in a single part."""
    path = Path(path)
    with suppress(OSError, ValueError, StopIteration):
        wrong = next(part for part in [*reversed(path.parents), path] if not part.exists())
        with os.scandir(wrong.parent) as entries:
            names = [entry.name for entry in islice(entries, _MOST_ENTRIES_COMPARED)]
        for name in difflib.get_close_matches(wrong.name, names, cutoff=0.7):
            if (near := wrong.parent / name / path.relative_to(wrong)).exists():
                return f"Did you mean '{near}'?"
    return "Check the path."


def examples(names: Iterable[object], most: int = 3) -> str:
    """The first few names, quoted, and how many more there are."""
    quoted = [f"'{name}'" for name in names]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return (", ".join(quoted[:most]) or "none") + rest


def require_text(names: Iterable[str]) -> None:
    """A name from the system may hold bytes that are no letters, which no report or table can store."""
    if name := next(filter(_UNDECODED.search, names), None):
        encoding = sys.getfilesystemencoding().upper()
        cure = "Rename it in UTF-8" if encoding == "UTF-8" else "Set the environment variable PYTHONUTF8=1"
        raise InputError(f"'{_UNDECODED.sub('?', name)}' is not valid {encoding} text. {cure}.")
