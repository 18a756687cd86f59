"""Numbers as a student would write them.

A number that ends within six digits is shown whole (19920, 0.01512). Any other is rounded to four,
and keeps its trailing zeros (0.2776, 1.000), so that it never passes for an exact one.
"""

import math
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np

from bpviz.algebra.logs import Floats, log_total
from bpviz.numerals import signed

Notation = Literal["raw", "normalised", "log"]

_EXACT_DIGITS = 6
_ROUNDED_DIGITS = 4
_LONGEST_WHOLE_NUMBER = 10
_TRUSTED_DIGITS = 12
_LONGEST_ON_A_BAR = 5
_LOG_10 = math.log(10)
_LARGEST_LOG = 600
_LEAST_PLAIN_LOG, _MOST_PLAIN_LOG = -100, math.log(999)
_CLEAR_OF_A_TIE = 0.499
_TWO_DIGITS = Context(prec=2, Emin=MIN_EMIN, Emax=MAX_EMAX)
_HUNDREDTHS = ["<.01", *(f".{n:02}" for n in range(1, 100)), ">.99"]


class Written(NamedTuple):
    """A number's text, and whether that is all of its digits."""

    text: str
    exact: bool

    @property
    def relation(self) -> str:
        """The sign to write in front of it: equals, or approximately equals."""
        return " = " if self.exact else " ≈ "


@lru_cache(maxsize=1 << 16)
def write_weight(log: float) -> Written:
    """The weight with this log, however far past the range of a float: 3.1e-997 rather than 0."""
    if _LEAST_PLAIN_LOG < log < _MOST_PLAIN_LOG:
        # Most weights are here, where Python's own formats follow the rules below.
        text = f"{(value := math.exp(log)):.{_TRUSTED_DIGITS}g}"
        exact = len(text.partition("e")[0].replace(".", "").lstrip("0")) <= _EXACT_DIGITS
        return Written(_tidied(text if exact else f"{value:#.{_ROUNDED_DIGITS}g}"), exact)
    if log == -math.inf:
        return Written("0", True)
    if abs(log) > 1e11:
        return Written(f"exp({log:.6g})", False)
    shift = 0 if abs(log) < _LARGEST_LOG else round(log / _LOG_10)
    # Each digit in front of the log's point is one fewer that its exponential can be trusted to.
    trusted = _TRUSTED_DIGITS - (0 if abs(log) < 100 else len(str(int(abs(log)))) - 2)
    value = math.exp(log - shift * _LOG_10)
    digits, exponent = _digits(value, trusted)
    digits, exponent = digits.rstrip("0"), exponent + shift
    whole = 0 <= exponent < _LONGEST_WHOLE_NUMBER
    exact = len(digits) <= max(min(_EXACT_DIGITS, trusted - 4), exponent + 1 if whole else 0)
    if not exact:
        digits, exponent = _digits(value, max(_ROUNDED_DIGITS, exponent + 2 if whole else 0))
        exponent += shift
    return Written(_with_point(digits, exponent), exact)


def write_log(log: float) -> Written:
    """A log-weight, to four places."""
    if math.isinf(log):
        return Written("∞" if log > 0 else "−∞", True)
    if abs(log) < 1e-12:
        return Written("0", True)
    return Written(signed(log, ".4f" if 1e-4 <= abs(log) < 1e10 else ".3e"), False)


def write_all(logs: Floats, notation: Notation = "raw") -> list[Written]:
    """Every entry of a table. Any normalising is the caller's, by `scaled`."""
    return [*map(write_log if notation == "log" else write_weight, logs.ravel().tolist())]


def weight_texts(logs: Floats) -> list[str]:
    """The texts of very many weights. Those that plainly need rounding are formatted at once."""
    ordinary = np.where(abs(logs) < _LARGEST_LOG, logs, 0)
    tens = ordinary / _LOG_10
    leading = 10 ** (tens % 1 + _EXACT_DIGITS - 1)
    is_whole = (tens > _ROUNDED_DIGITS - 1.001) & (tens < _LONGEST_WHOLE_NUMBER)
    is_rounded = (abs(leading - leading.round()) > 1e-3) & ~is_whole
    weights = np.exp(ordinary[is_rounded]).tolist()
    found = np.empty(logs.shape, object)
    found[is_rounded] = _tidied(f"%#.{_ROUNDED_DIGITS}g " * len(weights) % tuple(weights)).split()
    found[~is_rounded] = [write_weight(log).text for log in logs[~is_rounded].tolist()]
    return list(found.ravel().tolist())


