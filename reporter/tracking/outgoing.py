"""Makes a folder's files fit to leave this machine: no absolute path, and no metadata that is no slice.

It works on the finished files, so that a folder of any release is treated alike.
"""

import html
import json
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from reporter.arrays import NONE
from reporter.errors import InputError
from reporter.explain.conditions.condition import bin_of
from reporter.prefixes import shared_prefix
from reporter.store.description import DESCRIPTION, SHAPE_PREFIX
from reporter.store.summary import as_json
from reporter.tracking.contents import Contents
from reporter.tracking.local_paths import PathShortener, is_absolute

_IMAGES = "tables/images.parquet"
_TOP_FOLDERS = {"home", "users", "root", "mnt", "media", "volumes", "tmp", "var", "content", "workspace"}
_HTML_PIECE = re.compile(
    r'(?P<opening><script type="application/json"[^>]*>)(?P<data>[^<]*)'
    r"|<(?P<code>script|style)\b.*?</(?P=code)>|(?P<tag><[^>]*>)|(?P<words>[^<]+)",
    re.DOTALL,
)
_PART_WITH_NAMES = re.compile(r' id="part-[^"]*">(\{"names":[^<]*)')
_ATTRIBUTE_VALUE = re.compile(r'(?<==")(?!data:)[^"]+(?=")')
_JSON_STRING = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"')


@dataclass(frozen=True)
class Outgoing:
    contents: Contents
    """With short paths in its summaries and settings. Its folder is still the original."""
    shortener: PathShortener
    slices: dict[str, list[str]]
    """The values of each condition whose slices are named."""
    steps: dict[str, list[float]]
    """Where the ranges of each other condition meet."""
    scratch: Path

    def file(self, name: str) -> Path:
        """What to upload in place of the folder's file of that name."""
        source, target = self.contents.folder / name, self.scratch / name
        if source.suffix == ".jpg":
            return source
        if target.exists():
            return target
        target.parent.mkdir(parents=True, exist_ok=True)
        if source.suffix == ".parquet":
            return self._table(source, target)
        text = source.read_bytes().decode(errors="surrogateescape")
        target.write_bytes(self._rewritten(name, text).encode(errors="surrogateescape"))
        return target

    def _rewritten(self, name: str, text: str) -> str:
        if name == "config.yaml":
            settings = _short_settings(yaml.safe_load(text), self.shortener)
            return yaml.safe_dump(settings, sort_keys=False, allow_unicode=True)
        if name == DESCRIPTION:
            about = json.loads(text)
            root = about.get("image_root") and self.shortener.path(about["image_root"])
            text = as_json(about | {"image_root": about.get("relative_image_root") or root})
        if name.endswith(".json"):
            return self._json(text)
        if name.endswith(".html"):
            return _HTML_PIECE.sub(self._html_piece, text)
        if name == "review/hard_examples.txt":
            return "".join(f"{self.shortener.image(line)}\n" for line in text.splitlines())
        return self.shortener.text(text)

    def _json(self, text: str) -> str:
        def shortened(found: re.Match[str]) -> str:
            value = json.loads(found[0])
            short = self.shortener.text(value)
            return found[0] if short == value else json.dumps(short).replace("<", "\\u003c")

        return _JSON_STRING.sub(shortened, text)

    def _html_piece(self, found: re.Match[str]) -> str:
        if found["opening"]:
            return found["opening"] + self._json(found["data"])
        if found["tag"]:
            return _ATTRIBUTE_VALUE.sub(lambda value: self._html_text(value[0]), found[0])
        return self._html_text(found[0]) if found["words"] else found[0]

    def _html_text(self, escaped: str) -> str:
        text = html.unescape(escaped)
        short = self.shortener.text(text)
        return escaped if short == text else html.escape(short)

    def _table(self, source: Path, target: Path) -> Path:
        """The tables of boxes are large, and hold no text but the names of images and classes."""
        if source != self.contents.folder / _IMAGES and not self.shortener.image_folder:
            return source
        import pyarrow as pa
        import pyarrow.parquet as pq

        from reporter.store.tables import write_parquet

        def cleaned(table: pa.Table) -> pa.Table:
            columns = {name: self._column(name, table[name]) for name in table.column_names}
            return pa.table({name: column for name, column in columns.items() if column is not None})

        with pa.OSFile(str(source)) as opened:
            file = pq.ParquetFile(opened)
            groups = map(file.read_row_group, range(file.num_row_groups))
            write_parquet(target, map(cleaned, groups if file.num_row_groups else [file.read()]))
        return target

    def _column(self, name: str, column: Any) -> Any:
        import pyarrow as pa

        if name.startswith("metadata.") and name not in self.slices:
            return None
        if name.startswith("condition.metadata.") and (steps := self.steps.get(name.partition(".")[2])):
            # An exact number may be personal, as a place is. A comparison needs only its range.
            index = bin_of(column.to_numpy(), steps)
            return pa.array(np.array([-np.inf, *steps])[index], mask=index == NONE)
        if column.type != pa.string() or name.startswith(SHAPE_PREFIX):
            return column
        # Each distinct text is shortened once. A metadata value that is no slice becomes null.
        encoded = column.combine_chunks().dictionary_encode()
        kept = self.slices.get(name)
        values = [
            self.shortener.text(value) if kept is None or value in kept else None
            for value in encoded.dictionary.to_pylist()
        ]
        return pa.array(values, pa.string()).take(encoded.indices)


