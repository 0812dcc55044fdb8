"""Turns failures into one message and an exit status."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

import click

from reporter.errors import LoggingError, ReporterError
from reporter.plain_text import printable
from reporter.process.memory_cap import MEMORY_CURE
from reporter.process.signals import interrupting_on_signals
from reporter.process.status import Exit


@contextmanager
def printing_to(stream: TextIO) -> Iterator[None]:
    """A closed pipe or a full disk costs the remaining lines, but must not hide the exit status."""
    try:
        yield
    except OSError as error:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), stream.fileno())
        if not isinstance(error, BrokenPipeError):
            complain(f"Cannot print: {error.strerror}.")


def complain(message: object) -> None:
    with printing_to(sys.stderr):
        click.echo(f"{click.style('Error:', fg='red', bold=True)} {printable(str(message))}", err=True)


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)  # in the order that a newcomer needs them

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with interrupting_on_signals():
                return super().invoke(ctx)
        except click.NoSuchOption as error:
            takes_settings = error.ctx is not None and "=" in error.ctx.get_usage()
            cure = " Settings are given as KEY=VALUE, without dashes." * takes_settings
            raise click.UsageError(error.format_message() + cure, error.ctx) from None
        except ReporterError as error:
            complain(error)
            ctx.exit(Exit.NOT_LOGGED if isinstance(error, LoggingError) else Exit.BAD_INPUT)
        except OSError as error:
            complain(f"{error.filename}: {error.strerror}." if error.filename else error)
            ctx.exit(Exit.BAD_INPUT)
        except MemoryError:
            complain(f"The memory ran out. {MEMORY_CURE}")
            ctx.exit(Exit.BAD_INPUT)
        except KeyboardInterrupt as stop:
            state = getattr(stop, "__notes__", ["No report is left half written."])
            with printing_to(sys.stderr):
                click.echo(printable(" ".join(["\nInterrupted.", *state])), err=True)
            ctx.exit(Exit.INTERRUPTED)
