"""compare.html."""

from reporter.comparison.result import ComparisonResult
from reporter.measure.precision import RECALL_LEVELS
from reporter.measure.resamples import FEWEST_IMAGES, RESAMPLES
from reporter.measure.sweep import THRESHOLDS
from reporter.numerals import titled
from reporter.report.html.charts import Chart, Series, series
from reporter.report.html.comparison.pairs import gather_pairs
from reporter.report.html.comparison.rows import class_table, condition_tables, error_table, metric_table
from reporter.report.html.environment import render
from reporter.report.html.parts import PageFiles
from reporter.report.html.words import thresholds_in_words
from reporter.report.text.comparison import HEADLINE
from reporter.store.summary import Summary
from reporter.workers import Workers

_RATIOS = titled("precision", "recall", "f1")


def render_comparison(comparison: ComparisonResult, workers: Workers) -> PageFiles:
    summary = comparison.summary
    changes, evaluation = comparison.changes, comparison.candidate.evaluation
    pairs, classes = gather_pairs(comparison, workers), evaluation.dataset.classes
    shapes = evaluation.dataset.objects.shapes
    similarity = shapes.similarity_name
    own_iou = {"map": f"mAP at own {similarity}"} if (evaluation.matching.iou != 0.5).any() else {}
    fallen = [each.metric.index for each in comparison.regressions if each.metric.section == "classes"]
    named = [*comparison.reason.classes, *fallen]
    html = render(
        "compare.html",
        shapes=shapes,
        title=comparison.title,
        embedded_images=pairs.embedded_images,
        view_data=pairs.view_data,
        moves=pairs.moves,
        comparison=comparison,
        summary=summary,
        further_falls=_further_falls(comparison),
        similarity=similarity,
        examples=pairs.examples,
        has_pictures=any(embedded.layers for embedded in pairs.embedded_images),
        headline=HEADLINE,
        overall=metric_table("overall", changes.overall, HEADLINE | own_iou),
        at_best=metric_table("at_best_cut", changes.at_best_threshold, _RATIOS),
        classes=class_table(changes, classes, {classes[label] for label in named}),
        subsets=[
            (each, metric_table(f"subsets.{each.name}", changes.subsets[each.name], HEADLINE))
            for each in comparison.subsets
        ],
        errors=error_table(changes, shapes),
        conditions=condition_tables(comparison),
        thresholds=[
            thresholds_in_words(run.evaluation) for run in (comparison.baseline, comparison.candidate)
        ],
        pr_chart=Chart(
            "Precision against recall", "Recall", "Precision", _both(summary, "precision_by_recall")
        ),
        f1_chart=Chart(
            "F1 at each threshold", "Confidence threshold", "F1", _both(summary, "f1_by_confidence")
        ),
        fewest_images=FEWEST_IMAGES,
        resamples=RESAMPLES,
    )
    return PageFiles(html, {} if comparison.is_same_model else pairs.parts, workers)


def _further_falls(comparison: ComparisonResult) -> list[Summary]:
    """Those that the verdict's sentence does not tell. It always gives the deciding metric."""
    return [
        stored
        for each, stored in zip(comparison.regressions, comparison.summary["regressions"], strict=True)
        if each.text not in comparison.sentence and each.metric.key != comparison.changes.metric.key
    ]


def _both(summary: Summary, curve: str) -> list[Series]:
    x = RECALL_LEVELS if curve.endswith("recall") else THRESHOLDS
    old, new = summary["baseline"], summary["candidate"]
    return [
        *([series(old["name"], x, old["curves"][curve], "muted", "dash")] if old["curves"] else []),
        *([series(new["name"], x, new["curves"][curve], "accent")] if new["curves"] else []),
    ]
