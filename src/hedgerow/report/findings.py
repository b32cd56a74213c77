"""Tested rules in plain words. The terminal, the page and the notebook all say it so."""

from collections.abc import Iterator
from math import isnan

import numpy as np

from hedgerow.model.conditions import Condition, Holding
from hedgerow.model.phrases import counted, listed, percent, rounded
from hedgerow.model.rules import RuleSet
from hedgerow.model.spans import with_cut_off

LEADS = "Leads: striking, but they could be chance"
HEADLINE_RULES = 5
"""The rules that a reader will act on first."""
NARROW = 0.03
"""An interval narrower than this needs a decimal to show that it has any width."""


def sentence(rules: RuleSet, at: int) -> str:
    """Write a rule with the cut-off beside each word. `explain` reads it back."""
    *conditions, conclusion = (with_cut_off(part, rules.words) for part in rules.parts_of(at))
    return f"{' and '.join(conditions)} => {conclusion}"


def figures(rules: RuleSet, at: int) -> str:
    """Say how many rows a rule covers, how many bear it out, and what is usual."""
    sure, usual = (rules.measure(name)[at] for name in ("confidence", "base_rate"))
    hits, covered = rules.whole_rows(at)
    if isnan(sure):
        return "no row meets the conditions"
    rate = f"{_with_interval(rules, at, sure)}, usually {percent(usual)}"
    group, conclusion = counted(covered, noun_of(rules)), rules.parts_of(at)[-1]
    if rules.evidence and _has_mean(rules, conclusion) and not isnan(rules.evidence.mean[at]):
        means = rules.evidence.mean[at], rules.evidence.usual_mean[at]
        here, overall = (rounded(mean, means[0] - means[1]) for mean in means)
        averages = f"{group} average {here}, against {overall} overall"
        return f"{averages}; {hits:,} are {conclusion.term}: {rate}{_addition(rules, at)}"
    if isinstance(conclusion, Holding):
        group += f" with {' and '.join(map(str, rules.parts_of(at)[:-1]))} also hold {conclusion}"
    return f"{hits:,} of {group}: {rate}{_addition(rules, at)}"


def _with_interval(rules: RuleSet, at: int, sure: float) -> str:
    if rules.evidence is None:
        return percent(sure)
    low, high = rules.evidence.confidence_low[at], rules.evidence.confidence_high[at]
    digits = 1 if high - low < NARROW else 0
    return f"{percent(sure, digits)} ({percent(low, digits)} to {percent(high, digits)})"


def remarks(rules: RuleSet, at: int) -> Iterator[str]:
    if rules.remarks:
        same_rows, doubt = rules.remarks[at]
        if same_rows:
            yield f"the same rows: {listed(map(str, same_rows), 6)}"
        if doubt:
            yield f"not confirmed: {doubt}"


def summary(rules: RuleSet) -> list[str]:
    """Return what stands above a list about a target."""
    return [*_headline(rules), *_what_matters(rules)]


def _headline(rules: RuleSet) -> list[str]:
    """Say what the first rules about a target come to together."""
    if rules.outline is None or rules.evidence is None:
        return []
    flagged, caught, rows, cases, explained, *_ = rules.outline
    conclusion, noun = rules.parts_of(0)[-1], noun_of(rules)
    own = [at for at in range(len(rules)) if rules.conclusions[at] == rules.conclusions[0]]
    own = own[:HEADLINE_RULES]
    flag, catches = ("flags", "catches") if len(own) == 1 else ("flag", "catch")
    group = f"{counted(round(flagged[own[-1]]), noun)} ({percent(flagged[own[-1]] / rows[0])})"
    usual = f"{percent(cases[0] / rows[0])} of {counted(round(rows[0]), noun)}"
    mean = rules.evidence.usual_mean[0]
    catch = (
        f"In {usual}, {with_cut_off(conclusion, rules.words)}. {_numbered(own)} {flag} {group} "
        f"and {catches} {percent(caught[own[-1]] / cases[0])} of them."
    )
    if not rules.outline.of_values:
        return [catch]
    first = list(range(min(len(rules), HEADLINE_RULES)))
    verb = "explains" if len(first) == 1 else "explain"
    average = f"{conclusion.column} averages {rounded(mean, 0)}"
    return [
        f"{average}. {_numbered(first)} {verb} {explained[first[-1]]:.0%} of its variance.",
        catch,
    ]


def _numbered(places: list[int]) -> str:
    *others, last = (str(at + 1) for at in places)
    if not others:
        return f"Rule {last}"
    if len(places) > 2 and places[-1] == len(places) - 1:
        return f"Rules 1 to {last}"
    return f"Rules {', '.join(others)} and {last}"


def _what_matters(rules: RuleSet) -> list[str]:
    """Rank the columns by their part in all that the rules explain."""
    if rules.outline is None or len(rules.outline.columns) < 2:
        return []
    parts = (
        f"{name} ({share:.0%})" for name, share in rules.outline.columns.items() if share >= 0.005
    )
    return [f"Columns by how much they explain: {listed(parts)}."]


def _addition(rules: RuleSet, at: int) -> str:
    """Say what a rule adds to the earlier ones with its conclusion."""
    if rules.outline and rules.outline.of_values and at:
        more = np.diff(rules.outline.explained)[at - 1]
        return f"; explains {percent(more) if more >= 0.001 else 'little'} more"
    earlier = [other for other in range(at) if rules.conclusions[other] == rules.conclusions[at]]
    if rules.outline is None or not earlier:
        return ""
    conditions = rules.parts_of(at)[:-1]
    for other in earlier:
        if all(any(map(wider.contains, conditions)) for wider in rules.parts_of(other)[:-1]):
            return f"; a surer part of rule {other + 1}"
    cases = round(rules.outline.caught[at] - rules.outline.caught[earlier[-1]])
    return f"; adds {counted(cases, 'case')}" if cases else "; surer of cases above"


def _has_mean(rules: RuleSet, conclusion: Condition) -> bool:
    """Words that are each one whole number may be codes, whose mean would mean nothing."""
    words = rules.words.columns.get(conclusion.column) if rules.words else None
    return words is None or not all(name.isdigit() or name == "zero" for name in words.names)


def noun_of(rules: RuleSet) -> str:
    return "basket" if rules.words and rules.words.baskets else "row"
