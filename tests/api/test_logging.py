import os
import shutil
import tempfile
from pathlib import Path

import pytest

import reporter

CAT = {"boxes": [[10, 10, 30, 30]], "labels": [0]}


def collected(score=0.9):
    collector = reporter.Collector(["cat"])
    collector.add("a.jpg", CAT, {**CAT, "scores": [score]})
    return collector


def test_epochs_and_a_diagnosis_join_the_active_run_and_leave_it_alone(training_run, capfd):
    import mlflow

    environment, client, run_id = dict(os.environ), mlflow.MlflowClient(), training_run.run_id
    capfd.readouterr()
    logged = [collected(score).evaluate().log(step=epoch) for epoch, score in enumerate((0.1, 0.9, 0.9))]
    assert client.list_artifacts(run_id) == []
    logged.append(collected().diagnose().log(step=3))

    assert set(logged) == {run_id} == {mlflow.active_run().info.run_id}
    history = client.get_metric_history(run_id, "diagnosis/class_recall/cat")
    assert sorted((point.step, point.value) for point in history) == [(0, 0), (1, 1), (2, 1), (3, 1)]
    assert "diagnosis.html" in [file.path for file in client.list_artifacts(run_id)]
    after = client.get_run(run_id).info
    assert (after.status, after.run_name) == ("RUNNING", training_run.run_name)
    assert (dict(os.environ), capfd.readouterr()) == (environment, ("", ""))


def test_autologging_does_not_see_a_diagnosis(training_run, harbour):
    import mlflow
    import mlflow.sklearn

    mlflow.sklearn.autolog()  # as Ultralytics does
    try:
        reporter.diagnose(harbour / "data.yaml", harbour / "predictions/baseline", overlays="none").save()
    finally:
        mlflow.sklearn.autolog(disable=True)
    data = mlflow.get_run(training_run.run_id).data
    assert (data.params, data.metrics) == ({}, {})


def test_logging_leaves_no_files_and_its_run_can_be_compared(training_run, tmp_path, monkeypatch):
    import mlflow

    mlflow.end_run()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    diagnosis = collected().diagnose()
    run_id = diagnosis.log()
    comparison = reporter.compare(run_id, collected(0.1).diagnose())
    compared_id = comparison.log()

    assert len({training_run.run_id, run_id, compared_id}) == 3
    assert (mlflow.get_run(run_id).info.status, mlflow.active_run()) == ("FINISHED", None)
    assert comparison.summary["objects"]["regressed"] == 1
    assert (list(tmp_path.iterdir()), diagnosis.folder, diagnosis.run_id) == ([], None, run_id)


@pytest.mark.parametrize("spoil", [shutil.rmtree, lambda folder: collected(0.1).diagnose().save(folder)])
def test_logs_its_own_numbers_whatever_became_of_its_folder(training_run, spoil):
    import mlflow

    diagnosis = collected().diagnose()
    spoil(diagnosis.save("val"))
    assert mlflow.get_run(diagnosis.log()).data.metrics["diagnosis/tp"] == 1


def test_a_failure_says_how_to_log_the_saved_folder_later(training_run, harbour):
    diagnosis = collected().diagnose()
    diagnosis.save("val")
    with pytest.raises(reporter.LoggingError, match=r"has no run.*reporter log .*val"):
        diagnosis.log(run_id="0" * 32)
    with pytest.raises(reporter.LoggingError, match=r"reporter log .*baseline"):
        reporter.run(harbour / "baseline.yaml", "overlays=none", f"mlflow.run_id={'a' * 32}")
    assert Path("reports/baseline/report.html").is_file()
