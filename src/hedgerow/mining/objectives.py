"""What rules are to explain. The search is handed one of these.

An objective turns a column into conclusions, each a number from 0 to 1 in every row. A rule's
score is the variance of that number which it explains, times the objective's `interest`.
"""

from typing import NamedTuple, Protocol

import numpy as np

from hedgerow.mining.encoding import Encoding, Mix
from hedgerow.mining.query import Wanted
from hedgerow.mining.significance import shapes_of_limit
from hedgerow.model.conditions import Condition, word_conditions
from hedgerow.model.spans import span

PER_CONDITION = 0.85
"""A longer rule about a target must be this much better, to repay its reading."""

Lengths = np.ndarray | int
"""How many conditions rules have."""


class Conclusion(NamedTuple):
    """What a rule may raise."""

    mix: Mix
    spread: float
    """Its variance, over that of a yes-or-no outcome with the same mean."""
    size: float
    """How many conclusions it counts as, in the correction for the search."""
    words: tuple[Mix, ...] = ()
    """If it is no condition itself, the words in which a rule can state it."""


class Objective(Protocol):
    def conclusions(self, encoding: Encoding, wanted: Wanted) -> list[Conclusion]:
        """Return what rules may conclude of a column."""

    def interest(self, coverage: np.ndarray, base_rate: np.ndarray, length: Lengths) -> np.ndarray:
        """Weigh rules that explain as much, such as one and its negation, by their use."""


class Shares:
    """How often a target's word holds. People act on the rarer class, and on small groups.

    A rule's score is then its gain in confidence, squared, times the root of its coverage: one of
    Klösgen's measures (1996).
    """

    def conclusions(self, encoding: Encoding, wanted: Wanted) -> list[Conclusion]:
        words = encoding.words[wanted.column]
        mixes = map(encoding.mix, wanted.conditions or word_conditions(wanted.column, words))
        return [Conclusion(m, _spread(encoding, m), shapes_of_limit(words)) for m in mixes]

    def interest(self, coverage: np.ndarray, base_rate: np.ndarray, length: Lengths) -> np.ndarray:
        return (1 - base_rate) / np.sqrt(coverage) * PER_CONDITION**length


class Ties(Shares):
    """Any word of any column. Short rules come first, and those about what is not the usual case.

    Of a rule between two such things and its reverse, the one from the rarer is the surer.
    """

    def interest(self, coverage: np.ndarray, base_rate: np.ndarray, length: Lengths) -> np.ndarray:
        rarer = np.where(base_rate < 0.5, np.minimum(base_rate, coverage), base_rate)
        surer = np.where(rarer < base_rate, 1.02, 1)
        return (1 - rarer) ** 2 * np.sqrt(1 - (base_rate + coverage - rarer)) * surer / length


class Means:
    """How high or low a number is. A rule about a few rows tells more than its negation."""

    def conclusions(self, encoding: Encoding, wanted: Wanted) -> list[Conclusion]:
        name, ramp = wanted.column, encoding.ramp(wanted.column)
        assert ramp is not None
        known = encoding.known(name)
        up = Mix(Condition(name, "higher"), ((ramp, 1.0),), known)
        down = Mix(Condition(name, "lower"), ((known, 1.0), (ramp, -1.0)), known)
        own = encoding.words[name]
        first, last = own.scale[0], own.scale[-1]
        highs = tuple(encoding.mix(span(name, own, at, last)) for at in own.scale[1:])
        lows = tuple(encoding.mix(span(name, own, first, at)) for at in own.scale[:-1])
        spread = _spread(encoding, up)
        return [Conclusion(down, spread, 1, lows), Conclusion(up, spread, 1, highs)]

    def interest(self, coverage: np.ndarray, base_rate: np.ndarray, length: Lengths) -> np.ndarray:
        return np.sqrt((1 - coverage) / np.sqrt(coverage)) * PER_CONDITION**length


def objective_for(encoding: Encoding, targets: tuple[Wanted, ...]) -> Objective:
    """Numeric targets are explained by their values, unless each value is a class of its own.

    Nor are they if the words have levels, or if special codes would pass for amounts.
    """

    def is_quantity(target: Wanted) -> bool:
        summary, words = encoding.numbers(target.column), encoding.words[target.column]
        if target.conditions or summary is None or words.ramps is None:
            return False
        return summary.distinct > len(words.terms) == len(words.scale)

    if not targets:
        return Ties()
    return Means() if all(map(is_quantity, targets)) else Shares()


def _spread(encoding: Encoding, mix: Mix) -> float:
    if encoding.numbers(mix.condition.column) is None or len(mix.lanes) > 1:
        return 1.0
    mean, square = encoding.moments(mix.lanes[0][0])
    return max((square - mean**2) / (mean * (1 - mean)), 1e-6) if 0 < mean < 1 else 1.0
