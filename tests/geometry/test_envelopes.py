import math

import numpy as np
import pytest

from reporter.geometry.envelopes import around_ellipse, around_points, box_points, polygon_envelopes, rotated


def test_polygons_in_a_column_get_the_envelopes_that_they_get_alone():
    rng = np.random.default_rng(0)
    polygons = [rng.uniform(0, 100, (count, 2)) for count in rng.integers(1, 9, 30)]
    xywh = polygon_envelopes(np.concatenate(polygons), np.array([len(points) for points in polygons]))
    corners = np.hstack([xywh[:, :2], xywh[:, :2] + xywh[:, 2:]])
    assert np.allclose(corners, [around_points(points.tolist()) for points in polygons])


def test_a_box_rotates_clockwise_about_its_pivot():
    assert around_points(rotated(box_points((0, 0, 4, 2)), 90, (0, 0))) == pytest.approx((-2, 0, 0, 4))


@pytest.mark.parametrize("degrees", [0, 30, 90, 200])
def test_an_ellipses_envelope_is_that_of_its_outline(degrees):
    angles = np.linspace(0, 2 * np.pi, 2000)
    outline = (8 * np.cos(angles) + 3j * np.sin(angles)) * np.exp(1j * np.radians(degrees)) + (20 + 10j)
    expected = around_points([(point.real, point.imag) for point in outline])
    assert around_ellipse((20, 10), (8, 3), degrees) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("degrees", [math.nan, math.inf])
def test_an_unreadable_angle_gives_no_envelope(degrees):
    assert np.isnan(around_ellipse((0, 0), (2, 1), degrees)).all()
    assert np.isnan(around_points(rotated(box_points((0, 0, 2, 1)), degrees, (0, 0)))).all()
