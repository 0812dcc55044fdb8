"""Draws boxes or outlines, labels and a legend on a picture."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple, cast

import cv2
import numpy as np

from reporter.arrays import Floats, Ints, count_up
from reporter.geometry.shapes import Outline
from reporter.pictures.disagreement import tint_disagreement
from reporter.pictures.encode import Picture, shrink
from reporter.pictures.lettering import Colour, Lettering, tag
from reporter.pictures.placing import Placer
from reporter.pictures.source import onto_picture


class Mark(IntEnum):
    """Earlier kinds are labelled first, and drawn on top."""

    FN = 0
    FP = 1
    TP = 2
    IGNORED = 3


@dataclass(frozen=True)
class Marks:
    """One picture's boxes, by ascending `Mark` and then by their priority for a label."""

    extent: Floats
    """The image's row of `Images.extents`, which the corners and outlines are measured in."""
    kind: Ints
    corners: Floats
    confidence: Floats
    """NaN for none."""
    names: Sequence[Lettering]
    outlines: Sequence[Outline] | None = None
    """Drawn in place of the boxes, which then only place the labels."""
    pairs: Sequence[Sequence[Outline]] = ()
    """A prediction's outline and its label's. Where they disagree is tinted."""

    def onto(self, picture: Picture) -> "Marks":
        """In the pixels of `picture`."""
        extent = self.extent

        def moved(outlines: Sequence[Outline]) -> list[Outline]:
            return [
                [replace(stroke, points=onto_picture(stroke.points, extent, picture)) for stroke in outline]
                for outline in outlines
            ]

        corners = onto_picture(self.corners, extent, picture)
        outlines = self.outlines and moved(self.outlines)
        return replace(self, corners=corners, outlines=outlines, pairs=list(map(moved, self.pairs)))


class _Style(NamedTuple):
    colour: Colour
    contrast: Colour
    """For the text on a label, and the rim that keeps a line visible on a background like its own."""
    meaning: str


_BLACK, _WHITE = (0, 0, 0), (255, 255, 255)
_STYLES = {
    Mark.TP: _Style((0, 255, 0), _BLACK, "TP (found)"),
    Mark.FP: _Style((255, 0, 0), _WHITE, "FP (false alarm)"),
    Mark.FN: _Style((0, 0, 255), _WHITE, "FN (missed)"),
    Mark.IGNORED: _Style((160, 160, 160), _BLACK, "ignored"),
}
_USUAL_SIDE = 560  # of a square picture on which lines are 2 pixels thick and labels 16 high
_CROWDED = 36  # boxes
_MOST_LABELS = 1000
_MOST_SAMPLES = 10_000  # along an outline, which may reach far outside the picture


def draw_overlay(picture: Picture, marks: Marks) -> None:
    """Draws on the picture itself, which keeps its size."""
    marks = marks.onto(picture)
    height, width = picture.shape[:2]
    scale = math.sqrt(width * height) / _USUAL_SIDE
    box_scale = _box_scale(scale, marks.corners)
    line, label_height = 2 * max(1, round(box_scale)), _text_height(box_scale)
    boxes = _outer_edges(marks.corners, line, width, height)
    starts = np.searchsorted(marks.kind, range(len(Mark) + 1)).tolist()
    by_kind = {kind: boxes[starts[kind] : starts[kind + 1]] for kind in Mark}

    placer = Placer(width, height, label_height)
    legend = _legend({kind: len(by_kind[kind]) for kind in _STYLES}, _text_height(scale), width)
    left, top = _clearest_corner(boxes, legend, width, height)
    placer.occupy(left, top, left + legend.shape[1], top + legend.shape[0])
    for predicted, labelled in marks.pairs:
        tint_disagreement(picture, predicted, labelled, _STYLES[Mark.FP].colour, _STYLES[Mark.FN].colour)
    if marks.outlines is None:
        _draw_boxes(picture, by_kind, line)
    else:
        _draw_outlines(picture, marks.kind, marks.outlines, line)
    _paste(picture, legend, left, top)
    _draw_labels(picture, marks, boxes, label_height, placer)


def _text_height(scale: float) -> int:
    return 2 * max(6, round(8 * scale))


