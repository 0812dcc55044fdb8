"""Against a real Dask scheduler and worker processes on loopback."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

import reporter
from reporter import workers as workers_module
from reporter.demo import make_demo, project
from reporter.errors import InputError
from reporter.report.overlays.write import write_overlays
from reporter.workers import Workers
from tests.audit.projects import photos, write_project
from tests.helpers import files_under
from tests.pictures.overlay_runs import report_of, with_photos
from tests.scenes import random_dataset

# Stands in for a share that only the reporting machine has mounted.
UNMOUNTED = """
import os.path
os.path.isfile = lambda path, isfile=os.path.isfile: "unmounted" not in str(path) and isfile(path)
"""
ON_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@contextmanager
def dask(folder, command, *arguments):
    line = [sys.executable, "-m", f"distributed.cli.dask_{command}", *arguments, *ON_LOOPBACK]
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    with subprocess.Popen(line, cwd=folder, env=environment) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def cluster(folder, workers):
    """The scheduler's address, and the processes, the scheduler's first."""
    from distributed import Client

    (folder / "unmounted.py").write_text(UNMOUNTED)
    options = ["--scheduler-file", "scheduler.json"]
    with ExitStack() as stack:
        processes = [stack.enter_context(dask(folder, "scheduler", *options, "--port", "0"))]
        options += ["--no-nanny", "--nthreads", "1", "--preload", "unmounted.py", "--local-directory", "."]
        processes += [stack.enter_context(dask(folder, "worker", *options)) for _ in range(workers)]
        deadline = time.monotonic() + 60
        while not (folder / "scheduler.json").exists() and time.monotonic() < deadline:
            time.sleep(0.1)
        assert (folder / "scheduler.json").exists()
        with Client(scheduler_file=str(folder / "scheduler.json"), set_as_default=False) as client:
            if workers:
                client.wait_for_workers(workers, timeout=60)
        yield json.loads((folder / "scheduler.json").read_text())["address"], processes


@pytest.fixture(scope="module")
def two_workers(tmp_path_factory):
    with cluster(tmp_path_factory.mktemp("cluster"), 2) as running:
        yield running


def overlays_with(workers, report, folder):
    write_overlays(report, [], folder, workers)
    return files_under(folder)


def test_the_work_runs_in_both_worker_processes(two_workers):
    address, processes = two_workers
    results = list(Workers(cluster=address).spread(lambda n: (n, time.sleep(0.02), os.getpid()), range(40)))
    assert [n for n, *_ in results] == list(range(40))
    assert len({pid for *_, pid in results} - {os.getpid()}) == len(processes) - 1


def test_the_output_equals_the_local_one(two_workers, tmp_path):
    dataset = with_photos(random_dataset(3, images=150), Path("relative"))
    Path("relative/00005.jpg").unlink()
    report = report_of(dataset, {"scale": [1, 2]}, overlays="all")
    local = overlays_with(Workers(), report, tmp_path / "local")
    assert sum(name.startswith("overlays/") for name in local) == 149
    assert overlays_with(Workers(cluster=two_workers[0]), report, tmp_path / "remote") == local


def test_a_whole_run_equals_the_local_one(two_workers, tmp_path, monkeypatch):
    monkeypatch.setattr(project, "_SCENES", 40)
    _, configuration = make_demo(tmp_path)
    for name, settings in [("local", []), ("remote", [f"cluster={two_workers[0]}"])]:
        reporter.run(configuration, "mlflow.enabled=false", f"output={name}", *settings)
    local, remote = files_under(Path("local")), files_under(Path("remote"))
    assert local.keys() == remote.keys()
    # The manifest holds the digest of config.yaml.
    assert {name for name in local if local[name] != remote[name]} == {"config.yaml", "manifest.json"}


def test_the_audit_equals_the_local_one(two_workers, tmp_path):
    paths = write_project(tmp_path, photos("v", 6), photos("t", 8, 4))
    local = reporter.diagnose(*paths).summary["audit"]
    assert local["leaks"]["images"] == 2
    assert reporter.diagnose(*paths, cluster=two_workers[0]).summary["audit"] == local


def test_workers_that_cannot_see_the_images_stop_the_run(two_workers, tmp_path):
    report = report_of(with_photos(random_dataset(3), tmp_path / "unmounted"))
    with pytest.raises(InputError, match=r"worker.*cannot read .*unmounted.*same path"):
        overlays_with(Workers(cluster=two_workers[0]), report, tmp_path / "out")


def test_a_failure_on_a_worker_is_explained(two_workers):
    with pytest.raises(InputError, match=r"(?s)No module named 'absent'.*same releases"):
        list(Workers(cluster=two_workers[0]).spread(__import__, ["absent"]))


def test_a_run_survives_a_killed_worker_but_not_the_loss_of_all(tmp_path, monkeypatch):
    report = report_of(with_photos(random_dataset(4, images=150), tmp_path / "images"), overlays="all")
    local = overlays_with(Workers(), report, tmp_path / "local")
    with cluster(tmp_path, 2) as (address, (scheduler, first, second)):

        def killing(process):
            return Workers(cluster=address, progress=lambda _, done, total: done == 40 and process.kill())

        assert overlays_with(killing(first), report, tmp_path / "remote") == local
        assert first.poll() is not None

        monkeypatch.setattr(workers_module, "PATIENCE_SECONDS", 1)
        with pytest.raises(InputError, match="no workers for 1 s"):
            overlays_with(killing(second), report, tmp_path / "stalled")

        scheduler.kill()
        monkeypatch.setattr(workers_module, "CONNECT_SECONDS", 1)
        with pytest.raises(InputError, match="Cannot reach a Dask scheduler"):
            overlays_with(Workers(cluster=address), report, tmp_path / "gone")


def test_an_unreachable_scheduler_is_named(monkeypatch):
    monkeypatch.setattr(workers_module, "CONNECT_SECONDS", 0.5)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        for scheme in ("tcp", "nonsense"):
            address = f"{scheme}://127.0.0.1:{silent.getsockname()[1]}"
            with pytest.raises(InputError, match=f"Cannot reach a Dask scheduler at {address}"):
                list(Workers(cluster=address).spread(abs, [1]))


def test_without_dask_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match="pip install distributed"):
        list(Workers(cluster="unused").spread(abs, [1]))
