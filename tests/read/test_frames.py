"""Videos, and images that are numbered frames."""

from pathlib import Path

import cv2
import numpy as np
import pytest

from tests.read.inputs import (
    MOT17,
    ROW_A,
    ROW_B,
    coco,
    counts,
    folder,
    read,
    refusal,
    says,
    scattered,
    write,
    yolo_row,
)


@pytest.fixture
def video():
    writer = cv2.VideoWriter("clip.avi", cv2.VideoWriter.fourcc(*"MJPG"), 10, (100, 100))
    for _ in range(12):
        writer.write(np.zeros((100, 100, 3), np.uint8))
    writer.release()
    return "clip.avi"


def test_a_video_with_a_file_per_frame(video):
    truth = folder("gt", {"clip_2.txt": ROW_A, "clip_10.txt": ROW_A})
    predictions = folder("pred", {"clip_10.txt": f"{ROW_A} .9", "clip_11.txt": f"{ROW_B} .9"})
    dataset = read(truth, predictions, images=video)
    assert dataset.images.frame.tolist() == list(range(1, 13))
    assert (dataset.objects.image.tolist(), dataset.predictions.image.tolist()) == ([1, 9], [9, 10])
    assert (dataset.images.root.name, dataset.images.size[0].tolist()) == (video, [100, 100])


def test_mot_labels_against_ultralytics_frames(video):
    predictions = folder("pred", {"clip_2.txt": f"{ROW_A} .9", "clip_9.txt": f"{ROW_A} .9"})
    assert counts(write("gt.txt", MOT17), predictions, images=video) == (1, 1, 1)


def test_frames_counted_from_zero(video):
    truth = folder("gt", {"frame_000000.txt": "", "frame_000001.txt": ROW_A})
    assert counts(truth, folder("one", {"clip_2.txt": f"{ROW_A} .9"}), images=video) == (1, 0, 0)
    same = folder("zero", {"frame_000001.txt": f"{ROW_A} .9", "frame_000005.txt": f"{ROW_A} .9"})
    assert read(truth, same, images=video).predictions.image.tolist() == [1, 5]


def test_labels_past_the_videos_end_and_of_no_video(video):
    assert says(read(folder("gt", {"clip_20.txt": ROW_A}), images=video).warnings, "12 frames")
    assert "clip_1.txt" in refusal(folder("other", {"a.txt": ROW_A}), images=video)


def test_cvat_tracks():
    box = '<box frame="{}" outside="{}" xtl="10" ytl="10" xbr="30" ybr="30"/>'
    track = f'<track id="0" label="cat">{box.format(1, 0)}{box.format(2, 1)}</track>'
    truth = write(
        "a.xml", f"<annotations><meta><task><stop_frame>3</stop_frame></task></meta>{track}</annotations>"
    )
    assert len(read(truth).images) == 4
    assert counts(truth, write("det.txt", "2,-1,10,10,20,20,.9")) == (1, 0, 0)


def test_numbered_images_are_frames_when_their_objects_move_little():
    truth = folder("gt", {f"{n}.txt": yolo_row(0, [2 * n, 10, 20, 20]) for n in range(1, 31)})
    assert read(truth).images.frame.tolist() == list(range(1, 31))


def test_centred_photos_that_are_named_after_their_class_are_no_frames():
    rows = {
        f"{name}-{n}.txt": yolo_row(label, [10, 10, 80, 80])
        for label, name in enumerate("abcd")
        for n in range(8)
    }
    assert read(folder("gt", rows)).images.frame is None


@pytest.mark.parametrize(
    ("name", "is_frame"), [("{}.jpg", False), ("IMG_{:012d}.jpg", False), ("frame_{}.jpg", True)]
)
def test_numbers_alone_make_no_sequence(name, is_frame):
    truth = coco(
        [(image, 1, box) for image, _, box in scattered()], {n: name.format(n) for n in range(1, 13)}
    )
    assert (read(truth).images.frame is not None) == is_frame


def test_a_path_to_the_top_of_the_disk_is_not_searched():
    assert "top of the disk" in refusal(write("gt.txt", MOT17), images=Path.cwd().anchor)
