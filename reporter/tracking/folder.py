"""Logs a finished output folder to an MLflow run."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from reporter.config.settings import MlflowSettings
from reporter.config.shell import command_line
from reporter.report.showcase import SHOWCASE_INDEX, ValidationSet
from reporter.tracking import facts
from reporter.tracking.artifacts import Uploader
from reporter.tracking.connection import Store, connected
from reporter.tracking.contents import Contents, read_contents
from reporter.tracking.description import described
from reporter.tracking.keys import change_values, curve_values, summary_values
from reporter.tracking.links import Logged, logged, run_link
from reporter.tracking.metrics import curve_metrics, send, value_metrics
from reporter.tracking.models import Model, find_model
from reporter.tracking.runs import run_to_log_to
from reporter.tracking.selection import artifact_path, chosen_files
from reporter.tracking.tables import TABLES_TAG, tables_tag, write_view_tables
from reporter.workers import Workers

if TYPE_CHECKING:
    from mlflow.entities import Run

_DESCRIPTION = "mlflow.note.content"
_COMPARISON_FILES = {
    "compare.html": "compare.html",
    "compare.json": "compare.json",
    "compare.md": "summary.md",
}


def log_folder(folder: Path, settings: MlflowSettings, workers: Workers) -> Logged:
    """Raises `LoggingError`, or `InputError` if the folder is not a finished one."""
    try:
        return _log_contents(read_contents(folder), settings, workers)
    except KeyboardInterrupt as stop:
        later = command_line("reporter", "log", str(folder))
        stop.add_note(f"The report is written. Send it later with: {later}")
        raise


def _log_contents(contents: Contents, settings: MlflowSettings, workers: Workers) -> Logged:
    page = artifact_path(settings.prefix, contents.page)
    with connected(settings.tracking_uri, writing=True) as store, TemporaryDirectory() as scratch:
        model = find_model(store, settings.model)
        with run_to_log_to(store, settings, facts.run_name(contents), contents.origin) as run:
            notes = _log_numbers(store, run, contents, settings, model)
            uploader = Uploader(store, run, settings.prefix, Path(scratch), workers)
            tables, file_notes = _log_files(uploader, contents)
            _point_to_files(store, run, contents, settings.prefix, tables)
            _attach(uploader, contents, model)
        return logged(store, run, page, notes + file_notes, pictures=SHOWCASE_INDEX in contents.files)


def _log_numbers(
    store: Store, run: "Run", contents: Contents, settings: MlflowSettings, model: Model
) -> tuple[str, ...]:
    prefix, labels = settings.prefix, contents.showcase.labels if contents.showcase else None
    if labels:
        _log_dataset(store, run, labels, prefix)
    # Changes that an earlier report measured against its baseline are not this one's.
    earlier = [
        key.removeprefix(f"{prefix}/") for key in run.data.metrics if key.startswith(f"{prefix}/change/")
    ]
    values = dict.fromkeys(earlier) | (summary_values(contents.summary) if contents.summary else {})
    values |= change_values(contents.comparison) if contents.comparison else {}
    metrics = value_metrics(store, run, settings, values, model.metric_fields(labels))
    metrics += curve_metrics(store, run, prefix, curve_values(contents.summary))

    params = {f"{prefix}/{key}": value for key, value in facts.params(contents).items()}
    changed = {key: value for key, value in params.items() if run.data.params.get(key, value) != value}
    # A comparison that is added to a run must not pass off its gates as those of the run's diagnosis.
    start = f"{prefix}/compare_" if settings.run_id and not contents.summary else f"{prefix}/"
    tags = {start + key: value for key, value in facts.tags(contents).items()} | changed
    new_params = {key: value for key, value in params.items() if key not in run.data.params}
    send(store, run, metrics, new_params, tags | settings.tags)
    for key in {*params, *(start + key for key in facts.TAGS)}.intersection(run.data.tags).difference(tags):
        store.client.delete_tag(run.info.run_id, key)
    note = f"MLflow keeps a param's first value, so the new {', '.join(changed)} is in a tag of that name."
    return (note,) if changed else ()


def _log_dataset(store: Store, run: "Run", labels: ValidationSet, prefix: str) -> None:
    from mlflow.entities import Dataset, DatasetInput, InputTag

    profile = json.dumps({"num_rows": labels.images, "objects": labels.objects})
    dataset = Dataset(labels.name, labels.digest, "code", json.dumps({"tags": {}}), profile=profile)
    store.client.log_inputs(
        run.info.run_id, [DatasetInput(dataset, [InputTag("mlflow.data.context", prefix)])]
    )


def _log_files(uploader: Uploader, contents: Contents) -> tuple[list[str] | None, tuple[str, ...]]:
    """The tables' names, and notes for the user. A comparison alone leaves the run's diagnosis as it is."""
    if not contents.summary:
        uploader.add({name: contents.folder / source for name, source in _COMPARISON_FILES.items()})
        return None, ()
    files = {name: contents.folder / name for name in chosen_files(contents)}
    tables = write_view_tables(contents.summary, files, uploader.prefix, uploader.scratch)
    return list(tables), uploader.replace_all(files | tables)


def _point_to_files(
    store: Store, run: "Run", contents: Contents, prefix: str, tables: list[str] | None
) -> None:
    before = store.client.get_run(run.info.run_id).data.tags  # others may have written during the upload
    tags = {_DESCRIPTION: _description(before.get(_DESCRIPTION), run, contents, prefix)}
    if tables is not None:
        tags[TABLES_TAG] = tables_tag(before.get(TABLES_TAG), prefix, tables)
    send(store, run, [], tags=tags)


def _attach(uploader: Uploader, contents: Contents, model: Model) -> None:
    client, page = uploader.store.client, contents.page
    if model.logged_id:
        report = uploader.named_for_upload(page, contents.folder / page)
        client.log_model_artifact(model.logged_id, str(report))
    if version := model.version:
        description = _description(version.description, uploader.run, contents, uploader.prefix)
        client.update_model_version(version.name, version.version, description)


def _description(before: str | None, run: "Run", contents: Contents, prefix: str) -> str:
    subject, title = (prefix, "report") if contents.summary else (f"{prefix}/compare", "comparison")
    link = run_link(run, artifact_path(prefix, contents.page))
    headline, points = facts.headline(contents), facts.top_points(contents)
    return described(before, subject, f"Open the {prefix} {title}", link, headline, points)
