from dataclasses import replace
from pathlib import Path

import pytest

import reporter
from reporter.doubts import Doubt
from reporter.report.html.comparison.render import render_comparison
from reporter.report.html.comparison.write import write_comparison
from reporter.report.text.comparison import comparison_markdown
from tests.browser.fixtures import browser, open_page  # noqa: F401
from tests.comparison.runs import WORKERS, compared, finding, report_of, stored, with_images

HOSTILE = "</script><img src=x onerror=console.log(1)>"


@pytest.fixture(scope="module")
def page_file(tmp_path_factory):
    def run(**options):
        dataset = finding(classes=("cat", HOSTILE), **options)
        return with_images(dataset, names=[f'"<b>{n}.jpg' for n in range(40)])

    comparison = compared(run(small=0.2), run(alarms=2), {"overall.fp": {"max_rise": 0}})
    path = tmp_path_factory.mktemp("page") / "compare.html"
    path.write_text(render_comparison(comparison, WORKERS).html, encoding="utf-8")
    return path


@pytest.mark.parametrize("width", [1440, 625, 390])
def test_the_page_fits_and_names_stay_text(page_file, open_page, width):  # noqa: F811
    page = open_page(page_file, width=width)
    assert "new is better than old" in page.inner_text("#verdict")
    assert "Gate failed" in page.inner_text("header")
    assert page.inner_text("[data-moves=fixed]") == "32"
    assert HOSTILE in page.inner_text("#classes")
    assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.parametrize("width", [901, 625])
def test_mlflows_pane_keeps_recall_and_false_alarms(page_file, open_page, width):  # noqa: F811
    headings = open_page(page_file, width=width).inner_text("#classes thead")
    assert ("Recall" in headings, "False alarms" in headings) == (True, True)


def test_a_pair_shows_one_picture_from_both_runs(page_file, open_page):  # noqa: F811
    page = open_page(page_file)
    before, after = page.locator("#fixed .pair").first.locator(".crop").all()
    assert before.get_attribute("data-image") == after.get_attribute("data-image")
    assert ("Not seen" in before.inner_text(), "Found" in after.inner_text()) == (True, True)
    before.click()
    assert "Baseline" in page.inner_text("#viewer-note")
    page.keyboard.press("ArrowRight")
    assert "Candidate" in page.inner_text("#viewer-note")


def test_both_pr_curves_are_drawn(page_file, open_page):  # noqa: F811
    page = open_page(page_file)
    page.locator("#pr-curves").scroll_into_view_if_needed()
    page.wait_for_function("document.querySelectorAll('#pr-curves .series').length === 2")


def test_a_class_leads_to_all_its_changes_and_whole_images_mark_them(page_file, open_page):  # noqa: F811
    page = open_page(page_file)
    assert page.locator("#fixed .gallery .box.marked").first.get_attribute("d")
    fixed = 0
    for row in page.locator("[data-class] button").all():
        row.click()
        page.locator("#examples[open]").wait_for()
        fixed += sum(
            int(text.split()[-1]) for text in page.locator("#examples h3:has-text('Fixed')").all_inner_texts()
        )
        page.keyboard.press("Escape")
    assert fixed == 32
    page.get_by_role("button", name="See all 32").click()
    page.locator("#examples").get_by_role("button", name="Show more").click()
    page.locator("#examples .pair").nth(31).locator(".crop").last.click()
    assert "64 of 64 · Candidate" in page.inner_text("#viewer-note")


@pytest.mark.parametrize("runs", [2, 3])
def test_long_run_names_make_neither_page_scroll_sideways(runs, open_page, tmp_path):  # noqa: F811
    """With a doubt, a note, a failed gate and a fall, as each of those names a run too."""
    doubted = replace(finding(small=0, shift=25, images=38), doubts=[Doubt("class_ids", "Swapped?")])
    datasets = [doubted, finding(shift=25), finding(small=0.6)][-runs:]
    folders = [
        stored(report_of(each, f"{n}" + "W" * 79), tmp_path / str(n)) for n, each in enumerate(datasets)
    ]
    folder = reporter.compare(*folders, gates={"overall.recall": {"min": 0.9}}).save(tmp_path / "out")
    for width in (1280, 390):
        page = open_page(folder / "compare.html", width=width)
        assert "W" * 79 in page.inner_text("#verdict")
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def opened(comparison, open_page):  # noqa: F811
    Path("compare.html").write_text(render_comparison(comparison, WORKERS).html, encoding="utf-8")
    return open_page(Path("compare.html").absolute())


@pytest.mark.parametrize(("old", "verdict"), [({"shift": 25}, "mixed"), ({}, "worse")])
def test_what_fell_is_told_once(old, verdict, open_page):  # noqa: F811
    comparison = compared(finding(**old), finding(small=0.3))
    header = opened(comparison, open_page).text_content("header")
    assert comparison.verdict == verdict
    for each in comparison.regressions:
        is_deciding = each.text.startswith("mAP50-95 fell")
        assert header.lower().count(each.text.lower()) == (0 if is_deciding else 1)


def test_the_same_predictions_get_no_tables_of_zeros(open_page):  # noqa: F811
    comparison = compared(finding(small=0.5), finding(small=0.5))
    page = opened(comparison, open_page)
    assert "Same model" in page.inner_text("#verdict")
    assert "0.000" not in page.inner_text("main") + comparison_markdown(comparison)


def test_the_same_predictions_get_no_data_for_the_sections_left_out(tmp_path):
    dataset = with_images(finding(small=0.5), root=tmp_path)
    write_comparison(compared(dataset, dataset), tmp_path, WORKERS)
    assert 'id="part-boxes' not in (tmp_path / "compare.html").read_text()
    assert not (tmp_path / "compare_files").exists()
