"""Saves views of an experiment's runs, as MLflow's Share button does. A link cannot name columns itself."""

import json
from typing import TYPE_CHECKING, Any

from reporter.tracking.connection import Store
from reporter.tracking.failures import is_outage

if TYPE_CHECKING:
    from mlflow.entities import Run

_TAG = "mlflow.sharedViewState."
_COLUMNS = (
    ("tags", "gates"),
    ("metrics", "map50_95"),
    ("tags", "verdict"),
    ("metrics", "map50"),
    ("metrics", "precision"),
    ("metrics", "recall"),
    ("metrics", "f1"),
    ("tags", "best"),
    ("tags", "failed_gates"),
)
_LETTER_WIDTH, _PADDING = 7, 34
_CARD_HEIGHT = 280
_MOST_SECTIONS = 25  # an experiment's tag holds 5,000 characters in older stores
# MLflow 3.10 takes a saved view for the page's whole state, and does not load without these.
_PLAIN_VIEW: dict[str, Any] = {
    "searchFilter": "",
    "selectedColumns": [],
    "runsExpanded": {},
    "runsPinned": [],
    "runsHidden": [],
    "runsVisibilityMap": {},
    "runsHiddenMode": "FIRST_10_RUNS",
    "groupsExpanded": {},
}


def saved_views(store: Store, run: "Run", prefix: str) -> tuple[str, str] | None:
    """The keys of the table and of the charts. None if this account may not save them."""
    table, charts = f"{prefix}-table", f"{prefix}-charts"
    experiment_id = run.info.experiment_id
    try:
        saved = store.client.get_experiment(experiment_id).tags
        keys = store.client.get_run(run.info.run_id).data.metrics
        sections = {key.rpartition("/")[0] for key in keys if key.startswith(f"{prefix}/")}
        sections |= _sections_in(saved.get(_TAG + charts))
        for key, view in ((table, _table(prefix)), (charts, _charts(sections))):
            if saved.get(_TAG + key) != (text := json.dumps(_PLAIN_VIEW | view, ensure_ascii=False)):
                store.client.set_experiment_tag(experiment_id, _TAG + key, text)
    except Exception as error:
        if is_outage(error):
            raise
        return None
    return table, charts


def _table(prefix: str) -> dict[str, Any]:
    widths = {
        f"{kind}.`{prefix}/{name}`": _LETTER_WIDTH * len(f"{prefix}/{name}") + _PADDING
        for kind, name in _COLUMNS
    }
    return {
        "selectedColumns": list(widths),
        "columnOrder": list(widths),
        "columnWidths": widths,
        "orderByKey": f"metrics.`{prefix}/map50_95`",
        "orderByAsc": False,
    }


def _charts(sections: set[str]) -> dict[str, Any]:
    """One chart to a row: its title is its whole key, and three abreast lose the class's name."""
    layout = {"display": True, "columns": 1, "cardHeight": _CARD_HEIGHT}
    names = sorted(sections)[:_MOST_SECTIONS]
    return {
        "compareRunCharts": [],  # the UI fills them in
        "isAccordionReordered": True,  # or MLflow 3.10 sorts the sections, and repeats the last two
        "compareRunSections": [{"uuid": f"s{n}", "name": name, **layout} for n, name in enumerate(names)],
    }


def _sections_in(view: str | None) -> set[str]:
    """A view that the user has saved over ours may be in another form."""
    try:
        return {section["name"] for section in json.loads(view or "")["compareRunSections"]}
    except (ValueError, LookupError, TypeError):
        return set()
