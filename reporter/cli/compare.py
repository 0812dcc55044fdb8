"""`reporter compare`."""

import os

import click

from reporter.cli.arguments import warn_of_unread_gates
from reporter.errors import InputError

_SETTINGS = {"output", "name", "gates", "accept_doubts", "mlflow", "workers", "cluster", "data", "report"}
_SETTINGS |= {"metric", "subsets", "baseline"}


@click.command()
@click.argument("arguments", nargs=-1, metavar="RUN RUN [RUN]... [KEY=VALUE]...")
def compare(arguments: tuple[str, ...]) -> None:
    """Tell which of two runs is better and why, or rank many.

    Each RUN is an output folder or an MLflow run id. Of two, the first is the baseline. KEY=VALUE sets
    metric, subsets, gates, accept_doubts, output, report.pictures, mlflow.*, or data.images if the pictures
    have moved:

    \b
      reporter compare reports/baseline reports/candidate
      reporter compare reports/old reports/new gates.overall.recall.max_drop=0.01
      reporter compare reports/epoch* metric=f1
      reporter compare mlflow.experiment=boats "mlflow.filter=params.size = '640'"
    """
    from reporter.config.load import load_settings

    sources = [each for each in arguments if "=" not in each or os.path.isdir(each)]  # noqa: PTH112
    settings = load_settings(None, [each for each in arguments if each not in sources])
    unused = settings.model_fields_set - _SETTINGS
    unused |= {f"data.{key}" for key in settings.data.model_fields_set - {"images"}}
    unused |= {f"report.{key}" for key in settings.report.model_fields_set - {"pictures"}}
    if unused:
        raise InputError(
            f"`reporter compare` does not take {min(unused)}: both runs are scored on the candidate's labels "
            "and settings. To change those, run the candidate again."
        )
    warn_of_unread_gates("`reporter compare` takes no file", "Give them as gates.KEY.RULE=LIMIT.")

    from reporter.api.comparing import compare_opened, comparison_folder
    from reporter.api.pipeline import try_logging
    from reporter.api.ranking import logging_beside, open_runs, rank_opened
    from reporter.cli.outcome import show_logging, show_verdicts, status_of
    from reporter.cli.ranking import show_ranking
    from reporter.cli.terminal import say, say_item, shown, workers_with_bars
    from reporter.report.text.comparison import figures_text, moves_sentence

    runs = open_runs(sources, settings)
    settings = logging_beside(sources, settings)
    if len(runs) > 2:
        with workers_with_bars(settings) as workers:
            ranking = rank_opened(runs, settings, workers)
            with comparison_folder(ranking, settings, workers) as folder:
                logged = try_logging(folder, settings, workers)
        show_ranking(ranking, logged, folder)
        raise SystemExit(status_of(ranking.gates, logged))

    with workers_with_bars(settings) as workers:
        comparison = compare_opened(runs[0], runs[1], settings, workers)
        with comparison_folder(comparison, settings, workers) as folder:
            logged = try_logging(folder, settings, workers)
    for doubt in comparison.doubts:
        say_item("Warning:", str(doubt), "yellow")
    if not comparison.is_same_model:
        say(figures_text(comparison))
        say(f"\n  {moves_sentence(comparison)}")
    show_verdicts(comparison, comparison.gates)
    show_logging(logged, folder)
    say(f"\nOpen {shown(folder / 'compare.html')}", "bold")
    raise SystemExit(status_of(comparison.gates, logged))
