"""Which images a table holds: by split, by video and frame, or by file."""

import pytest

from tests.read.inputs import counts, doubts, folder, picture, read, refusal, write

BOXES = ["cat,10,10,30,30", "cat,60,60,80,80"]


def table(path, keys, rows):
    """Rows start with the cells of `keys`, and end in one of `BOXES`."""
    header, end = (",score", ",0.9") if path.startswith("p") else ("", "")
    return write(path, "\n".join([f"{keys},class,x1,y1,x2,y2{header}", *(row + end for row in rows)]))


def test_other_splits_images_are_not_background():
    rows = [f"a.jpg,val,{BOXES[0]}", f"b.jpg,train,{BOXES[1]}", f"c.jpg,train,{BOXES[1]}"]
    for name in "abc":
        picture(f"photos/{name}.jpg")
    labels, found = table("labels.csv", "image,split", rows), table("p.csv", "image,split", rows[:2])
    dataset = read(labels, found, images="photos")
    assert (dataset.images.names, len(dataset.predictions)) == (["a.jpg"], 1)
    assert "'b.jpg'" in doubts(dataset)["predictions_left_out"]


def test_other_splits_files_are_not_background():
    splits = {"a": "train", "b": "val", "c": "train"}
    files = {f"{name}.csv": f"split,class,x1,y1,x2,y2\n{split},{BOXES[0]}" for name, split in splits.items()}
    assert read(folder("labels", files)).images.names == ["b"]


@pytest.mark.parametrize(
    ("videos", "sequences"),
    [
        (["day/cam.mp4", "night/cam.mp4"], ["day/cam", "night/cam"]),
        (["/data/day/cam.mp4", "/data/night/cam.mp4"], ["day/cam", "night/cam"]),
        (["2024.01.05", "2024.01.06"], ["2024.01.05", "2024.01.06"]),
        (["clips/a.mp4", "clips/b.3gp"], ["a", "b"]),
    ],
)
def test_videos_of_like_names_stay_apart(videos, sequences):
    rows = [f"{video},1,{box}" for video, box in zip(videos, BOXES, strict=True)]
    files = table("labels.csv", "video,frame", rows), table("p.csv", "video,frame", rows[::-1])
    assert counts(*files) == (2, 0, 0)
    assert list(read(*files).images.sequence) == sequences


def test_an_images_name_that_recurs_in_another_video_is_refused():
    labels = table("labels.csv", "video,image,frame", [f"a,1.jpg,1,{BOXES[0]}", f"b,1.jpg,1,{BOXES[1]}"])
    assert "'1.jpg' occurs with more than one 'video'" in refusal(labels)
    assert len(read(labels, ground_truth_columns="frame=frame").images) == 2
    assert len(read(labels, ground_truth_columns="_=video").images) == 1


def test_a_split_on_an_images_first_row_holds_for_its_others():
    rows = [f"a.jpg,val,{BOXES[0]}", f"a.jpg,,{BOXES[1]}", f"b.jpg,train,{BOXES[0]}", f"b.jpg,,{BOXES[1]}"]
    dataset = read(table("labels.csv", "image,split", rows))
    assert (dataset.images.names, len(dataset.objects)) == (["a.jpg"], 2)


def test_the_tables_of_two_splits_are_not_read_as_one():
    for split in ("train", "val"):
        table(f"sets/{split}.csv", "image", [f"{split}{n}.jpg,{BOXES[0]}" for n in range(3)])
    assert "it holds several tables" in refusal("sets")


@pytest.mark.parametrize("spellings", [("./a.jpg", "a.jpg"), ("day\\a.jpg", "day/a.jpg")])
def test_two_spellings_of_a_path_are_one_image(spellings):
    rows = [f"{path},{box}" for path, box in zip(spellings, BOXES, strict=True)]
    files = table("labels.csv", "image", rows), table("p.csv", "image", rows)
    assert read(*files).images.names == [spellings[1]]
    assert counts(*files) == (2, 0, 0)


def test_images_of_one_name_in_other_folders_are_not_merged():
    rows = [f"../a.jpg,{BOXES[0]}", f"a.jpg,{BOXES[1]}"]
    assert "several are named 'a.jpg'" in refusal(
        table("labels.csv", "image", rows), table("p.csv", "image", rows)
    )
