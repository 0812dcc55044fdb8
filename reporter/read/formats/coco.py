"""COCO JSON: annotation files (LVIS too), result lists, and whole data sets with scores."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import msgspec
import numpy as np
from numpy.typing import NDArray

from reporter.arrays import NONE, Floats, Ints
from reporter.data.dataset import Coverage
from reporter.doubts import Doubt
from reporter.errors import InputError, examples
from reporter.numerals import counted
from reporter.read import limits
from reporter.read.ahead import Ahead, reading_ahead
from reporter.read.annotations import Annotations, ClassList, ImageList, Key, Role
from reporter.read.files import check_size, is_file, opening, read_bytes, refuse_rows
from reporter.read.formats.coco_records import INTEGERS, Annotation, Box, Columns, Record, Result
from reporter.read.image_names import clean
from reporter.read.joining.improper_boxes import are_few
from reporter.read.json_text import decode, decode_list, file_pieces, raw_pieces
from reporter.read.layout import are_fractions
from reporter.read.regions import with_regions
from reporter.read.shapes.catalogue import READERS, offered
from reporter.read.shapes.number_lists import PACKED_FLOAT
from reporter.read.shapes.oriented import FIVE_NUMBER_BBOX
from reporter.read.source import Source

# MessagePack spells a box as a tag and four floats.
_PACKED_BOX = np.dtype([("tag", "u1"), ("numbers", PACKED_FLOAT, 4)])
_LONG_RECORD = 60_000


class _Image(msgspec.Struct, gc=False):
    id: Key
    file_name: str | None = None
    coco_url: str | None = None
    width: float | None = None
    height: float | None = None
    neg_category_ids: list[int] | None = None
    not_exhaustive_category_ids: list[int] | None = None


class _Category(msgspec.Struct):
    id: Key
    name: Key | None = None
    supercategory: Any = None
    keypoints: Any = None
    skeleton: Any = None
    ignored_region: bool = False
    """No key of COCO's. `reporter fix` keeps regions such as KITTI's DontCare by it."""


class _File(msgspec.Struct):
    images: list[_Image]
    annotations: msgspec.Raw = msgspec.Raw(b"[]")
    categories: list[_Category] | None = None


class _Columns(Columns):
    """With the shapes of any geometry, and as arrays."""

    def __init__(self, source: Source, start: bytes) -> None:
        """`start` is the text of the first records."""
        super().__init__(start)
        self._source = source
        self._later: dict[str, NDArray[Any]] = {}
        self._geometries = offered(lambda reader: reader.in_coco(start))
        # Records without a `bbox`, such as COCO's own mask results, are read by their shapes' envelopes.
        has_upright_boxes = b'"bbox"' in start and not FIVE_NUMBER_BBOX.search(start, 0, 4096)
        is_cut_short = len(start) > _LONG_RECORD and start.count(b'"image_id"') < 2  # its `bbox` may follow
        stand_ins = () if has_upright_boxes or is_cut_short else self._geometries
        names = (source.matching.geometry, *stand_ins)
        self._reader = next((READERS[name] for name in names if name in READERS), None)
        self._shapes = None if self._reader is None else self._reader.coco(source)

    @property
    def reads_boxes(self) -> bool:
        return self._shapes is None

    def record(self, base: type[Record]) -> type[Record]:
        """With the keys that the geometry reads."""
        if self._shapes is None:
            return base
        fields = {"bbox": ("bbox", msgspec.Raw, msgspec.Raw())} | {f[0]: f for f in self._shapes.fields}
        return cast(type[Record], msgspec.defstruct(base.__name__, fields.values(), bases=(base,), gc=False))

    def add_shapes(self, records: Sequence[Box]) -> None:
        (self._shapes.add if self._shapes else super().add_shapes)(records)

    def add_later(self, later: dict[str, Any]) -> None:
        """`later` has the attributes of the `Columns` of all the records that follow. It is used up."""
        packed = later.pop("packed")
        self._later = {name: _in_place(name, packed[name]) for name in packed}
        for name, known, keys in (("image", self.images, "images"), ("label", self.classes, "classes")):
            own_number = np.array([known[key] for key in later[keys]], INTEGERS[name])
            self._later[name] = own_number.take(self._later[name])
        self.class_names |= later["class_names"]

    def annotations(self, path: Path, format: str, images: ImageList, classes: ClassList) -> Annotations:
        columns = self["image"], self["label"], self["bbox"]
        return Annotations(str(path), format, images, classes, *columns, geometries=self._geometries)

    def with_shapes(self, annotations: Annotations, categories: Sequence[_Category] = ()) -> Annotations:
        if self._reader is None or self._shapes is None:
            return _laid_out(annotations, self._source)
        annotations = self._shapes.onto(annotations, categories)
        if self._reader.name == self._source.matching.geometry:
            return annotations
        note = f"The {self._source.role.noun} hold {self._reader.noun}, read as the enclosing boxes."
        return replace(annotations, shapes=None).noting(note)

    def __getitem__(self, name: str) -> NDArray[Any]:
        parts = [_in_place(name, self.packed[name]), *([self._later[name]] if self._later else [])]
        return np.concatenate(parts, dtype=INTEGERS.get(name, "d"))


def _in_place(name: str, packed: bytearray) -> NDArray[Any]:
    if name in INTEGERS:
        return np.frombuffer(packed, INTEGERS[name])
    if name == "bbox":
        return np.frombuffer(packed, _PACKED_BOX)["numbers"]["value"]
    return np.frombuffer(packed, PACKED_FLOAT)["value"]


def read(source: Source) -> Annotations:
    if source.role is Role.PREDICTIONS:
        read_file = _read_data_set if source.start.startswith(b"{") else _read_results
        return _without_empty_boxes(read_file(source), source.role)
    if source.start.startswith(b"["):
        raise InputError(
            f"{source.path}: a list like this holds predictions at most; COCO ground truth has `images` and "
            "`annotations`. Are data.ground_truth and data.predictions swapped?"
        )
    return _without_empty_boxes(_read_data_set(source), source.role)


def _without_empty_boxes(annotations: Annotations, role: Role) -> Annotations:
    """One with an `area` of 0 only marks a background image. Any other may be an object that lost its box."""
    is_short = np.isnan(annotations.xywh[:, 3])
    if not is_short.any():
        return annotations
    is_empty = is_short & np.isnan(annotations.xywh[:, 0])
    is_lost = is_empty if annotations.area is None or is_empty.all() else is_empty & (annotations.area != 0)
    is_excused = is_empty if are_few(is_lost) else is_empty & ~is_lost
    refuse_rows(
        annotations.source,
        is_short & ~is_excused,
        lambda row: f"{annotations.where(row)}: its `bbox` is not four finite numbers",
        "Mend or remove these rows.",
    )
    text = (
        f"The {role.noun} hold {counted(int(is_empty.sum()), 'entry', 'entries')} with an empty `bbox`, "
        f"left out (first: {annotations.where(int(is_empty.argmax()))})."
    )
    return annotations.take(np.flatnonzero(~is_empty)).warning(text)


def _read_results(source: Source) -> Annotations:
    """A list of predictions, as pycocotools takes it and Ultralytics writes it."""
    path = source.path
    with opening(path):
        check_size(path, path.stat().st_size, limits.JSON_BYTES)
    table = _result_columns(source)
    keys = [key if isinstance(key, tuple) else (key, None) for key in table.images]
    # Where only some records name their file, as in two lists put together, all go by their ids.
    named = bool(keys) and all(name for _, name in keys)
    names = [clean(name if named else str(id)) for id, name in keys]
    images = ImageList(names, ids=[id for id, _ in keys], named=named)
    classes = _classes([_Category(key, table.class_names.get(key)) for key in table.classes])
    classes = replace(classes, numbering="index from 1" if named else "category id")
    format = "Ultralytics' JSON" if named else "a COCO result list"
    annotations = table.annotations(path, format, images, classes)
    annotations = replace(annotations, where=lambda row: f"{path.name}, entry {row + 1:,}")
    return _with_scores(table.with_shapes(annotations), table["score"])


def _result_columns(source: Source) -> _Columns:
    path, table = source.path, _Columns(source, source.start)
    with ExitStack() as stack:
        ahead = None
        if table.reads_boxes:
            ahead = source.ahead or stack.enter_context(reading_ahead(path, source.workers, source.matching))
        pieces = _pieces_before(ahead, path) if ahead else file_pieces(path)
        for records in decode_list(pieces, table.record(Result), path, "a COCO result list"):
            table.add_results(records)
        if ahead and ahead.columns:
            table.add_later(ahead.columns)
    return table


def _pieces_before(ahead: Ahead, path: Path) -> Iterator[bytes]:
    """The list without the records that the other process delivers."""
    yield from file_pieces(path, stop=ahead.end)
    yield from [b"]"] if ahead.columns else file_pieces(path, start=ahead.end)


def _read_data_set(source: Source) -> Annotations:
    """A file of `images`, `categories` and `annotations`."""
    path = source.path
    file = decode(read_bytes(path, limits.JSON_BYTES), _File, path, "COCO JSON")
    table = _Columns(source, next(raw_pieces(file.annotations), b""))
    for records in decode_list(
        raw_pieces(file.annotations), table.record(Annotation), path, "COCO `annotations`"
    ):
        table.add_annotations(records)
    images = _in_order(file.images, path)
    class_ids = list(table.classes)
    categories = _in_order(file.categories or [_Category(id) for id in class_ids], path)
    classes = replace(_classes(categories), declared=bool(file.categories), numbering="category id")
    annotations = table.annotations(path, "COCO JSON", _image_list(images, path), classes)
    annotations = replace(
        annotations,
        where=lambda row: f"{path.name}, annotation {row + 1:,}",
        image=_positions(list(table.images), images)[annotations.image],
        label=_positions(class_ids, categories)[annotations.label],
    )
    refuse_rows(
        annotations.source,
        annotations.label == NONE,
        lambda row: f"{annotations.where(row)}: `categories` has no id {class_ids[table['label'][row]]!r}",
        "Add these ids to `categories`, or remove the annotations.",
    )
    annotations = table.with_shapes(annotations, categories)
    if source.role is Role.PREDICTIONS:
        return _on_listed_images(_with_scores(annotations, table["score"]))
    annotations = replace(annotations, area=table["area"], crowd=table["crowd"])
    if ignored := int((table["ignore"] & ~np.asarray(annotations.crowd)).sum()):
        annotations = annotations.warning(
            f"`ignore` is set on {counted(ignored, 'label')}. It is not COCO's, so they count, as in "
            "pycocotools. Set `iscrowd` to 1 to have a region ignored."
        )
    annotations = _with_placeholder(_on_listed_images(annotations), categories)
    annotations = doubting_crowds(_with_coverage(annotations, images))
    return with_regions(annotations, np.array([category.ignored_region for category in categories], bool))


def _in_order(entries: list[Any], path: Path) -> list[Any]:
    """By ascending id, as in pycocotools. An entry given twice over counts once."""
    by_id = {str(entry.id): entry for entry in entries}  # the id 7 and the id "7" are one
    if len(by_id) < len(entries) and (clashes := [e.id for e in entries if e != by_id[str(e.id)]]):
        kind = "images" if isinstance(entries[0], _Image) else "categories"
        raise InputError(f"{path}: different {kind} share the id {examples(clashes)}. Give each its own.")
    return sorted(by_id.values(), key=lambda entry: (isinstance(entry.id, str), entry.id))


def _positions(keys: list[Key], entries: list[Any]) -> Ints:
    """Each key's place in `images` or `categories`, or NONE. The id 7 and the id "7" are one."""
    position = {str(entry.id): index for index, entry in enumerate(entries)}
    return np.array([position.get(str(key), NONE) for key in keys], np.int32)


