"""The words file: JSON that people edit by hand, so every mistake in it gets a message."""

import json
import re
from difflib import get_close_matches
from math import inf
from numbers import Real
from pathlib import Path
from typing import Any

from hedgerow.errors import HedgerowError, unknown
from hedgerow.learning.naming import is_learned_name
from hedgerow.model.phrases import listed
from hedgerow.model.tally import category_key
from hedgerow.model.words import FORMAT, Partition, Points, Term, Vocabulary
from hedgerow.storage.files import read_json, replacing

_COLUMN_KEYS = ("terms", "locked", "ordered", "label", "parameters")
_RESULT_START = re.compile(rb'\{\s*"format":\s*\d+,\s*"rows":')
"""How rules, models and changes start. Their files may be huge, so they are not parsed."""
_START_BYTES = 64
_LARGEST = 1e308
"""Just within what a float can hold."""
_LEVELS = range(100)
"""Far more than any method makes."""


def write_words(words: Vocabulary, path: Path) -> None:
    """Write one term a line, which is how people like to edit it."""

    def dump(value: Any) -> str:
        return json.dumps(value, ensure_ascii=False, allow_nan=False)

    content, columns = words.to_dict(), []
    for name, column in content.pop("columns").items():
        terms = ",\n".join(f"      {dump(term)}" for term in column.pop("terms"))
        others = "".join(f"{dump(key)}: {dump(value)}, " for key, value in column.items())
        columns.append(f'    {dump(name)}: {{{others}"terms": [\n{terms}\n    ]}}')
    lines = [f"  {dump(key)}: {dump(value)}" for key, value in content.items()]
    lines.insert(1, '  "columns": {\n' + ",\n".join(columns) + "\n  }")
    with replacing(path) as file:
        file.write(("{\n" + ",\n".join(lines) + "\n}\n").encode())


def is_words_file(path: Path) -> bool:
    """Tell words, which may be someone's work, from results, which can be made again."""
    if path.suffix.lower() != ".json" or not path.is_file():
        return False
    with path.open("rb") as file:
        return not _RESULT_START.match(file.read(_START_BYTES))


def check_replaceable(path: Path, words: Vocabulary | None, remedy: str) -> None:
    """Refuse to write over words that someone locked, named or typed, unless `words` has them."""
    if not is_words_file(path):
        return
    try:
        stored = read_words(path).columns
    except HedgerowError:
        return
    kept = words.columns if words else {}
    if lost := [name for name, own in stored.items() if _is_lost(own, kept.get(name))]:
        raise HedgerowError(
            f"Will not write over {path}, which holds locked or edited words for {listed(lost)}. "
            + remedy
        )


def _is_lost(stored: Partition, new: Partition | None) -> bool:
    if stored.locked:
        return new is None or not new.locked or new.terms != stored.terms
    renamed = any(not _has_own_name(term) for term in stored.terms)
    typed = any(term.share is None for term in stored.terms)
    if new is None:
        return renamed or typed
    if renamed:  # an update moves such words under their names
        return not set(stored.names) <= set(new.names)
    return typed and new.terms != stored.terms


def _has_own_name(term: Term) -> bool:
    if term.value is None:
        return is_learned_name(term.name)
    return category_key(term.name) == category_key(term.value)


def read_words(path: Path) -> Vocabulary:
    """Read a words file, or the words inside a rules file."""
    advice = "Mend it, or write a new one with `hedgerow learn --out`."
    content = read_json(path, advice, "The words file ", object_pairs_hook=_once_each)
    return parse_words(content, f"The words file {path}")


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    content = dict(pairs)
    if len(content) < len(pairs):
        keys = [key for key, _ in pairs]
        raise ValueError(f"{next(key for key in keys if keys.count(key) > 1)!r} is given twice")
    return content


