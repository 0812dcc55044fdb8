"""A candidate against a baseline: the two-run view of alignment and the bootstrap."""

from collections.abc import Collection
from dataclasses import replace

from reporter.comparison.alignment import align
from reporter.comparison.bootstrap import Bootstrap
from reporter.comparison.evaluated_run import evaluate_run
from reporter.comparison.fairness import check_confidences, label_doubts, objection_to_a_gain
from reporter.comparison.label_changes import label_changes
from reporter.comparison.moves import find_moves
from reporter.comparison.reason import Reason, main_reason
from reporter.comparison.regressions import find_regressions
from reporter.comparison.result import ComparisonResult
from reporter.comparison.run import Run
from reporter.comparison.same_shapes import are_identical
from reporter.comparison.unpredicted import unpredicted_class_doubts
from reporter.comparison.verdict import Judgement
from reporter.gates.doubts import reviewed
from reporter.workers import Workers


def compare_runs(
    baseline: Run, candidate: Run, workers: Workers, accepted: Collection[str] = (), metric: str | None = None
) -> ComparisonResult:
    """The candidate is the reference. `accepted` names the doubts that the user accepts."""
    alignment = align([baseline], candidate, workers)
    [aligned] = alignment.runs
    old = evaluate_run(aligned.dataset, candidate.matching, workers)
    new = evaluate_run(alignment.reference, candidate.matching, workers)
    bootstrap = Bootstrap(
        alignment.reference, alignment.conditions, alignment.subsets, metric, old.is_scored and new.is_scored
    )
    resampled = bootstrap.resample(old, workers), bootstrap.resample(new, workers)
    changes, moves = bootstrap.changes(*resampled), find_moves(old.evaluation, new.evaluation, workers)

    input_doubts = [
        *reviewed(baseline.dataset.doubts, accepted, "baseline"),
        *reviewed(candidate.dataset.doubts, accepted, "candidate"),
        *reviewed([*aligned.doubts, *label_doubts(aligned.on_own_labels, new, changes, workers)], accepted),
        *reviewed(unpredicted_class_doubts(old, new, changes, workers), accepted),
    ]
    fairness = check_confidences(old, new, baseline.matching, changes, accepted, workers)
    if objection := objection_to_a_gain(input_doubts, fairness.trimmed, changes):
        changes = replace(changes, class_direction=changes.class_direction.clip(max=0))
    is_clear = changes.direction < 0 or (changes.direction and not objection)
    reason = main_reason(old, new, bootstrap, changes, workers) if is_clear else Reason()
    judgement = Judgement(changes, find_regressions(bootstrap, *resampled, reason.classes), objection)

    old_name, new_name = baseline.name, candidate.name
    if old_name == new_name:
        old_name, new_name = f"{old_name} (baseline)", f"{new_name} (candidate)"
    sentence = judgement.sentence(old_name, new_name, reason.text, moves)
    is_same_model = are_identical(aligned.dataset.predictions, alignment.reference.predictions)
    relabelled = None
    if aligned.relabelling:
        relabelled = label_changes(aligned.relabelling, candidate.matching, workers)
    notes = [*fairness.notes, *aligned.notes]
    if relabelled and is_same_model:
        sentence = f"{new_name} has the predictions of {old_name}, on other labels. {relabelled.text}"
    elif relabelled:
        notes.append(
            f"{relabelled.text} That is for the baseline, and no part of the difference between the runs."
        )
    elif is_same_model:
        sentence += " Their predictions are identical."
    return ComparisonResult(
        baseline_name=old_name,
        candidate_name=new_name,
        baseline=old,
        candidate=new,
        is_as_stored=not aligned.notes,
        is_same_model=is_same_model,
        conditions=alignment.conditions,
        subsets=alignment.subsets,
        changes=changes,
        moves=moves,
        verdict=judgement.verdict,
        regressions=judgement.regressions,
        reason=reason,
        sentence=sentence,
        notes=notes,
        doubts=[*input_doubts, *fairness.doubts],
        trimmed=fairness.trimmed,
        label_changes=relabelled,
    )