def _on_listed_images(annotations: Annotations) -> Annotations:
    """A subset is often made by trimming `images` alone."""
    if not (strays := annotations.image == NONE).any():
        return annotations
    first = annotations.where(int(strays.argmax()))
    fault = f"{counted(int(strays.sum()), 'annotation')} (first: {first})"
    if strays.all():
        raise InputError(
            f"{annotations.source}: `images` has none of the ids that {fault} use. Mend the ids."
        )
    text = f"Left out, as in pycocotools, since `images` lacks their `image_id`: {fault}."
    kept = annotations.take(np.flatnonzero(~strays))
    if annotations.confidence is None:
        return kept.doubting(Doubt("labels_left_out", text)) if strays.mean() >= 0.01 else kept.warning(text)
    return kept.doubting(Doubt("predictions_left_out", text))


def _classes(categories: list[_Category]) -> ClassList:
    """An id that is a word is a name."""
    ids: list[int | None] = []
    names: list[str | None] = []
    for category in categories:
        key = str(category.id)
        is_number = key.removeprefix("-").isdecimal() and len(key) < 19
        ids.append(int(key) if is_number else None)
        fallback = None if is_number else key
        names.append(fallback if category.name in (None, "") else str(category.name).strip())
    return ClassList(ids, names)


def _image_list(images: list[_Image], path: Path) -> ImageList:
    given = [image.file_name or (image.coco_url or "").rpartition("/")[2] for image in images]
    names = [clean(name or str(image.id)) for name, image in zip(given, images, strict=True)]
    size = np.array([[image.width for image in images], [image.height for image in images]], float).T
    roots = (folder for folder in _image_folders(path) if any(is_file(folder / n) for n in names[:5]))
    ids = [image.id for image in images]
    return ImageList(names, size, ids, named=any(given), ordered=True, root=next(roots, None))


