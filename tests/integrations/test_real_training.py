"""A real YOLOv8n, trained on the CPU until it detects something."""

import json
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import reporter

pytestmark = pytest.mark.integration
EPOCHS = 24


@pytest.fixture(scope="module")
def trained(tmp_path_factory, offline):
    from mlflow import MlflowClient

    folder = tmp_path_factory.mktemp("yolo")
    uri = f"sqlite:///{folder.as_posix()}/mlflow.db"
    own = {
        key: value for key, value in os.environ.items() if not key.startswith(("MLFLOW", "PYTEST", "GITHUB"))
    }
    own |= {"MLFLOW_TRACKING_URI": uri, "MLFLOW_DISABLE_TELEMETRY": "true", "OMP_NUM_THREADS": "1"}
    subprocess.run(
        [sys.executable, Path(__file__).with_name("train_yolo.py")], cwd=folder, env=own, check=True
    )
    results = json.loads((folder / "results.json").read_bytes())
    return SimpleNamespace(folder=folder, client=MlflowClient(uri), results=results)


def test_no_callback_failed(trained):
    assert {name: result["faults"] for name, result in trained.results.items() if result["faults"]} == {}


def test_curves_and_report_are_in_ultralytics_own_run(trained):
    result, client = trained.results["train"], trained.client
    run = client.get_run(result["run_id"])
    assert result["summary"]["overall"]["map50"] > 0.1
    assert run.info.status == "FINISHED"
    assert run.data.metrics["diagnosis/map50"] == result["summary"]["overall"]["map50"]
    assert {"diagnosis.html", "weights"} <= {file.path for file in client.list_artifacts(run.info.run_id)}
    assert "estimator_name" not in run.data.tags  # what MLflow's autologging would leave of scikit-learn

    def curve(key):
        return {point.step: point.value for point in client.get_metric_history(run.info.run_id, key)}

    ours, theirs = curve("diagnosis/map50"), curve("metrics/mAP50B")
    assert (
        ours.keys() == theirs.keys() == curve("diagnosis/class_ap/trawler").keys() == set(range(EPOCHS + 1))
    )
    assert ours == pytest.approx(theirs, abs=0.01)


def test_the_callback_agrees_with_the_saved_files(trained):
    files = reporter.evaluate(
        trained.folder / "scenes/data.yaml", trained.folder / "runs/val/predictions.json"
    )
    summary = trained.results["val"]["summary"]
    assert summary["counts"] == files.summary["counts"]
    for key in ("map50", "map50_95"):
        assert summary["overall"][key] == pytest.approx(files.summary["overall"][key], abs=0.001)
    assert summary["coco"] == pytest.approx(files.summary["coco"], abs=0.001)


@pytest.mark.parametrize("name", ["train", "val", "single_cls"])
def test_the_callback_is_close_to_ultralytics_own_numbers(trained, name):
    result = trained.results[name]
    for key in ("map50", "map50_95"):
        assert result["summary"]["overall"][key] == pytest.approx(result[key], abs=0.01)


def test_labels_come_back_to_original_pixels_in_every_validator(trained):
    scenes, corners = trained.folder / "scenes", ["x1", "y1", "x2", "y2"]
    labels = reporter.diagnose(scenes / "data.yaml", trained.folder / "runs/val/predictions.json").objects
    tables = list(trained.folder.glob("runs/*/diagnosis/tables/objects.parquet"))
    assert len(tables) == len(trained.results)
    for table in map(pd.read_parquet, tables):
        assert table.image.tolist() == labels.image.tolist()
        np.testing.assert_allclose(table[corners], labels[corners], atol=0.01)


def test_the_gap_to_ultralytics_is_its_integration_rule(trained):
    from ultralytics.utils.metrics import compute_ap

    tables, result = trained.folder / "runs/val/diagnosis/tables", trained.results["val"]
    objects, predictions = (
        pd.read_parquet(tables / f"{name}.parquet") for name in ("objects", "predictions")
    )
    ranked = predictions.sort_values("confidence", ascending=False)
    by_its_rule = []
    for name, row in result["summary"]["classes"].items():
        found = ranked.index[ranked["class"] == name].isin(objects.prediction).cumsum()
        by_its_rule.append(compute_ap(found / row["objects"], found / np.arange(1, len(found) + 1))[0])
    assert np.mean(by_its_rule) == pytest.approx(result["map50"], abs=0.0002)
