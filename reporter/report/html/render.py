"""report.html."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from reporter.arrays import Ints
from reporter.explain.joints import JOINT_ERRORS
from reporter.explain.words import error_types, miss_reasons
from reporter.measure.counts import Counts
from reporter.pictures.drawing import Drawing
from reporter.report.html.audit import audit_blocks
from reporter.report.html.chunks import box_chunks, image_index
from reporter.report.html.curves import class_curves, threshold_charts, timeline_charts
from reporter.report.html.environment import render
from reporter.report.html.examples import Examples, gather_examples, most_boxes_in
from reporter.report.html.image_views import packed_sweep, view_data
from reporter.report.html.listings import MOST_ROWS, Listings, choose_listings
from reporter.report.html.outlines import Traced
from reporter.report.html.parts import MOST_BYTES, PageFiles
from reporter.report.html.picks import pick_examples
from reporter.report.html.suspects import Review, review_of
from reporter.report.html.words import thresholds_in_words
from reporter.report.results import Report
from reporter.report.text.audit import inputs_sentence, intervals_sentence
from reporter.store.summary import Summary
from reporter.workers import Workers

_FIXED_BYTES = 1_800_000  # the sections that have a limit of their own, and room for the first parts
_BYTES_PER_CLASS, _BYTES_PER_ROW = 1_800, 500
_MOST_INDEX_BYTES = 4_500_000
_LEAST_BUDGET = 500_000


@dataclass(frozen=True)
class Page:
    files: PageFiles
    images: Ints
    """Its sample."""

    @property
    def html(self) -> str:
        return self.files.html


def render_page(
    report: Report, workers: Workers, drawing_of: Callable[[Ints], Drawing | None] = lambda _: None
) -> Page:
    """`drawing_of` the sample tells what to draw while its pictures are open."""
    analysis, settings = report.analysis, report.settings.report
    images, by_image = analysis.evaluation.dataset.images, analysis.evaluation.outcomes.by_image
    index = image_index(images, {"tp": by_image.tp, "fp": by_image.fp, "fn": by_image.fn})
    listings = choose_listings(analysis, settings.worst_images)
    extra_images = min(max(2 * settings.worst_images, 32), 90)
    table_bytes = _BYTES_PER_CLASS * len(listings.classes) + _BYTES_PER_ROW * listings.rows
    # Room is kept for the list of images, unless it would leave little for anything else.
    index_bytes = len(index.encode()) if len(index.encode()) <= _MOST_INDEX_BYTES else 0
    budget = max(_LEAST_BUDGET, MOST_BYTES - _FIXED_BYTES - table_bytes - index_bytes)
    picks = pick_examples(analysis, listings, extra_images, most_boxes_in(budget))
    traced, drawing = Traced(), drawing_of(picks.sample)
    while True:  # more than once only with very many outlines, or names or galleries far longer than usual
        examples = gather_examples(
            analysis, picks, budget, traced, drawing, workers, pictures=settings.pictures
        )
        review = review_of(analysis, examples.run)
        html = _render(report, listings, examples, review, workers)
        excess = len(html.encode()) + index_bytes - MOST_BYTES
        if excess <= 0 or budget == _LEAST_BUDGET:
            break
        budget, drawing = max(_LEAST_BUDGET, int(budget * 0.8) - excess), None
    parts = {"images": lambda: index, **review.parts(), **examples.lists.parts(), **box_chunks(examples.run)}
    return Page(PageFiles(html, parts, workers), picks.sample)


def _render(report: Report, listings: Listings, examples: Examples, review: Review, workers: Workers) -> str:
    analysis, evaluation = report.analysis, report.analysis.evaluation
    has_photos = report.settings.report.pictures and evaluation.dataset.images.root is not None
    thresholds, shapes = thresholds_in_words(evaluation), evaluation.dataset.objects.shapes
    return render(
        "report.html",
        shapes=shapes,
        title=report.settings.report.title or report.name,
        report=report,
        summary=report.summary,
        analysis=analysis,
        classes=evaluation.dataset.classes,
        scored=evaluation.dataset.predictions.has_confidence,
        thresholds=thresholds,
        similarity=shapes.similarity_name,
        coco_cap=shapes.coco_table["ap"].cap,
        joint_errors=JOINT_ERRORS,
        audit_blocks=audit_blocks(report, workers),
        inputs=inputs_sentence(report),
        intervals=intervals_sentence(report.summary),
        listings=listings,
        most_rows=MOST_ROWS,
        examples=examples,
        review=review,
        error_types=error_types(shapes),
        miss_reasons=miss_reasons(shapes),
        charts=threshold_charts(analysis),
        timeline_charts=timeline_charts(analysis.timeline),
        embedded_images=[view.embedded for view in examples.views.values()],
        view_data=view_data(examples.views.values(), {"": examples.run}, has_photos),
        slider_data=_slider_data(report, list(listings.classes), thresholds.own_confidences),
    )


def _slider_data(report: Report, labels: list[int], own_confidences: bool) -> dict[str, Any]:
    """What templates/js/slider.js and curves.js read."""
    evaluation = report.analysis.evaluation
    outcomes, rows = evaluation.outcomes, list(report.summary["classes"].values())

    def entry(configured: Counts, sweep: Counts, threshold: float | None, row: Summary) -> dict[str, Any]:
        return {
            **packed_sweep(configured, sweep),
            "threshold": threshold,
            "best": [row["best_f1"], row["best_confidence"]],
        }

    classes = {}
    for label, curve in zip(labels, class_curves(evaluation, labels), strict=True):
        row = rows[label]
        classes[label] = entry(outcomes.by_class[label], evaluation.sweep[label], row["confidence"], row)
        classes[label]["curve"] = curve
    common_threshold = None if own_confidences else evaluation.threshold
    overall = entry(outcomes.overall, evaluation.sweep.pooled(), common_threshold, report.summary["overall"])
    return {"images": len(evaluation.dataset.images), "overall": overall, "classes": classes}
