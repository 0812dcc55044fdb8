from dataclasses import replace

import numpy as np
import pytest

from reporter.explain.conditions.condition import round_quantiles
from reporter.geometry.boxes import Boxes
from tests.explain.simulated import analysed, labelled, missing, with_metadata
from tests.scenes import dataset_of, random_dataset


def measures(dataset):
    return {each.key: each.values for each in analysed(dataset).conditions}


def test_a_cup_on_a_table_is_not_hidden():
    table, cup, tray = [0, 0, 80, 80], [10, 10, 20, 20], [8, 8, 30, 30]
    assert measures(dataset_of([(0, 0, table), (0, 1, cup)], []))["occlusion"].tolist() == [1 / 16, 0]
    assert measures(dataset_of([(0, 0, tray), (0, 1, cup)], []))["occlusion"][1] == 1
    assert measures(dataset_of([(0, 0, tray, "crowd"), (0, 1, cup)], []))["occlusion"][1] == 0


def test_cover_is_near_the_union_counted_pixel_by_pixel():
    dataset = random_dataset(0, images=30, crowds=0, ties=False)
    boxes, errors = dataset.objects.xywh, []
    for row, covered in enumerate(measures(dataset)["occlusion"]):
        x, y = np.meshgrid(
            *(boxes[row, n] + (np.arange(100) + 0.5) / 100 * boxes[row, n + 2] for n in (0, 1))
        )
        union = np.zeros(x.shape, bool)
        for other in np.flatnonzero(dataset.objects.image == dataset.objects.image[row]):
            left, top, width, height = boxes[other]
            under = (x >= left) & (x < left + width) & (y >= top) & (y < top + height)
            if other != row and not (under.mean() >= 0.95 and width * height > 4 * boxes[row, 2:].prod()):
                union |= under
        errors.append(abs(covered - union.mean()))
    assert np.mean(errors) < 0.015
    assert np.quantile(errors, 0.98) < 0.1


def test_size_shape_and_edge():
    boxes = [[0, 40, 10, 40], [30, 30, 5, 20], [50, 10, 10, 40], [50, 70, 40, 10]]
    found = measures(dataset_of([(0, 0, box) for box in boxes], []))
    assert found["size"].tolist() == [20, 10, 20, 20]
    assert found["shape"] == pytest.approx([np.nan, 1, 1, 16], nan_ok=True)  # the first is cut off
    assert found["edge_distance"] == pytest.approx([0, 0.3, 0.1, 0.1])


def test_the_gap_to_the_bottom_edge_and_the_part_of_the_frame():
    found = measures(dataset_of([(0, 0, [20, 88, 10, 10])], []))
    assert found["edge_distance"] == pytest.approx([0.02])
    assert divmod(found["position"][0], 8) == (7, 2)


@pytest.mark.parametrize(
    ("folders", "names"),
    [
        (["home/me/val", "home/me/val/night"], ["val", "val/night"]),
        (["home/me/a", "home/me/a-b", "home/me/a/c"], ["a", "a-b", "a/c"]),
        (["", "night"], [".", "night"]),
    ],
)
def test_folders_are_named_without_the_path_that_they_share(folders, names):
    dataset = labelled(np.random.default_rng(0), images=12)
    files = [f"{folders[n % len(folders)]}/{n}.jpg".lstrip("/") for n in range(12)]
    conditions = analysed(replace(dataset, images=replace(dataset.images, names=files))).conditions
    assert next(each.names for each in conditions if each.key == "folder") == names


def test_an_empty_cell_does_not_turn_eight_numbers_into_ranges():
    dataset = with_metadata(labelled(np.random.default_rng(0), images=36), camera=[*"12345678", ""] * 4)
    conditions = analysed(dataset).conditions
    assert next(each.labels for each in conditions if each.key == "metadata.camera") == [*"12345678"]


def test_without_sizes_scale_is_a_share_of_the_image():
    dataset = dataset_of([(0, 0, [0.1, 0.1, 0.03, 0.03])], [], size=(np.nan, np.nan))
    dataset = replace(dataset, images=replace(dataset.images, fractional=np.ones(1, bool)))
    size = analysed(dataset).conditions[0]
    assert size.labels[size.object_slices(dataset)[0]] == "2 to 5% of the image"


def test_edges_keep_the_digits_that_differ():
    edges = round_quantiles(1_700_000_000 + np.arange(1000.0), (0.25, 0.5))
    assert edges == pytest.approx([1_700_000_250, 1_700_000_500], abs=50)


def test_intervals_cover_the_true_recall_when_images_fail_together():
    covered = []
    for seed in range(40):
        rng = np.random.default_rng(seed)
        dataset = labelled(rng, images=100, per_image=18)
        chance = np.where(rng.random(100) < 0.25, 0.9, 0.1)[dataset.objects.image]
        size = analysed(missing(dataset, chance, rng)).slices[0]
        covered.append(size.low[2] <= 0.7 <= size.high[2])
    assert np.mean(covered) >= 0.875


def test_size_goes_by_the_shape_and_not_by_its_envelope():
    class Diamonds(Boxes):
        def areas(self):
            return super().areas() / 2

    dataset = dataset_of([(0, 0, [0, 0, 20, 40])], [])
    objects = replace(dataset.objects, shapes=Diamonds(dataset.objects.xywh))
    predictions = replace(dataset.predictions, shapes=Diamonds(dataset.predictions.xywh))
    found = measures(replace(dataset, objects=objects, predictions=predictions))
    assert (found["size"][0], found["height"][0]) == (20, 40)
