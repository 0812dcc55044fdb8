"""Gives each predicted class a name among the ground truth's: by name, or by the best reading of its ids."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from reporter.boxes.arrays import Ints
from reporter.errors import InputError, examples
from reporter.read.class_names import folded, tidy
from reporter.read.class_readings import Reading, readings_of_ids, readings_of_setting
from reporter.read.evidence import Sample
from reporter.read.files import counted
from reporter.read.side import ClassList, MisreadError, Side

_CURE = "Give the model's own names, in its order, as data.prediction_classes."


@dataclass(frozen=True)
class ClassMap:
    truth: Sequence[str]
    """The name of each of the truth's classes. Classes that share one are merged."""
    predicted: Mapping[int, str]
    """Likewise for those of the predictions' classes that occur, by position."""
    notes: Sequence[str] = ()
    warnings: Sequence[str] = ()


@dataclass(frozen=True)
class _Votes:
    """How often a box of each predicted class lies on an object of each name."""

    counts: Counter[tuple[int, str]] = field(default_factory=Counter)

    def agreeing(self, names: Mapping[int, str]) -> list[int]:
        return [n for label, name in names.items() if (n := self.counts.get((label, name), 0))]

    def best_order(self) -> dict[int, str]:
        """The one-to-one map that the boxes suggest."""
        order: dict[int, str] = {}
        taken = set()
        for (label, name), _ in self.counts.most_common():
            if label not in order and name not in taken:
                order[label] = name
                taken.add(name)
        return order


def pair_classes(
    truth: Side,
    predicted: Side,
    sample: Sample,
    classes: Mapping[int, str] | None,
    prediction_classes: Mapping[int, str] | None,
) -> ClassMap:
    used = _occurring(predicted.label, predicted.classes)
    own = predicted.classes
    lent = None
    if classes is None and not any(truth.classes.names):
        lent = prediction_classes or {
            id: n for id, n in zip(own.ids, own.names, strict=True) if n and id is not None
        }
    named = _name_truth(truth, classes)
    objects, boxes = sample.class_pairs()
    votes = _Votes(Counter(zip(boxes.tolist(), (named.truth[n] for n in objects.tolist()), strict=True)))
    if lent and not set(lent.values()) & set(named.truth):
        unnamed = replace(predicted, classes=replace(own, names=[None] * len(own)))
        return _with_lent_names(_by_ids(truth, unnamed, named, used, votes, None), own, lent, truth)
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


def _occurring(label: Ints, classes: ClassList) -> list[int]:
    return np.flatnonzero(np.bincount(label, minlength=len(classes))).tolist()


def _name_truth(truth: Side, given: Mapping[int, str] | None) -> ClassMap:
    own, used = truth.classes, _occurring(truth.label, truth.classes)
    names = list(own.names)
    if given is not None:
        spelling = {folded(name): name for name in given.values()}
        respelled = [spelling.get(folded(name or "")) for name in names]
        is_coco = own.numbering == "category id"
        if None in own.ids or (is_coco and all(respelled[n] for n in used)):
            names = [new or old for new, old in zip(respelled, names, strict=True)]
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
    return ClassMap(final, {}, warnings=warnings)


def _with_lent_names(by_id: ClassMap, own: ClassList, lent: Mapping[int, str], truth: Side) -> ClassMap:
    """The labels have only ids, so they take the names of the predicted classes that they pair with."""
    shift = int(own.numbering == "index from 1" and 0 in lent)
    name_of = {name: lent.get((own.ids[n] or 0) - shift, name) for n, name in by_id.predicted.items()}
    if all(name == str((own.ids[n] or 0) - shift) for n, name in by_id.predicted.items()):
        name_of = {str(id): name for id, name in lent.items()}
    return replace(
        by_id,
        truth=[name_of.get(name, name) for name in by_id.truth],
        predicted={n: name_of.get(name, name) for n, name in by_id.predicted.items()},
        notes=[*by_id.notes, f"The labels ({truth.format}) name no classes, so they take the model's names."],
    )


def _single_class(truth: Side, predicted: Side, named: ClassMap, given: Mapping[int, str] | None) -> ClassMap:
    labelled = {named.truth[n] for n in _occurring(truth.label, truth.classes)} or set(named.truth)
    names = set(given.values()) if given else labelled or {"object"}
    if len(names) != 1:
        raise InputError(
            f"{predicted.source}: the predictions have no class, and could be {examples(sorted(names))}. "
            "Name their one class, as in data.prediction_classes=[person]."
        )
    return _by_names(predicted, named, {0: names.pop()}, _Votes())


