"""Looks through a folder for whatever could be labels, predictions, pictures and names."""

import os
import re
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from reporter.config.yaml_text import read_yaml
from reporter.errors import InputError
from reporter.pictures.sizes import IMAGE_SUFFIXES, VIDEO_SUFFIXES
from reporter.prefixes import shared_length
from reporter.read.annotations import Role
from reporter.read.class_names import NAME_FILES
from reporter.read.discovery.described import SUFFIXES, described
from reporter.read.files import is_file, read_start
from reporter.read.formats.mot import looks_like_mot
from reporter.read.formats.yolo_files import box_files, holds_names

_DEPTH = 7
_FILES_OPENED = 20
_NOT_DATA = ("node_modules", "site-packages", "__pycache__", "__MACOSX", "mlruns", "mlartifacts", "wandb")
_MARKS_NO_DATA = ("pyvenv.cfg", "report.html", "compare.html")
_OUTPUT_WORD = re.compile(r"(?<![a-z])(runs?|preds?|predict(ions?)?|dets?|detect(ions?)?|results?)(?![a-z])")
_NOT_PART = re.compile(r"train|val|test|exp|predict|track")
"""Splits and runs, which also lie side by side."""
_TRAINING = re.compile(r"(?<![a-z])train(ing)?(?![a-z])")
_ROW = re.compile(rb"(?m)^\S[^\n]*?(?:[ \t,;]+-?[\d.]+(?:e-?\d+)?){4}")

# What a ground truth may be, the likeliest first.
_NAMED_BY_A_RUN, _DATA_YAML, _WITH_SPLITS, _COCO_JSON, _OTHER_FORMAT, _BARE_FOLDER = range(6)

_Rank = TypeVar("_Rank", int, float)


@dataclass
class Survey:
    top: Path
    truths: list[tuple[int, Path]] = field(default_factory=list)
    """With a rank: a file that describes a whole data set comes before a bare folder."""
    predictions: list[tuple[float, Path]] = field(default_factory=list)
    """With the time of their writing."""
    pictures: list[Path] = field(default_factory=list)
    names: list[Path] = field(default_factory=list)
    """Lists of class names, and YAML files with `names`."""
    tables: list[Path] = field(default_factory=list)
    named_by: dict[Path, Path] = field(default_factory=dict)
    """The data set that a run's folder names."""

    def named_for(self, run: Path) -> Path | None:
        return next((self.named_by[place] for place in (run, run.parent) if place in self.named_by), None)

    def is_training(self, labels: Path) -> bool:
        """By its path, unless it holds every split."""
        is_named_so = bool(_TRAINING.search(os.path.relpath(labels, self.top).lower()))
        return is_named_so and not any(rank <= _WITH_SPLITS and path == labels for rank, path in self.truths)

    def likeliest_truths(self, run: Path) -> list[Path]:
        """The run's own data set comes first, then those of its own project."""
        named = self.named_for(run)

        def order(entry: tuple[int, Path]) -> tuple[bool, bool, int, int, bool, int, Path]:
            rank, path = entry
            below = os.path.relpath(path, self.top).lower()
            is_training = self.is_training(path)
            is_above = rank <= _WITH_SPLITS and run.is_relative_to(path.parent)
            nearness = len(run.parts) if is_above else shared_depth(path, run)
            return path != named, is_training, -nearness, rank, "val" not in below, len(path.parts), path

        return list(dict.fromkeys(path for _, path in sorted(self.truths, key=order)))

    def newest_predictions(self) -> list[Path]:
        # One run often writes both forms, and its JSON is the more exact: it counts as 2 seconds newer.
        ranked = sorted(self.predictions, key=lambda entry: (-entry[0] - 2 * is_file(entry[1]), entry[1]))
        return list(dict.fromkeys(path for _, path in ranked))


def shared_depth(first: Path, second: Path) -> int:
    return shared_length(first.parts, second.parts)


def survey(top: Path) -> Survey:
    found = Survey(top)
    seen = set()
    for current, folders, files in os.walk(top, followlinks=True):
        folder = Path(current)
        is_skipped = folder.resolve() in seen or any(mark in files for mark in _MARKS_NO_DATA)
        seen.add(folder.resolve())
        if is_skipped or len(folder.parts) - len(top.parts) >= _DEPTH:
            folders.clear()
        folders[:] = sorted(name for name in folders if name[0] != "." and name not in _NOT_DATA)
        if not is_skipped:
            _survey_folder(folder, sorted(name for name in files if name[0] != "."), found)
    found.truths = _with_parts_merged(found.truths, found.pictures)
    found.predictions = _with_parts_merged(found.predictions, found.pictures)
    return found


def _with_parts_merged(entries: list[tuple[_Rank, Path]], pictures: list[Path]) -> list[tuple[_Rank, Path]]:
    """Folders side by side that are named after the pictures' sub-folders are parts of one whole."""
    places = defaultdict(set)
    for folder in pictures:
        places[folder.name].add(folder)
    parts = {}
    for _, path in entries:
        part = path.parent if path.name == "labels" else path
        if places[part.name] - {part} and not _NOT_PART.match(part.name.lower()):
            parts[path] = part
    siblings = Counter(part.parent for part in set(parts.values()))
    wholes = {path: part.parent for path, part in parts.items() if siblings[part.parent] > 1}
    return [(rank, wholes.get(path, path)) for rank, path in entries]


