"""What rows are worth as evidence, when they are not independent.

Each kind of dependence inflates the variance of a tie by a *design effect* (Kish 1965), and the
test treats the rows as that many times fewer.

- Order. Two columns that both drift go together by chance more often. Their design effect is the
  mean, over the Haar contrasts between neighbouring runs of rows, of the product of their spectra:
  a form of Bartlett's formula (1935).
- A repeated id. For m rows an id, it is 1 + (m - 1) times both columns' intraclass correlations.
- Copies. It is how often a row comes, where chance would give almost no copy.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from hedgerow.mining.counter import Counter, Request
from hedgerow.mining.encoding import EVERY_ROW, Encoding, shapes_of
from hedgerow.mining.repetition import SQUARES, Signal, Signals, Subject, Sums
from hedgerow.mining.sorting import unsorted_spectra
from hedgerow.model.conditions import Condition, Missing
from hedgerow.model.measures import ratio
from hedgerow.model.summary import Summary

NEGLIGIBLE = 1.15
"""A design effect below this is within the noise of measuring it, and counts as none."""
FOLLOWED_WORDS = 8
"""Of a column's categories, the commonest show whether it drifts."""
RARE_WORD = 0.02
"""A rarer word's few rows may lie side by side by chance, so it does not speak for its column."""
CHANCE_OF_A_COPY = 0.05
"""Copies are no chance if independent columns would give a row one less often than this."""
COARSE_SCALES = 4
"""Their 15 contrasts stand in for the one between a batch and its history."""


class Effects(NamedTuple):
    """Design effects by their cause."""

    order: np.ndarray
    ids: np.ndarray
    copies: float

    @property
    def apart_from_order(self) -> np.ndarray:
        return np.maximum(self.ids, self.copies)

    @property
    def total(self) -> np.ndarray:
        return np.maximum(self.order, self.apart_from_order)


@dataclass(frozen=True)
class Worth:
    """How each subject's rows repeat. With no subjects, rows are independent."""

    place: dict[Subject, int] = field(default_factory=dict)
    spectra: np.ndarray = field(default_factory=lambda: np.ones((1, 1)))
    """Subjects by scales: the mean square of the contrasts, over the variance. Here and below, a
    last subject stands for any other, and is white noise."""
    shares: np.ndarray = field(default_factory=lambda: np.ones(1))
    """The share of the contrasts that each scale has."""
    unsorted: np.ndarray = field(default_factory=lambda: np.ones((1, 1)))
    """The spectra without what comes of the table's being sorted."""
    icc: np.ndarray = field(default_factory=lambda: np.zeros((1, 0)))
    """Subjects by id columns."""
    group_sizes: np.ndarray = field(default_factory=lambda: np.ones(0))
    units: tuple[str, ...] = ()
    copies: float = 1.0
    noise: float = 0.0
    """How far above 1 the order's design effect may lie by chance: three standard errors."""

    def subject(self, condition: Condition) -> int:
        return self.place.get((condition.column, isinstance(condition, Missing)), -1)

    def of_ties(self, one: np.ndarray, other: np.ndarray) -> Effects:
        """Return the design effects for ties between pairs of subjects."""
        # What sorting gives to both is a true tie. What it gives to one meets the other's drift.
        order = np.maximum(
            (self.spectra[one] * self.unsorted[other]) @ self.shares,
            (self.unsorted[one] * self.spectra[other]) @ self.shares,
        )
        order[order < 1 + self.noise] = 1
        ids = 1 + (self.icc[one] * self.icc[other] * (self.group_sizes - 1)).max(axis=1, initial=0)
        return Effects(_noticeable(order), _noticeable(ids), self.copies)

    def of_shares(self, subjects: np.ndarray) -> Effects:
        """Return the design effects for the share of the rows that some subjects' words have."""
        coarse = self.shares[-COARSE_SCALES:]
        order = self.spectra[subjects, -COARSE_SCALES:] @ coarse / coarse.sum()
        order[self.of_ties(subjects, subjects).order == 1] = 1  # so few contrasts are noisy
        ids = 1 + (self.icc[subjects] * (self.group_sizes - 1)).max(axis=1, initial=0)
        return Effects(_noticeable(order), np.where(ids > 1.5, ids, 1), self.copies)

    def cause(self, order: float, ids: float) -> str:
        """Name the largest of some design effects."""
        if order > max(ids, self.copies):
            return "the rows move together in time"
        if ids > self.copies:
            return f"rows repeat the same {self.units[int(self.icc.sum(axis=0).argmax())]}"
        return "rows are copies of each other"


def _noticeable(effects: np.ndarray) -> np.ndarray:
    return np.where(effects >= NEGLIGIBLE, effects, 1.0)


def worth_request(counter: Counter) -> Request:
    """Ask for the `Worth` of a counter's rows."""
    encoding = counter.encoding
    followed = [signal for name in encoding.words for signal in _signals(encoding, name)]
    gapped = [lane for lane in dict.fromkeys(s.known for s in followed) if lane != EVERY_ROW]
    place = {lane: len(followed) + at for at, lane in enumerate(gapped)}
    signals = Signals(
        shapes_of([*(signal.lane for signal in followed), *gapped]),
        np.array([place.get(signal.known, -1) for signal in followed]),
        np.array([signal.mean for signal in followed], np.float32),
        counter.rows,
        len(encoding.units),
    )
    return Request(signals.measure, lambda sums: _worth(sums, followed, encoding))


