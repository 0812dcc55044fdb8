"""Reopens an output folder. Every later release must read format 1."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

from reporter.arrays import NONE, Floats, Ints
from reporter.comparison.run import Run
from reporter.config.settings import MatchingSettings, Settings
from reporter.data.dataset import Coverage, Dataset, Images, Objects, Predictions
from reporter.errors import InputError
from reporter.explain.conditions.condition import Condition
from reporter.explain.subsets import Subset
from reporter.geometry.registry import geometry_named
from reporter.geometry.shapes import Shapes
from reporter.store.description import DESCRIPTION, SHAPE_PREFIX, Description, read_description
from reporter.store.image_root import find_image_root
from reporter.store.manifest import finished_files
from reporter.store.stored_doubts import stored_doubts

_FINDINGS = "tables/findings.parquet"
_XYWH = ("x1", "y1", "width", "height")


def open_run(folder: Path, origin: str) -> Run:
    """`origin` names the run in messages."""
    files = finished_files(folder)
    if "summary.json" not in files:
        raise InputError(f"{origin} holds a comparison, not a run. Name one that `reporter run` wrote.")

    reading = partial(_reading, folder, origin)
    with reading("summary.json") as path:
        summary = json.loads(path.read_bytes())
        name, counts = str(summary["name"]), summary["counts"]
    with reading(DESCRIPTION):
        about = read_description(folder)
        matching = MatchingSettings.model_validate(about.matching)
        root = find_image_root(about, folder)
        definitions = Settings(subsets=about.subsets).subsets
    with reading("tables/images.parquet") as path:
        table = _open(path).read()
        images = _images(table, root)
        conditions = _conditions(table, about, per_image=True)
        subset_images = {name: _column(table, f"subset.{name}") for name in definitions}
    with reading("tables/objects.parquet") as path:
        file = _open(path, "image", "class")
        table = file.read()
        objects = _objects(table, _shapes(file, _xywh(table), about), images, about)
        conditions |= _conditions(table, about, per_image=False)
        subsets = [
            Subset(name, definition, subset_images[name], _column(table, f"subset.{name}"))
            for name, definition in definitions.items()
        ]
        _require(objects.counted.sum() == counts["objects"])
    with reading("tables/predictions.parquet") as path:
        predictions = _predictions(_open(path, "image", "class"), images, about)
        _require(len(predictions) == counts["predictions"])
    coverage = None
    if "tables/coverage.parquet" in files:
        with reading("tables/coverage.parquet") as path:
            coverage = Coverage(*_keys(_open(path, "image", "class").read(), images, about))
    dataset = Dataset(images, about.classes, objects, predictions, coverage, about.notes, about.warnings)
    with reading("summary.json"):
        dataset = replace(dataset, doubts=stored_doubts(summary, dataset))
    pa.default_memory_pool().release_unused()  # else Arrow keeps the memory of the tables that were read
    in_stored_order = [conditions[each.key] for each in about.conditions]
    return Run(name, dataset, matching, in_stored_order, summary, about.pictures, subsets)


def open_charges(folder: Path, dataset: Dataset) -> tuple[Ints, Ints]:
    """Per object and per prediction: the index of its finding, or NONE. Release 0.1.0 stored none."""
    charges = np.full(len(dataset.objects), NONE), np.full(len(dataset.predictions), NONE)
    if _FINDINGS in finished_files(folder):
        with _reading(folder, str(folder), _FINDINGS) as path:
            table = _open(path).read()
            for finding, column in zip(charges, ("object", "prediction"), strict=True):
                charged = table.filter(table[column].is_valid())
                finding[charged[column].to_numpy()] = charged["finding"].to_numpy()
    return charges


@contextmanager
def _reading(folder: Path, origin: str, name: str) -> Iterator[Path]:
    try:
        yield folder / name
    except InputError as error:
        raise InputError(f"{origin}: {error}") from None
    # Not every error of Arrow's: the others tell of too little memory, or of a thread that it was refused.
    except (OSError, ValueError, LookupError, TypeError, pa.ArrowNotImplementedError) as error:
        cause = "is damaged" if (folder / name).is_file() else "is missing"
        raise InputError(f"{origin}: {name} {cause}. Write that report again.") from error


def _open(path: Path, *named: str) -> pq.ParquetFile:
    return pq.ParquetFile(pa.OSFile(str(path)), read_dictionary=named, page_checksum_verification=True)


def _require(holds: Any) -> None:
    if not holds:
        raise ValueError("the table does not fit the rest of the folder")


def _column(table: pa.Table, name: str) -> NDArray[Any]:
    return np.array(table[name].to_numpy())


def _images(table: pa.Table, root: Path | None) -> Images:
    present = table.column_names
    metadata = [name for name in present if name.startswith("metadata.")]
    return Images(
        names=table["image"].to_pylist(),
        size=np.column_stack([_column(table, "width"), _column(table, "height")]),
        fractional=_column(table, "fractional"),
        root=root,
        sequence=table["sequence"].to_pylist() if "sequence" in present else None,
        frame=_column(table, "frame") if "frame" in present else None,
        metadata={name.removeprefix("metadata."): table[name].to_pylist() for name in metadata},
        duplicate_group=_column(table, "duplicate_group") if "duplicate_group" in present else None,
    )


def _conditions(table: pa.Table, about: Description, *, per_image: bool) -> dict[str, Condition]:
    return {
        each.key: Condition(values=_column(table, f"condition.{each.key}"), **asdict(each))
        for each in about.conditions
        if each.per_image == per_image
    }


def _indices(column: pa.ChunkedArray, names: Sequence[str]) -> Ints:
    """Each cell's position in `names`. Only each chunk's dictionary is looked up, not every cell."""
    known = pa.array(names, pa.string())
    chunks = [pc.index_in(chunk.dictionary, known).take(chunk.indices) for chunk in column.chunks]
    found = pa.chunked_array(chunks, pa.int32())
    _require(not found.null_count)
    return np.array(found.to_numpy())


def _keys(table: pa.Table, images: Images, about: Description) -> tuple[Ints, Ints]:
    return _indices(table["image"], images.names), _indices(table["class"], about.classes)


def _xywh(table: pa.Table) -> Floats:
    return np.column_stack([table[name].to_numpy() for name in _XYWH])


def _shapes(file: pq.ParquetFile, xywh: Floats, about: Description) -> Shapes:
    stored = file.read([name for name in file.schema_arrow.names if name.startswith(SHAPE_PREFIX)])
    own_names = [name.removeprefix(SHAPE_PREFIX) for name in stored.column_names]
    return geometry_named(about.geometry).from_arrow(xywh, stored.rename_columns(own_names))


def _objects(table: pa.Table, shapes: Shapes, images: Images, about: Description) -> Objects:
    return Objects(
        *_keys(table, images, about),
        shapes,
        area=_column(table, "area"),
        crowd=_column(table, "crowd"),
        difficult=_column(table, "difficult"),
        track=_column(table, "track") if "track" in table.column_names else None,
    ).grouped_by_image()


def _predictions(file: pq.ParquetFile, images: Images, about: Description) -> Predictions:
    """A group of rows at a time, straight into place: there may be many millions."""
    count = file.metadata.num_rows
    image, label = np.empty((2, count), np.int32)
    xywh, confidence = np.empty((count, 4)), np.ones(count)
    rows = slice(0, 0)
    for group in range(file.num_row_groups):
        table = file.read_row_group(group, ["image", "class", *_XYWH, "confidence"])
        rows = slice(rows.stop, rows.stop + len(table))
        image[rows], label[rows] = _keys(table, images, about)
        xywh[rows] = _xywh(table)
        if about.has_confidence:
            confidence[rows] = table["confidence"].to_numpy()
    _require(((confidence >= 0) & (confidence <= 1)).all() and np.isfinite(xywh).all())
    shapes = _shapes(file, xywh, about)
    return Predictions(image, label, shapes, confidence, about.has_confidence).grouped_by_image()
