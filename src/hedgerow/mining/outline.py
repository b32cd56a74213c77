"""What the rules about a target come to, taken together."""

from collections import defaultdict
from functools import partial

import numpy as np

from hedgerow.mining.blocks import Block
from hedgerow.mining.counter import Counter, Request
from hedgerow.mining.overlaps import Overlaps
from hedgerow.mining.picking import Pick
from hedgerow.mining.scoring import Claim
from hedgerow.mining.strips import WEIGHTS, Roster, Strips
from hedgerow.model.rules import Outline


def rarer_class_first(picks: list[Pick], overlaps: Overlaps) -> list[Pick]:
    """Of two classes the rarer is the news, so its rules stand together, first."""
    own = [overlaps.candidates[at] for at, _ in picks]
    if len({c.conclusion.mix for c in own}) != 2 or own[0].conclusion.words:
        return picks
    rarer = min(own, key=lambda candidate: round(candidate.base_rate, 6)).conclusion.mix
    return sorted(picks, key=lambda pick: overlaps.candidates[pick[0]].conclusion.mix != rarer)


def outline_of(
    counter: Counter, picks: list[Pick], claims: list[Claim], overlaps: Overlaps
) -> Outline:
    """Return what each rule adds to those before it, and how much each column matters."""
    gains = [pick.gain for pick in picks]
    items = Roster(mix for claim in claims for mix in (*claim.conditions, claim.conclusion))
    numbered = [
        ([items.number[mix] for mix in claim.conditions], items.number[claim.conclusion])
        for claim in claims
    ]
    job = partial(_add_up, items.strips, numbered, items.known.tolist())
    (sums,) = counter.run("Adding up rules", Request(job))

    credit: dict[str, float] = defaultdict(float)
    for claim, gain in zip(claims, gains, strict=True):
        for mix in claim.conditions:
            credit[mix.condition.column] += gain / len(claim.conditions)
    ranked = sorted(credit.items(), key=lambda each: -each[1])
    columns = {name: own / sum(gains) for name, own in ranked if own > 0}
    flagged, caught, rows, cases = sums
    explained = overlaps.explained([at for at, _ in picks])
    targets = {claim.conclusion.condition.column for claim in claims}
    of_values = len(targets) == 1 and claims[0].outcome != claims[0].conclusion
    if of_values:  # high and low values are one conclusion, but for rounding
        explained = np.maximum.accumulate(explained)
    return Outline(flagged, caught, rows, cases, explained, columns, of_values)


def _add_up(
    strips: Strips, rules: list[tuple[list[int], int]], known: list[int], block: Block
) -> np.ndarray:
    """A row is flagged as far as it meets the strongest rule so far with the same conclusion."""
    sums = np.zeros((4, len(rules)))
    for degrees in strips.of(block):
        flagged: dict[int, np.ndarray] = {}
        for at, (conditions, conclusion) in enumerate(rules):
            flagged[conclusion] = np.maximum(
                flagged.get(conclusion, 0), degrees[conditions].prod(axis=0)
            )
            sides = degrees[[known[conclusion], conclusion]] * degrees[WEIGHTS]
            sums[:2, at] += (sides * flagged[conclusion]).sum(axis=1, dtype=float)
            sums[2:, at] += sides.sum(axis=1, dtype=float)
    return sums
