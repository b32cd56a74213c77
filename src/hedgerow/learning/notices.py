"""What is worth saying about the columns that have just come, or come into use."""

from collections.abc import Iterator

import numpy as np

from hedgerow.learning.roles import FREE_TEXT, ID, MAX_CATEGORIES
from hedgerow.learning.survey import Survey
from hedgerow.learning.task import Settings
from hedgerow.model.phrases import counted, listed, number, percent
from hedgerow.model.summary import Summary
from hedgerow.model.tally import Tally
from hedgerow.model.words import Partition, Vocabulary

LEAST_JUDGED = 20
"""Fewer rows than this may all lie at one end by chance."""
CROWDED = 0.95
"""Words do not fit if this share of the rows falls into one that was not meant for most rows."""


def news(
    before: Vocabulary,
    columns: dict[str, Partition],
    left_out: dict[str, str],
    survey: Survey,
    settings: Settings,
) -> Iterator[str]:
    """Give notices of what differs from the words `before`."""
    fresh = {name: why for name, why in left_out.items() if before.left_out.get(name) != why}
    fresh.pop(settings.weight or "", None)
    for reason in dict.fromkeys(fresh.values()):
        remedy = " `numbers` or `categories` would keep it." if reason in (ID, FREE_TEXT) else ""
        names = listed(name for name, why in fresh.items() if why == reason)
        yield f"Left out {names}: {reason}.{remedy}"

    new = {name: words for name, words in columns.items() if name not in before.columns}
    distinct = {name: survey.columns[name].distinct for name in new}
    about = {
        "Now in use: {}.": list(new) if before.summaries else [],
        f"Too few different values for {counted(settings.terms, 'word')}: {{}}.": [
            f"{name} ({len(words.terms)})"
            for name, words in new.items()
            if not words.crisp and distinct[name] == len(words.terms) < settings.terms
            if not settings.by_size  # in which case no number of words was asked for
        ],
        f"Only the {MAX_CATEGORIES:,} commonest categories count: {{}}.": [
            name for name, words in new.items() if words.crisp and distinct[name] > MAX_CATEGORIES
        ],
    }
    yield from (notice.format(listed(names)) for notice, names in about.items() if names)

    for name, words in columns.items():
        if name not in new and words.crisp:
            earlier = set(before[name].names)
            if added := [word for word in words.names if word not in earlier]:
                yield f"New categories of {name}: {listed(added)}."

    yield from _guesses(before, columns, survey)

    misfits = [
        f"{name} ({why})"
        for name, words in columns.items()
        if name not in new and name not in before.summaries
        if (why := _why_unfit(before[name], words, survey.columns[name]))
    ]
    if misfits:
        yield (
            f"The given words do not fit these rows: {listed(misfits)}. "
            "Check the units and the spelling, or learn new words."
        )


def _guesses(before: Vocabulary, columns: dict[str, Partition], survey: Survey) -> Iterator[str]:
    """Give notices of the orders and special codes that were not declared, and are new."""
    orders, codes = [], []
    for name, words in columns.items():
        old, column = before.columns.get(name), survey.columns[name]
        if isinstance(column, Summary):
            earlier = [term.name for term in old.terms if term.code] if old else []
            if found := [t.name for t in words.terms if t.code and t.name not in earlier]:
                codes.append(f"{name} ({' and '.join(found)})")
        elif words.ordered and not column.order and not (old and _has_spans(old)):
            scale = [term.name for term in words.terms if not term.code]
            if _has_spans(words):
                orders.append(f"{name} ({scale[0]} to {scale[-1]})")
    if orders:
        yield (
            f"Took these categories to have an order: {listed(orders)}. "
            'Set "ordered" in `words` to change that.'
        )
    if codes:
        yield (
            f"Took these values for special codes, outside the scale: {listed(codes)}. "
            "Use `missing` to drop them, or `words` to count them as amounts."
        )


def _has_spans(words: Partition) -> bool:
    """Say whether an order can change a rule, which that of two categories cannot."""
    return words.ordered and len(words.terms) > 2


def _why_unfit(given: Partition, measured: Partition, column: Summary | Tally) -> str | None:
    """Compare the words' shares of these rows with those that they came with."""
    shares = np.array([term.share for term in measured.terms], float)
    if not column.known:
        return None
    if not shares.any():
        return "no row is in any word"
    if column.known < LEAST_JUDGED:
        return None
    usual = np.array([term.share for term in given.terms], float)  # NaN where it is not known
    if shares.sum() < 0.5 and not usual.sum() < 0.5:
        return f"{percent(1 - shares.sum())} of the rows are in no word"
    for at, term in enumerate(measured.terms):
        crowded = shares[at] >= CROWDED and len(shares) > 1 and not usual[at] > 0.5
        if crowded and isinstance(column, Summary) and column.distinct > 1:
            span = f"{number(column.low)} to {number(column.high)}"
            return f"values run from {span}, and {percent(shares[at])} are {term.name}"
    return None
