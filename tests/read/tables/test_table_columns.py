"""How a table's columns are told, and what happens where they cannot be."""

import pandas as pd
import pytest

import reporter
from reporter.errors import InputError
from tests.read.inputs import coco, counts, doubts, folder, read, refusal, says, write
from tests.read.tables.written_forms import COUNTS, FOUND, LABELS, Box, csv, frame, joined, predictions, truth

HEADER = "image,class,x1,y1,x2,y2"


def open_table(path, boxes, numbers):
    return csv(
        path, "image,class,x,y,w,h,score", [[b.image, b.name, *getattr(b, numbers), b.score] for b in boxes]
    )


def test_data_frames_stand_for_files():
    labels, found = frame(LABELS).drop(columns="score"), frame(FOUND).set_index("image")
    assert counts(labels, found.astype({"class": "category", "x1": "Int64"})) == COUNTS
    assert reporter.diagnose(truth(), found).summary["overall"]["tp"] == COUNTS[0]
    with pytest.raises(InputError, match="no column names the image"):
        reporter.evaluate(truth(), found.reset_index(drop=True))


def test_predictions_that_fit_as_corners_need_no_setting():
    found = open_table("p.csv", FOUND, "xywh")
    assert counts(truth(), found) == COUNTS
    assert not read(truth(), found).doubts


def test_centres_that_only_the_fit_shows_are_a_doubt_until_set():
    found = open_table("p.csv", FOUND[:-2], "centre")
    assert "data.prediction_columns" in doubts(read(truth(), found))["coordinates"]
    assert not read(truth(), found, prediction_columns="cx cy w h").doubts


def test_the_model_cannot_vouch_for_a_reading_of_the_labels():
    labels = open_table("gt.csv", LABELS, "xywh")
    assert "data.ground_truth_columns" in doubts(read(labels, predictions()))["coordinates"]


def test_the_images_edges_settle_a_corner():
    labels = open_table("gt.csv", [Box(n, 0, 1, 2, 30, 30) for n in range(1, 9)], "xywh")
    assert says(read(labels).notes, "'x y w h': no other fits the images")


def test_it_asks_where_both_sides_are_open():
    message = refusal(open_table("gt.csv", LABELS, "centre"), open_table("p.csv", FOUND[:-2], "centre"))
    assert "Set data.ground_truth_columns to 'x y w h' (top left) or 'cx cy w h' (centre)" in message


def test_flattened_coco_without_a_header_is_not_taken_for_a_tracker():
    found = write("p.csv", "\n".join(joined([b.n, b.id + 1, *b.xywh, b.score], ",") for b in FOUND))
    columns = "image class x y w h confidence"
    assert f"set data.prediction_columns to '{columns}'" in refusal(truth(), found)
    assert counts(truth(), found, prediction_columns=columns) == COUNTS


def test_unusual_headings_are_asked_for_and_named():
    table = frame(FOUND).rename(columns={"class": "Kind of pet", "score": "p"})
    table.to_csv("p.csv", index=False)
    assert "'class=kindofpet'" in refusal(truth(), "p.csv")
    assert "'confidence=p'" in refusal(truth(), "p.csv", prediction_columns="class=kind_of_pet")
    assert counts(truth(), "p.csv", prediction_columns="class=kind_of_pet confidence=p") == COUNTS
    table.set_axis(list("abcdefg"), axis=1).to_csv("p.csv", index=False)
    assert "no box is known" in refusal(truth(), "p.csv")
    assert counts(truth(), "p.csv", prediction_columns="image class x1 y1 x2 y2 confidence") == COUNTS


def test_a_spreadsheets_trimmings_change_nothing():
    rows = frame(FOUND).to_csv(index=False).splitlines()
    text = ["Run 7,,,,,,", "", rows[0], *rows[1:9], ",,,,,,", "", rows[0], *rows[9:], "Checked by QA,,,,,,"]
    assert counts(truth(), write("p.csv", "\r\n".join(text))) == COUNTS


def test_a_blank_box_is_an_image_without_objects():
    dataset = read(write("gt.csv", f"{HEADER}\na.jpg,cat,1,1,9,9\nb.jpg,,,,,\nc.jpg,No finding,,,,"))
    assert (len(dataset.images), dataset.classes) == (3, ["cat"])


@pytest.mark.parametrize(
    ("row", "fault"),
    [
        ("b.jpg,cat,1,,9,9", "line 3: `y1` is no finite number"),
        ("b.jpg,cat,,,,", "line 3: `x1` is no finite number"),
        ("b.jpg,,1,1,9,9", "line 3: it has no class"),
        (",cat,1,1,9,9", "line 3: it names no image"),
        ("b.jpg,cat,1", "line 3 has 3 cells"),
    ],
)
def test_a_damaged_row_is_refused_by_line(row, fault):
    assert fault in refusal(write("gt.csv", f"{HEADER}\na.jpg,cat,1,1,9,9\n{row}\nc.jpg,cat,1,1,9,9"))


def test_a_boxs_own_width_is_not_the_images():
    dataset = read(write("gt.csv", f"{HEADER},width,height\na.jpg,cat,10,10,30,30,20,20"))
    assert pd.isna(dataset.images.size).all()


def test_absolute_paths_stay_out_of_the_names():
    dataset = read(write("gt.csv", f"{HEADER}\n/home/me/a.jpg,cat,1,1,9,9\n/home/me/x/b.jpg,cat,1,1,9,9"))
    assert dataset.images.names == ["a.jpg", "x/b.jpg"]


