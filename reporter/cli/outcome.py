"""What the terminal says when a run has finished."""

from collections.abc import Sequence
from pathlib import Path

from reporter.api.pipeline import Finished
from reporter.cli.exits import complain
from reporter.cli.terminal import say, say_item, shown
from reporter.comparison.result import ComparisonResult
from reporter.errors import LoggingError
from reporter.gates.rules import Gate, in_brief
from reporter.process.status import Exit
from reporter.report.results import Report
from reporter.report.text.audit import inputs_sentence, intervals_sentence
from reporter.report.text.diagnosis import (
    all_warnings,
    headline_lines,
    sizes_phrase,
    subset_table,
    thresholds_phrase,
)
from reporter.report.text.markup import text_table
from reporter.tracking.folder import send_later
from reporter.tracking.links import Logged

_FINDINGS = 3
VERDICT_STYLES = {"better": "green", "worse": "red", "mixed": "yellow", "unclear": "yellow"}


def show_results(report: Report) -> None:
    summary = report.summary
    say(f"{report.name}: {sizes_phrase(summary)}", "bold")
    for note in (inputs_sentence(report), *summary["notes"]):
        say_item(" ", note, "dim")
    for warning in all_warnings(report):
        say_item("  Warning:", warning, "yellow")
    say()
    _show_numbers(report)
    _show_findings(report)
    if advice := report.analysis.threshold_advice:
        say()
        say_item("Best F1:", advice.best.text)
    show_verdicts(report.comparison, report.gates)


def show_verdicts(comparison: ComparisonResult | None, gates: Sequence[Gate]) -> None:
    if comparison:
        say()
        say_item("Verdict:", comparison.sentence, VERDICT_STYLES[comparison.verdict])
        for note in comparison.notes:
            say_item(" ", note, "dim")
    if gates:
        say()
    for gate in in_brief(gates):
        say_item(f"{gate.outcome}:", gate.text, "green" if gate.passed else "red")


def show_logging(logged: Logged | LoggingError | None, folder: Path, *, every_link: bool = False) -> None:
    if logged is None:
        return
    say()
    if isinstance(logged, LoggingError):
        complain(f"{logged}\n{send_later(shown(folder))}")
        return
    for line in logged.lines if every_link else logged.brief:
        say(line)


def show_what_to_open(finished: Finished) -> None:
    report, folder = finished.report, finished.folder
    say()
    if len(report.analysis.hard_images):
        say(f"The hardest images and the labels to check are ranked in {shown(folder / 'review')}")
    say(f"Open {shown(folder / 'report.html')}", "bold")
    if report.comparison and not report.comparison.is_same_model:
        say(f"Open {shown(folder / 'compare.html')} for what was fixed and what broke", "bold")
    if not report.settings.report.pictures:
        say("No picture was drawn, as report.pictures is false.")
    elif report.analysis.evaluation.dataset.images.root is None:
        say("No images were found, so none was drawn. Set data.images; overlays=all then draws every image.")
    elif report.settings.overlays == "none":
        say("No overlay was drawn; overlays=all draws every image.")
    else:
        more = "" if report.settings.overlays == "all" else "; overlays=all draws every image"
        say(f"Overlays are in {shown(folder / 'overlays')}{more}.")


def status_of(gates: Sequence[Gate], logged: Logged | LoggingError | None) -> Exit:
    if not all(gate.passed for gate in gates):
        return Exit.GATE_FAILED
    return Exit.NOT_LOGGED if isinstance(logged, LoggingError) else Exit.DONE


def _show_numbers(report: Report) -> None:
    maps, ratios, counts = headline_lines(report.summary)
    say(f"  {maps}", "bold")
    say(f"  At {thresholds_phrase(report)}:")
    say(f"  {ratios}", "bold")
    say(f"  {counts}")
    if report.summary["subsets"]:
        say(f"\n{text_table(subset_table(report.summary))}")
    if intervals := intervals_sentence(report.summary):
        say_item(" ", intervals, "dim")
    if audit := report.summary["audit"]:
        say_item("  Audit:", audit["text"], "yellow" if audit["concerns"] else "dim")


def _show_findings(report: Report) -> None:
    findings, note = report.analysis.findings, report.analysis.findings_note
    say()
    say("Findings" + (f" ({_FINDINGS} of {len(findings)})" if len(findings) > _FINDINGS else ""), "bold")
    for number, finding in enumerate(findings[:_FINDINGS], 1):
        say_item(f"  {number}.", f"{finding.title} ({finding.worth})", "bold")
        say_item("    ", finding.text)
        say_item("    ", finding.advice, "cyan")
    if note:
        say_item(" ", note)