def _box_scale(scale: float, corners: Floats) -> float:
    """Finer in a crowd and around small objects, which lines to the picture's own scale would bury."""
    scale *= min(1, math.sqrt(_CROWDED / max(1, len(corners))))
    if scale < 1.5 or not len(corners):
        return scale
    usual_side = float(np.median((corners[:, 2:] - corners[:, :2]).mean(axis=1)))
    return min(scale, max(1, scale / 4, usual_side / 20))


def _outer_edges(corners: Floats, line: int, width: int, height: int) -> Ints:
    """Kept inside the picture. Even, since JPEG stores one colour for every two by two pixels."""
    last = (max(width - line, 0), max(height - line, 0)) * 2
    edges = (corners - (line - 2) / 2).clip(0, last).astype(np.int32) & ~1
    edges[:, 2:] += line
    return edges


def _draw_boxes(picture: Picture, by_kind: dict[Mark, Ints], line: int) -> None:
    """As lines one pixel wide, which draw faster than thick lines and keep square corners."""
    rim = max(1, line // 3)
    thin_lines = {
        kind: (_dashed if kind == Mark.FN else _solid)(boxes, line, rim)
        for kind, boxes in reversed(by_kind.items())
        if len(boxes)
    }
    # All rims go first, so that none hides the colour of another box.
    for kind, each in thin_lines.items():
        _stroke(picture, each[:rim], _STYLES[kind].contrast)
    for kind, each in thin_lines.items():
        _stroke(picture, each[rim:], _STYLES[kind].colour)


def _draw_outlines(picture: Picture, kinds: Ints, outlines: Sequence[Outline], line: int) -> None:
    paths: list[tuple[_Style, list[Ints]]] = []
    for kind, outline in zip(kinds.tolist(), outlines, strict=True):
        for stroke in outline:
            points = np.vstack([stroke.points, stroke.points[:1]]) if stroke.closed else stroke.points
            pieces = _dashes_along(points, line) if kind == Mark.FN else [points]
            paths.append((_STYLES[kind], [piece.round().astype(np.int32) for piece in pieces]))
    for style, whole_pixels in reversed(paths):
        cv2.polylines(picture, whole_pixels, False, style.contrast, line + 2 * max(1, line // 3))
    for style, whole_pixels in reversed(paths):
        cv2.polylines(picture, whole_pixels, False, style.colour, line)


def _dashes_along(points: Floats, line: int) -> list[Floats]:
    """The path is resampled every line's width. Of each seven samples, four make a dash."""
    distance = np.append([0], np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum())
    steps = np.linspace(0, distance[-1], min(round(distance[-1] / line) + 2, _MOST_SAMPLES))
    samples = np.column_stack([np.interp(steps, distance, coordinate) for coordinate in points.T])
    return [samples[start : start + 4] for start in range(0, len(samples), 7)]


def _stroke(picture: Picture, thin_lines: Picture, colour: Colour) -> None:
    paths = cast("Sequence[Picture]", thin_lines.reshape(-1, *thin_lines.shape[2:]))
    cv2.polylines(picture, paths, False, colour)


def _solid(boxes: Ints, line: int, rim: int) -> Picture:
    """Shape (thin lines from the outside in, boxes, points, 2)."""
    return boxes[:, ((0, 1), (2, 1), (2, 3), (0, 3), (0, 1))] + _insets(line, rim)


@lru_cache
def _insets(line: int, rim: int) -> Ints:
    inward = np.array([(1, 1), (-1, 1), (-1, -1), (1, -1), (1, 1)])
    return np.asarray(np.arange(-rim, line)[:, None, None, None] * inward - (inward < 0), np.int32)


def _dashed(boxes: Ints, line: int, rim: int) -> Picture:
    """Shape (thin lines from the outside in, dashes, 2, 2). A side starts and ends on a dash."""
    dash, gap = 4 * line, 2 * line
    # A row per side, in the order top, left, bottom, right: where it starts and ends, and where it lies.
    start, end, position = boxes[:, (0, 2, 1, 1, 3, 0, 0, 2, 3, 1, 3, 2)].reshape(-1, 3).T
    span = end - start + gap
    counts = np.maximum(2, (span + dash // 2) // (dash + gap))
    # A row per dash: its two ends along its side, on even pixels.
    side = np.repeat(np.arange(len(counts)), counts)
    periods = count_up(counts)[:, None] + (0, 1)
    along = (start[side, None] + periods * (span / counts)[side, None] + 1) // 2 * 2 - (0, gap + 1)
    along = along.clip(start[side, None], end[side, None] - 1)
    # Each thin line lies one pixel further inside the box.
    depth = np.arange(-rim, line)[:, None]
    is_bottom_or_right, is_vertical = side & 2, (side & 1)[:, None]
    across = (position[side] + np.where(is_bottom_or_right, -1 - depth, depth))[..., None]
    dashes = np.empty((rim + line, len(side), 2, 2), np.int32)
    dashes[..., 0] = np.where(is_vertical, across, along)
    dashes[..., 1] = np.where(is_vertical, along, across)
    return dashes


def _draw_labels(picture: Picture, marks: Marks, boxes: Ints, height: int, placer: Placer) -> None:
    places = boxes.tolist()
    for box in places:
        if (box[2] - box[0]) * (box[3] - box[1]) < (3 * height) ** 2:
            placer.keep_visible(box)
    rows = zip(
        places[:_MOST_LABELS], marks.kind.tolist(), marks.names, marks.confidence.tolist(), strict=False
    )
    for box, kind, name, confidence in rows:
        is_ignored_in_crowd = kind == Mark.IGNORED and not math.isnan(confidence) and len(places) > _CROWDED
        if placer.full or is_ignored_in_crowd:
            return
        colour, contrast, _ = _STYLES[kind]
        words = [name] if math.isnan(confidence) else [name, f"{confidence:.2f}"]
        tags = [tag(word, height, contrast, colour) for word in words]
        if spot := placer.place(box, sum(each.shape[1] for each in tags), insist=kind <= Mark.FP):
            left, top = spot
            for each in tags:
                _paste(picture, each, left, top)
                left += each.shape[1]


def _paste(picture: Picture, piece: Picture, left: int, top: int) -> None:
    area = picture[top : top + piece.shape[0], left : left + piece.shape[1]]
    area[:] = piece[: area.shape[0], : area.shape[1]]


def _legend(counts: dict[Mark, int], height: int, most_width: int) -> Picture:
    """Each colour's meaning and count; only the initials on a narrow picture."""
    shown = [kind for kind, count in counts.items() if count or kind != Mark.IGNORED]
    brief = most_width < 34 * height
    entries = [_legend_entry(kind, counts[kind], height, brief) for kind in shown]
    return shrink(np.hstack(entries), most_width)


@lru_cache(maxsize=256)
def _legend_entry(kind: Mark, count: int, height: int, brief: bool) -> Picture:
    meaning = _STYLES[kind].meaning
    text = tag(f"{meaning.split()[0] if brief else meaning}: {count:,}", height, _BLACK, _WHITE)
    unit = 2 * max(1, round(height / 16))
    swatch = np.full((height, 13 * unit, 3), 255, np.uint8)
    top = (height // 2 - unit) & ~1
    swatch[top : top + 2 * unit, 3 * unit :] = _STYLES[kind].colour
    if kind == Mark.FN:
        swatch[:, 7 * unit : 9 * unit] = _WHITE
    entry = np.hstack([swatch, text])
    return cv2.copyMakeBorder(entry, unit, unit, 0, unit, cv2.BORDER_CONSTANT, value=_WHITE)


def _clearest_corner(boxes: Ints, legend: Picture, width: int, height: int) -> tuple[int, int]:
    """Where the legend would hide least of the boxes, each counted by the share of it that is hidden."""
    rows, columns = legend.shape[:2]
    right, bottom = (width - columns) & ~1, max(0, height - rows) & ~1
    spots = np.array([(0, bottom), (right, bottom), (0, 0), (right, 0)])[:, None]
    # The width and height that the legend shares with each box, in each corner.
    sides = np.minimum(boxes[:, 2:], np.add(spots, (columns, rows))) - np.maximum(boxes[:, :2], spots)
    hidden = (np.maximum(sides, 0) / (boxes[:, 2:] - boxes[:, :2])).prod(axis=2).sum(axis=1)
    left, top = spots[hidden.argmin(), 0].tolist()
    return left, top
