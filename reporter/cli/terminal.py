"""Printing and progress bars, for every command."""

import os
import shlex
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID, TextColumn, TimeRemainingColumn
from rich.text import Text

from reporter.cli.exits import printable
from reporter.config.settings import Settings
from reporter.workers import Workers


def say(text: str = "", style: str = "") -> None:
    """Prints text as it is: no markup is read in it, and a long path or link stays on one line."""
    encoding = sys.stdout.encoding or "utf-8"
    encodable = printable(text).encode(encoding, "replace").decode(encoding)
    Console(highlight=False, soft_wrap=True).print(Text(encodable, style))


def shown(path: Path) -> str:
    """A path as short as the working folder allows."""
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def command_line(*words: str) -> str:
    """A command that can be pasted into this system's shell."""
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


@contextmanager
def workers_with_bars(settings: Settings) -> Iterator[Workers]:
    """The bars go to stderr, vanish when done, and do not show when either output is piped."""
    bars = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        disable=not (sys.stderr.isatty() and sys.stdout.isatty()),
    )
    steps: dict[str, TaskID] = {}

    def progress(step: str, done: int, total: int) -> None:
        if step not in steps:
            steps[step] = bars.add_task(step)
        bars.update(steps[step], completed=done, total=total, visible=done < total)

    with bars:
        yield Workers(settings.workers, settings.cluster, progress)
