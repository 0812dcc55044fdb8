"""Everything that the writers are handed."""

from collections.abc import Sequence
from dataclasses import dataclass

from reporter.config.settings import Settings
from reporter.contrast.comparison import Comparison
from reporter.contrast.gates import Gate
from reporter.explain.analysis import Analysis
from reporter.report.summary import Summary


@dataclass(frozen=True)
class Report:
    name: str
    settings: Settings
    analysis: Analysis
    summary: Summary
    """What summary.json holds."""
    comparison: Comparison | None = None
    gates: Sequence[Gate] = ()
