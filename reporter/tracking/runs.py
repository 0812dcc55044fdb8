"""Chooses the run to log to. A run of ours is always closed; the user's is never started or ended."""

import getpass
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from reporter.config.secrets import without_secrets
from reporter.config.settings import MlflowSettings
from reporter.errors import LoggingError, ReporterError
from reporter.tracking.connection import TIMEOUT, Store, users_uri
from reporter.tracking.databases import sqlite_file
from reporter.tracking.databricks import full_experiment_name
from reporter.tracking.deadline import within
from reporter.tracking.failures import code_of, is_missing
from reporter.tracking.files import reachable_location
from reporter.tracking.keys import key_part
from reporter.tracking.local_paths import PathShortener
from reporter.tracking.options import mlflow_options

if TYPE_CHECKING:
    from mlflow.entities import Experiment, Run

DEFAULT_EXPERIMENT = "detection-diagnosis"
_CLOSING_SECONDS = 3
_COLOUR = "mlflow.runColor"
_COLOURS = ("#e69f00", "#0072b2", "#009e73", "#cc79a7", "#56b4e9", "#8a8a00", "#6a3d9a", "#7f7f7f")
_REDS = ("#e00000", "#800000", "#ff6b5e", "#b3261e")
"""Of the runs that failed their gates, and of no others."""


def with_active_run(settings: MlflowSettings) -> MlflowSettings:
    """The settings, aimed at the run that `mlflow.log_metric` would use, unless they name another place."""
    active = sys.modules["mlflow"].active_run() if "mlflow" in sys.modules else None
    run_id = active.info.run_id if active else os.environ.get("MLFLOW_RUN_ID")
    is_elsewhere = settings.run_id != run_id if settings.run_id else settings.experiment
    if not run_id or is_elsewhere:
        return settings
    import mlflow

    uri = mlflow.get_tracking_uri()
    if settings.tracking_uri not in (None, uri, without_secrets(uri)):
        return settings
    return settings.model_copy(update={"run_id": run_id, "tracking_uri": uri})


def names_an_experiment(settings: MlflowSettings) -> bool:
    variables = ("MLFLOW_EXPERIMENT_ID", "MLFLOW_EXPERIMENT_NAME")
    return bool(settings.experiment) or any(map(os.environ.get, variables))


def find_run(store: Store, run_id: str, refusal: type[ReporterError]) -> "Run":
    try:
        return store.client.get_run(run_id)
    except Exception as error:
        if not is_missing(error):
            raise
    raise refusal(f"{store.title} has no run {run_id}. Check the id and mlflow.tracking_uri.")


@contextmanager
def run_to_log_to(
    store: Store, settings: MlflowSettings, name: str, origin: str | None = None, gates: str | None = None
) -> Iterator["Run"]:
    """`origin` identifies what is logged: a run that was made for it before is taken up again."""
    if settings.run_id:
        yield _users_run(store, settings.run_id)
        return
    run, started = _own_run(store, settings, name, origin, gates), time.monotonic()

    def end_time() -> int:
        """Logging again, days later perhaps, must not stretch the run's duration."""
        return int(run.info.end_time or run.info.start_time + 1000 * (time.monotonic() - started))

    try:
        yield run
        store.client.set_terminated(run.info.run_id, "FINISHED", end_time())
    except BaseException as error:
        if run.info.status != "FINISHED":
            status = "FAILED" if isinstance(error, Exception) else "KILLED"
            _abandon(store, run.info.run_id, status, end_time())
        raise


def _abandon(store: Store, run_id: str, status: str, end_time: int) -> None:
    """One short try, as the server may be the reason. The first error is the one to tell."""
    with suppress(Exception), mlflow_options({TIMEOUT: _CLOSING_SECONDS}):
        within(2 * _CLOSING_SECONDS, store.plain_client.set_terminated, run_id, status, end_time)


def _users_run(store: Store, run_id: str) -> "Run":
    run = find_run(store, run_id, LoggingError)
    if run.info.lifecycle_stage != "active":
        raise LoggingError(
            f"MLflow run {run_id} is deleted. Restore it with `mlflow runs restore --run-id {run_id}`, "
            "or set mlflow.run_id=null for a new run."
        )
    return run


def _own_run(
    store: Store, settings: MlflowSettings, name: str, origin: str | None, gates: str | None
) -> "Run":
    experiment = _experiment(store, settings.experiment)
    if experiment.lifecycle_stage != "active":
        raise LoggingError(
            f"The MLflow experiment '{experiment.name}' is deleted. Restore it with `mlflow experiments "
            f"restore --experiment-id {experiment.experiment_id}`, or set mlflow.experiment to another name."
        )
    reachable_location(store, experiment.artifact_location or "")  # refuses before a run is made
    # The source and the colour are all that the run table shows of a run's tags by default.
    source = {"failed": "✗ gates FAILED", "passed": "✓ gates passed"}.get(gates or "", "reporter")
    tags = {"mlflow.source.name": source, "mlflow.source.type": "LOCAL"}
    with suppress(KeyError, OSError):  # a container's user may have no name
        tags["mlflow.user"] = getpass.getuser()
    if origin:
        key = f"{settings.prefix}/origin"
        tags[key] = origin
        if earlier := store.client.search_runs([experiment.experiment_id], f"tags.`{key}` = '{origin}'"):
            return earlier[0]
    tags[_COLOUR] = _next_colour(store, experiment, _REDS if gates == "failed" else _COLOURS)
    return store.client.create_run(experiment.experiment_id, tags=tags, run_name=PathShortener().text(name))


def _next_colour(store: Store, experiment: "Experiment", colours: tuple[str, ...]) -> str:
    """The UI would pick one at random, and often draws two runs in a row alike."""
    newest = store.client.search_runs([experiment.experiment_id], max_results=len(_COLOURS))
    used = (run.data.tags.get(_COLOUR) for run in newest)
    following = next((colours.index(colour) + 1 for colour in used if colour in colours), 0)
    return colours[following % len(colours)]


def _experiment(store: Store, name: str | None) -> "Experiment":
    # `mlflow.set_experiment` exports the id, which means nothing in another store.
    chosen_id = os.environ.get("MLFLOW_EXPERIMENT_ID")
    if not name and chosen_id and users_uri() in (None, store.uri):
        return store.client.get_experiment(chosen_id)
    name = full_experiment_name(store, name or os.environ.get("MLFLOW_EXPERIMENT_NAME") or DEFAULT_EXPERIMENT)
    return store.client.get_experiment_by_name(name) or _new_experiment(store, name)


def _new_experiment(store: Store, name: str) -> "Experiment":
    # MLflow would keep a local store's files under whichever folder this process happens to work in.
    file = sqlite_file(store.uri)
    location = (file.parent / "mlruns" / key_part(name)).as_uri() if file else None
    try:
        return store.client.get_experiment(store.client.create_experiment(name, location))
    except Exception as error:
        raced = code_of(error) == "RESOURCE_ALREADY_EXISTS"
        if raced and (experiment := store.client.get_experiment_by_name(name)):
            return experiment
        raise
