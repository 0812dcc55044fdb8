"""The audit's lists to act on. One is written only if its check was made, so an empty one means none."""

import numpy as np

from reporter.arrays import ratio
from reporter.audit.audit import Audit
from reporter.audit.duplicates import AGREEING_IOU, Duplicates
from reporter.store.csv_file import Column

Table = dict[str, Column]


def audit_lists(audit: Audit) -> dict[str, Table]:
    names = np.array(audit.evaluation.dataset.images.names, object)
    lists = {"review/unlabelled.csv": _unlabelled(audit, names)}
    if leaks := audit.leaks:
        twins = leaks.twins.take(np.lexsort((-leaks.twins.likeness, ~leaks.twins.is_copy)))
        lists["review/leaks.csv"] = {
            "image": names[twins.image],
            "twin": [leaks.photos.names[twin] for twin in twins.twin],
            "kind": np.where(twins.is_copy, "copy", "neighbour"),
            "likeness": twins.likeness.round(4),
        }
    if audit.duplicates:
        lists["review/duplicates.csv"] = _duplicates(audit.duplicates, names)
    return lists


def _duplicates(duplicates: Duplicates, names: np.ndarray) -> Table:
    """A row for each image that could go, with the one of its group that would stay."""
    group, agreement = duplicates.group, duplicates.agreement
    repeats = duplicates.repeats[np.argsort(group[duplicates.repeats], kind="stable")]
    of_label = group[duplicates.twins.image[agreement.pair]]
    agreeing = np.bincount(of_label, agreement.iou >= AGREEING_IOU, len(group))
    share = ratio(agreeing, np.bincount(of_label, minlength=len(group)))
    return {
        "image": names[repeats],
        "twin": names[group[repeats]],
        "group_size": np.bincount(group)[group[repeats]],
        "label_agreement": share[group[repeats]].round(4),
    }


def _unlabelled(audit: Audit, names: np.ndarray) -> Table:
    kinds = ("unlabelled", "without_label_file", "without_photo")
    found = {kind: item.images for kind in kinds if (item := audit.items[kind])}
    images = np.concatenate(list(found.values()))
    surest = audit.surest_false_alarm[images]
    return {
        "image": names[images],
        "kind": [kind for kind, rows in found.items() for _ in rows],
        "confidence": np.where(surest > 0, surest, np.nan),
    }
