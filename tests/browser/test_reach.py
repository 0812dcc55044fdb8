"""Every image and error can be reached from the output folder. Alone, the page says what it lacks."""

import shutil

from playwright.sync_api import expect

from tests.browser.large import IMAGES, SHOWS_PHOTO, UNHELD, large_page, name_of
from tests.browser.reports import report_of, written
from tests.scenes import random_dataset


def open_image_outside_sample(page):
    image = page.evaluate(UNHELD)
    page.locator("input#image-search").fill(f"#{image} É")
    expect(page.locator("#images tbody tr")).to_have_count(1)
    page.locator("#images [data-image]").click()
    expect(page.locator("#viewer-title")).to_have_text(name_of(image))
    expect(page.locator("#viewer .box.fn")).to_have_count(1)


def test_any_image_shows_its_photo_from_disk_also_after_the_project_moves(open_page, tmp_path, monkeypatch):
    (tmp_path / "old").mkdir()
    _, path = large_page(tmp_path / "old", monkeypatch)
    assert str(tmp_path) not in path.read_text()
    page = open_page((tmp_path / "old").rename(tmp_path / "new") / "out/report.html")
    open_image_outside_sample(page)
    assert page.evaluate(SHOWS_PHOTO)
    expect(page.locator("#viewer .lacks")).to_be_hidden()


def test_a_list_of_crops_goes_to_its_end_and_filters(open_page, tmp_path, monkeypatch):
    page = open_page(large_page(tmp_path, monkeypatch)[1])
    page.locator('[data-metric="overall.fn"]').click()
    for count in (24, 72, 216):
        expect(page.locator("#examples .crop")).to_have_count(count)
        page.locator("#examples").get_by_role("button", name="Show more").click()
    expect(page.locator("#examples .crop")).to_have_count(IMAGES)
    page.locator("#examples [name=label]").select_option(label="=dog")
    expect(page.locator("#examples h3")).to_have_text(f"Missed 24 of {IMAGES // 2}")


def test_alone_it_says_what_it_lacks(open_page, tmp_path, monkeypatch):
    _, path = large_page(tmp_path, monkeypatch)
    (path.parent / "report_files/photos.js").unlink()
    page = open_page(path)
    open_image_outside_sample(page)
    expect(page.locator("#viewer .lacks")).to_contain_text("Photo not in this file")

    page = open_page(shutil.copy(path, tmp_path / "alone.html"))
    expect(page.get_by_text(f"The list of all {IMAGES} images did not fit")).to_be_visible()
    page.locator('[data-metric="overall.fn"]').click()
    expect(page.locator("#examples")).to_contain_text("This file holds a sample")


def test_without_pictures_nothing_leads_to_a_photo(open_page, tmp_path, monkeypatch):
    _, path = large_page(tmp_path, monkeypatch, pictures=False)
    assert not (path.parent / "report_files/photos.js").exists()
    page = open_page(path)
    open_image_outside_sample(page)
    assert page.locator("image").count() == 0


def test_the_files_of_another_run_are_passed_over(open_page, tmp_path, monkeypatch):
    _, path = large_page(tmp_path, monkeypatch, pictures=False)
    page = path.read_bytes()
    written(report_of(random_dataset(0)), path.parent)
    path.write_bytes(page)
    expect(open_page(path).get_by_text(f"The list of all {IMAGES} images did not fit")).to_be_visible()
