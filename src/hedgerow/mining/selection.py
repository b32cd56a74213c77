"""The default search: a list of rules that are not chance, each of which adds something.

Joint tables give candidates, one pass finds how they overlap, and rules are picked in turn. The
picks are tested on the rows, and picking is repeated without those that fail.
"""

from dataclasses import replace
from math import log, sqrt

import numpy as np

from hedgerow.mining.candidates import Candidate, Gathering
from hedgerow.mining.companions import Companions
from hedgerow.mining.counter import Counter
from hedgerow.mining.language import Language
from hedgerow.mining.objectives import Objective
from hedgerow.mining.outline import outline_of, rarer_class_first
from hedgerow.mining.overlaps import Overlaps
from hedgerow.mining.picking import Pick, Picker
from hedgerow.mining.query import SLACK, Query
from hedgerow.mining.scoring import Claim, Hearing, try_claims
from hedgerow.mining.testing import Test
from hedgerow.mining.worth import Worth
from hedgerow.model.conditions import PRESENT
from hedgerow.model.measures import base_rate, confidence
from hedgerow.model.phrases import counted
from hedgerow.model.rules import Remark, RuleSet

POOL_WORK, LEAST_POOL, MOST_POOL = 1.5e9, 240, 800
"""Comparing candidates takes their number squared for each row. A short table affords more, and
a target needs more, since its rules are so alike."""
MOST_LEADS, SHORT_LIST = 5, 10
"""Leads follow a list of fewer rules than this."""
STRIKING, LEAD_P = 0.25, 0.005
"""A lead has at least this correlation, and at most this p-value if nothing is allowed for."""
SPARES = 5
"""For each candidate that fails, so many more are tested with the next picks."""
NOTICEABLE = 1.5
"""A design effect from which the result says what the rows are worth."""


def best_rules(
    counter: Counter, query: Query, objective: Objective, test: Test, independent: bool = False
) -> RuleSet:
    """Return the rules in the order in which they were picked, and any leads."""
    gathering: Gathering | Companions
    if _is_about_items(counter, query):
        gathering = Companions(counter, query, objective, test)
    else:
        language = Language.of(counter.encoding, query, objective)
        gathering = Gathering(counter, query, language, objective, test, independent)
    pool = np.clip(sqrt(POOL_WORK / counter.rows), LEAST_POOL, MOST_POOL)
    pool = pool if query.targets else pool / 2
    candidates = gathering.best(int(max(pool, min(4 * query.top, 4 * MOST_POOL))))
    rules = leads = RuleSet.none(counter.rows, query.max_length - 1)
    if candidates:
        jury = _Jury(counter, query, candidates, objective, test, gathering.worth)
        picks = jury.confirmed()
        leads = jury.rule_set(jury.leads(picks), doubted=True)
        if query.targets and picks:
            picks = rarer_class_first(picks, jury.overlaps)
            outline = outline_of(
                counter, picks, [jury.claims[at] for at, _ in picks], jury.overlaps
            )
            rules = replace(jury.rule_set(picks), outline=outline)
        else:
            rules = jury.rule_set(picks)
    effective_rows, notices = _worth_of_rows(gathering.worth, counter.rows)
    if gathering.cut:
        notices.append(gathering.cut)
    if not len(rules):
        notices.append(_why_none(counter, query, bool(gathering.cut)))
    return replace(
        rules,
        leads=leads,
        effective_rows=effective_rows,
        complete=not gathering.cut,
        notices=tuple(notices),
    )


def _is_about_items(counter: Counter, query: Query) -> bool:
    """Say whether any crisp item of baskets may go with any other."""
    encoding = counter.encoding
    is_crisp = encoding.baskets and all(
        own.terms[0].name == PRESENT for own in encoding.words.values()
    )
    return is_crisp and not query.targets and not query.required


