import json
from pathlib import Path

import pytest

import reporter
from reporter.config.settings import GateSettings
from reporter.errors import InputError
from reporter.gates.rules import judge_gates
from tests.comparison.runs import compared, finding, report_of, stored
from tests.helpers import invoke
from tests.scenes import as_coco


@pytest.mark.parametrize(
    ("key", "rule", "passed"),
    [
        ("overall.recall", {"min": 0.75}, True),
        ("overall.recall", {"min": 0.7501}, False),
        ("overall.fn", {"max": 20}, True),
        ("overall.fn", {"max": 19}, False),
        ("classes.dog.v2.recall", {"min": 0.7}, True),
        ("classes.unseen.recall", {"max": 1}, False),
    ],
)
def test_limits(key, rule, passed):
    report = report_of(finding(small=0.5, classes=("cat", "dog.v2", "unseen")), gates={key: rule})
    assert [gate["passed"] for gate in report.summary["gates"]] == [passed]


@pytest.mark.parametrize(
    ("key", "rule", "message"),
    [
        ("overall.recal", {"min": 0}, "Did you mean 'overall.recall'"),
        ("slices.metadata.speed.under 20.recall", {"min": 0}, "define a subset"),
        ("name", {"min": 0}, "no number 'name'"),
        ("overall.recall", {"max_drop": 0}, "Set baseline"),
        ("baseline.objects.regressed", {"max": 0}, "Set baseline"),
    ],
)
def test_mistakes_are_configuration_errors(key, rule, message):
    with pytest.raises(InputError, match=message):
        report_of(finding(), gates={key: rule})


@pytest.mark.parametrize("matching", [{}, {"iou": 0.6}])
def test_changes_are_judged_as_measured(matching):
    gates = {
        "overall.recall": {"max_drop": 0.25, "max_rise": 0},
        "classes.dog.v2.recall": {"max_drop": 0.24},
        "errors.missed.count": {"max_rise": 19},
        "counts.predictions": {"max_drop": 19},
        "baseline.objects.regressed": {"max": 20},
    }
    judged = compared(finding(), finding(small=0.5), gates, matching=matching).gates
    assert [gate.passed for gate in judged] == [True, True, False, False, False, True]
    assert [gate.value for gate in judged] == [-0.25, -0.25, -0.25, 20, -20, 20]
    assert ["95% interval" in gate.text for gate in judged] == [True, True, True, True, False, False]


@pytest.mark.parametrize(
    ("rule", "baseline", "candidate", "passed"),
    [
        ({"max_drop": 0.02}, 0.9, 0.88, True),  # in floating point, a hair more than 0.02
        ({"max_drop": 0.02}, 0.9, 0.8799, False),
        ({"max_drop": 0.02}, 0.5, 0.9, True),
        ({"max_rise": 0.02}, 0.9, 0.5, True),
        ({"max_drop": 1}, 0.5, None, False),
        ({"max_rise": 1}, None, 0.5, False),
    ],
)
def test_a_change_is_limited_in_one_direction_and_fails_if_undefined(rule, baseline, candidate, passed):
    delta = None if None in (baseline, candidate) else candidate - baseline
    change = {"baseline": baseline, "candidate": candidate, "delta": delta, "low": None, "high": None}
    (gate,) = judge_gates({"f1": GateSettings(**rule)}, {"f1": candidate}, lambda _: change)
    assert gate.passed == passed


def test_a_number_without_an_interval_is_also_compared_on_the_shared_images():
    (gate,) = compared(finding(images=50), finding(), {"counts.predictions": {"max_drop": 0}}).gates
    assert (gate.value, gate.passed) == (0, True)


