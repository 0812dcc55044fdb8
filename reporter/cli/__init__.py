"""The `reporter` command. Each command imports its job late, so that help and mistakes answer at once."""

import atexit
import gc
import os

import click

from reporter.cli.check import check
from reporter.cli.compare import compare
from reporter.cli.demo import demo
from reporter.cli.exits import Commands
from reporter.cli.export import export
from reporter.cli.fix import fix
from reporter.cli.init import init
from reporter.cli.log import log
from reporter.cli.run import run
from reporter.cli.select import select
from reporter.process.heap import share_one_heap


@click.group(
    cls=Commands,
    commands=[demo, init, check, run, compare, fix, export, select, log],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="detection-reporter")
def main() -> None:
    """Shows where an object detector fails, why, and what to do about it.

    \b
    Exit status: 0 done; 2 bad configuration or input;
    3 the report is written but logging failed; 4 a gate failed.
    """
    # The command talks to nothing but the user's own tracking server.
    os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
    # Imports make many objects and little garbage: looking for it costs half a second.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    share_one_heap()