def _by_setting(
    predicted: Side, named: ClassMap, used: list[int], votes: _Votes, given: Mapping[int, str]
) -> ClassMap:
    own = predicted.classes
    ids = {n: id for n in used if (id := own.ids[n]) is not None}
    if len(ids) < len(used):
        raise InputError(
            f"{predicted.source}: data.prediction_classes names classes by id, but these predictions have "
            f"only names ({examples(own.names)}). Remove the setting."
        )
    given = dict(zip(given, _respelled(list(given.values()), named.truth), strict=True))
    readings = [r for r in readings_of_setting(given, own.numbering) if set(ids.values()) <= r.names.keys()]
    if not readings:
        raise InputError(
            f"{predicted.source}: data.prediction_classes has no name for the ids "
            f"{examples(sorted(set(ids.values()) - given.keys()), 6)}. List all of the model's classes."
        )
    reading = _choose(readings, ids, votes) or readings[0]
    names = {n: reading.names[id] for n, id in ids.items()}
    return _by_names(predicted, replace(named, notes=[_stated(reading, ids, votes)]), names, votes)


def _respelled(names: Sequence[str], known: Sequence[str]) -> list[str]:
    exact, spelling = set(known), {folded(name): name for name in known}
    return [name if name in exact else spelling.get(folded(name), name) for name in names]


def _by_names(predicted: Side, named: ClassMap, given: Mapping[int, str], votes: _Votes) -> ClassMap:
    names = dict(zip(given, _respelled(list(given.values()), named.truth), strict=True))
    unknown = sorted(set(names.values()) - set(named.truth))
    warnings = list(named.warnings)
    if unknown and len(unknown) == len(set(names.values())) and votes.counts.total() >= 3:
        raise InputError(
            f"{predicted.source}: no class pairs up. The predictions name {examples(unknown, 6)}; the labels "
            f"{examples(named.truth, 6)}. Rename a side with data.prediction_classes or data.classes."
        )
    if unknown:
        warnings.append(
            f"The predictions use classes that the labels lack, so all those boxes are false positives: "
            f"{examples(unknown, 6)}. If they are the labels' under other names, set data.prediction_classes."
        )
    return replace(named, predicted=names, warnings=[*warnings, *_doubts(names, votes, names)])


def _by_ids(
    truth: Side,
    predicted: Side,
    named: ClassMap,
    used: list[int],
    votes: _Votes,
    order: Mapping[int, str] | None,
) -> ClassMap:
    if not used:
        return named
    ids = {n: id for n in used if (id := predicted.classes.ids[n]) is not None}
    numbering = predicted.classes.numbering
    readings = list(readings_of_ids(truth.classes, named.truth, order, numbering))
    if not any(truth.classes.names) and not truth.classes.declared and order is None:
        readings = [_open_ended(reading, ids) for reading in readings]
    reading = _choose(readings, ids, votes) if len(truth) or truth.classes.declared else Reading("given", {})
    if reading is None or (len(truth) and _explains_nothing(reading, ids, votes)):
        raise MisreadError(_undecided(predicted, named, readings, ids, votes), _mending(ids, votes))
    taken = set(named.truth)
    names = {
        n: reading.names.get(id) or (f"id {id}" if str(id) in taken else str(id)) for n, id in ids.items()
    }
    if _fits_far_better(votes.best_order(), names, votes):
        raise MisreadError(_other_order(predicted, ids, votes), _mending(ids, votes))
    warnings = [*named.warnings, *_doubts(names, votes, {n: f"id {id}" for n, id in ids.items()})]
    if unknown := sorted(id for id in ids.values() if id not in reading.names):
        warnings.append(
            f"The predictions use the class ids {examples(unknown, 6)}, which the labels lack, so all those "
            f"boxes are false positives. {_CURE}"
        )
    return replace(named, predicted=names, notes=[_stated(reading, ids, votes)], warnings=warnings)


def _explains_nothing(reading: Reading, ids: Mapping[int, int], votes: _Votes) -> bool:
    names = {n: reading.names[id] for n, id in ids.items() if id in reading.names}
    return not names or (len(names) < len(ids) and not votes.agreeing(names) and votes.counts.total() >= 3)


def _open_ended(reading: Reading, ids: Mapping[int, int]) -> Reading:
    """Where no list of classes exists, an id without labels is as valid as any other."""
    shifts = {id - int(name) for id, name in reading.names.items() if name.isdecimal()}
    if len(shifts) != 1 or reading.needs_evidence:
        return reading
    shift = shifts.pop()
    return replace(reading, names={id: str(id - shift) for id in ids.values() if id >= shift})


