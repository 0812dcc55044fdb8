"""An active MLflow run, as a user's training script holds one."""

import pytest


@pytest.fixture
def training_run(tmp_path_factory, monkeypatch):
    import mlflow

    store = tmp_path_factory.getbasetemp() / "training"
    store.mkdir(exist_ok=True)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{store.as_posix()}/mlflow.db")
    folder = tmp_path_factory.mktemp("artifacts")
    experiment = mlflow.create_experiment(folder.name, folder.as_uri())
    monkeypatch.setenv("MLFLOW_EXPERIMENT_ID", experiment)
    yield mlflow.start_run(experiment_id=experiment).info
    mlflow.end_run()
