"""Reads from a finished output folder what there is to log."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reporter.config.yaml_text import read_yaml
from reporter.errors import InputError
from reporter.report.overlays.paths import name_digest
from reporter.report.overlays.showcase import SHOWCASE, Showcase, read_showcase
from reporter.store.manifest import MANIFEST, finished_files
from reporter.store.summary import Summary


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

    @property
    def page(self) -> str:
        return "report.html" if self.summary else "compare.html"

    @property
    def pages(self) -> dict[str, str]:
        """Its report, its comparison or both, by those words."""
        pages = {"report": "report.html", "comparison": "compare.html"}
        return {kind: name for kind, name in pages.items() if self.has(name)}

    def has(self, name: str) -> bool:
        """False for a file that the user has deleted since, to save space."""
        return name in self.files and (self.folder / name).is_file()


def read_contents(folder: Path) -> Contents:
    files = finished_files(folder)

    def parsed(name: str, *keys: str) -> Any:
        if name not in files:
            return {}
        path = folder / name
        tree = json.loads(path.read_bytes()) if path.suffix == ".json" else read_yaml(path)
        if not isinstance(tree, dict) or not all(key in tree for key in keys):
            raise ValueError(f"{name} is not as it was written")
        return tree

    try:
        written = f"{folder.resolve()} {(folder / MANIFEST).stat().st_mtime_ns}"
        contents = Contents(
            folder,
            files,
            origin=name_digest(written),
            summary=parsed("summary.json", "name", "overall", "coco", "classes"),
            comparison=parsed("compare.json", "verdict", "sentence"),
            config=parsed("config.yaml"),
            showcase=read_showcase(folder) if SHOWCASE in files else None,
        )
    except (OSError, ValueError) as error:
        raise InputError(f"{folder} is damaged: {error}. Write the report again.") from None
    if not contents.summary and not contents.comparison:
        raise InputError(f"{folder} holds no summary.json or compare.json. Write the report again.")
    if not (folder / contents.page).is_file():
        raise InputError(f"{folder} is damaged: {contents.page} is missing. Write the report again.")
    return contents
