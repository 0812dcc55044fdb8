"""Tells a file's or a folder's format from its content, and hands it to that format's reader.

To add a format, write its reader in `formats/` and give it a line in `FORMATS`.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from reporter.config.settings import DataSettings, MatchingSettings
from reporter.errors import InputError, examples
from reporter.pictures.sizes import IMAGE_SUFFIXES
from reporter.read.ahead import Ahead
from reporter.read.annotations import Annotations, Role
from reporter.read.files import is_file, is_folder, list_files, not_utf8, read_start
from reporter.read.formats import (
    benchmark_text,
    coco,
    cvat,
    dota,
    label_studio,
    labelme,
    mot,
    text_lists,
    voc,
    yolo,
)
from reporter.read.formats.yolo_files import label_files
from reporter.read.source import Source, split_names
from reporter.read.tables import files as tables
from reporter.read.unread import refuse_unread
from reporter.workers import Workers


@dataclass(frozen=True)
class Format:
    name: str
    syntax: str
    """'json', 'xml', 'yaml', 'table' or 'text'. Only files in this syntax are offered to `recognises`."""
    read: Callable[[Source], Annotations]
    recognises: Callable[[Source], bool] = lambda source: True
    many_files: bool = False
    """True when there is a file per image or sequence, so that a folder of them is read as one."""
    labels_only: str = ""
    """What to call such a file, if it can never hold predictions."""
    data_set: Callable[[Source], Annotations | None] = lambda source: None
    """Reads a folder that is laid out as this format's own data sets are. None for any other."""


_TABLES = "tables (CSV, TSV, Parquet)"
# The first that recognises a file reads it, so a syntax's catch-all comes last.
FORMATS = (
    Format("YOLO", "yaml", yolo.read_data_yaml, labels_only="a data.yaml"),
    Format("DOTA", "text", dota.read_results, dota.are_results, many_files=True),
    Format("DOTA", "text", dota.read_labels, dota.are_labels, many_files=True),
    Format("YOLO", "text", yolo.read_darknet, yolo.is_darknet, labels_only="a Darknet data set"),
    Format("keras-yolo text", "text", text_lists.read_keras_list, text_lists.is_keras_list),
    Format(_TABLES, "text", tables.read_tables, tables.is_table),
    Format("VOC results", "text", text_lists.read_class_files, text_lists.are_class_files, many_files=True),
    Format("KITTI, VisDrone", "text", benchmark_text.read, benchmark_text.recognises, many_files=True),
    Format("YOLO", "text", yolo.read_image_list, yolo.is_image_list, labels_only="a list of images"),
    Format(
        "MOTChallenge text", "text", mot.read, mot.recognises, many_files=True, data_set=mot.read_data_set
    ),
    Format("YOLO", "text", yolo.read_label_files, yolo.are_label_files, many_files=True),
    Format(_TABLES, "text", tables.read_tables, tables.could_be_table),
    Format(_TABLES, "table", tables.read_tables, many_files=True),
    Format("CVAT XML", "xml", cvat.read, cvat.recognises),
    Format("Pascal VOC XML", "xml", voc.read, voc.recognises, many_files=True, data_set=voc.read_data_set),
    Format("LabelMe", "json", labelme.read, labelme.recognises, many_files=True),
    Format("JSON records", "json", tables.read_records, tables.are_records, many_files=True),
    Format("Label Studio JSON", "json", label_studio.read, label_studio.recognises),
    Format("COCO JSON", "json", coco.read),
)
_KNOWN = f"The formats that are read: {', '.join(dict.fromkeys(format.name for format in FORMATS))}."


def read_truth(
    given: object, data: DataSettings, workers: Workers, matching: MatchingSettings | None = None
) -> Annotations:
    """`given` is a path, or a DataFrame."""
    return _read_given(
        given, Source(Path(), Role.TRUTH, data, workers, matching=matching or MatchingSettings())
    )


def read_predictions(
    given: object,
    truth: Annotations,
    data: DataSettings,
    workers: Workers,
    matching: MatchingSettings | None = None,
    ahead: Ahead | None = None,
) -> Annotations:
    matching = matching or MatchingSettings()
    source = Source(Path(), Role.PREDICTIONS, data, workers, truth, matching=matching, ahead=ahead)
    return _read_given(given, source)


def _read_given(given: object, source: Source) -> Annotations:
    if isinstance(given, Path):
        return _read(replace(source, path=given))
    return tables.read_data_frame(given, replace(source, path=Path(f"the DataFrame of {source.role.noun}")))


def _read(source: Source) -> Annotations:
    annotations = _read_folder(source) if is_folder(source.path) else _read_file(source)
    is_obeyed = annotations.has_columns or (annotations.layout and annotations.layout.explicit)
    if source.columns is not None and not is_obeyed:
        raise InputError(f"{source.role.value} is set, but {annotations.format} has no columns. Remove it.")
    return annotations


