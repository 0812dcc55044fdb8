"""Logs a finished output folder to an MLflow run."""

import json
from contextlib import AbstractContextManager
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from typing import TYPE_CHECKING

from reporter.config.settings import MlflowSettings
from reporter.config.shell import command_line
from reporter.errors import LoggingError
from reporter.report.overlays.paths import name_digest
from reporter.report.overlays.showcase import SHOWCASE_INDEX, ValidationSet
from reporter.store.image_root import home_folder
from reporter.store.locks import file_lock
from reporter.store.manifest import folder_format
from reporter.tracking import facts
from reporter.tracking.artifacts import Uploader
from reporter.tracking.attach import attach
from reporter.tracking.connection import Store, connected
from reporter.tracking.contents import Contents, read_contents
from reporter.tracking.description import described, without_lines
from reporter.tracking.evaluation_tables import TABLES_TAG, tables_tag, write_view_tables
from reporter.tracking.files import Files
from reporter.tracking.hosts import Host
from reporter.tracking.keys import change_values, curve_values, summary_values
from reporter.tracking.links import ALL_RUNS, Logged, logged, run_link, runs_link
from reporter.tracking.metrics import curve_metrics, send, value_metrics
from reporter.tracking.models import Model, find_model
from reporter.tracking.outgoing import Outgoing, outgoing, short_tags
from reporter.tracking.places import Place, comparison_place
from reporter.tracking.runs import run_to_log_to
from reporter.tracking.selection import artifact_path, chosen_files
from reporter.tracking.views import saved_views
from reporter.workers import Workers

if TYPE_CHECKING:
    from mlflow.entities import Run

_DESCRIPTION = "mlflow.note.content"
_COMPARISON_FILES = {"html": "compare.html", "json": "compare.json", "md": "summary.md"}


def log_folder(folder: Path, settings: MlflowSettings, workers: Workers) -> Logged:
    """Raises `LoggingError`, or `InputError` if the folder is not a finished one."""
    try:
        contents = read_contents(folder)
        with _one_at_a_time(contents):
            return _log_contents(contents, settings, workers)
    except KeyboardInterrupt as stop:
        stop.add_note(send_later(folder))
        raise
    except (MemoryError, ImportError) as error:  # under a memory cap, MLflow's libraries may not load
        raise LoggingError(f"MLflow could not run: {str(error) or 'the memory ran out'}.") from None


def send_later(folder: Path | str) -> str:
    return f"The report is written. Send it later with: {command_line('reporter', 'log', str(folder))}"


def _one_at_a_time(contents: Contents) -> AbstractContextManager[None]:
    """Each logging sends what the run lacks, so several at once would each send all."""
    users_own = name_digest(f"{home_folder()} {contents.origin}")
    return file_lock(Path(gettempdir(), f"reporter-{users_own}.lock"))


def _log_contents(local: Contents, settings: MlflowSettings, workers: Workers) -> Logged:
    with TemporaryDirectory() as scratch:
        sent = outgoing(local, Path(scratch, "outgoing"))
        contents, prefix = sent.contents, settings.prefix
        name, gates = facts.run_name(contents), facts.tags(contents).get("gates")
        with connected(settings.tracking_uri, writing=True) as store:
            model = find_model(store, settings.model)
            with run_to_log_to(store, settings, name, contents.origin, gates) as run:
                stored = Files(store, run.info.artifact_uri)
                uploader = Uploader(store, run, stored, prefix, Path(scratch), workers)
                pages, notes = _fill_run(uploader, sent, settings, model)
                model_links, model_notes = attach(uploader, sent, model)
            labels = ("This run", "Comparison")
            links = dict(zip(labels, pages.values(), strict=False)) | model_links
            links |= _links_to_all_runs(store, run, contents, prefix)
            return logged(store, run, links, notes + model_notes)


def _fill_run(
    uploader: Uploader, sent: Outgoing, settings: MlflowSettings, model: Model
) -> tuple[dict[str, str], tuple[str, ...]]:
    """The links to its pages by their kind, and notes for the user."""
    store, run, prefix, contents = uploader.store, uploader.run, uploader.prefix, sent.contents
    place, tables = comparison_place(run, contents, settings), None
    if contents.summary:
        files = {name: sent.file(name) for name in chosen_files(contents)}
        tables = write_view_tables(contents.summary, files, prefix, uploader.scratch)
        format = folder_format(contents.folder)
        stale = uploader.withdraw_earlier(files | tables, format)
        notes = _log_numbers(store, run, contents, settings, model, place)
        notes += uploader.complete(files | tables, stale, format)
    else:  # a comparison alone leaves the run's diagnosis as it is
        uploader.add({f"{place.stem}.{kind}": sent.file(name) for kind, name in _COMPARISON_FILES.items()})
        notes = _log_numbers(store, run, contents, settings, model, place)
    names = {"report": "report.html", "comparison": f"{place.stem}.html"}
    pages = {kind: run_link(store, run, artifact_path(prefix, names[kind])) for kind in contents.pages}
    _point_to_files(uploader, contents, pages, tables, place)
    return pages, notes


