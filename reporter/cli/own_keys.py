"""KEY=VALUE arguments of the commands that take only a few."""

from collections.abc import Collection, Sequence

from reporter.errors import InputError, suggest


def given_values(
    arguments: Sequence[str], keys: Collection[str], needed: Collection[str] = ()
) -> dict[str, str]:
    values = {}
    for argument in arguments:
        key, _, value = argument.partition("=")
        if key not in keys:
            raise InputError(f"'{key}' is no KEY=VALUE of this command. {suggest(key, keys)}")
        if not value:
            raise InputError(f"{key} has no value. Write it as {key}=VALUE, without spaces.")
        values[key] = value
    if absent := [key for key in needed if key not in values]:
        raise InputError(f"{absent[0]} is not set. Add {absent[0]}=PATH.")
    return values


def given_count(values: dict[str, str]) -> int | None:
    """Takes `count` out of the values."""
    text = values.pop("count", None)
    if text is not None and not (text.isdecimal() and int(text)):
        raise InputError(f"count is '{text}'. Give a whole number from 1.")
    return int(text) if text else None
