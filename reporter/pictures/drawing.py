"""Draws on pictures while they are open for other work, which spares them a decode of their own."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from reporter.data.dataset import Images
from reporter.pictures.encode import Picture
from reporter.pictures.source import Payload, Result, Source, map_sources
from reporter.workers import Workers


@dataclass(frozen=True)
class Drawing:
    """`draw` and the payloads are `map_pictures`'s."""

    draw: Callable[[Picture, Any], bytes]
    payload_of: Callable[[int], Any]
    """None for an image that is not drawn."""
    keep: Callable[[int, bytes], None]


def map_and_draw(
    images: Images,
    tasks: Iterable[tuple[int, Payload]],
    work: Callable[[Source, Payload], Result | None],
    drawing: Drawing | None,
    workers: Workers,
    step: str,
    total: int,
) -> Iterator[tuple[int, Result | None]]:
    """As `map_sources`. `work` sees the same pixels whether or not anything is drawn."""
    if drawing is None:
        yield from map_sources(images, tasks, work, workers, step, total)
        return
    pairs = ((image, (payload, drawing.payload_of(image))) for image, payload in tasks)
    both = partial(_work_and_draw, work, drawing.draw)
    for image, results in map_sources(images, pairs, both, workers, step, total):
        result, content = results or (None, None)
        if content:
            drawing.keep(image, content)
        yield image, result


def _work_and_draw(
    work: Callable[[Source, Payload], Result | None],
    draw: Callable[[Picture, Any], bytes],
    source: Source,
    payloads: tuple[Payload, Any],
) -> tuple[Result, bytes | None] | None:
    payload, drawn = payloads
    if (result := work(source, payload)) is None:
        return None
    if drawn is None or (whole := source.picture()) is None:
        return result, None
    return result, draw(whole, drawn)
