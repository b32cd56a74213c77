"""Changes in plain words. The terminal, the page and the notebook all say it so."""

from collections.abc import Iterator
from math import log

import numpy as np

from hedgerow.model.changes import ChangedRule, ChangeSet, Segment, TargetChange
from hedgerow.model.phrases import counted, listed, number, percent, rounded
from hedgerow.model.words import Partition
from hedgerow.report.text import Heading, word_lines

MANY_COLUMNS = 20
"""A first update shows the words of no more columns than this."""
DRIFTING = "Columns that moved, but no more than they swing over time or between ids"
SHOWN, DRIFTS_SHOWN = 15, 5
"""Lines under one heading, so that the news fits a screen or two. Drift is no news."""
MOSTLY = 0.8
"""A kind of change with this share of the whole is the story. The split is too rough for more."""
LEAST_REST = 0.1
"""What the segments leave is told from this share of the change, as a segment would be."""
IN_PROPORTION = 0.15
"""Two factors of growth are about the same if their logarithms differ by less than this share."""


def title(changes: ChangeSet) -> str:
    if changes.is_update:
        return f"{counted(changes.rows, 'new row')}, {changes.total_rows:,} in all"
    sizes = changes.total_rows - changes.rows, changes.rows
    sides = (
        f"{name} ({counted(size, 'row')})" for name, size in zip(changes.names, sizes, strict=True)
    )
    return "From {} to {}".format(*sides)


def whose_words(changes: ChangeSet) -> str:
    """Say which rows the words were learned from, and which their shares are of."""
    if changes.is_update:
        return "The words, bars and percentages here are those of all the rows so far."
    first, second = changes.names
    return (
        f"The words were learned from the first side ({first}). "
        f"The bars and percentages here are those of the second ({second})."
    )


def headline(changes: ChangeSet) -> str:
    """Give the largest news in one sentence."""
    target, shifts, rules = changes.target, changes.shifted, changes.rules_changed
    if target and (target.is_sure or target.segments):
        news = _moved(target)
    elif shifts:
        news = f"{shifts[0].column} changed most: {shifts[0].summary}"
    elif rules:
        news = f"The largest change is in the rule {rules[0]}: {_confidences(rules[0])}"
    elif changes.words_moved:
        return "The new rows are like the earlier ones, but some words moved to fit them all."
    elif changes.drifting:
        drift = changes.drifting[0]
        return (
            "No change stands out from how these rows swing anyway. "
            f"{drift.column} drifted most: {drift.summary}."
        )
    else:
        return "Too few rows to tell of any change." if changes.too_small else "Nothing changed."
    if len(shifts) + len(rules) <= 1:
        return f"{news}."
    counts = []
    if shifts:
        counts.append(f"{counted(len(shifts), 'column')} shifted")
    if rules:
        counts.append(f"{counted(len(rules), 'rule')} changed")
    return f"{news}; in all, {' and '.join(counts)}."


def _moved(target: TargetChange) -> str:
    subject = f"The mean of {target.column}"
    if target.condition:
        subject = f"The share of rows where {target.condition}"
    before, after = _level(target, target.before), _level(target, target.after)
    return f"{subject} {_verb(target)} from {before} to {after}"


def _verb(target: TargetChange) -> str:
    if target.after == target.before:
        return "went"
    return "rose" if target.after > target.before else "fell"


def _level(target: TargetChange, value: float) -> str:
    return percent(value, 1) if target.condition else rounded(value, target.after - target.before)


def target_text(target: TargetChange) -> str:
    """Say how far the target moved, how sure that is, and how much of it is a change of mix."""
    step, scale = target.after - target.before, 100 if target.condition else 1
    low, middle, high = (rounded(scale * (step + side * target.margin), 0) for side in (-1, 0, 1))
    unit = " points" if target.condition else ""
    text = f"{_moved(target)}: by {middle}{unit} ({low} to {high})."
    if not target.is_sure:
        text += " It may move as far by chance, or within either set of rows."
    if target.mix is None or target.mix < 1 - MOSTLY:
        return text
    if target.mix >= MOSTLY:
        return f"{text} That is a change of mix: rows alike in the other columns hardly differ."
    return f"{text} {target.mix:.0%} of it is a change of mix, which the other columns account for."


