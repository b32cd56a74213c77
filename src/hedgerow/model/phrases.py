"""Numbers, shares and users' text, as they are shown to people."""

import re
from collections.abc import Iterable
from decimal import Decimal
from math import floor, isnan, log10

LONG_WHOLE = 1e12
"""Numbers this large are clock ticks or serials, which differ only in their last digits."""

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def number(value: float) -> str:
    """Write a value in full, but a long fraction to six digits. Years get no comma."""
    if LONG_WHOLE <= abs(value) < 1e21:
        return f"{Decimal(repr(float(value))):,.0f}"
    is_long = len(f"{abs(value):.14g}".replace(".", "").strip("0")) > 12
    if is_long and abs(value) < 1e6:
        value = float(f"{value:.6g}")
    return f"{value + 0.0:,.14g}" if abs(value) >= 10_000 else f"{value + 0.0:.14g}"


def rounded(value: float, difference: float) -> str:
    """Write a mean to three digits, or as many more as show two of a `difference`."""
    sizes = [floor(log10(abs(x))) - digits for x, digits in ((value, 2), (difference, 1)) if x]
    return f"{round(value, -min(sizes, default=0)):z,.{max(-min(sizes, default=0), 0)}f}"


def percent(share: float, least_digits: int = 0) -> str:
    """Write a share as a percentage, with more digits, up to two, the nearer it is to 0 or 1."""
    if isnan(share):
        return "n/a"
    nearest_end = min(abs(share), abs(1 - share))
    if nearest_end >= 0.095 or nearest_end < 5e-5:
        digits = 0
    elif nearest_end >= 0.001:
        digits = 1
    else:
        digits = 2
    return f"{share:z.{max(digits, least_digits)}%}"


def counted(count: int, noun: str) -> str:
    """Write "1 row" or "2 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def printable(text: str) -> str:
    """Spell out control characters, so that users' text cannot drive a terminal."""
    return _CONTROLS.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def listed(names: Iterable[str], most: int = 8) -> str:
    """Write some names, and say how many more there are."""
    shown = list(names)
    rest = f" and {len(shown) - most:,} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + rest
