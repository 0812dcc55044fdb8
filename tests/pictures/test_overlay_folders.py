import json
import re
from dataclasses import replace
from pathlib import Path, PureWindowsPath

import cv2
import numpy as np
import pytest
from PIL import Image

from reporter.pictures.lettering import font_warnings
from reporter.report.overlays.paths import overlay_paths
from reporter.report.overlays.showcase import SHOWCASE_INDEX
from reporter.report.overlays.write import write_overlays
from reporter.workers import Workers
from tests.circles import with_circles
from tests.helpers import files_under
from tests.pictures.overlay_runs import report_of, with_photos
from tests.scenes import A, B, dataset_of, random_dataset

OUT = Path("out")


@pytest.fixture
def four(tmp_path):
    """Image 0 is right, 1 has a miss, 2 a false alarm, and 3 nothing."""
    dataset = dataset_of([(0, 0, A), (1, 0, A)], [(0, 0, A, 0.9), (2, 1, B, 0.9), (3, 0, B, 0.1)])
    return with_photos(dataset, tmp_path / "images")


def numbers_in(folder):
    return sorted(int(path.stem[-5:]) for path in (OUT / folder).glob("diagnosis_*.jpg"))


@pytest.mark.parametrize(
    ("mode", "expected"), [("worst", [2]), ("errors", [1, 2]), ("all", [0, 1, 2, 3]), ("none", [])]
)
def test_modes(four, mode, expected):
    written = write_overlays(report_of(four, overlays=mode), [2], OUT, Workers())
    assert numbers_in("overlays") == expected
    assert written == {image: f"overlays/diagnosis_{image:05d}.jpg" for image in expected}
    assert OUT.exists() == (mode != "none")


def test_each_box_has_the_colour_of_its_outcome(tmp_path):
    right, missed, false, crowd, below = ([x, 200, 80, 120] for x in range(20, 600, 120))
    dataset = dataset_of(
        [(0, 0, right), (0, 0, missed), (0, 1, crowd, "crowd")],
        [(0, 0, right, 0.9), (0, 0, false, 0.8), (0, 0, below, 0.1)],
        size=(640, 480),
    )
    write_overlays(report_of(with_photos(dataset, tmp_path / "images")), [0], OUT, Workers())
    rgb = np.asarray(Image.open(OUT / "overlays/diagnosis_00000.jpg"), int)
    assert rgb.shape == (480, 640, 3)
    expected = [(0, 255, 0), (255, 0, 0), (0, 0, 255), (160, 160, 160), rgb[100, 5]]
    for x, colour in zip(range(20, 600, 120), expected, strict=True):
        assert np.abs(np.median(rgb[220:300, x], axis=0) - colour).max() < 25


def test_a_turned_photo_with_fractional_boxes_is_drawn_upright(tmp_path):
    exif = Image.Exif()
    exif[274] = 6
    Image.new("RGB", (200, 100)).save(tmp_path / "00000.jpg", exif=exif)
    dataset = dataset_of([], [(0, 0, [0.4, 0.4, 0.2, 0.2], 0.9)], size=(np.nan, np.nan))
    dataset = replace(dataset, images=replace(dataset.images, root=tmp_path, fractional=np.array([True])))
    write_overlays(report_of(dataset), [0], OUT, Workers())
    overlay = cv2.imread(OUT / "overlays/diagnosis_00000.jpg")
    assert overlay.shape == (200, 100, 3)
    assert np.abs(overlay[85:115, [40, 60]] - np.array([255, 0, 0])).mean() < 20


@pytest.mark.parametrize("links", [True, False])
def test_pattern_folders_hold_the_same_overlays(four, monkeypatch, links):
    def refuse(*_):
        raise OSError("no hard links here")

    if not links:
        monkeypatch.setattr(Path, "hardlink_to", refuse)
    report = report_of(four, {"scale": [1, 0, 3], "background": [2, 1]}, report={"worst_images": 2})
    write_overlays(report, [], OUT, Workers())
    assert (numbers_in("patterns/scale"), numbers_in("patterns/background")) == ([0, 1], [1, 2])
    assert files_under(OUT / "patterns/scale").items() < files_under(OUT / "overlays").items()


