"""Data land where they should, and ticks and contours say what is true."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bpviz.draw.axes import Axes
from bpviz.draw.charts import Plot, contour_segments, line, line_chart
from bpviz.draw.scales import Axis, decades
from bpviz.draw.shapes import Box, cells

AXES = Axes(Box(10, 20, 110, 220), Axis((0, 4)), Axis((-1, 1)))


def test_data_land_in_the_box_with_y_running_up():
    assert AXES.points([0, 1, 4], [-1, 0, 1]).tolist() == [[10, 220], [35, 120], [110, 20]]
    logs = Axes(AXES.box, Axis((4, 0)), Axis((-4, 0), log=True))
    assert logs.point(1, 0.01) == (85, 120)


def test_a_line_breaks_where_a_value_is_missing():
    lines = AXES.path([0, 1, 2, 3, 4], [0, 0, np.nan, 1, 1], "line", 0)["lines"]
    assert lines == [[[10, 120], [35, 120]], [[85, 20], [110, 20]]]


def test_only_what_leaves_the_plot_is_cut_off():
    assert "clip" not in AXES.path([0, 4], [-1, 1], "line", 0)
    leaving = AXES.path([0, 2, 4], [1, -3, 1], "line", 0)
    assert leaving["lines"] == [[[10, 20], [60, 420], [110, 20]]]
    assert leaving["clip"] == pytest.approx(AXES.box, abs=2)
    assert AXES.dots([1, 1], [0, 2], "dots", 0)["circles"] == [[35, 120, 5]]


@given(st.floats(-1e9, 1e9), st.floats(1e-3, 1e9))
def test_each_tick_is_labelled_with_its_value(low, width):
    ticks = Axis((low, low + width)).labelled(6)
    assert 2 <= len(ticks) <= 7
    for value, label in ticks:
        assert float(label.replace("−", "-")) == pytest.approx(value, abs=1e-3 * width)


def test_log_and_percent_ticks():
    assert [label for _, label in decades([0.5, 2e-9]).labelled(5)] == ["1e−9", "1e−6", "1e−3", "1"]
    assert Axis((0, 1), pitch=0.5, percent=True).labelled(5) == [
        (0, "0%"),
        (0.5, "50%"),
        (1, "100%"),
    ]


@pytest.mark.parametrize("y", [[3, 5, None], [7, 7, 7], [-2550.19] * 3, [1e-300, 1e300, 0]])
def test_an_axis_with_no_span_holds_all_the_data(y):
    (axes,) = line_chart([Plot("", [line([1, 2, 3], y, 0)], Axis())], (400, 300)).axes
    low, high = axes.y.ends
    assert all(low < value < high for value in y if value is not None)
    assert len(axes.ticks[1]) >= 2


def test_the_contours_of_a_bowl_are_circles():
    xs, ys = np.linspace(-2, 2, 21), np.linspace(-1, 3, 21)
    heights = xs**2 + ys[:, None] ** 2
    found = (contour_segments(xs, ys, heights, 13) ** 2).sum(axis=-1).ravel()
    assert set(found.round()) >= set(range(1, 13))
    assert found == pytest.approx(found.round(), abs=0.003)


def test_an_image_has_a_digit_for_each_cell():
    assert cells(AXES.box, np.array([[0, 1, 0.2], [0.8, -0.3, 1.7]]))["rows"] == ["0f3", "c0f"]
