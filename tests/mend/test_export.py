import json
from pathlib import Path

import pytest

import reporter
from tests.helpers import invoke
from tests.mend import project


def test_the_tasks_hold_the_labels_and_the_doubts():
    project.finished(project.yolo())
    assert "4 suspects on 3 images" in invoke("export", "report", "output=tasks").output
    assert sorted(path.name for path in Path("tasks/images").iterdir()) == ["ima.jpg", "imb.jpg", "imc.jpg"]

    tasks = {
        task["data"]["image"][-7:]: task
        for task in json.loads(Path("tasks/label_studio_tasks.json").read_text())
    }
    [proposed] = tasks["imc.jpg"]["predictions"][0]["result"]
    assert [proposed["value"][key] for key in ("x", "y", "width", "height")] == pytest.approx([6, 20, 20, 50])
    assert tasks["imb.jpg"]["data"]["doubts"] == "A label of 'dög & co' may be 'cat'."
    for name, objects in {"label_studio_tasks.json": 4, "cvat_annotations.xml": 6}.items():
        read = reporter.evaluate(f"tasks/{name}", project.write("none.json", "[]"))
        assert read.summary["counts"]["objects"] == objects

    decisions = project.decide(lambda row: "reject" * (row["kind"] == "missing"))
    assert reporter.export("report", "fewer", decisions=decisions).images == 2
