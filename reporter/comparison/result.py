"""A candidate against a baseline, as the writers are handed it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from reporter.explain.conditions.condition import Condition
from reporter.explain.subsets import Subset
from reporter.gates.doubts import ReviewedDoubt
from reporter.gates.rules import Gate

if TYPE_CHECKING:  # these bring SciPy, which a run without a baseline may not need
    from reporter.comparison.bootstrap import Changes
    from reporter.comparison.evaluated_run import EvaluatedRun
    from reporter.comparison.label_changes import LabelChanges
    from reporter.comparison.moves import Moves
    from reporter.comparison.reason import Reason
    from reporter.comparison.regressions import Regression
    from reporter.comparison.trimmed import Trimmed
    from reporter.comparison.verdict import Verdict


@dataclass(frozen=True)
class ComparisonResult:
    baseline_name: str
    candidate_name: str
    """The two names are never the same."""
    baseline: "EvaluatedRun"
    candidate: "EvaluatedRun"
    """Both on the same images, classes and objects."""
    is_as_stored: bool
    """Whether aligning changed neither run, so that their own summaries can be compared."""
    is_same_model: bool
    """Whether their predictions are identical, so that every change is zero."""
    conditions: Sequence[Condition]
    subsets: Sequence[Subset]
    changes: "Changes"
    moves: "Moves"
    verdict: "Verdict"
    regressions: Sequence["Regression"]
    reason: "Reason"
    sentence: str
    """The verdict with its figures and its reason."""
    notes: Sequence[str]
    """What differed between the runs besides their predictions, and what was done about it."""
    doubts: Sequence[ReviewedDoubt]
    trimmed: "Trimmed | None"
    label_changes: "LabelChanges | None"
    gates: Sequence[Gate] = ()
    summary: dict[str, Any] = field(default_factory=dict)
    """What compare.json holds. It and the gates are added last, as they are made from the rest."""

    @property
    def name(self) -> str:
        """Of its folder, by default."""
        return f"{self.candidate_name}-vs-{self.baseline_name}"

    @property
    def title(self) -> str:
        return f"{self.candidate_name} against {self.baseline_name}"

    @property
    def further_doubts(self) -> Sequence[ReviewedDoubt]:
        """Those that the candidate's own warnings do not hold."""
        return [doubt for doubt in self.doubts if doubt.run != "candidate"]