def _read_file(source: Source) -> Annotations:
    refuse_unread(source)
    syntax = _syntax(source)
    format = next((f for f in FORMATS if f.syntax == syntax and f.recognises(source)), None)
    if format is None:
        raise InputError(f"{source.path}: {_why_unread(source, syntax)}")
    if format.labels_only and source.role is not Role.TRUTH:
        raise InputError(
            f"{source.path}: {format.labels_only} describes ground truth. "
            "Are data.ground_truth and data.predictions swapped?"
        )
    return format.read(source)


def _syntax(source: Source) -> str:
    start, suffix = source.start, source.path.suffix.lower()
    if suffix in (".yaml", ".yml"):
        return "yaml"
    if start.startswith(tables.PARQUET_START):
        return "table"
    if start.startswith((b"<", b"\xff\xfe<", b"\xfe\xff\0<")):  # XML may be UTF-16
        return "xml"
    if start.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise not_utf8(source.path)
    if b"\0" in start:
        raise InputError(f"{source.path}: this is no text file (unpack it if it is an archive). {_KNOWN}")
    return "json" if start.startswith((b"[", b"{")) or (start and suffix == ".json") else "text"


def _why_unread(source: Source, syntax: str) -> str:
    if syntax == "xml":
        return f"XML that starts with <{source.xml.tag}> is not read. {_KNOWN}"
    if not source.start:
        cure = "Export it again" if source.role is Role.TRUTH else "A list without predictions is `[]`"
        return f"the file is empty. {cure}."
    return (
        f"it seems to be text in a form that is not read: '{source.first_line[:60]}'. Save the boxes "
        f"as a CSV with the header image,class,x1,y1,x2,y2, and confidence for predictions. {_KNOWN}"
    )


def _read_folder(source: Source) -> Annotations:
    folder = source.path
    for format in FORMATS:
        if (annotations := format.data_set(source)) is not None:
            return annotations
    for place in _usual_places(source):
        if is_file(folder / place) and place.endswith(".yaml") and not yolo.is_of_use(folder / place, source):
            continue
        if is_file(folder / place) or is_folder(folder / place):
            return _read(replace(source, path=folder / place))
    syntax, files = _prevailing_files(folder)
    if not files and (source.role is Role.TRUTH or list_files(folder, IMAGE_SUFFIXES)):
        cure = "" if source.role is Role.TRUTH else " Ultralytics writes them only with save_txt=True."
        raise InputError(f"{folder}: it holds no {source.role.noun}.{cure} {_KNOWN}")
    together = source.in_folder(folder, files)
    for format in FORMATS:
        if format.many_files and format.syntax == syntax and format.recognises(together):
            return format.read(together)
    if len(files) > 1:
        raise InputError(
            f"{folder}: it holds several {syntax.upper()} files ({examples(files)}). Name one of them."
        )
    return _read_file(replace(source, path=folder / files[0]))


def _usual_places(source: Source) -> list[str]:
    """Where the folder of a whole data set or run keeps its boxes, the likeliest first."""
    if source.role is Role.PREDICTIONS:
        return ["predictions.json", "preds", "labels", "Task1"]
    splits = split_names(source.data.split)
    files = ["data.yaml", "dataset.yaml", "obj.data", "_annotations.coco.json", "annotations.xml"]
    files += ["_annotations.csv", "_annotations.txt", "_annotations.createml.json", "metadata.jsonl"]
    coco_splits = (*splits, f"{source.data.split}2017", "default")
    coco_files = [f"annotations/instances_{name}.json" for name in coco_splits]
    return [*files, *coco_files, *splits, "labels", "labelTxt", "label_2", "Annotations", "annotations"]


def _prevailing_files(folder: Path) -> tuple[str, list[str]]:
    """The syntax that most of a folder's files are in, and those files."""
    names = list_files(folder, [".txt", ".xml", *tables.RECORD_SUFFIXES, *tables.TABLE_SUFFIXES])
    texts = label_files(folder, names)
    xmls = [name for name in names if name.lower().endswith(".xml")]
    jsons = [name for name in names if name.lower().endswith(tables.RECORD_SUFFIXES)]
    sheets = [name for name in names if name.lower().endswith(tables.TABLE_SUFFIXES)]
    is_one_export = len(xmls) == 1 and b"<annotations" in read_start(folder / xmls[0])
    if xmls and len(xmls) >= len(texts) and (is_one_export or len(xmls) >= len(jsons)):
        return "xml", xmls
    if len(jsons) > len(texts) and len(jsons) >= len(sheets):
        return "json", jsons
    return ("table", sheets) if len(sheets) > 2 * len(texts) else ("text", texts)
