import json
import re

import numpy as np

import reporter
from reporter.geometry.masks import column
from reporter.report.html import examples
from reporter.report.html.box_table import RunBoxes
from reporter.report.html.embedded_images import canvases_of
from reporter.report.html.outlines import Traced
from reporter.report.html.parts import MOST_BYTES
from reporter.report.html.render import render_page
from reporter.workers import Workers
from tests.mask_scenes import disc, mask_files, rle


def test_kept_outlines_give_the_same_paths_and_are_traced_once(monkeypatch):
    labels = [(1, 1, rle(disc(x, 60, 20))) for x in (30, 90, 150)]
    found = [(1, 1, rle(disc(x, 64, 18)), 0.9) for x in (32, 95, 160)]
    analysis = reporter.diagnose(*mask_files(labels, found, [(200, 120)]), geometry="mask")._report.analysis
    run = RunBoxes(analysis.evaluation, analysis.errors, canvases_of(analysis.evaluation.dataset, []))
    every = np.arange(3)
    expected = run.paths(every, every)
    assert (len(set(expected)), run.traced) == (6, Traced())

    traced, outline = [], column._outline
    monkeypatch.setattr(column, "_outline", lambda patch: traced.append(patch) or outline(patch))
    run.paths(every[1:2], every[1:], keep=True)
    assert run.paths(every, every) == expected
    assert len(traced) == 6


def test_outlines_that_would_overfill_the_page_are_allowed_for_before_it_is_laid_out(monkeypatch):
    rng = np.random.default_rng(0)
    labels = [(1, 1, rle(rng.random((120, 200)) < 0.3)) for _ in range(3)]
    masks = reporter.diagnose(*mask_files(labels, [(*labels[0], 0.9)], [(200, 120)]), geometry="mask")
    allowed, embed = [], examples.embed_images
    monkeypatch.setattr(examples, "_MOST_PICTURE_BYTES", MOST_BYTES)
    monkeypatch.setattr(examples, "embed_images", lambda *given: allowed.append(given[2]) or embed(*given))
    with_outlines = render_page(masks._report, Workers()).files.bare
    monkeypatch.setattr(column.Masks, "outlines", lambda _: None)
    without = render_page(masks._report, Workers()).files.bare
    assert allowed[1] - allowed[0] > (len(with_outlines) - len(without)) / 3 > 100_000


def test_speckled_masks_leave_the_page_within_its_limit_and_the_viewer_their_outlines():
    rng = np.random.default_rng(0)
    labels = [(1, 1, rle(rng.random((400, 600)) < 0.2)) for _ in range(6)] + [(2, 1, rle(disc(60, 60, 40)))]
    files = mask_files(labels, [(2, 1, rle(disc(140, 60, 40)), 0.9)], [(600, 400), (200, 120)])
    page = render_page(reporter.diagnose(*files, geometry="mask")._report, Workers()).files
    assert len(page.bare.encode()) <= MOST_BYTES
    views = json.loads(re.search(r'id="view-data">(.*?)</script>', page.bare)[1])["views"]
    assert (views["0"]["isPartial"], views["1"]["isPartial"], all(views["1"]["paths"])) == (True, False, True)
    assert all(json.loads(page.parts["boxes-0"]())["paths"])
