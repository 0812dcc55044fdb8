"""Limits on the numbers of summary.json."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Gate:
    """One rule on one number. Its fields are an entry of summary.json's `gates`."""

    key: str
    rule: str
    """min, max, max_drop or max_rise."""
    limit: float
    value: float | None
    """The number, or for the last two rules its change from the baseline. None if undefined."""
    low: float | None
    high: float | None
    """The 95% interval of a change, where there is one."""
    passed: bool
    text: str
    """A sentence that starts with the key, and does not repeat `passed`."""
