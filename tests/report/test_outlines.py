import numpy as np

import reporter
from reporter.geometry.masks import column
from reporter.report.html.box_table import RunBoxes
from reporter.report.html.embedded_images import canvases_of
from reporter.report.html.outlines import Traced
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
