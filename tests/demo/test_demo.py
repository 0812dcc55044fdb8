import cv2
import numpy as np
import pytest

from reporter.demo import make_demo, project, write_scenes
from reporter.demo.scenes import mirrored, photograph
from reporter.errors import OutputError


@pytest.fixture
def few_scenes(monkeypatch):
    monkeypatch.setattr(project, "_SCENES", 3)


def test_running_again_touches_no_file(tmp_path, few_scenes):
    def stamps():
        return {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*") if path.is_file()}

    first = make_demo(tmp_path)
    (first[0].parent / "notes.txt").write_text("mine")
    before = stamps()
    assert make_demo(tmp_path) == first
    assert stamps() == before

    first[0].write_text("name: edited")
    assert make_demo(tmp_path)[0] == tmp_path / "harbour-2/baseline.yaml"
    assert first[0].read_text() == "name: edited"


def test_a_users_own_harbour_folder_is_left_alone(tmp_path, few_scenes):
    (tmp_path / "harbour/images/val").mkdir(parents=True)
    assert make_demo(tmp_path)[0].parent.name == "harbour-2"


def test_a_folder_that_cannot_be_made_is_named(tmp_path, few_scenes):
    (tmp_path / "file").touch()
    with pytest.raises(OutputError, match="Cannot write the demo in"):
        make_demo(tmp_path / "file")


def test_scenes_for_training(tmp_path):
    write_scenes(tmp_path, 6, seed=1, size=(320, 224), split="train")
    data = write_scenes(tmp_path, 2, seed=2, size=(320, 224))
    assert data.read_text().startswith("train: images/train\nval: images/val\n")
    assert [cv2.imread(path).shape for path in (tmp_path / "images/train").iterdir()] == [(224, 320, 3)] * 6


def test_boxes_lie_on_what_they_label():
    buoys = 0
    scenes = list(photograph(12, 1))
    for scene in [*scenes, *map(mirrored, scenes)]:
        assert (scene.corners[:, 2:] > scene.corners[:, :2]).all()
        photo = cv2.imdecode(np.frombuffer(scene.photo, np.uint8), cv2.IMREAD_COLOR).astype(int)
        for x1, y1, x2, y2 in (scene.corners[scene.labels == 4] * (768, 512, 768, 512)).round().astype(int):
            blue, _, red = photo[y1:y2, x1:x2].T
            assert (red > blue).mean() > 0.35  # a buoy is red or yellow, and the sea is not
            buoys += 1
    assert buoys > 10
