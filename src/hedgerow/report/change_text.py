"""Changes in plain words. The terminal, the page and the notebook all say it so."""

from collections.abc import Iterator

import numpy as np

from hedgerow.model.changes import ChangedRule, ChangeSet, Segment, TargetChange
from hedgerow.model.phrases import counted, listed, number, percent, rounded
from hedgerow.model.spans import with_cut_off
from hedgerow.report.text import Heading, word_lines

MANY_COLUMNS = 20
"""A first update shows the words of no more columns than this."""
DRIFTING = "Columns that moved, but no more than they swing over time or between ids"
SHOWN = 15
MOSTLY = 0.8


def title(changes: ChangeSet) -> str:
    if changes.is_update:
        return f"{counted(changes.rows, 'new row')}, {changes.total_rows:,} in all"
    sizes = changes.total_rows - changes.rows, changes.rows
    sides = (
        f"{name} ({counted(size, 'row')})" for name, size in zip(changes.names, sizes, strict=True)
    )
    return "From {} to {}".format(*sides)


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
        return "No change stands out from how these rows swing anyway."
    else:
        return "Too few rows to tell of any change." if changes.too_small else "Nothing changed."
    counts = [f"{counted(len(shifts), 'column')} shifted"] * bool(shifts)
    counts += [f"{counted(len(rules), 'rule')} changed"] * bool(rules)
    return (
        f"{news}; in all, {' and '.join(counts)}." if len(shifts) + len(rules) > 1 else f"{news}."
    )


def _moved(target: TargetChange) -> str:
    subject = (
        f"The share of rows where {target.condition}"
        if target.condition
        else f"The mean of {target.column}"
    )
    verb = (
        "rose"
        if target.after > target.before
        else "fell"
        if target.after < target.before
        else "went"
    )
    return (
        f"{subject} {verb} from {_level(target, target.before)} to {_level(target, target.after)}"
    )


def _level(target: TargetChange, value: float) -> str:
    return percent(value, 1) if target.condition else rounded(value, target.after - target.before)


def target_text(target: TargetChange) -> str:
    """Say how far the target moved, how sure that is, and how much of it is a change of mix."""
    step, scale = target.after - target.before, 100 if target.condition else 1
    low, middle, high = (rounded(scale * (step + side * target.margin), 0) for side in (-1, 0, 1))
    text = (
        f"{_moved(target)}: by {middle}{' points' if target.condition else ''} ({low} to {high})."
    )
    if not target.is_sure:
        text += " It may move as far by chance, or within either set of rows."
    if target.mix is None or target.mix < 1 - MOSTLY:
        return text
    if target.mix >= MOSTLY:
        return f"{text} That is a change of mix: rows alike in the other columns hardly differ."
    return f"{text} {target.mix:.0%} of it is a change of mix, which the other columns account for."


def segment_text(target: TargetChange, segment: Segment) -> str:
    shares = f"{percent(segment.share_before)} -> {percent(segment.share_after)} of the rows"
    levels = f"{_level(target, segment.before)} -> {_level(target, segment.after)}"
    if segment.has_grown:
        verb = "grew" if segment.share_after > segment.share_before else "shrank"
        return f"this group {verb}: {shares}; in it, {levels}"
    return f"this group changed: {levels}; it is {shares}"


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
        yield from ("", Heading("The target"), f"  {target_text(target)}")
        for segment in target.segments:
            group = " and ".join(with_cut_off(part, None) for part in segment.conditions)
            yield f"  {segment.part:4.0%} of the change: {group}"
            yield f"       {segment_text(target, segment)}"
    sections = {
        "Columns that shifted": [f"{shift.column}: {shift.summary}" for shift in changes.shifted],
        "Rules that changed": [
            f"{rule.change + ':':9} {rule}: {_confidences(rule)} ({cause_text(rule)})"
            for rule in changes.rules_changed
        ],
        DRIFTING: [f"{shift.column}: {shift.summary}" for shift in changes.drifting[:5]],
        "Words that moved": list(_words(changes)),
    }
    for heading, lines in sections.items():
        if lines:
            yield from ("", Heading(heading), *(f"  {line}" for line in lines[:SHOWN]))
        if len(lines) > SHOWN:
            yield f"  ... and {len(lines) - SHOWN:,} more; --changes writes them all"


def _words(changes: ChangeSet) -> Iterator[str]:
    """Say, for each column, where one word gave way to the next, and where it does now."""
    for column in dict.fromkeys(word.column for word in changes.words_moved):
        sides = (
            words.columns[column].points[1:, :2].mean(axis=1)
            for words in (changes.before, changes.after)
        )
        before, after = (
            listed(number(float(f"{x:.6g}")) for x in own if np.isfinite(x)) for own in sides
        )
        yield f"{column}: they met at {before}, and now at {after}"
