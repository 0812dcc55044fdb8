"""The ways in which a model fails: confused classes, loose boxes, duplicates and alarms on background."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from reporter.boxes.arrays import NONE, Bools, Ints, ratio
from reporter.diagnose.alarms import Alarms, surely_above
from reporter.diagnose.errors import Errors, ErrorType, MissReason
from reporter.diagnose.finding import Finding, quoted
from reporter.diagnose.lookalikes import Lookalikes
from reporter.measure.counts import Status
from reporter.measure.evaluation import Evaluation
from reporter.numerals import counted, decimal, listed, percent

# Shares of a class's boxes. Above the first, twice the other classes' share stands out; above the second, any.
_FLOORS = {
    ErrorType.WRONG_CLASS: (0.1, 0.1),
    ErrorType.LOCALIZATION: (0.03, 0.1),
    ErrorType.DUPLICATE: (0.02, 0.06),
    ErrorType.BACKGROUND: (0.03, 0.15),
}
_PAIR_FLOOR = 0.04
_LEAST_SHARE_OF_ERRORS = 0.01
_MOST_NAMED = 3
_BARELY, _BARELY_FLOOR = 0.15, 0.3


@dataclass(frozen=True)
class _Culprits:
    """The false alarms of one type that a finding is about."""

    rows: Ints
    """Most confident first."""
    classes: list[str]
    subject: str
    """Such as "84 'cat' boxes (21% of that class's)"."""
    most: str
    """Where it holds for all classes, a sentence that names the commonest."""
    evidence: dict[str, Any]

    def title(self, words: str) -> str:
        return words if self.most else f"{words}: {', '.join(self.classes)}"


@dataclass(frozen=True)
class Ways:
    evaluation: Evaluation
    errors: Errors
    alarms: Alarms
    better_cut: float | None
    """The best F1's cut, if there is one."""

    def findings(self, lookalikes: Sequence[Lookalikes]) -> list[Finding]:
        loose = list(self._loose())
        return [
            *(list(self._confused_pairs()) or self._confused_widely()),
            *(loose or self._barely_fitting()),
            *self._duplicates(),
            *self._background(lookalikes),
        ]

    def _confused_pairs(self) -> Iterator[Finding]:
        dataset, alarms, target = self.evaluation.dataset, self.alarms, self._misnamed_object()
        chosen, classes = target != NONE, len(dataset.classes)
        pair = np.zeros(len(alarms), int)
        keys = dataset.objects.label[target[chosen]] * np.int64(classes) + alarms.boxes.label[chosen]
        keys, pair[chosen], count = np.unique(keys, return_inverse=True, return_counts=True)
        (true, said), totals = np.divmod(keys, max(classes, 1)), self.evaluation.verdicts.by_class.objects
        sure = surely_above(
            count, np.maximum(totals[true], count), alarms.pieces(chosen, pair, len(keys)), _PAIR_FLOOR
        )
        named = np.flatnonzero(sure & self._costly(count))
        directions: dict[frozenset[int], list[int]] = {}
        for n in named[np.argsort(-count[named], kind="stable")].tolist():
            directions.setdefault(frozenset((true[n], said[n])), []).append(n)

        for pairs in list(directions.values())[:_MOST_NAMED]:
            names = [dataset.classes[true[pairs[0]]], dataset.classes[said[pairs[0]]]]
            own = chosen & np.isin(pair, pairs)
            counts = [len(np.unique(target[chosen & (pair == n)])) for n in pairs]
            cases = [f"{count:,} of {totals[true[n]]:,}" for n, count in zip(pairs, counts, strict=True)]
            text = (
                f"{quoted(names[0])} is taken for {quoted(names[1])} {percent(counts[0] / totals[true[pairs[0]]])} "
                f"of the time ({cases[0]} objects)"
                + "".join(f", and the reverse happens to {case}" for case in cases[1:])
            )
            evidence = {
                "true": names[0],
                "predicted": names[1],
                "objects": counts[0],
                "reverse": sum(counts[1:]),
            }
            title = f"{names[0]} is taken for {names[1]}"
            yield self._confusion(alarms.by_confidence(own), names, title, text, evidence)

    def _confused_widely(self) -> Iterator[Finding]:
        if found := self._culprits(ErrorType.WRONG_CLASS, self._misnamed_object() != NONE):
            text, title = f"{found.subject} lie on an object of another class", found.title("Wrong classes")
            yield self._confusion(found.rows, found.classes, title, text, found.evidence, found.most)

    def _confusion(
        self, rows: Ints, classes: list[str], title: str, text: str, evidence: dict[str, Any], most: str = ""
    ) -> Finding:
        missed = self.errors.confusion.mistaken_object[rows]
        missed = missed[missed != NONE]
        text += f"; this costs {counted(len(rows), 'false alarm')} and {counted(len(missed), 'miss', 'misses')}.{most}"
        advice = (
            "Check that these classes are labelled consistently; add training examples that tell them apart, or "
            "merge them if the difference does not matter."
            if 2 * len(missed) >= len(rows)
            else "Most of these objects also have a box of the right class: use class-agnostic NMS."
        )
        evidence = {**evidence, "false_alarms": len(rows), "missed": len(missed)}
        cost = len(rows) + len(missed)
        return Finding(
            "confusion", classes, title, text, self._cut_first(rows) + advice, cost, evidence, missed, rows
        )

    def _loose(self) -> Iterator[Finding]:
        if not (found := self._culprits(ErrorType.LOCALIZATION, self._of_type(ErrorType.LOCALIZATION))):
            return
        target, overlap = self.errors.target[found.rows], float(np.median(self.errors.target_iou[found.rows]))
        costs_object = self.errors.reason[target] == MissReason.LOOSE_BOX
        missed = np.array(list(dict.fromkeys(target[costs_object].tolist())), int)
        extra = float(np.mean(self.evaluation.verdicts.objects[target] == Status.TP))
        text = (
            f"{found.subject} overlap their object too little to count (median IoU {decimal(overlap, 2)}), and "
            f"leave {counted(len(missed), 'object')} missed.{found.most}"
        )
        advice = (
            f"{percent(extra)} are extra boxes on an object that was found: lower the NMS IoU threshold."
            if extra > 0.5
            else self._box_advice(found.rows, target)
        )
        evidence = {**found.evidence, "missed": len(missed), "median_iou": overlap, "on_found_objects": extra}
        rows, cost = found.rows[np.argsort(~costs_object, kind="stable")], len(found.rows) + len(missed)
        advice, title = self._cut_first(rows) + advice, found.title("Loose boxes")
        yield Finding("localization", found.classes, title, text, advice, cost, evidence, missed, rows)

    def _barely_fitting(self) -> Iterator[Finding]:
        """A class whose boxes count, but only just. It costs nothing at this IoU, and much at a stricter one."""
        dataset, matching, hits = (
            self.evaluation.dataset,
            self.evaluation.matching,
            self.evaluation.verdicts.by_class.tp,
        )
        limit = np.minimum(matching.iou + _BARELY, 0.75)
        rows = np.flatnonzero(
            (self.evaluation.verdicts.objects == Status.TP)
            & (matching.found_iou < limit[dataset.objects.label])
        )
        count = np.bincount(dataset.objects.label[rows], minlength=len(hits))
        others = ratio(count.sum() - count, hits.sum() - hits)
        labels = np.flatnonzero(surely_above(count, hits, count // 2, np.maximum(_BARELY_FLOOR, 2 * others)))
        for label in labels[np.argsort(-count[labels], kind="stable")][:1].tolist():
            name, own = dataset.classes[label], rows[dataset.objects.label[rows] == label]
            own, share = (
                own[np.argsort(matching.found_iou[own], kind="stable")],
                float(count[label] / hits[label]),
            )
            text = (
                f"{quoted(name)} boxes only just count: {percent(share)} of the correct ones have an IoU under "
                f"{limit[label]:.2f}, against {percent(others[label])} in other classes."
            )
            evidence = {"barely_correct": len(own), "share": share, "other_share": float(others[label])}
            advice, boxes = self._box_advice(matching.finder[own], own), matching.finder[own]
            yield Finding(
                "localization", [name], f"Loose boxes: {name}", text, advice, 0, evidence, predictions=boxes
            )

    def _duplicates(self) -> Iterator[Finding]:
        if found := self._culprits(ErrorType.DUPLICATE, self._of_type(ErrorType.DUPLICATE)):
            text = f"{found.subject} repeat a box on an object that was already found.{found.most}"
            advice = (
                self._cut_first(found.rows)
                + "Apply non-maximum suppression (NMS), or lower its IoU threshold."
            )
            title, rows = found.title("Duplicate boxes"), found.rows
            yield Finding(
                "duplicate", found.classes, title, text, advice, len(rows), found.evidence, predictions=rows
            )

    def _background(self, lookalikes: Sequence[Lookalikes]) -> Iterator[Finding]:
        if not (found := self._culprits(ErrorType.BACKGROUND, self._of_type(ErrorType.BACKGROUND))):
            return
        rows, evidence = found.rows, found.evidence
        text = f"{found.subject} lie on background, away from any labelled object.{found.most}"
        shared = [group.predictions[np.isin(group.predictions, rows)] for group in lookalikes]
        if shared and len(alike := max(shared, key=len)) >= len(rows) / 4:
            look = lookalikes[[len(each) for each in shared].index(len(alike))].look
            text += f" {len(alike):,} of them look alike: {look}."
            evidence = {**evidence, "lookalikes": len(alike), "look": look}
            rows = np.concatenate([alike, rows[~np.isin(rows, alike)]])
        advice = self._cut_first(rows) + (
            "Check that they are not unlabelled objects, then add images of such background to the training "
            "data as hard negatives."
        )
        title = found.title("False alarms on background")
        yield Finding("background", found.classes, title, text, advice, len(rows), evidence, predictions=rows)

    def _culprits(self, error: ErrorType, chosen: Bools) -> _Culprits | None:
        """The classes that stand out, or all of them if the rest have too many as well."""
        names, label, counts = (
            self.evaluation.dataset.classes,
            self.alarms.boxes.label,
            self.evaluation.verdicts.by_class,
        )
        count, boxes = np.bincount(label[chosen], minlength=len(names)), counts.tp + counts.fp
        pieces, (low, high) = self.alarms.pieces(chosen, label, len(names)), _FLOORS[error]
        others = np.nan_to_num(ratio(count.sum() - count, boxes.sum() - boxes), nan=1)
        standing = surely_above(count, boxes, pieces, (2 * others).clip(low, high)) & self._costly(count)
        rest = [np.array([each[~standing].sum()]) for each in (count, boxes, pieces)]
        general = standing.sum() > _MOST_NAMED or (surely_above(*rest, high) & self._costly(rest[0]))[0]
        if not general and not standing.any():
            return None

        blamed = np.ones(len(names), bool) if general else standing
        leading = [
            n
            for n in np.argsort(-count * blamed, kind="stable")[:_MOST_NAMED].tolist()
            if blamed[n] and count[n]
        ]
        classes, total = [names[n] for n in leading], int(count[blamed].sum())
        share, other_share = total / boxes[blamed].sum(), ratio(count[~blamed].sum(), boxes[~blamed].sum())
        evidence = {
            "false_alarms": total,
            "share": float(share),
            "all_classes": bool(general),
            "by_class": {names[n]: int(count[n]) for n in leading},
        }
        if general:
            subject = f"{total:,} boxes ({percent(share)} of all)"
            most = f" The commonest are {listed([f'{quoted(names[n])} ({count[n]:,})' for n in leading])}."
        else:
            contrast = (
                "" if np.isnan(other_share) else f", against {percent(float(other_share))} in other classes"
            )
            subject, most = (
                f"{total:,} {listed([*map(quoted, classes)])} boxes ({percent(share)}{contrast})",
                "",
            )
        return _Culprits(self.alarms.by_confidence(chosen & blamed[label]), classes, subject, most, evidence)

    def _misnamed_object(self) -> Ints:
        """Per false alarm: the object of another class that it fits, or NONE."""
        rows = self.alarms.rows
        paired, fits = (
            self.errors.confusion.mistaken_object[rows],
            self.errors.type[rows] == ErrorType.WRONG_CLASS,
        )
        return np.where((paired == NONE) & fits, self.errors.target[rows], paired)

    def _of_type(self, error: ErrorType) -> Bools:
        """Less those that are really a neighbour of another class, misnamed."""
        rows = self.alarms.rows
        chosen: Bools = (self.errors.type[rows] == error) & (
            self.errors.confusion.mistaken_object[rows] == NONE
        )
        return chosen

    def _costly(self, count: Ints) -> Bools:
        overall = self.evaluation.verdicts.overall
        return count >= _LEAST_SHARE_OF_ERRORS * (overall.fp + overall.fn)

    def _cut_first(self, rows: Ints) -> str:
        """Where a better cut would remove most of these boxes, that is the cheapest cure."""
        if self.better_cut is None:
            return ""
        below = float(np.mean(self.evaluation.dataset.predictions.confidence[rows] < self.better_cut))
        return (
            f"A cut of {self.better_cut:.2f} removes {percent(below)} of these boxes. " if below > 0.5 else ""
        )

    def _box_advice(self, rows: Ints, objects: Ints) -> str:
        dataset = self.evaluation.dataset
        areas = (
            dataset.predictions.xywh[rows, 2:].prod(axis=1),
            dataset.objects.xywh[objects, 2:].prod(axis=1),
        )
        growth = float(np.nanmedian(ratio(*areas)))
        if 2 / 3 < growth < 1.5:
            return "Train at a larger image size or weight the box loss more, and check that the labels are tight."
        return (
            f"They are typically {decimal(growth, 1)} times the label's area: check that training and validation "
            "labels are drawn by the same rule."
        )
