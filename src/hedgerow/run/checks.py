"""Checks of the values that options are given."""

from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any

from hedgerow.errors import HedgerowError, unknown


def texts(value: Any) -> tuple[str, ...]:
    """Take one name or several."""
    several = isinstance(value, Iterable) and not isinstance(value, str)
    return tuple(map(str, value if several else [value]))


def choice(kind: str, value: Any, choices: Iterable[str]) -> str:
    """Take one of some names, in any letter case."""
    if (name := str(value).lower()) not in choices:
        raise unknown(kind, value, choices)
    return name


def whole(name: str, value: Any, least: int, most: int | None = None) -> None:
    """Refuse anything but None or a whole number within bounds."""
    if value is None:
        return
    if isinstance(value, Integral) and least <= int(value) and (most is None or int(value) <= most):
        return
    bounds = f"from {least:,} to {most:,}" if most else f"from {least:,} up"
    raise HedgerowError(f"`{name}` takes a whole number {bounds}, not {value!r}.")


def share(name: str, value: Any, may_be_zero: bool) -> None:
    """Refuse anything but None or a share."""
    if value is None:
        return
    number = float(value) if isinstance(value, Real) else -1
    if 0 < number <= 1 or (may_be_zero and number == 0):
        return
    hint = f" For {number:g}%, give {number / 100:g}." if 1 < number <= 100 else ""
    bounds = "from 0 to 1" if may_be_zero else "above 0 and at most 1"
    raise HedgerowError(f"`{name}` takes a share {bounds}, not {value!r}.{hint}")
