"""Lets the command's threads share one heap. A program that calls the library keeps its own setting."""

import sys

_M_ARENA_MAX = -8


def share_one_heap() -> None:
    """glibc gives each thread its own, where what one step has freed is of no use to the next."""
    import ctypes

    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):  # musl has none
        mallopt(_M_ARENA_MAX, 1)
