"""The command as users call it."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import cv2
import numpy as np
import pytest

from reporter.errors import LoggingError
from reporter.tracking.links import Logged
from tests.helpers import files_under, invoke
from tests.scenes import as_coco, random_dataset

INPUTS = ["data.ground_truth=truth.json", "data.predictions=model.json", "data.images=images"]


@pytest.fixture(autouse=True)
def inputs(own_working_folder):
    dataset = random_dataset(1, images=40)
    for name, content in zip(["truth.json", "model.json"], as_coco(dataset), strict=True):
        Path(name).write_text(json.dumps(content))
    Path("images").mkdir()
    for name in dataset.images.names:
        cv2.imwrite(f"images/{name}", np.full((300, 300, 3), 120, np.uint8))


def run(*settings):
    return invoke("run", *INPUTS, "mlflow.enabled=false", *settings)


def test_a_run_writes_every_file_and_says_what_to_open():
    result = run()
    assert result.exit_code == 0
    folder = Path("reports/model")
    names = (
        "report.html report.txt summary.md summary.json config.yaml tables/images.parquet "
        "tables/objects.parquet tables/predictions.parquet tables/classes.csv tables/thresholds.csv "
        "review/hard_examples.txt review/suspect_labels.csv"
    )
    assert [name for name in names.split() if not (folder / name).stat().st_size] == []
    overall = json.loads((folder / "summary.json").read_text("utf-8"))["overall"]
    assert f"TP {overall['tp']}   FP {overall['fp']}   FN {overall['fn']}" in result.stdout
    *_, to_open, about_overlays = result.stdout.splitlines()
    assert str(folder / "report.html") in to_open
    assert "overlays=all" in about_overlays
    assert result.stderr == ""


def test_the_written_configuration_runs_again_into_a_new_folder():
    run("matching.per_class.class 1.iou=0.3")
    first = files_under("reports/model")
    assert invoke("run", "reports/model/config.yaml").exit_code == 0
    assert files_under("reports/model") == first
    assert Path("reports/model-2/summary.json").read_bytes() == first["summary.json"]


def test_a_named_folder_keeps_no_stale_overlay():
    run("output=out", "overlays=all")
    assert len(list(Path("out/overlays").iterdir())) == 40
    run("output=out", "overlays=none")
    assert list(Path("out").rglob("*.jpg")) == []


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("matching.per_class.clas 1.iou=0.6", "Did you mean 'class 1'"),
        ("data.predictions=absent.json", "absent.json"),
        ("gates.overall.recal.min=0.5", "overall.recall"),
        ("output=truth.json", "is a file"),
    ],
)
def test_bad_input_exits_2_and_writes_nothing(setting, message):
    before = set(Path().rglob("*"))
    result = run(setting)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
    assert set(Path().rglob("*")) == before


def test_the_baseline_is_never_replaced():
    run("output=out")
    before = files_under("out")
    result = run("output=out", "baseline=./out/")
    assert result.exit_code == 2
    assert "baseline" in result.stderr
    assert files_under("out") == before


@pytest.mark.parametrize(("minimum", "status"), [(0.01, 3), (0.99, 4)])
def test_a_server_that_is_down_costs_only_the_logging_and_a_gate_outranks_it(minimum, status):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        uri = f"http://ann:hunter2@127.0.0.1:{closed.getsockname()[1]}"
        result = run(
            "mlflow.enabled=true", f"mlflow.tracking_uri={uri}", f"gates.overall.recall.min={minimum}"
        )
    assert result.exit_code == status
    assert f"reporter log {Path('reports/model')}" in result.stderr
    assert "hunter2" not in result.output
    assert [path for path, content in files_under("reports/model").items() if b"hunter2" in content] == []


def test_names_cannot_steer_the_terminal():
    assert run("name=x[red]a\x1b[2Jb").stdout.startswith(r"x[red]a\x1b[2Jb: 40 images")


@pytest.mark.parametrize("how", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_run_stopped_while_writing_leaves_the_previous_report_whole(how):
    run("output=out")
    before = files_under("out")
    command = [
        sys.executable,
        "-m",
        "reporter",
        "run",
        *INPUTS,
        "mlflow.enabled=false",
        "output=out",
        "name=new",
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while not Path("out/.reporter-scratch").exists() and process.poll() is None:
            time.sleep(0.002)
        os.kill(process.pid, getattr(signal, how))
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == (-signal.SIGKILL if how == "SIGKILL" else 130)
    assert before.items() <= files_under("out").items()
    assert run("output=out").exit_code == 0
    assert files_under("out").keys() == before.keys()


def test_help_imports_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "reporter", "--help"], capture_output=True
    )
    assert b"compare" in done.stdout
    assert [name for name in (b" numpy", b" pydantic", b" mlflow") if name in done.stderr] == []


@pytest.mark.parametrize("command", ["run", "check"])
def test_an_unknown_metric_is_refused_on_one_run_too(command):
    result = invoke(command, *INPUTS, "mlflow.enabled=false", "metric=recal")
    assert (result.exit_code, "Did you mean 'recall'" in result.stderr) == (2, True)
    assert not Path("reports").exists()
    assert invoke(command, *INPUTS, "mlflow.enabled=false", "metric=recall").exit_code == 0


def test_an_override_may_lean_on_the_default_file():
    Path("reporter.yaml").write_text(
        "data: {ground_truth: truth.json, predictions: model.json}\n"
        "gates: {overall.recall: {min: 0.999, max: 1}}"
    )
    assert invoke("check", "gates.overall.recall.min=null").exit_code == 0


def test_a_key_without_a_value_is_not_called_unknown():
    assert "output has no value" in invoke("export", "out", "output=").stderr


def test_select_names_a_damaged_table_of_findings():
    run("output=out")
    Path("out/tables/findings.parquet").write_bytes(b"PAR1")
    name = json.loads(Path("truth.json").read_text())["categories"][0]["name"]
    Path("new.csv").write_text(f"image,class,x1,y1,x2,y2,confidence\nnew.jpg,{name},1,1,50,50,0.9")
    result = invoke("select", "out", "data.predictions=new.csv")
    assert "findings.parquet is damaged" in result.stderr


def test_one_run_of_several_that_was_not_logged_gives_status_3(monkeypatch):
    def log_folder(folder, *_):
        if folder.name == "model":
            raise LoggingError("The server is down.")
        return Logged("0" * 32, [])

    monkeypatch.setattr("reporter.api.pipeline.log_folder", log_folder)
    Path("other.json").write_bytes(Path("model.json").read_bytes())
    result = run("data.predictions=[model.json, other.json]", "data.images=null", "mlflow.enabled=true")
    assert (result.exit_code, result.stderr.count("reporter log")) == (3, 1)
