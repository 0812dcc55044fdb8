import json
from pathlib import Path

import pandas as pd
from click.testing import CliRunner
from mlflow import MlflowClient

from reporter.cli import main


def test_the_demo_diagnoses_compares_and_logs_two_runs_with_no_settings():
    result = CliRunner().invoke(main, ["demo"], catch_exceptions=False)
    assert result.exit_code == 0

    reports = Path("reporter-demo/harbour/reports")
    baseline, candidate = (
        json.loads((reports / name / "summary.json").read_text("utf-8")) for name in ("baseline", "candidate")
    )
    # Each finds the faults that were planted in it, and those of the labels.
    assert {finding["kind"] for finding in baseline["findings"]} == {"scale", "confusion", "labels"}
    assert [finding["kind"] for finding in candidate["findings"]] == ["brightness", "background", "labels"]
    assert baseline["warnings"] == candidate["warnings"] == []
    assert candidate["baseline"]["verdict"] == "mixed"

    heading = (reports / "baseline/summary.md").read_text("utf-8").splitlines()[0]
    assert heading == "## Simulated harbour watch: baseline"

    home = reports.parent
    leaks = pd.read_csv(reports / "candidate/review/leaks.csv")
    assert {Path(twin).name for twin in leaks.twin} == {path.name for path in home.glob("images/train/aug_*")}
    accepted = pd.read_csv(home / "demo-decisions.csv").query("decision == 'accept'")
    planted = pd.read_csv(home / "planted-mistakes.csv")
    assert set(accepted.image + accepted.kind) <= set(planted.image + planted.kind)
    assert len(accepted) > len(planted) / 2

    assert f"Open {reports / 'candidate' / 'compare.html'}" in result.stdout
    assert "mlflow ui --backend-store-uri" in result.stdout

    # The tutorial's later runs start in the demo's folder, and must find its store there.
    assert [path.name for path in Path().iterdir()] == ["reporter-demo"]
    client = MlflowClient(f"sqlite:///{(home / 'mlflow.db').resolve()}")
    runs = client.search_runs([client.get_experiment_by_name("detection-reporter-demo").experiment_id])
    assert {run.info.run_name: (run.info.status, run.data.metrics["diagnosis/map"]) for run in runs} == {
        each["name"]: ("FINISHED", each["overall"]["map"]) for each in (baseline, candidate)
    }

    again = CliRunner().invoke(main, ["run", str(home / "baseline.yaml")]).stdout
    assert ("All, a table" in again, "Side by side" in again, "Side by side" in result.stdout) == (
        True,
        False,
        True,
    )
