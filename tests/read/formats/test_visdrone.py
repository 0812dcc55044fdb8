"""VisDrone's ignored regions."""

from tests.read.inputs import folder, read


def test_a_label_is_ignored_if_half_of_it_lies_in_a_region():
    region, half_in, less_in = "0,0,50,99,0,0,0,0", "40,10,20,20,1,4,0,0", "41,50,20,20,1,4,0,0"
    objects = read(folder("annotations", {"a.txt": "\n".join([region, half_in, less_in])})).objects
    assert objects.difficult[~objects.crowd].tolist() == [True, False]