def _choose(readings: Sequence[Reading], ids: Mapping[int, int], votes: _Votes) -> Reading | None:
    """The one rule: plain evidence from the boxes, then validity, then the format, then any evidence."""
    distinct: dict[tuple[str | None, ...], Reading] = {}
    for reading in sorted(readings, key=lambda reading: not reading.implied):
        distinct.setdefault(tuple(reading.names.get(id) for id in ids.values()), reading)
    left, total = list(distinct.values()), votes.counts.total()
    agreeing = {id(r): votes.agreeing({n: r.names.get(i, "") for n, i in ids.items()}) for r in left}

    def score(reading: Reading) -> int:
        return sum(agreeing[id(reading)])

    def unknown(reading: Reading) -> int:
        return sum(i not in reading.names for i in ids.values())

    def beats(winner: Reading, loser: Reading) -> bool:
        if loser.implied and not unknown(loser) and not winner.implied:
            # A weak model calls everything by one class, so one class's votes cannot overrule the format.
            is_plain = len(agreeing[id(winner)]) > 1 and score(winner) >= 2 * score(loser) + 3
            return is_plain and score(winner) >= 0.6 * total
        if score(winner) >= 0.8 * total and score(winner) > 2 * score(loser):
            return True
        return score(winner) >= max(2 * score(loser) + 5, 0.3 * total)

    left = [r for r in left if not r.needs_evidence or score(r) > total / 2]
    left = [r for r in left if not any(beats(other, r) for other in left)]
    fewest = min(map(unknown, left), default=0)
    left = [r for r in left if unknown(r) == fewest or (fewest and r.implied)]
    left = [r for r in left if r.implied] or left
    left = [r for r in left if score(r) == max(map(score, left))]
    return left[0] if len(left) == 1 else None


def _fits_far_better(other: Mapping[int, str], names: Mapping[int, str], votes: _Votes) -> bool:
    moved = {label: name for label, name in other.items() if names.get(label) != name}
    # Any one box per class can be made to agree, so it is no evidence.
    gains = [n - 1 for n in votes.agreeing(moved) if n > 1]
    now, then = sum(votes.agreeing(names)), sum(votes.agreeing(other))
    return len(gains) > 1 and sum(gains) >= max(now, 6) and then >= 0.7 * votes.counts.total()


def _doubts(names: Mapping[int, str], votes: _Votes, spelled: Mapping[int, str]) -> list[str]:
    """Classes whose boxes nearly always lie on one other class, which is never found under its own name."""
    totals: Counter[int] = Counter()
    for (label, _), count in votes.counts.items():
        totals[label] += count
    found = {name for label, name in names.items() if votes.counts.get((label, name))}
    suspects = [
        f"'{spelled[label]}' on '{name}'"
        for (label, name), count in votes.counts.most_common()
        if count >= max(5, 0.9 * totals[label]) and name not in found and label in names
    ]
    if not suspects:
        return []
    return [f"Some predicted classes nearly always lie on another class: {', '.join(suspects[:4])}. {_CURE}"]


def _stated(reading: Reading, ids: Mapping[int, int], votes: _Votes) -> str:
    shown = [f"{id} is '{reading.names[id]}'" for id in sorted(ids.values()) if id in reading.names][:3]
    agreeing = sum(votes.agreeing({n: reading.names.get(id, "") for n, id in ids.items()}))
    total = votes.counts.total()
    evidence = f"; {agreeing:,} of {counted(total, 'sampled box', 'sampled boxes')} agree" if total else ""
    instances = f" ({', '.join(shown)}{', ...' * (len(ids) > 3)})" if shown else ""
    return f"The predictions' class ids are read as {reading.how}{instances}{evidence}."


def _mending(ids: Mapping[int, int], votes: _Votes) -> dict[str, dict[int, str]]:
    order = votes.best_order()
    return {"prediction_classes": {id: order.get(n, f"id {id}") for n, id in ids.items()}} if order else {}


def _proposal(ids: Mapping[int, int], votes: _Votes) -> str:
    order = votes.best_order()
    entries = [f"{id}: '{order.get(n, '?')}'" for n, id in sorted(ids.items(), key=lambda item: item[1])]
    return f"{{{', '.join(entries[:30])}{', ...' * (len(entries) > 30)}}}"


def _other_order(predicted: Side, ids: Mapping[int, int], votes: _Votes) -> str:
    return (
        f"{predicted.source}: the model seems to number its classes in another order than the labels. "
        f"{_CURE} The overlapping boxes suggest {_proposal(ids, votes)}."
    )


def _undecided(
    predicted: Side, named: ClassMap, readings: Sequence[Reading], ids: Mapping[int, int], votes: _Votes
) -> str:
    first = min(ids.values())
    meanings = dict.fromkeys(r.names[first] for r in readings if first in r.names and not r.needs_evidence)
    hint = f" The overlapping boxes suggest {_proposal(ids, votes)}." if votes.counts else ""
    return (
        f"{predicted.source}: nothing tells which classes the ids {examples(sorted(ids.values()), 6)} stand "
        f"for: {first} could be {examples(meanings if len(meanings) > 1 else named.truth)}. {_CURE}{hint}"
    )
