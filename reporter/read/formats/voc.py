"""Pascal VOC XML: a file per image."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from itertools import accumulate
from pathlib import Path
from xml.etree.ElementTree import Element

from reporter.errors import InputError
from reporter.geometry.envelopes import Point, around_points
from reporter.numerals import counted
from reporter.read.annotations import Annotations, Role
from reporter.read.files import is_file, is_folder, list_files, read_lines
from reporter.read.formats.drawn_shapes import DrawnShape, ShapeCollector
from reporter.read.formats.voc_origin import WriterSigns, from_zero
from reporter.read.image_names import clean, without_suffix
from reporter.read.rows import to_number
from reporter.read.source import Source, split_names
from reporter.read.xml_text import LINE, read_small_xml, read_xml


def recognises(source: Source) -> bool:
    """No other format has several XML files. `read` names any stray one among them."""
    return len(source.files) > 1 or source.xml.tag == "annotation"


def read_data_set(source: Source) -> Annotations | None:
    """A devkit folder, whose ImageSets lists the images of each split."""
    folder, split = source.path / "Annotations", source.data.split
    lists = [source.path / "ImageSets" / "Main" / f"{name}.txt" for name in split_names(split)]
    image_set = next(filter(is_file, lists), None)
    if source.role is not Role.TRUTH or image_set is None or not is_folder(folder):
        return None
    stems = {without_suffix(line) for line in read_lines(image_set)}
    files = [name for name in list_files(folder, [".xml"]) if name[:-4] in stems]
    if not files:
        return None
    annotations = read(source.in_folder(folder, files))
    background = sorted(stems.difference(name[:-4] for name in files))
    images = replace(annotations.images.with_more(background), complete=True)
    note = f"ImageSets lists {counted(len(images), 'image')} for the split '{split}'."
    return replace(annotations, images=images).noting(note)


def read(source: Source) -> Annotations:
    folder, collector, signs = source.folder, ShapeCollector(), WriterSigns()
    stated_names = []
    for name in source.files_with_progress():
        top = read_small_xml(f"{folder}/{name}")
        if top.tag != "annotation":
            raise InputError(f"{folder / name}: this is not Pascal VOC XML. Move it out of the label folder.")
        signs.add(top)
        # The file's own name is the better key: `filename` goes stale when images are renamed.
        stated = clean((top.findtext("filename") or "").strip() or name[:-4])
        stated_names.append(stated)
        shapes = map(_shape, top.findall("object"))
        stem = without_suffix(name[:-4])
        collector.add_image(stem + stated.removeprefix(without_suffix(stated)), _size(top), shapes)
    collector.where = _places(folder, source.files, collector.counts)
    annotations = from_zero(collector.annotations(str(folder), "Pascal VOC XML", source.role), signs, source)
    above = folder.absolute().parent
    is_apart = folder.absolute().name.lower() in ("annotations", "xmls", "labels")
    homes = ("JPEGImages", "images") if is_apart else ("JPEGImages",)
    root = next((above / home for home in homes if is_folder(above / home)), folder)
    return annotations.with_images(ids=stated_names, complete=False, root=root)


def _places(folder: Path, files: Sequence[str], counts: Sequence[int]) -> Callable[[int], str]:
    """An object's line is seldom needed, so its file is parsed again for that."""
    first_rows = [0, *accumulate(counts)]

    @cache
    def lines(file: int) -> list[str | None]:
        return [element.get(LINE) for element in read_xml(folder / files[file]).findall("object")]

    def place(row: int) -> str:
        file = bisect_right(first_rows, row) - 1
        return f"{files[file]}, line {lines(file)[row - first_rows[file]]}"

    return place


def _size(top: Element) -> Point:
    size = top.find("size")
    sides = (None, None) if size is None else (size.findtext("width"), size.findtext("height"))
    return to_number(sides[0]), to_number(sides[1])


def _shape(element: Element) -> DrawnShape:
    box = element.find("bndbox")
    if box is not None:
        x1, y1, x2, y2 = map(to_number, map(box.findtext, ("xmin", "ymin", "xmax", "ymax")))
        corners = x1, y1, x2, y2
    else:
        polygon = element.find("polygon")
        tags = [] if polygon is None else list(polygon.iter())
        xs = [to_number(tag.text) for tag in tags if tag.tag.startswith("x")]
        ys = [to_number(tag.text) for tag in tags if tag.tag.startswith("y")]
        corners = around_points(list(zip(xs, ys, strict=False)))
    score = element.findtext("confidence") or element.findtext("score")
    return DrawnShape(
        element.findtext("name"),
        corners,
        place="",
        is_box=box is not None,
        confidence=to_number(score) if score else None,
        difficult=(element.findtext("difficult") or "").strip().lower() in ("1", "1.0", "true", "yes"),
    )
