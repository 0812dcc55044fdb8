"""Data that a page reads only when it needs it: from within itself if there was room, else from beside it.

templates/js/parts.js is the reader.
"""

import base64
import hashlib
import operator
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from jinja2.utils import htmlsafe_json_dumps
from numpy.typing import NDArray

from reporter.report.html.environment import compact_json
from reporter.workers import Workers

MOST_BYTES = 11_500_000
"""Of a page. It stays well under the promised 12 MB, whatever line ends or a host adds to it."""

_PLACE = "<!-- parts -->"
_TAG = '<script type="application/json" id="part-{}">{}</script>\n'
_CALL, _STAMP_LENGTH = 'page.receive("', 16
_WIDTHS = (np.int8, np.int16, np.int32)

Parts = Mapping[str, Callable[[], str]]
"""By name, what makes each one's JSON. Those of a large run would take much memory all at once."""


@dataclass(frozen=True)
class PageFiles:
    bare: str
    """The page without its parts."""
    parts: Parts
    """The earlier are the likelier to fit in the page."""
    workers: Workers

    @property
    def html(self) -> str:
        """The page alone, with the parts that fit."""
        return self._filled(lambda _name, _text: None)[0]

    def write(self, path: Path, more_parts: Mapping[str, str]) -> None:
        """Under file:// a page may load scripts but no data, so each part beside it is a script."""
        scripts = []

        def put_beside(name: str, text: str) -> None:
            scripts.append(script := side_folder(path) / f"{name}.js")
            script.parent.mkdir(exist_ok=True)
            script.write_text(f'{_CALL}{" " * _STAMP_LENGTH}","{name}",{text});\n', "utf-8", newline="\n")

        html, stamp = self._filled(put_beside)
        path.write_text(html, encoding="utf-8", newline="\n")
        for name, text in more_parts.items():
            put_beside(name, text)
        for script in scripts:  # the stamp is known only after the last part
            with script.open("r+b") as file:
                file.write(f"{_CALL}{stamp}".encode())

    def _filled(self, put_beside: Callable[[str, str], None]) -> tuple[str, str]:
        """The page, and the stamp that tells its files from those of another run."""
        bare = self.bare.encode()
        digest, inside = hashlib.sha256(bare), []
        room = MOST_BYTES - len(bare) - 100  # the stamp takes some
        for name, text in zip(self.parts, self.workers.map(operator.call, self.parts.values()), strict=True):
            tag = _TAG.format(name, text)
            encoded = tag.encode()
            digest.update(encoded)
            if len(encoded) <= room:
                inside.append(tag)
                room -= len(encoded)
            else:
                put_beside(name, text)
        stamp = digest.hexdigest()[:_STAMP_LENGTH]
        inside.append(_TAG.format("stamp", f'"{stamp}"'))
        return self.bare.replace(_PLACE, "".join(inside), 1), stamp


def side_folder(page: Path) -> Path:
    return page.with_name(f"{page.stem}_files")


def as_part(value: Any) -> str:
    return str(htmlsafe_json_dumps(value, compact_json))


def packed(columns: Mapping[str, NDArray[Any]]) -> dict[str, Any]:
    """Columns of whole numbers, deflated. The text has no '/', so nothing in it can be taken for a path."""
    # Such numbers repeat only in runs, and seeking other repeats would take as long again.
    deflater, deflated, layout = zlib.compressobj(strategy=zlib.Z_RLE), bytearray(), []
    for name, column in columns.items():
        narrow = np.ascontiguousarray(column, _narrowest(column))
        deflated += deflater.compress(narrow.data)
        layout.append([name, narrow.itemsize, len(narrow)])
    deflated += deflater.flush()
    return {"layout": layout, "bytes": base64.urlsafe_b64encode(deflated).decode()}


def _narrowest(column: NDArray[Any]) -> np.dtype[Any]:
    reach = max(int(column.max(initial=0)), -int(column.min(initial=0)))
    return np.dtype(next(each for each in _WIDTHS if reach <= np.iinfo(each).max)).newbyteorder("<")
