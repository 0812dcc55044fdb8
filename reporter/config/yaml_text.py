"""YAML whose scalars stay text, so that a class called `no`, `007` or `1.10` keeps its name."""

import re
from pathlib import Path
from typing import Any, ClassVar

import yaml

from reporter.errors import InputError, path_cure

MAX_BYTES = 4_000_000
MAX_DEPTH = 32
MAX_VALUES = 500_000


class _TextLoader(yaml.CSafeLoader):
    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {}  # type: ignore[misc]


_TextLoader.add_implicit_resolver("tag:yaml.org,2002:null", re.compile(r"^(~|null|)$"), ["~", "n", ""])
_TextLoader.add_implicit_resolver("tag:yaml.org,2002:merge", re.compile(r"^<<$"), ["<"])


def read_yaml(path: Path, *, unique_keys: bool = False) -> Any:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path}: a YAML file may hold {MAX_BYTES // 10**6} MB. Is this the right file?")
        return parse_yaml(path.read_bytes(), str(path), unique_keys=unique_keys)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. {path_cure(path)}") from None


def parse_yaml(text: str | bytes, origin: str, *, unique_keys: bool = False) -> Any:
    """Mappings, lists, strings and None. `origin` starts any error message."""
    try:
        _check_shape(text, origin)
        if unique_keys:
            _refuse_repeated_keys(yaml.compose(text, _TextLoader), origin, set())
        return yaml.load(text, _TextLoader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(
            f"{origin}{line}: not valid YAML ({error.problem}). "
            "Indent with spaces, and put text that holds ':', '#' or '\\' in single quotes."
        ) from None
    except (yaml.YAMLError, ValueError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(f"{origin}: not YAML text. Save it as UTF-8.") from None


def _check_shape(text: str | bytes, origin: str) -> None:
    """Refuse deep nesting, and aliases that multiply a small file into a huge value."""
    values = 0
    open_collections: list[tuple[str | None, int]] = []
    anchor_sizes: dict[str | None, int] = {}
    for event in yaml.parse(text, _TextLoader):
        values += anchor_sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if isinstance(event, yaml.CollectionStartEvent):
            open_collections.append((event.anchor, values))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = open_collections.pop()
            anchor_sizes[anchor] = values - start
        if len(open_collections) > MAX_DEPTH or values > MAX_VALUES:
            raise InputError(
                f"{origin}: YAML may nest {MAX_DEPTH} deep and hold {MAX_VALUES:,} values. Simplify it."
            )


def _refuse_repeated_keys(node: yaml.Node | None, origin: str, visited: set[yaml.Node]) -> None:
    """PyYAML would keep the last, and so drop a gate without a word."""
    if not isinstance(node, yaml.MappingNode) or node in visited:
        return
    visited.add(node)
    lines: dict[str, int] = {}
    for key, value in node.value:
        name, line = str(key.value), key.start_mark.line + 1
        if name in lines:
            raise InputError(
                f"{origin}, line {line}: '{name}' is written twice (first on line {lines[name]}). "
                "Merge the two entries into one."
            )
        lines[name] = line
        _refuse_repeated_keys(value, origin, visited)


def yaml_scalar(text: str) -> str:
    """On one line, and quoted where it would otherwise not read back as this text."""
    style = None if text.isprintable() else '"'
    inline = yaml.safe_dump(
        [text], default_style=style, default_flow_style=True, allow_unicode=True, width=2**30
    )
    return inline.strip()[1:-1]
