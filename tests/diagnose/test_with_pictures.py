import numpy as np
import pytest

import reporter
from benchmarks.findings import findings_for, verdicts
from benchmarks.findings_scenes import CONDITIONS, WAYS, make_world


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    return make_world(tmp_path_factory.mktemp("world"), seed=7, images=400)


@pytest.mark.parametrize("planted", CONDITIONS)
def test_a_planted_condition_is_the_only_one_named(world, planted):
    findings, classes = findings_for(world, 0, planted)
    assert verdicts(findings, planted, classes) == {"named first": True, "a wrong one beside it": False}


@pytest.mark.parametrize("planted", WAYS)
def test_a_planted_way_is_named_with_its_classes(world, planted):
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
    assert np.any([each["title"].startswith("Misses in darker") for each in first["clusters"]])


@pytest.mark.parametrize("run", ["a", "b"])
def test_detr_has_a_bad_cut_and_misses_small_objects(shared_data, run):
    folder = shared_data / "coco-detr"
    summary = reporter.diagnose(folder / "data.yaml", folder / "predictions" / run).summary
    kinds = [each["kind"] for each in summary["findings"]]
    assert kinds[0] == "threshold"
    assert [kind for kind in kinds if kind in CONDITIONS] == ["scale"]
    assert summary["timeline"] is None
