"""Brings back from a run what a comparison needs."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from reporter.config.settings import MlflowSettings
from reporter.errors import InputError, examples
from reporter.store.manifest import MANIFEST
from reporter.tracking.artifacts import download_manifest
from reporter.tracking.connection import Store, reading
from reporter.tracking.files import Files
from reporter.tracking.runs import find_run
from reporter.tracking.selection import artifact_path


def fetch_run(run_id: str, settings: MlflowSettings, folder: Path) -> Path:
    """Makes the empty `folder` a finished output folder of the run's numbers, settings and tables."""
    with reading(settings.tracking_uri, f"fetch run {run_id}") as store, TemporaryDirectory() as scratch:
        _download(store, run_id, settings.prefix, folder, Path(scratch))
    return folder


def _download(store: Store, run_id: str, prefix: str, folder: Path, scratch: Path) -> None:
    run = find_run(store, run_id, InputError)
    folder.mkdir(parents=True, exist_ok=True)
    stored = Files(store, run.info.artifact_uri)
    manifest = download_manifest(stored, prefix, scratch)
    # A first upload sends its manifest last.
    was_begun = manifest or artifact_path(prefix, "config.yaml") in stored.listed(prefix)
    if not was_begun:
        raise InputError(f"MLflow run {run_id} has no {prefix}/{MANIFEST}. {_where_else(stored, run_id)}")
    if not manifest or not manifest.complete:
        raise InputError(f"MLflow run {run_id} holds only part of its report. Log its output folder again.")
    needed = [
        name
        for name in manifest.files
        if name in ("summary.json", "config.yaml") or name.startswith("tables/")
    ]
    for name in needed:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        fetched = stored.download(artifact_path(prefix, name), scratch)
        shutil.move(fetched, folder / name)
    shutil.move(scratch / MANIFEST, folder / MANIFEST)


def _where_else(stored: Files, run_id: str) -> str:
    paths = stored.listed()
    prefixes = sorted(path for path in paths if artifact_path(path, "report.html") in paths)
    if prefixes:
        return f"It has reports under {examples(prefixes)}: set mlflow.prefix to the one to compare."
    return f"Log a report to it first, with `reporter log FOLDER mlflow.run_id={run_id}`."
