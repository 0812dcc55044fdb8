"""Sure boxes lie where nothing is labelled: in a class or on images without any label, or here and there."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from reporter.arrays import Bools, Ints, distinct, occurrences
from reporter.explain.error_patterns.sureness import are_sure
from reporter.explain.finding import Candidate, quoted
from reporter.explain.findings.evidence import Evidence
from reporter.explain.findings.naming import commonest_first, in_a_sentence, titled
from reporter.explain.loss.edit import Edit
from reporter.numerals import counted, percent, some_of

# Of unlabelled objects' boxes 75% would be sure, and of a model's own false alarms next to none.
_SUSPICIOUS, _TELLING = 0.25, 0.5
_FEWEST_SURE, _FEWEST_SURE_IN_CLASS, _FEWEST_IMAGES = 8, 5, 3
_LEAST_SURE_PER_OBJECT = 0.01
_DENSER_IN_TRAINING = 2.5
_NEARLY_ALL = 0.8
_LEAST_RECALL = 0.1  # a model that finds next to nothing cannot vouch for its boxes
_REVIEW = "Look at the pictures, and add the labels (review/suspect_labels.csv) before changing the model."


def find(run: Evidence) -> Iterator[Candidate]:
    if run.evaluation.outcomes.overall.recall < _LEAST_RECALL:
        return
    strays, boxes = run.strays[run.open_predictions[run.strays]], run.dataset.predictions
    has_labels = run.evaluation.outcomes.by_class.objects > 0
    peculiar = [group.predictions for group in run.lookalikes if group.is_unlike_objects]
    is_texture = np.isin(strays, np.concatenate([strays[:0], *peculiar])) & has_labels[boxes.label[strays]]
    sure = are_sure(run.evaluation, strays) & ~is_texture

    is_empty = np.bincount(run.dataset.objects.image, minlength=len(run.dataset.images)) == 0
    on_empty = is_empty[boxes.image[strays]]
    if sure[on_empty].sum() >= sure.sum() / 2 and _are_suspicious(run, strays[on_empty], sure[on_empty]):
        yield _unlabelled_images(run, strays[on_empty], sure[on_empty])
        strays, sure = strays[~on_empty], sure[~on_empty]

    label = boxes.label[strays]
    count, sure_count = (np.bincount(each, minlength=len(has_labels)) for each in (label, label[sure]))
    # A class whose boxes mostly lie on another's objects is that one under a second name.
    renamed = np.bincount(run.swaps.predicted[run.swaps.missed], minlength=len(count))
    enough = count >= np.maximum(_FEWEST_SURE_IN_CLASS, renamed)
    unlabelled, underlabelled = enough & ~has_labels, enough & has_labels & _denser_in_training(run)
    # Where the training split shows other classes to lack labels too, that is one problem.
    if unlabelled.any() and not underlabelled.any():
        yield _unlabelled_classes(run, unlabelled)
        strays, sure = strays[~unlabelled[label]], sure[~unlabelled[label]]
    suspicious = sure_count >= np.maximum(_SUSPICIOUS * count, 1)
    if not _are_suspicious(run, strays, sure):
        suspicious &= sure_count >= _FEWEST_SURE_IN_CLASS
    chosen = (suspicious | unlabelled | underlabelled)[boxes.label[strays]]
    strays, sure = strays[chosen], sure[chosen]
    if _are_suspicious(run, strays, sure) and _share_beside_misses(run, strays) <= _NEARLY_ALL:
        yield _missing(run, strays, sure, is_empty)


def _are_suspicious(run: Evidence, rows: Ints, sure: Bools) -> bool:
    boxes, objects = run.dataset.predictions, run.evaluation.outcomes.by_class.objects
    fewest = max(_FEWEST_SURE, _LEAST_SURE_PER_OBJECT * objects[distinct(boxes.label[rows])].sum())
    is_spread = len(distinct(boxes.image[rows[sure]])) >= _FEWEST_IMAGES
    return is_spread and bool(sure.sum() >= max(fewest, _SUSPICIOUS * len(rows)))


def _share_beside_misses(run: Evidence, rows: Ints) -> float:
    """Of these boxes, those with a miss of their class in their image, which they may be meant for."""
    boxes, missed = run.dataset.predictions.take(rows), run.dataset.objects.take(run.missed)
    classes = np.int64(len(run.dataset.classes))
    keys, count = np.unique(boxes.image * classes + boxes.label, return_counts=True)
    misses = occurrences(keys, missed.image * classes + missed.label)
    return float(np.minimum(count, misses).sum() / len(rows))


def _denser_in_training(run: Evidence) -> Bools:
    if run.splits is None:
        return np.zeros(len(run.dataset.classes), bool)
    denser: Bools = run.splits.train.per_image > _DENSER_IN_TRAINING * run.splits.evaluated.per_image
    return denser


def _unlabelled_images(run: Evidence, rows: Ints, sure: Bools) -> Candidate:
    image = run.dataset.predictions.image
    images = distinct(image[rows[sure]])
    rows, sure = rows[np.isin(image[rows], images)], sure[np.isin(image[rows], images)]
    text = (
        f"{counted(len(images), 'image')} have no label at all, yet the model finds "
        f"{counted(len(rows), 'object')} there, {sure.sum():,} of them as confidently as its correct ones."
    )
    advice = "Label these images, or take them out of the split. Check that no label file was lost."
    evidence = {"problem": "unlabelled_images", "images": len(images), **_counts(rows, sure)}
    title, edit = "Some images seem to lack their labels", _labelled(run, rows)
    return Candidate("labels", [], title, text, advice, evidence, edit, predictions=rows)


def _unlabelled_classes(run: Evidence, classes: Bools) -> Candidate:
    rows = run.alarms.by_confidence(classes[run.alarms.boxes.label])
    labels = commonest_first(run.dataset.predictions.label[rows])
    names = run.names(labels)
    text = (
        f"No object is labelled {in_a_sentence(names)}, so all {len(rows):,} such {run.shapes} count as "
        f"false alarms, right or not.{_in_training(run, labels)}"
    )
    advice = "Label these objects, or judge only the labelled classes with data.only_classes."
    evidence = {"problem": "unlabelled_class", **_counts(rows, are_sure(run.evaluation, rows))}
    title = titled("A class has no labels" if len(names) == 1 else "Classes have no labels", names)
    edit = run.remedies.remove(rows)
    return Candidate("labels", names, title, text, advice, evidence, edit, predictions=rows, is_plain=True)


def _missing(run: Evidence, rows: Ints, sure: Bools, is_empty: Bools) -> Candidate:
    boxes = run.dataset.predictions
    labels = commonest_first(boxes.label[rows], least_share=0.05)
    names, is_named = [], np.isin(boxes.label[rows], labels)
    if is_named.mean() >= _NEARLY_ALL:
        names, rows, sure = run.names(labels), rows[is_named], sure[is_named]
    on_empty = is_empty[boxes.image[rows]]
    empty_images, training = len(distinct(boxes.image[rows[on_empty]])), _in_training(run, labels)
    text = (
        f"{counted(len(rows), run.shape, run.shapes)}{f' of {in_a_sentence(names)}' if names else ''} lie "
        f"where nothing of their class is labelled, and {percent(sure.mean())} of them are as confident as "
        "the correct ones."
    )
    if empty_images >= _FEWEST_IMAGES:
        text += f" {on_empty.sum():,} are on {empty_images:,} images without any label."
    is_telling = bool(training) or (sure.mean() >= _TELLING > _share_beside_misses(run, rows))
    title = titled(
        "Labels seem to be missing" if is_telling else "Missing labels, or sure false alarms", names
    )
    evidence = {"problem": "missing", **_counts(rows, sure), "unlabelled_images": empty_images}
    edit, advice = _labelled(run, rows), f"{_REVIEW} The gain holds if all are real objects."
    return Candidate("labels", names, title, text + training, advice, evidence, edit, predictions=rows)


def _labelled(run: Evidence, rows: Ints) -> Edit:
    # A class without labels is in no mean yet, and adding it would change what the mean is of.
    has_labels = run.evaluation.outcomes.by_class.objects[run.dataset.predictions.label[rows]] > 0
    return run.remedies.add_labels(rows[has_labels]) + run.remedies.remove(rows[~has_labels])


def _in_training(run: Evidence, labels: Ints) -> str:
    labels = labels[_denser_in_training(run)[labels]]
    if run.splits is None or not len(labels):
        return ""
    train, here, names = run.splits.train, run.splits.evaluated, run.dataset.classes
    counts = [
        f"{quoted(names[n])} {train.per_image[n]:.2f} against {here.per_image[n]:.2f}"
        for n in labels.tolist()
    ]
    return f" The training split has far more such labels an image: {some_of(counts)}."


def _counts(rows: Ints, sure: Bools) -> dict[str, Any]:
    return {"false_alarms": len(rows), "sure": int(sure.sum())}
