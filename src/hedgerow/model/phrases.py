"""Numbers, shares and users' text, as they are shown to people."""

import re
from collections.abc import Iterable

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def number(value: float) -> str:
    """Write a value in full if it is short, and otherwise to six digits. Years get no comma."""
    if len(f"{abs(value):.14g}".replace(".", "").strip("0")) > 12:
        value = float(f"{value:.6g}")
    return f"{value + 0.0:,.14g}" if abs(value) >= 10_000 else f"{value + 0.0:.14g}"


def percent(share: float, least_digits: int = 0) -> str:
    """Write a share as a percentage, with more digits, up to two, the nearer it is to 0 or 1."""
    if share != share:
        return "n/a"
    nearest_end = min(abs(share), abs(1 - share))
    digits = 0 if nearest_end >= 0.095 or nearest_end < 5e-5 else 1 if nearest_end >= 0.001 else 2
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
    return ", ".join(shown[:most]) + (f" and {len(shown) - most:,} more" * (len(shown) > most))
