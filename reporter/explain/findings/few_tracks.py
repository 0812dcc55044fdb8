"""A handful of tracked objects cause much of all misses."""

from collections.abc import Iterator

import numpy as np

from reporter.explain.causes.few_groups import excess_share, few_with_most_errors
from reporter.explain.finding import Candidate, quoted
from reporter.explain.findings.evidence import Evidence
from reporter.explain.timeline import Track, labelled_tracks
from reporter.numerals import counted, listed, percent

_LARGEST_SHARE, _MOST_NAMED = 0.34, 4
_LEAST_SHARE = 0.3  # of all misses, also those that other findings have taken
_ADVICE = (
    "Look at what sets these objects apart, and at whether they are labelled while hidden. Each is one piece "
    "of evidence however long it stays, so judge the model on more sequences."
)


def find(run: Evidence) -> Iterator[Candidate]:
    if run.frame_order is None or not run.frame_order.is_video:
        return
    tracks = labelled_tracks(run.evaluation, run.frame_order)
    is_open_miss = run.missed & run.open_objects
    misses = [each.objects[is_open_miss[each.objects]] for each in tracks]
    errors = np.array([len(rows) for rows in misses], int)
    frames = np.array([len(each.objects) for each in tracks], int)
    worst = few_with_most_errors(errors, frames, _LARGEST_SHARE)
    if not len(worst) or errors[worst].sum() < _LEAST_SHARE * run.missed.sum():
        return
    chosen, objects = [tracks[n] for n in worst], np.concatenate([misses[n] for n in worst])
    several_sequences = len(run.frame_order.names) > 1

    def described(track: Track) -> str:
        where = f" of {quoted(track.sequence)}" * several_sequences
        return f"track {track.id}{where} in {track.found:,} of {counted(len(track.objects), 'frame')}"

    subject = f"{counted(len(worst), 'track')} {'causes' if len(worst) == 1 else 'cause'}"
    title = f"{subject} {percent(len(objects) / run.missed.sum())} of the misses"
    text = (
        f"Of {len(tracks):,}, {subject} {len(objects):,} of {counted(run.missed.sum(), 'miss', 'misses')}. "
        f"The model finds {listed([described(each) for each in chosen[:_MOST_NAMED]])}."
    )
    listing = [
        {"sequence": each.sequence, "id": each.id, "frames": len(each.objects), "found": each.found}
        for each in chosen
    ]
    edit = run.remedies.find(objects, excess_share(errors, frames, worst))
    # The tracks take turns, so that the first examples show each.
    turn = np.concatenate([np.abs(np.arange(errors[n]) - errors[n] // 2) for n in worst])
    objects = objects[np.argsort(turn, kind="stable")]
    evidence = {"condition": "tracks", "tracks": listing}
    yield Candidate("temporal", [], title, text, _ADVICE, evidence, edit, objects)
