"""Order candidates so that next comes the rule that tells most beyond those before it.

A rule is a tie: the correlation of its conditions with its conclusion. Ties overlap as far as
their sample correlations do, which follows from the correlations of their sides (Isserlis 1918).
Picking is forward selection on them: once a rule is shown, what it accounts for is taken out of
every other. With one conclusion this is stepwise regression. It also sees through a rule in
reverse, in other words or in a near-duplicate column, and one that a shown rule confounds.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hedgerow.mining.objectives import Objective
from hedgerow.mining.overlaps import Overlaps
from hedgerow.model.measures import ratio

LEAST_Z = 1.5
"""Standard errors by which a rule must add to those before it. It passed the full test alone."""
LEAST_GAIN = 0.001
"""The share of its conclusion's variance that it must add, however many rows there are."""
LEAST_NEW = 0.18
"""The share of a tie that the shown ones must leave unexplained, or it is their echo."""
LEAST_LEFT = 0.15
"""The share of its own effect that it must keep beside the shown rules, which may be its parts."""
MOSTLY_OWN, PARTLY_OWN, SURE_Z = 0.4, 0.3, 3.5
"""A rule on other columns may be confounded by the shown ones. It must keep much of its effect
beside them, or a part that is too many standard errors to be the luck of one among hundreds."""
AS_BROAD = 0.97
"""A shown rule that holds this share of the broadest one's cases will do in its place."""
FIRST_MENTION = 0.3
"""With no target, a rule about a column that no shown rule names keeps this much of its gain,
though it may follow from them: the reader knows nothing yet of that column."""
AGAIN = 0.3
"""And it counts this much for each shown rule, as long or longer, that joins the same columns."""
NEAR_DUPLICATE = 0.94
"""A column is as good as named if one of its words has this correlation with a shown one."""


class Pick(NamedTuple):
    candidate: int
    gain: float
    """The share of its conclusion's variance that it adds."""


