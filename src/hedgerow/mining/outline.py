"""What the rules about a target come to, taken together."""

from collections import Counter as Tallies
from dataclasses import replace
from functools import partial

import numpy as np

from hedgerow.mining.blocks import Block, Shapes
from hedgerow.mining.counter import Counter, Request
from hedgerow.mining.items import Items
from hedgerow.mining.scoring import Claim
from hedgerow.model.measures import base_rate
from hedgerow.model.rules import Outline, RuleSet


def outline_of(
    counter: Counter, rules: RuleSet, claims: list[Claim], gains: list[float]
) -> RuleSet:
    """Return the rules with what each adds to those before it, and what each column matters."""
    assert rules.remarks is not None
    conclusions = list(dict.fromkeys(claim.conclusion for claim in claims))
    rates = base_rate(rules.counts)
    if len(conclusions) == 2 and all(claim.outcome == claim.conclusion for claim in claims):
        # Of two classes the rarer is the news, so its rules stand together, first.
        rarer = claims[int(np.argmin(rates.round(6)))].conclusion
        order = sorted(range(len(claims)), key=lambda at: claims[at].conclusion != rarer)
        rules, claims, gains = (
            rules.take(np.array(order)),
            [claims[at] for at in order],
            [gains[at] for at in order],
        )

    mixes = dict.fromkeys(mix for claim in claims for mix in (*claim.conditions, claim.conclusion))
    number = {mix: at for at, mix in enumerate(mixes)}
    items = Items.of_mixes(list(number))
    numbered = [
        ([number[mix] for mix in claim.conditions], number[claim.conclusion]) for claim in claims
    ]
    known = (items.known % len(items)).tolist()
    (sums,) = counter.run(
        "Adding up rules", Request(partial(_add_up, items.shapes, numbered, known))
    )

    credit = Tallies[str]()
    for claim, gain in zip(claims, gains, strict=True):
        for mix in claim.conditions:
            credit[mix.condition.column] += gain / len(claim.conditions)  # type: ignore[assignment]
    columns = {name: own / sum(gains) for name, own in credit.most_common() if own > 0}
    return replace(rules, outline=Outline(sums[0], sums[1], sums[2], sums[3], columns))


def _add_up(
    shapes: Shapes, rules: list[tuple[list[int], int]], known: list[int], block: Block
) -> np.ndarray:
    """A row is flagged as far as it meets the strongest rule so far with the same conclusion."""
    sums = np.zeros((4, len(rules)))
    for chunk in block.chunks(shapes):
        degrees = np.ascontiguousarray(chunk.T)
        weights = np.ones(len(chunk), np.float32) if block.weights is None else degrees[len(shapes)]
        flagged: dict[int, np.ndarray] = {}
        for at, (conditions, conclusion) in enumerate(rules):
            flagged[conclusion] = np.maximum(
                flagged.get(conclusion, 0), degrees[conditions].prod(axis=0)
            )
            sides = degrees[[known[conclusion], conclusion]] * weights
            sums[:2, at] += (sides * flagged[conclusion]).sum(axis=1, dtype=float)
            sums[2:, at] += sides.sum(axis=1, dtype=float)
    return sums
