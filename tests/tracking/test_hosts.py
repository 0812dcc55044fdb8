"""Hosted stores, each as a stand-in on loopback before the real server."""

import time
import uuid

import pytest

from reporter.config.paths import is_run_id
from reporter.config.settings import MlflowSettings
from reporter.errors import LoggingError
from reporter.tracking import connection
from reporter.tracking.databricks import full_experiment_name
from reporter.tracking.experiments import runs_with_reports
from reporter.tracking.fetch import fetch_run
from reporter.tracking.folder import log_folder
from reporter.workers import Workers
from tests.tracking.faulty_server import faulty_server
from tests.tracking.folders import GOOD, POOR, write_folder

WORKSPACE = "/subscriptions/s/resourceGroups/g/providers/Microsoft.MachineLearningServices/workspaces/w"


def log(folder, **settings):
    return log_folder(folder, MlflowSettings(**settings), Workers())


@pytest.fixture
def on_disk(tracker, tmp_path):
    """Makes an experiment whose files do not pass through the server."""

    def make(name):
        tracker.client.create_experiment(name, (tmp_path / "bucket").as_uri())
        return name

    return make


@pytest.fixture
def write_once(monkeypatch):
    from mlflow.store.artifact.local_artifact_repo import LocalArtifactRepository

    write, written = LocalArtifactRepository.log_artifact, set()

    def once(self, file, folder=None):
        path = (self.artifact_dir, folder, file.replace("\\", "/").rpartition("/")[2])
        if path in written:
            raise RuntimeError(f"UserError: Resource Conflict: ArtifactId {path} already exists.")
        write(self, file, folder)
        written.add(path)

    monkeypatch.setattr(LocalArtifactRepository, "log_artifact", once)


@pytest.fixture
def plugin(tracker, monkeypatch):
    """Serves a scheme from the real server, as a service's plugin would. Returns the store."""
    from mlflow.store.tracking.rest_store import RestStore
    from mlflow.tracking._tracking_service.utils import _tracking_store_registry
    from mlflow.utils.rest_utils import MlflowHostCreds

    def register(scheme):
        store = RestStore(lambda: MlflowHostCreds(tracker.url))
        monkeypatch.setitem(_tracking_store_registry._registry, scheme, lambda **_: store)
        return store

    return register


@pytest.fixture
def databricks(tracker, monkeypatch):
    """Yields the workspace's address, and the answers to give by a part of the path, each once."""
    user = {"userName": f"{uuid.uuid4().hex}@example.com"}
    answers = {}

    def workspace(method, path):
        if part := next((part for part in answers if part in path), None):
            return answers.pop(part)
        if "/scim/" in path:
            return 200, user
        return None if "/mlflow/" in path else (404, {})

    with faulty_server(tracker.url, workspace) as url:
        names = {"HOST": url, "TOKEN": "dummy", "AUTH_TYPE": "pat", "CONFIG_FILE": "absent"}
        for name, value in names.items():
            monkeypatch.setenv(f"DATABRICKS_{name}", value)
        monkeypatch.setenv("MLFLOW_HTTP_REQUEST_TIMEOUT", "120")  # the first call also imports the SDK
        yield url, f"/Users/{user['userName']}", answers


def test_databricks_gets_an_experiment_in_the_users_folder_and_links(databricks, on_disk, tracker, folder):
    url, home, answers = databricks
    experiment = tracker.client.get_experiment_by_name(on_disk(f"{home}/detection-diagnosis"))
    answers["get-by-name"] = 500, {"error_code": "INTERNAL_ERROR", "message": "A hiccup."}
    logged = log(folder, tracking_uri="databricks")
    run = tracker.client.get_run(logged.run_id)
    assert (answers, run.info.status, run.info.experiment_id) == ({}, "FINISHED", experiment.experiment_id)
    page = f"/ml/experiments/{experiment.experiment_id}/runs/{logged.run_id}/artifacts/diagnosis.html"
    assert url + page in "\n".join(logged.lines)
    assert f"]({page})" in run.data.tags["mlflow.note.content"]


def test_databricks_finds_runs_by_the_name_they_were_logged_to(databricks, on_disk, folder):
    on_disk(f"{databricks[1]}/harbour")
    place = {"tracking_uri": "databricks", "experiment": "harbour"}
    run_id = log(folder, **place).run_id
    assert list(runs_with_reports(MlflowSettings(**place))) == [run_id]


@pytest.mark.parametrize("answer", [(403, {"error_code": "PERMISSION_DENIED", "message": "No."}), (200, {})])
def test_an_unknown_databricks_user_gets_no_shared_folder(databricks, answer):
    databricks[2]["/scim/"] = answer
    with connection.connected("databricks", writing=False) as store:
        assert full_experiment_name(store, "harbour") == "/harbour"


def test_a_hung_databricks_is_given_up(databricks, folder, monkeypatch):
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_TIMEOUT", "1")
    databricks[2]["runs/get"] = "hang"
    started = time.monotonic()
    with pytest.raises(LoggingError, match="did not answer"):
        log(folder, tracking_uri="databricks", run_id="0" * 32)
    assert time.monotonic() - started < 30  # its SDK waits 60 s, and then tries again


