import csv
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest

import reporter
from reporter.selection.spread import picks
from tests.helpers import invoke
from tests.mend.project import write


def scene(name, images, seed):
    """Every third image holds birds, which the model mostly invents. The others hold more cats, all real."""
    rng, labels, boxes = np.random.default_rng(seed), [], []
    for image in range(images):
        picture = cv2.resize(rng.integers(0, 255, (12, 12, 3), np.uint8), (128, 128))
        write(f"{name}/{name}{chr(97 + image % 26)}{image}x.png", cv2.imencode(".png", picture)[1].tobytes())
        kind, count = ("bird", 3) if image % 3 == 0 else ("cat", 5)
        for n in range(count):
            row = f"{name}{chr(97 + image % 26)}{image}x.png,{kind},{24 * n},40,{24 * n + 20},80"
            boxes.append(f"{row},{rng.uniform(0.5, 0.9)}")
            labels += [row] * (kind == "cat" or n == 0)
    header = "image,class,x1,y1,x2,y2"
    return write(f"{name}.csv", "\n".join([header, *labels])), write(
        f"{name}-model.csv", "\n".join([f"{header},confidence", *boxes])
    )


def test_it_learns_where_the_model_fails_and_leaves_out_near_duplicates():
    reporter.diagnose(*scene("val", 45, 0), images="val", overlays="none").save("report")
    scene("new", 18, 1)
    shutil.copy("val/vala0x.png", "new/newa0x.png")
    cv2.imwrite("new/newd3x.png", cv2.imread("new/newg6x.png")[:, ::-1])
    words = (
        "select",
        "report",
        "data.predictions=new-model.csv",
        "data.images=new",
        "count=6",
        "output=next",
    )
    assert "1 of labelled images, 1 of others" in invoke(*words).output
    with Path("next/selection.csv").open() as file:
        rows = list(csv.DictReader(file))
    numbers = [int(row["image"][4:-5]) for row in rows]
    assert set(numbers[:4]) in ({3, 9, 12, 15}, {6, 9, 12, 15})
    assert all(number % 3 for number in numbers[4:])
    assert "'bird'" in rows[0]["reason"]
    assert [float(row["score"]) for row in rows] == sorted(
        (float(row["score"]) for row in rows), reverse=True
    )

    chosen = reporter.select("report", "new-model.csv", count=100)
    assert list(chosen.table.columns) == ["image", "score", "reason"]
    assert len(chosen.images) == 18
    write("other.csv", Path("new-model.csv").read_text().replace("cat", "bus").replace("bird", "van"))
    with pytest.raises(reporter.InputError):
        reporter.select("report", "other.csv")
    with pytest.raises(reporter.InputError, match="holds a report"):
        chosen.save("report")


def test_the_choice_is_spread_over_the_findings():
    expected = np.array([[3.0, 0]] * 10 + [[0, 2.0]] * 10)
    chosen = [image for image, _ in picks(expected, 10, np.ones(20, bool), np.arange(20))]
    assert chosen[0] < 10
    assert 2 <= sum(image >= 10 for image in chosen) <= 5


def test_a_long_list_has_each_open_group_once_with_falling_scores():
    rng = np.random.default_rng(0)
    group, is_open = rng.integers(0, 1500, 3000), rng.random(3000) < 0.8
    images, scores = map(list, zip(*picks(rng.random((3000, 4)), 2000, is_open, group), strict=True))
    assert is_open[images].all()
    assert sorted(group[images]) == sorted(set(group[is_open]))
    assert scores == sorted(scores, reverse=True)
