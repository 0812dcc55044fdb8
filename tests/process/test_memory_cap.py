"""The command under `ulimit -v` and `ulimit -d`."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

from tests.scenes import as_coco, random_dataset

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="no other system enforces the cap")

RUN = ["run", "data.ground_truth=truth.json", "data.predictions=model.json", "mlflow.enabled=false"]
WATCHED = "import os, time; from reporter.process.memory_cap import watch_if_capped; watch_if_capped(); "
HURRIED = "import reporter.process.memory_cap as cap; cap._LOOKING_SECONDS = 0.1; " + WATCHED
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}


def capped(megabytes, *arguments, kind="-v"):
    limits = f'ulimit -c 0; ulimit {kind} {megabytes * 1024}; exec "$@"'
    return ["sh", "-c", limits, "sh", sys.executable, *arguments]


@pytest.mark.parametrize(("megabytes", "status"), [(60, 2), (100, 2), (200, 2), (300, 2), (16_000, 4)])
def test_too_little_memory_is_status_2_and_enough_leaves_the_gates_theirs(megabytes, status):
    for name, content in zip(["truth.json", "model.json"], as_coco(random_dataset(1, images=5)), strict=True):
        Path(name).write_text(json.dumps(content))
    done = subprocess.run(capped(megabytes, "-m", "reporter", *RUN, "gates.overall.recall.min=1"), **PIPES)
    assert (done.returncode, "Traceback" in done.stderr) == (status, False)
    assert ("memory" in done.stderr) == (status == 2)


@pytest.mark.parametrize("ending", ["os.abort()", "os._exit(1)", "os._exit(130)"])
def test_a_library_that_ends_the_process_by_itself(ending):
    done = subprocess.run(capped(500, "-c", WATCHED + ending), **PIPES)
    assert (done.returncode, "capped at 500 MiB" in done.stderr) == (2, True)


@pytest.mark.parametrize(("kind", "afterwards"), [("-v", "held.clear()"), ("-d", "held.pop()")])
def test_work_that_hangs_at_the_cap_is_ended(kind, afterwards):
    work = f"""
import mmap
held = []
try:
    while True:
        held.append(mmap.mmap(-1, 2**14, mmap.MAP_PRIVATE))
except (OSError, MemoryError):
    {afterwards}
time.sleep(20)
"""
    done = subprocess.run(capped(100, "-c", HURRIED + work, kind=kind), **PIPES)
    assert (done.returncode, "Killed" in done.stderr) == (2, True)


def test_a_cap_on_data_does_not_count_libraries_and_reserved_addresses():
    work = "import mmap; reserved = mmap.mmap(-1, 2**28, mmap.MAP_PRIVATE, mmap.PROT_READ); time.sleep(0.6)"
    assert subprocess.run(capped(100, "-c", HURRIED + work, kind="-d"), **PIPES).returncode == 0


@pytest.mark.parametrize(("how", "status"), [("SIGTERM", 130), ("SIGKILL", -9)])
def test_a_signal_reaches_the_work(how, status):
    work = WATCHED + "time.sleep(0.3); print(flush=True); time.sleep(20); print('went on')"
    with subprocess.Popen(capped(500, "-c", work), **PIPES) as process:
        process.stdout.readline()
        process.send_signal(getattr(signal, how))
        assert process.stdout.read() == ""
    assert process.returncode == status


@pytest.mark.parametrize("name", ["large.png", "large.jpg"])
def test_a_picture_that_does_not_fit_is_not_taken_for_a_broken_one(name):
    cv2.imwrite(name, np.zeros((4000, 4000, 3), np.uint8), [cv2.IMWRITE_JPEG_PROGRESSIVE, 1])
    script = f"""
import pathlib, resource
from reporter.pictures.decode import Photo
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 20_000_000,) * 2)
print(Photo(pathlib.Path("{name}")).picture(500))
"""
    done = subprocess.run([sys.executable, "-c", script], **PIPES)
    assert (done.stdout, "MemoryError" in done.stderr) == ("", True)