def _signals(encoding: Encoding, name: str) -> list[Signal]:
    """Return a column's words, its values if it has any, and its gaps."""
    words, known, summary = encoding.words[name], encoding.known(name), encoding.summaries.get(name)
    shares = [1 / len(words.terms) if term.share is None else term.share for term in words.terms]
    lanes = sorted(zip(encoding.lanes(name), shares, strict=True), key=lambda each: -each[1])
    common = [lanes[0], *(each for each in lanes[1:FOLLOWED_WORDS] if each[1] >= RARE_WORD)]
    signals = [Signal((name, False), lane, known, share, False) for lane, share in common]
    if ramp := encoding.ramp(name):
        signals.append(Signal((name, False), ramp, known, encoding.moments(ramp)[0], True))
    if summary is not None and known != EVERY_ROW:
        share = summary.known / (summary.known + summary.missing)
        signals.append(Signal((name, True), known, EVERY_ROW, share, False))
    return signals


def _worth(sums: Sums, followed: list[Signal], encoding: Encoding) -> Worth:
    rows = sums.segments[:, -1].sum()
    means = sums.segments[:, :-1].sum(axis=0) / rows
    variances = (sums.totals[SQUARES] - rows * means**2) / max(rows - 1, 1)
    variances[variances < 1e-9] = 0
    squares, counts = _mean_squares(sums)
    if not len(counts):
        return Worth()
    spectra, shares = (
        ratio(squares, np.broadcast_to(variances, squares.shape), 1.0).T,
        counts / counts.sum(),
    )

    # A subject is taken to be as persistent as its most persistent signal.
    members: dict[Subject, list[int]] = {}
    for at, signal in enumerate(followed):
        members.setdefault(signal.subject, []).append(at)
    persistence = spectra**2 @ shares
    leading = [max(own, key=persistence.__getitem__) for own in members.values()]
    icc, group_sizes = _intraclass(sums, means, variances)
    for at, (name, is_id) in enumerate(encoding.units.items()):
        if not is_id:
            icc[members.get((name, False), []), at] = 0
    measured = spectra[leading]
    # The longest scale has a single contrast, which one signal may lack where another has it.
    measured[:, -1] = [spectra[own, -1].max() for own in members.values()]
    unsorted = unsorted_spectra(measured, sums, squares, shares, followed, members, leading)
    return Worth(
        {subject: at for at, subject in enumerate(members)},
        np.vstack([spectra[leading], np.ones(len(shares))]),
        shares,
        np.vstack([unsorted, np.ones(len(shares))]),
        np.vstack(
            [*(icc[own].max(axis=0) for own in members.values()), np.zeros(len(group_sizes))]
        ),
        group_sizes,
        tuple(encoding.units),
        _copies(np.sort(list(sums.copies.values())), rows, encoding),
        6 * np.sqrt(len(shares)) / rows,
    )


def _mean_squares(sums: Sums) -> tuple[np.ndarray, np.ndarray]:
    """Return the contrasts' mean squares (scales by signals), and how many each scale has."""
    measured = sums.energies[sums.energies[:, -1] > 0]
    squares, counts = list(measured[:, :-1] / measured[:, -1:]), list(measured[:, -1])
    runs = sums.segments[sums.segments[:, -1] > 0]
    while len(runs) > 1:
        left, right = runs[0 : len(runs) - 1 : 2], runs[1::2]
        sizes = left[:, -1:], right[:, -1:]
        contrasts = left[:, :-1] / sizes[0] - right[:, :-1] / sizes[1]
        squares.append((contrasts**2 / (1 / sizes[0] + 1 / sizes[1])).mean(axis=0))
        counts.append(len(left))
        runs = np.vstack([left + right, runs[2 * len(left) :]])
    return np.array(squares), np.array(counts, float)


def _intraclass(
    sums: Sums, means: np.ndarray, variances: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return each signal's intraclass correlation by each id, and the rows that share a row's id.

    With random signs, the squared sums of the buckets add up to those of the ids (Alon, Matias and
    Szegedy 1996).
    """
    rows, signs = sums.segments[:, -1].sum(), sums.buckets[:, :, -1:]
    sizes = np.maximum((signs**2).sum(axis=1) / rows, 1)
    squares = ((sums.buckets[:, :, :-1] - signs * means) ** 2).sum(axis=1)
    inflation = ratio(squares, np.broadcast_to(rows * variances, squares.shape), 1.0)
    icc = ratio(inflation - 1, np.broadcast_to(sizes - 1, squares.shape), 0.0)
    return np.clip(icc, 0, 1).T, sizes.ravel()


def _copies(counts: np.ndarray, rows: float, encoding: Encoding) -> float:
    """Return how many copies a row has, from rising counts, leaving aside the few commonest."""
    same_cell = []
    for summary in (s for name, s in encoding.summaries.items() if name in encoding.words):
        shares = summary.shares if isinstance(summary, Summary) else list(summary.shares.values())
        gaps = summary.missing / (summary.known + summary.missing)
        same_cell.append(np.square(shares).sum() * (1 - gaps) ** 2 + gaps**2)
    counts = counts[: len(counts) - len(counts) // 100]
    if rows * np.prod(same_cell) > CHANCE_OF_A_COPY or not len(counts):
        return 1.0
    return float(_noticeable((counts**2).sum() / counts.sum()))