def parse_words(content: Any, source: str = "The words") -> Vocabulary:
    """Check and convert what `Words.to_dict` gives."""
    if isinstance(content, dict) and "words" in content:
        content = content["words"]
    if not isinstance(content, dict) or not isinstance(content.get("columns"), dict):
        raise HedgerowError(f'{source} must have the form {{"format": 1, "columns": {{...}}}}.')
    if (version := content.get("format", FORMAT)) != FORMAT:
        raise HedgerowError(
            f"{source} has format {version!r}, and this hedgerow reads format {FORMAT}. "
            + ("Upgrade hedgerow." if isinstance(version, int) else f'Write "format": {FORMAT}.')
        )
    columns = {}
    for name, column in content["columns"].items():
        try:
            columns[str(name)] = _partition(column)
        except HedgerowError as error:
            raise HedgerowError(f"{source}, column {name!r}: {error}") from None
    left_out = content.get("left_out")
    left_out = left_out if isinstance(left_out, dict) else {}
    return Vocabulary(columns, left_out, content.get("baskets") is True)


def _partition(column: Any) -> Partition:
    listed_terms = column.get("terms") if isinstance(column, dict) else None
    if not isinstance(listed_terms, list) or not listed_terms:
        raise HedgerowError('it needs a list of "terms", with one or more in it.')
    for key in column:
        # A later release may add keys, so only what looks like a slip is refused.
        if key not in _COLUMN_KEYS and get_close_matches(str(key).casefold(), _COLUMN_KEYS):
            raise unknown("key", key, _COLUMN_KEYS)
    locked, parameters = column.get("locked", False), column.get("parameters", {})
    if not isinstance(locked, bool) or not isinstance(parameters, dict):
        raise HedgerowError('"locked" must be true or false, and "parameters" an object.')
    if not isinstance(ordered := column.get("ordered", False), bool):
        raise HedgerowError('"ordered" must be true or false.')
    terms = tuple(map(_term, listed_terms))
    _check_together(terms)
    return Partition(terms, locked, parameters, ordered, str(column.get("label", "")))


def _check_together(terms: tuple[Term, ...]) -> None:
    values = [category_key(term.value, True) for term in terms if term.value is not None]
    if 0 < len(values) < len(terms):
        raise HedgerowError('its terms must all have "points", or all have a "value".')
    if len({term.name for term in terms}) < len(terms):
        raise HedgerowError("two of its terms have the same name. Rename one.")
    if len(set(values)) < len(values):
        raise HedgerowError("two of its terms have the same value. Remove one.")
    scale = [at for at, term in enumerate(terms) if not term.code]
    if not scale or scale[-1] - scale[0] >= len(scale):
        raise HedgerowError('it needs terms that are no "code", and no "code" between them.')


def _term(term: Any) -> Term:
    if not isinstance(term, dict) or not isinstance(name := term.get("name"), str) or not name:
        raise HedgerowError('every term needs a "name", as text.')
    level, share, value = term.get("level"), term.get("share"), term.get("value")
    if level is not None and (type(level) is not int or level not in _LEVELS):
        raise HedgerowError(f'the "level" of {name!r} must be a small whole number from 0.')
    if not isinstance(code := term.get("code", False), bool):
        raise HedgerowError(f'the "code" of {name!r} must be true or false.')
    share = share if _is_number(share) else None
    if ("points" in term) == (value is not None) or isinstance(value, list | dict):
        raise HedgerowError(f'{name!r} needs either four "points" or one "value".')
    if value is None:
        return Term(name, parse_points(name, term["points"]), level=level, share=share, code=code)
    value = value if isinstance(value, str | bool) else str(value).removesuffix(".0")
    return Term(name, value=value, share=share, code=code)


def parse_points(name: str, points: Any) -> Points:
    if isinstance(points, list | tuple) and len(points) == 4:
        rise, fall = _side(points[0], points[1], -inf), _side(points[2], points[3], inf)
        if rise and fall and rise[0] <= rise[1] <= fall[0] <= fall[1]:
            return *rise, *fall
    raise HedgerowError(
        f"the points of {name!r} are {points!r}. They must be four numbers that never fall, with "
        "null, null in place of the first or last two for an open shoulder."
    )


def _side(start: Any, end: Any, shoulder: float) -> tuple[float, float] | None:
    """Return one side of a trapezoid, or None if it is malformed."""
    if start is None and end is None:
        return shoulder, shoulder
    if _is_number(start) and _is_number(end):
        return float(start), float(end)
    return None


def _is_number(value: Any) -> bool:
    """Whether a float can hold a value, which is no truth, infinity or NaN."""
    is_real = isinstance(value, Real) and not isinstance(value, bool)
    return is_real and abs(value) < _LARGEST
