"""The command on a machine that does not play along."""

import errno
import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pyarrow
import pytest

from tests.helpers import invoke
from tests.scenes import as_coco, random_dataset

RUN = ["run", "data.ground_truth=truth.json", "data.predictions=model.json", "mlflow.enabled=false"]
ASCII_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


@pytest.fixture(autouse=True)
def inputs(own_working_folder):
    truth, predicted = as_coco(random_dataset(1, images=5))
    truth["categories"][0]["name"] = "货船"
    truth["images"][0]["file_name"] = "港 口.jpg"
    Path("truth.json").write_text(json.dumps(truth))
    Path("model.json").write_text(json.dumps(predicted))


def command(*arguments, **options):
    strict = ["-X", "warn_default_encoding", "-W", "error::EncodingWarning:reporter"]
    return subprocess.run(
        [sys.executable, *strict, "-m", "reporter", *arguments], stderr=subprocess.PIPE, **options
    )


def test_a_closed_pipe_does_not_hide_a_failed_gate():
    reader, writer = os.pipe()
    os.close(reader)
    done = command(*RUN, "gates.overall.recall.min=0.99", stdout=writer)
    os.close(writer)
    assert (done.returncode, b"Error" in done.stderr) == (4, False)


def test_chinese_names_need_no_utf8_locale():
    done = command(*RUN, stdout=subprocess.PIPE, env=os.environ | ASCII_LOCALE)
    assert done.returncode == 0, done.stderr
    assert "货船" in Path("reports/model/report.txt").read_text("utf-8")


@pytest.mark.parametrize("setting", ["data.predictions=caf\udce9.json", "mlflow.tags.place=caf\udce9"])
def test_a_setting_that_is_no_text_is_refused(setting):
    result = invoke(*RUN, setting)
    assert result.exit_code == 2
    assert "caf?" in result.stderr
    assert "is not valid" in result.stderr


@pytest.mark.parametrize("odd", ["labels/caf\udce9.txt", "found/caf\udce9.txt", "images/caf\udce9.jpg"])
def test_a_file_name_that_is_no_text_is_refused(odd):
    for name in ("labels/a.txt", "found/a.txt", "images/a.jpg", odd):
        Path(name).parent.mkdir(exist_ok=True)
        with suppress(OSError):  # macOS has no such names
            Path(name).write_text("0 0.5 0.5 0.2 0.2")
    result = invoke(*RUN, "data.ground_truth=labels", "data.predictions=found", "data.images=images")
    assert (result.exit_code, "'caf?" in result.stderr) == ((2, True) if Path(odd).exists() else (0, False))


@pytest.mark.parametrize(
    ("failure", "message"),
    [(MemoryError(), "memory ran out"), (OSError(errno.EIO, "Broken disk", "a.json"), "a.json: Broken disk")],
)
def test_a_failing_machine_gets_a_message(failure, message, monkeypatch):
    def fail(*arguments):
        raise failure

    monkeypatch.setattr("reporter.api.pipeline.run_job", fail)
    result = invoke(*RUN)
    assert result.exit_code == 2
    assert message in result.stderr


def test_init_on_a_full_disk_leaves_no_empty_configuration(monkeypatch):
    def full(*arguments, **options):
        raise OSError(errno.ENOSPC, "No space left")

    monkeypatch.setattr(Path, "write_text", full)
    assert "No space left" in invoke("init").stderr
    assert not Path("reporter.yaml").exists()


def test_ctrl_c_while_logging_says_that_the_report_is_written(monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr("reporter.tracking.folder._log_contents", interrupt)
    result = invoke(*RUN, "mlflow.enabled=true")
    assert result.exit_code == 130
    assert "The report is written. Send it later with: reporter log" in result.stderr


def test_too_little_memory_for_mlflow_costs_only_the_logging(monkeypatch):
    def refuse(*arguments):
        raise ImportError("failed to map segment from shared object")

    monkeypatch.setattr("reporter.tracking.folder._log_contents", refuse)
    result = invoke(*RUN, "mlflow.enabled=true")
    assert (result.exit_code, "The report is written" in result.stderr) == (3, True)


def test_too_little_memory_for_a_table_does_not_call_it_damaged(monkeypatch):
    def refuse(*arguments):
        raise pyarrow.ArrowMemoryError("malloc failed")

    invoke(*RUN)
    monkeypatch.setattr("reporter.store.open_run._open", refuse)
    assert "memory ran out" in invoke(*RUN, "baseline=reports/model").stderr
