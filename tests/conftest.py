import os
import signal
from pathlib import Path

import pytest

pytest_plugins = ["tests.mlflow_server"]

SHARED = Path(__file__).resolve().parents[2] / "shared"


def pytest_configure():
    # A shell's background job ignores Ctrl-C, and so would the commands that the tests interrupt.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def shared_data():
    """Real public data, which lies beside the checkout and is no part of it."""
    if not (SHARED / "data").is_dir():
        pytest.skip("the real data in ../shared is absent")
    return SHARED / "data"


@pytest.fixture(autouse=True)
def own_working_folder(tmp_path, monkeypatch):
    """Keeps every test away from the developer's MLflow settings, store and reports."""
    for name in [name for name in os.environ if name.startswith("MLFLOW_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
    monkeypatch.chdir(tmp_path)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _without_skip((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _without_skip((yield))


def _without_skip(report):
    if report.skipped and os.environ.get("REPORTER_FORBID_SKIPS"):
        report.outcome, report.longrepr = "failed", f"Skips are forbidden here: {report.longrepr}"
    return report
