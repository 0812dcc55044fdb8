"""Calls every writer on an empty folder."""

from functools import partial
from pathlib import Path

from reporter.config.dump import settings_yaml
from reporter.report.html.comparison.write import write_comparison
from reporter.report.html.photos import write_page
from reporter.report.html.render import render_page
from reporter.report.overlays.showcase import write_showcase
from reporter.report.overlays.write import sample_overlays, write_overlays
from reporter.report.results import Report
from reporter.report.text.diagnosis import report_text, summary_markdown
from reporter.store.review import write_review
from reporter.store.summary import as_json
from reporter.store.tables import write_tables
from reporter.workers import Workers


def write_report(report: Report, folder: Path, workers: Workers) -> None:
    page, _ = workers.both(
        lambda: render_page(report, workers, partial(sample_overlays, report, folder)),
        lambda: write_tables(report.analysis, report.summary, report.settings, folder),
    )
    evaluation = report.analysis.evaluation
    write_page(
        page.files, folder / "report.html", evaluation, workers, photos=report.settings.report.pictures
    )
    overlays = write_overlays(report, page.images, folder, workers)
    write_showcase(report, page.images, overlays, folder)
    write_review(report.analysis, folder)
    if report.comparison:
        write_comparison(report.comparison, folder, workers)
    texts = {
        "report.txt": report_text(report),
        "summary.md": summary_markdown(report),
        "summary.json": as_json(report.summary),
        "config.yaml": settings_yaml(report.settings.model_copy(update={"name": report.name})),
    }
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8", newline="\n")
