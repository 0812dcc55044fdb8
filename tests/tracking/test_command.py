import os
import shlex
import subprocess
import sys

import pytest

from reporter.tracking import connection
from reporter.tracking.databases import sqlite_uri
from tests.helpers import invoke
from tests.mlflow_server import free_port
from tests.tracking.folders import GOOD, POOR, write_folder


def log(*arguments):
    return invoke("log", *arguments)


def test_the_folders_settings_apply_under_the_overrides(tracker, folder):
    stored = [f"mlflow.tracking_uri={tracker.url}", f"mlflow.experiment={tracker.experiment}"]
    result = log(write_folder(folder, GOOD, *stored, "mlflow.enabled=false"), "mlflow.prefix=val")
    (run,) = tracker.runs()
    assert result.exit_code == 0
    assert f"{tracker.url}/#/experiments/{tracker.experiment_id}/runs/{run.info.run_id}" in result.output
    assert run.data.metrics["val/tp"] == 2


def test_credentials_that_the_folder_lost_come_from_the_environment(monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", whole := "http://alice:hunter2@127.0.0.1:5000")
    for stored, used in (("http://127.0.0.1:5000", whole), ("http://127.0.0.1:5001",) * 2):
        with connection.connected(stored, writing=True) as store:
            assert store.uri == used


def test_a_server_that_is_down_is_status_3(folder, monkeypatch):
    monkeypatch.setattr(connection, "_RETRY_PAUSES", ())
    result = log(folder, f"mlflow.tracking_uri=http://127.0.0.1:{free_port()}")
    assert result.exit_code == 3
    assert "cannot be reached" in result.output


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["absent"], "not an output folder"),
        (["report", "matching.iou=0.6"], "mlflow.* settings only"),
        (["report", "mlflow.prefx=a"], "Did you mean 'prefix'"),
    ],
)
def test_bad_input_is_status_2_and_makes_no_store(folder, arguments, words):
    result = log(*arguments)
    assert (result.exit_code, words in result.output) == (2, True)
    assert list(folder.parent.iterdir()) == [folder]


def test_a_damaged_folder_is_status_2(folder):
    (folder / "summary.json").write_text("{")
    result = log(folder)
    assert (result.exit_code, "is damaged" in result.output) == (2, True)


def test_two_commands_at_once_share_one_new_store(tmp_path):
    from mlflow import MlflowClient

    home = tmp_path / "my café 100%"
    (home / "mlruns" / "0").mkdir(parents=True)
    (home / "mlruns" / "0" / "meta.yaml").touch()  # an old file store, which MLflow would choose and refuse
    commands = [
        [sys.executable, "-X", "utf8", "-m", "reporter", "log", write_folder(tmp_path / name, dataset)]
        for name, dataset in (("good", GOOD), ("poor", POOR))
    ]
    options = {"cwd": home, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    processes = [subprocess.Popen(command, **options) for command in commands]
    outputs = [process.communicate() for process in processes]

    assert [errors for _, errors in outputs] == ["", ""]
    assert sorted(path.name for path in home.iterdir()) == ["mlflow.db", "mlruns"]
    uri = sqlite_uri(home / "mlflow.db")
    serve = next(line for line in outputs[0][0].splitlines() if "Start" in line).partition(":")[2]
    words = [word.strip('"') for word in shlex.split(serve, posix=os.name != "nt")]
    assert words[6:] == ["--artifacts-destination", (home / "mlartifacts").as_uri()]
    assert words[:6] == [sys.executable, "-m", "mlflow", "ui", "--backend-store-uri", uri]
    client = MlflowClient(uri)
    runs = client.search_runs([client.get_experiment_by_name("detection-diagnosis").experiment_id])
    assert sorted((run.info.status, run.data.metrics["diagnosis/tp"]) for run in runs) == [
        ("FINISHED", 1),
        ("FINISHED", 2),
    ]
    assert len(list(home.glob("mlruns/*/*/artifacts/diagnosis.html"))) == 2
