"""report.txt, the whole diagnosis as text, and summary.md, a screenful of it."""

import textwrap
from collections.abc import Iterable, Iterator

from reporter.explain.analysis import Analysis
from reporter.explain.errors import ErrorType, MissReason
from reporter.explain.timeline import Timeline, Track
from reporter.explain.words import error_types, miss_reasons
from reporter.gates.rules import in_brief
from reporter.geometry.shapes import Shapes
from reporter.numerals import counted, decimal, percent, titled
from reporter.plain_text import one_line
from reporter.report.results import Report
from reporter.report.text.audit import audit_details, inputs_sentence, trust_sentences
from reporter.report.text.joints import joint_lines
from reporter.report.text.markup import Table, markdown_table, markdown_text, text_table
from reporter.store.summary import Summary

_WIDTH = 100
_MARKDOWN_ROWS, _TEXT_CLASSES, _TEXT_ITEMS = 8, 100, 5
_MEASURES = titled("precision", "recall", "f1")


def report_text(report: Report) -> str:
    summary, analysis = report.summary, report.analysis
    shapes = analysis.evaluation.dataset.objects.shapes
    sections = {
        one_line(_heading(report)): [
            _item(_scope(report)),
            "\n".join(f"  {line}" for line in headline_lines(summary)),
            *map(_item, trust_sentences(summary)),
        ],
        "Verdict": [_item(each) for each in _verdicts(report)],
        "Warnings": [_item(each, "- ") for each in all_warnings(report)],
        "Findings": _findings(analysis),
        "Audit": [_item(each, "- ") for each in audit_details(report)],
        "Errors": [
            text_table(_errors(summary, shapes)),
            _item(_errors_note(summary, shapes)),
            text_table(_miss_reasons(summary, shapes)),
        ],
        "Joints": joint_lines(summary),
        "Subsets": [text_table(subset_table(summary))] if summary["subsets"] else [],
        "Classes": _class_lines(summary),
        "Conditions": _conditions(analysis),
        "Thresholds": _thresholds(summary, analysis),
        "Over time": _over_time(analysis.timeline, analysis) if analysis.timeline else [],
        "Groups of images with errors": [
            _item(f"{each.title}: {each.text}", "- ") for each in analysis.clusters
        ],
        "Look-alike false alarms on background": [
            _item(f"{counted(len(each.predictions), 'crop')}: {each.look}.", "- ")
            for each in analysis.lookalikes
        ],
        "To review": _review(summary),
        "What was read": [_item(each, "- ") for each in (inputs_sentence(report), *summary["notes"])],
    }
    bodies = {title: _joined(blocks) for title, blocks in sections.items()}
    return (
        "\n\n\n".join(f"{title}\n{'=' * len(title)}\n{body}" for title, body in bodies.items() if body) + "\n"
    )


