"""What trackers and runs on video write: track ids, poses, strides and MOTChallenge's classes."""

import pytest

from tests.read.inputs import ROW_A, ROW_B, counts, folder, picture, read, refusal, write, yolo_row

SQUARE = "0 .1 .1 .3 .1 .3 .3 .1 .3"


def frames(path, row_of, numbers=range(1, 9)):
    return folder(path, {f"clip_{n}.txt": row_of(n) for n in numbers})


def test_scores_in_whole_percent_are_no_track_ids():
    truth = frames("gt", lambda n: f"{ROW_A}\n{ROW_B}")
    tied = frames("tied", lambda n: f"{ROW_A} {80 + n}\n{ROW_B} 84")
    assert read(truth, tied).predictions.confidence[:2].tolist() == [0.81, 0.84]
    untied = frames("untied", lambda n: f"{ROW_A} {80 + n}\n{ROW_B} {n}")
    assert "data.prediction_columns" in refusal(truth, untied)
    assert counts(truth, untied, prediction_columns="class cx cy w h confidence") == (8, 0, 8)


def test_numbers_that_recur_from_frame_to_frame_are_track_ids():
    tracked = frames("pred", lambda n: f"{ROW_A} 7\n{ROW_B} {30 + n // 4}")
    assert not read(frames("gt", lambda n: ROW_A), tracked).predictions.has_confidence


def test_high_numbers_that_recur_could_be_a_steady_models_percentages():
    steady = frames("pred", lambda n: f"{ROW_A} 91\n{ROW_B} 87")
    assert "percent or track ids" in refusal(frames("gt", lambda n: ROW_A), steady)


@pytest.mark.parametrize("shape", [SQUARE, f"{ROW_A} .12 .12 .97 .28 .28 .97"], ids=["polygon", "pose"])
@pytest.mark.parametrize("track", [lambda n: "", lambda n: 1, lambda n: 1 + n % 2, lambda n: n // 5 or ""])
def test_few_track_ids_and_two_keypoints(shape, track):
    found = read(
        frames("gt", lambda n: ROW_A), frames("pred", lambda n: f"{shape} .8 {track(n)}")
    ).predictions
    assert found.xywh.round(6).tolist() == [[0.1, 0.1, 0.2, 0.2]] * 8
    assert found.confidence.tolist() == [0.8] * 8


def test_a_label_folder_takes_kpt_shape_from_its_data_yaml():
    picture("set/images/val/a.jpg")
    write("set/labels/val/a.txt", f"{ROW_A} .2 .2 .21 .21")
    write("set/data.yaml", "val: images/val\nnc: 1\nkpt_shape: [2, 2]")
    assert read("set/labels/val").objects.xywh.round().tolist() == [[10, 10, 20, 20]]


def test_predictions_share_the_pose_that_the_labels_show():
    truth = folder("gt", {"a.txt": f"{ROW_A} .2 .2 2"})
    assert counts(truth, folder("pred", {"a.txt": f"{ROW_A} .2 .2 .97 .8"})) == (1, 0, 0)


@pytest.mark.parametrize("speed", [0, 2])
@pytest.mark.parametrize("kind", ["mot", "yolo"])
def test_a_stride_is_refused_until_it_is_stated(kind, speed):
    if kind == "mot":
        truth = write("gt.txt", "\n".join(f"{n},1,{speed * n},10,20,20,1,1,1" for n in range(1, 32)))
    else:
        truth = frames("gt", lambda n: yolo_row(0, [speed * n, 10, 20, 20]), range(1, 32))
    run = frames("run/labels", lambda n: yolo_row(0, [speed * 3 * n, 10, 20, 20], 0.9), range(1, 11))
    size = {"image_size": (100, 100)}
    assert "data.frame_stride=3" in refusal(truth, run, **size)
    assert read(truth, run, frame_stride=3, **size).images.frame.tolist() == list(range(3, 31, 3))
    assert len(read(truth, run, frame_stride=1, **size).images) == 31
    write("run/args.yaml", "mode: predict\nvid_stride: 3")
    assert counts(truth, "run", **size) == (10, 0, 0)


def test_a_run_that_stopped_half_way_is_no_stride():
    truth = frames("gt", lambda n: yolo_row(0, [2 * n, 10, 20, 20]), range(1, 31))
    run = frames("run", lambda n: yolo_row(0, [2 * n, 10, 20, 20], 0.9), range(1, 16))
    assert counts(truth, run) == (15, 0, 15)


def test_a_stride_needs_numbered_frames():
    photos = folder("gt", {"a.txt": ROW_A})
    assert "data.frame_stride" in refusal(photos, photos, frame_stride=2)


@pytest.mark.parametrize(("sequence", "false_positives"), [("MOT20-01", 0), ("MOT17-02", 1)])
def test_mot20_alone_excuses_boxes_on_unmotorised_vehicles(sequence, false_positives):
    truth = write(f"{sequence}/gt/gt.txt", "1,1,10,10,20,20,1,1,1\n1,2,60,60,20,20,0,6,1")
    found = write("det.txt", "1,-1,10,10,20,20,.9\n1,-1,60,60,20,20,.9")
    assert counts(truth, found) == (1, false_positives, 0)


@pytest.mark.parametrize(
    ("endings", "classes"),
    [(("1,0,0", "4,1,2"), 2), (("-1,-1,-1",) * 2, 1), (("0,0,0",) * 2, 1), (("3,12,0", "5,14,0"), 1)],
)
def test_ten_columns_hold_a_class_or_world_coordinates(endings, classes):
    truth = write("gt.txt", "1,1,10,10,20,20,1,{}\n1,2,60,60,20,20,1,{}".format(*endings))
    assert len(read(truth).classes) == classes


def test_a_stride_goes_with_frames_that_have_no_label_file():
    for number in range(1, 31):
        picture(f"gt/clip_{number}.jpg")
    truth = frames("gt", lambda n: yolo_row(0, [2 * n, 10, 20, 20]), range(1, 15))
    run = frames("run", lambda n: yolo_row(0, [4 * n, 10, 20, 20], 0.9), range(1, 8))
    assert counts(truth, run, frame_stride=2) == (7, 0, 0)


def test_predictions_on_frames_outside_a_cvat_job_are_no_doubt():
    box = '<box label="cat" xtl="10" ytl="10" xbr="30" ybr="30"/>'
    images = "".join(f'<image name="frame_{n:06d}" width="100" height="100">{box}</image>' for n in (2, 3))
    job = "<job><mode>interpolation</mode><start_frame>2</start_frame><stop_frame>3</stop_frame></job>"
    truth = write("annotations.xml", f"<annotations><meta>{job}</meta>{images}</annotations>")
    dataset = read(truth, frames("run", lambda n: yolo_row(0, [10, 10, 20, 20], 0.9), range(1, 5)))
    assert len(dataset.predictions) == 2
    assert not dataset.doubts
