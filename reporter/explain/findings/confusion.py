"""Classes are taken for one another: mirror pairs, groups that look alike, or classes at large."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from reporter.arrays import Bools, Ints, distinct
from reporter.explain.error_patterns.mirror_pairs import mirrored_by_name, mirrored_by_position
from reporter.explain.error_patterns.swaps import Swaps
from reporter.explain.finding import Candidate, quoted
from reporter.explain.findings.affected_classes import are_too_many
from reporter.explain.findings.evidence import Evidence
from reporter.explain.findings.naming import commonest_first, in_a_sentence, titled
from reporter.explain.loss.trials import try_merging, try_nms
from reporter.numerals import counted, percent, some_of

_LINKED = 0.02  # two classes' swaps, over the geometric mean of their objects
_DOMINANT = 0.7  # of a group's swaps: beside such a pair, the other classes are bystanders
_PLAIN_SHARE = 0.25  # of the objects that are seen at all
_GROUP_FLOOR, _LEAST_RATE = 0.04, 0.025  # of the true classes' objects
_FEWEST_MIRRORED, _FEWEST, _LEAST_SHARE_OF_ERRORS = 4, 8, 0.1
_MOST_GROUPS, _MOST_PAIRS_PLACED, _MOST_MERGED = 3, 20, 8
_ADVICE = (
    "Check that these classes are labelled consistently, and add training examples that tell them apart."
)


def find(run: Evidence) -> Iterator[Candidate]:
    swaps = run.open_swaps()
    mirrored = _are_mirrored(run, swaps)
    if mirrored.sum() >= _FEWEST_MIRRORED and swaps[mirrored].images > 1:
        yield _mirror_pairs(run, swaps[mirrored])
        swaps = swaps[~mirrored]
    group = _groups(run, swaps)
    inside, left = group[swaps.true] == group[swaps.predicted], np.ones(len(swaps), bool)
    for each in commonest_first(group[swaps.true[inside]])[:_MOST_GROUPS]:
        own = _dominant_pair_or_all(swaps, inside & (group[swaps.true] == each))
        if _stand_out(run, swaps[own]) and _is_most_of_its_classes_swaps(swaps, own):
            yield _group(run, swaps[own])
            left &= ~own
    if _are_many(run, swaps[left]):
        yield _group(run, swaps[left])


def _are_mirrored(run: Evidence, swaps: Swaps) -> Bools:
    dataset, (pairs, pair, count) = run.dataset, swaps.pairs()
    mirrored = np.array([mirrored_by_name(*run.names(each)) for each in pairs], bool)
    for n in np.argsort(-count, kind="stable")[:_MOST_PAIRS_PLACED]:
        mirrored[n] = mirrored[n] or mirrored_by_position(dataset, *pairs[n])
    return mirrored[pair]


def _groups(run: Evidence, swaps: Swaps) -> Ints:
    """Per class, the first of those that it is linked to by frequent swaps, directly or through others."""
    objects, (pairs, _, count) = run.evaluation.outcomes.by_class.objects, swaps.pairs()
    links = pairs[count >= _LINKED * np.sqrt(objects[pairs].clip(1).prod(axis=1))]
    group = np.arange(len(objects))
    while (group[links[:, 0]] != group[links[:, 1]]).any():
        np.minimum.at(group, links, group[links[:, ::-1]])
        group = group[group]
    return group


def _dominant_pair_or_all(swaps: Swaps, group: Bools) -> Bools:
    pair = swaps.pairs()[1]
    commonest: Bools = pair == np.bincount(pair[group]).argmax()
    return commonest if commonest.sum() >= _DOMINANT * group.sum() else group


def _is_most_of_its_classes_swaps(swaps: Swaps, own: Bools) -> bool:
    return bool(2 * own.sum() > np.isin(swaps.true, swaps.true[own]).sum())


def _objects(run: Evidence, swaps: Swaps) -> int:
    return max(int(run.evaluation.outcomes.by_class.objects[distinct(swaps.true)].sum()), len(swaps))


def _stand_out(run: Evidence, swaps: Swaps) -> bool:
    count, objects, pieces = (np.array([each]) for each in (len(swaps), _objects(run, swaps), swaps.images))
    return bool(are_too_many(run, count, objects, pieces, _GROUP_FLOOR)[0]) or _are_many(run, swaps)


def _are_many(run: Evidence, swaps: Swaps) -> bool:
    overall, errors = run.evaluation.outcomes.overall, len(swaps) + len(swaps.missed_objects)
    is_frequent = len(swaps) >= max(_FEWEST, _LEAST_RATE * _objects(run, swaps))
    return is_frequent and bool(errors >= _LEAST_SHARE_OF_ERRORS * (overall.fp + overall.fn))


def _mirror_pairs(run: Evidence, swaps: Swaps) -> Candidate:
    pairs, _, count = swaps.pairs()
    order = np.argsort(-count, kind="stable")
    parts = [f"{' with '.join(map(quoted, run.names(pairs[n])))} ({count[n]:,})" for n in order]
    names = list(dict.fromkeys(run.names(pairs[order].ravel())))
    text = f"Classes that are each other's mirror image are swapped {len(swaps):,} times: {some_of(parts)}."
    flips = run.dataset.model_settings.get("fliplr")
    advice = "A horizontal flip turns one into the other and keeps its label. "
    if flips == 0:
        advice += "args.yaml has fliplr 0, so look for flipped copies in the training data."
    elif flips:
        advice += f"args.yaml has fliplr {flips:g}: train with fliplr=0."
    else:
        advice += "If training flips images, as most do by default, turn that off (Ultralytics: fliplr=0)."
    title = titled("Left and right are swapped", names)
    return _candidate(run, swaps, names, (title, text, advice), {"mirror": True, "fliplr": flips})


def _group(run: Evidence, swaps: Swaps) -> Candidate:
    dataset, totals = run.dataset, run.evaluation.outcomes.by_class.objects
    width = np.int64(len(dataset.classes))
    directions = np.column_stack(np.divmod(commonest_first(swaps.true * width + swaps.predicted), width))

    def count(true: int, predicted: int) -> int:
        return len(distinct(swaps.object[(swaps.true == true) & (swaps.predicted == predicted)]))

    labels = commonest_first(np.append(swaps.true, swaps.predicted))
    (true, predicted), evidence = directions[0], {}
    if len(labels) == 2:
        names, forth, back = run.names(directions[0]), count(true, predicted), count(predicted, true)
        reverse = f", and the reverse happens to {back:,} of {totals[predicted]:,}" if back else ""
        title = f"{names[0]} is taken for {names[1]}"
        text = (
            f"{quoted(names[0])} is taken for {quoted(names[1])} {percent(forth / totals[true])} of the time "
            f"({forth:,} of {totals[true]:,} objects){reverse}."
        )
        evidence = {"true": names[0], "predicted": names[1], "objects": forth, "reverse": back}
    else:
        names, objects = run.names(labels), len(distinct(swaps.object))
        parts = [
            f"{' for '.join(map(quoted, run.names(each)))} ({count(*each):,})" for each in directions[:3]
        ]
        title = titled("Classes are taken for one another", names)
        text = (
            f"Among {in_a_sentence(names)}, {objects:,} of {totals[labels].sum():,} objects get a "
            f"{run.shape} of another class, most often by taking {some_of(parts)}."
        )
    if swaps.images <= 3:
        text += f" All are on {counted(swaps.images, 'image')}, so look at the labels there first."
    classes, advice = np.isin(np.arange(width), labels), _ADVICE
    if swaps.missed.mean() < 0.5:
        text += f" Most of these objects also have a {run.shape} of the right class."
        trial = try_nms(run.evaluation, across=classes)
        advice, evidence = trial.advice + advice, evidence | trial.evidence
    elif len(labels) <= min(_MOST_MERGED, max(2, width / 2)):
        trial = try_merging(run.evaluation, classes)
        advice, evidence = f"{advice} {trial.advice}".strip(), evidence | trial.evidence
    return _candidate(run, swaps, names, (title, text, advice), evidence)


def _candidate(
    run: Evidence, swaps: Swaps, names: list[str], words: tuple[str, str, str], evidence: dict[str, Any]
) -> Candidate:
    missed, edit = swaps.missed_objects, run.remedies.rename_predictions(swaps.prediction, swaps.object)
    evidence = {**evidence, "false_alarms": len(swaps), "missed": len(missed)}
    found = run.evaluation.outcomes.by_class.tp[distinct(swaps.true)].sum()
    is_plain = len(missed) >= max(_FEWEST, _PLAIN_SHARE * (len(missed) + found))
    return Candidate("confusion", names, *words, evidence, edit, missed, swaps.prediction, bool(is_plain))
