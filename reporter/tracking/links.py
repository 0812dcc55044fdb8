"""Links into each host's UI, and the command that opens that UI where one is needed."""

import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING
from urllib.parse import quote, urlencode

from reporter.config.secrets import without_secrets
from reporter.config.shell import command_line
from reporter.tracking.connection import Store
from reporter.tracking.databases import served_files, sqlite_file, sqlite_uri
from reporter.tracking.databricks import workspace_address
from reporter.tracking.hosts import Host

if TYPE_CHECKING:
    from mlflow.entities import Run
    from mlflow.entities.model_registry import ModelVersion

ALL_RUNS = "All, a table"
_LOCAL_UI = "http://127.0.0.1:5000"
_AZURE_STUDIO = "https://ml.azure.com"
_AZURE_WORKSPACE = re.compile(r"/subscriptions/[^?]+/workspaces/[^/?]+")
_LABEL_WIDTH = 14


@dataclass(frozen=True)
class Logged:
    run_id: str
    lines: list[str]
    """For the terminal: where the run is, and how to open it."""

    @property
    def brief(self) -> list[str]:
        """Up to the table of all runs, whose own buttons lead to the views that follow."""
        ends = (n for n, line in enumerate(self.lines, 1) if line.startswith(f"  {ALL_RUNS}:"))
        return self.lines[: next(ends, None)]


def run_link(store: Store, run: "Run", artifact: str | None) -> str:
    """From the UI's own address where possible, so that it holds wherever the store is served."""
    if store.host is Host.AZURE:  # its studio has no address for one file
        return _in_azure_studio(store, f"runs/{run.info.run_id}")
    page = f"artifacts/{artifact}" if artifact else "model-metrics"
    return _link(store, f"experiments/{run.info.experiment_id}/runs/{run.info.run_id}/{page}")


def runs_link(store: Store, run: "Run", **query: str) -> str:
    runs = "" if store.host is Host.DATABRICKS else "/runs"
    return _link(store, f"experiments/{run.info.experiment_id}{runs}", **query)


def logged_model_link(store: Store, experiment_id: str, model_id: str) -> str:
    return _link(store, f"experiments/{experiment_id}/models/{model_id}/artifacts")


def version_link(store: Store, version: "ModelVersion") -> str:
    name = quote(version.name, safe="")
    if store.host is Host.AZURE:
        return _in_azure_studio(store, f"model/{name}:{version.version}/details")
    if store.host is Host.DATABRICKS and name.count(".") == 2:  # Unity Catalog's catalog.schema.model
        return f"/explore/data/models/{name.replace('.', '/')}/version/{version.version}"
    return _link(store, f"models/{name}/versions/{version.version}")


def logged(store: Store, run: "Run", links: Mapping[str, str], notes: Sequence[str] = ()) -> Logged:
    """`links` are by their labels."""
    lines = [f"Logged to MLflow run {run.info.run_id}.", *notes]
    if store.host is not Host.OTHER:
        site, first = _site(store)
        shown = first | {label: site + link for label, link in links.items()}
        lines += [f"  {label + ':':<{_LABEL_WIDTH}} {text}" for label, text in shown.items()]
    return Logged(run.info.run_id, lines)


def _link(store: Store, path: str, **query: str) -> str:
    from mlflow.utils.workspace_context import get_request_workspace

    if store.host is Host.DATABRICKS:
        return f"/ml/{path}?{urlencode(query)}".removesuffix("?")
    workspace = {"workspace": name} if (name := get_request_workspace()) else {}
    # Without the workflow, a fresh browser opens the views for language models, which show no runs.
    return f"#/{path}?{urlencode({'workflowType': 'machine_learning', **workspace, **query})}"


def _in_azure_studio(store: Store, path: str) -> str:
    workspace = _AZURE_WORKSPACE.search(store.uri)
    return f"{_AZURE_STUDIO}/{path}" + (f"?wsid={workspace[0]}" if workspace else "")


def _site(store: Store) -> tuple[str, dict[str, str]]:
    """What the links start with, and any command that must be run before they open."""
    match store.host:
        case Host.SERVER:
            return without_secrets(store.uri).rstrip("/") + "/", {}
        case Host.DATABRICKS:
            return workspace_address(store), {}
        case Host.LOCAL:
            return f"{_LOCAL_UI}/", {"Start its UI": _serving_command(store)}
        case Host.SAGEMAKER:  # only signing in tells the UI's address
            return "<its UI>/", {"Open its UI": _sagemaker_command(store.uri)}
    return "", {}


def _serving_command(store: Store) -> str:
    """With whole paths, so that it serves the same files from any folder."""
    file = sqlite_file(store.uri)
    backend = sqlite_uri(file) if file else without_secrets(store.uri)
    files = ["--artifacts-destination", served_files(file).as_uri()] if file else []
    return command_line(sys.executable, "-m", "mlflow", "ui", "--backend-store-uri", backend, *files)


def _sagemaker_command(arn: str) -> str:
    arn = arn.partition("#")[0]  # a role to assume may follow
    region, (kind, _, name) = arn.split(":")[3], arn.rpartition(":")[2].partition("/")
    which = ["--arn", arn] if kind == "mlflow-app" else ["--tracking-server-name", name]
    return command_line("aws", "sagemaker", f"create-presigned-{kind}-url", *which, "--region", region)
