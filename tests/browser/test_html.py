"""What the file holds. These need no browser."""

import base64
import io
import re
from dataclasses import replace
from functools import reduce

import numpy as np
import pytest
from PIL import Image

from reporter.report.html.box_table import boxes_to_keep
from reporter.report.html.listings import choose_listings
from reporter.report.html.parts import MOST_BYTES
from tests.browser.reports import data_in, html_of, metrics_in, report_of, with_pictures
from tests.scenes import A, B, Z, dataset_of, random_dataset


def jpegs_in(html):
    return [base64.b64decode(text) for text in re.findall(r"data:image/jpeg;base64,([^\"]+)", html)]


def test_every_marked_number_is_that_of_the_summary():
    report = report_of(random_dataset(0))
    metrics = metrics_in(html_of(report))
    assert {f"coco.{key}" for key in report.summary["coco"]} | {"overall.map50", "errors.missed.count"} < set(
        metrics
    )
    for path, text in metrics.items():
        group, *keys = (
            re.fullmatch(r"(slices)\.(\w+)\.(.*)\.(\w+)", path).groups()
            if path.startswith("slices.")
            else path.split(".")
        )
        value = reduce(dict.get, keys, report.summary[group])
        digits = len(text.partition(".")[2])
        assert (
            text == "n/a"
            if value is None
            else float(text.strip("<>")) == pytest.approx(value, abs=10**-digits * 0.99)
        )


def test_the_same_input_gives_the_same_page_with_no_path_exif_or_repeated_picture(tmp_path):
    dataset = with_pictures(random_dataset(0), tmp_path / "private")
    first = tmp_path / "private" / dataset.images.names[0]
    exif = Image.Exif()
    exif[0x010F] = "secret camera"
    Image.open(first).copy().save(first, exif=exif)
    html = html_of(report_of(dataset, audit=False))  # the audit shows small copies of its own
    assert html == html_of(report_of(dataset, audit=False))
    assert str(tmp_path) not in html
    jpegs = jpegs_in(html)
    assert len(set(jpegs)) == len(jpegs) == len(dataset.images)
    assert not any(b"Exif" in each or b"secret camera" in each for each in jpegs)


@pytest.mark.parametrize("classes", [4, 40])
def test_the_matrix_adds_up_and_each_cell_opens_as_many_as_it_shows(classes):
    report = report_of(random_dataset(1, images=60, classes=classes))
    tables, overall = choose_listings(report.analysis, 24), report.summary["overall"]
    counts = np.array([[cell.count for cell in row] for row in tables.matrix.rows])
    assert counts[:-1].sum() == overall["tp"] + overall["fn"]
    assert counts[:, :-1].sum() == overall["tp"] + overall["fp"]
    groups, cells = data_in(html_of(report), "group-data"), [*tables.pairs, *tables.matrix_cells]
    assert [groups[cell.key]["parts"][0]["list"][2] for cell in cells] == [cell.count for cell in cells]


def test_a_confused_pairs_share_is_of_the_labelled_class():
    objects = [(image, int(image == 4), A) for image in range(5)]
    report = report_of(dataset_of(objects, [(0, 1, A, 0.9)]))
    (pair,) = choose_listings(report.analysis, 24).pairs
    assert (pair.title, pair.share) == ("cat, taken for dog", 1 / 4)


def test_of_too_many_boxes_the_wanted_are_kept_then_errors_then_hits():
    faint, hit, alarm = (0, 0, B, 0.1), (0, 0, A, 0.9), (0, 0, Z, 0.5)
    evaluation = report_of(dataset_of([(0, 0, A)], [faint, hit, alarm])).analysis.evaluation
    rows, wanted = (np.arange(1), np.arange(3)), (np.arange(0), np.arange(1))
    kept = [boxes_to_keep(evaluation, rows, wanted, most)[1:] for most in (1, 2, 3)]
    assert [(list(rows), left_out) for rows, left_out in kept] == [([0], 2), ([0, 2], 1), ([0, 1, 2], 0)]


def test_a_small_sample_has_examples_of_every_finding_error_type_and_large_cell():
    report = report_of(random_dataset(1, images=1500, classes=60), report={"worst_images": 0})
    html = html_of(report)
    assert len(data_in(html, "view-data")["views"]) < 200
    groups = data_in(html, "group-data")
    keys = [key for key in groups if re.fullmatch(r"finding-\d+|error-[a-z_]+|reason-\d|pair-\d", key)]
    assert len(keys) > 20
    assert all(part["examples"] for key in keys for part in groups[key]["parts"][:1])


def test_a_small_object_in_a_large_photo_keeps_its_pixels(tmp_path):
    dataset = dataset_of([(0, 0, [2000, 1000, 12, 12])], [], size=(4000, 3000))
    whole, patch = map(
        Image.open, map(io.BytesIO, jpegs_in(html_of(report_of(with_pictures(dataset, tmp_path)))))
    )
    assert whole.width <= 1280
    assert patch.size == (36, 36)


def test_the_size_is_bounded_with_many_classes_boxes_and_pictures(tmp_path):
    rng = np.random.default_rng(0)

    def boxes(image, count, *score):
        xywh = rng.uniform(1, (280, 280, 12, 12), (count, 4))
        places = zip(rng.integers(1203, size=count), xywh, strict=True)
        return [(image, label, box, *score) for label, box in places]

    sizes = [10_000, *[60] * 399]
    objects = [box for image, count in enumerate(sizes) for box in boxes(image, count + image % 7)]
    predictions = [box for image, count in enumerate(sizes) for box in boxes(image, count + image % 5, 0.5)]
    dataset = dataset_of(objects, predictions, size=(300, 300))
    dataset = with_pictures(
        replace(dataset, classes=[f"a long name of class {n}" for n in range(1203)]), tmp_path
    )
    html = html_of(report_of(dataset, report={"worst_images": 200}))
    assert MOST_BYTES / 2 < len(html.encode()) <= MOST_BYTES
    assert '<span class="partial">not all drawn' in html
