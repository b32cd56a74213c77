"""A numeric column's words over its histogram, laid out as plain data."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np

from hedgerow.model.changes import ChangeSet
from hedgerow.model.phrases import printable
from hedgerow.model.summary import Summary
from hedgerow.model.words import Partition, Term, Vocabulary
from hedgerow.plots.axis import Axis, Histogram

LETTER = 0.02
"""About how much of a chart's width one letter of a word's label takes."""
LINE = 0.2
"""The height of a line of labels, where a degree of 1 has height 1."""
_LOW_TO_HIGH = np.array([(37, 82, 170), (8, 128, 122), (168, 108, 0), (184, 44, 72)])


class Curve(NamedTuple):
    """One word's outline, in the column's units, and where its name goes."""

    term: Term
    colour: str
    values: np.ndarray
    degrees: np.ndarray
    label: str
    label_place: float
    label_line: int


class Strip(NamedTuple):
    """Words that belong together, over a histogram."""

    title: str
    curves: list[Curve]
    histogram: Histogram | None

    @property
    def height(self) -> float:
        """The curves, and over them the labels and the title."""
        labels = 1 + max(curve.label_line for curve in self.curves)
        return 1.12 + LINE * (labels + 1.4 if self.title else labels)


@dataclass(frozen=True)
class Chart:
    """Strips, one over another, that share an axis."""

    axis: Axis
    strips: list[Strip]
    ticks: dict[float, str]

    @classmethod
    def of(cls, column: str, sides: dict[str, Vocabulary], only: Collection[str] = ()) -> "Chart":
        """Lay out a strip for each level of each titled set of words, or `only` some words'."""
        summaries = {title: _summary(words, column) for title, words in sides.items()}
        known = [summary for summary in summaries.values() if summary]
        axis = Axis.around([t for words in sides.values() for t in words[column].terms], known)
        strips = []
        for side, words in sides.items():
            summary, levels = summaries[side], _levels(words[column])
            histogram = Histogram.of(summary, axis) if summary else None
            for terms in levels:
                if only and not any(term.name in only for term in terms):
                    continue
                title = [side] if side else []
                if len(levels) > 1:
                    title.append(f"in {len(terms)} words")
                strips.append(Strip(", ".join(title), _curves(terms, axis), histogram))
        return cls(axis, strips, axis.ticks(known[-1].resolution if known else 0))

    @property
    def floors(self) -> list[float]:
        """Where each strip's degree 0 lies, down from the top."""
        return np.cumsum([strip.height for strip in self.strips]).tolist()

    @property
    def note(self) -> str:
        """What the last histogram does not show."""
        histogram = self.strips[-1].histogram
        notes = ["logarithmic axis"] if self.axis.knee else []
        return "; ".join([*notes, *(histogram.notes if histogram else ())])


def _levels(partition: Partition) -> list[list[Term]]:
    """Group words from the coarsest to the finest."""
    found = sorted({term.level or 0 for term in partition.terms})
    return [[t for t in partition.terms if (t.level or 0) == level] for level in found]


def category_shares(sides: dict[str, Vocabulary], column: str, name: str) -> dict[str, float]:
    """Return a category's share of the rows on each side. It is NaN if the words met no rows."""
    shares = {
        side: next((term.share for term in words[column].terms if term.name == name), 0.0)
        for side, words in sides.items()
    }
    return {side: np.nan if share is None else share for side, share in shares.items()}


def telling_categories(
    sides: dict[str, Vocabulary], column: str, chosen: Collection[str], most: int
) -> list[str]:
    """Return the chosen categories, and those that differ most between the sides or come first."""
    shares = [{t.name: t.share or 0 for t in own[column].terms} for own in sides.values()]
    first, last = shares[0], shares[-1]
    ranked = sorted(
        last, key=lambda name: (name not in chosen, -abs(last[name] - first.get(name, 0)))
    )
    shown = set(ranked[: max(most, min(len(chosen), 4 * most))])
    return [name for name in last if name in shown]


def changed_columns(changes: ChangeSet) -> list[str]:
    """Return the columns that shifted, and then those whose words only moved."""
    names = [*(shift.column for shift in changes.shifted), *(w.column for w in changes.words_moved)]
    return [name for name in dict.fromkeys(names) if name in changes.before.columns]


def before_and_after(
    changes: ChangeSet, column: str, of_words: bool = False
) -> dict[str, Vocabulary]:
    """Return the earlier rows and the new under the same words, or the words before and after."""
    known = changes.after if changes.is_first else changes.before
    known[column]  # refuses a misspelt name
    sides = dict(zip(changes.names, (changes.before, changes.batch), strict=True))
    if of_words or changes.is_first:
        sides = {"before": changes.before, "after": changes.after}
    return {title: words for title, words in sides.items() if column in words.columns}


def shortened(text: str, most: int) -> str:
    """Fit users' text into a picture. Similar names differ at their ends, so cut the middle."""
    text = printable(text)
    return text if len(text) <= most else text[: most // 2] + "…" + text[-(most - 1) // 2 :]


def _summary(words: Vocabulary, column: str) -> Summary | None:
    summary = words.summaries.get(column)
    return summary if isinstance(summary, Summary) and len(summary.values) else None


def _curves(terms: list[Term], axis: Axis) -> list[Curve]:
    curves: list[Curve] = []
    ends: dict[int, float] = {}
    for at, term in enumerate(sorted(terms, key=lambda term: term.points or ())):
        corners = np.clip(np.array(term.points), axis.low, axis.high)
        # A straight ramp bends on a logarithmic axis, so it needs more points there.
        rise = np.linspace(0, 1, 12 if axis.knee else 2)
        values = np.append(
            np.interp(rise, [0, 1], corners[:2]), np.interp(rise, [0, 1], corners[2:])
        )
        degrees = np.append(rise, rise[::-1])
        drawn = (values > axis.low) & (values < axis.high) | (degrees == 1)
        label = shortened(term.name, 24)
        half = LETTER * (len(label) + 1) / 2
        place = float(np.clip(axis.place(corners[1:3]).mean(), half, 1 - half))
        line = next(line for line in count() if ends.get(line, -1) <= place - half)
        ends[line] = place + half
        colour = _colour(at / max(len(terms) - 1, 1))
        curves.append(Curve(term, colour, values[drawn], degrees[drawn], label, place, line))
    return curves


def _colour(height: float) -> str:
    stops = np.linspace(0, 1, len(_LOW_TO_HIGH))
    return "#" + "".join(f"{round(np.interp(height, stops, c)):02x}" for c in _LOW_TO_HIGH.T)