def segment_text(target: TargetChange, segment: Segment) -> str:
    """Say what happened to a segment's rows."""
    shares = f"{percent(segment.share_before)} -> {percent(segment.share_after)} of the rows"
    levels = f"{_level(target, segment.before)} -> {_level(target, segment.after)}"
    if segment.has_grown:
        verb = "grew" if segment.share_after > segment.share_before else "shrank"
        text = f"this group {verb}: {shares}; in it, {levels}"
    else:
        text = f"this group changed: {levels}{_proportion(target, segment)}; it is {shares}"
    largest = next(own for own in target.segments if own.has_grown == segment.has_grown)
    return text if segment is largest else f"{text}; rows in two groups count once"


def _proportion(target: TargetChange, segment: Segment) -> str:
    """Tell of a group that moved further than the others only because it started higher."""
    if min(target.before, target.after, segment.before, segment.after) <= 0:
        return ""
    own, overall = segment.after / segment.before, target.after / target.before
    if abs(log(own / overall)) >= IN_PROPORTION * abs(log(overall)):
        return ""
    return f" ({own - 1:+.0%}, in proportion to the {overall - 1:+.0%} of all rows)"


def remainders(target: TargetChange) -> list[tuple[float, str]]:
    """Return the parts of the change that lie in no segment, each with what it is."""
    if not (target.is_sure or target.segments):
        return []
    within = f"it {_verb(target)} about as much everywhere, as far as these rows can tell"
    if any(not segment.has_grown for segment in target.segments):
        within = f"it {_verb(target)} in the other rows too"
    mix = "shifts in the mix of rows, in which no one group stands out"
    if any(segment.has_grown for segment in target.segments):
        mix = "further shifts in the mix of rows"
    parts = [(target.part_left(of_mix=False), within), (target.part_left(of_mix=True), mix)]
    return sorted((own for own in parts if own[0] >= LEAST_REST), reverse=True)


def _confidences(rule: ChangedRule) -> str:
    return f"{percent(rule.confidence_before)} -> {percent(rule.confidence_after)}"


def cause_text(rule: ChangedRule) -> str:
    """Say why a rule changed, and how many others tell of the same."""
    cause = "the tie itself changed" if rule.cause == "tie" else f"{listed(rule.shifted)} moved"
    return cause + (
        f"; {counted(rule.alike, 'other rule')} on these columns too" if rule.alike else ""
    )


def change_lines(changes: ChangeSet) -> Iterator[str]:
    """Show the headline, and then each kind of change, the largest first."""
    yield Heading(title(changes))
    if changes.is_first:
        yield from word_lines(changes.after, MANY_COLUMNS)
        return
    yield headline(changes)
    if target := changes.target:
        yield from ("", Heading("The target"), *_target_lines(target))
    sections = {
        "Columns that shifted": [f"{shift.column}: {shift.summary}" for shift in changes.shifted],
        "Rules that changed": [
            f"{rule.change + ':':9} {rule}: {_confidences(rule)} ({cause_text(rule)})"
            for rule in changes.rules_changed
        ],
        DRIFTING: [f"{shift.column}: {shift.summary}" for shift in changes.drifting[:DRIFTS_SHOWN]],
        "Words that moved": list(_words(changes)),
    }
    for heading, lines in sections.items():
        if lines:
            yield from ("", Heading(heading), *(f"  {line}" for line in lines[:SHOWN]))
        if len(lines) > SHOWN:
            yield f"  ... and {len(lines) - SHOWN:,} more; --changes writes them all"


def _target_lines(target: TargetChange) -> Iterator[str]:
    yield f"  {target_text(target)}"
    for segment in target.segments:
        yield f"  {segment.part:4.0%} of the change: {' and '.join(map(str, segment.conditions))}"
        yield f"       {segment_text(target, segment)}"
    for part, text in remainders(target):
        yield f"  {part:4.0%} of the change: {text}"


def _words(changes: ChangeSet) -> Iterator[str]:
    """Say, for each column, where one word gave way to the next, and where it does now."""
    for column in dict.fromkeys(word.column for word in changes.words_moved):
        before, after = _crossings(changes.before[column]), _crossings(changes.after[column])
        yield f"{column}: they met at {before}, and now at {after}"


def _crossings(words: Partition) -> str:
    middles = words.points[1:, :2].mean(axis=1)
    return listed(number(float(f"{x:.6g}")) for x in middles if np.isfinite(x))
