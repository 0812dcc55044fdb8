"""Subsets, `data.only_classes` and `*` in gates, as a user gives them."""

import json
from pathlib import Path

import pytest

import reporter
from reporter.config.load import load_settings
from reporter.errors import InputError
from tests.comparison.runs import compared, finding, report_of, with_images
from tests.scenes import as_coco, random_dataset

NUMBERS = ("tp", "fp", "fn", "precision", "recall", "f1", "map50", "map50_95")


def files_of(dataset, name="all"):
    paths = Path(f"{name}-truth.json"), Path(f"{name}.json")
    for path, content in zip(paths, as_coco(dataset), strict=True):
        path.write_text(json.dumps(content))
    return paths


def test_a_subset_of_images_and_classes_scores_as_those_alone_do():
    dataset = random_dataset(0, 30, ties=False)
    cameras = ["gate" if n < 12 else "yard" for n in range(30)]
    Path("meta.csv").write_text(
        "image,camera\n" + "\n".join(map(",".join, zip(dataset.images.names, cameras, strict=True)))
    )
    classes = ["class 0", "class 2"]
    subsets = {"gate": {"metadata.camera": "gate", "class": classes}}
    subset = reporter.evaluate(*files_of(dataset), metadata="meta.csv", subsets=subsets).summary["subsets"][
        "gate"
    ]

    truth, predictions = as_coco(dataset)
    truth["images"] = truth["images"][:12]
    truth["annotations"] = [row for row in truth["annotations"] if row["image_id"] <= 12]
    Path("t.json").write_text(json.dumps(truth))
    Path("p.json").write_text(json.dumps([row for row in predictions if row["image_id"] <= 12]))
    alone = reporter.evaluate("t.json", "p.json", only_classes=classes).summary
    assert list(alone["classes"]) == classes
    assert (subset["images"], subset["objects"]) == (12, alone["counts"]["objects"])
    assert [subset[key] for key in NUMBERS] == pytest.approx([alone["overall"][key] for key in NUMBERS])


def test_subsets_by_size_add_up_and_evaluate_agrees_with_diagnose():
    files = files_of(random_dataset(1, 30, ties=False))
    subsets = {"small": {"size": {"max": 32}}, "rest": {"size": {"min": 32}}}
    summary = reporter.diagnose(*files, subsets=subsets).summary
    for key in ("tp", "fp", "fn"):
        assert (
            0 < summary["subsets"]["small"][key] == summary["overall"][key] - summary["subsets"]["rest"][key]
        )
    assert reporter.evaluate(*files, subsets=subsets).summary["subsets"] == summary["subsets"]


def test_a_folder_holds_its_subfolders():
    names = [f"{'night/rain' if n < 5 else 'night' if n < 15 else 'midnight'}/{n}.jpg" for n in range(40)]
    report = report_of(with_images(finding(), names=names), subsets={"night": {"folder": "night"}})
    assert report.summary["subsets"]["night"]["images"] == 15


@pytest.mark.parametrize(
    ("definition", "message"),
    [
        ({"class": "kat"}, "Did you mean 'cat'"),
        ({"sise": {"max": 3}}, "Did you mean 'size'"),
        ({"image_brightness": {"max": 80}}, "need data.images"),
        ({"metadata.camera": "gate"}, "data.metadata"),
        ({"size": 32}, "Numbers take min and max"),
        ({"size": {"min": 9, "max": 3}}, "min is above max"),
        ({"occlusion": {"min": 50}}, "from 0 to 1"),
        ({}, "must not be empty"),
    ],
)
def test_a_subset_that_cannot_be_meant_is_refused(definition, message):
    with pytest.raises(InputError, match=message):
        report_of(finding(), subsets={"mine": definition})


def test_overrides_spell_subsets():
    overrides = ["subsets.a.metadata.camera=gate", "subsets.a.metadata.hour.max=6"]
    assert load_settings(None, overrides).model_dump()["subsets"] == {
        "a": {"metadata.camera": ["gate"], "metadata.hour": {"min": None, "max": 6}}
    }


def test_the_candidates_subsets_are_compared_and_gated():
    gates = {"subsets.*.recall": {"max_drop": 0.1}}
    subsets = {"small": {"size": {"max": 16}}, "large": {"size": {"min": 16}}}
    comparison = compared(finding(), finding(small=0.5), gates, subsets=subsets)
    assert [(gate.key, gate.value, gate.passed) for gate in comparison.gates] == [
        ("subsets.small.recall", -0.5, False),
        ("subsets.large.recall", 0, True),
    ]
    assert comparison.gates[0].high < 0


def test_a_star_covers_names_with_dots_and_passes_over_classes_without_objects():
    dataset = finding(small=0.5, classes=("cat", "dog.v2", "unused"))
    gates = report_of(dataset, gates={"classes.*.recall": {"min": 0.5}}).gates
    assert [(gate.key, gate.passed) for gate in gates] == [
        ("classes.cat.recall", True),
        ("classes.dog.v2.recall", True),
    ]
    with pytest.raises(InputError, match="no number that matches"):
        report_of(dataset, gates={"subsets.*.recall": {"min": 0.5}})


def test_a_star_fails_on_a_class_with_objects_whose_number_is_undefined():
    gates = report_of(
        finding(),
        matching={"per_class": {"cat": {"confidence": 1}}},
        gates={"classes.*.precision": {"min": 0}},
    ).gates
    assert [gate.passed for gate in gates] == [False, True]


def test_an_empty_subset_is_warned_of_and_without_images_fails_a_star():
    subsets = {"huge": {"size": {"min": 200}}, "fast": {"metadata.speed": {"min": 99}}}
    dataset = with_images(finding(), metadata={"speed": [str(n) for n in range(40)]})
    report = report_of(dataset, subsets=subsets, gates={"subsets.*.recall": {"min": 0.5}})
    assert [(gate.key, gate.passed) for gate in report.gates] == [("subsets.fast.recall", False)]
    warnings = " ".join(report.summary["warnings"])
    assert "'huge' holds no object" in warnings
    assert "'fast' holds no image" in warnings