def test_one_failed_gate_among_passed_ones_fails_every_way_in():
    for name, content in zip(("truth.json", "model.json"), as_coco(finding(small=0.5)), strict=True):
        Path(name).write_text(json.dumps(content))
    gates = {"overall.recall": {"min": 0.9}, "overall.precision": {"min": 0.9}}
    diagnosis = reporter.diagnose("truth.json", "model.json", gates=gates)
    assert [gate["passed"] for gate in diagnosis.summary["gates"]] == [False, True]
    assert not diagnosis.passed
    assert not reporter.compare(diagnosis, diagnosis, gates=gates).passed
    run = ["run", "data.ground_truth=truth.json", "data.predictions=model.json", "output=model"]
    for words in (run, ["compare", "model", "model"]):
        result = invoke(*words, f"gates={json.dumps(gates)}", "mlflow.enabled=false")
        assert result.exit_code == 4


def test_the_command_writes_its_own_folder_and_exits_by_the_gates(tmp_path):
    for name, small in (("old", 1), ("new", 0.5)):
        stored(report_of(finding(small), name), tmp_path / name)

    def run(*words):
        return invoke("compare", *words, "mlflow.enabled=false")

    failed = run("old", "new", "gates.overall.recall.max_drop=0.1")
    assert failed.exit_code == 4
    assert "Gate FAILED" in failed.output
    folder = tmp_path / "reports" / "new-vs-old"
    assert json.loads((folder / "compare.json").read_bytes())["verdict"] == "worse"
    assert "Gate FAILED" in (folder / "summary.md").read_text(encoding="utf-8")
    assert run("new", "old").exit_code == 0

    for words, message in {
        ("old", "new", "output=old"): "would be lost",
        ("old", "new", "output=new"): "would be lost",
        ("old", "nowhere"): "neither an output folder",
        ("old", str(folder)): "holds a comparison",
        ("old", "new", "matching.iou=0.6"): "does not take matching",
    }.items():
        refused = run(*words)
        assert (refused.exit_code, message in refused.output) == (2, True)


def test_a_run_with_a_baseline_carries_the_verdict_in_its_summary(tmp_path):
    baseline = stored(report_of(finding(), "old"), tmp_path / "old")
    gates = {"overall.recall": {"max_drop": 0.1}}
    summary = report_of(finding(small=0.5), baseline=str(baseline), gates=gates).summary
    assert (summary["baseline"]["name"], summary["baseline"]["verdict"]) == ("old", "worse")
    assert [(gate["value"], gate["passed"]) for gate in summary["gates"]] == [(-0.25, False)]


def test_a_change_that_takes_a_whole_diagnosis_is_judged_only_between_like_runs():
    gates = {"hard_examples.count": {"max_rise": 100}}
    (alike,) = compared(finding(), finding(small=0.5), gates).gates
    assert (alike.value, alike.passed) == (20, True)
    (unlike,) = compared(finding(images=50), finding(small=0.5), gates).gates
    assert (unlike.value, unlike.passed) == (None, False)
    assert "Run the baseline's predictions again" in unlike.text


def test_numbers_of_the_matching_are_compared_on_the_shared_images():
    baseline, candidate = finding(small=0.8, images=50), finding(small=0.5)
    own, as_shared = report_of(candidate).summary, report_of(finding()).summary
    reason = max(own["miss_reasons"], key=own["miss_reasons"].get)
    keys = [("miss_reasons", reason), ("map_by_iou", "0.75"), ("calibration", "ece")]
    judged = compared(baseline, candidate, {".".join(key): {"max_rise": 100} for key in keys}).gates
    assert [gate.value for gate in judged] == [own[part][name] - as_shared[part][name] for part, name in keys]


def test_a_star_passes_over_a_subset_without_objects_but_not_one_without_images():
    subsets = {name: {"images": n, "objects": 0, "recall": None} for name, n in (("empty", 5), ("typo", 0))}
    [gate] = judge_gates({"subsets.*.recall": GateSettings(min=0.5)}, {"subsets": subsets}, None)
    assert (gate.key, gate.passed) == ("subsets.typo.recall", False)


def test_a_star_passes_over_a_slice_without_images():
    summary = report_of(finding()).summary
    assert 0 in [each["images"] for each in summary["slices"]["image_objects"].values()]
    gates = judge_gates({"slices.image_objects.*.recall": GateSettings(min=0.5)}, summary, None)
    assert [gate.passed for gate in gates] == [True]
