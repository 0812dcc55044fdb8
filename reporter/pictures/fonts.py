"""Finds installed fonts that have the letters of a text."""

import os
import re
from functools import cache, lru_cache
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path

from PIL import ImageFont, features

FONT_SIZE = 64

Font = ImageFont.FreeTypeFont

FONT_FOLDERS = (
    "/usr/share/fonts",
    "/usr/local/share/fonts",
    "~/.local/share/fonts",
    "~/.fonts",
    "$CONDA_PREFIX/fonts",
    "/System/Library/Fonts",
    "/Library/Fonts",
    "~/Library/Fonts",
    "$WINDIR/Fonts",
    "$LOCALAPPDATA/Microsoft/Windows/Fonts",
)
_PREFERRED = re.compile("sanscjk|wqy|msyh|hiragino sans|malgun|nirmala|leelaw|arial unicode", re.IGNORECASE)
_UNSUITED = re.compile("italic|oblique|light|thin|lastresort|blank", re.IGNORECASE)
# Hebrew to Sinhala, Tibetan, Myanmar and Khmer: unshaped, their letters come out apart or in the wrong order.
_NEEDS_SHAPING = re.compile("[\u0590-\u0dff\u0f00-\u109f\u1780-\u17ff\ufb1d-\ufdff\ufe70-\ufefc]")


def font_runs(text: str) -> list[tuple[str, Font]] | None:
    """The text in as few pieces as the fonts allow, each with its font. None if it cannot be drawn."""
    if text.isascii():
        return [(text, _loaded(None))]
    if _NEEDS_SHAPING.search(text) and not features.check_feature("raqm"):
        return None
    if whole := _first_with(text):
        return [(text, _loaded(whole))]
    runs = [("".join(letters), path) for path, letters in groupby(text, _first_with)]
    return [(run, _loaded(path)) for run, path in runs] if all(path for _, path in runs) else None


def _first_with(text: str) -> Path | None:
    needed = set(map(ord, text))
    return next((path for path in _font_files(FONT_FOLDERS) if needed <= _letters_of(path)), None)


@cache
def _font_files(folders: tuple[str, ...]) -> list[Path]:
    """Likeliest first. Matplotlib's DejaVu Sans is there even on a server without fonts."""
    installed = [
        path
        for folder in folders
        for path in Path(os.path.expandvars(os.path.expanduser(folder))).rglob("*.[oOtT][tT][fFcC]")  # noqa: PTH111
        if not _UNSUITED.search(path.name)
    ]
    installed.sort(key=lambda path: (not _PREFERRED.search(path.name), "Sans" not in path.name, path))
    installed.sort(key=lambda path: "bold" in path.name.lower())
    matplotlib = find_spec("matplotlib")
    if matplotlib and matplotlib.origin:
        installed.insert(0, Path(matplotlib.origin).parent / "mpl-data/fonts/ttf/DejaVuSans.ttf")
    return installed


@cache
def _letters_of(path: Path) -> frozenset[int]:
    from fontTools.ttLib import TTFont

    try:
        _loaded(path)
        with TTFont(path, fontNumber=0, lazy=True) as font:
            return frozenset(font.getBestCmap())
    except Exception:  # a damaged font, or one of fixed-size bitmaps
        return frozenset()


@lru_cache(maxsize=16)
def _loaded(path: Path | None) -> Font:
    font = ImageFont.truetype(path, FONT_SIZE) if path else ImageFont.load_default(FONT_SIZE)
    assert isinstance(font, Font)
    return font
