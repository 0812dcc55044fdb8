import json
import logging
import pickle
from pathlib import Path

import pandas as pd
import pytest

import reporter
from reporter.api import options
from reporter.config.settings import DataSettings, MatchingSettings, MlflowSettings


@pytest.fixture(scope="module")
def baseline(harbour):
    return reporter.diagnose(harbour / "data.yaml", harbour / "predictions/baseline", overlays="none")


@pytest.fixture(scope="module")
def candidate(harbour):
    return reporter.diagnose(harbour / "data.yaml", harbour / "predictions/candidate", overlays="none")


def test_options_are_all_of_the_configurations_keys():
    keys = {*DataSettings.model_fields, *MatchingSettings.model_fields} - {"ground_truth", "predictions"}
    assert keys <= options.EvaluateOptions.__annotations__.keys()
    assert options.LogOptions.__annotations__.keys() == MlflowSettings.model_fields.keys() - {
        "enabled",
        "step",
        "filter",  # chooses the runs of a ranking
    }


def test_evaluate_and_diagnose_agree_and_leave_no_trace(harbour, capfd):
    handlers = list(logging.root.handlers)
    given = (str(harbour / "data.yaml"), harbour / "predictions/baseline")
    per_class = {"buoy": {"iou": "dense_small"}}
    evaluation = reporter.evaluate(*given, iou=0.6, per_class=per_class)
    diagnosis = reporter.diagnose(*given, iou=0.6, per_class=per_class)
    for key in ("counts", "overall", "coco", "classes"):
        assert evaluation.summary[key] == diagnosis.summary[key]
    assert evaluation.classes.set_index("class").iou[["buoy", "barge"]].tolist() == [0.35, 0.6]
    assert repr(evaluation).startswith("<Evaluation 'baseline' on 240 images: map50_95 0.")
    assert per_class == {"buoy": {"iou": "dense_small"}}
    assert (list(Path().iterdir()), capfd.readouterr(), logging.root.handlers) == ([], ("", ""), handlers)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"confidance": 0.5}, "Did you mean 'confidence'"),
        ({"iou": 50}, "matching.iou is '50'"),
        ({"per_class": {"bouy": {"iou": 0.3}}}, "Did you mean 'buoy'"),
        ({"gates": {}}, "'gates' is not an option here"),
    ],
)
def test_bad_options_are_refused(harbour, given, message):
    with pytest.raises(reporter.InputError, match=message):
        reporter.evaluate(harbour / "data.yaml", harbour / "predictions/baseline", **given)


def test_boxes_in_memory_are_pointed_to_the_collector():
    with pytest.raises(reporter.InputError, match="Collector") as refusal:
        reporter.evaluate([{"boxes": [[0, 0, 9, 9]] * 1000}], [])
    assert len(str(refusal.value)) < 200


def test_save_writes_the_summary_and_the_same_tables(baseline):
    folder = baseline.save("reports/val")
    assert folder == baseline.folder == Path("reports/val").resolve()
    assert json.loads((folder / "summary.json").read_bytes()) == baseline.summary
    for table in ("images", "objects", "predictions"):
        saved = pd.read_parquet(folder / f"tables/{table}.parquet")
        pd.testing.assert_frame_equal(getattr(baseline, table), saved)
    for table in ("classes", "thresholds"):
        saved = pd.read_csv(folder / f"tables/{table}.csv").fillna({"class": ""})
        pd.testing.assert_frame_equal(getattr(baseline, table), saved, check_dtype=False, atol=1e-4)


def test_editing_a_table_leaves_the_diagnosis_alone(baseline):
    table, before = baseline.predictions, baseline.predictions.confidence.sum()
    table.loc[:, "confidence"] = 0.0
    assert baseline.predictions.confidence.sum() == before > 0


def test_a_diagnosis_pickles(baseline):
    assert pickle.loads(pickle.dumps(baseline)).summary == baseline.summary


def test_run_takes_a_file_or_a_dict(harbour):
    quick = ("mlflow.enabled=false", "overlays=none")
    from_file = reporter.run(harbour / "baseline.yaml", *quick, "gates.overall.recall.min=0.99")
    data = {"ground_truth": harbour / "data.yaml", "predictions": harbour / "predictions/baseline"}
    from_dict = reporter.run({"data": data, "matching": {"per_class": {"buoy": {"iou": 0.35}}}}, *quick)
    assert from_file.summary["overall"] == from_dict.summary["overall"]
    assert [run.folder.name for run in (from_file, from_dict)] == ["baseline", "baseline-2"]
    assert (from_file.passed, from_dict.passed, from_file.run_id) == (False, True, None)


def test_save_never_replaces_the_baseline(harbour, baseline):
    folder = baseline.save("released")
    later = reporter.diagnose(harbour / "data.yaml", harbour / "predictions/candidate", baseline=folder)
    with pytest.raises(reporter.InputError, match="is the baseline"):
        later.save("released")


def test_compare_takes_diagnoses_and_folders_alike(baseline, candidate):
    gates = {"errors.background.count": {"max_rise": 0}}
    comparison = reporter.compare(baseline, candidate, gates=gates)
    assert list(Path().iterdir()) == []
    assert reporter.compare(baseline.save("a"), candidate, gates=gates).summary == comparison.summary
    assert not comparison.passed
    assert comparison.verdict == comparison.summary["verdict"]
    recall = comparison.overall.set_index("metric").loc["recall"]
    assert recall.candidate == pytest.approx(candidate.summary["overall"]["recall"])
    assert set(comparison.classes["class"]) == set(baseline.summary["classes"])
    assert json.loads((comparison.save("b") / "compare.json").read_bytes()) == comparison.summary


def test_compare_refuses_metrics_alone(harbour, baseline):
    evaluation = reporter.evaluate(harbour / "data.yaml", harbour / "predictions/baseline")
    with pytest.raises(reporter.InputError, match="candidate is of type Evaluation"):
        reporter.compare(baseline, evaluation)


def test_a_notebook_shows_the_pages_in_isolation(baseline, candidate, open_page, tmp_path):
    notebook = tmp_path / "notebook.html"
    outputs = baseline._repr_html_() + reporter.compare(baseline, candidate)._repr_html_()
    notebook.write_text(
        f'<meta charset="utf-8"><style>* {{display: block}}</style>{outputs}', encoding="utf-8"
    )
    page = open_page(notebook.as_uri())
    report, comparison = (page.frame_locator("iframe").nth(n) for n in (0, 1))
    shown = report.locator('[data-metric="overall.tp"]').first.inner_text()
    assert int(shown.replace(",", "")) == baseline.summary["overall"]["tp"]
    assert "candidate" in comparison.locator("h1").inner_text()
    assert page.evaluate("document.querySelector('iframe').contentDocument") is None
