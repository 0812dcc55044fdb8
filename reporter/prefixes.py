"""The start that paths share, whichever system wrote them: `os.path.commonpath` knows only this one's."""

from collections.abc import Collection, Sequence


def shared_length(first: Sequence[str], second: Sequence[str]) -> int:
    """How many leading characters, or parts, are equal."""
    for place, (one, other) in enumerate(zip(first, second, strict=False)):
        if one != other:
            return place
    return min(len(first), len(second))


def shared_prefix(texts: Collection[str]) -> str:
    """What the first and last in order share, all between them do."""
    first, last = min(texts, default=""), max(texts, default="")
    return first[: shared_length(first, last)]
