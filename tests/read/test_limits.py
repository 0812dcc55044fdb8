"""Input that is too large, too deep or not there."""

import pytest

import reporter
from reporter.errors import InputError
from reporter.read import limits
from tests.read.inputs import ROW_A, coco, folder, read, refusal, voc, write
from tests.scenes import A


def test_xml_bombs_are_refused():
    assert "entities" in refusal(write("a.xml", '<!DOCTYPE a [<!ENTITY b "c">]><annotation>&b;</annotation>'))
    assert "nest" in refusal(write("a.xml", "<annotation>" * 100_000))


def test_a_yaml_bomb_is_refused():
    levels = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 12)]
    assert "values" in refusal(write("data.yaml", "\n".join(["a0: &a0 [x]", *levels, "names: *a11"])))


def test_too_many_boxes_in_one_image(monkeypatch):
    monkeypatch.setattr(limits, "BOXES_PER_IMAGE", 2)
    assert "'a' has 3 boxes" in refusal(folder("gt", {"a.txt": f"{ROW_A}\n" * 3}))


def test_a_file_past_the_limit_is_refused_unread():
    with write("gt/a.txt").open("wb") as file:
        file.truncate(limits.DOCUMENT_BYTES + 1)
    assert "limit" in refusal("gt")


def test_an_image_past_the_pixel_limit_is_refused_from_its_header():
    write("gt/a.pgm", "P5\n60000 60000\n255\n")
    assert "megapixels" in refusal(folder("gt", {"a.txt": ROW_A}))


def test_paths_that_lead_nowhere():
    assert "absent.json" in refusal("absent.json")
    assert "data.images" in refusal(coco([(1, 1, A)]), images="absent")
    assert "holds no labels" in refusal(folder("empty", {}))


def size_in_coco(side):
    return read(write("gt.json", {"images": [{"id": 1, "width": side, "height": 20}]}))


def size_in_voc(side):
    return read(folder("gt", {"a.xml": voc([], (side, 20))}))


def size_in_a_table(side):
    return read(write("gt.csv", f"image,class,x1,y1,x2,y2,width,height\na.jpg,cat,1,1,9,9,{side},20"))


def size_in_predictions(side):
    return read(folder("gt", {"a.txt": ROW_A}), folder("pred", {"a.xml": voc([], (side, 20))}))


def size_in_a_header(side):
    return read(folder("gt", {"a.txt": ROW_A, "a.pgm": f"P5\n{side} 20\n255\n"}))


def size_in_the_setting(side):
    return read(folder("gt", {"a.txt": ROW_A}), image_size=(side, 20))


def size_in_a_collector(side):
    collector = reporter.Collector()
    collector.add("a.jpg", {"boxes": [[1, 1, 9, 9]], "labels": [0]}, None, size=(side, 20))
    return collector.evaluate()


@pytest.mark.parametrize(
    "route",
    [
        size_in_coco,
        size_in_voc,
        size_in_a_table,
        size_in_predictions,
        size_in_a_header,
        size_in_the_setting,
        size_in_a_collector,
    ],
)
def test_an_images_side_has_one_limit_however_it_arrives(route):
    route(10_000_000)
    with pytest.raises(InputError, match="is 10,000,001 x 20 pixels, and the limit is 10,000,000"):
        route(10_000_001)
