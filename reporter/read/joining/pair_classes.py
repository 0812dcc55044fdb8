"""Gives each predicted class a name among the ground truth's: by name, or by the best reading of its ids."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reporter.doubts import Doubt
from reporter.errors import InputError, examples
from reporter.read.annotations import Annotations, ClassList
from reporter.read.class_names import folded, tidy
from reporter.read.joining import class_choice as choice
from reporter.read.joining.class_choice import CURE, Votes
from reporter.read.joining.class_readings import ClassIds, Reading, readings_of_ids, readings_of_setting
from reporter.read.joining.evidence import Sample


@dataclass(frozen=True)
class ClassMap:
    truth: Sequence[str]
    """The name of each of the truth's classes. Classes that share one are merged."""
    predicted: Mapping[int, str]
    """Likewise for those of the predictions' classes that occur, by position."""
    notes: Sequence[str] = ()
    warnings: Sequence[str] = ()
    doubts: Sequence[Doubt] = ()


def pair_classes(
    truth: Annotations,
    predicted: Annotations,
    sample: Sample,
    classes: Mapping[int, str] | None,
    prediction_classes: Mapping[int, str] | None,
) -> ClassMap:
    """`classes` and `prediction_classes` are the settings of those names."""
    used = _occurring(predicted)
    own = predicted.classes
    named = _name_truth(truth, classes)
    object_labels, predicted_labels = sample.class_pairs()
    object_names = [named.truth[label] for label in object_labels.tolist()]
    votes = Votes(Counter(zip(predicted_labels.tolist(), object_names, strict=True)))
    if classes is None and not any(truth.classes.names):
        in_files = {id: name for id, name in zip(own.ids, own.names, strict=True) if name and id is not None}
        model_names = prediction_classes or in_files
        if model_names and set(model_names.values()).isdisjoint(named.truth):
            unnamed = replace(predicted, classes=replace(own, names=[None] * len(own)))
            by_id = _by_ids(truth, unnamed, named, used, votes, None)
            return _with_model_names(by_id, own, model_names, truth)
    if not used:
        return named
    if own.ids[used[0]] is None and own.names[used[0]] is None:
        return _single_class(truth, predicted, named, prediction_classes)
    if prediction_classes is not None:
        return _by_setting(predicted, named, used, votes, prediction_classes)
    if any(own.names[n] for n in used):
        given = {n: own.names[n] or str(own.ids[n]) for n in used}
        return _by_names(predicted, replace(named, notes=["Classes are paired by name."]), given, votes)
    return _by_ids(truth, predicted, named, used, votes, classes)


def _occurring(annotations: Annotations) -> list[int]:
    """The positions of the classes that have boxes."""
    return np.flatnonzero(np.bincount(annotations.label)).tolist()


def _ids_of(classes: ClassList, used: list[int]) -> ClassIds:
    return {n: id for n in used if (id := classes.ids[n]) is not None}


def _name_truth(truth: Annotations, given: Mapping[int, str] | None) -> ClassMap:
    own, used = truth.classes, _occurring(truth)
    names = list(own.names)
    if given is not None:
        spelling = {folded(name): name for name in given.values()}
        matched = [spelling.get(folded(name or "")) for name in names]
        is_coco = own.numbering == "category id"
        # The setting goes by name, else by position, else by id.
        if None in own.ids or (is_coco and all(matched[n] for n in used)):
            names = [new or old for new, old in zip(matched, names, strict=True)]
        elif (is_coco or 0 not in own.ids) and own.declared and len(given) == len(own) and 0 in given:
            names = list(given.values())
        else:
            names = [given.get(id, name) for id, name in zip(own.ids, names, strict=True) if id is not None]
    if names == [None] and own.ids[0] is None:
        names = [next(iter(given.values())) if given else "object"]
    final = [tidy(name or "") or str(id) for id, name in zip(own.ids, names, strict=True)]
    warnings = []
    if any(names) and (nameless := [own.ids[n] for n in used if not names[n]]):
        warnings.append(
            f"The labels use the class ids {examples(nameless, 6)}, which have no name. "
            "Is the list of names the right one? Set data.classes."
        )
    if given is None and (twice := [name for name, n in Counter(final[n] for n in used).items() if n > 1]):
        warnings.append(f"Several classes of the labels are called {examples(twice)}. They count as one.")
    spellings = Counter(name.casefold() for name in {final[n] for n in used} if len(name) > 1)
    if alike := [name for name in dict.fromkeys(final) if spellings[name.casefold()] > 1]:
        warnings.append(
            f"The labels' classes {examples(alike, 6)} differ only in letter case, and are scored apart. "
            "To merge them, list the classes once each in data.classes."
        )
    return ClassMap(final, {}, warnings=warnings)


