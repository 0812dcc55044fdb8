"""Pascal VOC XML, and the devkit's folders."""

from tests.read.inputs import counts, folder, picture, read, results, voc, write
from tests.scenes import A, B


def test_voc_difficult_objects_are_ignored_and_parts_are_no_objects():
    part = "<part><name>head</name><bndbox><xmin>1</xmin></bndbox></part>"
    objects = [("cat", (10, 10, 30, 30), part), ("cat", (60, 60, 80, 80), "<difficult>1</difficult>")]
    truth = folder("gt", {"a.xml": voc(objects)})
    assert counts(truth, results([("a", 0, A, 0.9), ("a", 0, B, 0.9)])) == (1, 0, 0)


def test_a_devkit_folder_with_its_split():
    for stem in "ab":
        picture(f"VOC/JPEGImages/{stem}.jpg")
        write(f"VOC/Annotations/{stem}.xml", voc([("cat", (10, 10, 30, 30))], (0, 0), "stale.jpg"))
    write("VOC/ImageSets/Main/val.txt", "b\n")
    images = read("VOC").images
    assert (images.names, images.size.tolist()) == (["b.jpg"], [[100, 100]])


def test_a_listed_image_without_xml_is_background():
    write("VOC/Annotations/a.xml", voc([("cat", (10, 10, 30, 30))]))
    write("VOC/ImageSets/Main/val.txt", "a\nb\n")
    assert counts("VOC", results([("a", 0, A, 0.9), ("b", 0, B, 0.9)])) == (1, 1, 0)
