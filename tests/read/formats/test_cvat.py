"""CVAT's groups, subsets, videos and frame numbers."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

from reporter.config.settings import DataSettings
from reporter.read.formats.coco import doubting_crowds
from reporter.read.recognise import read_predictions, read_truth
from reporter.workers import Workers
from tests.read.inputs import ROW_A, counts, folder, picture, read, refusal, says, write
from tests.scenes import A, B

SIZE = "<original_size><width>100</width><height>100</height></original_size>"


def box(more="", left=10, label="cat"):
    return f'<box label="{label}" xtl="{left}" ytl="10" xbr="{left + 20}" ybr="30" {more}/>'


def image(name, body="", more=""):
    return f'<image name="{name}" width="100" height="100" {more}>{body}</image>'


def video(id, source, subset="default", start=0, size=4, step=1):
    return (
        f"<task><id>{id}</id><size>{size}</size><mode>interpolation</mode><subset>{subset}</subset>"
        f"<start_frame>{start}</start_frame><stop_frame>{start + (size - 1) * step}</stop_frame>"
        f"<frame_filter>step={step}</frame_filter>{SIZE}<source>{source}</source></task>"
    )


def track(task, *frames, left=10, more=""):
    boxes = "".join(box(f'frame="{frame}"', left) for frame in frames)
    return f'<track label="cat" task_id="{task}" {more}>{boxes}</track>'


def project(*tasks):
    return f"<project><tasks>{''.join(tasks)}</tasks></project>"


def export(meta, *body):
    return write("annotations.xml", f"<annotations><meta>{meta}</meta>{''.join(body)}</annotations>")


def found_in(*stems):
    return folder("pred", {f"{stem}.txt": f"{ROW_A} .9" for stem in stems})


def labels_in(path):
    return read_truth(path, DataSettings(), Workers())


def test_a_group_is_one_object_for_each_class_and_image():
    parts = box('group_id="1"') + box('group_id="1"', 50) + box('group_id="1"', label="dog")
    loose = box('group_id="0"') + box('group_id="0"', 50)
    objects = read(export("", image("a.jpg", parts), image("b.jpg", loose + box('group_id="1"', 70)))).objects
    assert objects.xywh[:, [0, 2]].tolist() == [[10, 60], [10, 20], [10, 20], [50, 20], [70, 20]]


def test_an_object_is_difficult_only_if_all_its_parts_are():
    hard = box('group_id="1"').replace("/>", '><attribute name="difficult">true</attribute></box>')
    truth = export("", image("a.jpg", hard + box('group_id="1"', 50)), image("b.jpg", hard * 2))
    assert read(truth).objects.difficult.tolist() == [False, True]


def test_grouped_tracks_are_one_track():
    tracks = track(1, 0, more='group_id="3"'), track(1, 0, 1, left=50, more='group_id="3"')
    objects = read(export(video(1, "clip.mp4"), *tracks)).objects
    assert (objects.xywh[:, [0, 2]].tolist(), objects.track.tolist()) == ([[10, 60], [50, 20]], [0, 0])


@pytest.mark.parametrize(
    ("split", "names"),
    [
        ("val", ["b.jpg"]),
        ("train", ["a.jpg"]),
        ("Train", ["a.jpg"]),
        ("all", ["Train/a.jpg", "Validation/b.jpg"]),
    ],
)
def test_the_split_picks_a_subset(split, names):
    truth = export("", image("a.jpg", box(), 'subset="Train"'), image("b.jpg", box(), 'subset="Validation"'))
    assert read(truth, split=split).images.names == names
    assert all(word in refusal(truth, split="test") for word in ("data.split", "Train", "Validation"))


def test_pictures_are_in_the_subsets_folder():
    for subset in ("Train", "Validation"):
        picture(f"images/{subset}/a.jpg")
    truth = export("", image("a.jpg", box(), 'subset="Train"'), image("a.jpg", box(), 'subset="Validation"'))
    assert read(truth).images.root == Path("images/Validation")


def test_a_false_positive_in_an_empty_frame_of_a_project_counts():
    truth = export(project(video(1, "clip.mp4")), track(1, 0))
    assert counts(truth, found_in("clip_1", "clip_4")) == (1, 1, 0)


def test_videos_of_other_subsets_are_left_out():
    tasks = project(video(1, "first.mp4", "Train"), video(2, "second.mp4", "Validation"))
    assert counts(export(tasks, track(1, 0, 1, left=60), track(2, 0)), found_in("second_1")) == (1, 0, 0)


@pytest.mark.parametrize("offset", [8, 0])
@pytest.mark.parametrize("as_images", [False, True])
def test_each_video_of_a_subset_has_its_own_frame_numbers(offset, as_images):
    tasks = project(
        video(1, "first.mp4", start=2, size=3, step=2), video(2, "second.mp4"), video(3, "third.mp4")
    )
    body = [track(1, 2), track(2, offset + 1)]
    if as_images:
        frames = [(1, 2, box()), (2, offset + 1, box()), (3, 12, "")]
        body = [image(f"frame_{n:06d}", shapes, f'task_id="{task}"') for task, n, shapes in frames]
    assert counts(export(tasks, *body), found_in("first_3", "second_2", "third_1")) == (2, 1, 0)


def test_two_tasks_on_the_same_frames_are_refused():
    truth = export(project(video(1, "clip.mp4"), video(2, "clip.mp4")), track(1, 0), track(2, 4))
    assert "tasks 1 and 2" in refusal(truth)


@pytest.mark.parametrize("stem", ["clip_21", "frame_000020"])
def test_the_images_of_a_video_job_count_from_0(stem):
    job = (
        f"<job><mode>interpolation</mode><start_frame>20</start_frame><stop_frame>21</stop_frame></job>{SIZE}"
    )
    truth = export(job, image("frame_000020", box()), image("frame_000021", box(left=60)))
    assert counts(truth, found_in(stem)) == (1, 0, 1)
    predictions = read_predictions(truth, labels_in(truth), DataSettings(), Workers())
    assert predictions.images.frame.tolist() == [21, 22]


def test_a_skeleton_is_the_box_around_its_joints_in_view():
    joints = '<points points="60,60"/><points points="80,80" occluded="1"/><points points="0,0" outside="1"/>'
    gone = '<skeleton label="cat"><points points="5,5" outside="1"/></skeleton>'
    dataset = read(export("", image("a.jpg", f'{box()}<skeleton label="cat">{joints}</skeleton>{gone}')))
    assert dataset.objects.xywh.tolist() == [A, B]


@pytest.mark.parametrize(
    ("crowd", "doubts"), [([True, True, False], ["labels_left_out"]), ([True, False, False], [])]
)
def test_labels_that_are_mostly_crowds_are_doubted(crowd, doubts):
    labels = replace(labels_in(export("", image("a.jpg", box() * 3))), crowd=np.array(crowd))
    assert [doubt.name for doubt in doubting_crowds(labels).doubts] == doubts


def test_cvat_shapes():
    truth = write(
        "annotations.xml",
        """<annotations><meta><job><labels><label><name>dog</name></label><label><name>cat</name></label>
        </labels></job></meta><image id="0" name="a.jpg" width="100" height="100">
        <box label="cat" xtl="10" ytl="10" xbr="30" ybr="30"/><tag label="dog"/>
        <box label="dog" xtl="0" ytl="10" xbr="40" ybr="30" rotation="90"/>
        <polygon label="cat" points="60,60;80,60;70,80"/><points label="cat" points="1,1"/>
        </image><image id="1" name="b.jpg" width="100" height="100"/></annotations>""",
    )
    dataset = read(truth)
    assert (dataset.classes, dataset.images.names) == (["dog", "cat"], ["a.jpg", "b.jpg"])
    assert dataset.objects.xywh == approx(np.array([A, [10, 0, 20, 40], B]))
    assert says(dataset.warnings, "'points'")
