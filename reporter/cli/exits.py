"""Turns failures into one message and an exit status."""

from enum import IntEnum
from typing import Any

import click

from reporter.errors import LoggingError, ReporterError


class Exit(IntEnum):
    DONE = 0
    BAD_INPUT = 2
    NOT_LOGGED = 3
    GATE_FAILED = 4
    INTERRUPTED = 130


def exit_status(*, gates_passed: bool, logging_failed: bool) -> Exit:
    if not gates_passed:
        return Exit.GATE_FAILED
    return Exit.NOT_LOGGED if logging_failed else Exit.DONE


def printable(text: str) -> str:
    """Names come from users' files, and a control character in one must not steer the terminal."""
    return text.translate({code: "?" for code in (*range(32), *range(127, 160)) if code != ord("\n")})


def complain(message: object) -> None:
    click.echo(f"{click.style('Error:', fg='red', bold=True)} {printable(str(message))}", err=True)


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)  # in the order that a newcomer needs them

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except ReporterError as error:
            complain(error)
            ctx.exit(Exit.NOT_LOGGED if isinstance(error, LoggingError) else Exit.BAD_INPUT)
        except KeyboardInterrupt:
            click.echo("\nInterrupted. Earlier reports are unchanged.", err=True)
            ctx.exit(Exit.INTERRUPTED)
