"""Runs independent pieces of work side by side, on threads or a Dask cluster, and reports their progress."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

if TYPE_CHECKING:
    pass

Task = TypeVar("Task")
Result = TypeVar("Result")

Progress = Callable[[str, int, int], None]
"""Told a step's name, the units done and the units in all."""

CONNECT_SECONDS = 10
PATIENCE_SECONDS = 60
"""How long a cluster may be without workers, as while they start or restart."""


def no_progress(step: str, done: int, total: int) -> None:
    """The library prints nothing unless a caller passes its own `Progress`."""


def available_cores() -> int:
    # A container or a scheduler may allow fewer cores than the machine has.
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class Workers:
    threads: int | None = None
    cluster: str | None = None
    progress: Progress = no_progress

    def map(self, work: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
        """Results in the tasks' order, from local threads. Few tasks are held at a time."""
        with closing(_Threads(self.threads or available_cores())) as executor:
            yield from _in_order(executor, work, tasks)

    def both(self, first: Callable[[], Task], second: Callable[[], Result]) -> tuple[Task, Result]:
        """Two independent steps, side by side if there is a thread for each."""
        if (self.threads or available_cores()) == 1:
            return first(), second()
        with ThreadPoolExecutor(1) as pool:
            other = pool.submit(second)
            return first(), other.result()

    def spread(self, work: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
        """Like `map`, but on the cluster if there is one. The work and the tasks must pickle."""
        if not self.cluster:
            yield from self.map(work, tasks)
            return
        with closing(_Cluster(self.cluster)) as executor:
            yield from _in_order(executor, work, tasks)

    def batch_size(self, items: int) -> int:
        """Items to a task of `spread`: enough to hide a task's cost, few enough to keep all workers busy."""
        most, fewest_tasks = (64, 64) if self.cluster else (16, 8 * (self.threads or available_cores()))
        return max(1, min(most, items // fewest_tasks))


class _Executor(Protocol):
    lanes: int
    """How many tasks can run at once."""

    def submit(self, work: Callable[[Task], Result], task: Task) -> Callable[[], Result]:
        """Starts the work, and returns a function that waits for its result."""


def _in_order(executor: _Executor, work: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
    pending: deque[Callable[[], Result]] = deque()
    for task in tasks:
        pending.append(executor.submit(work, task))
        if len(pending) > 2 * executor.lanes:
            yield pending.popleft()()
    while pending:
        yield pending.popleft()()


class _Threads:
    def __init__(self, threads: int) -> None:
        self.lanes = threads
        self._pool = ThreadPoolExecutor(threads)

    def submit(self, work: Callable[[Task], Result], task: Task) -> Callable[[], Result]:
        return self._pool.submit(work, task).result

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)


class _Cluster:
    def __init__(self, address: str) -> None:
        from distributed import Client

        self._client: Any = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        self.lanes = sum(self._client.nthreads().values())

    def submit(self, work: Callable[[Task], Result], task: Task) -> Callable[[], Result]:
        return self._client.submit(work, task, pure=False).result

    def close(self) -> None:
        self._client.close()
