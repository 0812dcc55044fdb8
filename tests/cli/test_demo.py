import json
from pathlib import Path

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
    assert {finding["kind"] for finding in baseline["findings"]} == {"confusion", "scale", "brightness"}
    assert {finding["kind"] for finding in candidate["findings"]} == {
        "background",
        "localization",
        "duplicate",
    }
    assert candidate["baseline"]["verdict"] == "better"
    assert f"Open {reports / 'candidate' / 'compare.html'}" in result.stdout
    assert "mlflow ui --backend-store-uri" in result.stdout

    client = MlflowClient(f"sqlite:///{Path('mlflow.db').resolve()}")
    runs = client.search_runs([client.get_experiment_by_name("detection-reporter-demo").experiment_id])
    assert {run.info.run_name: (run.info.status, run.data.metrics["diagnosis/map"]) for run in runs} == {
        each["name"]: ("FINISHED", each["overall"]["map"]) for each in (baseline, candidate)
    }