def outgoing(contents: Contents, scratch: Path) -> Outgoing:
    described = contents.folder / DESCRIPTION
    try:
        about = dict(json.loads(described.read_bytes())) if contents.has(DESCRIPTION) else {}
        conditions = about.get("conditions", [])
        slices = {each["key"]: each["names"] for each in conditions if not each["steps"]}
        steps = {each["key"]: each["steps"] for each in conditions}
        root = about.get("image_root")
        names = [] if root else _image_names(contents)
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise InputError(f"{contents.folder} is damaged: {error}. Write the report again.") from None
    config = contents.config
    named = [root, config.get("output"), config.get("baseline"), *config.get("data", {}).values()]
    for summary in (contents.summary, contents.comparison):  # a metadata value may be a path
        named += [name for rows in summary.get("slices", {}).values() for name in rows]
    shortener = PathShortener(
        known=[path for path in named if isinstance(path, str)],
        keep=[*contents.summary.get("classes", ()), *contents.comparison.get("classes", ())],
        image_root=root,
        image_folder=_machines_folder(names),
    )
    short = replace(
        contents,
        config=_short_settings(config, shortener),
        summary=_each_text(contents.summary, shortener.text),
        comparison=_each_text(contents.comparison, shortener.text),
    )
    return Outgoing(short, shortener, slices, steps, scratch)


def short_tags(tags: dict[str, str]) -> dict[str, str]:
    return dict(_short_settings(tags, PathShortener()))


def _short_settings(tree: Any, shortener: PathShortener) -> Any:
    """A setting is often one whole path, whatever spaces it holds."""
    return _each_text(tree, lambda text: shortener.text(shortener.path(text)))


def _image_names(contents: Contents) -> list[str]:
    if not contents.summary:  # a comparison has no tables
        page = (contents.folder / contents.page).read_text("utf-8")
        shown = [html.unescape(name) for name in re.findall(r' data-image="([^"]*)"', page)]
        return shown + [name for part in _PART_WITH_NAMES.findall(page) for name in json.loads(part)["names"]]
    if not contents.has(_IMAGES):
        return []
    import pyarrow as pa
    import pyarrow.parquet as pq

    with pa.OSFile(str(contents.folder / _IMAGES)) as file:
        return list(pq.ParquetFile(file).read(["image"])["image"].to_pylist())


def _machines_folder(names: list[str]) -> str:
    """Labels may name their images by absolute paths, of which the readers drop only the first '/'."""
    shared = re.sub(r"[^/\\]*$", "", shared_prefix(names))
    folders = re.findall(r"[^/\\]+", shared)
    starts_at_top = len(folders) > 1 and folders[0].lower() in _TOP_FOLDERS
    return shared if folders and (is_absolute(shared) or starts_at_top or len(folders) > 2) else ""


def _each_text(tree: Any, change: Callable[[str], str]) -> Any:
    if isinstance(tree, dict):
        return {_each_text(key, change): _each_text(value, change) for key, value in tree.items()}
    if isinstance(tree, list):
        return [_each_text(value, change) for value in tree]
    return change(tree) if isinstance(tree, str) else tree
