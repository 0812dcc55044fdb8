"""What is said and sent, without a server."""

from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from reporter.tracking.contents import Contents
from reporter.tracking.facts import top_points
from reporter.tracking.local_paths import PathShortener
from reporter.tracking.outgoing import Outgoing


def contents_of(comparison):
    return Contents(Path(), [], "origin", {}, comparison, {}, None)


def test_only_a_run_that_failed_its_gates_is_said_to():
    scores = {"value": 0.5, "low": 0.4, "high": 0.6, "tied_with_best": False}
    runs = [{"name": str(passed), "passed": passed, **scores} for passed in (True, False, None)]
    _, *standings = top_points(contents_of({"sentence": "A leads.", "runs": runs}))
    assert ["FAILED" in line for line in standings] == [False, True, False]


def test_metadata_that_the_first_release_stored_whole_leaves_only_as_slices():
    Path("tables").mkdir()
    columns = {"metadata.ward": ["A", "ann@example.org"], "metadata.id": ["1", "2"]}
    pq.write_table(pa.table(columns), "tables/images.parquet")
    sent = Outgoing(contents_of({}), PathShortener(), {"metadata.ward": ["A"]}, {}, Path("scratch"))
    assert pq.read_table(sent.file("tables/images.parquet")).to_pydict() == {"metadata.ward": ["A", None]}
