"""Keeps OpenCV's own threads idle while ours work on a picture each: they would only wait for the cores."""

from threading import Lock

import cv2


class _OneThread:
    """The setting is the whole process's, so the last job to leave gives the caller's back."""

    def __init__(self) -> None:
        self._lock, self._jobs, self._callers_threads = Lock(), 0, 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._jobs:
                self._callers_threads = cv2.getNumThreads()
                cv2.setNumThreads(1)
            self._jobs += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._jobs -= 1
            if not self._jobs:
                cv2.setNumThreads(self._callers_threads)


one_opencv_thread = _OneThread()
