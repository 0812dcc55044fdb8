from dataclasses import replace

import cv2
import numpy as np
import pytest

import reporter
from tests.explain.rendered import CONDITIONS, ERROR_PATTERNS, checks, findings_for, make_world
from tests.explain.simulated import analysed, conditions_named, labelled, missing
from tests.scenes import A, Z, dataset_of


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    return make_world(tmp_path_factory.mktemp("world"), seed=7, images=400)


@pytest.mark.parametrize("planted", CONDITIONS)
def test_a_planted_condition_is_the_only_one_named(world, planted):
    findings, classes = findings_for(world, 0, planted)
    assert checks(findings, planted, classes) == {"named first": True, "a wrong one beside it": False}


@pytest.mark.parametrize("planted", ERROR_PATTERNS)
def test_a_planted_error_pattern_is_named_with_its_classes(world, planted):
    findings, classes = findings_for(world, 0, planted)
    [finding] = [each for each in findings if each["kind"] == planted]
    assert finding["classes"] == classes
    if planted == "background":
        assert finding["evidence"]["look"].endswith("high in contrast and finely textured")


def test_a_healthy_model_gets_no_finding(world):
    assert findings_for(world, 0, None)[0] == []


def test_clusters_tell_the_dark_images_apart_and_repeat(world):
    findings_for(world, 0, "brightness")
    files = world.folder / "truth.json", world.folder / "predictions.json"
    first, again = (reporter.diagnose(*files, images=world.folder / "images").summary for _ in range(2))
    assert first == again
    assert sum(each["images"] for each in first["clusters"]) == first["hard_examples"]["count"]
    assert np.any([each["title"].startswith("Errors in images that are dark") for each in first["clusters"]])


@pytest.mark.parametrize("run", ["a", "b"])
def test_detr_has_a_bad_threshold_and_misses_small_objects(shared_data, run):
    folder = shared_data / "coco-detr"
    summary = reporter.diagnose(folder / "data.yaml", folder / "predictions" / run).summary
    kinds = [each["kind"] for each in summary["findings"]]
    assert kinds[0] == "threshold"
    assert [kind for kind in kinds if kind in CONDITIONS] == ["scale"]
    assert summary["timeline"] is None


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("size", [(64, 48), (np.nan, np.nan)])
@pytest.mark.parametrize(("objects", "files"), [(0, 30), (30, 30), (30, 0), (30, 20)])
def test_blank_or_absent_pictures_name_nothing(tmp_path, size, objects, files):
    dataset = dataset_of([(n, 0, A) for n in range(objects)], [(n, 0, Z, 0.9) for n in range(30)], size=size)
    for name in dataset.images.names[:files]:
        cv2.imwrite(str(tmp_path / name), np.zeros((48, 64), np.uint8))
    analysis = analysed(replace(dataset, images=replace(dataset.images, root=tmp_path)))
    assert analysis.findings == []
    assert analysis.saw_pictures == (files > 0)
    assert len(analysis.warnings) == (files < 30)
    assert sum(len(each.images) for each in analysis.clusters) == 30


def test_dark_frames_of_a_video_are_named(tmp_path):
    rng = np.random.default_rng(0)
    dataset, dark = labelled(rng, images=300, life=10), rng.random(300) < 0.3
    video = cv2.VideoWriter(str(tmp_path / "clip.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 10, (64, 64))
    for is_dark in dark:
        video.write(rng.integers(0, 60 if is_dark else 250, (64, 64, 3), np.uint8))
    video.release()
    dataset = replace(dataset, images=replace(dataset.images, root=tmp_path / "clip.avi"))
    findings = conditions_named(missing(dataset, np.where(dark, 0.6, 0.1)[dataset.objects.image], rng))
    assert [finding.kind for finding in findings] == ["brightness"]


def test_every_condition_that_can_be_named_has_advice(tmp_path):
    dataset = labelled(np.random.default_rng(0), images=10)
    for n, name in enumerate(dataset.images.names):
        stripes = np.tile(np.arange(640) % 8 * (20 + n), (640, 1))
        cv2.imwrite(str(tmp_path / name), stripes.astype(np.uint8))
    images = replace(dataset.images, root=tmp_path, metadata={"site": ["a", "b"] * 5})
    conditions = analysed(replace(dataset, images=images)).conditions
    assert {each.kind for each in conditions} == {*CONDITIONS, "image_quality", "position"} - {"temporal"}
    assert [each.key for each in conditions if (each.low or each.high) and not each.advice] == []


@pytest.mark.parametrize(("whole_image", "named"), [(True, "image_brightness"), (False, "brightness")])
def test_brightness_is_the_images_where_that_explains_nearly_as_much(tmp_path, whole_image, named):
    rng = np.random.default_rng(0)
    dataset = labelled(rng, images=150)
    objects = dataset.objects
    is_lit = np.arange(150) % 3 == 0
    # In a bright image, one object in twelve lies in the shade and is found as usual.
    is_bright = is_lit[objects.image] & (np.arange(len(objects)) % 36 > 0)
    for image, name in enumerate(dataset.images.names):
        picture = np.full((640, 640), 220 if whole_image and is_lit[image] else 120, np.uint8)
        for row in np.flatnonzero(objects.image == image):
            x, y, width, height = objects.xywh[row].astype(int)
            picture[y : y + height, x : x + width] = 240 if is_bright[row] else 140
        cv2.imwrite(str(tmp_path / name), picture)
    dataset = replace(dataset, images=replace(dataset.images, root=tmp_path))
    [finding] = conditions_named(missing(dataset, np.where(is_bright, 0.6, 0.05), rng))
    assert finding.evidence["condition"] == named