def summary_markdown(report: Report) -> str:
    summary, analysis = report.summary, report.analysis
    shapes = report.analysis.evaluation.dataset.objects.shapes
    findings = [
        f"{number}. **{markdown_text(finding.title)}** ({finding.worth}). "
        f"{markdown_text(finding.text)} *{markdown_text(finding.advice)}*"
        for number, finding in enumerate(analysis.findings, 1)
    ]
    classes = _classes(summary, _MARKDOWN_ROWS)
    warnings = [f"Warning: {each}" for each in all_warnings(report)]
    blocks = [
        f"## {markdown_text(_heading(report))}",
        markdown_text(f"{_scope(report)} {inputs_sentence(report)}"),
        "\n".join(f"- {line}" for line in headline_lines(summary, ", ", "**")),
        markdown_text(" ".join(trust_sentences(summary))),
        "\n\n".join(map(markdown_text, _verdicts(report))),
        _bullets(warnings),
        markdown_table(subset_table(summary)) if summary["subsets"] else "",
        "### Findings",
        "\n".join(findings),
        " ".join([*_where_the_loss_goes(analysis), markdown_text(analysis.findings_note)]).strip(),
        f"**Best F1.** {analysis.threshold_advice.best.text}" if analysis.threshold_advice else "",
        "### Errors",
        markdown_table(_errors(summary, shapes)),
        _errors_note(summary, shapes),
        "### Classes" if len(classes) > len(summary["classes"]) else "### The classes with the most errors",
        markdown_table([[row[0], *row[-3:]] for row in classes]),  # MLflow's compare page clips a wider one
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _bullets(sentences: Iterable[str]) -> str:
    return "\n".join(f"- {markdown_text(each)}" for each in sentences)


def _item(text: str, mark: str = "") -> str:
    wrapper = textwrap.TextWrapper(
        _WIDTH, f"  {mark}", " " * (2 + len(mark)), break_long_words=False, break_on_hyphens=False
    )
    return wrapper.fill(one_line(text))


def _joined(blocks: Iterable[str]) -> str:
    """A blank line between blocks, but for the items of a list."""
    return "".join(("\n" if each.startswith("  - ") else "\n\n") + each for each in blocks).lstrip("\n")


def thresholds_phrase(report: Report) -> str:
    """What the counts hold at: "IoU 0.5 and confidence 0.25"."""
    matching, classes = report.summary["matching"], report.summary["classes"].values()
    similarity = report.analysis.evaluation.dataset.objects.shapes.similarity_name
    threshold = matching["confidence"]
    own = sum(any(each[key] != matching[key] for key in ("iou", "confidence")) for each in classes)
    common = "with every prediction" if threshold is None else f"and confidence {threshold:g}"
    exceptions = f" (own thresholds for {counted(own, 'class', 'classes')})" if own else ""
    return f"{similarity} {matching['iou']:g} {common}{exceptions}"


def _map_titles(summary: Summary) -> dict[str, str]:
    """Without the mAP at the classes' own IoU where that is mAP50 over again."""
    all_at_half = all(each["iou"] == 0.5 for each in summary["classes"].values())
    return titled("map50", "map50_95") if all_at_half else titled("map", "map50", "map50_95")


def sizes_phrase(summary: Summary) -> str:
    return ", ".join(
        counted(summary["counts"][f"{noun}s"], noun) for noun in ("image", "object", "prediction")
    )


def _heading(report: Report) -> str:
    """Runs often share a title, and MLflow's compare page sets these texts side by side without names."""
    title = report.settings.report.title or report.name
    return title if title.endswith(report.name) else f"{title}: {report.name}"


def _scope(report: Report) -> str:
    return f"{sizes_phrase(report.summary)}. Counts are at {thresholds_phrase(report)}."


def headline_lines(summary: Summary, gap: str = "   ", stress: str = "") -> list[str]:
    """The mAPs, the ratios and the counts. Not a table, as MLflow's compare page clips a wide one."""
    overall = summary["overall"]
    maps = {title: decimal(overall[key]) for key, title in _map_titles(summary).items()}
    ratios = {title: decimal(overall[key]) for key, title in _MEASURES.items()}
    counts = {key.upper(): f"{overall[key]:,}" for key in ("tp", "fp", "fn")}
    return [
        gap.join(f"{title} {stress}{value}{stress}" for title, value in row.items())
        for row in (maps, ratios, counts)
    ]


def all_warnings(report: Report) -> list[str]:
    """The run's own, then the doubts that come with its baseline."""
    further = report.comparison.further_doubts if report.comparison else ()
    return [*report.summary["warnings"], *map(str, further)]


def _verdicts(report: Report) -> list[str]:
    comparison = [report.comparison.sentence, *report.comparison.notes] if report.comparison else []
    return [*comparison, *map(str, in_brief(report.gates))]


def _findings(analysis: Analysis) -> Iterator[str]:
    for number, finding in enumerate(analysis.findings, 1):
        mark = f"{number}. "
        lines = [_item(each, " " * len(mark)) for each in (finding.text, finding.advice)]
        yield "\n".join([_item(f"{finding.title} ({finding.worth})", mark), *lines])
    if analysis.findings:
        yield "\n".join(map(_item, _where_the_loss_goes(analysis)))
    if analysis.findings_note:
        yield _item(analysis.findings_note)


def _where_the_loss_goes(analysis: Analysis) -> Iterator[str]:
    if analysis.findings:
        yield from (loss.text for loss in analysis.losses)
        if analysis.evaluation.dataset.predictions.has_confidence:
            yield f"The findings count errors at the best threshold, {analysis.best.threshold:.2f}."


def _errors(summary: Summary, shapes: Shapes) -> Table:
    rows = [
        [error_types(shapes)[ErrorType[key.upper()]].name, f"{each['count']:,}", decimal(each["ap_gain"])]
        for key, each in summary["errors"].items()
    ]
    return [["Error", "Count", "mAP gain"], *rows]


def _errors_note(summary: Summary, shapes: Shapes) -> str:
    blamed = summary["overall"]["fn"] - summary["errors"]["missed"]["count"]
    return (
        f"Missed leaves out {counted(blamed, 'miss', 'misses')} with a wrong-class or loose "
        f"{shapes.singular} to blame. The gain is what fixing only that type would add, at every confidence."
    )


def _miss_reasons(summary: Summary, shapes: Shapes) -> Table:
    counts = summary["miss_reasons"]
    rows = [
        [miss_reasons(shapes)[MissReason[key.upper()]].name, f"{count:,}"] for key, count in counts.items()
    ]
    return [["Why objects were missed", "Count"], *rows]


def _cells(row: Summary, counts: Iterable[str], ratios: Iterable[str]) -> list[str]:
    return [f"{row[key]:,}" for key in counts] + [decimal(row[key]) for key in ratios]


def subset_table(summary: Summary) -> Table:
    titles = _MEASURES | titled("map50", "map50_95")
    rows = [[name, *_cells(row, ("images", "objects"), titles)] for name, row in summary["subsets"].items()]
    return [["Subset", "Images", "Objects", *titles.values()], *rows]


def _classes(summary: Summary, most: int) -> Table:
    """In their own order, so that two runs line up, unless only the worst fit."""
    classes = list(summary["classes"].items())
    if len(classes) > most:
        classes = sorted(classes, key=lambda item: -(item[1]["fp"] + item[1]["fn"]))[:most]
    rows = [
        [name, *_cells(each, ("objects", "fp", "fn"), ("precision", "recall", "ap"))]
        for name, each in classes
    ]
    return [["Class", "Objects", "FP", "FN", "Precision", "Recall", "AP"], *rows]


def _class_lines(summary: Summary) -> Iterator[str]:
    if len(summary["classes"]) > _TEXT_CLASSES:
        yield _item(f"The {_TEXT_CLASSES} with the most errors. tables/classes.csv has all.")
    yield text_table(_classes(summary, _TEXT_CLASSES))


def _conditions(analysis: Analysis) -> Iterator[str]:
    rows = []
    for each in analysis.slices:
        rows.append([each.condition.title, "", "", ""])
        columns = each.condition.labels, each.objects, each.recall, each.low, each.high
        rows += [
            [f"  {label}", f"{objects:,}", percent(recall), f"{percent(low)} to {percent(high)}"]
            for label, objects, recall, low, high in zip(*columns, strict=True)
            if objects
        ]
    if rows:
        yield _item("Plain slices, with nothing else accounted for. Only the findings above are tested.")
        yield text_table([["", "Objects", "Recall", "95% interval"], *rows])


def _thresholds(summary: Summary, analysis: Analysis) -> Iterator[str]:
    if not (thresholds := summary["thresholds"]):
        yield _item("The predictions have no confidences, so there is no threshold to choose.")
        return
    rows = [
        [f"{row['confidence']:.2f}", *_cells(row, ("tp", "fp", "fn"), _MEASURES)]
        for row in thresholds["table"]
    ]
    yield text_table([["Threshold", "TP", "FP", "FN", *_MEASURES.values()], *rows])
    yield _item(thresholds["advice"])
    if advice := analysis.threshold_advice:
        choices = {f"{each.title}. {each.text}": each.yaml for each in advice.recommendations}
        if advice.per_class:
            own = "Best F1, with a threshold of their own for the classes that have the data for it."
            choices[own] = advice.per_class_yaml
        for text, yaml in choices.items():
            yield f"{_item(text)}\n{textwrap.indent(yaml.rstrip(), '    ')}"
    similarity, map_by_iou = analysis.evaluation.dataset.objects.shapes.similarity_name, summary["map_by_iou"]
    yield text_table([[similarity, *map_by_iou], ["mAP", *map(decimal, map_by_iou.values())]])
    if calibration := summary["calibration"]:
        yield _item(
            f"From {calibration['floor']:g} up, confidence differs from precision by "
            f"{decimal(calibration['ece'])} on average (ECE), and by {decimal(calibration['mce'])} in the "
            f"worst of {len(calibration['bins'])} bins."
        )


def _over_time(timeline: Timeline, analysis: Analysis) -> Iterator[str]:
    def named(track: Track) -> str:
        return (
            f"Track {track.id} ('{analysis.evaluation.dataset.classes[track.label]}') of '{track.sequence}'"
        )

    tracks = (
        f" Of {counted(timeline.tracks, 'track')}, {len(timeline.flickering):,} flicker and "
        f"{len(timeline.never_found):,} are never found."
    )
    bursts, sequences = counted(len(timeline.bursts), "burst"), counted(len(timeline.sequences), "sequence")
    yield _item(f"{bursts} of errors in {sequences}.{tracks if timeline.tracks else ''}")
    for burst in timeline.bursts:
        count = burst.fn if burst.errors == "misses" else burst.fp
        yield _item(
            f"Frames {burst.first} to {burst.last} of '{burst.sequence}' have {count:,} {burst.errors}.", "- "
        )
    for problem, track in timeline.problems(_TEXT_ITEMS):
        frames = f"{track.found:,} of its {len(track.objects):,} frames"
        words = {
            "never_found": f"is never found, in frames {track.first} to {track.last}",
            "mostly_missed": f"is found in only {frames}",
            "flickering": f"is lost and found again {track.gaps:,} times, and found in {frames}",
        }
        yield _item(f"{named(track)} {words[problem]}.", "- ")


def _review(summary: Summary) -> Iterator[str]:
    hard, suspects = summary["hard_examples"], summary["suspect_labels"]
    if hard["count"]:
        yield _item(
            f"review/hard_examples.txt lists {counted(hard['count'], 'image')} with errors. The hardest:"
        )
        yield from (_item(name, "- ") for name in hard["first"][:_TEXT_ITEMS])
    if suspects["count"]:
        yield _item("review/suspect_labels.csv ranks the labels to check. The likeliest:")
        for each in suspects["first"][:_TEXT_ITEMS]:
            kind = each["kind"].replace("loose_box", "loose_label").replace("_", " ")
            yield _item(f"{each['image']}: {kind}, score {decimal(each['score'], 2)}", "- ")
