"""`reporter log`."""

from pathlib import Path

import click

from reporter.errors import InputError


@click.command()
@click.argument("folder", type=click.Path(path_type=Path))
@click.argument("overrides", nargs=-1, metavar="[KEY=VALUE]...")
def log(folder: Path, overrides: tuple[str, ...]) -> None:
    """Log a finished output folder to MLflow.

    It goes where the folder's config.yaml says, unless KEY=VALUE says otherwise:

    \b
      reporter log reports/baseline
      reporter log reports/baseline mlflow.tracking_uri=http://localhost:5000
    """
    from reporter.cli.terminal import say, workers_with_bars
    from reporter.config.load import load_settings
    from reporter.tracking.contents import read_contents
    from reporter.tracking.folder import log_folder

    settings = load_settings({"mlflow": read_contents(folder).config.get("mlflow")}, overrides)
    if unused := settings.model_fields_set - {"mlflow"}:
        raise InputError(
            f"`reporter log` takes mlflow.* settings only. To change {min(unused)}, write the report again."
        )
    with workers_with_bars(settings) as workers:
        logged = log_folder(folder, settings.mlflow, workers)
    for line in logged.lines:
        say(line)
