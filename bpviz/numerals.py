"""Numbers that may be negative, written with a true minus sign."""


def signed(value: float, spec: str) -> str:
    """The value in a format such as `.4f`: −0.6931."""
    return format(value, spec).replace("-", "−")


def compact(value: float, spec: str) -> str:
    """As `signed`, with no plus sign or leading zero in an exponent: 1e5 and 1e−5."""
    return signed(value, spec).replace("e−0", "e−").replace("e+0", "e").replace("e+", "e")
