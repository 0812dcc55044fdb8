"""Keeps OpenCV's and BLAS's own threads idle while ours work: they would only wait for the cores."""

from contextlib import ExitStack
from threading import Lock

import cv2
from threadpoolctl import threadpool_limits


class _OneThreadEach:
    """The settings are the whole process's, so the last job to leave gives the caller's back."""

    def __init__(self) -> None:
        self._lock, self._jobs, self._restoring = Lock(), 0, ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._jobs:
                self._restoring.enter_context(threadpool_limits(1, "blas"))
                self._restoring.callback(cv2.setNumThreads, cv2.getNumThreads())
                cv2.setNumThreads(1)
            self._jobs += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._jobs -= 1
            if not self._jobs:
                self._restoring.close()


one_thread_each = _OneThreadEach()
