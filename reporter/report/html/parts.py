"""Data that a page reads only when it needs it: from within itself if there was room, else from beside it.

templates/js/parts.js is the reader.
"""

import base64
import hashlib
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from jinja2.utils import htmlsafe_json_dumps
from numpy.typing import NDArray

from reporter.report.html.environment import compact_json

MOST_BYTES = 11_500_000
"""Of a page. It stays well under the promised 12 MB, whatever line ends or a host adds to it."""

_PLACE = "<!-- parts -->"
_TAG = '<script type="application/json" id="part-{}">{}</script>\n'
_WIDTHS = (np.int8, np.int16, np.int32)


@dataclass(frozen=True)
class PageFiles:
    html: str
    stamp: str
    """Tells this page's files from those of another run."""
    beside: Mapping[str, str]
    """The JSON of each part that did not fit."""

    def write(self, path: Path, more_parts: Mapping[str, str]) -> None:
        """Under file:// a page may load scripts but no data, so each part is a script."""
        path.write_text(self.html, encoding="utf-8", newline="\n")
        for name, text in {**self.beside, **more_parts}.items():
            script = side_folder(path) / f"{name}.js"
            script.parent.mkdir(exist_ok=True)
            script.write_text(f'page.receive("{self.stamp}","{name}",{text});\n', "utf-8", newline="\n")


def side_folder(page: Path) -> Path:
    return page.with_name(f"{page.stem}_files")


def as_part(value: Any) -> str:
    return str(htmlsafe_json_dumps(value, compact_json))


def packed(columns: Mapping[str, NDArray[Any]]) -> dict[str, Any]:
    """Columns of whole numbers, deflated. The text has no '/', so nothing in it can be taken for a path."""
    narrow = {name: column.astype(_narrowest(column)) for name, column in columns.items()}
    # Such numbers repeat only in runs, and seeking other repeats would take as long again.
    deflater = zlib.compressobj(strategy=zlib.Z_RLE)
    deflated = deflater.compress(b"".join(column.tobytes() for column in narrow.values())) + deflater.flush()
    return {
        "layout": [[name, column.itemsize, len(column)] for name, column in narrow.items()],
        "bytes": base64.urlsafe_b64encode(deflated).decode(),
    }


def with_parts(html: str, parts: Mapping[str, str]) -> PageFiles:
    """Fills the page's spare room with the parts, the earlier first."""
    digest = hashlib.sha256(html.encode())
    room = MOST_BYTES - len(html.encode()) - 100  # the stamp takes some
    inside, beside = [], {}
    for name, text in parts.items():
        tag = _TAG.format(name, text)
        encoded = tag.encode()
        digest.update(encoded)
        if len(encoded) <= room:
            inside.append(tag)
            room -= len(encoded)
        else:
            beside[name] = text
    stamp = digest.hexdigest()[:16]
    inside.append(_TAG.format("stamp", f'"{stamp}"'))
    return PageFiles(html.replace(_PLACE, "".join(inside), 1), stamp, beside)


def _narrowest(column: NDArray[Any]) -> np.dtype[Any]:
    reach = max(int(column.max(initial=0)), -int(column.min(initial=0)))
    return np.dtype(next(each for each in _WIDTHS if reach <= np.iinfo(each).max)).newbyteorder("<")
