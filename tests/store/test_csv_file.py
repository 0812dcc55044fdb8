import json
from pathlib import Path

import reporter
from tests.mend import project


def test_no_file_steers_a_terminal_and_decisions_still_find_their_rows(monkeypatch):
    monkeypatch.setattr(project, "CLASSES", ["=cat\x1b[2J", "=cat\x9b[2J"])
    monkeypatch.setattr(project, "NAMES", [f"\x1b]0;{name}\x07" for name in project.NAMES])
    folder = Path(project.finished(project.coco()))
    texts = {path.name: path.read_text("utf-8") for path in folder.rglob("*.csv")}
    assert [name for name, text in texts.items() if set(text) & set("\x1b\x07\x9b")] == []
    assert r"'=cat\x1b[2J" in texts["suspect_labels.csv"]

    fixed = reporter.fix(folder, project.decide(), "fixed")
    assert dict(fixed.changes) == project.FAULTS
    copy = json.loads(Path("fixed/val.json").read_text("utf-8-sig"))
    assert [each["name"] for each in copy["categories"]] == project.CLASSES
