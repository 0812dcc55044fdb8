"""Sure boxes disagree with the labels' class, in a way that no likeness of two classes explains."""

from collections.abc import Iterator

import numpy as np

from reporter.arrays import Bools, occurrences
from reporter.explain.error_patterns.sureness import are_sure
from reporter.explain.error_patterns.swaps import Swaps
from reporter.explain.finding import Candidate, quoted
from reporter.explain.findings.evidence import Evidence
from reporter.explain.findings.naming import commonest_first
from reporter.measure.counts import Status
from reporter.numerals import counted, percent, some_of

_FEWEST_ON_A_PAGE, _WHOLE_PAGE, _MOSTLY_SURE, _MOST_ELSEWHERE, _CHANCE = 4, 0.7, 0.6, 0.1, 1e-4
_MANY_PAGES = 3
_NEARLY_AS_SURE = 0.7  # 75% of correct boxes are sure
_FEWEST_SCATTERED, _LEAST_SCATTERED_SHARE, _MOST_PER_PAIR = 15, 0.03, 1.5
_ADVICE = (
    "Look at the pictures, and correct the labels (review/suspect_labels.csv) before changing the model."
)


def find(run: Evidence) -> Iterator[Candidate]:
    swaps = run.open_swaps()
    swaps = swaps[swaps.missed]
    sure = are_sure(run.evaluation, swaps.prediction)
    if _are_scattered(run, swaps, sure):
        text = (
            f"{counted(len(swaps.missed_objects), 'object')} get a {run.shape} of another class, "
            f"{percent(sure.mean())} of them as confidently as the correct ones, and with no pattern: few "
            "pairs of classes occur twice."
        )
        yield _candidate(run, swaps, [], "Some labels seem to have the wrong class", text)
    elif len(swaps := swaps[_on_whole_pages(run, swaps, sure)]):
        yield _pages(run, swaps)


def _are_scattered(run: Evidence, swaps: Swaps, sure: Bools) -> bool:
    """A model mixes up the classes that look alike, again and again. A slip of the hand picks any."""
    if len(swaps) < max(_FEWEST_SCATTERED, _LEAST_SCATTERED_SHARE * int(run.evaluation.outcomes.overall.tp)):
        return False
    return bool(sure.mean() >= _MOSTLY_SURE) and len(swaps) <= _MOST_PER_PAIR * len(swaps.pairs()[0])


def _on_whole_pages(run: Evidence, swaps: Swaps, sure: Bools) -> Bools:
    """Where nearly all the seen objects of a class in one image are swapped, and next to none elsewhere."""
    if not len(swaps):
        return sure
    outcomes, classes = run.evaluation.outcomes, np.int64(len(run.dataset.classes))
    found = run.dataset.objects.take(outcomes.objects == Status.TP)
    keys, first, page, count = np.unique(
        swaps.image * classes + swaps.true, return_index=True, return_inverse=True, return_counts=True
    )
    seen, true = count + occurrences(keys, found.image * classes + found.label), keys % classes
    is_page = (count >= _FEWEST_ON_A_PAGE) & (count >= _WHOLE_PAGE * seen)
    on_pages, elsewhere = (np.bincount(true, count * each, classes)[true] for each in (is_page, ~is_page))
    told_apart = outcomes.by_class.tp[true] + outcomes.by_class.tp[swaps.predicted[first]]
    rate = (elsewhere + 1) / (elsewhere + 1 + told_apart)
    is_exception = (rate <= _MOST_ELSEWHERE) & (rate**count < _CHANCE) & (on_pages < told_apart / 4)
    # One page may hold an odd sort of object, so its boxes must be sure.
    is_repeated = occurrences(true, true[is_page]) >= _MANY_PAGES
    is_sure = np.bincount(page, sure) >= _NEARLY_AS_SURE * count
    chosen: Bools = (is_page & is_exception & (is_repeated | is_sure))[page]
    return chosen


def _pages(run: Evidence, swaps: Swaps) -> Candidate:
    dataset, parts = run.dataset, []
    for image in commonest_first(swaps.image).tolist():
        here = swaps[swaps.image == image]
        true = commonest_first(here.true)[0]
        predicted = commonest_first(here.predicted[here.true == true])[0]
        objects = here[(here.true == true) & (here.predicted == predicted)].missed_objects
        renaming = " as ".join(quoted(dataset.classes[label]) for label in (true, predicted))
        parts.append(f"{len(objects):,} {renaming} in {dataset.images.names[image]}")
    text = (
        f"On {counted(swaps.images, 'image')}, the model gives another class to nearly all objects of a "
        f"class that it gets right elsewhere: {some_of(parts)}."
    )
    names = run.names(commonest_first(np.append(swaps.true, swaps.predicted)))
    title = f"Labels seem to have the wrong class on {counted(swaps.images, 'image')}"
    return _candidate(run, swaps, names, title, text)


def _candidate(run: Evidence, swaps: Swaps, names: list[str], title: str, text: str) -> Candidate:
    evidence = {"problem": "wrong_class", "objects": len(swaps.missed_objects), "images": swaps.images}
    edit = run.remedies.rename_labels(swaps.prediction, swaps.object)
    return Candidate(
        "labels", names, title, text, _ADVICE, evidence, edit, swaps.missed_objects, swaps.prediction
    )
