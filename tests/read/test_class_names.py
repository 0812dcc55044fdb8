"""Files of class names."""

import pytest

from reporter.errors import InputError
from reporter.read.class_names import read_names
from tests.read.inputs import folder, read, write


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("1 cat\n3: dog", {1: "cat", 3: "dog"}),
        ("0: car\n1: car", {0: "car", 1: "car"}),
        ("1,car\n2,car", {1: "car", 2: "car"}),
        ("0 N/A\n1 cat\n2 N/A", {0: "N/A", 1: "cat", 2: "N/A"}),
        ("0 star\n1 star\n2 star", {0: "0 star", 1: "1 star", 2: "2 star"}),
        ("1 star\n2 stars", {0: "1 star", 1: "2 stars"}),
        ("1,000 yen\n2,000 yen", {0: "1,000 yen", 1: "2,000 yen"}),
        ('"0 cat"\n"1 dog"', {0: "0 cat", 1: "1 dog"}),
        ("30 limit\n50 zone", {0: "30 limit", 1: "50 zone"}),
        ("1 euro\n2 euro", {0: "1 euro", 1: "2 euro"}),
        ("1 peso\n5 pesos\n10 pesos", {0: "1 peso", 1: "5 pesos", 2: "10 pesos"}),
    ],
)
def test_a_leading_number_is_an_id_or_part_of_the_name(text, names):
    assert read_names(write("classes.txt", text)) == names


def test_numbers_that_could_be_either_are_refused():
    with pytest.raises(InputError, match=r'`0: star` for ids.*`"0 star"` for names'):
        read_names(write("classes.txt", "0 star\n1 star\n2 moon\n3 sun"))


def test_long_numbers_among_names_stay_apart():
    rows = "\n".join(f"{name} 10 10 30 30" for name in ("gap", "40012345", "40012346"))
    dataset = read(folder("gt", {"a.txt": rows}), ground_truth_columns="class x1 y1 x2 y2")
    assert sorted(dataset.classes) == ["40012345", "40012346", "gap"]
