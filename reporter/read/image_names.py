"""Finds the same image under the names that different tools give it."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from urllib.parse import unquote

import numpy as np

from reporter.arrays import NONE, Ints
from reporter.pictures.sizes import IMAGE_SUFFIXES
from reporter.prefixes import shared_prefix

_UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}(?:-|__)(?=.)")  # Label Studio's
ROBOFLOW_ENDING = re.compile(r"(?i)(?:_(?:jpe?g|png)|[._-]rf[._-]\w{32}){0,6}(?:_[a-z]{3,4})?\.rf\.\w+$")
"""It piles up when an export is uploaded again."""
_PUNCTUATION = re.compile(r"[\W_]+")
_KIND_FOLDER = re.compile(r"(?<=/)(images|labels|img1)/")
_LEADING_ZEROS = re.compile(r"0(?<=[\0/]0)0*(?=[0-9]+\0)")

_Spelling = tuple[Sequence[str], Sequence[str]]
"""The wanted names and the known ones, both simplified in one way."""


def clean(name: str) -> str:
    """A relative path with '/', which cannot lead out of the folder that it starts from."""
    if name.strip(".") and "/" not in name and "\\" not in name and "\0" not in name:
        return name
    parts = re.split(r"[\\/]", re.sub(r"^\w+:(?=[\\/])", "", name.replace("\0", "")))
    return "/".join(part for part in parts if part not in ("", ".", "..")) or "unnamed"


def without_suffix(name: str) -> str:
    """Only a picture's suffix goes, as stems hold dots too."""
    dot = name.rfind(".")
    return name[:dot] if dot > 0 and name[dot:].lower() in IMAGE_SUFFIXES else name


def is_picture_name(name: str) -> bool:
    return without_suffix(name) != name


def _loose(stems: Sequence[str]) -> list[str]:
    """Sets aside letter case, accents' encoding, percent-encoding, and the zeros that an id loses."""
    # All the stems are changed at once, as one text with NUL between them.
    text = unicodedata.normalize("NFC", unquote("\0".join(["", *map(str.strip, stems), ""]))).casefold()
    keys = _LEADING_ZEROS.sub("", text).split("\0")[1:-1]
    return keys if len(keys) == len(stems) else list(stems)


@dataclass(frozen=True)
class NameMatch:
    index: Ints
    """For each wanted name, its position among the known ones, or NONE."""
    by_path: bool
    """Whether both sets of names start from the same folder."""
    ambiguous: dict[str, list[str]]
    """Names that could be any of several in the other list."""

    @property
    def paired(self) -> int:
        return int((self.index != NONE).sum())

    def ambiguity(self) -> str:
        shown = list(self.ambiguous.items())[:3]
        return "; ".join(
            f"several are named '{first}'"
            if first == second
            else f"'{name}' could be '{first}' or '{second}'"
            for name, (first, second, *_) in shown
        )


def match_names(wanted: Sequence[str], known: Sequence[str]) -> NameMatch:
    """Pairs one to one: by path where possible, else by as much of the path's end as both have."""
    pairing = _NamePairing(wanted, known)
    spellings: list[_Spelling] = [(wanted, known)]
    pairing.pair(wanted, known)
    for simpler in (_stems, _loose):
        if pairing.unpaired:
            spellings.append((simpler(spellings[-1][0]), simpler(spellings[-1][1])))
            pairing.pair(*spellings[-1])
    by_path = len(pairing.unpaired) < len(wanted)
    if by_path:  # then night/1 is not day/1
        pairing.unpaired = [row for row in pairing.unpaired if "/" not in wanted[row]]
    if pairing.unpaired:
        _pair_across_folders(pairing, spellings)
    return NameMatch(np.array(pairing.index, np.int32), by_path, pairing.ambiguous)


def _stems(names: Sequence[str]) -> list[str]:
    return [without_suffix(name) for name in names]


def _endings(names: Sequence[str], parts: int) -> list[str]:
    return ["/".join(name.split("/")[-parts:]) for name in names]


def _without_kind_folders(names: Sequence[str]) -> list[str]:
    return [_KIND_FOLDER.sub("", name) for name in names]


