"""Results as lines of text, for a terminal or a `repr`."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from hedgerow.model.explanation import Account
from hedgerow.model.itemsets import FrequentSets
from hedgerow.model.phrases import counted, listed, number, percent
from hedgerow.model.rules import RuleSet
from hedgerow.model.spans import meaning
from hedgerow.model.words import Partition, Vocabulary
from hedgerow.report import findings

AT_ONCE = 10_000
"""Rules are put into words so many at a time, since there may be millions."""


class Heading(str):
    """A line that a terminal sets in bold."""


def word_lines(words: Vocabulary, most: int | None = None) -> Iterator[str]:
    """Show each word in its column's units."""
    yield Heading(f"Words for {counted(len(words.columns), 'item' if words.baskets else 'column')}")
    for name, partition in list(words.columns.items())[:most]:
        yield from _column_lines(name, partition, words.baskets)
    if most is not None and len(words.columns) > most:
        yield f"... and {len(words.columns) - most:,} more"
    if words.left_out:
        yield "Left out: " + listed((f"{name} ({why})" for name, why in words.left_out.items()), 30)


def _column_lines(name: str, partition: Partition, is_item: bool) -> Iterator[str]:
    yield f"{name} (locked)" if partition.locked else name
    if partition.crisp:
        shares = [f" ({percent(t.share)})" if t.share is not None else "" for t in partition.terms]
        yield "  " + listed(map(str.__add__, partition.names, shares))
    else:
        yield from (
            "  " * (1 + (term.level or 0)) + term.describe(is_item) for term in partition.terms
        )


def rule_lines(rules: RuleSet, most: int | None = None) -> Iterator[str]:
    """Show tested rules as findings, with any leads, and others as a table."""
    title = f"{counted(len(rules), 'rule')} from {counted(rules.rows, findings.noun_of(rules))}"
    yield Heading(title + ("" if rules.complete else " (incomplete)"))
    count = len(rules) if most is None else min(most, len(rules))
    if rules.evidence:
        yield from findings.summary(rules)
        if rules.outline:
            yield ""
        for at in range(count):
            yield from _finding_lines(rules, at, f"{at + 1:3}.")
    elif count:
        yield "confidence  usually    lift  support  rule"
        for start in range(0, count, AT_ONCE):
            frame = rules.take(slice(start, min(start + AT_ONCE, count))).to_polars()
            columns = frame["confidence", "base_rate", "lift", "support", "if", "then"]
            for sure, usual, lift, support, left, right in columns.fill_null(np.nan).iter_rows():
                yield f"{sure:10.1%} {usual:8.1%} {lift:7.2f} {support:8.2%}  {left} => {right}"
    if count < len(rules):
        yield f"... and {len(rules) - count:,} more"
    if leads := rules.worded_leads():
        yield ""
        yield Heading(findings.LEADS)
        for at in range(len(leads)):
            yield from _finding_lines(leads, at, "   ?")


def _finding_lines(rules: RuleSet, at: int, mark: str) -> Iterator[str]:
    yield Heading(f"{mark} {findings.sentence(rules, at)}")
    yield from (
        f"     {line}" for line in (findings.figures(rules, at), *findings.remarks(rules, at))
    )


def itemset_lines(sets: FrequentSets, most: int | None = None) -> Iterator[str]:
    """Show each set of words after its support."""
    count = sets.frame.height
    yield Heading(counted(count, "itemset") + ("" if sets.complete else " (incomplete)"))
    for itemset, _, support in sets.frame[:most].iter_rows():
        yield f"{support:7.2%}  {itemset}"
    if most is not None and count > most:
        yield f"... and {count - most:,} more"


def account_lines(account: Account, most: int | None = None) -> Iterator[str]:
    """Show a rule, its words, what each condition adds, and its strongest rows."""
    rule, words = account.rule, account.rule.words
    assert words is not None and rule.evidence is not None
    yield Heading(findings.sentence(rule, 0))
    yield findings.figures(rule, 0)
    p_value = rule.evidence.p_value[0]
    chance = "less than 1 in a trillion" if p_value < 1e-12 else f"{p_value:.2g}"
    yield f"If it was stated in advance, the chance of so strong a tie by luck is {chance}."
    yield ""
    for part, without in zip(rule.parts_of(0), [*rule.evidence.without[0], np.nan], strict=True):
        yield f"{part.column} is {meaning(part, words)}"
        if not np.isnan(without):
            yield f"  without it, the confidence is {percent(without)}"
    for side, count, rows in (
        ("for", account.count_for, account.rows_for),
        ("against", account.count_against, account.rows_against),
    ):
        yield ""
        yield Heading(f"{counted(count, 'row')} {side}")
        if count:
            yield from table_lines(rows[:most])
    if account.count_unknown:
        yield ""
        yield f"{counted(account.count_unknown, 'row')} unknown: a cell of the rule is missing."
    if len(account.finer):
        yield ""
        yield Heading("Finer versions")
        yield from list(rule_lines(account.finer))[1:]


def table_lines(frame: pl.DataFrame) -> Iterator[str]:
    """Align a small table."""
    rows = [frame.columns]
    for row in frame.iter_rows():
        rows.append([number(round(c, 4)) if isinstance(c, float) else str(c) for c in row])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for cells in rows:
        yield "  " + "  ".join(map(str.rjust, cells, widths))
