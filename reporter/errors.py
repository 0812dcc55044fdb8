"""The errors that users can mend, and the helpers that word them."""

import difflib
import re
import sys
from collections.abc import Iterable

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
    if nearest:
        return f"Did you mean '{by_folded[nearest[0]]}'?"
    return f"The choices are {examples(by_folded.values(), 12)}."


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
