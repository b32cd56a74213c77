"""Tested rules in plain words. The terminal, the page and the notebook all say it so."""

from collections.abc import Iterator
from math import isnan

from hedgerow.model.conditions import Condition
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
    covered, hits, sure, usual = (
        rules.measure(name)[at] for name in ("covered", "hits", "confidence", "base_rate")
    )
    if isnan(sure):
        return "no row meets the conditions"
    rate = f"{_with_interval(rules, at, sure)}, usually {percent(usual)}"
    group, conclusion = counted(round(covered), _noun(rules)), rules.parts_of(at)[-1]
    if rules.evidence and _has_mean(rules, conclusion) and not isnan(rules.evidence.mean[at]):
        means = rules.evidence.mean[at], rules.evidence.usual_mean[at]
        here, overall = (rounded(mean, means[0] - means[1]) for mean in means)
        averages = f"{group} average {here}, against {overall} overall"
        return f"{averages}; {round(hits):,} are {conclusion.term}: {rate}"
    return f"{round(hits):,} of {group}: {rate}{_addition(rules, at)}"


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
    return list(filter(None, [_headline(rules), _what_matters(rules)]))


def _headline(rules: RuleSet) -> str | None:
    """Say what the first rules about a target come to together."""
    if rules.outline is None or rules.evidence is None:
        return None
    flagged, caught, rows, cases, _ = rules.outline
    conclusion, noun = rules.parts_of(0)[-1], _noun(rules)
    own = [at for at in range(len(rules)) if rules.conclusions[at] == rules.conclusions[0]]
    own = own[:HEADLINE_RULES]
    numbers = [str(at + 1) for at in own]
    if len(own) == 1:
        subject = "Rule 1 flags {} and catches"
    elif own[-1] == len(own) - 1 and len(own) > 2:
        subject = f"Rules 1 to {numbers[-1]} flag {{}} and catch"
    else:
        subject = f"Rules {', '.join(numbers[:-1])} and {numbers[-1]} flag {{}} and catch"
    group = f"{counted(round(flagged[own[-1]]), noun)} ({percent(flagged[own[-1]] / rows[0])})"
    usual = f"{percent(cases[0] / rows[0])} of {counted(round(rows[0]), noun)}"
    mean = rules.evidence.usual_mean[0]
    has_mean = _has_mean(rules, conclusion) and not isnan(mean)
    average = f"{conclusion.column} averages {rounded(mean, 0)}. " if has_mean else ""
    return (
        f"{average}In {usual}, {with_cut_off(conclusion, rules.words)}. "
        f"{subject.format(group)} {percent(caught[own[-1]] / cases[0])} of them."
    )


def _what_matters(rules: RuleSet) -> str | None:
    """Rank the columns by their part in all that the rules explain."""
    if rules.outline is None or len(rules.outline.columns) < 2:
        return None
    parts = (
        f"{name} ({share:.0%})" for name, share in rules.outline.columns.items() if share >= 0.005
    )
    return f"Columns by how much they explain: {listed(parts)}."


def _addition(rules: RuleSet, at: int) -> str:
    """Say what a rule adds to the earlier ones with its conclusion."""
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
    """The mean of a column of two values says no more than the share of either."""
    words = rules.words.columns.get(conclusion.column) if rules.words else None
    return words is None or len(words.terms) > 2 or not all(name.isdigit() for name in words.names)


def _noun(rules: RuleSet) -> str:
    return "basket" if rules.words and rules.words.baskets else "row"
