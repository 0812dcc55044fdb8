"""Turns text into coloured tags.

A text is lettered once, large, and scaled to each picture. A class name is lettered on the machine that
reports, so a cluster's workers need no fonts.
"""

import unicodedata
from dataclasses import dataclass, field
from functools import lru_cache
from threading import Lock

import cv2
import numpy as np
from PIL import Image, ImageDraw

from reporter.pictures.encode import Picture, resize
from reporter.pictures.fonts import FONT_SIZE, font_runs

Colour = tuple[int, int, int]
"""Blue, green and red."""

_LONGEST_TEXT = 32
_HEIGHT, _BASELINE, _MARGIN = (round(FONT_SIZE * share) for share in (1.25, 0.95, 0.19))
_FREETYPE = Lock()  # a font must not be used by two threads at once


@dataclass(frozen=True)
class Lettering:
    text: str
    ink: Picture = field(compare=False)
    """From 0 on the paper to 255 in a letter."""


@lru_cache(maxsize=2048)
def letter(text: str) -> Lettering | None:
    """None where no font has the text's letters. ASCII always has a font."""
    text = _one_short_line(text)
    with _FREETYPE:
        runs = font_runs(text)
        if runs is None:
            return None
        widths = [round(font.getlength(run)) for run, font in runs]
        # Marks above and below, as in Thai and Hindi, may need more than the usual height.
        extents = np.array([font.getbbox(run, anchor="ls") for run, font in runs], int)
        above = max(_BASELINE, 2 - extents[:, 1].min())
        below = max(_HEIGHT - _BASELINE, 2 + extents[:, 3].max())
        paper = Image.new("L", (sum(widths) + 2 * _MARGIN, above + below))
        for (run, font), left in zip(runs, np.cumsum([_MARGIN, *widths]), strict=False):
            ImageDraw.Draw(paper).text((left, above), run, 255, font, "ls")
    return Lettering(text, cv2.dilate(np.asarray(paper), np.ones((3, 3), np.uint8)))


@lru_cache(maxsize=2048)
def tag(words: Lettering | str, height: int, ink: Colour, paper: Colour) -> Picture:
    """Shared between callers, so not to be drawn on. Plain text must be ASCII."""
    lettering = letter(words) if isinstance(words, str) else words
    assert lettering is not None
    rows, columns = lettering.ink.shape
    cover = resize(lettering.ink, 2 * max(1, round(columns * height / rows / 2)), height)
    shades = np.linspace(paper, ink, 256).round().astype(np.uint8)
    return shades[cover]


def _one_short_line(text: str) -> str:
    visible = "".join(
        letter
        for letter in unicodedata.normalize("NFC", " ".join(text.split()))
        if unicodedata.category(letter) not in ("Cc", "Cf") or letter in "\u200c\u200d"  # joiners shape words
    )
    return visible if len(visible) <= _LONGEST_TEXT else f"{visible[:19]}...{visible[-10:]}"
