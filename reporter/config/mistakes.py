"""Words what Pydantic finds wrong with the settings, for people who wrote YAML and not Python."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from reporter.config.secrets import without_secrets

# By the first word of Pydantic's name for the error, or by all of it. The fields are those of its context.
_CURES = {
    "bool": "give true or false",
    "dict": "`key: value` entries belong here",
    "finite": "give a finite number",
    "float": "give a number",
    "greater_than": "give a number above {gt:g}",
    "greater_than_equal": "give {ge:g} or more",
    "int": "give a whole number",
    "less_than_equal": "give {le:g} or less",
    "list": "give a list in square brackets",
    "literal": "give {expected}",
    "model": "`key: value` entries belong here",
    "path": "give one path",
    "string": "give one piece of text",
    "string_too_long": "use up to {max_length} characters",
    "string_too_short": "it must not be empty",
    "too_short": "it must not be empty",
    "value": "{error}",
}


def in_words(error: ValidationError) -> list[str]:
    """A line for each setting."""
    problems: dict[str, str] = {}
    for problem in error.errors():
        # Pydantic puts the branch of a union that it tried, such as `dict[int,str]`, in the location.
        key = ".".join(str(part) for part in problem["loc"] if "[" not in str(part))
        given, cure = problem["input"], _cure(problem).rstrip(".")
        value = "" if isinstance(given, dict) else f" is '{without_secrets(_as_written(given))}'"
        sentence = cure if cure.endswith("?") else f"{cure}."
        problems.setdefault(key, f"{key}{value}: {sentence}" if key else sentence)
    return list(problems.values())


def _cure(problem: Mapping[str, Any]) -> str:
    cure = _CURES.get(problem["type"]) or _CURES.get(problem["type"].partition("_")[0])
    return cure.format(**problem.get("ctx", {})) if cure else str(problem["msg"])


def _as_written(value: object) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_as_written, value))}]"
    return "null" if value is None else str(value)
