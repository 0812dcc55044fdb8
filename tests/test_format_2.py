"""fixtures/format-2 is a run of generated masks. If a test here fails, mend the code, never the folder."""

import json
import shutil
from pathlib import Path

import pytest

import reporter
from reporter.data.digest import labels_digest
from reporter.store.manifest import finished_files
from reporter.store.open_run import open_run
from reporter.tracking.databases import sqlite_uri
from tests.helpers import invoke
from tests.mask_scenes import mask_files

FROZEN = Path(__file__).parent / "fixtures" / "format-2"
TP, FP, FN = 13, 4, 7


def files_of(dataset, predictions):
    def rows(side):
        columns = side.image.tolist(), side.shapes.size.tolist(), side.shapes.strings
        return [
            (image + 1, 1, {"size": size[::-1], "counts": text})
            for image, size, text in zip(*columns, strict=True)
        ]

    scored = [(*row, score) for row, score in zip(rows(predictions), predictions.confidence, strict=True)]
    return mask_files(rows(dataset.objects), scored, dataset.images.size.tolist())


def test_it_is_whole_and_its_masks_give_its_numbers_again():
    assert all((FROZEN / name).is_file() for name in finished_files(FROZEN))
    run = open_run(FROZEN, "format-2")
    assert (run.summary["format"], run.dataset.objects.shapes.name) == (2, "mask")
    assert [run.summary["overall"][key] for key in ("tp", "fp", "fn")] == [TP, FP, FN]
    again = reporter.evaluate(*files_of(run.dataset, run.dataset.predictions), geometry="mask").summary
    for key in ("counts", "overall", "coco"):
        assert {name: again[key][name] for name in run.summary[key]} == pytest.approx(run.summary[key])
    assert (
        labels_digest(run.dataset) == json.loads((FROZEN / "showcase.json").read_bytes())["labels"]["digest"]
    )


def test_a_new_run_is_compared_with_it():
    dataset = open_run(FROZEN, "format-2").dataset
    new = reporter.diagnose(*files_of(dataset, dataset.predictions.take(slice(0, 1))), geometry="mask")
    compared = reporter.compare(FROZEN, new.save("new")).summary
    assert (compared["verdict"], compared["overall"]["tp"]["baseline"]) == ("worse", TP)


def test_it_is_logged():
    from mlflow import MlflowClient

    uri = sqlite_uri(Path("store.db").absolute())
    result = invoke("log", str(shutil.copytree(FROZEN, "old")), f"mlflow.tracking_uri={uri}")
    assert result.exit_code == 0, result.output
    [run] = MlflowClient(uri).search_runs(["1"])
    assert run.data.metrics["diagnosis/tp"] == TP
