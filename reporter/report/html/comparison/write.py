"""Writes the files of a comparison or a ranking."""

from pathlib import Path
from typing import TYPE_CHECKING

from reporter.comparison.result import ComparisonResult
from reporter.config.dump import settings_yaml
from reporter.config.settings import Settings
from reporter.report.html.photos import write_page
from reporter.report.text.comparison import comparison_markdown
from reporter.store.summary import as_json
from reporter.workers import Workers

if TYPE_CHECKING:  # it brings SciPy, as the imports within the functions do
    from reporter.comparison.ranking.result import RankingResult


def write_comparison(comparison: ComparisonResult, folder: Path, workers: Workers) -> None:
    from reporter.report.html.comparison.render import render_comparison

    page, run = render_comparison(comparison, workers), comparison.candidate.evaluation
    write_page(page, folder / "compare.html", run, workers, photos=not comparison.is_same_model)
    _write(folder / "compare.json", as_json(comparison.summary))


def write_own_folder(
    compared: "ComparisonResult | RankingResult", settings: Settings, folder: Path, workers: Workers
) -> None:
    """For a comparison that stands alone, or a ranking."""
    if isinstance(compared, ComparisonResult):
        write_comparison(compared, folder, workers)
        evaluation = compared.candidate.evaluation
        _write(folder / "summary.md", comparison_markdown(compared))
    else:
        _write_ranking(compared, folder, workers)
        evaluation = compared.leader.evaluation
    used = settings.model_copy(update={"matching": evaluation.settings})
    _write(folder / "config.yaml", settings_yaml(used))


def _write_ranking(ranking: "RankingResult", folder: Path, workers: Workers) -> None:
    from reporter.report.html.ranking.render import render_ranking
    from reporter.report.text.ranking import ranking_markdown
    from reporter.store.ranking_summary import write_shared_errors

    write_shared_errors(ranking, folder)
    _write(folder / "compare.html", render_ranking(ranking, workers))
    _write(folder / "compare.json", as_json(ranking.summary))
    _write(folder / "summary.md", ranking_markdown(ranking))


def _write(path: Path, text: str) -> None:
    path.write_text(text, encoding="utf-8", newline="\n")
