"""Read the JSON files of rules and of models. Whatever is damaged in one gets a message."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from math import isfinite
from pathlib import Path
from typing import Any

import numpy as np

from hedgerow.errors import HedgerowError
from hedgerow.model.conditions import Among, Between, Condition, Missing, word_condition
from hedgerow.model.measures import Counts
from hedgerow.model.predictor import Predictor
from hedgerow.model.rules import NO_ITEM, Evidence, Outline, Remark, RuleSet
from hedgerow.model.words import FORMAT, Vocabulary
from hedgerow.storage.files import PathLike, read_json
from hedgerow.storage.words_file import parse_points, parse_words

_LEAST_LEVERAGE = 1e-12
"""A smaller one is rounding error, and nothing can be divided by it."""


def read_result(source: PathLike | Mapping[str, Any]) -> RuleSet | Predictor:
    """Read rules or a model, from a file or from what `to_dict` gave."""
    content, name = source, "The dict"
    if not isinstance(source, Mapping):
        path = Path(source).expanduser()
        advice = "Rules and models load from the .json file that `mine` or `fit` wrote."
        content, name = read_json(path, advice), str(path)
    if not isinstance(content, Mapping) or not isinstance(content.get("rules"), list):
        raise HedgerowError(f'{name} holds neither rules nor a model: it has no list of "rules".')
    if content.get("format") != FORMAT:
        raise HedgerowError(
            f"{name} has format {content.get('format')!r}, and this hedgerow reads format {FORMAT}."
        )
    parse: Callable[..., RuleSet | Predictor] = _model if "target" in content else _rules
    try:
        return parse(content, parse_words(content["words"], "its words"))
    except KeyError as error:
        raise HedgerowError(f"{name} is damaged: it lacks {error}. Write it again.") from None
    except (TypeError, ValueError, AttributeError, OverflowError) as error:
        cause = str(error).rstrip(".")
        raise HedgerowError(f"{name} is damaged: {cause}. Write it again.") from None


def defined_condition(record: Mapping[str, Any]) -> Condition | None:
    """Read a condition that carries its own definition."""
    column, term = str(record["column"]), str(record["term"])
    if record.get("missing"):
        return Missing(column)
    if "points" in record:
        return Between(column, term, parse_points(term, record["points"]), is_word=False)
    if "values" not in record:
        return None
    if not isinstance(record["values"], list) or not record["values"]:
        raise HedgerowError(f'the "values" of {term!r} must be a list of categories')
    values = tuple(value if isinstance(value, bool) else str(value) for value in record["values"])
    flags = bool(record.get("not")), bool(record.get("cased"))
    return Among(column, term, values, *flags, is_word=False)


class _Conditions:
    """Reads each distinct word once, since a file may use it in a million rules."""

    def __init__(self, words: Vocabulary):
        self._words = words
        self._read: dict[tuple[str, str], Condition] = {}

    def __call__(self, record: Mapping[str, Any]) -> Condition:
        if len(record) > 2 and (own := defined_condition(record)):
            return own
        column, term = key = record["column"], record["term"]
        if key not in self._read:
            has_words = bool(self._words.columns)  # rules from ready-made degrees have none
            self._read[key] = (
                word_condition(column, self._words[column], term)
                if has_words
                else Condition(column, term)
            )
        return self._read[key]

    def of_rule(self, record: Mapping[str, Any]) -> tuple[Condition, ...]:
        if not record["if"]:
            raise ValueError("a rule has no condition")
        return tuple(map(self, record["if"]))


def _rules(content: Mapping[str, Any], words: Vocabulary) -> RuleSet:
    rows, read = int(content["rows"]), _Conditions(words)
    is_tested = content["settings"].get("top") is not None
    return replace(
        _listed(content["rules"], rows, read, is_tested),
        words=words if words.columns else None,
        complete=bool(content["complete"]),
        notices=tuple(map(str, content["notices"])),
        settings=dict(content["settings"]),
        outline=_outline(content["outline"]) if content.get("outline") else None,
        leads=_listed(content["leads"], rows, read, True) if content.get("leads") else None,
        effective_rows=content.get("effective_rows"),
    )


def _outline(record: Mapping[str, Any]) -> Outline:
    values = (record[name] for name in Outline._fields)
    return Outline._make(np.array(own) if isinstance(own, list) else own for own in values)


def _listed(records: list[Any], rows: int, read: _Conditions, is_tested: bool) -> RuleSet:
    number: dict[Condition, int] = {}
    width = max((len(record["if"]) for record in records), default=1)
    items = np.full((len(records), width + 1), NO_ITEM, np.int32)
    for row, record in zip(items, records, strict=True):
        row[: len(record["if"])] = [number.setdefault(c, len(number)) for c in read.of_rule(record)]
        row[-1] = number.setdefault(read(record["then"]), len(number))
    rules = RuleSet(tuple(number), items[:, :-1], items[:, -1], _counts(records, rows), rows)
    if not (is_tested or (records and "p_value" in records[0])):
        return rules
    remarks = tuple(
        Remark(tuple(map(read, record.get("same_rows", ()))), record.get("reason", ""))
        for record in records
    )
    return replace(rules, evidence=_evidence(records, width), remarks=remarks)


def _counts(records: list[Any], rows: int) -> Counts:
    """Work the four counts back from the measures. Where that fails, no cell was missing."""
    both = _measure(records, "support") * rows
    base_rate, leverage = _measure(records, "base_rate"), _measure(records, "leverage")
    stated = np.nan_to_num(_if_given(records, "covered"))
    with np.errstate(divide="ignore", invalid="ignore"):
        covered = np.where(both > 0, both / _measure(records, "confidence"), stated)
        known = (both - covered * base_rate) / leverage
    known = np.where(abs(leverage) > _LEAST_LEVERAGE, known, rows)
    return Counts(both, covered, base_rate * known, known)


def _evidence(records: list[Any], width: int) -> Evidence:
    without = np.full((len(records), width), np.nan)
    for row, record in zip(without, records, strict=True):
        row[: len(record["if"])] = np.array(record["confidence_without"], float)
    return Evidence(
        _measure(records, "p_value"),
        _measure(records, "confidence_low"),
        _measure(records, "confidence_high"),
        without,
        _if_given(records, "mean"),
        _if_given(records, "usual_mean"),
    )


def _measure(records: list[Any], name: str) -> np.ndarray:
    return np.array([record[name] for record in records], float)


def _if_given(records: list[Any], name: str) -> np.ndarray:
    return np.array([record.get(name) for record in records], float)


def _model(content: Mapping[str, Any], words: Vocabulary) -> Predictor:
    records, classes = content["rules"], tuple(content.get("classes", ()))
    if len(classes) == 1 or len(set(classes)) < len(classes):
        raise ValueError('"classes" must list two or more different classes')
    outputs = len(classes) if len(classes) > 2 else 1

    def numbers(value: Any) -> list[float]:
        own = value if isinstance(value, list) else [value]
        if len(own) != outputs or not all(type(x) in (int, float) and isfinite(x) for x in own):
            wanted = f"a number for each of {outputs} classes" if outputs > 1 else "a number"
            raise ValueError(f"{value!r} stands where {wanted} should")
        return own

    rules = tuple(map(_Conditions(words).of_rule, records))
    if bare := [part.column for rule in rules for part in rule if type(part) is Condition]:
        raise ValueError(f"it has no words for {bare[0]!r}")
    return Predictor(
        str(content["target"]),
        classes,
        rules,
        np.array(numbers(content["intercept"]), float),
        np.array([numbers(record["weight"]) for record in records], float).reshape(-1, outputs).T,
        np.array([record.get("share", 0) for record in records], float),
        words,
        int(content.get("rows", 0)),
        {
            name: float(value) if name != "rows" else int(value)
            for name, value in content.get("score", {}).items()
        },
        dict(content.get("settings", {})),
        tuple(map(str, content.get("notices", ()))),
    )
