"""A second process decodes the end of a long result list, and changes nothing but the time."""

import codecs
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from reporter.config.settings import DataSettings
from reporter.errors import InputError
from reporter.read import ahead, read_dataset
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


@pytest.mark.parametrize("named", [False, True])
@pytest.mark.parametrize(("mark", "indent"), [(b"", None), (codecs.BOM_UTF8, 2)])
def test_two_processes_read_what_one_does(started, delivered, named, mark, indent):
    path = write("é x.json", mark + json.dumps(records(named), indent=indent).encode())
    alone = read(path, threads=1)
    assert not started
    assert read(path) == alone
    assert len(started) == len(delivered) == 1


def test_a_list_that_is_found_in_a_folder_is_shared_too(started, delivered):
    path = write("run/predictions.json", records())
    assert read(path.parent) == read(path, threads=1)
    assert len(delivered) == 1


@pytest.mark.parametrize("decoy", ["}, {" * 500, [{}] * 500])
def test_a_split_inside_a_record_is_not_trusted(started, delivered, decoy):
    path = write("p.json", records(note=decoy))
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
    wrapper = write("python3", f'#!/bin/sh\necho Initialising\nexec "{sys.executable}" "$@"\n'.encode())
    wrapper.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(wrapper.absolute()))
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
