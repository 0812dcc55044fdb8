"""Reads from a finished output folder what there is to log."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reporter.config.yaml_text import read_yaml
from reporter.errors import InputError
from reporter.report.manifest import MANIFEST, finished_files
from reporter.report.overlay_names import name_digest
from reporter.report.showcase import SHOWCASE, Showcase, read_showcase
from reporter.report.summary import Summary


@dataclass(frozen=True)
class Contents:
    folder: Path
    files: list[str]
    origin: str
    """Tells this writing of this folder from every other."""
    summary: Summary
    """Empty in a folder that `reporter compare` wrote."""
    comparison: Summary
    """Empty without a baseline."""
    config: dict[str, Any]
    showcase: Showcase | None


def read_contents(folder: Path) -> Contents:
    files = finished_files(folder)

    def parsed(name: str) -> Any:
        return json.loads((folder / name).read_bytes()) if name in files else {}

    try:
        written = f"{folder.resolve()} {(folder / MANIFEST).stat().st_mtime_ns}"
        contents = Contents(
            folder,
            files,
            name_digest(written),
            parsed("summary.json"),
            parsed("compare.json"),
            read_yaml(folder / "config.yaml") if "config.yaml" in files else {},
            read_showcase(folder) if SHOWCASE in files else None,
        )
    except (OSError, ValueError) as error:
        raise InputError(f"{folder} is damaged: {error}. Write the report again.") from None
    if not contents.summary and not contents.comparison:
        raise InputError(f"{folder} holds no summary.json or compare.json. Write the report again.")
    return contents
