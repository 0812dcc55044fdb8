"""Users' text, made safe for a terminal or a file of lines."""

import re

_STEERING = r"\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069"
_STEERS = re.compile(f"[{_STEERING}]")
_STEERS_OR_SPACES = re.compile(rf"[\t\n{_STEERING}]")


def one_line(text: str) -> str:
    """Without the characters that would break a line or steer a terminal."""
    return _STEERS_OR_SPACES.sub(" ", text)


def printable(text: str) -> str:
    r"""With the characters that would steer a terminal spelled out, as `\x1b`. Tabs and newlines stay."""
    return _STEERS.sub(lambda found: found[0].encode("unicode_escape").decode(), text)
