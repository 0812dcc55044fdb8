"""A run's name."""

import re
from collections.abc import Sequence

from reporter.config.settings import Settings
from reporter.config.splits import evaluated_split

# Every run of a framework has these in its path, so they tell no run from another.
_COMMON_WORD = r"labels|predictions?|preds?|detections?|dets?|results?|bbox|coco|instances|inference|outputs?"
_COMMON_NAME = re.compile(rf"(({_COMMON_WORD})([._-]|$))*", re.IGNORECASE)
_TELLING_LETTERS = 60  # a folder's name keeps no more


def run_name(settings: Settings) -> str:
    """The configured name, else the last telling part of the predictions' path."""
    if settings.name or settings.data.predictions is None:
        return settings.name or "diagnosis"
    path = settings.data.predictions
    parts = [path.name if path.is_dir() else path.stem, *(parent.name for parent in path.parents)]
    name = next((part for part in parts if not _COMMON_NAME.fullmatch(part)), "diagnosis")
    # Ultralytics calls its folder val, whichever split it ran on.
    split = evaluated_split(settings.data) or "val"
    return f"{split}-{name}" if re.fullmatch(r"val[\d-]*", name) and not split.startswith("val") else name


def distinct_names(each_run: Sequence[Settings]) -> list[str]:
    """The runs' usual names if they differ, else the parts of their paths that do, else their numbers too."""
    usual = [run_name(settings.model_copy(update={"name": None})) for settings in each_run]
    paths = [settings.data.predictions.parts for settings in each_run if settings.data.predictions]
    shared = set.intersection(*map(set, paths))
    differing = ["-".join(part for part in parts if part not in shared) for parts in paths]
    for names in (usual, differing):
        # Each becomes a folder, and some file systems ignore case.
        folders = {name.casefold()[:_TELLING_LETTERS] for name in names}
        if all(names) and len(folders) == len(names):
            return names
    return [f"{number}-{name}" for number, name in enumerate(usual, 1)]
