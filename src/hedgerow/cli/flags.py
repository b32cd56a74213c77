"""The library's messages name options as Python keywords, and the command shows them as flags."""

import re

from hedgerow.keywords import MiningKeywords

_KEYWORD = re.compile(r"`(\w+)(?:=([^`]*))?`")
_OPTIONS = {
    *MiningKeywords.__annotations__,
    "force",
    "by",
    "groups",
    "keep",
    "half_life",
    "rows",
    "runs",
}


def flag_of(keyword: str) -> str:
    return "--all" if keyword == "all_rules" else "--" + keyword.replace("_", "-")


def with_flags(message: str) -> str:
    """Turn each option in backticks into its flag.

    >>> with_flags('Use `decimal="comma"`, `first_row=3`, `all_rules=True` or `min_support`.')
    'Use --decimal comma, --first-row 3, --all or --min-support.'
    """
    return _KEYWORD.sub(_flag, message)


def _flag(keyword: re.Match[str]) -> str:
    name, value = keyword.groups()
    if name not in _OPTIONS:
        return keyword[0]
    if value in (None, "True"):
        return flag_of(name)
    if not re.search(r"[\s<>|;*]", value):  # a shell needs no quotes here
        value = value.strip('"')
    return f"{flag_of(name)} {value}"
