import pytest

from tests.read.inputs import coco, read, refusal, says, write

CLEAN = {"site": ["North", "South", "North"], "height": ["1200.5", "0.25", None]}


def metadata(text, names=("a.jpg", "b.jpg", "c.jpg")):
    return read(coco([], dict(enumerate(names))), metadata=write("meta.csv", text))


@pytest.mark.parametrize(
    "text",
    [
        "image,site,height\na.jpg,North,1200.5\nb.jpg,South,0.25\nc.jpg,North,",
        "\ufeffsep=;\r\nSurvey 2024;;\r\n;;\r\nFile;site;height\r\n"
        "A.JPG;North;1.200,5\r\nb;South;0,25\r\nc;North;N/A",
        'Exported by, survey\n\nsite , photo, height\n"North", val/a.jpg, "1,200.5"\n'
        "South ,val/b.jpg,0.25\nnorth,val/c.jpg\n,,",
        "\timage\tsite\theight\t\n0\tz.jpg\tWest\t1\n"
        "1\tc.jpg\tNorth\t-\n2\tb.jpg\tSouth\t0.25\n3\ta.jpg\tNorth\t1200.5",
    ],
)
def test_tables_as_people_save_them(text):
    assert metadata(text).images.metadata == CLEAN


def test_a_column_of_counts_is_not_taken_for_numbered_images():
    dataset = metadata("people,image\n1,2\n2,1\n3,9", ["1.jpg", "2.jpg", "3.jpg"])
    assert dataset.images.metadata == {"people": ["2", "1", None]}
    assert says(dataset.warnings, "'3.jpg'")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("image,site\nx.jpg,North", "no column names the images"),
        ("a.jpg,North\nb.jpg,South", "no header"),
        ("image,site\na.jpg,North\na.jpg,South", "two rows"),
        ("image,site,site\na.jpg,North,South", "two columns"),
        ("image,site\na.jpg,Süd".encode("cp1252"), "UTF-8"),
        (b"PK\x03\x04", "workbook"),
    ],
)
def test_ambiguous_tables_are_refused(text, words):
    assert words in refusal(coco([], {1: "a.jpg", 2: "b.jpg"}), metadata=write("meta.csv", text))


def test_error_cells_are_missing_and_a_stray_word_is_reported():
    assert metadata("image,n\na,1\nb,#DIV/0!\nc,3").images.metadata == {"n": ["1", None, "3"]}
    assert says(metadata("image,n\na,1\nb,about 2\nc,3").warnings, "'about 2'")