def _survey_folder(folder: Path, files: list[str], found: Survey) -> None:
    def ending_in(*suffixes: str) -> list[Path]:
        return [folder / name for name in files if name.lower().endswith(suffixes)]

    files, has_pictures = _worth_a_look(files)
    if has_pictures:
        found.pictures.append(folder)
    found.pictures += ending_in(*VIDEO_SUFFIXES)
    with suppress(InputError, OSError):
        lists = (folder / name for name in files if name in NAME_FILES or name.endswith(".names"))
        found.names += filter(holds_names, lists)
    found.tables += [path for path in ending_in(".csv") if "meta" in path.name.lower()]
    found.truths += [(_WITH_SPLITS, path) for path in ending_in(".data")]
    known = _survey_described([path for suffix in SUFFIXES for path in ending_in(suffix)], found)
    files = [name for name in files if folder / name not in known]
    for path in ending_in(".yaml", ".yml", ".json", ".xml"):
        with suppress(InputError, OSError):
            is_yaml = path.suffix.lower() in (".yaml", ".yml")
            survey_file = _survey_yaml if is_yaml else _survey_document
            survey_file(path, found)
    with suppress(InputError, OSError):
        _survey_texts(folder, [folder / name for name in box_files(files)[:_FILES_OPENED]], found)
    # A tracker's output may be called test.txt, which is otherwise a list of images.
    if "seqinfo.ini" in files and "test.txt" in files:
        found.predictions.append((0, folder / "test.txt"))
    if folder.parts[-2:] == ("ImageSets", "Main"):
        found.truths.append((_WITH_SPLITS, folder.parents[1]))


def _worth_a_look(files: list[str]) -> tuple[list[str], bool]:
    """The first few files of each kind but pictures, and whether there are pictures."""
    by_suffix = defaultdict(list)
    for name in files:
        by_suffix[name[name.rfind(".") :].lower()].append(name)
    kept = {name for name in files if name in NAME_FILES or name == "test.txt"}
    for suffix, names in by_suffix.items():
        kept.update(() if suffix in IMAGE_SUFFIXES else names[:_FILES_OPENED])
    return sorted(kept), not IMAGE_SUFFIXES.isdisjoint(by_suffix)


def _survey_described(paths: list[Path], found: Survey) -> set[Path]:
    """Tables, records and benchmarks' text. Returns the files that are such."""
    known: set[Path] = set()
    for path in paths:
        with suppress(InputError, OSError):
            if path in known or _is_decisions(path) or (one := described(path)) is None:
                continue
            known.update([path] if one.place == path else (p for p in paths if p.suffix == path.suffix))
            if one.role is Role.TRUTH:
                found.truths.append((_OTHER_FORMAT, one.place))
            else:
                found.predictions.append((path.stat().st_mtime, one.place))
    return known


def _is_decisions(path: Path) -> bool:
    """A saved review of the suspects has boxes and confidences too, and is often the newest file."""
    headings = read_start(path).partition(b"\n")[0]
    return b"decision" in headings and b"predicted_x1" in headings


def _survey_yaml(path: Path, found: Survey) -> None:
    content = read_yaml(path)
    if not isinstance(content, dict):
        return
    if content.get("names") and "download" not in content:  # a framework's checkout has dozens with that
        found.names.append(path)
    if content.keys() & {"names", "nc"} and content.keys() & {"train", "val", "valid", "test"}:
        found.truths.append((_DATA_YAML, path))
    elif path.name in ("args.yaml", "opt.yaml") and isinstance(data := content.get("data"), str):
        places = (base / data for base in (Path.cwd(), *path.parents))  # a training run names its data set
        if place := next(filter(is_file, places), None):
            found.named_by[path.parent] = Path(os.path.normpath(place))
            found.truths.append((_NAMED_BY_A_RUN, found.named_by[path.parent]))


def _survey_document(path: Path, found: Survey) -> None:
    start = read_start(path)
    if path.suffix.lower() == ".xml":
        if kind := re.search(rb"<annotation(s?)[\s>]", start):
            found.truths.append((_OTHER_FORMAT, path if kind[1] else path.parent))
    elif re.search(rb'"(shapes|imagePath)"\s*:', start):
        found.truths.append((_OTHER_FORMAT, path.parent))
    elif start.startswith(b"{") and re.search(rb'"(images|annotations|categories)"\s*:', start):
        if b'"score"' in start or _OUTPUT_WORD.search(path.stem.lower()):
            found.predictions.append((path.stat().st_mtime, path))
        else:
            found.truths.append((_COCO_JSON, path))
    elif start.startswith(b"[") and re.search(rb'"(bbox|rbox|poly|obb|category_id)"', start):
        found.predictions.append((path.stat().st_mtime, path))
    elif start.startswith(b"[") and b'"annotations"' in start:
        found.truths.append((_OTHER_FORMAT, path))


def _survey_texts(folder: Path, paths: list[Path], found: Survey) -> None:
    starts = {path: start for path in paths if _ROW.search(start := read_start(path))}
    if not starts:
        return
    first, start = next(iter(starts.items()))
    written = max(path.stat().st_mtime for path in starts)
    if looks_like_mot(start, commas_only=True):
        if first.name == "gt.txt":
            sequence = folder.parent if folder.name == "gt" else first
            found.truths += [(_OTHER_FORMAT, sequence), (_BARE_FOLDER, sequence.parent)]
        else:
            found.predictions.append((written, first if len(starts) == 1 else folder))
    elif (
        first.name.lower().startswith("task1_")
        or is_output(folder)
        or len(start.partition(b"\n")[0].split()) == 6
    ):
        found.predictions.append((written, folder))
    else:
        found.truths.append((_BARE_FOLDER, folder))


def is_output(folder: Path) -> bool:
    """By its name or its run's. Folders further up are often called after the task: helmet-detection."""
    if folder.name == "labels" and (folder.parent / "images").is_dir():
        return False
    own = folder.parent.name if folder.name == "labels" else folder.name
    is_named_so = any(_OUTPUT_WORD.match(name.lower()) for name in (own, folder.parent.name))
    return is_named_so or "runs" in folder.parts[-4:]
