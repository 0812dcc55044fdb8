"""Dotted keys into a summary, such as `classes.person.ap`."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from reporter.errors import InputError, suggest

Tree = Mapping[str, Any]


def values_at(tree: Any, key: str) -> Iterator[Any]:
    """Whatever a dotted key can mean, as names hold dots too. Below an undefined part, all is undefined."""
    children = tree if isinstance(tree, Mapping) else dict(_children(tree))
    for name, rest in _splits(key):
        if name not in children:
            continue
        if rest is None or (children[name] is None and "." not in name):
            yield children[name]
        else:
            yield from values_at(children[name], rest)


def expanded(summary: Tree, key: str) -> list[str]:
    """The keys of the numbers that a key with `*` stands for. Any other key stands for itself."""
    if "*" not in key:
        return [key]
    if keys := list(dict.fromkeys(_matching_keys(summary, key))):
        return keys
    raise InputError(
        f"gates: summary.json has no number that matches '{key}'. A * stands for one name or a part of it, "
        "as in classes.*.recall."
    )


def numbers_at(tree: Tree, key: str) -> list[float | None]:
    """Those of `values_at` that are numbers, or None for undefined."""
    return [value for value in values_at(tree, key) if _is_number(value)]


def required_number(summary: Tree, key: str) -> float | None:
    """Refuses a key that names no number, and suggests one that does."""
    if numbers := numbers_at(summary, key):
        return numbers[0]
    known = list(_number_keys(summary))
    near = [each for each in known if each.startswith(f"{key}.") or each.endswith(f".{key}")]
    raise InputError(
        f"gates: summary.json has no number '{key}'. {suggest(key, near or known)}{slice_hint(key)}"
    )


def slice_hint(key: str) -> str:
    """Follows the refusal of a key, since the nearest slice that there is holds other images."""
    if not key.startswith("slices.metadata."):
        return ""
    return (
        " A metadata column's slices follow its values, so they differ between data sets. To fix a range, "
        "define a subset, such as `subsets: {slow: {metadata.speed: {max: 20}}}`, and use its key."
    )


def _splits(key: str) -> Iterator[tuple[str, str | None]]:
    """Each way to read it as a first name and the rest."""
    parts = key.split(".")
    for count in range(1, len(parts)):
        yield ".".join(parts[:count]), ".".join(parts[count:])
    yield key, None


def _matching_keys(tree: Any, pattern: str, prefix: str = "") -> Iterator[str]:
    """A class, slice or subset without objects has no recall or AP to judge, and is passed over.

    A subset without even an image is not: its gates were meant to check something.
    """
    has_no_objects = isinstance(tree, Mapping) and tree.get("objects") == 0
    is_passed_over = has_no_objects and not (prefix.startswith("subsets.") and tree.get("images") == 0)
    for first, rest in _splits(pattern):
        names = re.compile(".*".join(map(re.escape, first.split("*"))), re.DOTALL)
        for name, value in _children(tree):
            if not names.fullmatch(name):
                continue
            if rest is not None:
                yield from _matching_keys(value, rest, f"{prefix}{name}.")
            elif _is_number(value) and not (value is None and is_passed_over):
                yield prefix + name


def _is_number(value: Any) -> bool:
    return value is None or (isinstance(value, int | float) and not isinstance(value, bool))


def _children(tree: Any) -> Iterable[tuple[str, Any]]:
    if isinstance(tree, list | tuple):
        return ((str(index), value) for index, value in enumerate(tree))
    return tree.items() if isinstance(tree, Mapping) else ()


def _number_keys(tree: Any, prefix: str = "") -> Iterator[str]:
    for name, value in _children(tree):
        yield from [prefix + name] if _is_number(value) else _number_keys(value, f"{prefix}{name}.")
