"""A second process decodes the end of a long result list, and changes nothing but the time."""

import codecs
import json
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from reporter.config.settings import DataSettings, MatchingSettings
from reporter.errors import InputError
from reporter.read import ahead, limits, read_dataset
from reporter.read.formats import coco as coco_format
from reporter.workers import Workers
from tests.read.inputs import coco, write
from tests.scenes import A


@pytest.fixture
def started(monkeypatch):
    """The processes that were started, for files of any length."""
    processes, start = [], subprocess.Popen
    monkeypatch.setattr(ahead, "_START_UP_BYTES", 0)
    monkeypatch.setattr(ahead, "_FEWEST_BYTES", 1000)
    monkeypatch.setattr(
        subprocess, "Popen", lambda *a, **k: processes.append(start(*a, **k)) or processes[-1]
    )
    return processes


@pytest.fixture
def delivered(monkeypatch):
    parts, add_later = [], coco_format._Columns.add_later
    monkeypatch.setattr(coco_format._Columns, "add_later", lambda *a: parts.append(add_later(*a)))
    return parts


def records(named=False, **more):
    rng = np.random.default_rng(0)
    # The later records bring new images and a new class, and meet the earlier ones in another order.
    images, labels = [*rng.integers(1, 4, 200), *rng.integers(1, 7, 200)], [2] * 300 + [1, 2] * 50
    return [
        {"image_id": int(image), "category_id": label, "bbox": rng.uniform(3, 50, 4).tolist(), **more}
        | {"score": rng.random()}
        | ({"file_name": f"im{image}.jpg", "category_name": ("cat", "dog")[label - 1]} if named else {})
        for image, label in zip(images, labels, strict=True)
    ]


def read(path, threads=2):
    data = DataSettings(ground_truth=coco([(1, 1, A)], images=6), predictions=path)
    dataset = read_dataset(data, Workers(threads))
    boxes = dataset.predictions
    return dataset.classes, *(c.tolist() for c in (boxes.image, boxes.label, boxes.xywh, boxes.confidence))


def wrap_python(monkeypatch, commands):
    wrapper = write("python3", f"#!/bin/sh\n{commands}\n".encode())
    wrapper.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(wrapper.absolute()))


@pytest.mark.parametrize("named", [False, True])
@pytest.mark.parametrize(("mark", "indent"), [(b"", None), (codecs.BOM_UTF8, 2)])
def test_two_processes_read_what_one_does(started, delivered, named, mark, indent):
    path = write("é x.json", mark + json.dumps(records(named), indent=indent).encode())
    alone = read(path, threads=1)
    assert not started
    assert read(path) == alone
    assert len(started) == len(delivered) == 1


def test_both_processes_decide_by_the_same_start_of_the_file(started, delivered):
    late = [record | {"category_name": "bird"} for record in records()[300:] if record["category_id"] == 1]
    named = [record | {"category_name": "dog"} for record in records()[100:300]]
    path = write("p.json", [*records()[:100], *named, *late])
    assert read(path) == read(path, threads=1)
    assert delivered


def test_a_list_that_begins_with_masks_alone_is_read_by_its_masks_throughout(started):
    outlined = records(segmentation=[[10, 10, 30, 10, 30, 30]], note="x" * 500)
    for record in outlined[:150]:
        del record["bbox"]
    path = write("p.json", outlined)
    assert read(path) == read(path, threads=1)


def test_none_starts_for_other_shapes_or_a_file_past_the_limit(started, monkeypatch):
    path = write("p.json", records())
    with ahead.reading_ahead(path, Workers(2), MatchingSettings(geometry="mask")):
        monkeypatch.setattr(limits, "JSON_BYTES", 10_000)
    with pytest.raises(InputError, match="the limit"):
        read(path)
    assert not started


def test_a_fault_does_not_wait_for_the_process(started, monkeypatch):
    wrap_python(monkeypatch, "exec sleep 5")
    with pytest.raises(InputError):
        read_dataset(
            DataSettings(ground_truth="gone.json", predictions=write("p.json", records())), Workers(2)
        )
    assert [process.returncode for process in started] == [-signal.SIGKILL]


def test_a_list_that_is_found_in_a_folder_is_shared_too(started, delivered):
    path = write("run/predictions.json", records())
    assert read(path.parent) == read(path, threads=1)
    assert len(delivered) == 1


@pytest.mark.parametrize("decoy", ["}, {" * 500, [{}] * 500])
def test_a_split_inside_a_record_is_not_trusted(started, delivered, decoy):
    path = write("p.json", codecs.BOM_UTF8 + json.dumps(records(note=decoy)).encode())
    assert read(path) == read(path, threads=1)
    assert started
    assert not delivered


@pytest.mark.parametrize("entry", [10, 390])
def test_a_fault_in_either_part_is_placed_and_the_process_ends(started, entry):
    faulty = records()
    faulty[entry]["bbox"] = "wide"
    with pytest.raises(InputError, match=f"entry {entry + 1} `bbox`"):
        read(write("p.json", faulty))
    assert [process.returncode is not None for process in started] == [True]


@pytest.mark.parametrize("program", ["gone/python", "application", "python-detector", "Pythonic.exe", None])
def test_no_other_program_is_started(started, monkeypatch, program):
    path = write("p.json", records())
    if program and "gone" not in program:
        Path(program).symlink_to(sys.executable)
    monkeypatch.setattr(sys, "executable", program and str(Path(program).absolute()))
    assert read(path) == read(path, threads=1)
    assert not started


def test_a_frozen_application_is_not_started_whatever_its_name(started, monkeypatch):
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    read(write("p.json", records()))
    assert not started


def test_a_wrapper_that_prints_is_done_without(started, delivered, monkeypatch):
    wrap_python(monkeypatch, f'echo Initialising; exec "{sys.executable}" "$@"')
    path = write("p.json", records())
    assert read(path) == read(path, threads=1)
    assert started
    assert not delivered


def test_modules_in_the_working_folder_are_not_run(started, delivered, monkeypatch):
    for name in ("msgspec", "pickle", "sitecustomize"):
        write(f"{name}.py", b"open('was run', 'w')")
    monkeypatch.setenv("PYTHONPATH", ".")
    read(write("p.json", records()))
    assert delivered
    assert not Path("was run").exists()
