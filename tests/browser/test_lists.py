"""The lists of crops and images agree with the counts, however their data is cut into parts."""

from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect

from reporter.report.html import box_lists, chunks
from tests.browser.reports import report_of, written
from tests.scenes import random_dataset

IMAGES = 160


@pytest.fixture
def report(monkeypatch):
    """Its confidences lie on the slider's steps or just under them, and most images are not in the sample."""
    monkeypatch.setattr(chunks, "_BOXES_PER_CHUNK", 300)
    monkeypatch.setattr(box_lists, "_ROWS_PER_PART", 500)
    dataset = random_dataset(2, images=IMAGES, most_objects=5)
    confidence = np.resize([0.1, 0.3, 0.5996, 0.6, 0.9], len(dataset.predictions))
    dataset = replace(dataset, predictions=replace(dataset.predictions, confidence=confidence))
    return report_of(dataset, report={"worst_images": 1}, audit=False)


def test_at_any_step_lists_and_drawn_boxes_are_as_many_as_were_counted(report, open_page, tmp_path):
    page = open_page(written(report, tmp_path))
    drawn = """async ([images, step]) => {
        const views = await Promise.all([...Array(images).keys()].map((at) => page.view(page.runs[0], at)));
        const boxes = views.flatMap((view) => view.boxes);
        const statuses = boxes.map((box) => [box, page.statusOf(box, step)]);
        return statuses.filter((each) => page.isDrawn(...each)).map(([, status]) => status);
    }"""
    for step in (10, 60):
        page.locator("input#confidence").fill(str(step / 100))
        counts, statuses = (
            report.analysis.evaluation.sweep.pooled()[step],
            page.evaluate(drawn, [IMAGES, step]),
        )
        expected = [counts.fp, counts.fn, counts.tp]
        assert [statuses.count(status) for status in ("fp", "fn", "tp")] == expected
        page.locator('[data-metric="overall.f1"]').click()
        expect(page.locator("#examples h3 span")).to_have_text([f"12 of {count}" for count in expected])
        page.keyboard.press("Escape")


def test_images_are_listed_with_most_errors_first_and_sort_the_other_way(report, open_page, tmp_path):
    page = open_page(written(report, tmp_path))
    by_image = report.analysis.evaluation.outcomes.by_image
    errors, shown = sorted(by_image.fp + by_image.fn), page.locator("#images tbody td:first-of-type")
    expect(shown).to_have_text([str(count) for count in errors[::-1][:10]])
    page.locator("#images").get_by_role("button", name="Errors").click()
    expect(shown).to_have_text([str(count) for count in errors[:10]])


def test_a_box_of_the_sample_has_the_row_that_the_whole_list_gives_it(report, open_page, tmp_path):
    page = open_page(written(report, tmp_path))
    sampled, listed = page.evaluate("""async () => {
        const boxes = Object.values(page.views).flatMap((view) => view.boxes);
        const errors = boxes.filter(({ status }) => status === "fp" || status === "fn");
        return [errors.map(page.rowOf), await page.errorRows()];
    }""")
    assert sampled
    assert [row for row in sampled if row not in listed] == []
