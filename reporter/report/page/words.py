"""What the pages call things."""

from reporter.diagnose.errors import ErrorType, MissReason
from reporter.numerals import decimal

ERROR_TYPES = {
    ErrorType.WRONG_CLASS: ("Wrong class", "The box fits an object of another class."),
    ErrorType.LOCALIZATION: ("Loose box", "The class is right, but the box overlaps too little."),
    ErrorType.CLASS_AND_LOCALIZATION: ("Wrong class and loose", "The box grazes an object of another class."),
    ErrorType.DUPLICATE: ("Duplicate", "A more confident box already found this object."),
    ErrorType.BACKGROUND: ("Background", "The box is on nothing that is labelled."),
    ErrorType.MISSED: ("Missed", "No box, not even a loose one or one of another class."),
}
MISS_REASONS = {
    MissReason.WRONG_CLASS: ("Given another class", "A box fits it, under another name."),
    MissReason.BELOW_CUT: ("Found below the cut", "The right box is there, with too little confidence."),
    MissReason.MERGED: ("Merged with a neighbour", "One box covers it and another object."),
    MissReason.LOOSE_BOX: ("Boxed loosely", "A box of its class overlaps it too little."),
    MissReason.NOT_SEEN: ("Not seen", "None of the above: the model passed it over."),
}


def count(value: float) -> str:
    return f"{value:,.0f}"


def cut(value: float | None) -> str:
    """A threshold: two decimals, or as many as the user gave."""
    return decimal(value, 2) if value is None or round(value, 2) == value else f"{value:g}"
