from dataclasses import replace

import cv2
import numpy as np
import pytest

from reporter.pictures.features import measure_pictures
from reporter.workers import Workers
from tests.scenes import dataset_of

BOX = [220, 140, 200, 200]


def bar(degrees=0):
    picture = np.full((480, 640), 80, np.uint8)
    corners = cv2.boxPoints(((320, 240), (180, 30), -degrees))
    return cv2.fillConvexPoly(picture, corners.round().astype(np.int32), 220, cv2.LINE_AA)


def measured(folder, pictures, boxes=(BOX,)):
    """None stands for a file that is absent."""
    dataset = dataset_of([(n, 0, box) for n in range(len(pictures)) for box in boxes], [], size=(640, 480))
    for name, picture in zip(dataset.images.names, pictures, strict=True):
        if picture is not None:
            cv2.imwrite(str(folder / name), picture)
    return measure_pictures(replace(dataset.images, root=folder), [dataset.objects], Workers(1))


def test_direction_is_anticlockwise_from_the_horizontal(tmp_path):
    angles = [10, 45, 90, 120, 165]
    [boxes] = measured(tmp_path, [bar(each) for each in angles]).boxes
    assert boxes.direction == pytest.approx(angles, abs=2)
    assert (boxes.coherence > 0.5).all()


def test_blur_and_darkness_are_told_apart(tmp_path):
    features = measured(tmp_path, [bar(20), bar(20) // 3, cv2.GaussianBlur(bar(20), (0, 0), 3)])
    for looks in (features.images, features.boxes[0]):
        assert looks.brightness / looks.brightness[0] == pytest.approx([1, 1 / 3, 1], abs=0.03)
        for plain, dark, blurred in (looks.smoothness, looks.edge_width):
            assert dark == pytest.approx(plain, rel=0.1)
            assert blurred > 1.5 * plain


def test_what_cannot_be_seen_is_unknown(tmp_path):
    features = measured(tmp_path, [bar(), None], boxes=[BOX, [700, 10, 20, 20], [10, 10, 0, 0]])
    assert features.read.tolist() == [True, False]
    assert np.isnan(features.boxes[0].brightness).tolist() == [False, *[True] * 5]


def test_blur_is_measured_at_one_size_whatever_the_pictures_own(tmp_path):
    blurred = cv2.GaussianBlur(bar(20), (0, 0), 4)
    [boxes] = measured(tmp_path, [blurred, cv2.resize(blurred, (960, 720))]).boxes
    assert boxes.edge_width[1] == pytest.approx(boxes.edge_width[0], rel=0.1)


def test_deep_pictures_keep_their_brightness_and_each_set_its_own_boxes(tmp_path):
    dataset = dataset_of([(0, 0, BOX), (1, 0, BOX)], [], size=(640, 480))
    for name, level in zip(dataset.images.names, (10, 200), strict=True):
        cv2.imencode(".png", np.full((480, 640), level << 8, np.uint16))[1].tofile(tmp_path / name)
    features = measure_pictures(replace(dataset.images, root=tmp_path), [dataset.objects] * 2, Workers(1))
    assert [boxes.brightness.tolist() for boxes in features.boxes] == [[10, 200]] * 2


def test_heavy_compression_is_blocky_and_a_dark_or_hazy_jpeg_is_not(tmp_path):
    rng = np.random.default_rng(0)
    scene = cv2.resize(rng.uniform(0, 255, (12, 16)), (640, 480), interpolation=cv2.INTER_CUBIC)
    dark = scene * 0.06 + rng.normal(0, 1, scene.shape)

    def saved(picture, quality):
        _, jpeg = cv2.imencode(
            ".jpg", picture.clip(0, 255).astype(np.uint8), [cv2.IMWRITE_JPEG_QUALITY, quality]
        )
        return cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE)

    pictures = [saved(scene, 8), saved(dark, 85), saved(dark + 140, 85)]
    compressed, *faint = measured(tmp_path, pictures).quality.blockiness
    assert compressed > 1.4
    assert max(faint) < 1.2
