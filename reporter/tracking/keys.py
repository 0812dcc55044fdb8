"""Turns a summary into MLflow's metric keys. The text before a key's last slash is its chart section."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from reporter.report.overlays.paths import name_digest
from reporter.store.summary import Summary

Values = dict[str, float | None]
"""By key, without the prefix. None is undefined."""

CLASS_KEYS = 340
CLASS_MEASURES = ("ap", "recall", "precision", "f1", "ap50_95", "fp", "fn")
"""With many classes, those after the first four give way."""
_FEWEST_MEASURES = 4
_MOST_JOINTS = 133  # a whole body's
_LONGEST_PART = 120
# Short, as a chart's title is its whole key, clipped at the card's edge.
_CURVES = {
    "pr": "precision_by_recall",
    "f1": "f1_by_confidence",
    "precision": "precision_by_confidence",
    "recall": "recall_by_confidence",
}


def key_part(name: str, *, marked: bool = False) -> str:
    """The name if every store takes it; else what can be kept of it, and a digest that tells it apart."""
    words = re.sub(r"[^\w .-]+", "_", unicodedata.normalize("NFC", name))[:_LONGEST_PART].strip(" .")
    if name and words == name and not marked:
        return name
    return f"{words}_{name_digest(name)[:8]}"


def summary_values(summary: Summary) -> Values:
    errors, sizes = summary.get("errors") or {}, summary.get("slices", {}).get("size", {})
    return {
        **summary["overall"],
        **_section("coco", summary["coco"].items()),
        **_section("error_count", _column(errors, "count")),
        **_section("error_ap_gain", _column(errors, "ap_gain")),
        **_section("size_recall", ((_sortable(size), row["recall"]) for size, row in sizes.items())),
        **_joint_values(summary.get("keypoints")),
        **_audit_values(summary),
        **_class_values(summary["classes"]),
        **_subset_values(summary.get("subsets", {})),
    }


def change_values(comparison: Summary, section: str = "change") -> Values:
    """From what compare.json holds. A ranking gives each run's distance from the first, in their order."""
    if runs := comparison.get("runs"):
        gaps = [(f"{place:03} {run['name']}", run["from_best"]["delta"]) for place, run in enumerate(runs, 1)]
        return _section(section, gaps)
    objects = [(f"objects_{key}", comparison["objects"][key]) for key in ("fixed", "regressed")]
    subsets = [
        (f"subset_{name}_{key}", delta)
        for name, row in comparison.get("subsets", {}).items()
        for key, delta in _column(row, "delta")
    ]
    return _section(section, [*_column(comparison["overall"], "delta"), *objects, *subsets])


def curve_values(summary: Summary) -> dict[str, list[float | None]]:
    """A value for each whole percent, which MLflow takes as the step."""
    curves = summary.get("curves")
    return {f"curves/{key}": curves[name] for key, name in _CURVES.items()} if curves else {}


def _joint_values(keypoints: Summary | None) -> Values:
    if not keypoints:
        return {}
    counts = [(key, keypoints[key]) for key in ("good", "jitter", "inversion", "swap", "miss")]
    joints = _column(keypoints["joints"], "oks")[:_MOST_JOINTS]
    return _section("joint_count", counts) | _section("joint_oks", joints)


def _audit_values(summary: Summary) -> Values:
    """A check that was not made has no key, rather than a 0."""
    intervals, audit = summary.get("intervals", {}), summary.get("audit") or {}
    spans = {key: span for key, span in intervals.items() if key != "map"}
    ends = [(f"{key}_{end}", value) for key, span in spans.items() for end, value in span.items()]
    items = {key: item for key, item in audit.items() if isinstance(item, Mapping)}
    counts = [(key, item.get("images", item.get("count"))) for key, item in items.items()]
    without = [
        (f"map50_without_{key}", items[key]["without"]["map50"])
        for key in ("leaks", "duplicates", "unlabelled")
        if key in items
    ]
    return _section("interval", ends) | _section("audit", [*counts, *without])


def _class_values(classes: Mapping[str, Summary]) -> Values:
    """The labels alone decide the keys, so that all runs and epochs on one set have the same."""
    labelled = [name for name, row in classes.items() if row["objects"]]
    measures_that_fit = CLASS_KEYS // max(len(labelled), 1)
    measures = CLASS_MEASURES[: max(_FEWEST_MEASURES, measures_that_fit)]
    commonest_first = sorted(labelled, key=lambda name: (-classes[name]["objects"], name))
    chosen = commonest_first[: CLASS_KEYS // len(measures)]
    # Some databases take `Car` and `car` for one key.
    spellings = Counter(name.casefold() for name in labelled)
    values: Values = {}
    for name in chosen:
        part = key_part(name, marked=spellings[name.casefold()] > 1 and name != name.casefold())
        values |= {f"class_{measure}/{part}": classes[name][measure] for measure in measures}
    return values


def _subset_values(subsets: Mapping[str, Summary]) -> Values:
    """A section for each."""
    return {
        f"subset_{key_part(name)}/{key}": value for name, row in subsets.items() for key, value in row.items()
    }


def _column(rows: Mapping[str, Summary], column: str) -> list[tuple[str, Any]]:
    return [(name, row[column]) for name, row in rows.items()]


def _sortable(size: str) -> str:
    """`under 16 px` as `000-016 px`, since MLflow sorts its charts as text."""
    span = size.replace("under ", "0-").replace(" to ", "-").replace("%", " percent")
    return re.sub(r"\d+", lambda number: number[0].zfill(3), span)


def _section(section: str, values: Iterable[tuple[str, Any]]) -> Values:
    return {f"{section}/{key_part(name)}": value for name, value in values}
