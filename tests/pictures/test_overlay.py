from itertools import combinations

import numpy as np
import pytest

from reporter.geometry.shapes import Polyline
from reporter.pictures import fonts
from reporter.pictures.lettering import letter
from reporter.pictures.overlay import Mark, Marks, draw_overlay
from reporter.pictures.placing import Placer

GREEN, RED, BLUE, GREY = (0, 255, 0), (0, 0, 255), (255, 0, 0), (160, 160, 160)
IN_PIXELS = np.full(2, np.nan)


def drawn(kinds, corners, size=(640, 480), background=90, name="cat", confidence=0.5):
    picture = np.full((size[1], size[0], 3), background, np.uint8)
    corners = np.array(corners, float).reshape(-1, 4)
    names = [letter(name)] * len(kinds)
    draw_overlay(
        picture, Marks(IN_PIXELS, np.array(kinds, int), corners, np.full(len(kinds), confidence), names)
    )
    return picture


def has(pixels, colour):
    return (pixels == colour).all(axis=-1)


def sides(picture, x1, y1, x2, y2):
    return [picture[y1, x1:x2], picture[y2, x1:x2], picture[y1:y2, x1], picture[y1:y2, x2]]


@pytest.mark.parametrize(("kind", "colour"), [(Mark.TP, GREEN), (Mark.FP, BLUE), (Mark.IGNORED, GREY)])
@pytest.mark.parametrize("scale", [1, 2, 5])
def test_solid_boxes_lie_on_their_edges_in_exact_colours(kind, colour, scale):
    box = np.array([101, 100, 300, 251]) * scale
    picture = drawn([kind], box, (640 * scale, 480 * scale))
    assert all(has(side, colour).all() for side in sides(picture, *box))
    assert (picture[110 * scale : 240 * scale, 110 * scale : 290 * scale] == 90).all()
    assert has(picture[200 * scale], colour).sum() == 2 * 2 * scale


def test_a_miss_is_dashed_and_lets_a_false_alarm_on_the_same_object_show():
    box = [100, 100, 300, 250]
    for side in sides(drawn([Mark.FN], box), *box):
        assert 0.55 < has(side, RED).mean() < 0.8
        assert (has(side, RED) | has(side, 90)).all()
    for side in sides(drawn([Mark.FN, Mark.FP], [box, box]), *box):
        assert has(side, RED).any()
        assert has(side, BLUE).any()


@pytest.mark.parametrize(("kind", "colour"), [(Mark.TP, GREEN), (Mark.FP, BLUE), (Mark.FN, RED)])
def test_a_box_shows_on_its_own_colour(kind, colour):
    picture = drawn([kind], [100, 100, 300, 250], background=colour)
    assert not has(picture[130:220, 95:105], colour).all()


def test_a_box_past_the_edges_is_drawn_along_them():
    picture = drawn([Mark.TP], [-50, -1e12, 1e12, 900])
    assert has(picture[100:300, [0, -1]], GREEN).all()


def test_a_label_shows_the_name_and_the_confidence():
    def label(**changes):
        return drawn([Mark.TP], [100, 100, 300, 250], **changes)[84:98]

    assert not np.array_equal(label(), label(name="dog"))
    assert not np.array_equal(label(), label(confidence=0.51))
    assert 0 < has(label(confidence=np.nan), GREEN).sum() < has(label(), GREEN).sum()


def test_an_ignored_prediction_gives_up_its_label_in_a_crowd():
    def labelled(others):
        picture = drawn(
            [Mark.TP] * others + [Mark.IGNORED], [[400, 300, 500, 400]] * others + [[100, 100, 300, 250]]
        )
        return has(picture[88:97, 100:300], GREY).any()

    assert labelled(3)
    assert not labelled(40)


def test_the_legend_has_every_colour_and_gives_way_to_a_box():
    assert all(has(drawn([], [])[-20:, :400], colour).any() for colour in (GREEN, RED, BLUE))
    picture = drawn([Mark.TP], [10, 440, 40, 470])
    assert all(has(side, GREEN).all() for side in sides(picture, 10, 440, 40, 470))
    assert has(picture, RED).any()


