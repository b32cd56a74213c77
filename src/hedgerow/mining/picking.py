"""Order candidates so that next comes the rule that tells most beyond those before it.

A rule is a tie: the correlation of its conditions with its conclusion. Ties overlap as far as
their sample correlations do, which follows from the correlations of their sides (Isserlis 1918).
Picking is forward selection on them: once a rule is shown, what it accounts for is taken out of
every other. With one conclusion this is stepwise regression. It also sees through a rule in
reverse, in other words or in a near-duplicate column, and one that a shown rule confounds.
"""

from collections.abc import Sequence
from math import sqrt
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
        self.alone = self.own**2 / (1 + self.own**2)
        """Each candidate's gain, if it came first."""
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
        self.uses = overlaps.columns.T.astype(np.float32)
        """Columns by candidates: 1 where the column is used."""
        self.is_short = self.uses.sum(axis=0) == 2
        self.beside_rules, self.beside_columns = _Residual(overlaps), _Residual(overlaps)
        self.shown, self.named = np.zeros(self.size, bool), np.zeros(len(self.uses), bool)
        self.freshness = np.ones(self.size)
        """What each gain counts for, after the shown rules that join the same columns."""

    def pick(self, allowed: np.ndarray, count: int, after: Sequence[Pick] = ()) -> list[Pick]:
        """Return up to `count` of the allowed candidates, to follow those `after`."""
        open_ = allowed & (self.own > 0)
        if not open_.any():
            return []
        for earlier, _ in after:
            self._show(earlier)
        picks: list[Pick] = []
        while len(picks) < count:
            open_ &= ~self.shown
            gains = self._for_target(open_, bool(after)) if self.overlaps.targeted else self._ties()
            scores = gains * self.interest * open_
            if not (most := scores.max()):
                break
            best = int(np.argmax(scores >= most * (1 - 1e-4)))  # the first of equals
            picks.append(Pick(best, self.beside_rules.gains[best]))
            self._show(best)
        return picks

    def _gains(self) -> np.ndarray:
        """Return what each candidate adds to the shown rules, or 0 if that is too little."""
        residual = self.beside_rules
        if not self.shown.any():
            return residual.gains
        is_enough = residual.gains >= max(LEAST_GAIN, LEAST_Z**2 / self.overlaps.rows)
        return residual.gains * (is_enough & residual.is_new & (residual.share_left >= LEAST_LEFT))

    def _for_target(self, open_: np.ndarray, is_lead: bool) -> np.ndarray:
        shares_a_column = self.named @ self.uses > 0
        gains = self._gains() * (shares_a_column | self.beside_columns.stand)
        return gains if is_lead else np.where(self._is_owed(open_), self.alone, gains)

    def _ties(self) -> np.ndarray:
        names_more = (~self.named @ self.uses > 0) & self.beside_rules.is_new & self.is_short
        gains = self._gains() * self.beside_rules.stand
        return np.maximum(gains, FIRST_MENTION * self.alone * names_more) * self.freshness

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
        is_untold = ~np.isin(topics, topics[self.shown])
        return owed | ((topics >= 0) & is_untold & self.beside_rules.is_new)

    def _show(self, at: int) -> None:
        overlaps = self.overlaps
        self.shown[at] = True
        self.named |= overlaps.columns[at]
        if overlaps.targeted:
            self.named[overlaps.concluding] = False
            self.beside_rules.take_out([at])
            self.beside_columns.take_out([at, *overlaps.trends[at]])
        else:
            self.named[overlaps.columns_like(at, NEAR_DUPLICATE)] = True
            joins_the_same = self.uses[:, at] @ self.uses >= 2
            self.freshness[joins_the_same & (self.lengths <= self.lengths[at])] *= AGAIN
            # Whoever reads "a is high => b is high" takes it that b rises with a throughout.
            self.beside_rules.take_out([at, *overlaps.trends[at]])


class _Residual:
    """What is left of each tie, and of its variance, as shown ties are taken out (Gram-Schmidt)."""

    def __init__(self, overlaps: Overlaps):
        self.overlaps = overlaps
        self.ties = overlaps.correlations[overlaps.left, overlaps.right]
        self.variances = 1 + self.ties**2
        self.basis = np.empty((0, len(self.ties)))
        self.alone = (self.ties / self.variances)[: len(overlaps.candidates)]
        self._measure()

    def take_out(self, ties: list[int]) -> None:
        r, left, right = self.overlaps.correlations, self.overlaps.left, self.overlaps.right
        for tie in ties:
            if self.variances[tie] < 1e-4:
                continue
            a, y = r[left[tie]], r[right[tie]]
            shared = a[left] * y[right] + a[right] * y[left] - self.basis[:, tie] @ self.basis
            spread = sqrt(self.variances[tie])
            shared /= spread
            self.basis = np.concatenate([self.basis, shared[None]])
            self.ties -= shared * (self.ties[tie] / spread)
            self.variances -= shared * shared
        self._measure()

    def _measure(self) -> None:
        ties, variances = self.ties[: len(self.alone)], self.variances[: len(self.alone)]
        coefficients = ratio(ties, variances, 0.0)
        self.gains = coefficients * ties
        self.is_new = variances >= LEAST_NEW
        self.share_left = left = ratio(coefficients, self.alone, 0.0)
        """Each candidate's coefficient beside the ties taken out, over its coefficient alone."""
        is_sure = self.gains >= SURE_Z**2 / self.overlaps.rows
        self.stand = (left >= MOSTLY_OWN) | (is_sure & (left >= PARTLY_OWN))
        """Marks the candidates that neither vanish nor reverse beside the ties taken out."""
