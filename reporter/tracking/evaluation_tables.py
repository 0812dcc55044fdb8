"""The tables that MLflow's Evaluation view joins across runs. `log_table` would append to the last ones."""

import json
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from reporter.errors import InputError
from reporter.report.overlays.showcase import SHOWCASE_INDEX
from reporter.store.summary import Summary, class_columns
from reporter.tracking.selection import artifact_path

TABLES_TAG = "mlflow.loggedArtifacts"
_OVERLAYS, _CLASSES = "overlays.json", "classes.json"
_TABLES = (_OVERLAYS, _CLASSES)
"""The view opens on the first."""
_THUMBNAIL = (686, 348)
"""Twice a cell of the view, which crops any taller picture."""


def write_view_tables(
    summary: Summary, files: Mapping[str, Path], prefix: str, scratch: Path
) -> dict[str, Path]:
    """Given the files to upload by name, writes the tables and their thumbnails, and returns those alike."""
    index = json.loads(files[SHOWCASE_INDEX].read_bytes()) if SHOWCASE_INDEX in files else {}
    (scratch / "thumbnails").mkdir()
    written = []
    overlays: dict[str, list[Any]] = {"image": [], "overlay": []}
    for number, (image, name) in enumerate(index.items()):
        if name not in files:
            continue
        thumbnail = f"thumbnails/{number}.jpg"
        _write_thumbnail(files[name], scratch / thumbnail)
        written.append(thumbnail)
        whole, small = artifact_path(prefix, name), artifact_path(prefix, thumbnail)
        # With a column of numbers beside the pictures, the view would open on the numbers.
        overlays["image"].append(image)
        overlays["overlay"].append({"type": "image", "filepath": whole, "compressed_filepath": small})
    for name, columns in ((_OVERLAYS, overlays), (_CLASSES, class_columns(summary))):
        if rows := list(zip(*columns.values(), strict=True)):
            table = {"columns": list(columns), "data": rows}
            (scratch / name).write_text(json.dumps(table), encoding="ascii")
            written.append(name)
    return {name: scratch / name for name in written}


def tables_tag(before: str | None, prefix: str, uploaded: Collection[str]) -> str:
    """Other tools list their tables in the same tag."""
    paths = {artifact_path(prefix, name): name for name in _TABLES}
    others = [entry for entry in json.loads(before or "[]") if entry.get("path") not in paths]
    ours = [{"path": path, "type": "table"} for path, name in paths.items() if name in uploaded]
    return json.dumps(others + ours)


def _write_thumbnail(source: Path, target: Path) -> None:
    from PIL import ImageOps
    from PIL.JpegImagePlugin import JpegImageFile

    try:
        picture = JpegImageFile(source)
    except SyntaxError:  # Pillow's word for a file of another kind
        raise InputError(f"{source} is damaged. Delete it, or write the report again.") from None
    with picture:
        picture.draft("RGB", _THUMBNAIL)
        ImageOps.pad(picture, _THUMBNAIL, color="#202020").save(target, quality=85)
