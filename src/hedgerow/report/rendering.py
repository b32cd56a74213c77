"""The templates, set up so that users' text can only ever be text."""

import re
from functools import cache
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from hedgerow.model import phrases
from hedgerow.model.spans import cut_off, meaning, slopes
from hedgerow.plots.charts import LINE
from hedgerow.report import change_text, findings, model_text
from hedgerow.report.content import named

_OPTION = re.compile(r"`(\w+(?:=[^`]*)?)`")
"""How a message names an option."""


def render(template: str, **content: Any) -> str:
    return _environment().get_template(template).render(content)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("hedgerow.report"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        percent=lambda share: phrases.percent(np.nan if share is None else share),
        width=lambda share: f"{np.nan_to_num(share or 0):.1%}",
        cell=lambda cell: phrases.number(cell) if isinstance(cell, float) else str(cell),
        thousands="{:,}".format,
        counted=phrases.counted,
        listed=phrases.listed,
        with_code=_with_code,
        arrows=lambda text: text.replace(" -> ", " → "),
    )
    environment.globals.update(
        LINE=LINE,
        named=named,
        change_text=change_text,
        slopes=slopes,
        model_text=model_text,
        cut_off=cut_off,
        meaning=meaning,
        LEADS=findings.LEADS,
        summary=findings.summary,
        outline=_outline,
        steps=_steps,
        pairs=zip,
    )
    return environment


def _shown(value: Any) -> Any:
    plain = isinstance(value, str) and not isinstance(value, Markup)
    return phrases.printable(value) if plain else value


def _with_code(notice: str) -> Markup:
    """Set the options that a notice names as code. All of its text is escaped."""
    pieces = _OPTION.split(phrases.printable(notice))
    code = Markup("<code>{}</code>")
    return Markup().join(code.format(own) if at % 2 else own for at, own in enumerate(pieces))


def _outline(x: np.ndarray, y: np.ndarray) -> str:
    """Write points as SVG has them."""
    return " ".join(f"{across:.1f},{down:.1f}" for across, down in zip(x, y, strict=True))


def _steps(edges: np.ndarray, tops: np.ndarray, floor: float) -> str:
    """Write the path round a histogram."""
    bars = "".join(f"V{top:.1f}H{edge:.1f}" for top, edge in zip(tops, edges[1:], strict=True))
    return f"M{edges[0]:.1f},{floor:.1f}{bars}V{floor:.1f}Z"
