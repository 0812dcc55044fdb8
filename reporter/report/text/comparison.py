"""A comparison in a screenful, for the terminal and for summary.md."""

from collections.abc import Sequence

from reporter.comparison.result import ComparisonResult
from reporter.gates.paths import values_at
from reporter.gates.rules import in_brief
from reporter.numerals import UNDEFINED, counted, decimal, signed, signed_span, titled
from reporter.report.text.markup import Table, markdown_table, markdown_text, text_table

HEADLINE = titled("map50_95", "map50", "precision", "recall", "f1")


def figures_text(comparison: ComparisonResult) -> str:
    return text_table(_figures(comparison))


def moves_sentence(comparison: ComparisonResult) -> str:
    objects, alarms = comparison.summary["objects"], comparison.summary["false_positives"]
    return (
        f"{counted(objects['fixed'], 'object')} fixed and {objects['regressed']:,} regressed; "
        f"{counted(alarms['gone'], 'false alarm')} gone and {alarms['new']:,} new."
    )


def comparison_markdown(comparison: ComparisonResult) -> str:
    changed = comparison.summary["changed_classes"]
    classes = [f"Classes that got {word}: {', '.join(names)}." for word, names in changed.items() if names]
    warnings = [f"Warning: {doubt}" for doubt in comparison.doubts]
    points = [*map(str, in_brief(comparison.gates)), *warnings, *comparison.notes]
    if comparison.is_same_model:
        return verdict_markdown(comparison.title, comparison.sentence, None, points)
    points += [moves_sentence(comparison), *classes]
    return verdict_markdown(comparison.title, comparison.sentence, _figures(comparison), points)


def verdict_markdown(title: str, sentence: str, table: Table | None, points: Sequence[str]) -> str:
    """The summary.md of a comparison or a ranking."""
    blocks = [
        f"## {markdown_text(title)}",
        markdown_text(sentence),
        markdown_table(table) if table else "",
        "\n".join(f"- {markdown_text(each)}" for each in points),
        "The intervals cover the choice of images, not the training seed." if table else "",
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _figures(comparison: ComparisonResult) -> Table:
    rows = [["", "Baseline", "Candidate", "Change", "95% interval"]]
    summary, metric = comparison.summary, comparison.changes.metric
    changes = {title: summary["overall"][key] for key, title in HEADLINE.items()}
    for name, subset in summary["subsets"].items():
        changes |= {f"{name}: {title}": subset[key] for key, title in HEADLINE.items()}
    if metric.name not in HEADLINE or metric.section not in ("overall", "subsets"):
        changes = {metric.key: next(values_at(summary, metric.path)), **changes}
    for title, each in changes.items():
        digits = 0 if isinstance(each["delta"], int) else 3
        levels = [decimal(each[run], digits) for run in ("baseline", "candidate")]
        spread = UNDEFINED if each["low"] is None else signed_span(each["low"], each["high"], digits)
        rows.append([title, *levels, signed(each["delta"], digits), spread])
    return rows
