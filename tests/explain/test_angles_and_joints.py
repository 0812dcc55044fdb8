"""Faults planted in oriented boxes and poses are named, and sound models are left alone."""

import numpy as np
import pytest

import reporter
from reporter.geometry.skeleton import COCO_SIGMAS
from tests.point_scenes import NAMES, people, vehicles

WRISTS = [NAMES.index("left_wrist"), NAMES.index("right_wrist")]
ANKLES = [NAMES.index("left_ankle"), NAMES.index("right_ankle")]


def titles(files, geometry):
    findings = reporter.diagnose(*files, geometry=geometry).summary["findings"]
    return [finding["title"] for finding in findings if finding["kind"] != "threshold"]


@pytest.mark.parametrize(
    ("turn", "title"),
    [
        (lambda angle, rng: -angle, "Boxes are turned the wrong way"),
        (lambda angle, rng: 0, "Boxes are not turned"),
        (lambda angle, rng: angle + np.pi / 2 * (rng.random() < 0.3), "Boxes lie across their objects"),
        (lambda angle, rng: angle + 0.15, "Boxes are turned too far one way"),
        (lambda angle, rng: angle + rng.normal(0, 0.25), "Boxes at the wrong angle"),
        (lambda angle, rng: angle + np.pi + rng.normal(0, 0.01), None),
    ],
)
def test_errors_of_angle(turn, title):
    assert titles(vehicles(turn), "obb")[:1] == ([title] if title else [])


def test_a_growing_angle_is_called_clockwise():
    findings = reporter.diagnose(*vehicles(lambda angle, rng: angle + 0.15), geometry="obb").summary[
        "findings"
    ]
    assert "100% of them are turned clockwise" in next(
        each["text"] for each in findings if each["kind"] == "angle_error"
    )


def test_the_true_angle_is_a_condition_without_pictures():
    def lose_the_steep(angle, rng):
        return angle if abs(angle) < 1 else None

    findings = reporter.diagnose(*vehicles(lose_the_steep, count=400), geometry="obb").summary["findings"]
    assert findings[0]["kind"] == "angle"
    assert "from the horizontal" in findings[0]["text"]


def swap_wrists(points, other, rng):
    if rng.random() < 0.4:
        points[WRISTS] = points[WRISTS[::-1]]


def borrow_ankles(points, other, rng):
    if rng.random() < 0.4:
        points[ANKLES] = other[ANKLES]


def lose_wrists(points, other, rng):
    if rng.random() < 0.4:
        points[WRISTS, 1] -= 90


def shake(points, other, rng):
    points += rng.normal(0, 90, (17, 2)) * np.array([*COCO_SIGMAS.values()])[:, None]


@pytest.mark.parametrize(
    ("change", "title"),
    [
        (swap_wrists, "Wrists are swapped left for right"),
        (borrow_ankles, "Ankles are put on a neighbour"),
        (lose_wrists, "Wrists are lost"),
        (shake, "imprecise"),
    ],
)
def test_errors_of_joints(change, title):
    assert titles(people(change, gap=130), "keypoints")[0].endswith(title)


def test_sound_poses_have_no_finding():
    assert titles(people(lambda *_: None), "keypoints") == []
