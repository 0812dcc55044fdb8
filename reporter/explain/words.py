"""What every page, text and sentence calls the types of error and the reasons for a miss."""

from typing import NamedTuple

from reporter.explain.errors import ErrorType, MissReason
from reporter.geometry.shapes import Shapes


class Wording(NamedTuple):
    name: str
    meaning: str


_ERROR_TYPES = {
    ErrorType.WRONG_CLASS: Wording("Wrong class", "The {box} fits an object of another class."),
    ErrorType.LOCALIZATION: Wording("Loose {box}", "The class is right, but the {box} fits too poorly."),
    ErrorType.CLASS_AND_LOCALIZATION: Wording(
        "Wrong class and loose", "The {box} grazes an object of another class."
    ),
    ErrorType.DUPLICATE: Wording("Duplicate", "A more confident {box} already found this object."),
    ErrorType.BACKGROUND: Wording("Background", "The {box} is on nothing that is labelled."),
    ErrorType.MISSED: Wording("Missed", "A miss with no wrong-class or loose {box} to blame."),
}
_IN_A_SENTENCE = {
    ErrorType.WRONG_CLASS: "{boxes} of the wrong class",
    ErrorType.LOCALIZATION: "loose {boxes}",
    ErrorType.CLASS_AND_LOCALIZATION: "loose {boxes} of the wrong class",
    ErrorType.DUPLICATE: "duplicate {boxes}",
    ErrorType.BACKGROUND: "false alarms on background",
    ErrorType.MISSED: "misses",
}
_MISS_REASONS = {
    MissReason.WRONG_CLASS: Wording("Given another class", "A {box} fits it, under another name."),
    MissReason.BELOW_CUT: Wording(
        "Found below the threshold", "The right {box} is there, with too little confidence."
    ),
    MissReason.MERGED: Wording("Merged with a neighbour", "One {box} covers it and another object."),
    MissReason.LOOSE_BOX: Wording("{Boxed} loosely", "A {box} of its class fits it too poorly."),
    MissReason.NOT_SEEN: Wording("Not seen", "None of the above: the model passed it over."),
}


def error_types(shapes: Shapes) -> dict[ErrorType, Wording]:
    return {error: Wording(*map(shapes.worded, words)) for error, words in _ERROR_TYPES.items()}


def miss_reasons(shapes: Shapes) -> dict[MissReason, Wording]:
    return {reason: Wording(*map(shapes.worded, words)) for reason, words in _MISS_REASONS.items()}


def errors_in_words(error: int, shapes: Shapes) -> str:
    """Errors of this type, such as "loose masks"."""
    return shapes.worded(_IN_A_SENTENCE[ErrorType(error)])
