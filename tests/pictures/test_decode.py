import json
import struct
import zlib

import cv2
import numpy as np
import pytest
from PIL import Image, ImageOps

from reporter.errors import InputError
from reporter.pictures.decode import Photo
from reporter.pictures.encode import crop, jpeg, shrink
from reporter.pictures.sizes import upright_size


def read_picture(path, *size, **mode):
    return Photo(path).picture(*size, **mode)


def quadrants():
    pixels = np.zeros((100, 200, 3), np.uint8)
    pixels[:50, :100], pixels[:50, 100:], pixels[50:, :100] = (255, 0, 0), (0, 255, 0), (0, 0, 255)
    return Image.fromarray(pixels)


def exif_with(orientation):
    exif = Image.Exif()
    exif[274] = orientation
    return exif


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tif", "avif"])
def test_size_and_pixels_are_upright(tmp_path, suffix, orientation):
    path, stored = tmp_path / f"照片.{suffix}", quadrants()
    stored.save(path, exif=exif_with(orientation))
    stored.getexif()[274] = orientation
    upright = ImageOps.exif_transpose(stored)
    assert upright_size(path) == upright.size == ((100, 200) if orientation > 4 else (200, 100))
    assert np.abs(read_picture(path)[..., ::-1] - np.asarray(upright, int)).mean() < 4


def test_real_photos_in_every_orientation(shared_data):
    photos = sorted((shared_data / "exif").glob("*.jpg"))
    assert [upright_size(photo) for photo in photos] == [(1800, 1200)] * 8
    first, *others = (read_picture(photo, 200).astype(int) for photo in photos)
    assert max(np.abs(first - other).mean() for other in others) < 3


@pytest.mark.parametrize("suffix", ["jpg", "png", "bmp", "gif", "tif", "webp", "jp2", "ppm"])
@pytest.mark.parametrize("grey", [False, True])
def test_formats(tmp_path, suffix, grey):
    quadrants().save(path := tmp_path / f"a.{suffix}")
    assert read_picture(path, grey=grey).shape == ((100, 200) if grey else (100, 200, 3))


@pytest.mark.parametrize(
    ("mode", "suffix"),
    [("L", "jpg"), ("CMYK", "jpg"), ("LA", "png"), ("RGBA", "png"), ("P", "png"), ("1", "png")],
)
def test_every_kind_of_pixel_becomes_three_bytes(tmp_path, mode, suffix):
    Image.new("RGB", (30, 20), "white").convert(mode).save(path := tmp_path / f"a.{suffix}")
    picture = read_picture(path)
    assert (picture.shape, picture.dtype) == ((20, 30, 3), np.uint8)
    assert picture.min() > 250


@pytest.mark.parametrize(("peak", "as_grey"), [(65535, 255), (4095, 15)])
def test_sixteen_bits_show_in_full_but_are_measured_on_one_scale(tmp_path, peak, as_grey):
    cv2.imwrite(path := tmp_path / "a.png", np.linspace(0, peak, 600).astype(np.uint16).reshape(20, 30))
    assert read_picture(path).max() == 255
    assert read_picture(path, grey=True).max() == as_grey


def test_floats_are_stretched(tmp_path):
    cv2.imwrite(path := tmp_path / "a.tif", np.linspace(0, 0.5, 600, dtype=np.float32).reshape(20, 30))
    picture = read_picture(path)
    assert (picture.shape, picture.min()) == ((20, 30, 3), 0)
    assert picture.max() > 250


@pytest.mark.parametrize(("wanted", "width"), [(None, 200), (101, 200), (100, 100), (40, 50), (1, 25)])
def test_a_jpeg_is_reduced_but_never_below_the_wanted_side(tmp_path, wanted, width):
    quadrants().save(path := tmp_path / "a.jpg")
    assert read_picture(path, wanted).shape[1] == width


def test_missing_and_broken_files_give_none(tmp_path):
    (tmp_path / "empty.jpg").touch()
    (tmp_path / "text.jpg").write_text(json.dumps({"error": "not found"}))
    (tmp_path / "folder.jpg").mkdir()
    for name in ["empty.jpg", "text.jpg", "folder.jpg", "absent.jpg", "nul\0.jpg", "x" * 999]:
        assert upright_size(tmp_path / name) is None
        assert read_picture(tmp_path / name) is None


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tif", "avif"])
def test_a_file_cut_short_anywhere_costs_at_most_its_picture(tmp_path, suffix):
    quadrants().save(path := tmp_path / f"a.{suffix}", exif=exif_with(6))
    whole = path.read_bytes()
    for length in [*range(60), *range(60, len(whole), len(whole) // 20)]:
        path.write_bytes(whole[:length])
        picture = read_picture(path)
        assert picture is None or picture.size == 100 * 200 * 3


def test_too_many_pixels_are_refused_from_the_header(tmp_path):
    header = b"IHDR" + struct.pack(">2I5B", 30_000, 30_000, 8, 2, 0, 0, 0)
    path = tmp_path / "huge.png"
    path.write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\x0d" + header + struct.pack(">I", zlib.crc32(header)))
    for read in (upright_size, read_picture):
        with pytest.raises(InputError, match=r"huge\.png.*30,000 x 30,000.*250 megapixels"):
            read(path)


def test_encoding_drops_exif(tmp_path):
    quadrants().save(path := tmp_path / "a.jpg", exif=exif_with(6))
    assert b"Exif" in path.read_bytes()
    assert b"Exif" not in jpeg(read_picture(path))


def test_shrinking_and_cropping_never_give_an_empty_picture():
    picture = np.zeros((2, 1000, 3), np.uint8)
    assert shrink(picture, 100).shape == (1, 100, 3)
    assert shrink(picture, 1000) is picture
    assert crop(picture, np.array([-5, -5, 10.2, 9])).shape == (2, 11, 3)
    assert crop(picture, np.array([2000.0, 50, 3000, 60])).shape == (1, 1, 3)


@pytest.mark.parametrize("side", [90, 260, 700])
def test_shrinking_leaves_about_as_much_grain_as_averaging_does(side):
    grain = np.random.default_rng(0).integers(0, 256, (801, 801), np.uint8)
    averaged = cv2.resize(grain, (side, side), interpolation=cv2.INTER_AREA)
    assert 0.7 < shrink(grain, side).std() / averaged.std() < 1.3
