"""The `[CONFIG] [KEY=VALUE]...` arguments."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from reporter.errors import InputError

if TYPE_CHECKING:
    from reporter.config.settings import Settings

DEFAULT_CONFIG = Path("reporter.yaml")
_INPUTS = ("ground_truth", "predictions")

config_and_overrides = click.argument("arguments", nargs=-1, metavar="[CONFIG] [KEY=VALUE]...")


def settings_from(arguments: Sequence[str]) -> "Settings":
    from reporter.config.load import only_run

    return only_run(runs_from(arguments))


def runs_from(arguments: Sequence[str]) -> list["Settings"]:
    """One for each of the predictions.

    Without a file, reporter.yaml is read, unless the overrides name both inputs themselves.
    """
    from reporter.config.load import load_runs, overridden_data
    from reporter.config.shell import command_line

    config: str | Path | None = None
    if arguments and ("=" not in arguments[0] or os.path.isfile(arguments[0])):  # noqa: PTH113
        config, *arguments = arguments
    elif overridden_data(arguments).issuperset(_INPUTS):
        cure = f"Name {DEFAULT_CONFIG} before them to have them checked."
        warn_of_unread_gates("the command line names both inputs", cure)
    elif DEFAULT_CONFIG.is_file():
        config = DEFAULT_CONFIG
    if config and os.path.isdir(config):  # noqa: PTH112
        cure = command_line("reporter", "init", str(config))
        raise InputError(
            f"{config}: this is a folder, not a configuration. `{cure}` writes one for its data."
        )
    each_run = load_runs(config, arguments)
    if missing := [f"data.{key}" for key in _INPUTS if getattr(each_run[0].data, key) is None]:
        raise InputError(
            f"Set {' and '.join(missing)}, in a configuration file or as KEY=VALUE. "
            "`reporter init PATH` writes a configuration for the data under a folder."
        )
    return each_run


def warn_of_unread_gates(cause: str, cure: str) -> None:
    from reporter.cli.terminal import say_item
    from reporter.config.yaml_text import read_yaml

    with suppress(InputError):  # a file that is missing or broken is no concern of this command
        content = read_yaml(DEFAULT_CONFIG)
        if isinstance(content, dict) and content.get("gates"):
            text = f"{DEFAULT_CONFIG} was not read, as {cause}, so its gates are not checked. {cure}"
            say_item("Warning:", text, "yellow")