@pytest.mark.usefixtures("write_once")
def test_azure_gets_what_its_limits_allow(plugin, on_disk, tracker, folder, monkeypatch):
    store, batches = plugin("azureml"), []
    send = store.log_batch

    def counted(run_id, metrics, params, tags):
        batches.append(len(metrics))
        send(run_id, metrics, params, tags)

    monkeypatch.setattr(store, "log_batch", counted)
    uri = f"azureml://127.0.0.1/{uuid.uuid4().hex}{WORKSPACE}"
    write_folder(folder, GOOD, f"data.classes=[cat, dog, {'x' * 600}]")
    logged = log(folder, tracking_uri=uri, experiment=on_disk(uuid.uuid4().hex))
    data, said = tracker.client.get_run(logged.run_id).data, "\n".join(logged.lines)
    assert "diagnosis/map50_95" in data.metrics
    assert len(data.metrics) <= 50
    assert max(batches) <= 250
    assert max(map(len, data.params.values())) == 500
    assert len(data.tags) <= 50
    assert max(map(len, data.tags.values())) <= 1000
    assert "takes 50 metrics in a run" in said
    assert f"https://ml.azure.com/runs/{logged.run_id}?wsid={WORKSPACE}" in said
    assert "127.0.0.1" not in said
    assert is_run_id(str(uuid.uuid4()))


@pytest.mark.parametrize(
    ("kind", "command"),
    [
        (
            "mlflow-tracking-server",
            "create-presigned-mlflow-tracking-server-url --tracking-server-name boats",
        ),
        ("mlflow-app", "create-presigned-mlflow-app-url --arn arn:aws:"),
    ],
)
def test_sagemaker_gets_the_command_that_opens_its_ui(plugin, on_disk, folder, kind, command):
    plugin("arn")
    uri = f"arn:aws:sagemaker:eu-west-1:000000000000:{kind}/boats"
    said = "\n".join(log(folder, tracking_uri=uri, experiment=on_disk(uuid.uuid4().hex)).lines)
    assert command in said
    assert "--region eu-west-1" in said
    assert "127.0.0.1" not in said


@pytest.mark.usefixtures("write_once")
def test_a_store_that_writes_once_takes_a_report_again_but_no_other(on_disk, tracker, folder, tmp_path):
    experiment = on_disk(uuid.uuid4().hex)
    for _ in range(2):
        run = tracker.log(folder, experiment=experiment)
        assert run.info.status == "FINISHED"
    with pytest.raises(LoggingError, match=r"only once.*mlflow\.prefix"):
        tracker.log(write_folder(tmp_path / "poor", POOR), run_id=run.info.run_id)
    assert tracker.client.get_run(run.info.run_id).data.metrics == run.data.metrics
    back = fetch_run(run.info.run_id, tracker.settings(), tmp_path / "back")
    assert (back / "summary.json").read_bytes() == (folder / "summary.json").read_bytes()


@pytest.mark.parametrize(("status", "code"), [(503, "TEMPORARILY_UNAVAILABLE"), (500, "INTERNAL_ERROR")])
def test_mlflows_own_5xx_answers_are_tried_four_times(tracker, folder, monkeypatch, status, code):
    monkeypatch.setattr(connection, "_RETRY_PAUSES", (0.3, 0.01, 0.01))
    tries = []

    def failing(method, path):
        tries.append(path)
        return status, {"error_code": code, "message": "The database is restarting."}

    with faulty_server(tracker.url, failing) as url, pytest.raises(LoggingError, match=f"HTTP {status}"):
        log(folder, tracking_uri=url, run_id="0" * 32)
    assert len(tries) == 4


def test_a_refused_host_header_is_not_blamed_on_credentials(tracker, folder):
    # The real server gets the header as it is, and knows no such name.
    with (
        faulty_server(tracker.url, lambda method, path: None, host="mlflow.invalid") as url,
        pytest.raises(LoggingError, match=r"Host header.*--allowed-hosts"),
    ):
        log(folder, tracking_uri=url)


def test_links_name_the_workspace(tracker, folder, monkeypatch):
    from reporter.tracking.links import run_link, runs_link

    run = tracker.log(folder)
    monkeypatch.setenv("MLFLOW_WORKSPACE", "team-a")
    store = connection.Store(tracker.url, {}, tracker.client)
    assert all("&workspace=team-a" in link for link in (run_link(store, run, "x"), runs_link(store, run)))


def test_an_active_run_in_the_default_file_store_is_reached_every_time(tmp_path, monkeypatch):
    import mlflow

    from reporter import Collector

    monkeypatch.setenv("MLFLOW_ALLOW_FILE_STORE", "true")
    mlflow.MlflowClient((tmp_path / "mlruns").as_uri()).create_experiment("old")
    collector = Collector(["cat"])
    collector.add("x", {"boxes": [[0, 0, 9, 9]], "labels": [0]}, None)
    evaluation = collector.evaluate()
    with mlflow.start_run(experiment_id="0") as run:
        assert evaluation.log(0) == evaluation.log(1, run_id=run.info.run_id) == run.info.run_id
    assert not (tmp_path / "mlflow.db").exists()
