"""A handful of images hold much of all errors."""

from collections.abc import Iterator

import numpy as np

from reporter.explain.causes.few_groups import excess_share, few_with_most_errors, stand_out
from reporter.explain.finding import Candidate, quoted
from reporter.explain.findings.evidence import Evidence
from reporter.numerals import counted, percent, some_of

_LARGEST_SHARE, _MOST_NAMED = 0.08, 3
_LEAST_SHARE = 0.3  # of all errors, also those that other findings have taken
_ADVICE = (
    "Look at these images first. If their labels are wrong, mend them; if they do not belong, leave them "
    "out; otherwise add training images like them."
)


def find(run: Evidence) -> Iterator[Candidate]:
    dataset, by_image = run.dataset, run.evaluation.outcomes.by_image
    missed, wrong = run.open_misses(), run.open_alarms()
    miss_image, alarm_image = dataset.objects.image[missed], dataset.predictions.image[wrong]
    errors = np.bincount(np.concatenate([miss_image, alarm_image]), minlength=len(dataset.images))
    exposure = np.maximum(by_image.objects, 1)
    worst = few_with_most_errors(errors, exposure, _LARGEST_SHARE)
    held, names = int(errors[worst].sum()), [dataset.images.names[image] for image in worst]
    all_errors = by_image.fn + by_image.fp
    share = held / max(1, all_errors.sum())
    # Many clean images without objects would make any busy image look bad.
    if share < _LEAST_SHARE or not stand_out(all_errors, by_image.objects, worst):
        return
    shown = some_of([quoted(name.rpartition("/")[2]) for name in names], _MOST_NAMED)
    subject = f"{counted(len(worst), 'image')} {'holds' if len(worst) == 1 else 'hold'}"
    text = (
        f"Of {len(dataset.images):,}, {subject} {percent(share)} of the errors and "
        f"{percent(by_image.objects[worst].sum() / by_image.objects.sum())} of the objects: {shown}."
    )
    excess = excess_share(errors, exposure, worst)
    missed, wrong = missed[np.isin(miss_image, worst)], wrong[np.isin(alarm_image, worst)]
    edit = run.remedies.find(missed, excess) + run.remedies.remove(wrong, excess)
    evidence = {"condition": "images", "values": names, "images": len(worst), "share_of_errors": float(share)}
    title = f"{subject} {percent(share)} of the errors"
    yield Candidate("source", [], title, text, _ADVICE, evidence, edit, missed, wrong)
