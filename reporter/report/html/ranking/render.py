"""compare.html for three or more runs."""

from reporter.comparison.ranking.result import RankingResult
from reporter.comparison.verdict import most_telling
from reporter.measure.resamples import RESAMPLES
from reporter.report.html.comparison.rows import ChangeTable, Row, reach_of
from reporter.report.html.environment import render
from reporter.report.html.ranking.grids import class_grid, finding_grid, size_grid, subset_grid
from reporter.report.html.ranking.pictures import gather_pictures
from reporter.report.html.words import thresholds_in_words
from reporter.report.text.comparison import HEADLINE
from reporter.report.text.ranking import place_in_words
from reporter.store.ranking_summary import SHARED_ERRORS
from reporter.workers import Workers


def render_ranking(ranking: RankingResult, workers: Workers) -> str:
    pictures, evaluation = gather_pictures(ranking, workers), ranking.leader.evaluation
    rows = [Row(each.name, each.from_leader, -(not each.tied_with_best)) for each in ranking.standings]
    words = thresholds_in_words(evaluation)
    is_own = evaluation.settings.confidence == "best_f1"
    return render(
        "ranking.html",
        shapes=evaluation.dataset.objects.shapes,
        title=ranking.title,
        embedded_images=pictures.embedded_images,
        view_data=pictures.view_data,
        ranking=ranking,
        summary=ranking.summary,
        metric=ranking.bootstrap.metric,
        headline=HEADLINE,
        most_telling=most_telling,
        order=ChangeTable("", rows, reach_of(rows)),
        places=[place_in_words(each, ranking) for each in ranking.standings],
        configured=f"At {'the best threshold of each run' if is_own else words.confidence}, {words.iou}",
        classes=class_grid(ranking),
        subsets=subset_grid(ranking, HEADLINE),
        sizes=size_grid(ranking),
        findings=finding_grid(ranking),
        pictures=pictures,
        shared_errors_file=SHARED_ERRORS,
        resamples=RESAMPLES,
    )
