"""The audit in sentences: a line or two for beside the headline, and a point for each thing to act on."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from reporter.arrays import Ints, mean_of_defined
from reporter.audit.audit import SURE, Audit, Item
from reporter.audit.duplicates import AGREEING_IOU
from reporter.audit.splits import Difference
from reporter.measure.evaluation import Evaluation
from reporter.measure.uncertainty import FEWEST_OBJECTS, Uncertainty
from reporter.numerals import counted, decimal, listed, percent, some_of

_MEASURE_WORDS = {
    "frequency": "objects per image",
    "density": "objects per image that has any",
    "size": "of the image's side",
}


@dataclass(frozen=True)
class Point:
    key: str
    """In summary.json's `audit`."""
    title: str
    brief: str
    """A sentence for the headline, without its full stop."""
    text: str
    advice: str


def audit_points(audit: Audit, uncertainty: Uncertainty) -> list[Point]:
    """The gravest first. Empty for a sound set."""
    kinds = (_leaks, _duplicates, _unlabelled, _missing_files, _classes_without_labels, _unlike_training)
    return [*(point for kind in kinds for point in kind(audit)), *_too_few(audit, uncertainty)]


def audit_line(audit: Audit, points: list[Point]) -> str:
    unchecked = leaks_unchecked(audit)
    if not points:
        checked = ["leaks"] * (not unchecked) + ["duplicates"] * bool(audit.duplicates) + ["missing labels"]
        return f"No {listed(checked, 'or')} were found. {unchecked}".strip()
    lead, rest = points[0], [point.brief for point in points[1:]]
    sentences = [f"{lead.brief}{_without(audit, lead.key)}."]
    sentences += [f"Also: {'; '.join(rest)}."] if rest else []
    none_leak = "" if lead.key == "leaks" else "No image is in the training split."
    return " ".join([*sentences, unchecked or none_leak]).strip()


def leaks_unchecked(audit: Audit) -> str:
    """Why not, or which of the training photos were not. Empty if all were."""
    if audit.leaks:
        unread = len(audit.leaks.photos) - audit.leaks.checked
        return f"{counted(unread, 'training photo')} could not be read and checked." if unread else ""
    if audit.duplicates is None:
        return "Leaks and duplicates were not checked, as there are no pictures."
    if audit.training and audit.training.is_evaluated:
        return (
            f"Leaks were not checked, as {audit.training.name} gives these same images as the training "
            "split. If the model was trained on them, all are leaks; else set data.train."
        )
    missing = "the training photos were not found" if audit.training else "no training split was found"
    return f"Leaks were not checked, as {missing}: set data.train."


def difference_text(difference: Difference) -> str:
    shown = percent if difference.measure == "size" else lambda value: decimal(value, 2)
    unit = _MEASURE_WORDS[difference.measure]
    return f"{shown(difference.evaluated)} {unit}, against {shown(difference.train)} in training"


def _found(audit: Audit, key: str) -> Item | None:
    item = audit.items.get(key)
    return item if item and len(item.images) else None


def _without(audit: Audit, key: str) -> str:
    """The end of a sentence."""
    if (item := _found(audit, key)) is None:
        return ""
    without = "; without it" if len(item.images) == 1 else "; without them"
    if not item.without.outcomes.overall.objects:
        return f"{without} nothing is left to score"
    classes, left = (np.count_nonzero(each.curves.objects) for each in (audit.evaluation, item.without))
    fewer = f", over the {left:,} of {classes:,} classes that are left" if left < classes else ""
    return f"{without} {_score(item.without)}{fewer}"


def _score(evaluation: Evaluation) -> str:
    if not evaluation.dataset.predictions.has_confidence:
        return f"F1 is {decimal(float(evaluation.outcomes.overall.f1))}"
    return f"mAP50 is {decimal(mean_of_defined(evaluation.ap_by_iou[0]))}"


def _class_names(audit: Audit, labels: Ints) -> str:
    return some_of([f"'{audit.evaluation.dataset.classes[label]}'" for label in labels])


