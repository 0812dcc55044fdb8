"""Class names by id, from a list, a mapping or a file."""

import re
import unicodedata
from collections import Counter
from pathlib import Path
from typing import Any

from reporter.config.yaml_text import read_yaml
from reporter.errors import InputError
from reporter.read import limits
from reporter.read.files import read_text

NAME_FILES = ("classes.txt", "obj.names", "classes.names", "_darknet.labels", "labels.txt", "_classes.txt")
_NUMBERED = re.compile(r"(\d{1,9})\s*[:,;\s]\s*(\S.*)")
_PLAINLY_AN_ID = re.compile(r"\d+ *(: |[:,;\t]\s*[^\d\s])")
_GAPS = ("n/a", "none", "unused", "???")


def folded(name: str) -> str:
    """Equal for spellings of one name, such as 'Traffic_Light' and 'traffic light'."""
    return re.sub(r"[\s_-]+", "", unicodedata.normalize("NFKC", name).casefold())


def tidy(name: str) -> str:
    """Without the differences that cannot be seen: kinds of space, and the encoding of accents."""
    return " ".join(unicodedata.normalize("NFC", name).split())


def names_from_setting(given: dict[int, str] | Path | None) -> dict[int, str] | None:
    return read_names(given) if isinstance(given, Path) else given


def read_names(path: Path) -> dict[int, str]:
    if path.suffix.lower() in (".yaml", ".yml", ".json"):
        content = read_yaml(path)
        if isinstance(content, dict):
            content = content.get("names", content.get("id2label", content))
        return names_from_yaml(content, path)
    lines = [line.strip().rstrip(",;").strip() for line in read_text(path).splitlines()]
    lines = [line for line in lines if line and not line.startswith("# ")]
    return _checked(_numbered(lines, path) or dict(enumerate(map(_unquoted, lines))), path)


def _numbered(lines: list[str], path: Path) -> dict[int, str] | None:
    """For lines such as '0 cat'. None where the numbers are part of the names, as in '50 km/h'."""
    matches = [match for line in lines if (match := _NUMBERED.fullmatch(line))]
    ids, names = [int(match[1]) for match in matches], [_unquoted(match[2]) for match in matches]
    if not (len(ids) == len(lines) > 1 and ids[0] <= 1 and ids == sorted(set(ids))):
        return None
    real = [name for name in names if name.lower() not in _GAPS]
    if not all(map(_PLAINLY_AN_ID.match, lines)):
        # '1 star' and '2 stars' differ by their numbers alone, and would be merged without them.
        if len({name.removesuffix("s") for name in real}) < 0.75 * len(real):
            return None
        if twice := [name for name, count in Counter(real).items() if count > 1]:
            first = names.index(twice[0])
            raise InputError(
                f"{path}: several lines end in '{twice[0]}', so their numbers may be ids or part of the "
                f"names. Write every line as `{ids[first]}: {twice[0]}` for ids, which merges those classes, "
                f'or as `"{lines[first]}"` for names.'
            )
    return dict(zip(ids, names, strict=True))


def names_from_yaml(content: Any, path: Path) -> dict[int, str]:
    entries = list(enumerate(content) if isinstance(content, list) else ())
    entries += content.items() if isinstance(content, dict) else ()
    for key, name in entries:
        if not re.fullmatch(r"-?\d{1,9}", str(key)) or not isinstance(name, str | None):
            raise InputError(
                f"{path}: '{key}: {name}' is not a class. "
                "Write the names as [cat, dog] or as {0: cat, 1: dog}."
            )
    # An unquoted `null` is the only word that YAML does not hand over as text.
    return _checked({int(key): "null" if name is None else name.strip() for key, name in entries}, path)


def _unquoted(name: str) -> str:
    return name[1:-1] if len(name) > 2 and name[0] == name[-1] and name[0] in "'\"" else name


def _checked(names: dict[int, str], path: Path) -> dict[int, str]:
    if not 0 < len(names) <= limits.CLASSES:
        raise InputError(
            f"{path}: it names {len(names):,} classes. List from 1 to {limits.CLASSES:,}, in order of id."
        )
    return names
