"""report.txt, summary.md, the review lists and the diagnosis's tables."""

import html
import json
import re
from dataclasses import replace

import numpy as np
import pytest

from reporter.api.pipeline import build_report
from reporter.config.settings import Settings
from reporter.gates.rules import Gate
from reporter.report.text.diagnosis import report_text, summary_markdown
from reporter.report.text.markup import markdown_text
from reporter.store.review import write_review
from reporter.store.summary import as_json
from reporter.workers import Workers
from tests.explain.simulated import boxes_on, labelled, missing, predicted, with_metadata
from tests.helpers import csv_rows
from tests.scenes import A, B, Z, dataset_of, random_dataset

AWKWARD = "=1+1|<b>[x](http://a.b) *_`\n\x1b[31m猫"


def written(dataset, folder, **settings):
    report = build_report(dataset, Settings(**{"name": "run", **settings}), Workers(1))
    write_review(report.analysis, folder)
    return json.loads(as_json(report.summary)), report_text(report), summary_markdown(report)


def without_confidences(dataset):
    predictions = dataset.predictions
    return replace(
        dataset, predictions=replace(predictions, confidence=np.ones(len(predictions)), has_confidence=False)
    )


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "dataset",
    [
        dataset_of([], []),
        dataset_of([], [], classes=()),
        dataset_of([(0, 0, A)], []),
        dataset_of([], [(n, 0, A, 0.9) for n in range(40)]),
        dataset_of([(n, 0, A) for n in range(40)], []),
        dataset_of([(0, 0, A, "crowd")], [(0, 0, A, 0.9)]),
        dataset_of([(0, 0, A)], [(0, 0, A, 1.0)]),
        dataset_of([(n, 0, [5, 5, 0, 0]) for n in range(40)], [(0, 0, [5, 5, 0, 0], 0.5)]),
        dataset_of([(n, 0, A) for n in range(40)], [(0, 0, A, 0.5)], size=(np.nan, np.nan)),
        without_confidences(random_dataset(0, images=50)),
        *(random_dataset(seed, images=80) for seed in range(4)),
    ],
)
def test_any_data_set_is_written_without_an_undefined_number(dataset, tmp_path):
    summary, text, markdown = written(dataset, tmp_path)
    assert not re.search(r"\b(nan|inf|None)\b", text + markdown)
    assert summary["findings"] or summary["findings_note"]
    assert sum(summary["miss_reasons"].values()) == summary["overall"]["fn"]


def test_names_stay_text(tmp_path):
    dataset = replace(labelled(np.random.default_rng(0), images=100), classes=[AWKWARD, "dog", "fox"])
    dataset = with_metadata(dataset, **{AWKWARD: [AWKWARD, "b"] * 50})
    _, text, markdown = written(
        predicted(dataset, boxes_on(dataset.objects, slice(None), label=0)), tmp_path, name=AWKWARD
    )
    assert "\x1b" not in text + markdown
    assert not re.search(r"<b>|\[x]|http:|`", markdown)
    assert {line.count("|") for line in markdown.rpartition("###")[2].splitlines()[2:]} == {5}
    assert html.unescape(markdown_text("a|*b*_ <i> snake_case")) == "a|*b*_ <i> snake_case"
    assert {row["predicted_class"] for row in csv_rows(tmp_path / "review/suspect_labels.csv")} == {
        "'" + AWKWARD.replace("\x1b", "\\x1b")
    }


def test_summary_md_is_a_screenful_and_shows_the_gates():
    report = build_report(random_dataset(0, images=200, classes=300), Settings(name="run"), Workers(1))
    gate = Gate("overall.recall", "min", 0.9, 0.5, None, None, False, "overall.recall is 0.5.")
    text, markdown = (write(replace(report, gates=[gate])) for write in (report_text, summary_markdown))
    assert len(markdown.splitlines()) < 50
    assert "Gate FAILED: overall.recall is" in markdown
    assert "Gate FAILED: overall.recall is" in text


def test_summary_md_has_a_headline_that_wraps_and_map_only_where_it_is_not_map50(tmp_path):
    dataset = random_dataset(0)
    summary, _, markdown = written(dataset, tmp_path)
    assert "|" not in markdown.partition("###")[0]
    assert f"\n- mAP50 **{summary['overall']['map50']:.3f}**, mAP50-95 **" in markdown
    assert "\n- mAP **" in written(dataset, tmp_path, matching={"iou": 0.6})[2]


def test_hard_examples_put_both_kinds_of_error_first(tmp_path):
    objects = [(0, 0, A), (0, 0, B), (0, 0, Z), (1, 0, A), (2, 0, A), (3, 0, A)]
    written(dataset_of(objects, [(1, 0, B, 0.9), (2, 0, A, 0.9)]), tmp_path)
    assert (tmp_path / "review/hard_examples.txt").read_text().split() == [
        "00001.jpg",
        "00000.jpg",
        "00003.jpg",
    ]


def test_the_threshold_table_equals_fresh_runs(tmp_path):
    dataset = random_dataset(1, images=40)
    summary, _, _ = written(dataset, tmp_path)
    table = {(row["class"], row["confidence"]): row for row in csv_rows(tmp_path / "tables/thresholds.csv")}
    for row in summary["thresholds"]["table"]:
        fresh, _, _ = written(dataset, tmp_path, matching={"confidence": row["confidence"]})
        for name, counts in {"": fresh["overall"], **fresh["classes"]}.items():
            listed = table[name, str(row["confidence"])]
            assert all(int(listed[key]) == counts[key] for key in ("tp", "fp", "fn"))
        assert row["f1"] == fresh["overall"]["f1"]


def test_a_video_gets_its_timeline_everywhere(tmp_path):
    rng = np.random.default_rng(0)
    dataset = labelled(rng, images=200, life=50)
    summary, text, _ = written(
        missing(dataset, np.where(dataset.objects.image >= 160, 0.8, 0.05), rng), tmp_path
    )
    [burst] = summary["timeline"]["bursts"]
    frames = [row for row in csv_rows(tmp_path / "tables/timeline.csv") if row["in_burst"] == "1"]
    assert sum(int(row["fn"]) for row in frames) == burst["fn"]
    assert f"Frames {burst['first']} to 200 of 'clip' have {burst['fn']} misses." in text
    counts = [summary["timeline"][key]["count"] for key in ("flickering", "never_found", "mostly_missed")]
    ids = [row["id"] for row in csv_rows(tmp_path / "tables/tracks.csv")]
    assert len(ids) == len(set(ids))  # a track with two problems is listed once
    assert 0 < max(counts) <= len(ids) <= sum(counts)
