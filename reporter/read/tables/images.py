"""The images of a table: by a column of names, ids or frame numbers, or else one for each file."""

import posixpath
import re
from dataclasses import replace
from itertools import compress
from pathlib import Path

import numpy as np

from reporter.arrays import NONE, Bools, Floats, Ints
from reporter.errors import InputError, examples
from reporter.prefixes import shared_prefix
from reporter.read import limits
from reporter.read.annotations import ImageList, Role
from reporter.read.class_names import folded
from reporter.read.files import is_file, refuse_rows
from reporter.read.image_names import clean, is_picture_name, match_names
from reporter.read.source import Source, split_names
from reporter.read.tables.headings import leaf_of
from reporter.read.tables.reading import Reading
from reporter.read.tables.table import Table, Texts

_SPLIT = re.compile(r"train|val|test")
_TOTALS = ("total", "totals", "grand total", "sum")
_FILE_TYPE = re.compile(r"\.\d?[A-Za-z]\w{1,3}$")
_ABSOLUTE = re.compile(r"[\\/]|\w+:[\\/]")


def in_split(table: Table, reading: Reading, source: Source) -> Table:
    """Labels often hold every split. Predictions on other images are dealt with in joining."""
    wanted = source.data.split
    if source.role is not Role.TRUTH or "split" not in reading.headings or wanted == "all":
        return table
    texts = table.texts(reading.headings["split"])
    if len(texts.distinct) < 2 or not any(_SPLIT.match(text.lower()) for text in texts.distinct):
        return table
    is_wanted = [text.lower() in split_names(wanted.lower()) for text in texts.distinct]
    if not any(is_wanted):
        raise InputError(
            f"{source.path}: it has no split '{wanted}', but {examples(texts.distinct, 6)}. "
            "Set data.split to one of them, or to all."
        )
    is_kept = texts.spread(is_wanted, False)
    if key := reading.headings.get("image") or reading.headings.get("image_id"):
        # A spreadsheet's merged cells give the split on an image's first row alone.
        image = table.texts(key).codes
        is_kept |= (texts.codes == NONE) & np.isin(image, image[is_kept])
    table = table.take(np.flatnonzero(is_kept))
    files, file = np.unique(table.file, return_inverse=True)  # each may be an image
    return replace(table, files=[table.files[n] for n in files], file=file, is_one_split=True)


def images_of(table: Table, reading: Reading, has_box: Bools, source: Source) -> tuple[ImageList, Ints]:
    """Also each row's image, which is NONE for a row that is blank or a remark."""
    headings = reading.headings
    key = headings.get("image") or headings.get("image_id")
    if key is not None:
        images, image = _by_column(table, key, headings, has_box, source)
    elif "frame" in headings:
        images, image = _by_frame(table, headings, source)
    else:
        images, image = _by_file(table, source), table.file
    if key is not None and source.is_folder and table.syntax != "text":  # text has a file per class
        _refuse_overlapping_files(table, images, image, source)
    where = table.places()
    cure = "Fill it in on every row, or remove these rows."
    refuse_rows(
        str(source.path), has_box & (image == NONE), lambda row: f"{where(row)}: it names no image", cure
    )
    is_complete = table.is_one_split or (table.lists_images and not source.is_folder)
    return replace(images, complete=is_complete, ordered=table.ordered), image


def _refuse_overlapping_files(table: Table, images: ImageList, image: Ints, source: Source) -> None:
    """Several files are the parts of one whole, unless they are other runs' or other splits'."""
    rows = image != NONE
    splits = {word for name in table.files for word in _SPLIT.findall(name.lower())}
    hold_many = len(images) > len(table.files)
    if len(_in_several(image[rows], table.file[rows])) or (hold_many and len(splits) > 1):
        raise InputError(
            f"{source.path}: it holds several tables ({examples(table.files)}). Name one of them."
        )


