"""Changes rows of one image's text file, and leaves every other byte."""

import codecs
import re
from collections.abc import Callable, Sequence

from reporter.arrays import NONE
from reporter.mend.changes import Change, Job
from reporter.read.rows import plain_rows

Row = list[bytes]


def rows_of(content: bytes, job: Job) -> list[Row]:
    """One for each line."""
    return [line.split() for line in plain_rows(content, job.labels.source).split(b"\n")]


def with_rows(
    content: bytes, changes: Sequence[Change], job: Job, changed: Callable[[Row, Change], Row], blank: Row
) -> bytes:
    """A new label is the `blank` row, changed."""
    body = content.removeprefix(codecs.BOM_UTF8)
    lines, rows = body.splitlines(keepends=True), rows_of(body, job)
    ending = found[0] if (found := re.search(rb"\r\n|\r|\n", body)) else b"\n"
    values, added = [[value_of(field) for field in row if field != b"difficult"] for row in rows], []
    for change in changes:
        if change.row == NONE:
            added.append(b" ".join(changed(blank, change)))
            continue
        own = job.place_of(change.row)[1] - 1
        # Where a repeated row counted once, its repeats change with it.
        repeats = [number for number, row in enumerate(values) if row == values[own]]
        for number in repeats if job.labels.drops_repeats else [own]:
            line_end = lines[number][len(lines[number].rstrip(b"\r\n")) :]
            lines[number] = b" ".join(changed(rows[own], change)) + line_end
    if added and lines and not lines[-1].endswith((b"\r", b"\n")):
        lines += [ending + row for row in added]
    else:
        lines += [row + ending for row in added]
    return content[: len(content) - len(body)] + b"".join(lines)


def value_of(field: bytes) -> float | bytes:
    try:
        return float(field)
    except ValueError:
        return field
