"""The command's exit statuses."""

from enum import IntEnum


class Exit(IntEnum):
    DONE = 0
    BAD_INPUT = 2
    NOT_LOGGED = 3
    GATE_FAILED = 4
    INTERRUPTED = 130
