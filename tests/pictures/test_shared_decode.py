from collections import Counter
from pathlib import Path

import cv2
import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import reporter
from reporter.pictures.decode import Photo
from reporter.pictures.library_threads import one_blas_thread, one_opencv_thread
from reporter.pictures.source import map_pictures
from reporter.report.overlays import write
from reporter.workers import Workers
from tests.audit.projects import photos, write_project
from tests.helpers import files_under, invoke
from tests.scenes import dataset_of


@pytest.fixture
def project(tmp_path):
    """Large enough for the pictures to be measured at half their size. The model misses two."""
    pictures = {name: cv2.resize(each, (640, 480)) for name, each in photos("v", 6).items()}
    labels, predictions = write_project(tmp_path, pictures, found=list(pictures)[2:])
    rows = predictions.read_text().replace("64.0, 60.0, 64.0, 72.0", "128, 120, 128, 144")
    predictions.write_text(rows)
    return labels, predictions


def run(project, overlays, *settings):
    labels, predictions = project
    data = f"data.ground_truth={labels}", f"data.predictions={predictions}"
    done = invoke(
        "run", *data, *settings, f"overlays={overlays}", f"output={overlays}", "mlflow.enabled=false"
    )
    assert done.exit_code == 0, done.output
    return Path(overlays)


def test_no_measure_depends_on_what_is_drawn(project):
    without, with_all = run(project, "none"), run(project, "all")
    for name in ("tables/images.parquet", "tables/objects.parquet"):
        assert (without / name).read_bytes() == (with_all / name).read_bytes()


@pytest.mark.parametrize(("mode", "count"), [("all", 6), ("errors", 2)])
def test_overlays_drawn_early_are_those_drawn_late(project, mode, count):
    early, late = run(project, mode), reporter.diagnose(*project, overlays=mode).save("late")
    assert len(files_under(early / "overlays")) == count
    for folder in ("overlays", "showcase"):
        assert files_under(early / folder) == files_under(late / folder)


def test_a_photo_that_is_measured_reduced_is_drawn_whole(project, tmp_path):
    file = tmp_path / "valid/images/v0x.jpg"
    cv2.imwrite(file, cv2.resize(cv2.imread(file), (1280, 960)))
    assert cv2.imread(run(project, "all") / "overlays/diagnosis_v0x.jpg").shape == (960, 1280, 3)


def test_nothing_is_drawn_early_when_pictures_are_off(project):
    assert not list(run(project, "all", "report.pictures=false").rglob("*.jpg"))


def test_a_failure_after_the_drawing_changes_no_folder(project, tmp_path):
    earlier = files_under(run(project, "errors"))
    data = f"data.ground_truth={project[0]}", f"data.predictions={project[1]}"
    for output in ("errors", "new/folder"):
        done = invoke("run", *data, "data.train=absent", "overlays=all", f"output={output}")
        assert "data.train names no file" in done.output
    assert files_under(tmp_path / "errors") == earlier
    assert not (tmp_path / "new").exists()


def test_drawing_the_overlays_takes_no_further_decode(project, monkeypatch):
    decodes, decode = Counter(), Photo._decode

    def counted(photo, flags):
        decodes[mode] += 1
        return decode(photo, flags)

    monkeypatch.setattr(Photo, "_decode", counted)
    monkeypatch.setattr(write, "_SHOWCASE_IMAGES", 0)  # those may lie outside the sample
    drawn = {}
    for mode in ("none", "worst", "all"):
        drawn[mode] = len(list(run(project, mode).glob("overlays/*.jpg")))
    assert drawn["all"] >= drawn["worst"] > drawn["none"]
    assert decodes["all"] == decodes["worst"] == decodes["none"] > 0


def test_the_samples_overlays_are_those_drawn_on_their_own(project):
    sample, every = (files_under(run(project, mode) / "overlays") for mode in ("worst", "all"))
    assert sample
    assert sample.items() <= every.items()


def test_a_deep_picture_is_measured_on_one_scale_and_drawn_on_its_own(tmp_path):
    cv2.imwrite(tmp_path / "a.png", np.full((8, 8), 4095, np.uint16))
    photo = Photo(tmp_path / "a.png")
    assert (photo.picture(measuring=True).max(), photo.picture().max()) == (15, 255)


def test_the_callers_thread_settings_come_back_after_overlapping_jobs():
    def settings():
        return cv2.getNumThreads(), [pool["num_threads"] for pool in threadpool_info()]

    original = cv2.getNumThreads()
    cv2.setNumThreads(3)
    before = settings()
    with one_blas_thread, one_opencv_thread:
        with one_blas_thread, one_opencv_thread:
            pass
        assert cv2.getNumThreads() == 1
    assert settings() == before
    cv2.setNumThreads(original)


def test_a_model_that_is_fed_the_pictures_keeps_its_threads():
    images = dataset_of([(0, 0, [0, 0, 5, 5])], []).images
    with threadpool_limits(2, "blas"):
        before = threadpool_info()
        assert [threadpool_info() for _ in map_pictures(images, [(0, None)], max, Workers(), "")] == [before]


def test_an_input_that_fails_while_the_folder_is_open_is_not_blamed_on_the_output(project, monkeypatch):
    monkeypatch.setattr("reporter.audit.audit.read_training", lambda *_: Path("lost.txt").read_text())
    labels, predictions = project
    done = invoke("run", f"data.ground_truth={labels}", f"data.predictions={predictions}", "output=out")
    assert (done.exit_code, done.output.strip()) == (2, "Error: lost.txt: No such file or directory.")
    assert not Path("out").exists()