class _Jury:
    """Picks candidates, and tests only those that are picked or are likely to be."""

    def __init__(
        self,
        counter: Counter,
        query: Query,
        candidates: list[Candidate],
        objective: Objective,
        test: Test,
        worth: Worth,
    ):
        self.counter, self.query, self.candidates = counter, query, candidates
        self.objective, self.test, self.worth = objective, test, worth
        self.overlaps = Overlaps(counter, candidates, bool(query.targets))
        self.claims = [
            Claim(c.conditions, self.overlaps.stated(c), c.conclusion.mix) for c in candidates
        ]
        self.tested: dict[int, tuple[RuleSet, int, str]] = {}
        """By candidate: the rules that it was tested with, its place there, and any doubt."""
        self.may_pass = np.array([candidate.is_hopeful for candidate in candidates])
        self.has_failed = np.zeros(len(candidates), bool)
        self.may_lead = self.overlaps.strengths >= STRIKING

    def confirmed(self) -> list[Pick]:
        return self._picked(self.may_pass, self.query.top, [])

    def leads(self, shown: list[Pick]) -> list[Pick]:
        """After a long list, only those that would have stood in its first half."""
        if len(shown) >= min(SHORT_LIST, self.query.top):
            strengths = self.overlaps.strengths
            self.may_lead &= strengths >= np.median([strengths[at] for at, _ in shown])
            self.may_lead &= self.has_failed
        return self._picked(self.may_lead, MOST_LEADS, shown)

    def rule_set(self, picks: list[Pick], doubted: bool = False) -> RuleSet:
        parts, remarks = [RuleSet.none(self.counter.rows, self.query.max_length - 1)], []
        for at, _ in picks:
            rules, place, doubt = self.tested[at]
            parts.append(rules.take(slice(place, place + 1)))
            remarks.append(Remark(self.overlaps.same_rows(at), doubt if doubted else ""))
        return replace(RuleSet.joined(parts), remarks=tuple(remarks))

    def _picked(self, allowed: np.ndarray, count: int, after: list[Pick]) -> list[Pick]:
        """Pick until every pick has been tested. Testing strikes candidates from `allowed`."""
        successors = 0
        while True:
            picks = Picker(self.overlaps, self.objective).pick(allowed, count, after)
            fresh = [at for at, _ in picks if at not in self.tested]
            if not fresh:
                return picks
            untested = [at for at in np.flatnonzero(allowed).tolist() if at not in self.tested]
            chosen = list(dict.fromkeys(fresh + untested[:successors]))
            self._try(chosen)
            struck = int((~allowed[chosen]).sum())
            if not struck:
                return picks
            successors = max(SPARES * struck, 2 * successors)  # so that few passes are ever needed

    def _try(self, chosen: list[int]) -> None:
        claims = [self.claims[at] for at in chosen]
        hearing = try_claims(
            self.counter, claims, self.query.tnorm, self.worth, self.query.max_length - 1
        )
        log_sizes = np.array([self.candidates[at].log_size for at in chosen])
        rules, sound = hearing.picked(log_sizes, self.test.level), self._sound(hearing, claims)
        needed = log(self.test.level) - log_sizes
        self.may_pass[chosen] = sound & (hearing.log_p <= needed)
        self.has_failed[chosen] = hearing.log_p > needed
        striking = (hearing.correlation >= STRIKING) & (hearing.log_p_if_independent <= log(LEAD_P))
        self.may_lead[chosen] = sound & striking & (hearing.log_p > needed)
        for place, at in enumerate(chosen):
            doubt = "too few rows"
            if hearing.log_p_if_independent[place] <= needed[place]:
                doubt = self.worth.cause(hearing.order[place], hearing.ids[place])
            self.tested[at] = rules, place, doubt

    def _sound(self, hearing: Hearing, claims: list[Claim]) -> np.ndarray:
        """Mark the rules that meet the thresholds, and show their gain under the user's t-norm."""
        rules, query = hearing.rules, self.query
        assert rules.evidence is not None
        sure = confidence(rules.counts)
        by_mean = np.array([claim.outcome != claim.conclusion for claim in claims])
        return (
            (rules.measure("support") >= query.min_support * (1 - SLACK))
            & (sure >= query.least_confidence)
            & (sure > base_rate(rules.counts))
            & (by_mean | ~(rules.evidence.without >= sure[:, None]).any(axis=1))
        )


def _worth_of_rows(worth: Worth, rows: int) -> tuple[int, list[str]]:
    """Return what the rows are worth for a tie between two typical columns, and a notice of it."""
    columns = np.array([at for (_, is_gaps), at in worth.place.items() if not is_gaps][:200], int)
    if len(columns) < 2:
        return rows, []
    effects = worth.of_ties(*(columns[side] for side in np.triu_indices(len(columns), 1)))
    typical = float(np.median(effects.total))
    if typical < NOTICEABLE:
        return rows, []
    effective = max(int(float(f"{rows / typical:.2g}")), 1)
    cause = worth.cause(float(np.median(effects.order)), float(np.median(effects.ids)))
    return effective, [
        f"These {rows:,} rows are worth about {effective:,}, since {cause}. The test allows for "
        "that. If they are independent all the same, use `independent=True`."
    ]


def _why_none(counter: Counter, query: Query, was_cut: bool) -> str:
    shares = [term.share or 0 for words in counter.encoding.words.values() for term in words.terms]
    if max(shares) < query.min_support:
        return query.too_rare(max(shares))
    if len(counter.encoding.words) < 2:
        return "A rule needs two columns, and only one is in use."
    if was_cut:
        return f"No rule was found within {query.size_limit}. There may be longer ones beyond it."
    limited = query.min_support or query.min_confidence
    rows = counted(counter.rows, "basket" if counter.encoding.baskets else "row")
    return (
        f"No rule{' over your thresholds' if limited else ''} stands out from chance in "
        f"{rows}, given how many were tried. A `target` or fewer columns "
        "make the test more sensitive, as do more rows; `all_rules=True` lists rules untested."
    )
