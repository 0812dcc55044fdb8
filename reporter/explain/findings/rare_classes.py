"""Classes with too few objects to learn or to judge pull the mean down."""

from collections.abc import Iterator

import numpy as np

from reporter.arrays import Bools, Ints, highest_first, mean_of_defined
from reporter.explain.finding import Candidate
from reporter.explain.findings.evidence import Evidence
from reporter.explain.findings.naming import in_a_sentence, titled
from reporter.numerals import counted, decimal

_FEW_TO_JUDGE, _FEW_TO_LEARN = 20, 100
_RARE_SHARE = 0.15  # of the class that the median object has
_LEAST_GAP = 0.15


def find(run: Evidence) -> Iterator[Candidate]:
    evaluation, dataset = run.evaluation, run.dataset
    counts, ap = evaluation.outcomes.by_class, evaluation.ap
    rare = _are_rare(counts.objects, _FEW_TO_JUDGE)
    if run.splits is not None:
        rare |= _are_rare(run.splits.train.objects, _FEW_TO_LEARN)
    missed, wrong = run.open_misses(), run.open_alarms()
    labels = np.append(dataset.objects.label[missed], dataset.predictions.label[wrong])
    unexplained = (counts.objects > 0) & (2 * np.bincount(labels, minlength=len(ap)) >= counts.fn + counts.fp)
    rare, common = rare & unexplained, ~rare & unexplained
    rare_ap, common_ap = mean_of_defined(ap[rare]), mean_of_defined(ap[common])
    if not common_ap - rare_ap >= _LEAST_GAP:
        return
    labels = highest_first(np.flatnonzero(rare), -ap)
    names, objects = run.names(labels), int(counts.objects[rare].sum())
    subject = f"{in_a_sentence(names)} {'has' if len(names) == 1 else 'have'} only"
    evidence = {"objects": objects, "ap": rare_ap, "other_ap": common_ap}
    few, training = f"{objects:,} of the {counts.objects.sum():,} objects", ""
    if run.splits is not None:
        train = run.splits.train.objects
        evidence["train_objects"] = taught = int(train[rare].sum())
        if objects < _FEW_TO_JUDGE * len(names):
            training = f" The training split has {counted(taught, 'such label')}."
        else:
            few = f"{taught:,} of the {train.sum():,} training labels"
    text = (
        f"{subject} {few}, yet each class counts alike in mAP. AP is {decimal(rare_ap, 2)} there, against "
        f"{decimal(common_ap, 2)} in the common classes.{training}"
    )
    advice = "Collect more of them for both splits, or judge without them (data.only_classes)."
    title = titled(
        "A rare class pulls the mean down" if len(names) == 1 else "Rare classes pull the mean down", names
    )
    missed, wrong = missed[rare[dataset.objects.label[missed]]], wrong[rare[dataset.predictions.label[wrong]]]
    edit = run.remedies.leave_out_classes(rare)
    yield Candidate("rare_classes", names, title, text, advice, evidence, edit, missed, wrong)


def _are_rare(objects: Ints, few: int) -> Bools:
    ordered = np.sort(objects)
    typical = ordered[np.searchsorted(ordered.cumsum(), ordered.sum() / 2)]
    rare: Bools = (objects < few) & (objects <= _RARE_SHARE * typical)
    return rare