def _image_folders(path: Path) -> Iterator[Path]:
    """Beside the file, as Roboflow has it, or in the folder that `instances_<split>.json` names."""
    yield path.parent
    if "_" in path.stem:
        top, split = path.absolute().parent.parent, path.stem.rpartition("_")[2]
        yield from (top / "images" / split, top / split)
        if path.parent.name == "annotations":
            yield top / "images"


def _laid_out(annotations: Annotations, source: Source) -> Annotations:
    """With `bbox` read as the columns setting says, or else as COCO defines it."""
    fractional = are_fractions(annotations.xywh)
    layout = source.box_layout("JSON")
    if not layout.explicit:
        misfit = "`bbox` looks normalised, but COCO's is in pixels" if fractional else None
        return replace(annotations, layout=layout, fractional=fractional, misfit=misfit)
    xywh = layout.xywh(dict(zip(layout.words, annotations.xywh.T, strict=True)))
    return replace(annotations, xywh=xywh, layout=layout, fractional=fractional)


def _with_scores(annotations: Annotations, scores: Floats) -> Annotations:
    missing = np.isnan(scores)
    if missing.all():
        return annotations
    refuse_rows(
        annotations.source,
        missing,
        lambda row: f"{annotations.where(row)}: it has no `score`, while others have",
        "Give every prediction a score, or none.",
    )
    return replace(annotations, confidence=scores)