def test_runs_on_the_same_labels_share_a_showcase(tmp_path):
    dataset = with_photos(random_dataset(1, images=40), tmp_path / "images")
    other = replace(dataset, predictions=dataset.predictions.take(slice(5)))
    indexes = []
    for run, out in [(dataset, tmp_path / "a"), (other, tmp_path / "b")]:
        write_overlays(report_of(run), [], out, Workers())
        indexes.append(json.loads((out / SHOWCASE_INDEX).read_text()))
        assert set(files_under(out)) == {SHOWCASE_INDEX, *indexes[-1].values()}
    assert indexes[0] == indexes[1]
    assert len(indexes[0]) == 16


def test_a_missing_or_broken_image_costs_only_its_picture(four):
    (four.images.root / "00001.jpg").unlink()
    (four.images.root / "00002.jpg").write_bytes(b"\xff\xd8 broken")
    written = write_overlays(report_of(four, {"scale": [1, 0]}, overlays="all"), [], OUT, Workers())
    assert (numbers_in("overlays"), numbers_in("patterns/scale")) == ([0, 3], [0])
    assert list(written) == [0, 3]


def test_a_name_that_no_font_has_is_drawn_as_its_number(four):
    write_overlays(report_of(replace(four, classes=["cat", "\U000f0000"])), [2], OUT, Workers())
    write_overlays(report_of(replace(four, classes=["cat", "#1"])), [2], Path("numbered"), Workers())
    assert files_under(OUT) == files_under(Path("numbered"))
    assert font_warnings(["cat", "café"]) == []
    [warning] = font_warnings(["cat", "\U000f0000"])
    assert "#1 = \U000f0000" in warning


def test_ordinary_names_keep_their_stems_and_folders():
    names = ["a.jpg", "cam 1/夜/a.PNG", "x.rf.12ab.jpg", "clip.v2_17", "con.jpg"]
    assert list(overlay_paths(names, range(5)).values()) == [
        "diagnosis_a.jpg",
        "cam 1/夜/diagnosis_a.jpg",
        "diagnosis_x.rf.12ab.jpg",
        "diagnosis_clip.v2_17.jpg",
        "diagnosis_con.jpg",
    ]


def test_no_name_leaves_the_folder_or_takes_the_file_of_another():
    names = [
        "a.jpg", "a.png", "A.jpg", "../a.jpg", "../../a.jpg", "/a.jpg", "/etc/a.jpg", "./a.jpg", "b//a.jpg",
        "b/a.jpg", "C:/a.jpg", "C:\\x\\..\\a.jpg", "\\\\host\\a.jpg", ".. /a.jpg", "NUL/a.jpg", "com1.x/a",
        "a?.jpg", "a*.jpg", "a\0.jpg", "a\n.jpg", "\udcff.jpg", "é.jpg", "e\u0301.jpg", "", "..", "b./a.jpg",
        "diagnosis_a.jpg/b.jpg", "字" * 300 + "1.jpg", "字" * 300 + "2.jpg", "deep/" * 900 + "a.jpg",
    ]  # fmt: skip
    paths = overlay_paths(names, range(len(names)))
    assert len({path.casefold().replace("e\u0301", "é") for path in paths.values()}) == len(names)
    for image, path in paths.items():
        assert not PureWindowsPath(path).anchor
        assert not re.search(r'[<>:"\\|?*\0\n]|[. ]/|(^|/)(nul|com1)[./]', path, re.IGNORECASE)
        assert overlay_paths(names, [image]) == {image: path}
        (OUT / path).parent.mkdir(parents=True, exist_ok=True)
        (OUT / path).write_bytes(b"")
    assert len(files_under(OUT)) == len(names)


def test_a_shape_is_drawn_by_its_outline_and_not_its_envelope(tmp_path):
    dataset = with_circles(dataset_of([], [(0, 0, [200, 100, 200, 200], 0.9)], size=(640, 480)))
    written = write_overlays(report_of(with_photos(dataset, tmp_path / "images")), [0], OUT, Workers())
    picture = cv2.imread(str(OUT / written[0])).astype(int)
    blue = picture[..., 0] - picture[..., 2] > 100
    assert blue[285:295, 295:305].any()  # the bottom of the circle
    assert not blue[280:310, 380:410].any()  # the envelope's corner
