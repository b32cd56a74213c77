"""The library's messages name options as Python keywords, and the command shows them as flags."""

import re
from functools import cache

import click

_KEYWORD = re.compile(r"`(\w+)(?:=([^`]*))?`")


def with_flags(message: str) -> str:
    """Turn each option in backticks into its flag.

    >>> with_flags('Use `decimal="comma"`, `first_row=3`, `all_rules=True` or `min_support`.')
    'Use --decimal comma, --first-row 3, --all or --min-support.'
    """
    return _KEYWORD.sub(_flag, message)


def _flag(keyword: re.Match[str]) -> str:
    name, value = keyword.groups()
    if name not in _flags():
        return keyword[0]
    if value in (None, "True"):
        return _flags()[name]
    needs_quotes = re.search(r"[\s<>|;*]", value)
    return f"{_flags()[name]} {value if needs_quotes else value.strip(chr(34))}"


@cache
def _flags() -> dict[str, str]:
    from hedgerow.cli.commands import hedgerow

    return _flags_of(hedgerow)


def _flags_of(command: click.Command) -> dict[str, str]:
    flags = {str(p.name): p.opts[0] for p in command.params if isinstance(p, click.Option)}
    for inner in getattr(command, "commands", {}).values():
        flags |= _flags_of(inner)
    return flags