class Picker:
    """A list in the making, and what each candidate would still add to it."""

    def __init__(self, overlaps: Overlaps, objective: Objective):
        self.overlaps, candidates = overlaps, overlaps.candidates
        self.size, self.own = len(candidates), overlaps.strengths
        self.beside_rules, self.beside_columns = _Residual(overlaps), _Residual(overlaps)
        self.conclusions = overlaps.right[: self.size]
        coverage, base_rate = np.array([(c.coverage, c.base_rate) for c in candidates]).T
        self.lengths = np.array([len(candidate.conditions) for candidate in candidates])
        self.interest = (
            objective.interest(coverage, base_rate, self.lengths)
            * overlaps.variances[self.conclusions]
        )
        self.excess = (
            self.own * np.sqrt(overlaps.variances[overlaps.left[: self.size]]) * (1 - base_rate)
        )
        self.shown = np.zeros(self.size, bool)
        self.named = np.zeros(overlaps.columns.shape[1], bool)

    def pick(self, allowed: np.ndarray, count: int, after: Sequence[Pick] = ()) -> list[Pick]:
        """Return up to `count` of the allowed candidates, to follow those `after`."""
        for earlier, _ in after:
            self._show(earlier)
        picks: list[Pick] = []
        while len(picks) < count:
            scores = self._scores(allowed & ~self.shown & (self.own > 0), is_lead=bool(after))
            if not scores.any():
                break
            best = int(np.argmax(scores >= scores.max() * (1 - 1e-4)))  # the first of equals
            picks.append(Pick(best, self.beside_rules.gains[best]))
            self._show(best)
        return picks

    def _scores(self, open_: np.ndarray, is_lead: bool) -> np.ndarray:
        residual, alone = self.beside_rules, self.own**2 / (1 + self.own**2)
        gains, variances = residual.gains[: self.size], residual.variances[: self.size]
        adds = (gains >= max(LEAST_GAIN, LEAST_Z**2 / self.overlaps.rows)) & (
            variances >= LEAST_NEW
        )
        adds &= residual.share_left >= LEAST_LEFT
        gains = np.where(adds | ~self.shown.any(), gains, 0)
        columns = self.overlaps.columns
        if self.overlaps.targeted:
            is_apart = ~(columns & self.named).any(axis=1)
            gains[is_apart & ~self.beside_columns.stand] = 0
            if not is_lead:
                gains = np.where(self._is_owed(open_), alone, gains)
        else:
            gains[~residual.stand] = 0
            names_more = (columns & ~self.named).any(axis=1) & (variances >= LEAST_NEW)
            is_short = columns.sum(axis=1) == 2
            gains = np.maximum(gains, np.where(names_more & is_short, FIRST_MENTION * alone, 0))
            shared = columns.astype(np.float32) @ columns[self.shown].T.astype(np.float32)
            is_no_longer = self.lengths[:, None] <= self.lengths[self.shown]
            gains *= AGAIN ** ((shared >= 2) & is_no_longer).sum(axis=1)
        return np.where(open_, gains * self.interest, 0)

    def _is_owed(self, open_: np.ndarray) -> np.ndarray:
        """Mark the rules that a list about a target must have, even if they follow from others.

        Each class is owed its best rule, and the list those that hold most cases beyond the usual
        rate, with any number of conditions and with the fewest. Nothing confounds the calendar,
        so its columns are owed their best rules too.
        """
        owed = np.zeros(self.size, bool)
        if not self.overlaps.candidates[0].conclusion.words:
            owed = ~np.isin(self.conclusions, self.conclusions[self.shown])
            for excess in (
                self.excess,
                np.where(self.lengths == self.lengths.min(), self.excess, 0),
            ):
                most = excess.max(where=open_, initial=0)
                if excess.max(where=self.shown, initial=0) < AS_BROAD * most:
                    owed |= excess >= most
        topics = np.where(self.lengths == 1, self.overlaps.calendar_topics, -1)
        is_new = self.beside_rules.variances[: self.size] >= LEAST_NEW
        return owed | ((topics >= 0) & is_new & ~np.isin(topics, topics[self.shown]))

    def _show(self, at: int) -> None:
        overlaps = self.overlaps
        self.shown[at] = True
        self.named |= overlaps.columns[at]
        self.beside_rules.take_out(at)
        if overlaps.targeted:
            self.named[overlaps.concluding] = False
            for tie in (at, *overlaps.trends[at]):
                self.beside_columns.take_out(tie)
        else:
            self.named[overlaps.columns_like(at, NEAR_DUPLICATE)] = True
            # Whoever reads "a is high => b is high" takes it that b rises with a throughout.
            for tie in overlaps.trends[at]:
                self.beside_rules.take_out(tie)


class _Residual:
    """What is left of each tie, and of its variance, as shown ties are taken out (Gram-Schmidt)."""

    def __init__(self, overlaps: Overlaps):
        self.overlaps = overlaps
        self.ties = overlaps.correlations[overlaps.left, overlaps.right]
        self.variances = 1 + self.ties**2
        self.basis = np.empty((0, len(self.ties)))

    @property
    def gains(self) -> np.ndarray:
        return ratio(self.ties**2, self.variances, 0.0)

    @property
    def share_left(self) -> np.ndarray:
        """Each candidate's coefficient beside the ties taken out, over its coefficient alone."""
        own = self.overlaps.strengths
        return ratio(self.ties[: len(own)] * (1 + own**2), own * self.variances[: len(own)], 0.0)

    @property
    def stand(self) -> np.ndarray:
        """Mark the candidates that neither vanish nor reverse beside the ties taken out."""
        left = self.share_left
        is_sure = self.gains[: len(left)] * self.overlaps.rows >= SURE_Z**2
        return (left >= MOSTLY_OWN) | (is_sure & (left >= PARTLY_OWN))

    def take_out(self, tie: int) -> None:
        if self.variances[tie] < 1e-4:
            return
        r, left, right = self.overlaps.correlations, self.overlaps.left, self.overlaps.right
        a, y = r[left[tie]], r[right[tie]]
        shared = a[left] * y[right] + a[right] * y[left] - self.basis[:, tie] @ self.basis
        spread = np.sqrt(self.variances[tie])
        self.basis = np.vstack([self.basis, shared / spread])
        self.ties -= self.basis[-1] * self.ties[tie] / spread
        self.variances -= self.basis[-1] ** 2