def test_frame_numbers_pair_with_a_sequence():
    labels = write("s/gt/gt.txt", "1,1,10,10,20,20,1,1,1\n2,1,50,50,20,20,1,1,1")
    found = write(
        "sink.csv", "x_min,y_min,x_max,y_max,confidence,frame_index\n10,10,30,30,.9,0\n50,50,70,70,.8,1"
    )
    assert counts(labels, found) == (2, 0, 0)


@pytest.mark.parametrize("heading", ["frame", "frame_index"])
def test_frames_count_from_0_though_nothing_was_found_in_the_first(heading):
    if heading == "frame":
        labels = write("gt.csv", "frame,x1,y1,x2,y2\n0,10,10,30,30\n1,50,50,70,70")
    else:
        labels = write("s/gt/gt.txt", "1,1,10,10,20,20,1,1,1\n2,1,50,50,20,20,1,1,1")
    assert counts(labels, write("p.csv", f"{heading},x1,y1,x2,y2,score\n1,50,50,70,70,.8")) == (1, 0, 1)


def test_confidences_in_percent_under_an_unusual_heading_are_not_dropped():
    found = frame(FOUND).assign(score=lambda table: 100 * table.score).rename(columns={"score": "Conf (%)"})
    found.to_csv("p.csv", index=False)
    assert "'Conf (%)' could be it" in refusal(truth(), "p.csv")


def test_one_lost_box_is_left_out_and_many_are_refused():
    sound = frame(LABELS).drop(columns="score").to_csv(index=False)
    dataset = read(write("gt.csv", sound + "im1.jpg,cat,,,,"))
    assert (len(dataset.objects), says(dataset.warnings, "1 row with an empty box")) == (len(LABELS), True)
    assert "3 rows" in refusal(write("gt.csv", sound + "im1.jpg,cat,,,,\n" * 3))


def test_two_runs_in_a_folder_are_not_added_up():
    text = frame(FOUND).to_csv()
    assert "Name one of them" in refusal(truth(), folder("runs", {"a.csv": text, "b.csv": text}))


def test_a_model_that_found_nothing():
    assert counts(truth(), write("p.csv", f"{HEADER},score\n")) == (0, 0, 36)
    assert counts(truth(), folder("p", {f"im{n}.json": {"predictions": []} for n in (1, 2)})) == (0, 0, 36)


def test_rows_of_units_and_totals_are_no_image_and_no_class():
    labels = write("gt.csv", "image_id,class,x1,y1,x2,y2\n,id,,,,\na,0,1,1,9,9\nb,1,1,1,9,9\nTotal,,,,,")
    dataset = read(labels, classes=["cat", "dog"])
    assert (dataset.images.names, dataset.classes) == (["a", "b"], ["cat", "dog"])


@pytest.mark.parametrize("numbers", ["0123", "1234"])
def test_four_corners_are_read_as_the_box_around_them(numbers):
    header = ",".join(f"x{n},y{n}" for n in numbers)
    labels = write("labels.csv", f"image,class,{header}\na.jpg,cat,10,20,30,25,25,45,5,40")
    assert read(labels).objects.xywh.tolist() == [[5, 20, 25, 25]]


def test_it_asks_where_the_boxes_fit_two_readings_nearly_alike():
    rows = [[b.image, b.name, *(b.xywh if n % 3 else b.centre), 0.9] for n, b in enumerate(LABELS[:5])]
    assert "Set data.prediction_columns" in refusal(truth(), csv("p.csv", "image,class,x,y,w,h,score", rows))


def test_a_true_class_beside_the_predicted_one_is_not_scored():
    rows = [[b.image, b.name, "cat", *b.corners, 0.9] for b in LABELS]
    found = csv("p.csv", "image,label,pred_label,x1,y1,x2,y2,score", rows)
    assert counts(truth(), found)[0] == sum(b.name == "cat" for b in LABELS)


@pytest.mark.parametrize("names", [["10", "20", "50"], ["2", "0", "1"]])
def test_digits_are_names_where_the_heading_and_the_labels_say_so(names):
    labels = coco([(b.n, b.id + 1, b.xywh) for b in LABELS], 13, names)
    rows = [[b.image, names[b.id], *b.corners, b.score] for b in FOUND]
    assert counts(labels, csv("p.csv", "image,class_name,x1,y1,x2,y2,score", rows)) == COUNTS


def test_classes_that_differ_in_letter_case_are_named_with_the_cure():
    rows = [[b.image, b.name.title() if b.n % 2 else b.name, *b.corners] for b in LABELS]
    labels = csv("labels.csv", HEADER, rows)
    assert says(
        read(labels).warnings, "'Bird', 'Cat', 'Dog', 'bird', 'cat', 'dog' differ only in letter case"
    )
    assert counts(labels, predictions(), classes=["cat", "dog", "bird"]) == COUNTS


def test_a_confident_row_without_a_box_is_no_empty_image():
    found = write("p.csv", f"{HEADER},score\nim1.jpg,cat,1,1,9,9,0.8\nim2.jpg,dog,,,,,0.9")
    assert "line 3: `x1` is no finite number" in refusal(truth(), found)


def test_fewer_classes_than_boxes_in_a_record_are_refused():
    record = {"image": "im1.jpg", "boxes": [[1, 1, 9, 9], [2, 2, 9, 9]], "labels": ["cat"]}
    assert "`labels` and `boxes` differ in length" in refusal(truth(), write("p.json", [record]))
