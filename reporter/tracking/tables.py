"""The tables that MLflow's Evaluation view joins across runs. `log_table` would append to the last ones."""

import json
from collections.abc import Collection
from pathlib import Path
from typing import Any

from reporter.report.showcase import SHOWCASE_INDEX
from reporter.tracking.contents import Contents
from reporter.tracking.selection import artifact_path

TABLES_TAG = "mlflow.loggedArtifacts"
_OVERLAYS, _CLASSES = "overlays.json", "classes.json"


def write_tables(
    contents: Contents, uploaded: Collection[str], prefix: str, scratch: Path
) -> dict[str, Path]:
    """By name. The view opens on the first."""
    tables = {
        _OVERLAYS: _overlay_rows(contents, uploaded, prefix),
        _CLASSES: [{"class": name, **row} for name, row in contents.summary["classes"].items()],
    }
    for name, rows in tables.items():
        if rows:
            table = {"columns": list(rows[0]), "data": [list(row.values()) for row in rows]}
            (scratch / name).write_text(json.dumps(table), encoding="ascii")
    return {name: scratch / name for name, rows in tables.items() if rows}


def tables_tag(before: str | None, prefix: str, names: Collection[str]) -> str:
    """Other tools list their tables in the same tag."""
    ours = [artifact_path(prefix, name) for name in (_OVERLAYS, _CLASSES)]
    others = [entry for entry in json.loads(before or "[]") if entry.get("path") not in ours]
    return json.dumps([*others, *({"path": artifact_path(prefix, name), "type": "table"} for name in names)])


def _overlay_rows(contents: Contents, uploaded: Collection[str], prefix: str) -> list[dict[str, Any]]:
    """With a column of numbers beside the pictures, the view would open on the numbers."""
    if SHOWCASE_INDEX not in uploaded:
        return []
    index = json.loads((contents.folder / SHOWCASE_INDEX).read_bytes())
    paths = {image: artifact_path(prefix, name) for image, name in index.items() if name in uploaded}
    return [
        {"image": image, "overlay": {"type": "image", "filepath": path, "compressed_filepath": path}}
        for image, path in paths.items()
    ]
