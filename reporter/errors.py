"""The errors that users can mend, and the helpers that word them."""

import difflib
from collections.abc import Iterable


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
