"""`reporter demo`."""

import os
from contextlib import chdir
from pathlib import Path

import click

_FOLDER = "reporter-demo"
_NEXT = {
    "Mend the labels": "reporter fix reports/candidate demo-decisions.csv output=mended",
    "Rank the epochs": "reporter run candidate.yaml 'data.predictions=checkpoints/*' name=sweep output=sweep",
}


@click.command()
@click.argument("arguments", nargs=-1, metavar="[DIR] [KEY=VALUE]...")
def demo(arguments: tuple[str, ...]) -> None:
    """Try it on generated images and simulated detectors.

    It reviews a candidate against a baseline. The data and the reports go under DIR, reporter-demo by
    default. KEY=VALUE applies to both runs.
    """
    from reporter.api.pipeline import run_job
    from reporter.cli.outcome import show_logging, show_results, show_verdicts, status_of
    from reporter.cli.terminal import say, say_item, shown, workers_with_bars
    from reporter.config.load import load_settings
    from reporter.demo import make_demo, write_decisions

    folder, *overrides = arguments if arguments and "=" not in arguments[0] else (_FOLDER, *arguments)
    load_settings(None, overrides)  # a mistake is refused before anything is written
    configurations = make_demo(Path(folder).absolute())
    home = configurations[0].parent
    say(f"Made a demo project in {shown(home)}", "bold")
    say_item(" ", "All is simulated: the photos are drawn, and the faults of models and labels are planted.")

    runs = []
    against: list[str] = []
    for configuration in configurations:
        output = home / "reports" / configuration.stem
        settings = load_settings(configuration, [f"output={output}", *against, *overrides])
        # The default MLflow store is in the working folder, and the tutorial's later runs start in `home`.
        has_store = settings.mlflow.tracking_uri or os.environ.get("MLFLOW_TRACKING_URI")
        with chdir(Path.cwd() if has_store else home), workers_with_bars(settings) as workers:
            runs.append(run_job(settings, workers))
        against = [f"baseline={runs[-1].folder}"]
    baseline, candidate = runs
    write_decisions(candidate.folder, home)

    if status_of(baseline.report.gates, baseline.logged):
        say("\nbaseline:", "bold")
        show_verdicts(None, baseline.report.gates)
        show_logging(baseline.logged, baseline.folder)
    say()
    show_results(candidate.report)
    show_logging(candidate.logged, candidate.folder, every_link=True)
    _show_what_next(home, candidate.folder)
    raise SystemExit(max(status_of(run.report.gates, run.logged) for run in runs))


def _show_what_next(home: Path, reports: Path) -> None:
    from reporter.cli.terminal import say, shown
    from reporter.config.shell import command_line

    say(f"\nOpen {shown(reports / 'report.html')} for what to fix first", "bold")
    say(f"Open {shown(reports / 'compare.html')} for what was fixed and what broke", "bold")
    say(f"\nThen follow docs/tutorial.md, or try these after: {command_line('cd', shown(home))}")
    for job, command in _NEXT.items():
        say(f"  {job + ':':<18}{command}")
