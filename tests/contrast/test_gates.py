import json

import pytest
from click.testing import CliRunner

from reporter.cli import main
from reporter.errors import InputError
from tests.contrast.runs import compared, finding, report_of, stored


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
        ("name", {"min": 0}, "no number 'name'"),
        ("overall.recall", {"max_drop": 0}, "Set baseline"),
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


def test_the_command_writes_its_own_folder_and_exits_by_the_gates(tmp_path):
    for name, small in (("old", 1), ("new", 0.5)):
        stored(report_of(finding(small), name), tmp_path / name)

    def run(*words):
        return CliRunner().invoke(main, ["compare", *words, "mlflow.enabled=false"])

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
