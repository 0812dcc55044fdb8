"""Finds the runs of an experiment that can be compared."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from reporter.config.settings import MlflowSettings
from reporter.errors import InputError, suggest
from reporter.tracking.connection import Store, reading
from reporter.tracking.databricks import full_experiment_name
from reporter.tracking.failures import code_of
from reporter.tracking.files import Files
from reporter.tracking.runs import names_an_experiment
from reporter.tracking.selection import artifact_path

if TYPE_CHECKING:
    from mlflow.entities import Run


def runs_with_reports(settings: MlflowSettings) -> dict[str, str]:
    """The names, by id and oldest first, of the experiment's runs that pass the filter and hold a report."""
    with reading(settings.tracking_uri, f"search the experiment '{settings.experiment}'") as store:
        runs = [run for run in _search(store, settings) if _has_report(store, run, settings.prefix)]
    return {run.info.run_id: run.info.run_name for run in runs}


def beside_run(settings: MlflowSettings, run_id: str) -> MlflowSettings:
    """The settings, aimed at that run's experiment unless the user has chosen a place."""
    if settings.run_id or names_an_experiment(settings):
        return settings
    with reading(settings.tracking_uri, f"fetch run {run_id}") as store:
        experiment = store.client.get_experiment(store.client.get_run(run_id).info.experiment_id)
    return settings.model_copy(update={"experiment": experiment.name})


def _search(store: Store, settings: MlflowSettings) -> Iterator["Run"]:
    name = full_experiment_name(store, settings.experiment or "")
    experiment = store.client.get_experiment_by_name(name)
    if experiment is None:
        known = [each.name for each in store.client.search_experiments()]
        raise InputError(f"{store.title} has no experiment '{name}'. {suggest(name, known)}")
    token = None
    while True:
        try:
            page = store.client.search_runs(
                [experiment.experiment_id],
                settings.filter or "",
                order_by=["attributes.start_time ASC"],
                page_token=token,
            )
        except Exception as error:
            if code_of(error) != "INVALID_PARAMETER_VALUE":
                raise
            raise InputError(f"mlflow.filter: {error} Write it like \"params.lr = '0.01'\".") from None
        yield from page
        if not (token := page.token):
            return


def _has_report(store: Store, run: "Run", prefix: str) -> bool:
    """A comparison has no counts, and a run that only logged each epoch's numbers has no files."""
    if f"{prefix}/tp" not in run.data.metrics:
        return False
    return artifact_path(prefix, "report.html") in Files(store, run.info.artifact_uri).listed()
