"""The one error that hedgerow raises for a mistake in its input."""

from collections.abc import Iterable


class HedgerowError(ValueError):
    """A mistake that the user can mend. The message gives the cause and the remedy."""


def unknown(kind: str, name: object, choices: Iterable[str]) -> HedgerowError:
    """Return the error for a name that is not among `choices`, suggesting the nearest."""
    from difflib import get_close_matches

    by_key = {choice.casefold(): choice for choice in choices}
    if near := get_close_matches(str(name).casefold(), by_key, n=1):
        return HedgerowError(f"There is no {kind} {name!r}. Did you mean {by_key[near[0]]!r}?")
    listed = ", ".join(list(by_key.values())[:20]) + (", ..." if len(by_key) > 20 else "")
    return HedgerowError(f"There is no {kind} {name!r}. Choose from: {listed}.")