def _with_placeholder(annotations: Annotations, categories: list[_Category]) -> Annotations:
    """Marks an unused first class that is the background or, as Roboflow has it, the others' parent."""
    if len(categories) < 2 or (annotations.label == 0).any():
        return annotations
    name = str(categories[0].name)
    if name.strip("_").lower() == "background" or all(c.supercategory == name for c in categories[1:]):
        return replace(annotations, classes=replace(annotations.classes, placeholder=0))
    return annotations


def _with_coverage(annotations: Annotations, images: list[_Image]) -> Annotations:
    """LVIS lists the classes that were looked for in vain, and those that are labelled only in part."""
    if all(image.neg_category_ids is None for image in images):
        return annotations
    position = {id: index for index, id in enumerate(annotations.classes.ids)}
    classes = max(len(annotations.classes), 1)

    def cells(lists: list[list[int] | None]) -> Ints:
        """Each pair of an image and a class that it lists, as one number."""
        found = [n * classes + position[c] for n, ids in enumerate(lists) for c in ids or () if c in position]
        return np.array(found, np.int64)

    present = annotations.image.astype(np.int64) * classes + annotations.label
    checked = np.union1d(present, cells([image.neg_category_ids for image in images]))
    complete = np.setdiff1d(checked, cells([image.not_exhaustive_category_ids for image in images]))
    return replace(annotations, format="LVIS JSON", coverage=Coverage(*np.divmod(complete, classes))).noting(
        "By LVIS's rules, a prediction that finds nothing is ignored unless its class was fully "
        "checked in that image."
    )


def doubting_crowds(truth: Annotations) -> Annotations:
    """CVAT's export marks every mask as a crowd, which no miss counts against."""
    crowds = 0 if truth.crowd is None else int(truth.crowd.sum())
    if crowds <= len(truth) / 2:
        return truth
    text = (
        f"`iscrowd` marks {crowds:,} of {counted(len(truth), 'label')}, so they are ignored: neither found "
        "nor missed. CVAT's COCO export marks every mask so. If they are single objects, set `iscrowd` to 0, "
        "or export 'CVAT for images'."
    )
    return truth.doubting(Doubt("labels_left_out", text))
