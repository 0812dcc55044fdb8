"""Has a second process decode the end of a long COCO result list, while this one reads all before it.

Decoding JSON holds Python's lock, so a thread would not help. The process is a fresh interpreter and no
fork, so it is safe beside threads and in notebooks. It only saves time: whatever it fails to deliver is
read here after all, which is also how a fault in that part gets its message.
"""

import os
import pickle
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec

from reporter.config.settings import MatchingSettings
from reporter.read import limits
from reporter.read.files import is_file, read_start
from reporter.read.formats import coco_records
from reporter.workers import Workers, available_cores

_START_UP_BYTES = 10_000_000
"""As much is read here while the process starts."""
_LABEL_COST = 1.5
"""Of a byte of labels, in bytes of results. They are passed over twice."""
_FEWEST_BYTES = 4_000_000
"""Of the process's part. Less would not repay starting it."""
_INTERPRETER = re.compile(r"python[\d.]*[tw]?(\.exe)?", re.IGNORECASE)


@dataclass(frozen=True)
class Ahead:
    end: int
    """The byte after the last record that is left to this process."""
    process: "subprocess.Popen[bytes]"

    @cached_property
    def columns(self) -> dict[str, Any] | None:
        """Waits for the attributes of its `coco_records.Columns`. None if it failed."""
        assert self.process.stdout
        with suppress(Exception):  # any can come of what is no whole pickle, such as a wrapper's greeting
            return dict(pickle.load(self.process.stdout))
        return None


@contextmanager
def reading_ahead(
    results: object, workers: Workers, matching: MatchingSettings, labels: object = None
) -> Iterator[Ahead | None]:
    """None unless `results` is the path of a long JSON list. `labels` are what is read here first."""
    with ExitStack() as stack:
        ahead = None
        has_spare_core = (workers.threads or available_cores()) > 1
        if _has_interpreter() and has_spare_core and matching.geometry == "box" and isinstance(results, Path):
            with suppress(OSError):
                ahead = _start(results, int(_LABEL_COST * _size(labels)), stack)
        yield ahead


def _has_interpreter() -> bool:
    """A frozen or embedding application is its own `sys.executable`, and must not be started again."""
    return bool(_INTERPRETER.fullmatch(Path(sys.executable or "").name)) and not hasattr(sys, "frozen")


def _start(path: Path, bytes_before: int, stack: ExitStack) -> Ahead | None:
    size = _size(path)
    share = min(size, (size + bytes_before - _START_UP_BYTES) // 2)
    if share < _FEWEST_BYTES or size > limits.JSON_BYTES or not read_start(path).startswith(b"["):
        return None
    with path.open("rb") as file:
        offset = file.seek(size - share)
        boundary = coco_records.NEXT_RECORD.search(file.read(coco_records.PIECE))
    if boundary is None:
        return None
    process = subprocess.Popen(
        # Without `site`, which is slow to load, and without the script's folder on its path.
        [sys.executable, "-S", "-P", coco_records.__file__, path, str(offset + boundary.end())],
        env=os.environ | {"PYTHONPATH": str(Path(msgspec.__file__).parents[1])},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    stack.enter_context(process)
    stack.callback(process.kill)
    return Ahead(offset + boundary.start() + 1, process)


def _size(given: object) -> int:
    return given.stat().st_size if isinstance(given, Path) and is_file(given) else 0
