"""Where the paths in a data.yaml or a list of images lead: as in Ultralytics, or to a copy made here."""

import json
import os
import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from reporter.errors import InputError
from reporter.prefixes import shared_length
from reporter.read.files import is_folder, read_text
from reporter.read.image_names import clean

_DRIVE = re.compile(r"[A-Za-z]:/")
_USERS_FOLDER = re.compile(
    r"(?:[A-Za-z]:)?/(?:home|Users)/[^/]+|/(?:content|kaggle|workspace|teamspace|notebooks|mnt/[a-z])(?=/|$)"
)
"""A home folder, or the one that a hosted notebook, a rented GPU or WSL gives its user."""
_INSIDE_A_SET = re.compile(r"(jpeg)?images|labels|(train|val|valid|validation|test)[\d_-]*(\.txt)?", re.I)
_YAML_FOLDERS = ("data", "cfg", "config", "configs")
"""Where projects keep their data.yaml files. YOLOv5 starts the splits from the project's folder above."""
_ROBOFLOW_ROOT = "../datasets/roboflow"
"""Roboflow writes this `path` whatever the data set is called."""
_SETTINGS_FOLDERS = {"win32": "AppData/Roaming", "darwin": "Library/Application Support"}

Holds = Callable[[Path], bool]


@dataclass(frozen=True)
class Found:
    place: Path
    is_stand_in: bool = False
    """True when the written path leads nowhere on this machine."""


def find_split(origin: Path, root: str, entry: str, others: Sequence[str], holds: Holds) -> Found:
    """`root` is the data.yaml's `path`, and `others` are the entries of all its splits."""
    top, root, entry = origin.absolute().parent, _slashed(root), _slashed(entry)
    if _is_absolute(entry) or not root:
        bases = [top, top.parent] if top.name in _YAML_FOLDERS else [top]
        found = find_path(entry, bases, holds, others) or _first(_under(top, entry), holds)
    else:
        found = _below_root(origin, root, entry, holds)
    if found is None:
        below = f" under `path: {root}`" if root and not _is_absolute(entry) else ""
        raise InputError(
            f"{origin}: neither '{entry}' nor its labels were found{below}. Mount the data set, or mend the "
            "path in that file (without `path`, splits start from the file's own folder), or give the label "
            "folder as data.ground_truth."
        )
    return found


def find_path(written: str, bases: Sequence[Path], holds: Holds, others: Sequence[str] = ()) -> Found | None:
    """A folder or a list, as written from one of the bases, or else in a copy of its data set."""
    written = _slashed(written)
    if found := _first([base / written for base in bases], holds):
        return found
    if _is_absolute(written):
        root, rest = _at_root(written, others)
        places = [copy / rest for base in bases for copy in _copies(root, base)]
    else:
        # Written from a folder above. Darknet and CVAT call the data set's own folder `data`.
        places = [place for base in bases for place in _after(written, (base.name, "data"), base)]
    return _first(places, holds, is_stand_in=True)


def _below_root(origin: Path, root: str, entry: str, holds: Holds) -> Found | None:
    top, here = origin.absolute().parent, Path.cwd()
    if _is_absolute(root) or not root.strip("./"):
        readings = [[top]]
    else:
        # Ultralytics starts from the working folder, which in training may have been the file's.
        readings = [
            [here, *_datasets_dir(), here / "datasets", here.parent / "datasets"],
            [top, top / "datasets", top.parent, top.parent / "datasets"],
        ]
    nearest = (next(filter(is_folder, (_plain(base / root) for base in bases)), None) for bases in readings)
    roots = [folder for folder in nearest if folder]
    if not roots:
        places = [place for copy in _copies(root, top) for place in _under(copy, entry)]
        return _first(places, holds, is_stand_in=True)
    splits = [found for folder in roots if (found := _first(_under(folder, entry), holds))]
    if len({found.place.resolve() for found in splits}) > 1:
        raise InputError(
            f"{origin}: `path: {root}` leads to {splits[0].place} from the working folder, and to "
            f"{splits[1].place} from the file's. Make it absolute, or give the label folder as "
            "data.ground_truth."
        )
    return splits[0] if splits else None


def _under(root: Path, entry: str) -> list[Path]:
    """Roboflow writes '../valid/images' for 'valid/images', and Ultralytics tries both."""
    return [root / entry, root / entry.removeprefix("../")]


def _copies(root: str, top: Path) -> list[Path]:
    """The folders that may stand for a data set which is not where it was.

    A folder of the same name may. One of another name may be another version, so it stands in only where
    the path cannot be this machine's, and is then no disk that has yet to be mounted.
    """
    if _is_absolute(root) and is_folder(Path(root)):
        return []
    if named := _after(root, (top.name,), top):
        return named
    parts = clean(root).split("/")
    inside = [top.joinpath(*parts[start:]) for start in range(len(parts))]
    is_foreign = root == _ROBOFLOW_ROOT or _is_another_machines(root)
    return list(filter(is_folder, inside))[:1] or ([top] if is_foreign else [])


def _after(written: str, names: Sequence[str], top: Path) -> list[Path]:
    """What follows a folder of one of these names, taken from `top`."""
    parts = clean(written).split("/")
    return [top.joinpath(*parts[at + 1 :]) for at, part in enumerate(parts) if part in names]


def _is_another_machines(root: str) -> bool:
    if bool(_DRIVE.match(root)) != (os.name == "nt"):
        return _is_absolute(root)
    home = _USERS_FOLDER.match(root)
    return home is not None and not is_folder(Path(home[0]))


def _at_root(written: str, others: Sequence[str]) -> tuple[str, str]:
    """The data set's folder and the rest. That folder holds every split, and their images and labels."""
    parts = written.rstrip("/").split("/")
    end = len(parts) - 1
    while end > 1 and _INSIDE_A_SET.fullmatch(parts[end - 1]):
        end -= 1
    for other in map(_slashed, others):
        shared = shared_length(parts, other.split("/"))
        end = min(end, shared) if shared > 1 else end
    return "/".join(parts[:end]), "/".join(parts[end:])


def _datasets_dir() -> list[Path]:
    """Ultralytics' setting, where it has been run on this machine."""
    usual = Path("~", _SETTINGS_FOLDERS.get(sys.platform, os.environ.get("XDG_CONFIG_HOME") or ".config"))
    try:
        folder = Path(os.environ.get("YOLO_CONFIG_DIR") or usual).expanduser()
        return [Path(json.loads(read_text(folder / "Ultralytics/settings.json"))["datasets_dir"])]
    except (InputError, ValueError, KeyError, TypeError, RuntimeError):
        return []


def _first(places: Sequence[Path], holds: Holds, *, is_stand_in: bool = False) -> Found | None:
    below_top = (place for place in map(_plain, places) if place != place.parent)
    return next((Found(place, is_stand_in) for place in below_top if holds(place)), None)


def _plain(path: Path) -> Path:
    return Path(os.path.normpath(path))


def _slashed(written: str) -> str:
    return written.strip().replace("\\", "/")


def _is_absolute(written: str) -> bool:
    return written.startswith("/") or bool(_DRIVE.match(written))
