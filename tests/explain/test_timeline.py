from dataclasses import replace

import numpy as np
import pytest

from tests.explain.simulated import (
    analysed,
    boxes_on,
    conditions_named,
    labelled,
    missing,
    predicted,
    strays,
)


@pytest.mark.parametrize("options", [{"life": 40}, {"life": 400}, {"names": "img_{:04d}.jpg"}])
def test_a_burst_is_found_to_within_a_few_frames(options):
    rng = np.random.default_rng(1)
    dataset = labelled(rng, **options)
    frame = dataset.objects.image + 1
    analysis = analysed(missing(dataset, np.where((frame >= 150) & (frame <= 200), 0.7, 0.08), rng))
    [finding], [burst] = analysis.findings, analysis.timeline.bursts
    [stretch] = finding.evidence["stretches"]
    assert finding.kind == "temporal"
    for first, last in ((stretch["first"], stretch["last"]), (burst.first, burst.last)):
        assert (first, last) == pytest.approx((150, 200), abs=3)


def test_numbered_photos_without_a_burst_get_no_timeline():
    rng = np.random.default_rng(2)
    assert analysed(missing(labelled(rng, names="img_{:04d}.jpg"), 0.1, rng)).timeline is None


def test_tracks_that_flicker_or_are_never_found():
    dataset = labelled(np.random.default_rng(3), images=30, life=1000)
    track, frame = dataset.objects.track, dataset.objects.image
    lost = (track == 0) | ((track == 1) & np.isin(frame, [5, 6, 12, 20])) | ((track == 2) & (frame > 10))
    timeline = analysed(predicted(dataset, boxes_on(dataset.objects, ~lost))).timeline
    assert timeline.tracks == 6
    assert [(each.id, each.first, each.last) for each in timeline.never_found] == [(0, 1, 30)]
    assert [(each.id, each.gaps, each.found) for each in timeline.flickering] == [(1, 3, 26)]
    assert timeline.sequences[0].counts.fn.sum() == lost.sum()


def test_a_false_alarm_that_stays_counts_once():
    dataset = labelled(np.random.default_rng(4), life=40)
    dataset = predicted(dataset, boxes_on(dataset.objects, slice(None)), strays(np.arange(100, 180)))
    assert conditions_named(dataset) == []


def test_an_id_names_another_track_in_each_sequence():
    dataset = labelled(np.random.default_rng(3), images=30, life=1000)
    dataset = replace(dataset, images=replace(dataset.images, sequence=["a"] * 15 + ["b"] * 15))
    lost = (dataset.objects.track == 0) & (dataset.objects.image >= 15)
    timeline = analysed(predicted(dataset, boxes_on(dataset.objects, ~lost))).timeline
    assert timeline.tracks == 12
    assert [(each.sequence, each.id) for each in timeline.never_found] == [("b", 0)]
