"""What lets a user choose a model from MLflow's views, against the real server."""

import json
import os
import shlex
import subprocess
import sys
import time

import pytest

import reporter
from reporter.config.settings import MlflowSettings
from reporter.tracking.fetch import fetch_run
from reporter.tracking.folder import log_folder
from reporter.workers import Workers
from tests.helpers import invoke
from tests.mlflow_server import serving
from tests.tracking.folders import GOOD, POOR, write_folder

NOTE = "mlflow.note.content"


def diagnosis(name, found, **options):
    collector = reporter.Collector(["cat"])
    for image in range(4):
        labels = {"boxes": [[0, 0, 9, 9]], "labels": [0]}
        collector.add(str(image), labels, {**labels, "scores": [0.9]} if image < found else None)
    return collector.diagnose(name=name, **options)


@pytest.fixture
def with_baseline(tmp_path):
    return diagnosis("new", 4, baseline=diagnosis("old", 1).save(tmp_path / "old")).save(tmp_path / "new")


def said(tracker, folder, **changes):
    return "\n".join(log_folder(folder, tracker.settings(**changes), Workers()).lines)


def test_a_failed_gate_shows_in_the_default_columns(tracker, tmp_path):
    def shown(name, dataset):
        tags = tracker.log(write_folder(tmp_path / name, dataset, "gates.overall.recall.min=0.5")).data.tags
        red, green, _ = bytes.fromhex(tags["mlflow.runColor"][1:])
        return tags["mlflow.source.name"], red > 2 * green

    assert shown("good", GOOD) == ("✓ gates passed", False)
    assert shown("poor", POOR) == ("✗ gates FAILED", True)


def test_the_terminal_and_the_description_link_to_the_comparison(tracker, with_baseline):
    lines = said(tracker, with_baseline)
    (run,) = tracker.runs()
    page = f"runs/{run.info.run_id}/artifacts/diagnosis/compare.html?"
    assert page in lines
    assert page in run.data.tags[NOTE]
    assert 'href="compare.html"' in tracker.text(run.info.run_id, "diagnosis.html")


def test_a_logged_model_gets_the_comparison(tracker, with_baseline):
    model_id = tracker.client.create_logged_model(tracker.experiment_id, "detector").model_id
    assert f"/models/{model_id}/artifacts" in said(tracker, with_baseline, model=model_id)
    files = {file.path for file in tracker.client.list_logged_model_artifacts(model_id)}
    assert files == {"diagnosis.html", "diagnosis-compare.html"}


def test_the_latest_version_is_confirmed_and_starts_in_plain_words(tracker, with_baseline):
    name = tracker.client.create_registered_model(tracker.experiment).name
    for _ in range(2):
        tracker.client.create_model_version(name, "s3://bucket/weights")
    lines = said(tracker, with_baseline, model=f"models:/{name}/latest")
    assert f"Attached to version 2 of {name}." in lines
    assert f"{tracker.url}/#/models/{name}/versions/2" in lines
    description = tracker.client.get_model_version(name, "2").description
    assert description[:32] == "mAP50-95 1.000, precision 1.000,"  # what the list of versions shows
    assert "[Open the diagnosis comparison" in description


def test_a_comparison_or_ranking_of_run_ids_goes_to_their_experiment(tracker):
    place = {"tracking_uri": tracker.url, "experiment": tracker.experiment}
    ids = [diagnosis(f"epoch{found}", found).log(**place) for found in (1, 4, 2)]
    reporter.compare(*ids[:2], tracking_uri=tracker.url).log()
    result = invoke("compare", *ids, f"mlflow.tracking_uri={tracker.url}")
    assert result.exit_code == 0, result.output
    runs = {run.info.run_name: run.data.tags for run in tracker.runs()}
    assert "epoch4 vs epoch1" in runs
    assert runs["Ranking of 3 runs"]["diagnosis/best"] == "epoch4"
    assert "No. 3, epoch1" in runs["Ranking of 3 runs"][NOTE]


def test_logging_again_keeps_the_duration(tracker, folder):
    first = tracker.log(folder).info
    time.sleep(0.01)
    assert tracker.log(folder).info.end_time == first.end_time > first.start_time


def test_three_commands_at_once_log_each_number_once(tracker, folder):
    place = [f"mlflow.tracking_uri={tracker.url}", f"mlflow.experiment={tracker.experiment}"]
    command = [sys.executable, "-m", "reporter", "log", folder, *place]
    commands = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for _ in range(3)]
    assert [each.wait() for each in commands] == [0, 0, 0]
    (run,) = tracker.runs()
    assert len(tracker.history(run.info.run_id, "diagnosis/recall")) == 1


def test_the_printed_server_and_the_local_store_share_their_files(folder, tmp_path):
    from mlflow import MlflowClient

    lines = log_folder(folder, MlflowSettings(), Workers()).lines
    printed = next(line for line in lines if "Start its UI" in line).partition(":")[2]
    command = [word.strip('"') for word in shlex.split(printed, posix=os.name != "nt")]
    (tmp_path / "elsewhere").mkdir()
    with serving(command, tmp_path / "elsewhere") as url:
        MlflowClient(url).create_experiment("served")
        direct, served = (
            MlflowSettings(experiment="served"),
            MlflowSettings(tracking_uri=url, experiment="served"),
        )
        for name, written, read in (("a", direct, served), ("b", served, direct)):
            run_id = log_folder(
                write_folder(tmp_path / name, GOOD, f"name={name}"), written, Workers()
            ).run_id
            back = fetch_run(run_id, read, tmp_path / f"{name}-back")
            assert json.loads((back / "summary.json").read_bytes())["name"] == name