def _by_column(
    table: Table, key: str, headings: dict[str, str], has_box: Bools, source: Source
) -> tuple[ImageList, Ints]:
    texts = _spelled_one_way(_without_remarks(table.texts(key), has_box))
    if "sequence" in headings:
        _refuse_shared_names(texts, table, headings["sequence"], source)
    names, root = _from_common_folder(texts.distinct)
    are_numbers = all(name.isdecimal() for name in names)
    if not any(map(is_picture_name, names)) and (are_numbers or "image" not in headings):
        return ImageList(names, ids=names, named=False, root=_root(names, source)), texts.codes
    ids = None
    if "image" in headings and "image_id" in headings:
        id_texts, rows = table.texts(headings["image_id"]), a_row_of_each(texts.codes, len(names))
        ids = id_texts.spread(id_texts.distinct, "")[rows].tolist()
    return ImageList(names, ids=ids, root=root or _root(names, source)), texts.codes


def _spelled_one_way(paths: Texts) -> Texts:
    """`./a.jpg` and `a.jpg` are one image, as are `day/1.jpg` and its spelling on Windows."""
    keys = [posixpath.normpath(path.replace("\\", "/")) for path in paths.distinct]
    spellings = dict(zip(keys, paths.distinct, strict=True))
    if len(spellings) == len(keys):
        return paths
    places = {key: place for place, key in enumerate(spellings)}
    return Texts(paths.spread([places[key] for key in keys], NONE), list(spellings.values()))


def _refuse_shared_names(names: Texts, table: Table, heading: str, source: Source) -> None:
    """Videos that each number their frames afresh would have their boxes merged."""
    video = table.texts(heading).codes
    is_given = (names.codes != NONE) & (video != NONE)
    if len(shared := _in_several(names.codes[is_given], video[is_given])):
        raise InputError(
            f"{source.path}: the image '{names.distinct[shared[0]]}' occurs with more than one '{heading}'. "
            f"If those are different images, give each a path of its own, or set {source.role.value} to "
            f"'frame=HEADING' for a column of frame numbers. If not, set it to '_={folded(heading)}'."
        )


def _in_several(image: Ints, part: Ints) -> Ints:
    """The images whose rows lie in more than one part, with repeats."""
    own_part = part[a_row_of_each(image, image.max(initial=NONE) + 1)]
    return image[np.flatnonzero(own_part[image] != part)]


def _without_remarks(texts: Texts, has_box: Bools) -> Texts:
    """A row of totals is no image. Nor is a footer, among pictures' names."""
    is_image = np.array([is_picture_name(text) for text in texts.distinct], bool)
    if not (has_box.any() and texts.spread(is_image.tolist(), True)[has_box].all()):
        is_image = np.array([text.casefold() not in _TOTALS for text in texts.distinct], bool)
    if is_image.all():
        return texts
    places = np.where(is_image, np.cumsum(is_image) - 1, NONE)
    return Texts(texts.spread(places.tolist(), NONE), list(compress(texts.distinct, is_image)))


def a_row_of_each(codes: Ints, count: int) -> Ints:
    rows = np.zeros(count + 1, np.int64)  # the last is for NONE
    rows[codes] = np.arange(len(codes))
    return rows[:count]


def _from_common_folder(paths: list[str]) -> tuple[list[str], Path | None]:
    """Absolute paths say where the pictures are, and their start has no place in a report."""
    if not paths or not all(map(_ABSOLUTE.match, paths)):
        return [clean(path) for path in paths], None
    paths = [path.replace("\\", "/") for path in paths]
    common = shared_prefix(paths)
    folder = common[: common.rfind("/") + 1]
    root = Path(folder) if folder.strip("/") and is_file(Path(paths[0])) else None
    return [clean(path.removeprefix(folder)) for path in paths], root