def _with_model_names(
    by_id: ClassMap, own: ClassList, model_names: Mapping[int, str], truth: Annotations
) -> ClassMap:
    """The labels have only ids, so they take the names of the predicted classes that they pair with."""
    shift = int(own.numbering == "index from 1" and 0 in model_names)
    model_ids = [(name, (own.ids[label] or 0) - shift) for label, name in by_id.predicted.items()]
    name_of = {name: model_names.get(id, name) for name, id in model_ids}
    if all(name == str(id) for name, id in model_ids):
        # The two number alike, so classes that were never predicted get their names too.
        name_of = {str(id): name for id, name in model_names.items()}
    return replace(
        by_id,
        truth=[name_of.get(name, name) for name in by_id.truth],
        predicted={n: name_of.get(name, name) for n, name in by_id.predicted.items()},
        notes=[*by_id.notes, f"The labels ({truth.format}) name no classes, so they take the model's names."],
    )


def _single_class(
    truth: Annotations, predicted: Annotations, named: ClassMap, given: Mapping[int, str] | None
) -> ClassMap:
    labelled = {named.truth[n] for n in _occurring(truth)} or set(named.truth)
    names = set(given.values()) if given else labelled or {"object"}
    if len(names) != 1:
        raise InputError(
            f"{predicted.source}: the predictions have no class, and could be {examples(sorted(names))}. "
            "Name their one class, as in data.prediction_classes=[person]."
        )
    return _by_names(predicted, named, {0: names.pop()}, Votes())


def _by_setting(
    predicted: Annotations, named: ClassMap, used: list[int], votes: Votes, given: Mapping[int, str]
) -> ClassMap:
    own = predicted.classes
    ids = _ids_of(own, used)
    if len(ids) < len(used):
        raise InputError(
            f"{predicted.source}: data.prediction_classes names classes by id, but these predictions have "
            f"only names ({examples(own.names)}). Remove the setting."
        )
    given = dict(zip(given, respelled(list(given.values()), named.truth), strict=True))
    readings = [r for r in readings_of_setting(given, own.numbering) if r.knows(ids)]
    if not readings:
        raise InputError(
            f"{predicted.source}: data.prediction_classes has no name for the ids "
            f"{examples(sorted(set(ids.values()) - given.keys()), 6)}. List all of the model's classes."
        )
    agreed = choice.choose(readings, ids, votes) or readings[0]
    reading = choice.plain_reading(readings, ids) or agreed
    names = reading.named(ids)
    # A JSON file may count the list from 0 or from 1, which the setting does not say.
    doubts = [choice.other_order_doubt(ids, votes)] if agreed.named(ids) != names else []
    named = replace(named, notes=[choice.reading_note(reading, ids, votes)], doubts=doubts)
    return _by_names(predicted, named, names, votes)


def respelled(names: Sequence[str], known: Sequence[str]) -> list[str]:
    exact, spelling = set(known), {folded(name): name for name in known}
    return [name if name in exact else spelling.get(folded(name), name) for name in names]


