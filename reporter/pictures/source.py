"""Runs a function on a data set's pictures, from a folder or a video. All pixels are read through it."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice, tee
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from reporter.arrays import Floats
from reporter.data.dataset import Images
from reporter.errors import InputError
from reporter.pictures.decode import Frame, Photo
from reporter.pictures.encode import Picture
from reporter.pictures.library_threads import one_opencv_thread
from reporter.pictures.video import read_frames
from reporter.workers import Workers

Payload = TypeVar("Payload")
Result = TypeVar("Result")
Source = Photo | Frame


class _File(NamedTuple, Generic[Payload]):
    image: int
    name: str
    reducible: bool
    payload: Payload


def map_pictures(
    images: Images,
    tasks: Iterable[tuple[int, Payload]],
    work: Callable[[Picture, Payload], Result],
    workers: Workers,
    step: str,
    *,
    longest_side: int | None = None,
    grey: bool = False,
    total: int | None = None,
) -> Iterator[tuple[int, Result | None]]:
    """`map_sources` for work on one picture of each image, which it may draw on.

    With `longest_side` a picture may come reduced, though not below that.
    """
    return map_sources(images, tasks, partial(_on_picture, work, longest_side, grey), workers, step, total)


def map_sources(
    images: Images,
    tasks: Iterable[tuple[int, Payload]],
    work: Callable[[Source, Payload], Result | None],
    workers: Workers,
    step: str,
    total: int | None = None,
) -> Iterator[tuple[int, Result | None]]:
    """Yields each task's image and `work(source, payload)`, which is None for a missing or broken picture.

    Tasks come by ascending image. `work` must be a module-level function, and payloads must pickle, to
    reach a cluster. Given their `total`, tasks are made only as they are needed.
    """
    if total is None:
        tasks = list(tasks)
        total = len(tasks)
    results: Iterable[tuple[int, Result | None]]
    if images.root is None or not total:
        results = ((image, None) for image, _ in tasks)
    elif images.root.is_file():
        results = _map_frames(images, images.root, tasks, work, workers)
    else:
        # Boxes in pixels of an unknown size can be placed only on the picture at full size.
        reducible = ~np.isnan(images.extents[:, 0])
        files = (_File(image, images.names[image], reducible[image], payload) for image, payload in tasks)
        results = _map_files(images.root.absolute(), files, total, work, workers)
    with one_opencv_thread:  # BLAS keeps its threads, for a caller that runs a model on the results
        for done, result in enumerate(results, 1):
            workers.progress(step, done, total)
            yield result


def onto_picture(coordinates: Floats, extent: Floats, picture: Picture) -> Floats:
    """Points, corners or xywh in the pixels of `picture`, given its image's row of `Images.extents`."""
    width, height = extent
    if not (width > 0 and height > 0):
        return coordinates
    factors = (picture.shape[1] / width, picture.shape[0] / height)
    scaled: Floats = coordinates * (factors * (coordinates.shape[-1] // 2))
    return scaled


def _on_picture(
    work: Callable[[Picture, Payload], Result],
    longest_side: int | None,
    grey: bool,
    source: Source,
    payload: Payload,
) -> Result | None:
    picture = source.picture(longest_side, grey)
    return None if picture is None else work(picture, payload)


def _map_files(
    root: Path,
    files: Iterator[_File[Payload]],
    total: int,
    work: Callable[[Source, Payload], Result | None],
    workers: Workers,
) -> Iterator[tuple[int, Result | None]]:
    size = workers.batch_size(total)
    batches = iter(lambda: list(islice(files, size)), [])
    # The root travels as text, since a Windows path does not unpickle on Linux.
    for results in workers.spread(partial(_work_on_files, work, str(root)), batches):
        for image, name, result in results:
            if result is None and workers.cluster:
                _refuse_if_readable_here(root / name, workers.cluster)
            yield image, result


def _work_on_files(
    work: Callable[[Source, Payload], Result | None], root: str, files: list[_File[Payload]]
) -> list[tuple[int, str, Result | None]]:
    return [
        (image, name, work(Photo(Path(root, name), reducible), payload))
        for image, name, reducible, payload in files
    ]


def _refuse_if_readable_here(path: Path, cluster: str) -> None:
    if Photo(path).picture(longest_side=1, grey=True) is not None:
        raise InputError(
            f"A worker of the cluster at {cluster} cannot read {path}, which this machine can. "
            "Mount the images at that same path on every worker, or leave `cluster` unset."
        )


def _map_frames(
    images: Images,
    video: Path,
    tasks: Iterable[tuple[int, Payload]],
    work: Callable[[Source, Payload], Result | None],
    workers: Workers,
) -> Iterator[tuple[int, Result | None]]:
    """On local threads even with a cluster: sending a decoded frame costs more than the work on it."""

    def work_on(task: tuple[tuple[int, Payload], Picture | None]) -> tuple[int, Result | None]:
        (image, payload), frame = task
        return image, work(Frame(frame), payload)

    numbers = np.arange(1, len(images) + 1) if images.frame is None else images.frame
    tasks, wanted = tee(tasks)
    frames = read_frames(video, (int(numbers[image]) for image, _ in wanted))
    return workers.map(work_on, zip(tasks, frames, strict=True))
