"""The viewer, the galleries and the tables."""

import pytest
from playwright.sync_api import expect

import reporter
from tests.browser.reports import report_of, written
from tests.comparison.runs import finding, stored
from tests.scenes import A, B, Z, dataset_of, random_dataset


@pytest.fixture
def page(open_page, tmp_path):
    objects = [(0, 0, A), (0, 1, B), (1, 0, A), (2, 1, A), (2, 1, B)]
    predictions = [
        (0, 0, [10, 10, 20, 16], 0.9),
        (0, 0, B, 0.8),
        (0, 1, Z, 0.4),
        (1, 0, A, 0.9),
        (1, 0, A, 0.7),
    ]
    return open_page(written(report_of(dataset_of(objects, predictions)), tmp_path))


def most_errors(page):
    tiles = page.locator("#galleries .gallery").first.locator("[data-image]:visible")
    return tiles.evaluate_all("all => all.map(tile => Number.parseInt(tile.dataset.image))")


def test_the_viewer_explains_a_box_on_hover_and_hides_a_kind(page):
    page.locator("#galleries [data-image]").first.click()
    box = page.locator("#viewer .box.tp").bounding_box()
    page.mouse.move(box["x"] + 20, box["y"] + 20)
    assert (
        page.locator(".tip").inner_text()
        == "cat\nFound (TP)\nConfidence 0.900\nIoU 0.800 with a labelled cat"
    )
    page.keyboard.press("ArrowUp")
    page.keyboard.press("ArrowUp")
    assert "False alarm (FP): wrong class" in page.locator(".tip").inner_text()

    page.locator("#viewer").get_by_label("FP").uncheck()
    assert [page.locator(f"#viewer .box.{kind}").count() for kind in ("tp", "fp", "fn")] == [1, 0, 1]


def test_the_viewer_zooms_around_the_pointer_and_pans(page):
    page.locator("#galleries [data-image]").first.click()
    missed = page.locator("#viewer .casing.fn").first
    before = missed.bounding_box()
    x, y = before["x"] + before["width"] / 2, before["y"] + before["height"] / 2
    page.mouse.move(x, y)
    page.mouse.wheel(0, -600)
    page.wait_for_function("document.querySelector('#viewer svg').viewBox.baseVal.height < 3000")
    zoomed = missed.bounding_box()
    assert zoomed["width"] > 3 * before["width"]
    assert zoomed["y"] + zoomed["height"] / 2 == pytest.approx(y, abs=2)

    page.mouse.down()
    page.mouse.move(x, y + 50)
    page.mouse.up()
    assert missed.bounding_box()["y"] == pytest.approx(zoomed["y"] + 50, abs=1)
    page.get_by_role("button", name="Fit").click()
    assert missed.bounding_box() == pytest.approx(before, abs=1)


def test_a_chosen_box_outlasts_the_mouse_a_hidden_layer_and_zooming(page):
    page.locator('[data-metric="overall.fn"]').click()
    page.locator("#examples .crop").first.click()
    told, chosen = page.locator(".tip").inner_text(), page.locator("#viewer .chosen")
    stage = page.locator(".stage").bounding_box()
    for share in (0.1, 0.3, 0.9):
        page.mouse.move(stage["x"] + share * stage["width"], stage["y"] + share * stage["height"])
    page.locator("#viewer").get_by_label("FN").uncheck()
    for _ in range(4):
        page.keyboard.press("+")
    assert page.locator(".tip").inner_text() == told
    box = chosen.bounding_box()
    assert box["y"] < stage["y"] + stage["height"] / 2 < box["y"] + box["height"]


def test_back_closes_one_dialog_at_a_time_and_an_image_has_an_address(page):
    page.get_by_role("link", name="Classes").click()
    assert page.url.endswith("#classes")
    page.locator('[data-metric="classes.cat.fp"]').press("Enter")
    page.locator("#examples .crop").first.click()
    page.wait_for_url("**#image=00000.jpg")
    address = page.url
    for still_open in (1, 0):
        page.go_back()
        expect(page.locator("dialog[open]")).to_have_count(still_open)
    assert page.url.endswith("#classes")
    page.goto("about:blank")
    page.goto(address)
    expect(page.locator("#viewer-title")).to_have_text("00000.jpg")


def test_a_ranking_gives_no_address_to_an_image_that_it_could_not_open_again(open_page, tmp_path):
    folders = [stored(report_of(finding(small=n / 2)), tmp_path / str(n)) for n in range(3)]
    reporter.compare(*folders).save(tmp_path / "ranking")
    page = open_page(tmp_path / "ranking/compare.html")
    page.locator("[data-view]").first.click()
    expect(page.locator("#viewer")).to_be_visible()
    assert "#image" not in page.url


def test_a_filter_marks_its_boxes_and_hides_nothing_on_paper(page):
    page.locator("#galleries [name=label]").select_option(label="dog")
    assert most_errors(page) == [0, 2]
    assert page.locator("#galleries .box.marked").first.get_attribute("d").count("M") == 2
    page.emulate_media(media="print")
    expect(page.locator("#galleries .gallery").first.locator("[data-image]:visible")).to_have_count(3)


def test_galleries_filter_and_sort(page):
    choose = page.locator("#galleries").locator
    assert most_errors(page) == [0, 2, 1]
    choose("[name=order]").select_option(label="misses")
    assert most_errors(page) == [2, 0, 1]
    choose("[name=label]").select_option(label="cat")
    assert most_errors(page) == [0, 1]
    choose("[name=error]").select_option(label="Duplicate")
    assert most_errors(page) == [1]
    page.locator("input#confidence").fill("0.75")
    assert most_errors(page) == []
    expect(page.get_by_text("Nothing matches.").first).to_be_visible()


def test_tables_sort_search_and_expand(open_page, tmp_path):
    page = open_page(written(report_of(random_dataset(1, images=40, classes=30)), tmp_path))
    table = page.locator(".classes")
    assert table.locator("tbody tr:visible").count() == 12
    table.get_by_role("button", name="Show all 30").click()
    table.get_by_role("button", name="Recall").click()
    for threshold in ("0.25", "0.8"):
        page.locator("input#confidence").fill(threshold)
        *recalls, undefined = table.locator("[data-live=recall]").all_inner_texts()
        assert recalls == sorted(recalls, reverse=True)
        assert undefined == "n/a"
    table.get_by_role("searchbox").fill("CLASS 17")
    assert table.locator("tbody th:visible").all_inner_texts() == ["class 17"]
    page.emulate_media(media="print")
    expect(table.locator("tbody tr:visible")).to_have_count(30)


def test_every_erring_class_is_searched_and_tab_goes_on_in_the_new_rows(open_page, tmp_path):
    objects, predictions = [(n, n, A) for n in range(50)], [(n, (n + 1) % 50, A, 0.9) for n in range(50)]
    dataset = dataset_of(objects, predictions, classes=[f"class {n}" for n in range(50)])
    page = open_page(written(report_of(dataset), tmp_path))
    for name in ("Errors by class and type", "Most confused pairs"):
        table = page.locator(".table", has=page.get_by_role("region", name=name))
        table.get_by_role("button", name="Show all 50").press("Enter")
        assert table.locator("tbody tr:focus-within").count() == 1
        table.get_by_role("searchbox").fill(dataset.classes[49])
        table.locator("tbody tr:visible button").first.click()
        expect(page.locator("#examples .crop")).to_have_count(1)
        page.keyboard.press("Escape")
