"""Times one Python call in a fresh process, imports aside, and prints one line of JSON.

python -m benchmarks.time_call evaluate gt.json pred.json
python -m benchmarks.time_call compare gt.json pred.json other_pred.json

The peak memory includes that of any process which the call starts.
"""

import json
import resource
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from reporter import compare, diagnose, evaluate

JOBS = {
    "evaluate": lambda truth, predictions: evaluate(truth, predictions).summary,
    "diagnose": lambda truth, predictions: diagnose(truth, predictions).summary,
    "compare": lambda truth, old, new: compare(diagnose(truth, old), diagnose(truth, new)).summary,
}
_LOOKING_SECONDS = 0.01


@contextmanager
def peaks_kb() -> Iterator[list[int]]:
    """Fills a list whose maximum is the block's peak memory, with the children of this thread.

    It adds up the processes' peaks so far, so it misses only what they gain in a child's last 10 ms.
    `getrusage` cannot do this: it starts a child's peak from its parent's, and does not say when it was.
    """
    children = Path(f"/proc/self/task/{threading.get_native_id()}/children")
    peaks, done = [], threading.Event()

    def look() -> None:
        while not done.wait(_LOOKING_SECONDS):
            if of_children := sum(map(_peak_kb, children.read_text().split())):
                peaks.append(of_children + _peak_kb("self"))

    children.read_text()  # where the system lacks it, fail here and not in the thread
    watcher = threading.Thread(target=look, daemon=True)
    watcher.start()
    yield peaks
    done.set()
    watcher.join()
    peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)


def _peak_kb(process: str) -> int:
    """0 once it has ended."""
    with suppress(OSError, IndexError):
        return int(Path(f"/proc/{process}/status").read_text().split("VmHWM:")[1].split()[0])
    return 0


if __name__ == "__main__":
    job, *paths = sys.argv[1:]
    with peaks_kb() as peaks:
        start = time.perf_counter()
        summary = JOBS[job](*paths)
        seconds = time.perf_counter() - start
    stats = [] if job == "compare" else list(summary["coco"].values())
    print(json.dumps({"seconds": seconds, "peak_mb": max(peaks) // 1024, "stats": stats}))
