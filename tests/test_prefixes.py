import pytest

from reporter.prefixes import shared_length, shared_prefix


@pytest.mark.parametrize(
    ("texts", "shared"),
    [
        ([], ""),
        (["a/b.jpg"], "a/b.jpg"),
        (["a/bc", "a/b"], "a/b"),
        (["a/b/1", "a/c/1", "a/b/2"], "a/"),
        (["C:/a", "D:/a"], ""),
    ],
)
def test_the_prefix_that_all_texts_share(texts, shared):
    assert shared_prefix(texts) == shared


def test_parts_count_only_whole_and_until_the_first_difference():
    assert shared_length(["set", "val", "images"], ["set", "valid", "images"]) == 1
