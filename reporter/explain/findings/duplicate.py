"""Objects get more than one box."""

from collections.abc import Iterator

from reporter.explain.errors import ErrorType
from reporter.explain.finding import Candidate
from reporter.explain.findings.affected_classes import affected_by
from reporter.explain.findings.evidence import Evidence
from reporter.explain.loss.trials import try_nms

_OTHERWISE = "Suppressing overlapping predictions was tried, and does not help. Train for longer."


def find(run: Evidence) -> Iterator[Candidate]:
    if not (found := affected_by(run, ErrorType.DUPLICATE)):
        return
    rows, title, trial = found.rows, found.title(f"Duplicate {run.shapes}"), try_nms(run.evaluation)
    text = f"{found.subject} repeat a {run.shape} on an object that was already found.{found.commonest}"
    advice, evidence = trial.advice.strip() or _OTHERWISE, found.evidence | trial.evidence
    edit = run.remedies.remove(rows)
    yield Candidate("duplicate", found.classes, title, text, advice, evidence, edit, predictions=rows)