def _before_upload(stems: Sequence[str]) -> list[str]:
    return _loose([_UPLOAD_PREFIX.sub("", name) for name in _endings(stems, 1)])


def _before_roboflow(stems: Sequence[str]) -> list[str]:
    """Besides adding its ending, Roboflow writes '-' for spaces, dots and brackets."""
    originals = _before_upload([ROBOFLOW_ENDING.sub("", stem) for stem in stems])
    return [_PUNCTUATION.sub("-", name).strip("-") for name in originals]


def _flattened(stems: Sequence[str], above: str = "") -> list[str]:
    return _loose([stem.removeprefix(above).replace("/", "_") for stem in stems])


def _pair_across_folders(pairing: "_NamePairing", spellings: list[_Spelling]) -> None:
    """Pairs names whose paths start from different folders."""
    stems, loose = spellings[1:]
    if any("/" in "".join(names) for names in stems):
        # Ultralytics writes camA/001.jpg as camA_001.txt, starting from the folder that all images share.
        pairing.pair(loose[0], _flattened(stems[1]))
        if shared := shared_prefix(stems[1]).rpartition("/")[0]:
            pairing.pair(loose[0], _flattened(stems[1], f"{shared}/"))
        # Each sub-folder may have its own images/ and labels/, as after a run per camera.
        pairing.pair(_without_kind_folders(loose[0]), _without_kind_folders(loose[1]))
        depth = min(max((name.count("/") for name in names), default=0) for names in stems)
        for parts in range(min(depth, 8) + 1, 0, -1):
            for ours, theirs in spellings:
                if pairing.unpaired:
                    pairing.pair(_endings(ours, parts), _endings(theirs, parts))
    if pairing.unpaired and any(mark in "".join(names) for names in stems for mark in ("-", "__")):
        pairing.pair(_before_upload(stems[0]), _before_upload(stems[1]))
    # Where both sides have Roboflow's hashes, another hash is another image, such as an augmented copy.
    if pairing.unpaired and sum(".rf." in "".join(names) for names in stems) == 1:
        pairing.pair(_before_roboflow(stems[0]), _before_roboflow(stems[1]))


class _NamePairing:
    def __init__(self, wanted: Sequence[str], known: Sequence[str]) -> None:
        self.wanted, self.known = wanted, known
        self.index = [NONE] * len(wanted)
        self.unpaired: Sequence[int] = range(len(wanted))
        self.ambiguous: dict[str, list[str]] = {}

    def pair(self, ours: Sequence[str], theirs: Sequence[str]) -> None:
        """Pairs the names that are still free and have equal keys."""
        if set(ours).isdisjoint(theirs):
            return
        taken = set(self.index)
        free = [row for row in range(len(self.known)) if row not in taken]
        wanted_keys = [ours[row] for row in self.unpaired]
        known_keys = [theirs[row] for row in free]
        targets = dict(zip(known_keys, free, strict=True))
        # Grouping by key only where keys repeat pairs 100,000 names in 0.08 s instead of 0.2 s.
        if len(targets) < len(free) or len(set(wanted_keys)) < len(wanted_keys):
            self._set_aside_ambiguous(
                _grouped(wanted_keys, self.unpaired), _grouped(known_keys, free), targets
            )
        unpaired = []
        for row, key in zip(self.unpaired, wanted_keys, strict=True):
            if key in targets:
                self.index[row] = targets[key]
            else:
                unpaired.append(row)
        self.unpaired = unpaired

    def _set_aside_ambiguous(
        self, wanted: dict[str, list[int]], known: dict[str, list[int]], targets: dict[str, int]
    ) -> None:
        for key, rows in wanted.items():
            if len(known.get(key, ())) > 1:
                self.ambiguous[self.wanted[rows[0]]] = [self.known[row] for row in known[key]]
                del targets[key]
            elif key in known and len(rows) > 1:
                self.ambiguous[self.known[targets.pop(key)]] = [self.wanted[row] for row in rows]


def _grouped(keys: Iterable[str], rows: Iterable[int]) -> dict[str, list[int]]:
    groups = defaultdict(list)
    for key, row in zip(keys, rows, strict=True):
        groups[key].append(row)
    return groups
