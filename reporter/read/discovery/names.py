"""Chooses among a project's files of class names, for labels or predictions that have only ids."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from reporter.errors import InputError
from reporter.read.annotations import ClassList
from reporter.read.class_names import read_names
from reporter.read.discovery.survey import shared_depth
from reporter.read.formats.yolo import split_places


def names_for_labels(
    classes: ClassList, labels: Path, files: Sequence[Path], named: Path | None
) -> Path | None:
    """`named` is the data set that the run names. None if no file fits, or different ones fit equally."""
    ids = {id for id in classes.ids if id is not None}
    pairs = zip(classes.ids, classes.names, strict=True)
    if not ids or any(name not in (None, f"class_{id}") for id, name in pairs):
        return None
    ranked = []
    for path, names in _readable([named, *files] if named else files):
        is_likely = max(ids) + 1 >= len(names) / 2 or len(files) == 1
        if ids <= names.keys() and (path == named or (is_likely and not _is_another_sets(path, labels))):
            rank = path != named, -shared_depth(path, labels), max(names) != max(ids)
            ranked.append((rank, path, names))
    if not ranked:
        return None
    best, path, names = min(ranked, key=lambda entry: entry[:2])
    return path if all(others == names for rank, _, others in ranked if rank == best) else None


def names_like(suggested: Mapping[int, str], files: Sequence[Path]) -> Iterator[Path]:
    """The files that mostly agree with what the model's boxes suggest."""
    for path, names in _readable(files):
        if sum(names.get(id) == name for id, name in suggested.items()) > len(suggested) / 2:
            yield path


def _readable(files: Sequence[Path]) -> Iterator[tuple[Path, dict[int, str]]]:
    for path in files:
        with suppress(InputError):
            yield path, read_names(path)


def _is_another_sets(path: Path, labels: Path) -> bool:
    """True for a data.yaml that leads to a data set in another folder."""
    try:
        places = split_places(path, "val") if path.suffix.lower() in (".yaml", ".yml") else []
    except InputError:
        return False
    # Both images/val and val/images lie two folders below their data set's.
    return bool(places) and not any(labels.is_relative_to(place.parent.parent) for place in places)