def texts(logs: Floats, notation: Notation = "raw") -> list[str]:
    """A message or a belief in the given notation."""
    return [number.text for number in write_all(scaled(logs, notation), notation)]


def probability_texts(shares: Floats) -> list[str]:
    """Every entry of a table of probabilities."""
    logs = (math.log(share) if share else -math.inf for share in shares.ravel().tolist())
    return [write_weight(log).text for log in logs]


def two_places(share: float) -> str:
    """A share as it fits on a bar."""
    if share in (0, 1):
        return f"{share:.0f}"
    if abs((nearest := round(100 * share)) - 100 * share) < _CLEAR_OF_A_TIE and 0 < share < 1:
        return _HUNDREDTHS[nearest]
    # Otherwise the last bit, which differs between computers, would decide how 0.375 is rounded.
    share = round(share, _TRUSTED_DIGITS)
    return "<.01" if share < 0.005 else ">.99" if share >= 0.995 else f"{share:.2f}"[1:]


def two_places_of_rows(shares: Floats) -> list[list[str]]:
    """`two_places`, for each entry of a matrix."""
    nearest = (100 * shares).round()
    is_plain = (abs(nearest - 100 * shares) < _CLEAR_OF_A_TIE) & (shares > 0) & (shares < 1)
    found = np.array(_HUNDREDTHS, object)[np.where(is_plain, nearest, 0).astype(int)]
    found[~is_plain] = [*map(two_places, shares[~is_plain].tolist())]
    return list(found.tolist())


def brief_weight(log: float) -> str:
    """The weight with this log as it fits on a bar: whole if it is short, or else to two digits."""
    whole = write_weight(log).text
    if len(whole) <= _LONGEST_ON_A_BAR:
        return whole
    if abs(log) < _LARGEST_LOG:
        rounded = _TWO_DIGITS.create_decimal(f"{math.exp(log):.{_TRUSTED_DIGITS - 1}e}")
    else:
        rounded = _TWO_DIGITS.exp(Decimal(log))
    return f"{rounded:{'f' if -3 <= rounded.adjusted() < 2 else 'e'}}".replace("+", "")


def brief_log(log: float) -> str:
    """A log or a cost as it fits on a bar."""
    if math.isinf(log) or abs(log) < 1e-12:
        return write_log(log).text
    return signed(log, ".2f" if abs(log) < 10 else ".1f" if abs(log) < 100 else ".0f")


def signed_lengths(values: list[float]) -> list[float]:
    """Bars for logs or costs: the larger the number, the longer the bar. Only −∞ has none."""
    finite = [0.0, *filter(math.isfinite, values)]
    low, span = min(finite), max(finite) - min(finite) or 1
    longest = 0.8 if math.inf in values else 1.0
    return [min(max(0.1 + (longest - 0.1) * (v - low) / span, 0.0), 1.0) for v in values]


def scaled(logs: Floats, notation: Notation) -> Floats:
    """The logs of a message as it is shown: summing to 1 if normalised, otherwise as it is."""
    if notation != "normalised" or logs.max(initial=-np.inf) == -np.inf:
        return logs
    return logs - log_total(logs)


def scaled_rows(logs: Floats, notation: Notation) -> Floats:
    """`scaled`, for each row of a matrix."""
    if notation != "normalised":
        return logs
    totals = np.logaddexp.reduce(logs, axis=1, keepdims=True)
    return logs - np.where(totals > -np.inf, totals, 0)


def _tidied(numbers: str) -> str:
    return numbers.replace("e+", "e").replace("e-0", "e-")


def _digits(value: float, count: int) -> tuple[str, int]:
    mantissa, _, exponent = f"{value:.{count - 1}e}".partition("e")
    return mantissa.replace(".", ""), int(exponent)


def _with_point(digits: str, exponent: int) -> str:
    if -5 < exponent < 0:
        return f"0.{'0' * (-exponent - 1)}{digits}"
    if 0 <= exponent < _LONGEST_WHOLE_NUMBER:
        padded = digits.ljust(exponent + 1, "0")
        return f"{padded[: exponent + 1]}.{padded[exponent + 1 :]}".removesuffix(".")
    return f"{digits[0]}.{digits[1:]}".removesuffix(".") + f"e{exponent}"
