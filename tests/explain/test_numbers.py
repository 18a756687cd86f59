import math
from decimal import Context, Decimal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bpviz.explain.numbers import (
    brief_weight,
    two_places,
    two_places_of_rows,
    weight_texts,
    write_log,
    write_weight,
)


@pytest.mark.parametrize(
    ("weight", "text", "exact"),
    [
        ("19920", "19920", True),
        ("9876543210", "9876543210", True),
        ("0.01512", "0.01512", True),
        ("1e-9", "1e-9", True),
        ("3.1e-997", "3.1e-997", True),
        ("2.5e4000", "2.5e4000", True),
        ("0.27759197", "0.2776", False),
        ("0.99999987", "1.000", False),
        ("12345.678", "12345.7", False),
        ("1.23456789e-20", "1.235e-20", False),
    ],
)
def test_weights_read_as_on_paper(weight, text, exact):
    assert write_weight(float(Decimal(weight).ln())) == (text, exact)


@given(st.lists(st.integers(1, 30), min_size=1, max_size=6))
def test_a_product_of_whole_numbers_is_written_whole(numbers):
    assert write_weight(sum(map(math.log, numbers))) == (str(math.prod(numbers)), True)


@given(st.floats(-1e6, 1e6))
def test_what_is_written_is_right_to_its_last_digit(log):
    written = Decimal(write_weight(log).text)
    assert abs(written - Decimal(log).exp()) <= Decimal("0.501").scaleb(written.as_tuple().exponent)


def test_zero_and_logs():
    assert write_weight(-math.inf).text == "0"
    assert [write_log(x).text for x in (-math.inf, 2e-16, -0.69314718)] == ["−∞", "0", "−0.6931"]


def test_the_last_bit_does_not_decide_how_a_share_is_rounded():
    assert {two_places(math.nextafter(0.375, towards)) for towards in (0, 1)} == {".38"}


def test_a_large_table_is_written_as_its_entries_would_be_one_by_one():
    rng = np.random.default_rng(0)
    short = np.outer(
        [1, 2.5, 1234, 9999.4, 9999.7, 99996, 123456, 999999], np.logspace(-30, 30, 61)
    )
    logs = np.r_[np.log(short).flat, rng.normal(0, 15, 3000), rng.normal(0, 500, 500), -np.inf]
    assert weight_texts(logs) == [write_weight(log).text for log in logs.tolist()]


def test_rows_of_shares_are_written_as_their_entries_would_be_one_by_one():
    shares = np.r_[np.arange(401) / 400, 1e-300, 1 - 1e-16, 0.375 - 1e-16].reshape(-1, 4)
    assert two_places_of_rows(shares) == [[*map(two_places, row)] for row in shares.tolist()]


@given(st.floats(-120, 6.9), st.integers(1, 9))
def test_a_weight_is_exact_in_six_digits_or_else_rounded_to_four(log, digits):
    weight = Context(prec=digits).exp(Decimal(log)).normalize()
    text, exact = write_weight(float(weight.ln()))
    assert exact == (len(weight.as_tuple().digits) <= 6)
    assert exact or len(Decimal(text).as_tuple().digits) == 4
    assert abs(Decimal(text) - weight) <= (0 if exact else Decimal(5).scaleb(weight.adjusted() - 4))


@pytest.mark.parametrize(
    ("weight", "text"),
    [("125000", "1.2e5"), ("135000", "1.4e5"), ("0.012345", "0.012"), ("3.14159e-997", "3.1e-997")],
)
def test_a_weight_on_a_bar_does_not_depend_on_the_last_bit_of_its_log(weight, text):
    log = float(Decimal(weight).ln())
    assert {brief_weight(math.nextafter(log, way)) for way in (-math.inf, log, math.inf)} == {text}