@pytest.mark.parametrize("seed", range(30))
def test_any_boxes_on_any_picture_draw(seed):
    rng = np.random.default_rng(seed)
    size, count = rng.choice([1, 2, 7, 33, 100, 901], 2), rng.choice([1, 5, 300])
    corner = rng.uniform(-0.3, 1.2, (count, 2)) * size
    corners = np.hstack([corner, corner + rng.choice([0, 1, 30, 2000], (count, 2))])
    picture = drawn(np.sort(rng.integers(4, size=count)), corners, size)
    assert picture.shape == (size[1], size[0], 3)
    assert (picture != 90).any()


def test_a_great_crowd_on_a_great_photo_keeps_thin_lines():
    corner = np.mgrid[0:6000:30, 0:4000:40].reshape(2, -1).T
    picture = drawn([Mark.TP] * 20_000, np.hstack([corner, corner + 20]), (6000, 4000))
    assert has(picture[2010, 3000:3030], GREEN).sum() == 4


@pytest.mark.parametrize("seed", range(5))
def test_labels_stay_inside_and_apart(seed):
    rng, placer, placed = np.random.default_rng(seed), Placer(400, 300, 16), []
    for x, y, width in rng.integers((0, 0, 20), (370, 270, 90), (200, 3)).tolist():
        if spot := placer.place((x, y, x + 30, y + 30), width, insist=True):
            placed.append((*spot, spot[0] + width, spot[1] + 16))
    assert len(placed) > 30
    assert all(x1 >= 0 and y1 >= 0 and x2 <= 400 and y2 <= 300 for x1, y1, x2, y2 in placed)
    assert all(
        a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1] for a, b in combinations(placed, 2)
    )


def test_a_label_keeps_off_a_small_box():
    placer = Placer(400, 300, 16)
    placer.keep_visible((100, 80, 140, 98))
    assert placer.place((100, 100, 130, 130), 50, insist=True) == (100, 130)


@pytest.fixture
def font_folder(monkeypatch, tmp_path):
    """The machine's only fonts."""
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.setenv("XDG_DATA_DIRS", str(tmp_path))
    caches = (letter, fonts._installed)
    for cached in caches:
        cached.cache_clear()
    yield tmp_path
    for cached in caches:
        cached.cache_clear()


def test_without_system_fonts_a_name_is_drawn_right_or_not_at_all(font_folder):
    (font_folder / "fonts").mkdir()
    (font_folder / "fonts/DejaVuSans.ttf").write_bytes(b"no font")
    assert all(letter(name).ink.any() for name in ["cat", "a\nb\x00"])
    assert [letter(name) for name in ["Привет", "行人", "T恤", "รถยนต์", "किताब", " "]] == [None] * 6


def test_installed_fonts_are_found_and_mixed():
    if letter("行") is None:
        pytest.skip("needs the Noto fonts")
    assert all(letter(name).ink.any() for name in ["café", "Привет", "γάτα", "T恤", "자동차", "รถยนต์"])
    assert not np.array_equal(letter("行").ink, letter("人").ink)
    assert [run for run, _ in fonts.font_runs("รถ行人")] == ["รถ", "行人"]
    assert letter("行\U000f0000") is None


@pytest.mark.parametrize(("kind", "colour", "share"), [(Mark.TP, GREEN, 1), (Mark.FN, RED, 0.6)])
def test_an_outline_is_scaled_and_drawn_in_place_of_its_box(kind, colour, share):
    picture = np.full((480, 640, 3), 90, np.uint8)
    diamond = Polyline(np.array([(100.0, 50), (150, 100), (100, 150), (50, 100)]))
    corners = np.array([[50.0, 50, 150, 150]])
    marks = Marks(
        np.array([320, 240]), np.array([kind]), corners, np.array([0.5]), [letter("kite")], [[diamond]]
    )
    draw_overlay(picture, marks)
    steps = np.arange(100)
    closing_side = picture[200 - steps, 100 + steps]
    assert has(closing_side, colour).mean() == pytest.approx(share, abs=0.15)
    assert (picture[260:302, 298:302] == 90).all()


def test_a_joined_script_is_not_drawn_unjoined(font_folder, monkeypatch):
    monkeypatch.setattr(fonts.features, "check_feature", lambda _: False)
    assert letter("سيارة") is None


def test_long_names_keep_both_ends():
    shortened = letter("startxxxxxxxxxxxxxx...xxxxxxxend").ink
    assert np.array_equal(letter("start" + "x" * 500 + "end").ink, shortened)
