from dataclasses import replace

import cv2
import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

import reporter
from reporter.audit.duplicates import connected, find_duplicates
from reporter.audit.splits import compare_splits
from reporter.measure.resamples import units_of
from reporter.pictures.thumbnails import thumbnail
from reporter.read.training import TrainingLabels
from reporter.store.open_run import open_run
from reporter.tracking.keys import summary_values
from reporter.workers import Workers
from tests.audit.projects import BOX, HEIGHT, WIDTH, photos, write_project
from tests.scenes import dataset_of


def test_duplicates_are_grouped_and_their_labels_laid_over_each_other(tmp_path):
    evaluated = photos("v", 4)
    evaluated |= {"w-mirrored": evaluated["v0x"][:, ::-1], "w-turned": np.rot90(evaluated["v1x"])}
    evaluated |= {"w-relabelled": evaluated["v2x"]}
    x, y, width, height = BOX
    labels = {
        "w-mirrored": [(0, 1 - x, y, width, height)],
        "w-turned": [(0, y, 1 - x, height, width)],
        "w-relabelled": [(1, *BOX)],
    }
    diagnosis = reporter.diagnose(*write_project(tmp_path, evaluated, labels=labels))
    duplicates = diagnosis.summary["audit"]["duplicates"]
    assert (duplicates["images"], duplicates["groups"], duplicates["without"]["f1"]) == (3, 3, 1)
    assert duplicates["agreement"] == pytest.approx(2 / 3)
    assert duplicates["median_iou"] > 0.97
    assert summary_values(diagnosis.summary)["audit/duplicates"] == 3

    folder = diagnosis.save("out")
    assert "w-relabelled.jpg,v2x.jpg,2,0.0" in (folder / "review/duplicates.csv").read_text()
    assert units_of(open_run(folder, "out").dataset.images).of_image.tolist() == [0, 1, 2, 3, 0, 2, 1]


def test_repeating_the_images_does_not_narrow_the_intervals(tmp_path):
    once = photos("v", 20)
    found = list(once)[:12]
    repeated = {name + again: picture for name, picture in once.items() for again in "abcd"}
    all_found = [name + again for name in found for again in "abcd"]

    def width(paths, **options):
        ends = reporter.diagnose(*paths, **options).summary["intervals"]["recall"]
        return ends["high"] - ends["low"]

    plain = width(write_project(tmp_path / "once", once, found=found))
    paths = write_project(tmp_path / "repeated", repeated, found=all_found)
    assert width(paths) == pytest.approx(plain)
    assert width(paths, audit=False) < 0.6 * plain


def test_labels_that_are_not_there(tmp_path):
    labels = {"v0x": [], "v1x": None, "v2x": []}
    paths = write_project(tmp_path, photos("v", 6), labels=labels, found=["v0x", "v3x", "v4x", "v5x"])
    (tmp_path / "valid/labels/lost.txt").write_text("0 0.5 0.5 0.1 0.1\n")
    diagnosis = reporter.diagnose(*paths)
    audit = diagnosis.summary["audit"]
    assert (audit["unlabelled"]["empty_images"], audit["unlabelled"]["without"]["precision"]) == (3, 1)
    assert audit["without_photo"]["without"]["recall"] == 1
    rows = (diagnosis.save("out") / "review/unlabelled.csv").read_text().splitlines()
    assert rows[1:] == ["v0x.jpg,unlabelled,0.9", "v1x.jpg,without_label_file,", "lost,without_photo,"]


def test_classes_unlike_training():
    """Per class: the share of images that hold it, its objects on each, and their side."""
    random = np.random.default_rng(0)

    def split(images, kinds):
        return [
            (image, label, [0, 0, side, side])
            for image in range(images)
            for label, (share, count, side) in enumerate(kinds)
            if random.random() < share
            for _ in range(count)
        ]

    train = split(600, [(0.4, 2, 20)] * 4 + [(0.005, 30, 20)])
    here = split(150, [(0.4, 2, 20), (0.05, 2, 20), (0.3, 5, 20), (0.4, 2, 8), (0, 0, 0)])
    image, label, size = np.array([(image, label, box[2]) for image, label, box in train]).T
    dataset = dataset_of(here, [], list("abcde"), 150)
    found = compare_splits(dataset, TrainingLabels(600, image, label, size / 100)).differences
    assert [(each.label, each.measure) for each in found] == [(1, "frequency"), (2, "density"), (3, "size")]


@pytest.mark.parametrize(
    ("name", "header", "row"),
    [
        ("gt.txt", "", "{},1,10,10,20,20,1,1,1\n"),
        ("gt.csv", "frame,class,x1,y1,x2,y2\n", "{},a,10,10,30,30\n"),
    ],
)
def test_a_frame_without_a_row_lacks_no_label_file(tmp_path, name, header, row):
    video = cv2.VideoWriter("clip.avi", cv2.VideoWriter.fourcc(*"MJPG"), 10, (WIDTH, HEIGHT))
    for picture in photos("v", 5).values():
        video.write(picture)
    video.release()
    (tmp_path / name).write_text(header + "".join(map(row.format, (1, 2, 3))))
    (tmp_path / f"found-{name}").write_text(header + row.format(1))
    audit = reporter.diagnose(name, f"found-{name}", images="clip.avi").summary["audit"]
    assert (audit["unlabelled"]["empty_images"], audit["without_label_file"]["images"]) == (2, 0)


@pytest.mark.parametrize(("sequence", "groups"), [("aaa", [0, 1, 0]), ("aba", [0, 0, 0])])
def test_frames_of_one_video_are_duplicates_only_if_identical(sequence, groups):
    frame = thumbnail(photos("v", 1)["v0x"][..., 0])
    grainy = (frame + np.random.default_rng(0).normal(0, 3, frame.shape)).clip(0, 255).astype(np.uint8)
    dataset = dataset_of([(image, 0, [20, 20, 50, 50]) for image in range(3)], [])
    dataset = replace(dataset, images=replace(dataset.images, sequence=list(sequence)))
    assert find_duplicates(dataset, np.array([frame, grainy, frame]), Workers(1)).group.tolist() == groups


@pytest.mark.parametrize("pairs", [0, 40, 150, 400])
def test_groups_are_scipys_connected_components(pairs):
    first, second = np.random.default_rng(pairs).integers(300, size=(2, pairs))
    _, component = connected_components(coo_array((np.ones(pairs), (first, second)), (300, 300)), False)
    expected = np.unique(component, return_index=True)[1][component]
    assert connected(first, second, 300).tolist() == expected.tolist()


def test_one_image_is_spoken_of_in_the_singular(tmp_path):
    evaluated = photos("v", 4)
    diagnosis = reporter.diagnose(*write_project(tmp_path, evaluated | {"w-copy": evaluated["v0x"]}))
    assert "1 image repeats another, or nearly; without it mAP50" in diagnosis.summary["audit"]["text"]
