"""fixtures/format-1 comes from release 0.1.0. If a test here fails, mend the code, never the folder."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from reporter.data.digest import labels_digest
from reporter.measure.evaluation import evaluate_dataset
from reporter.store.manifest import finished_files
from reporter.store.open_run import open_run
from reporter.store.summary import evaluation_summary
from reporter.tracking.databases import sqlite_uri
from reporter.workers import Workers
from tests.helpers import invoke
from tests.scenes import as_coco

FROZEN = Path(__file__).parent / "fixtures" / "format-1"
TP, FP, FN, MAP50_95 = 77, 14, 35, 0.610


def reporter(*words):
    result = invoke(*words)
    assert result.exit_code == 0, result.output


def read_json(path):
    return json.loads(Path(path).read_bytes())


def test_it_is_whole_and_its_tables_give_its_numbers_again():
    present = {path.relative_to(FROZEN).as_posix() for path in FROZEN.rglob("*") if path.is_file()}
    assert present >= set(finished_files(FROZEN))
    run = open_run(FROZEN, "format-1")
    overall = run.summary["overall"]
    assert (overall["tp"], overall["fp"], overall["fn"]) == (TP, FP, FN)
    assert overall["map50_95"] == pytest.approx(MAP50_95, abs=5e-4)

    again = evaluation_summary(evaluate_dataset(run.dataset, run.matching, Workers(1)), "")
    pairs = [(run.summary[key], again[key]) for key in ("counts", "overall", "coco")]
    pairs += [(row, again["classes"][name]) for name, row in run.summary["classes"].items()]
    for then, now in pairs:
        assert {key: now[key] for key in then} == pytest.approx(then, abs=1e-12)
    assert labels_digest(run.dataset) == read_json(FROZEN / "showcase.json")["labels"]["digest"]


def test_a_new_run_takes_it_as_its_baseline_and_compares_with_it():
    dataset = open_run(FROZEN, "format-1").dataset
    truth, results = as_coco(dataset)
    lost_id = dataset.classes.index("sailboat") + 1
    Path("truth.json").write_text(json.dumps(truth))
    Path("new.json").write_text(json.dumps([box for box in results if box["category_id"] != lost_id]))
    lost = int(pd.read_csv(FROZEN / "tables/classes.csv", index_col="class").tp["sailboat"])

    inputs = ("data.ground_truth=truth.json", "data.predictions=new.json", "matching.per_class.buoy.iou=0.35")
    reporter("run", *inputs, f"baseline={FROZEN}", "output=new", "mlflow.enabled=false")
    reporter("compare", FROZEN, "new", "output=lost", "mlflow.enabled=false")
    reporter("compare", "new", FROZEN, "output=won", "mlflow.enabled=false")

    for folder in ("new", "lost"):
        compared = read_json(f"{folder}/compare.json")
        assert (compared["verdict"], compared["notes"]) == ("worse", [])
        assert compared["objects"] == {"fixed": 0, "regressed": lost}
        assert compared["overall"]["tp"]["baseline"] == TP
    assert read_json("won/compare.json")["objects"] == {"fixed": lost, "regressed": 0}


def test_it_is_logged_and_compared_from_the_store():
    from mlflow import MlflowClient

    uri = sqlite_uri(Path("store.db").absolute())
    reporter("log", shutil.copytree(FROZEN, "old"), f"mlflow.tracking_uri={uri}")
    client = MlflowClient(uri)
    (run,) = client.search_runs([client.get_experiment_by_name("detection-diagnosis").experiment_id])
    assert (run.info.status, run.info.run_name) == ("FINISHED", "baseline")
    assert (run.data.metrics["diagnosis/tp"], run.data.tags["diagnosis/gates"]) == (TP, "passed")
    page = client.download_artifacts(run.info.run_id, "diagnosis.html", ".")
    assert Path(page).read_bytes() == (FROZEN / "report.html").read_bytes()

    store = (f"mlflow.tracking_uri={uri}", "mlflow.enabled=false")
    reporter("compare", run.info.run_id, FROZEN, "output=same", *store)
    assert read_json("same/compare.json")["overall"]["map50_95"]["delta"] == 0
