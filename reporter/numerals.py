"""Numbers as people read them. Rounding never shows a false 0 or 100, and undefined is "n/a"."""

import math
from collections.abc import Sequence
from typing import SupportsInt

UNDEFINED = "n/a"
METRIC_TITLES = {
    "map": "mAP",
    "map50": "mAP50",
    "map50_95": "mAP50-95",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
}


def titled(*metrics: str) -> dict[str, str]:
    return {metric: METRIC_TITLES[metric] for metric in metrics}


def decimal(value: float | None, digits: int = 3) -> str:
    """0.410; <0.001 and >0.999 for what would round to 0 or 1 and is not."""
    return _guarded(value, digits, 1, "")


def percent(share: float | None, digits: int = 0) -> str:
    """58%; <1% and >99% for what would round to 0 or 100 and is not."""
    return _guarded(share, digits, 100, "%")


def signed(change: float | None, digits: int = 3) -> str:
    """+0.012 or -0.012. A change too small for `digits` gets up to three more, then an exponent."""
    if change is None or math.isnan(change):
        return UNDEFINED
    if change == 0:
        return f"{0:.{digits}f}"
    shown = (f"{change:+.{places}f}" for places in range(digits, digits + 4))
    return next((text for text in shown if float(text)), f"{change:+.0e}")


def signed_span(low: float, high: float, digits: int = 3) -> str:
    """-0.004 to +0.012."""
    return f"{signed(low, digits)} to {signed(high, digits)}"


def counted(count: SupportsInt, singular: str, plural: str | None = None) -> str:
    """1 image; 1,204 images."""
    return f"{int(count):,} {singular if int(count) == 1 else plural or singular + 's'}"


def rounded(value: float, figures: int = 2) -> float:
    """To significant figures, for estimates."""
    return float(f"{value:.{figures}g}")


def listed(words: Sequence[str], conjunction: str = "and") -> str:
    """a; a and b; a, b and c."""
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}" if len(words) > 1 else "".join(words)


def some_of(words: Sequence[str], most: int = 6, conjunction: str = "and") -> str:
    """a, b and 7 more."""
    more = len(words) - most
    return listed([*words[:most], f"{more:,} more"] if more > 0 else words, conjunction)


def _guarded(value: float | None, digits: int, whole: int, unit: str) -> str:
    if value is None or math.isnan(value):
        return UNDEFINED
    text, step = f"{value * whole:,.{digits}f}", 10.0**-digits
    if value > 0 and text == f"{0:.{digits}f}":
        return f"<{step:.{digits}f}{unit}"
    if value < 1 and text == f"{whole:.{digits}f}":
        return f">{whole - step:.{digits}f}{unit}"
    return text + unit
