from dataclasses import replace

import numpy as np
import pytest

import reporter
from reporter.api.comparing import as_reference
from reporter.comparison.floor import confidence_floor
from reporter.comparison.run import Run
from reporter.config.settings import MatchingSettings, Settings
from reporter.errors import InputError
from reporter.geometry.boxes import Boxes
from reporter.report.html.comparison.render import render_comparison
from reporter.store.summary import as_json
from tests.comparison.runs import (
    WORKERS,
    assert_no_change,
    compared,
    finding,
    report_of,
    with_images,
    with_predictions,
)
from tests.scenes import dataset_of, random_dataset


def test_a_run_against_itself_gives_zeros():
    dataset = random_dataset(0, 30)
    comparison = compared(dataset, dataset)
    assert_no_change(comparison.summary)
    assert comparison.notes == []
    own = report_of(dataset).summary["overall"]
    for key, change in comparison.summary["overall"].items():
        assert change["candidate"] == pytest.approx(own[key], abs=1e-12)


@pytest.mark.parametrize(
    ("baseline", "candidate", "verdict", "reason"),
    [
        (finding(small=0.2), finding(), "better", "finds more small objects"),
        (finding(), finding(small=0.2), "worse", "finds fewer small objects"),
        (finding(), finding(alarms=30), "worse", "loses more to false alarms on background"),
        (finding(shift=20), finding(), "better", "boxes are tighter"),
    ],
)
def test_the_verdict_names_its_reason(baseline, candidate, verdict, reason):
    comparison = compared(baseline, candidate)
    assert comparison.verdict == verdict
    assert reason in comparison.sentence
    assert comparison.summary["changed_classes"][verdict] == ["cat", "dog.v2"]


def test_single_objects_and_false_alarms_are_followed():
    summary = compared(finding(small=0.5, alarms=7), finding(small=0.75, alarms=3)).summary
    assert summary["objects"] == {"fixed": 10, "regressed": 0}
    assert summary["false_positives"] == {"new": 0, "gone": 4}


def test_a_class_on_under_ten_images_has_no_interval_and_is_never_called_changed():
    summary = compared(finding(small=0, images=19), finding(images=19)).summary
    assert summary["classes"]["cat"]["ap"]["low"] > 0
    assert summary["classes"]["dog.v2"]["ap"]["low"] is None
    assert summary["changed_classes"]["better"] == ["cat"]


def test_a_handful_of_images_decides_nothing():
    comparison = compared(finding(small=0, images=4), finding(images=4))
    assert comparison.verdict == "unclear"
    assert "too few images" in comparison.sentence


def test_images_and_classes_are_paired_by_name_and_boxes_rescaled():
    dataset = random_dataset(1, 30, ties=False)
    count, last = len(dataset.images), len(dataset.classes) - 1

    def turned(boxes):
        moved = replace(
            boxes, image=count - 1 - boxes.image, label=last - boxes.label, shapes=Boxes(boxes.xywh * 2)
        )
        return moved.grouped_by_image()

    other = replace(
        with_images(
            dataset, names=[n[:-4] for n in dataset.images.names[::-1]], size=dataset.images.size * 2
        ),
        classes=dataset.classes[::-1],
        objects=turned(dataset.objects),
        predictions=turned(dataset.predictions),
    )
    comparison = compared(other, dataset)
    assert_no_change(comparison.summary)
    assert ["scaled" in note for note in comparison.notes] == [True]


def test_the_candidates_labels_and_settings_judge_both_on_the_shared_images():
    baseline = finding(images=50)
    baseline = replace(baseline, objects=baseline.objects.take(slice(3, None)))
    comparison = compared(baseline, finding(), matching={"confidence": 0.85})
    assert_no_change(comparison.summary)
    assert comparison.summary["overall"]["recall"]["baseline"] == 0.5
    notes = " ".join(comparison.notes)
    for words in (
        "the 40 images that both list",
        "labels differ in 2 images",
        "confidence is 0.85, not 0.25",
    ):
        assert words in notes


def test_best_f1_is_each_runs_own():
    timid = with_predictions(finding(), confidence=finding().predictions.confidence / 4)
    summary = compared(timid, finding(), matching={"confidence": "best_f1"}).summary
    assert_no_change(summary)
    assert (summary["baseline"]["best_confidence"], summary["candidate"]["best_confidence"]) == (0.2, 0.8)


def test_counts_are_given_at_the_configured_threshold_and_at_the_best():
    timid = with_predictions(finding(), confidence=finding().predictions.confidence / 4)
    summary = compared(timid, finding(alarms=10)).summary
    assert (summary["overall"]["tp"]["baseline"], summary["at_best_cut"]["tp"]["baseline"]) == (0, 80)
    assert [summary["overall"][key]["candidate"] for key in ("fp_per_image", "fn_per_image")] == [0.25, 0]


def test_nothing_in_common_is_an_error():
    with pytest.raises(InputError, match="no image in common"):
        compared(with_images(finding(), names=[f"other{n}.jpg" for n in range(40)]), finding())
    with pytest.raises(InputError, match="no class name in common"):
        compared(finding(classes=("0", "1")), finding())


def test_scores_that_thin_out_by_themselves_are_no_floor():
    predictions, rng = random_dataset(2, 60, ties=False).predictions, np.random.default_rng(0)
    for _ in range(10):
        confident = replace(predictions, confidence=rng.beta(8, 2, len(predictions)))
        assert confidence_floor(confident, predictions) is None


def test_without_confidences_the_verdict_rests_on_f1():
    plain = with_predictions(finding(), confidence=np.ones(80), has_confidence=False)
    comparison = compared(finding(small=0.2), plain)
    assert (comparison.verdict, comparison.summary["metric"]) == ("better", "f1")
    assert comparison.summary["overall"]["map50_95"]["delta"] is None
    assert "F1 is 1.000" in render_comparison(comparison, WORKERS).html


NO_PREDICTIONS = replace(finding(), predictions=finding().predictions.take(slice(0)))
NO_OBJECTS = replace(finding(), objects=finding().objects.take(slice(0)))
NOTHING = dataset_of([], [], images=12)


@pytest.mark.parametrize(
    ("baseline", "candidate", "verdict"),
    [
        (NO_PREDICTIONS, finding(), "better"),
        (finding(), NO_PREDICTIONS, "worse"),
        (finding(), NO_OBJECTS, "unclear"),
        (NOTHING, NOTHING, "unclear"),
    ],
)
def test_empty_runs(baseline, candidate, verdict):
    comparison = compared(baseline, candidate)
    assert f'"verdict": "{verdict}"' in as_json(comparison.summary)
    assert ">nan" not in render_comparison(comparison, WORKERS).html


def test_detr_at_the_larger_size_is_better_for_its_small_objects(shared_data):
    folder = shared_data / "coco-detr" / "coco"
    b, a = (reporter.diagnose(folder / "instances_val.json", folder / f"predictions_{n}.json") for n in "ba")
    summary = reporter.compare(b, a).summary
    assert summary["verdict"] == "better"
    assert "small objects" in summary["reason"]
    assert summary["coco"]["ap"]["delta"] == pytest.approx(0.4096 - 0.3038, abs=1e-4)


@pytest.mark.parametrize("allowed", [True, False])
def test_the_baseline_too_can_forbid_pictures(allowed, tmp_path):
    candidate = Run("new", with_images(finding(), root=tmp_path), MatchingSettings(), [], {})
    reference = as_reference(candidate, [replace(candidate, allows_pictures=allowed)], Settings())
    assert reference.dataset.images.root == (tmp_path if allowed else None)
