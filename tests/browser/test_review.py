import csv

from playwright.sync_api import expect

from reporter.store.review import write_review
from tests.browser.reports import report_of, written
from tests.helpers import csv_rows
from tests.scenes import A, dataset_of


def test_decisions_by_tap_and_key_outlast_a_reload_and_are_saved(open_page, tmp_path):
    objects = [(image, 0, A) for image in range(20, 200)]  # the first twenty lack their label
    predictions = [(image, 0, A, 0.9) for image in range(200)]
    report = report_of(dataset_of(objects, predictions, classes=["=dog"]), audit=False)
    page = open_page(written(report, tmp_path))
    page.locator('[data-suspect="0"] [data-decision=accept]').click()
    for key in "r" + "a" * 9 + "u":
        page.keyboard.press(key)
    page.reload()
    expect(page.locator("[data-suspect][aria-current]")).to_have_attribute("data-suspect", "10")
    page.locator("#start-review").click()
    expect(page.locator("#viewer .box.predicted")).to_have_count(1)
    page.keyboard.press("r")
    expect(page.locator("#viewer-note")).to_contain_text("12 of")
    page.keyboard.press("Escape")
    with page.expect_download() as download:
        page.locator("button#save-decisions").click()

    write_review(report.analysis, tmp_path)
    listed, saved = csv_rows(tmp_path / "review/suspect_labels.csv"), csv_rows(download.value.path())
    decisions = ["accept", "reject", *["accept"] * 8, "reject", *[""] * (len(listed) - 11)]
    assert saved == [row | {"decision": each} for row, each in zip(listed, decisions, strict=True)]
    assert saved[0]["class"] == "'=dog"
    page.locator("#copy-decisions").click()
    assert (
        list(csv.DictReader(page.locator("#copy textarea").input_value().lstrip("\ufeff").splitlines()))
        == saved[:11]
    )
