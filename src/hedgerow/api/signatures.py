"""Show a call's keywords to `help` as a type checker sees them, and refuse any others."""

import inspect
from collections.abc import Callable
from functools import wraps
from textwrap import fill
from typing import ParamSpec, TypeVar, get_args

from hedgerow.errors import unknown
from hedgerow.keywords import keywords_of

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")


def spelt_out(call: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    """Replace `**options: Unpack[Group]` by the group's keywords, in signature and docstring."""
    signature = inspect.signature(call)
    *named, rest = signature.parameters.values()
    keywords = list(keywords_of(get_args(rest.annotation)[0]))
    parameters = named + [
        inspect.Parameter(own.name, rest.KEYWORD_ONLY, default=None, annotation=own.type)
        for own in keywords
    ]
    allowed = {parameter.name for parameter in parameters}

    @wraps(call)
    def checked(*values: Arguments.args, **options: Arguments.kwargs) -> Returned:
        for name in options.keys() - allowed:
            raise unknown("option", name, sorted(allowed))
        return call(*values, **options)

    entries = (
        fill(f"{own.name}: {own.description}", 92, subsequent_indent="    ") for own in keywords
    )
    checked.__doc__ = "\n".join([inspect.getdoc(call) or "", "", "Options", "-------", *entries])
    checked.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    return checked
