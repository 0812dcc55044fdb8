"""Builds `Settings` from a file or a dict, with KEY=VALUE overrides on top."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import reduce
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from reporter.config.mistakes import in_words
from reporter.config.paths import SeveralRuns, anchored
from reporter.config.secrets import without_secrets
from reporter.config.settings import Bounds, ClassSettings, GateSettings, Settings
from reporter.config.yaml_text import parse_yaml, read_yaml
from reporter.errors import InputError, require_text

Tree = dict[str, Any]

# Under these keys come the user's own names, which may hold dots.
_NAMED_ENTRIES: dict[str, type[BaseModel] | None] = {
    "matching.per_class": ClassSettings,
    "gates": GateSettings,
    "mlflow.tags": None,
}


def load_settings(
    source: str | os.PathLike[str] | Mapping[str, Any] | None = None, overrides: Iterable[str] = ()
) -> Settings:
    """Paths come out absolute: those in a file start from its folder, all others from the working folder."""
    return only_run(load_runs(source, overrides))


def only_run(each_run: Sequence[Settings]) -> Settings:
    if len(each_run) > 1:
        raise InputError(
            f"data.predictions names {len(each_run)} runs. Name one here; `reporter run` ranks several."
        )
    return each_run[0]


def load_runs(
    source: str | os.PathLike[str] | Mapping[str, Any] | None = None, overrides: Iterable[str] = ()
) -> list[Settings]:
    """As `load_settings`, for each of the predictions that a list or a glob names."""
    if source is None or isinstance(source, Mapping):
        origin, tree = "", anchored(_merged({}, source or {}), Path.cwd())
    else:
        path = Path(source)
        origin = f"{path}: "
        content = read_yaml(path, unique_keys=True) or {}
        if not isinstance(content, dict):
            raise InputError(
                f"{origin}a configuration is a list of `key: value` lines, starting with `data:`."
            )
        if "names" in content or "nc" in content:
            raise InputError(f"{origin}this describes a data set. Give it as data.ground_truth={path}.")
        tree = anchored(content, path.parent)
    written = tree
    for override in overrides:
        tree = _merged(tree, anchored(_override_tree(override), Path.cwd()))
    data = tree.get("data")
    predictions = data.get("predictions") if isinstance(data, dict) else None
    if not isinstance(predictions, SeveralRuns):
        return [_validated(tree, written, origin)]
    return [
        _validated(_merged(tree, {"data": {"predictions": path}}), written, origin) for path in predictions
    ]


def overridden_data(overrides: Iterable[str]) -> set[str]:
    """The keys under `data` to which these give a value."""
    data = reduce(_merged, map(_override_tree, overrides), Tree()).get("data")
    return {key for key, value in data.items() if value is not None} if isinstance(data, dict) else set()


def _validated(tree: Tree, written: Tree, origin: str) -> Settings:
    """`origin` is named for the mistakes that are `written` there, and not for those of an override."""
    require_text(map(without_secrets, _texts(tree)))
    try:
        return Settings.model_validate(tree)
    except ValidationError as error:
        mistakes, in_file = in_words(error), _mistakes(written)
        lines = [origin + mistake if mistake in in_file else mistake for mistake in mistakes]
        raise InputError("\n".join(lines)) from None


def _mistakes(tree: Tree) -> list[str]:
    try:
        Settings.model_validate(tree)
    except ValidationError as error:
        return in_words(error)
    return []


def _texts(tree: Tree) -> Iterator[str]:
    for key, value in tree.items():
        yield str(key)
        if isinstance(value, dict):
            yield from _texts(value)
        elif isinstance(value, str):
            yield value


def _merged(base: Tree, update: Mapping[Any, Any]) -> Tree:
    """Mappings merge key by key, but an empty one replaces what was there."""
    merged = dict(base)
    for key, value in update.items():
        if isinstance(value, Mapping):
            below = merged.get(key)
            value = _merged(below if isinstance(below, dict) and value else {}, value)
        merged[key] = value
    return merged


def _override_tree(override: str) -> Tree:
    key, equals, text = override.partition("=")
    if not equals or not key:
        raise InputError(f"'{without_secrets(override)}' is not KEY=VALUE. Write it like matching.iou=0.6.")
    # Plain text is taken whole, so that a path or a title may hold ': ' or ' #'.
    structured = text.strip()[:1] in ("[", "{", "'", '"') or text.strip() in ("", "null", "~")
    *parents, last = _key_parts(key)
    tree: Tree = {last: parse_yaml(text, key, unique_keys=True) if structured else text}
    for parent in reversed(parents):
        tree = {parent: tree}
    return tree


def _key_parts(key: str) -> list[str]:
    entries = dict(_NAMED_ENTRIES)
    if key.startswith("subsets."):  # then come a subset's name, and a key such as metadata.camera
        entries[".".join(key.split(".")[:2])] = Bounds
    for parent, entry in entries.items():
        if key.startswith(f"{parent}."):
            rest = key.removeprefix(f"{parent}.")
            name, _, last = rest.rpartition(".")
            ends_in_setting = name and entry and last in entry.model_fields
            return [*parent.split("."), *([name, last] if ends_in_setting else [rest])]
    return key.split(".")
