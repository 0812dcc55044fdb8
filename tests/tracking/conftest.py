import uuid
from pathlib import Path

import pytest

from reporter.config.settings import MlflowSettings
from reporter.tracking.folder import log_folder
from reporter.workers import Workers
from tests.browser.fixtures import browser, open_page  # noqa: F401
from tests.tracking.folders import write_folder


class Tracker:
    """An experiment of one test's own on the real server."""

    def __init__(self, url):
        from mlflow import MlflowClient

        self.url, self.client, self.experiment = url, MlflowClient(url), uuid.uuid4().hex
        self.experiment_id = self.client.create_experiment(self.experiment)

    def settings(self, **changes):
        return MlflowSettings(**{"tracking_uri": self.url, "experiment": self.experiment, **changes})

    def log(self, folder, **changes):
        return self.client.get_run(log_folder(folder, self.settings(**changes), Workers()).run_id)

    def training_run(self, **tags):
        return self.client.create_run(self.experiment_id, tags=tags).info.run_id

    def runs(self):
        return self.client.search_runs([self.experiment_id])

    def history(self, run_id, key):
        return [(point.step, point.value) for point in self.client.get_metric_history(run_id, key)]

    def files(self, run_id, under=None):
        listed = self.client.list_artifacts(run_id, under)
        return {
            path
            for file in listed
            for path in (self.files(run_id, file.path) if file.is_dir else [file.path])
        }

    def text(self, run_id, path):
        return Path(self.client.download_artifacts(run_id, path, ".")).read_text("utf-8", "replace")


@pytest.fixture
def tracker(mlflow_server):
    return Tracker(mlflow_server)


@pytest.fixture
def folder(tmp_path):
    return write_folder(tmp_path / "report")
