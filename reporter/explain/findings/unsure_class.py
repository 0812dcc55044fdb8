"""A common class is so unsure that the best confidence threshold sinks to it, and suits no other class."""

from collections.abc import Iterator

import numpy as np

from reporter.explain.finding import Candidate, quoted
from reporter.explain.findings.evidence import Evidence
from reporter.explain.findings.naming import titled
from reporter.explain.loss.scores import Scores
from reporter.explain.loss.trials import try_own_thresholds
from reporter.measure.sweep import best_f1
from reporter.numerals import counted

_MOST_CLASSES, _FEWEST_HITS = 3, 20
_FAR_LOWER = 0.5  # of the other classes' threshold


def find(run: Evidence) -> Iterator[Candidate]:
    evaluation, sweep, hits = run.evaluation, run.evaluation.sweep, run.evaluation.outcomes.by_class.tp
    for label in np.argsort(-hits, kind="stable")[:_MOST_CLASSES].tolist():
        others = np.flatnonzero(np.arange(len(hits)) != label)
        if min(hits[label], hits[others].sum()) < _FEWEST_HITS:
            continue
        theirs = float(best_f1(sweep[others].pooled())[1])
        surviving = int(sweep.tp[label, round(theirs * 100)])
        if not (evaluation.threshold < _FAR_LOWER * theirs and surviving < hits[label] / 4):
            continue
        trial = try_own_thresholds(evaluation, np.array([label]), refit_others=True)
        if not trial.helps:
            continue
        names = [run.dataset.classes[label]]
        is_needless = (run.alarms.boxes.label != label) & (run.alarms.boxes.confidence < theirs)
        rows = run.alarms.by_confidence(is_needless)
        text = (
            f"The other classes do best at a confidence threshold of {theirs:.2f}, which only {surviving:,} "
            f"of the {hits[label]:,} correct {quoted(names[0])} {run.shapes} reach. Lowering it to "
            f"{evaluation.threshold:.2f} for all adds {counted(len(rows), 'false alarm')} of other classes."
        )
        advice = f"{trial.advice}Check that this class is labelled completely in the training split."
        evidence = {"problem": "unsure", "other_threshold": theirs, **trial.evidence}
        after = Scores(*np.add(run.scorer.base, trial.gain).tolist())
        title = titled("Found, but with too little confidence", names)
        yield Candidate("class", names, title, text, advice, evidence, after, predictions=rows, is_plain=True)