def _root(names: list[str], source: Source) -> Path | None:
    """The folder near the table that holds its pictures."""
    folder, split = source.folder, source.data.split
    places = (folder, folder / "images" / split, folder / "images", folder / source.path.stem)
    some = names[:5] + [f"{name}.jpg" for name in names[:5]]
    return next((place for place in places if any(is_file(place / name) for name in some)), None)


def _by_frame(table: Table, headings: dict[str, str], source: Source) -> tuple[ImageList, Ints]:
    numbers, where = table.numbers(headings["frame"]), table.places()
    is_given = ~np.isnan(numbers)
    refuse_rows(
        str(source.path),
        is_given & ~((numbers >= 0) & (numbers <= limits.FRAMES) & (numbers == np.floor(numbers))),
        lambda row: f"{where(row)}: `{headings['frame']}` is no frame number",
        f"Frames are whole numbers up to {limits.FRAMES:,}.",
    )
    videos = Texts(table.file, _stems(table))
    if "sequence" in headings:
        videos = table.texts(headings["sequence"])
        videos = replace(videos, distinct=_video_names(videos.distinct))
    is_given &= videos.codes != NONE
    span = limits.FRAMES + 1
    keys = videos.codes[is_given].astype(np.int64) * span + numbers[is_given].astype(np.int64)
    image = np.full(len(table), NONE, np.int32)
    keys, image[is_given] = np.unique(keys, return_inverse=True)
    video, frame = np.divmod(keys, span)
    sequence = [videos.distinct[n] for n in video.tolist()]
    # The first frame may have no row, so a 0 is not the only sign.
    is_like_labels = source.truth is not None and source.truth.images.from_zero
    is_index = leaf_of(headings["frame"]).endswith(("index", "idx"))
    from_zero = bool(frame.min(initial=1) == 0) or is_index or is_like_labels
    frame += int(from_zero)
    names = [f"{name}_{number}" for name, number in zip(sequence, frame.tolist(), strict=True)]
    return ImageList(names, sequence=sequence, frame=frame, from_zero=from_zero, file_each=False), image


def _video_names(paths: list[str]) -> list[str]:
    """The shortest that still tell the videos apart."""
    paths, _ = _from_common_folder(paths)
    bare = [_FILE_TYPE.sub("", path) for path in paths]
    stems = [path.rpartition("/")[2] for path in bare]
    return next((names for names in (stems, bare) if len(set(names)) == len(paths)), paths)


def _stems(table: Table) -> list[str]:
    return [name.rpartition(".")[0] or name for name in table.files]


def _by_file(table: Table, source: Source) -> ImageList:
    names, truth = _stems(table), source.truth
    labelled = truth.images.names if truth and not source.is_folder else ()
    is_no_image = len(labelled) > 1 and not match_names(names, labelled).paired
    if is_no_image or table.syntax == "a DataFrame":
        raise InputError(
            f"{source.path}: no column names the image among {examples(table.columns, 12)}. Add one called "
            f"`image`, or name it, as in {source.role.value}='image=HEADING'. A folder may instead hold a "
            "file for each image, named after it."
        )
    return ImageList(names, root=_root(names, source))


def sizes_of(table: Table, reading: Reading, image: Ints, count: int, xywh: Floats) -> Floats | None:
    """Beside corners, `width` and `height` are the image's in some tables and the box's in others."""
    if not {"image_width", "image_height"} <= reading.headings.keys():
        return None
    stated = np.stack(
        [table.numbers(reading.headings[key]) for key in ("image_width", "image_height")], axis=1
    )
    rows = np.flatnonzero(np.isfinite(stated).all(axis=1) & (image != NONE))
    stated, image, xywh = stated[rows], image[rows], xywh[rows]
    size = np.full((count, 2), np.nan)
    size[image] = stated
    are_the_boxes = (np.abs(stated - xywh[:, 2:]) <= 1).all(axis=1).sum() > len(rows) / 2
    vary = (size[image] != stated).any(axis=1).sum() > len(rows) / 10
    return None if are_the_boxes or vary else size
