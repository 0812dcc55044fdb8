"""Keeps OpenCV's and BLAS's own threads idle while ours work: they would only wait for the cores."""

from collections.abc import Callable
from contextlib import ExitStack
from threading import Lock

import cv2
from threadpoolctl import threadpool_limits


class _SharedLimit:
    """A limit is the whole process's, so the last job to leave gives the caller's setting back."""

    def __init__(self, apply: Callable[[ExitStack], None]) -> None:
        self._apply, self._lock, self._jobs, self._restoring = apply, Lock(), 0, ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._jobs:
                self._apply(self._restoring)
            self._jobs += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._jobs -= 1
            if not self._jobs:
                self._restoring.close()


def _limit_opencv(restoring: ExitStack) -> None:
    restoring.callback(cv2.setNumThreads, cv2.getNumThreads())
    cv2.setNumThreads(1)


def _limit_blas(restoring: ExitStack) -> None:
    restoring.enter_context(threadpool_limits(1, "blas"))


one_opencv_thread, one_blas_thread = _SharedLimit(_limit_opencv), _SharedLimit(_limit_blas)