def _by_names(predicted: Annotations, named: ClassMap, given: Mapping[int, str], votes: Votes) -> ClassMap:
    names = dict(zip(given, respelled(list(given.values()), named.truth), strict=True))
    unknown = sorted(set(names.values()) - set(named.truth))
    warnings = list(named.warnings)
    if unknown and len(unknown) == len(set(names.values())) and votes.counts.total() >= 3:
        raise InputError(
            f"{predicted.source}: no class pairs up. The predictions name {examples(unknown, 6)}; the labels "
            f"{examples(named.truth, 6)}. Rename them with data.prediction_classes or data.classes."
        )
    if unknown:
        warnings.append(
            f"The predictions use classes that the labels lack, so all those boxes are false positives: "
            f"{examples(unknown, 6)}. If they are the labels' under other names, set data.prediction_classes."
        )
    return replace(
        named, predicted=names, warnings=[*warnings, *choice.confused_classes(names, votes, names)]
    )


def _by_ids(
    truth: Annotations,
    predicted: Annotations,
    named: ClassMap,
    used: list[int],
    votes: Votes,
    order: Mapping[int, str] | None,
) -> ClassMap:
    if not used:
        return named
    ids = _ids_of(predicted.classes, used)

    def readings_as(numbering: str) -> list[Reading]:
        readings = list(readings_of_ids(truth.classes, named.truth, order, numbering))
        if any(truth.classes.names) or truth.classes.declared or order is not None:
            return readings
        return [choice.open_ended(reading, ids) for reading in readings]

    numbering = predicted.classes.numbering
    readings = readings_as(numbering)
    plain = choice.plain_reading(readings, ids)
    if not len(truth) and not truth.classes.declared:
        reading: Reading | None = Reading("given", {})
        plain = None
    elif plain and plain.fixed:
        reading = plain
    elif numbering == "index" and any(r.fixed for r in readings) and truth.classes.numbering == "index":
        # YOLO's ids are never shifted. Ids past the labels' show another model, which may be COCO's.
        reading = choice.choose([r for r in readings if r.fixed or r.of_coco], ids, votes)
    elif numbering == "likely category id":
        reading = choice.choose(readings_as("any"), ids, votes)
        if reading is None or votes.support(reading, ids) <= 0.8 * votes.counts.total():
            reading = choice.choose(readings, ids, votes)
    else:
        reading = choice.choose(readings, ids, votes)
    if reading is None or (len(truth) and choice.explains_nothing(reading, ids, votes)):
        raise choice.undecided_error(predicted, named.truth, readings, ids, votes)
    taken = set(named.truth)
    spare_names = {id: f"id {id}" if str(id) in taken else str(id) for id in ids.values()}
    names = {label: reading.names.get(id) or spare_names[id] for label, id in ids.items()}
    warnings, doubts = list(named.warnings), []
    if choice.fits_far_better(votes.best_order(), names, votes):
        if plain is None:
            raise choice.other_order_error(predicted, ids, votes)
        # The ids are valid as they stand, so this may be the model's own fault.
        reading, names = plain, plain.named(ids)
        doubts.append(choice.other_order_doubt(ids, votes))
    elif plain is not None and plain.named(ids) != names and _is_as_valid(plain, reading, ids, taken):
        doubts.append(choice.overruled_doubt(reading, plain))
    else:
        warnings += choice.confused_classes(names, votes, {n: f"id {id}" for n, id in ids.items()})
    if unknown := sorted(id for id in ids.values() if id not in reading.names):
        warnings.append(
            f"The predictions use the class ids {examples(unknown, 6)}, which the labels lack, so all those "
            f"boxes are false positives. {CURE}"
        )
    note = choice.reading_note(reading, ids, votes)
    return replace(named, predicted=names, notes=[note], warnings=warnings, doubts=doubts)


def _is_as_valid(plain: Reading, chosen: Reading, ids: ClassIds, classes: set[str]) -> bool:
    """Labels without a class list allow any id. Between two usual readings, only known classes count."""
    return not chosen.implied or set(plain.named(ids).values()) <= classes
