"""A candidate against a baseline, as the writers are handed it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

Verdict = Literal["better", "worse", "unclear"]


@dataclass(frozen=True)
class Comparison:
    baseline_name: str
    candidate_name: str
    verdict: Verdict
    sentence: str
    """The verdict with its figures and its reason."""
    notes: Sequence[str]
    """What differed between the runs besides their predictions, and what was done about it."""
    summary: Mapping[str, Any]
    """What compare.json holds."""
