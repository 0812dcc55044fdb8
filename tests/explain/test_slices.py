from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import reporter
from reporter.errors import InputError
from reporter.report.html.listings import choose_listings
from tests.explain.simulated import analysed, labelled, missing


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def failing_on(dataset, images, rng):
    return missing(dataset, np.where(images, 0.5, 0.08)[dataset.objects.image], rng)


def test_families_of_file_names_are_named_together_without_roboflows_hashes(rng):
    family = rng.choice(["web", "shop", "clip", "site", "yard"], 400)
    names = [f"{each}_{n * 7}_jpg.rf.{rng.bytes(16).hex()}.jpg" for n, each in enumerate(family)]
    dataset = labelled(rng)
    dataset = replace(dataset, images=replace(dataset.images, names=names, numbering=None))
    [finding] = analysed(failing_on(dataset, np.isin(family, ["web", "shop"]), rng)).findings
    assert (finding.kind, sorted(finding.evidence["values"])) == ("source", ["shop_#", "web_#"])


def test_a_blind_part_of_the_frame_is_named(rng):
    dataset = labelled(rng)
    [finding] = analysed(
        missing(dataset, np.where(dataset.objects.xywh[:, 0] > 450, 0.9, 0.05), rng)
    ).findings
    assert finding.kind == "position"
    assert "right" in finding.title


def test_scenes_that_hold_a_class_are_named(rng):
    dataset, has_owl = labelled(rng), rng.random(400) < 0.3
    objects = dataset.objects
    is_owl = has_owl[objects.image] & (np.arange(len(objects)) % 6 == objects.image % 6)
    objects = replace(objects, label=np.where(is_owl, 3, objects.label))
    dataset = replace(dataset, classes=[*dataset.classes, "owl"], objects=objects)
    [finding] = analysed(
        missing(dataset, np.where(has_owl[objects.image] & ~is_owl, 0.5, 0.08), rng)
    ).findings
    assert (finding.kind, finding.title) == ("context", "Objects in images that also hold 'owl' are missed")


def test_a_gradual_effect_is_charged_beyond_its_worst_end(rng):
    dataset = labelled(rng, images=800)
    chance = np.interp(np.sqrt(dataset.objects.area), (12, 25, 60), (0.95, 0.45, 0.02))
    analysis = analysed(missing(dataset, chance, rng))
    [finding] = analysis.findings
    assert finding.cost > 0.85 * analysis.evaluation.outcomes.overall.fn
    assert "by degrees" in finding.text


def test_a_few_images_that_hold_most_errors_are_named(rng):
    dataset = labelled(rng, images=100, per_image=18)
    [finding] = analysed(missing(dataset, np.where(dataset.objects.image % 50 == 7, 0.9, 0.01), rng)).findings
    assert sorted(finding.evidence["values"]) == ["photo_58_x.jpg", "photo_8_x.jpg"]


def test_busy_images_do_not_stand_out_for_the_empty_ones_beside_them(rng):
    dataset = labelled(rng, images=300, per_image=8)
    image, place = np.divmod(np.arange(len(dataset.objects)), 8)
    dataset = replace(dataset, objects=dataset.objects.take((image < 8) | ((image < 40) & (place == 0))))
    findings = analysed(missing(dataset, np.where(dataset.objects.image < 8, 0.9, 0.5), rng)).findings
    assert "images" not in [each.evidence.get("condition") for each in findings]


def test_busy_images_do_not_stand_out_once_small_objects_explain_the_others_errors(shared_data):
    folder, photos = shared_data / "coco-keypoints", shared_data / "coco-detr/images/val"
    names = [f"{path.stem}.jpg" for path in (folder / "labels/val").iterdir()]
    Path("photos").mkdir()
    for name in names:
        Path("photos", name).symlink_to(photos / name)
    files = folder / "labels/val", folder / "coco/predictions_a.json"
    findings = reporter.diagnose(*files, images="photos", geometry="keypoints", audit=False).summary[
        "findings"
    ]
    assert "scale" in [each["kind"] for each in findings]
    assert "images" not in [each["evidence"].get("condition") for each in findings]


def test_the_page_lists_no_condition_with_a_single_slice(rng):
    analysis = analysed(missing(labelled(rng, images=20), 0.2, rng))
    listed = {each.condition.key for each in choose_listings(analysis, 1).conditions}
    assert "size" in listed
    assert "occlusion" in {each.condition.key for each in analysis.slices} - listed


def test_a_track_that_causes_the_misses_is_named_and_listed(rng):
    dataset = labelled(rng, images=100, life=1000)
    analysis = analysed(missing(dataset, np.where(dataset.objects.track == 2, 0.9, 0.02), rng))
    assert [each["id"] for each in analysis.findings[0].evidence["tracks"]] == [2]
    listed = [(problem, track.id) for problem, track in analysis.timeline.problems()]
    assert [problem for problem, track in listed if track == 2] == ["mostly_missed"]


@pytest.mark.parametrize("planted", [True, False])
def test_the_users_vectors_show_a_slice_only_where_there_is_one(rng, tmp_path, planted):
    dataset, odd, vectors = labelled(rng), rng.random(400) < 0.3, rng.normal(size=(400, 32))
    vectors[odd, :8] += 2 * planted
    path = tmp_path / "vectors.parquet"
    pq.write_table(pa.table({"image": dataset.images.names[::-1], "embedding": vectors[::-1].tolist()}), path)
    findings = analysed(failing_on(dataset, odd, rng), data={"embeddings": str(path)}).findings
    assert [each.kind for each in findings] == ["appearance"] * planted
    assert all(odd[dataset.objects.image[each.objects[:20]]].all() for each in findings)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"image": ["photo_1_x.jpg"], "vector": [[1.0]]}, "needs a column"),
        ({"image": ["photo_1_x.jpg", "photo_2_x.jpg"], "embedding": [[1.0], [1.0, 2.0]]}, "differ in length"),
        ({"image": ["other.jpg"], "embedding": [[1.0]]}, "names none of the images"),
    ],
)
def test_a_bad_table_of_vectors_is_refused(rng, tmp_path, columns, message):
    pq.write_table(pa.table(columns), tmp_path / "vectors.parquet")
    with pytest.raises(InputError, match=message):
        analysed(missing(labelled(rng, 20), 0.2, rng), data={"embeddings": str(tmp_path / "vectors.parquet")})