def _links_to_all_runs(store: Store, run: "Run", contents: Contents, prefix: str) -> dict[str, str]:
    if store.host in (Host.AZURE, Host.OTHER):  # they have UIs of their own
        return {}
    links = {"All, charted": runs_link(store, run, compareRunsMode="CHART")}
    if views := saved_views(store, run, prefix):
        table, charts = views
        links = {
            ALL_RUNS: runs_link(store, run, viewStateShareKey=table),
            "All, charted": runs_link(store, run, compareRunsMode="CHART", viewStateShareKey=charts),
        }
    if SHOWCASE_INDEX in contents.files:
        links["Side by side"] = runs_link(store, run, compareRunsMode="ARTIFACT")
    return links


def _log_numbers(
    store: Store, run: "Run", contents: Contents, settings: MlflowSettings, model: Model, place: Place
) -> tuple[str, ...]:
    """Logs the metrics, params and tags. Returns notes for the user."""
    prefix = settings.prefix
    labels = contents.showcase.labels if contents.showcase else None
    if labels:
        _log_dataset(store, run, labels, prefix)
    values = summary_values(contents.summary) if contents.summary else {}
    values |= change_values(contents.comparison, place.section) if contents.comparison else {}
    values = dict.fromkeys(place.stale_metrics) | values  # None clears a metric
    metrics = value_metrics(store, run, settings, values, model.metric_fields(labels))
    metrics += curve_metrics(store, run, prefix, curve_values(contents.summary))

    longest = store.limits.param_length
    params = {f"{prefix}/{key}": value[:longest] for key, value in facts.params(contents).items()}
    changed = {key: value for key, value in params.items() if run.data.params.get(key, value) != value}
    said = facts.tags(contents)
    tags = {place.tag_start + key: value[: store.limits.tag_length] for key, value in said.items()} | changed
    new_params = {key: value for key, value in params.items() if key not in run.data.params}
    notes = send(store, run, metrics, new_params, tags | short_tags(settings.tags))
    our_old_tags = {*params, *place.stale_tags}.intersection(run.data.tags)
    for key in our_old_tags.difference(tags):
        store.client.delete_tag(run.info.run_id, key)
    note = f"MLflow keeps a param's first value, so the new {', '.join(changed)} is in a tag of that name."
    return (*notes, note) if changed else notes


def _log_dataset(store: Store, run: "Run", labels: ValidationSet, prefix: str) -> None:
    from mlflow.entities import Dataset, DatasetInput, InputTag

    profile = json.dumps({"num_rows": labels.images, "objects": labels.objects})
    dataset = Dataset(labels.name, labels.digest, "code", json.dumps({"tags": {}}), profile=profile)
    store.client.log_inputs(
        run.info.run_id, [DatasetInput(dataset, [InputTag("mlflow.data.context", prefix)])]
    )


def _point_to_files(
    uploader: Uploader,
    contents: Contents,
    pages: dict[str, str],
    tables: dict[str, Path] | None,
    place: Place,
) -> None:
    """Links the run's description to the pages, and lists the tables for the Evaluation view."""
    store, run, prefix = uploader.store, uploader.run, uploader.prefix
    before = store.client.get_run(run.info.run_id).data.tags  # others may have written during the upload
    subject = prefix if contents.summary else f"{prefix}/{place.stem}"
    text = before.get(_DESCRIPTION)
    if place.replaces_added:
        text = without_lines(text, f"{prefix}/compare")
    links = {f"Open the {prefix} {kind}": link for kind, link in pages.items()}
    headline, points = facts.headline(contents), facts.top_points(contents)
    tags = {_DESCRIPTION: described(text, subject, links, headline, points, longest=store.limits.tag_length)}
    if tables is not None:
        tags[TABLES_TAG] = tables_tag(before.get(TABLES_TAG), prefix, tables)
    send(store, run, [], tags=tags)
