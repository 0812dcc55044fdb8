from pathlib import Path

import pyarrow.parquet as pq
import pytest

import reporter
from reporter.errors import InputError
from reporter.store.open_run import open_run
from tests.audit.projects import photos, write_project
from tests.comparison.runs import finding, report_of, stored


@pytest.mark.parametrize("name", ["objects", "predictions"])
def test_a_table_that_has_lost_rows_is_refused(name):
    folder = stored(report_of(finding()), Path("run").absolute())
    path = folder / f"tables/{name}.parquet"
    pq.write_table(pq.read_table(path).slice(1), path)
    with pytest.raises(InputError, match=f"{name}.parquet is damaged"):
        open_run(folder, "run")


def test_the_score_without_an_audits_images_is_per_remaining_image(tmp_path):
    paths = write_project(tmp_path, photos("v", 6), labels={"v0x": []}, found=["v0x", "v1x", "v2x", "v3x"])
    unlabelled = reporter.diagnose(*paths).summary["audit"]["unlabelled"]
    assert (unlabelled["images"], unlabelled["without"]["fn_per_image"]) == (1, 2 / 5)
