"""Locks an output folder and fills it all at once, so that a failed run leaves the last report whole."""

import itertools
import os
import platform
import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import Timeout

from reporter.errors import InputError, OutputError, examples
from reporter.mend.files import require_outside
from reporter.store.edits import edited_files, file_digest
from reporter.store.locks import file_lock
from reporter.store.manifest import MANIFEST, Manifest, folder_format, read_manifest, write_manifest

DEFAULT_PARENT = Path("reports")
_LOCK, _SCRATCH, _ASIDE = ".reporter-lock", ".reporter-scratch", ".reporter-"


@contextmanager
def output_folder(named: Path | None, name: str, write: Callable[[Path], object]) -> Iterator[Path]:
    """Has `write` fill an empty folder, moves its files into place, and keeps other runs out meanwhile.

    Without `named`, the place is a new folder called after `name`.
    """
    with ExitStack() as held:
        try:
            folder = held.enter_context(_created(named, name))
            _lock(folder, held)
            _fill(folder, write)
        except OSError as error:
            if _concerns_an_input(error, named or DEFAULT_PARENT):
                raise
            raise OutputError(
                f"Cannot write {named or DEFAULT_PARENT}: {error.strerror or error}. "
                "Nothing in it was changed. Mend that, or set output to another folder."
            ) from error
        yield folder


@contextmanager
def new_folder(folder: Path, sources: Iterable[Path | None] = ()) -> Iterator[Path]:
    """Yields a draft, which becomes `folder`. It may not lie in `sources`, which are read whole."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(
            f"output: {folder} already holds files, and none is ever replaced. Name a new folder."
        )
    require_outside(folder, sources)
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        for earlier in folder.parent.glob(f"{_ASIDE}*"):
            _remove_if_abandoned(earlier)
        with TemporaryDirectory(prefix=_ASIDE, dir=folder.parent) as aside, file_lock(Path(aside, _LOCK)):
            draft = _new_draft(Path(aside), folder.name)
            yield draft
            if folder.exists():  # it may be someone's working folder, so it stays
                for entry in draft.iterdir():
                    entry.rename(folder / entry.name)
            else:
                draft.rename(folder)
    except OSError as error:
        raise OutputError(f"Cannot write {folder}: {error.strerror or error}. Set another output.") from error


def _new_draft(folder: Path, name: str) -> Path:
    draft = folder / _SCRATCH / name
    draft.mkdir(parents=True)
    _made_here(folder).touch()
    return draft


def _made_here(folder: Path) -> Path:
    """Marks a draft as this machine's. On a shared disk, another machine's lock may not be seen."""
    return folder / _SCRATCH / f"{_ASIDE}{folder_name(platform.node())}"


def _remove_if_abandoned(folder: Path) -> None:
    """One that holds nothing but a killed run's draft. A run that still lives holds the lock."""

    def is_only_a_draft() -> bool:
        return {entry.name for entry in folder.iterdir()} == {_LOCK, _SCRATCH} and _made_here(folder).exists()

    with suppress(OSError):  # as filelock's `Timeout` is
        if is_only_a_draft():
            with file_lock(folder / _LOCK, blocking=False):
                if not is_only_a_draft():  # its run has just finished
                    return
                shutil.rmtree(folder / _SCRATCH)
            folder.rmdir()


def _concerns_an_input(error: OSError, output: Path) -> bool:
    """`write` reads too. An error that names no file, as a full disk's, is the output's."""
    if not isinstance(error.filename, str):
        return False
    file, output = Path(error.filename).absolute(), output.absolute()
    return not (file.is_relative_to(output) or output.is_relative_to(file))


def destination(folder: Path) -> Path:
    """Where the files that are being written in `folder` will lie in the end."""
    return folder.parents[1] if folder.parent.name == _SCRATCH else folder


@contextmanager
def _created(named: Path | None, name: str) -> Iterator[Path]:
    wanted = (named or DEFAULT_PARENT / folder_name(name)).absolute()
    new_parents = [parent for parent in wanted.parents if not parent.exists()]
    wanted.parent.mkdir(parents=True, exist_ok=True)
    existed = named is not None and wanted.is_dir()
    for number in itertools.count(1):
        folder = wanted if number == 1 else wanted.with_name(f"{wanted.name}-{number}")
        if named is None:
            _remove_if_abandoned(folder)
        try:
            folder.mkdir(exist_ok=named is not None)
            break
        except FileExistsError:
            if named:
                raise InputError(f"output: {named} is a file. Name a folder.") from None
    try:
        yield folder
    except BaseException:
        _remove_if_empty([] if existed else [folder, *new_parents])
        raise


def _lock(folder: Path, held: ExitStack) -> None:
    try:
        held.enter_context(file_lock(folder / _LOCK, blocking=False))
    except Timeout:
        raise OutputError(f"Another run is writing {folder}. Wait for it, or set another output.") from None


def _fill(folder: Path, write: Callable[[Path], object]) -> None:
    scratch = folder / _SCRATCH
    shutil.rmtree(scratch, ignore_errors=True)  # a killed run's
    previous = read_manifest(folder)
    old = previous.files if previous else []
    draft = _new_draft(folder, "new")
    try:
        write(draft)
        new = sorted(path.relative_to(draft).as_posix() for path in draft.rglob("*") if path.is_file())
        not_yet_ours = set(new) - set(old) if previous else {*new, MANIFEST}
        _refuse_foreign_files(folder, not_yet_ours)
        if previous and (edited := edited_files(folder, previous)):
            raise InputError(
                f"{folder}: {examples(edited)} changed after the report was written, and a new report would "
                "lose those edits. Rename, move or delete what was edited, or set output to another folder."
            )
        _swap(folder, old, new, scratch)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _refuse_foreign_files(folder: Path, names: set[str]) -> None:
    for name in sorted(names):
        if os.path.lexists(folder / name):
            raise InputError(
                f"{folder / name} was not written by reporter, and the report would replace it. "
                "Move it, or set output to another folder."
            )


def _swap(folder: Path, old: list[str], new: list[str], scratch: Path) -> None:
    """Only renames, undone if one fails or Ctrl-C comes. After a kill, the manifest says so."""
    manifest, kept_manifest = folder / MANIFEST, scratch / "previous.json"
    if manifest.exists():
        shutil.copy2(manifest, kept_manifest)
    moves = [(folder / name, scratch / "old" / name) for name in old if (folder / name).is_file()]
    moves += [(scratch / "new" / name, folder / name) for name in new]
    digests = {name: file_digest(scratch / "new" / name) for name in new}
    format = folder_format(scratch / "new")
    started = 0
    try:
        for parent in {target.parent for _, target in moves}:
            parent.mkdir(parents=True, exist_ok=True)
        write_manifest(Manifest(format, complete=False, files=sorted({*old, *new})), folder, scratch)
        for source, target in moves:
            started += 1
            source.replace(target)
        write_manifest(Manifest(format, complete=True, files=new, digests=digests), folder, scratch)
    except BaseException:
        for source, target in reversed(moves[:started]):
            if not source.exists():
                target.replace(source)
        if kept_manifest.exists():
            kept_manifest.replace(manifest)
        else:
            manifest.unlink(missing_ok=True)
        raise
    finally:
        subfolders = {parent for name in {*old, *new} for parent in Path(name).parents[:-1]}
        _remove_if_empty([folder / subfolder for subfolder in sorted(subfolders, reverse=True)])


def _remove_if_empty(folders: list[Path]) -> None:
    for folder in folders:
        with suppress(OSError):
            folder.rmdir()


def folder_name(name: str) -> str:
    return re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", name)[:60].strip(". ") or "report"
