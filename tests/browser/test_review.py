import csv

from playwright.sync_api import expect

from reporter.report.html import suspects
from reporter.store.review import write_review
from tests.browser.reports import report_of, written
from tests.helpers import csv_rows
from tests.scenes import A, dataset_of


def lacking_labels(count):
    """The first `count` images lack their label."""
    objects = [(image, 0, A) for image in range(count, 200)]
    predictions = [(image, 0, A, 0.9) for image in range(200)]
    return report_of(dataset_of(objects, predictions, classes=["=dog"]), audit=False)


def test_decisions_by_tap_and_key_outlast_a_reload_and_are_saved(open_page, tmp_path, monkeypatch):
    monkeypatch.setattr(suspects, "_PER_PART", 8)
    report = lacking_labels(20)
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


def test_a_held_key_decides_once_and_a_browsers_shortcut_not_at_all(open_page, tmp_path):
    page = open_page(written(lacking_labels(20), tmp_path))
    page.locator('[data-suspect="0"] .look').focus()
    page.keyboard.press("Control+a")
    for _ in range(3):
        page.keyboard.down("r")
    expect(page.locator("#labels .progress")).to_contain_text(": 0 accepted, 1 rejected")


def test_decisions_reach_another_tab_but_not_another_list(open_page, tmp_path):
    path = written(lacking_labels(20), tmp_path)
    page = open_page(path)
    tab = page.context.new_page()
    tab.goto(page.url)
    page.locator('[data-suspect="0"] [data-decision=accept]').click()
    expect(tab.locator("#labels .progress")).to_contain_text("1 accepted")
    written(lacking_labels(15), tmp_path)
    page.reload()
    expect(page.locator("#labels .progress")).to_have_text("0 of 15 reviewed")


def test_a_card_tells_the_label_from_the_models_box(open_page, tmp_path):
    objects = [(image, 0 if image else 1, A) for image in range(100)]
    predictions = [(image, 0, A, 0.9) for image in range(100)]
    page = open_page(written(report_of(dataset_of(objects, predictions), audit=False), tmp_path))
    card = page.locator('[data-suspect="0"]')
    expect(card.locator(".question")).to_have_text("Change the label from 'dog' to 'cat'?")
    expect(card.locator(".names text")).to_have_text(["Model: cat 0.900", "Label: dog"])
