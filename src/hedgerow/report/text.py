"""Results as lines of text, for a terminal or a `repr`."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from hedgerow.model.changes import ChangeSet, MovedWord
from hedgerow.model.explanation import Account
from hedgerow.model.itemsets import FrequentSets
from hedgerow.model.phrases import counted, listed, number, percent
from hedgerow.model.rules import NO_ITEM, RuleSet
from hedgerow.model.words import Partition, Vocabulary

MANY_COLUMNS = 20
"""With more columns than this, only the words that the rules use stand above them."""
CHANGES_SHOWN = 15


class Heading(str):
    """A line that a terminal sets in bold."""


def word_lines(words: Vocabulary, most: int | None = None) -> Iterator[str]:
    """Show each word in its column's units."""
    yield Heading(f"Words for {counted(len(words.columns), 'item' if words.baskets else 'column')}")
    for name, partition in list(words.columns.items())[:most]:
        yield from _column_lines(name, partition)
    if most is not None and len(words.columns) > most:
        yield f"... and {len(words.columns) - most:,} more"
    if words.left_out:
        yield "Left out: " + listed((f"{name} ({why})" for name, why in words.left_out.items()), 30)


def _column_lines(name: str, partition: Partition) -> Iterator[str]:
    yield f"{name} (locked)" if partition.locked else name
    if partition.crisp:
        shares = [f" ({percent(t.share)})" if t.share is not None else "" for t in partition.terms]
        yield "  " + listed(map(str.__add__, partition.names, shares))
    else:
        yield from ("  " * (1 + (term.level or 0)) + term.describe() for term in partition.terms)


def mining_lines(rules: RuleSet, most: int | None = None) -> Iterator[str]:
    """Show the words, and then the rules."""
    words = rules.words
    if words and len(words.columns) <= MANY_COLUMNS:
        yield from word_lines(words)
        yield ""
    elif words and len(rules):
        shown = rules.take(slice(most))
        items = np.setdiff1d(np.append(shown.conditions, shown.conclusions), NO_ITEM)
        yield Heading("Words in these rules")
        for label in (rules.labels[item] for item in items):
            own = words[label.column]
            yield f"{label.column} is {own.terms[own.index(label.term)].describe()}"
        yield ""
    yield from rule_lines(rules, most)


def rule_lines(rules: RuleSet, most: int | None = None) -> Iterator[str]:
    """Show tested rules with their evidence, and others as a table."""
    title = f"{counted(len(rules), 'rule')} from {counted(rules.rows, 'row')}"
    yield Heading(title + ("" if rules.complete else " (incomplete)"))
    count = len(rules) if most is None else min(most, len(rules))
    if rules.evidence:
        shown = rules.take(slice(count))
        for at, (sentence, record) in enumerate(
            zip(shown.sentences(), shown.records(), strict=True)
        ):
            yield Heading(f"{at + 1:3}. {sentence}")
            yield f"     {_evidence(record)}"
    elif count:
        yield "confidence  usually    lift  support  rule"
        for start in range(0, count, 10_000):
            frame = rules.take(slice(start, min(start + 10_000, count))).to_polars()
            columns = frame["confidence", "base_rate", "lift", "support", "if", "then"]
            for sure, usual, lift, support, left, right in columns.fill_null(np.nan).iter_rows():
                yield f"{sure:10.1%} {usual:8.1%} {lift:7.2f} {support:8.2%}  {left} => {right}"
    if count < len(rules):
        yield f"... and {len(rules) - count:,} more"


def _evidence(record: dict) -> str:
    if record["confidence"] is None:
        return "no row meets the conditions"
    shares = [record[f"confidence{end}"] for end in ("", "_low", "_high")]
    sure, low, high = (percent(share, int(shares[2] - shares[1] < 0.03)) for share in shares)
    p_value = record["p_value"]
    lift = "" if record["lift"] is None else f"lift {record['lift']:.2f}; "
    return (
        f"confidence {sure} ({low} to {high}), "
        f"usually {percent(record['base_rate'])}; {lift}support {percent(record['support'])}; "
        + ("p < 1e-12" if p_value < 1e-12 else f"p = {p_value:.2g}")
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
    assert words is not None
    record = rule.records()[0]
    yield Heading(rule.sentences()[0])
    yield _evidence(record)
    yield ""
    for item, without in zip(
        [*record["if"], record["then"]], [*record["confidence_without"], None], strict=True
    ):
        partition = words[item["column"]]
        yield f"{item['column']} is {partition.terms[partition.index(item['term'])].describe()}"
        if without is not None:
            yield f"  without it, the confidence is {percent(without)}"
    sides = {"for": account.count_for, "against": account.count_against}
    for (side, count), rows in zip(
        sides.items(), (account.rows_for, account.rows_against), strict=True
    ):
        yield ""
        yield Heading(f"{counted(count, 'row')} {side}")
        yield from table_lines(rows[:most]) if count else ()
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


def change_lines(changes: ChangeSet) -> Iterator[str]:
    """Show the three kinds of change apart."""
    yield Heading(f"{counted(changes.rows, 'new row')}, {changes.total_rows:,} in all")
    if not changes.before.columns:
        yield from word_lines(changes.after, MANY_COLUMNS)
        return
    if not changes:
        yield "Too few rows to tell of any change." if changes.too_small else "Nothing changed."
    sections = {
        "Words that moved": [_moved(word) for word in changes.words_moved],
        "Columns that shifted": [f"{shift.column}: {shift.summary}" for shift in changes.shifted],
        "Rules that changed, under the old words": [
            f"{rule.change + ':':9} {rule} (confidence {percent(rule.confidence_before)} -> "
            f"{percent(rule.confidence_after)})"
            for rule in changes.rules_changed
        ],
    }
    for title, lines in sections.items():
        if lines:
            yield ""
            yield Heading(title)
            yield from (f"  {line}" for line in lines[:CHANGES_SHOWN])
        if len(lines) > CHANGES_SHOWN:
            yield f"  ... and {len(lines) - CHANGES_SHOWN:,} more; --changes writes them all"


def _moved(word: MovedWord) -> str:
    before, after = (
        term.meaning() if term else "no such word" for term in (word.before, word.after)
    )
    return f"{word.column} is {word.term}: {before} -> {after}"
