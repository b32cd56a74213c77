"""The library's keywords as options of a command, and the arguments that commands share."""

from collections.abc import Callable, Sequence
from typing import Any, get_origin

import click

from hedgerow.cli.flags import flag_of, with_flags
from hedgerow.keywords import Keyword, keywords_of

Decorator = Callable[[Any], Any]

tables = click.argument("tables", nargs=-1, required=True, metavar="TABLE...")
report = click.option("--report", metavar="FILE.html", help="Write a report to hand on.")
CHANGED = 3
exit_code = click.option(
    "--exit-code", is_flag=True, help=f"Exit with status {CHANGED} if anything changed."
)


def group(*decorators: Decorator) -> Decorator:
    def apply(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def options_for(keywords: type) -> Decorator:
    """Give a command an option for each keyword of a group."""
    return group(*map(_option, keywords_of(keywords)))


def stated(given: dict[str, Any]) -> dict[str, Any]:
    """Return the options that were typed."""
    return {name: value for name, value in given.items() if value is not None and value != ()}


def _option(keyword: Keyword) -> Decorator:
    names, text = (flag_of(keyword.name), keyword.name), with_flags(keyword.description)
    if keyword.kinds == (bool,):
        return click.option(*names, is_flag=True, default=None, help=text)
    return click.option(
        *names,
        type=keyword.kinds[0] if keyword.kinds in [(int,), (float,)] else str,
        multiple=any(get_origin(kind) is Sequence for kind in keyword.kinds),
        metavar=keyword.help.metavar,
        help=text,
    )
