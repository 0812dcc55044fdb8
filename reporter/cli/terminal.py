"""Printing and progress bars, for every command."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console, RenderableType
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID, TextColumn, TimeRemainingColumn
from rich.table import Column, Table
from rich.text import Text

from reporter.cli.exits import printing_to
from reporter.config.settings import Settings
from reporter.plain_text import printable
from reporter.workers import Workers

_LINE = 100


def say(text: str = "", style: str = "") -> None:
    """Prints text as it is: no markup is read in it, and a long path or link stays on one line."""
    _print(_literal(text, style), soft_wrap=True)


def say_item(mark: str, text: str, style: str = "") -> None:
    """A paragraph behind a mark, wrapped to the terminal. Piped, it stays one line for grep."""
    if not sys.stdout.isatty():
        say(f"{mark} {text}")
        return
    row = Table.grid(Column(no_wrap=True), Column(overflow="fold", max_width=_LINE), padding=(0, 1))
    row.add_row(_literal(mark, style), _literal(text, style))
    _print(row, soft_wrap=False)


class _Console(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError  # Rich would exit with a status of its own


def _print(content: RenderableType, *, soft_wrap: bool) -> None:
    with printing_to(sys.stdout):
        _Console(soft_wrap=soft_wrap).print(content)


def _literal(text: str, style: str) -> Text:
    encoding = sys.stdout.encoding or "utf-8"
    return Text(printable(text).encode(encoding, "replace").decode(encoding), style)


def shown(path: Path) -> str:
    """A path as short as the working folder allows."""
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


@contextmanager
def workers_with_bars(settings: Settings) -> Iterator[Workers]:
    """The bars go to stderr, vanish when done, and do not show when either output is piped."""
    if not (sys.stderr.isatty() and sys.stdout.isatty()):
        yield Workers(settings.workers, settings.cluster)
        return
    bars = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
    )
    steps: dict[str, TaskID] = {}

    def progress(step: str, done: int, total: int) -> None:
        if step not in steps:
            steps[step] = bars.add_task(step)
        bars.update(steps[step], completed=done, total=total, visible=done < total)

    with bars:
        yield Workers(settings.workers, settings.cluster, progress)
