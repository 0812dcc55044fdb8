import logging
import os

import pytest

from reporter.config.settings import MlflowSettings
from reporter.tracking.folder import log_folder
from reporter.tracking.metrics import log_summary
from reporter.tracking.runs import with_active_run
from reporter.workers import Workers
from tests.tracking.folders import report_of


@pytest.fixture
def active(tracker, monkeypatch):
    import mlflow

    monkeypatch.setenv("MLFLOW_TRACKING_URI", tracker.url)
    with mlflow.start_run(experiment_id=tracker.experiment_id) as run:
        yield run.info.run_id


def test_the_active_run_is_joined_and_nothing_else_changes(tracker, active, folder, capfd):
    import mlflow

    def state():
        root = logging.getLogger()
        return (
            dict(os.environ),
            mlflow.get_tracking_uri(),
            mlflow.active_run(),
            root.level,
            list(root.handlers),
        )

    before, settings = state(), with_active_run(MlflowSettings(step=3))
    capfd.readouterr()
    assert log_summary(report_of().summary, settings).run_id == active
    assert log_folder(folder, settings, Workers()).run_id == active
    assert state() == before
    assert capfd.readouterr() == ("", "")
    assert tracker.history(active, "diagnosis/tp") == [(3, 2)]
    assert [run.info.status for run in tracker.runs()] == ["RUNNING"]


@pytest.mark.parametrize(
    "place", [{"run_id": "other"}, {"experiment": "other"}, {"tracking_uri": "sqlite:///x"}]
)
def test_a_named_place_beats_the_active_run(active, place):
    assert with_active_run(MlflowSettings(**place)) == MlflowSettings(**place)


def test_mlflow_run_id_is_an_active_run_only_for_those_who_ask(tracker, folder, monkeypatch):
    run_id = tracker.training_run()
    monkeypatch.setenv("MLFLOW_RUN_ID", run_id)
    assert with_active_run(MlflowSettings()).run_id == run_id
    assert tracker.log(folder).info.run_id != run_id
    assert os.environ["MLFLOW_RUN_ID"] == run_id


@pytest.mark.parametrize("variable", ["MLFLOW_EXPERIMENT_NAME", "MLFLOW_EXPERIMENT_ID"])
def test_without_an_active_run_mlflows_own_settings_place_a_new_one(tracker, monkeypatch, variable, capfd):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", tracker.url)
    monkeypatch.setenv(variable, tracker.experiment if "NAME" in variable else tracker.experiment_id)
    logged = log_summary(report_of().summary, with_active_run(MlflowSettings()))
    assert [(run.info.run_id, run.info.status) for run in tracker.runs()] == [(logged.run_id, "FINISHED")]
    assert capfd.readouterr() == ("", "")
