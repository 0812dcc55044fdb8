import errno
import json
import os
import platform
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path

import pytest

from reporter.errors import InputError, OutputError
from reporter.store.folder import _new_draft, new_folder, output_folder
from reporter.store.manifest import finished_files

OUT = Path("out")


def save(files, named=OUT, name="run", then=None):
    def write(folder):
        for file, text in files.items():
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            (folder / file).write_text(text)
        if then:
            raise then

    with output_folder(named, name, write) as folder:
        return folder


def tree(folder=OUT):
    return {p.relative_to(folder).as_posix(): p.is_file() and p.read_text() for p in folder.rglob("*")}


def test_an_unnamed_folder_is_never_replaced():
    folders = [save({"report.html": str(n)}, named=None, name="../a:b") for n in range(3)]
    assert [f.relative_to(Path.cwd()).as_posix() for f in folders] == [
        f"reports/_a_b{n}" for n in ("", "-2", "-3")
    ]
    assert [(folder / "report.html").read_text() for folder in folders] == ["0", "1", "2"]


def test_a_named_folder_loses_our_stale_files_and_keeps_the_users():
    save({"report.html": "old", "overlays/a.jpg": "", "patterns/blur/a.jpg": ""})
    (OUT / "overlays/notes.txt").write_text("mine")
    save({"report.html": "new"})
    files = tree()
    assert files.keys() == {"report.html", "manifest.json", "overlays", "overlays/notes.txt"}
    assert (files["report.html"], files["overlays/notes.txt"]) == ("new", "mine")


@pytest.mark.parametrize("name", ["config.yaml", "manifest.json"])
def test_a_users_file_in_the_way_is_refused(name):
    OUT.mkdir()
    (OUT / name).write_text("mine")
    with pytest.raises(InputError, match="was not written by reporter"):
        save({"config.yaml": "ours"})
    assert tree() == {name: "mine"}


def test_a_users_file_beside_an_earlier_report_is_not_replaced():
    save({"report.html": "old"})
    (OUT / "compare.html").write_text("mine")
    with pytest.raises(InputError, match="was not written by reporter"):
        save({"report.html": "new", "compare.html": "ours"})
    assert tree()["compare.html"] == "mine"


@pytest.mark.parametrize(
    ("failure", "raised"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "full"), OutputError)],
)
def test_a_failure_while_writing_changes_nothing(failure, raised):
    with pytest.raises(raised):
        save({"report.html": "first"}, named=None, then=failure)
    assert tree(Path.cwd()) == {}
    save({"report.html": "old"})
    before = tree()
    with pytest.raises(raised):
        save({"report.html": "new"}, then=failure)
    assert tree() == before


@pytest.mark.parametrize("renames", range(6))
def test_ctrl_c_at_any_rename_brings_the_old_report_back(renames, monkeypatch):
    save({"report.html": "old", "overlays/a.jpg": "a"})
    before, replace, calls = tree(), Path.replace, iter(range(100))

    def interrupted(source, target):
        replace(source, target)
        if next(calls) == renames:
            raise KeyboardInterrupt

    monkeypatch.setattr(Path, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        save({"report.html": "new", "patterns/b.jpg": "b"})
    assert tree() == before


def test_a_second_run_on_one_folder_is_turned_away():
    with output_folder(OUT, "first", lambda folder: (folder / "report.html").write_text("first")):
        with pytest.raises(OutputError, match="Another run"):
            save({"report.html": "second"})
        assert finished_files(OUT) == ["report.html"]


def test_a_manifest_cannot_make_us_delete_outside_the_folder():
    outside = Path("precious.txt").resolve()
    outside.write_text("keep")
    OUT.mkdir()
    (OUT / "link").symlink_to(Path.cwd())
    files = ["../precious.txt", str(outside), "link/precious.txt"]
    (OUT / "manifest.json").write_text(json.dumps({"format": 1, "complete": True, "files": files}))
    save({"report.html": "new"})
    assert outside.read_text() == "keep"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 3}, "Upgrade"),
        ({"format": 3, "files": {"report.html": 3}}, "Upgrade"),
        ({"complete": False}, "half written"),
        ({"files": None}, "is damaged"),
    ],
)
def test_a_newer_damaged_or_half_written_folder_is_refused(change, message):
    manifest = save({"report.html": "old"}) / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change))
    with pytest.raises(InputError, match=message):
        finished_files(OUT)