def _leaks(audit: Audit) -> Iterator[Point]:
    if not audit.leaks or not (count := len(audit.leaks.twins)):
        return
    copies, near = int(audit.leaks.twins.is_copy.sum()), "neighbouring frames, slices or near copies"
    total = counted(len(audit.evaluation.dataset.images), "image")
    brief = f"{count:,} of {total} {'is' if count == 1 else 'are'} also in the training split"
    if copies < count:
        brief += f" ({count - copies:,} of them as {near})" if copies else f" (as {near})"
    advice = (
        "The score without them is the better guide to new data. Take the images in review/leaks.csv out of "
        "one split, and split by video, scan or source photo."
    )
    yield Point("leaks", "Also in the training split", brief, f"{brief}{_without(audit, 'leaks')}.", advice)


def _duplicates(audit: Audit) -> Iterator[Point]:
    if not audit.duplicates or not (item := _found(audit, "duplicates")):
        return
    brief = f"{counted(len(item.images), 'image repeats', 'images repeat')} another, or nearly"
    text, agreement = f"{brief}{_without(audit, 'duplicates')}.", audit.duplicates.agreement
    if agreement.iou.any():
        text += (
            f" {percent(agreement.share)} of their labels are on both twins at IoU {AGREEING_IOU:g}, and the "
            f"median IoU is {decimal(agreement.typical_iou, 2)}."
        )
    elif len(agreement.iou):
        text += " None of their labels is on both twins."
    if len(agreement.iou):
        text += " A model cannot be expected to agree with the labels better than that"
        are_copies = audit.duplicates.twins.is_copy.all()
        text += "." if are_copies else ", unless the objects have moved between near copies."
    advice = "Keep one image of each group in review/duplicates.csv. The intervals count each group once."
    yield Point("duplicates", "Duplicates", brief, text, advice)


def _unlabelled(audit: Audit) -> Iterator[Point]:
    if item := _found(audit, "unlabelled"):
        sure = (
            f", with a confidence of {SURE:g} or more" * audit.evaluation.dataset.predictions.has_confidence
        )
        yield Point(
            "unlabelled",
            "Images without labels",
            f"{counted(len(item.images), 'image has', 'images have')} no labels but a sure prediction",
            f"{counted(len(audit.empty), 'image has', 'images have')} no labels. On {len(item.images):,} the "
            f"model finds an object{sure}{_without(audit, 'unlabelled')}.",
            "Label those in review/unlabelled.csv that hold objects. On the rest, the model is wrong.",
        )


def _missing_files(audit: Audit) -> Iterator[Point]:
    kinds = {
        "without_label_file": (
            "Photos without a label file",
            "no label file",
            "They count as background. Restore their label files, or give true background an empty one.",
        ),
        "without_photo": (
            "Labels without a photo",
            "no readable photo",
            "Their labels still count. Restore the photos, or remove the labels.",
        ),
    }
    for key, (title, lack, advice) in kinds.items():
        if item := _found(audit, key):
            brief = f"{counted(len(item.images), 'image has', 'images have')} {lack}"
            text = f"{brief}{_without(audit, key)}."
            yield Point(key, title, brief, text, f"{advice} review/unlabelled.csv lists them.")


def _classes_without_labels(audit: Audit) -> Iterator[Point]:
    if len(labels := audit.classes_without_labels):
        brief = f"{counted(len(labels), 'class has', 'classes have')} no labels"
        yield Point(
            "classes_without_labels",
            "Classes without labels",
            brief,
            f"{brief}, though predicted or trained on: {_class_names(audit, labels)}. mAP leaves such a "
            "class out, and each of its predictions is a false alarm.",
            "Label them, or leave them out with data.only_classes.",
        )


def _unlike_training(audit: Audit) -> Iterator[Point]:
    if audit.splits and audit.splits.differences:
        labels = np.unique([each.label for each in audit.splits.differences])
        brief = f"{counted(len(labels), 'class differs', 'classes differ')} sharply from training"
        yield Point(
            "unlike_training",
            "Unlike training",
            brief,
            f"{brief} in frequency, density or size: {_class_names(audit, labels)}.",
            "Check that both splits were labelled by the same rules, and drawn from the same sources.",
        )


def _too_few(audit: Audit, uncertainty: Uncertainty) -> Iterator[Point]:
    if len(labels := uncertainty.too_few):
        brief = f"{counted(len(labels), 'class has', 'classes have')} too little data to judge"
        yield Point(
            "too_few",
            "Too little to judge",
            brief,
            f"{brief}, under {FEWEST_OBJECTS} objects or only a handful of independent images: "
            f"{_class_names(audit, labels)}.",
            "Each weighs as much in mAP as any other class. Add images of them.",
        )
