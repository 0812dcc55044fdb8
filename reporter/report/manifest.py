"""manifest.json: which files of an output folder are ours, and whether they are all there."""

from pathlib import Path, PureWindowsPath

import msgspec

from reporter.errors import InputError
from reporter.report.summary import FORMAT

MANIFEST = "manifest.json"


class Manifest(msgspec.Struct, frozen=True):
    format: int
    complete: bool
    """False only while a new report's files are being moved in."""
    files: list[str]
    """Relative to the folder, with '/'."""


def read_manifest(folder: Path) -> Manifest | None:
    """None if the folder has no manifest of ours."""
    try:
        manifest = msgspec.json.decode((folder / MANIFEST).read_bytes(), type=Manifest)
    except (FileNotFoundError, NotADirectoryError, msgspec.DecodeError):
        return None
    if manifest.format > FORMAT:
        raise InputError(
            f"{folder} is in format {manifest.format}, and this release knows formats up to {FORMAT}. "
            "Upgrade detection-reporter."
        )
    # Listed files get deleted and uploaded, and a folder may have come from anywhere.
    inside = [name for name in manifest.files if _lies_inside(folder, name)]
    return Manifest(manifest.format, manifest.complete, inside)


def finished_files(folder: Path) -> list[str]:
    """The files of a finished output folder. Anything else is refused."""
    manifest = read_manifest(folder)
    if manifest is None:
        raise InputError(
            f"{folder} is not an output folder: it has no {MANIFEST}. Name one that `reporter run` wrote."
        )
    if not manifest.complete:
        raise InputError(
            f"{folder} is half written, as its run was killed. Run it again with the same output."
        )
    return manifest.files


def write_manifest(folder: Path, files: list[str], *, complete: bool, scratch: Path) -> None:
    draft = scratch / MANIFEST
    draft.write_bytes(msgspec.json.format(msgspec.json.encode(Manifest(FORMAT, complete, sorted(files)))))
    draft.replace(folder / MANIFEST)


def _lies_inside(folder: Path, name: str) -> bool:
    spelled = PureWindowsPath(name)  # knows both separators, and drives
    if spelled.anchor or ".." in spelled.parts:
        return False
    return (folder / name).resolve().is_relative_to(folder.resolve())
