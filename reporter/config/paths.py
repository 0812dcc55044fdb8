"""Makes the paths among the settings absolute, and finds each run that `data.predictions` names."""

import glob
import os
import re
from pathlib import Path
from typing import Any

from reporter.errors import InputError

_DATA_PATHS = ("ground_truth", "predictions", "images", "train", "metadata", "classes", "prediction_classes")
_PATH_KEYS = ("output", "baseline", "data.embeddings", *(f"data.{key}" for key in _DATA_PATHS))
_MOST_RUNS = 200


class SeveralRuns(list[str]):
    """The path of each one's predictions."""


def anchored(tree: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Paths start from `folder`. Works in place, and leaves what is no path for the settings to refuse."""
    for key in _PATH_KEYS:
        section, _, name = key.rpartition(".")
        holder = tree.get(section) if section else tree
        if not isinstance(holder, dict):
            continue
        value = holder.get(name)
        is_list = key == "data.predictions" and isinstance(value, list | tuple)
        entries: Any = value if is_list else [value]
        if not entries or not all(isinstance(entry, str | os.PathLike) for entry in entries):
            continue
        if any("\0" in str(entry) for entry in entries):
            raise InputError(f"{key} holds a null character. In YAML, put a path with '\\' in single quotes.")
        if key == "data.predictions":
            holder[name] = _prediction_paths(entries, folder)
        elif not _is_a_name(key, value, folder):
            holder[name] = _absolute(entries[0], folder)
    return tree


def _absolute(path: str | os.PathLike[str], folder: Path) -> str:
    """Unlike pathlib's, these do not raise on an unknown user or a loop of links."""
    return os.path.realpath(folder / os.path.expanduser(path))  # noqa: PTH111


def _is_a_name(key: str, value: object, folder: Path) -> bool:
    """That of an MLflow run, or of a model on the Hugging Face hub, and not of a file or folder here."""
    if key == "baseline":
        return is_run_id(str(value))
    if key != "data.embeddings" or not isinstance(value, str) or value.lower().endswith(".parquet"):
        return False
    return re.fullmatch(r"\w[\w.-]*(/[\w.-]+)?", value) is not None and not (folder / value).exists()


def is_run_id(text: str) -> bool:
    """Azure ML writes its ids with a UUID's dashes."""
    return re.fullmatch(r"[0-9a-f]{32}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", text) is not None


def _prediction_paths(entries: list[str], folder: Path) -> SeveralRuns | str:
    paths = [_absolute(each, folder) for entry in entries for each in _matches(Path(entry), folder)]
    if len(paths) > _MOST_RUNS:
        raise InputError(
            f"data.predictions names {len(paths):,} files, and each would be a run of its own. For one run "
            f"with a file per image, name their folder. At most {_MOST_RUNS} runs are ranked."
        )
    return SeveralRuns(paths) if len(paths) > 1 else paths[0]


def _matches(entry: Path, folder: Path) -> list[str]:
    """In the order of their numbers: epoch2 before epoch10. A name that exists is no pattern."""
    pattern = os.path.expanduser(entry)  # noqa: PTH111
    if not re.search(r"[*?[]", pattern) or os.path.exists(folder / pattern):  # noqa: PTH110 (never raises)
        return [pattern]
    matches = glob.glob(pattern, root_dir=folder, recursive=True)  # noqa: PTH207 (takes absolute patterns)
    if not matches:
        raise InputError(f"data.predictions: nothing matches {folder / pattern}.")
    return sorted(matches, key=lambda name: re.sub(r"\d+", lambda number: number[0].zfill(20), name))
