"""How `analyse` joins its steps."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np

from reporter.explain import analysis
from reporter.explain.errors import ErrorType
from tests.explain.simulated import analysed, boxes_on, labelled, predicted, strays


def test_duplicates_are_one_piece_of_evidence_in_every_later_step(monkeypatch):
    truth, group = labelled(np.random.default_rng(0), images=80), np.arange(80) // 4 * 4
    dataset = predicted(truth, boxes_on(truth.objects, group[truth.objects.image] % 8 == 0))
    apart = analysed(dataset)

    runs, duplicates = [], SimpleNamespace(group=group, repeats=np.flatnonzero(np.arange(80) % 4))
    monkeypatch.setattr(analysis, "audit_of", lambda *_: replace(apart.audit, duplicates=duplicates))
    monkeypatch.setattr(analysis, "find_all", lambda run, _: runs.append(run) or [])
    monkeypatch.setattr(analysis, "advise_thresholds", lambda evaluation, _: evaluation.dataset)
    together, [run] = analysed(dataset), runs

    assert run.miss_search.groups.always[0].tolist() == group[truth.objects.image].tolist()
    assert run.alarm_search.groups.always[0].tolist() == group.tolist()
    assert together.threshold_advice.images.duplicate_group is group
    wide, narrow = (np.nanmin(each.slices[0].high - each.slices[0].low) for each in (together, apart))
    assert wide > 1.4 * narrow


def test_errors_are_counted_at_the_configured_and_at_the_best_threshold():
    truth = labelled(np.random.default_rng(0), images=20)
    run = analysed(predicted(truth, boxes_on(truth.objects, slice(None)), strays(range(20), confidence=0.4)))
    assert run.errors.counts[:, ErrorType.BACKGROUND].sum() == 20
    assert run.best_errors.counts.sum() == 0