def test_a_manifest_that_cannot_be_read_is_named():
    (OUT / "manifest.json").mkdir(parents=True)
    with pytest.raises(InputError, match=r"manifest\.json: "):
        finished_files(OUT)


@pytest.mark.parametrize("name", ["review/labels.csv", "overlays/stale.jpg"])
@pytest.mark.parametrize("first_release", [False, True])
def test_an_edited_file_stops_the_rerun_until_it_is_moved(name, first_release):
    save({"report.html": "old", "review/labels.csv": "ours", "overlays/stale.jpg": "ours"})
    manifest = OUT / "manifest.json"
    if first_release:
        manifest.write_text(json.dumps({"format": 1, "complete": True, "files": finished_files(OUT)}))
    (OUT / name).write_text("mine")
    edited_at = manifest.stat().st_mtime + (0.1 if first_release else -60)
    os.utime(OUT / name, (edited_at, edited_at))
    before, new = tree(), {"report.html": "new", "review/labels.csv": "new"}
    with pytest.raises(InputError, match=f"'{name}' changed after"):
        save(new)
    assert tree() == before
    (OUT / name).rename(OUT / "kept")
    save(new)
    assert tree().items() >= {**new, "kept": "mine"}.items()


@pytest.mark.parametrize(("first_release", "delay"), [(False, 3600), (True, 0.5)])
def test_a_copied_folder_is_not_taken_for_an_edited_one(first_release, delay):
    files = dict.fromkeys("abcd", "old")
    manifest = save(files) / "manifest.json"
    if first_release:
        manifest.write_text(json.dumps({"format": 1, "complete": True, "files": list(files)}))
    for name in files:
        os.utime(OUT / name, (manifest.stat().st_mtime + delay,) * 2)
    assert (save({"a": "new"}) / "a").read_text() == "new"


@pytest.mark.parametrize(
    ("opening", "left"),
    [
        ("output_folder(None, 'run', write)", ["run", "run-2"]),
        ("new_folder(Path('reports', NAME))", ["last", "meanwhile"]),
    ],
)
def test_a_killed_runs_draft_goes_with_the_next_and_a_living_ones_stays(opening, left):
    def started(name, then=""):
        script = f"""
from pathlib import Path
from reporter.store.folder import new_folder, output_folder
NAME = {name!r}
def write(draft):
    (draft / "summary.json").write_text("{{}}")
    {then}
with {opening} as folder:
    write(folder)
"""
        return subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    with started("killed", "print(flush=True); input()") as killed:
        killed.stdout.readline()
        with started("meanwhile") as meanwhile:
            assert meanwhile.wait() == 0
        assert list(Path("reports").glob("*/.reporter-scratch/*/summary.json"))
        killed.kill()
    with started("last") as last:
        assert last.wait() == 0
    assert sorted(path.name for path in Path("reports").iterdir()) == left
    assert not list(Path("reports").rglob(".reporter-*"))


def test_a_draft_stays_if_its_machines_locks_may_not_reach_this_one(monkeypatch):
    def write(draft):
        (draft / "a").write_text("first")
        with monkeypatch.context() as elsewhere:
            elsewhere.setattr(platform, "node", lambda: "another node")
            elsewhere.setattr("reporter.store.folder.file_lock", lambda *_, **__: nullcontext())
            save({"b": "second"}, named=None)
            with new_folder(Path("reports/copy-2")):
                pass

    with output_folder(None, "run", write) as report, new_folder(Path("reports/copy")) as draft:
        write(draft)
    assert (report / "a").read_text() == Path("reports/copy/a").read_text() == "first"


def test_a_killed_runs_draft_stays_in_a_folder_that_holds_anything_else():
    """A kill during the move leaves the previous report's files in it."""
    folder = save({"a": "old"}, named=None)
    (_new_draft(folder, "old") / "b").write_text("old")
    (folder / ".reporter-lock").touch()
    before = tree(folder)
    assert save({"a": "new"}, named=None) != folder
    assert tree(folder) == before
