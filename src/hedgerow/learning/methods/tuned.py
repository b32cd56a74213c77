"""The default: readable words that keep as much as they can of the dependence between columns.

The published fitness is the constraint: the words are a strong partition and every one is
frequent, which is its maximum. Within that, CHC chooses each column's ramps for mutual
information with the other columns' present words, and columns take turns.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hedgerow.learning.chc import Problem, evolve
from hedgerow.learning.cmeans import Clusters
from hedgerow.learning.codes import Codes
from hedgerow.learning.dependence import Dependence, Profile, total_worth, word_worth
from hedgerow.learning.naming import named, named_by_content, names_a_value
from hedgerow.learning.ramps import MIN_SHARE, Ramps
from hedgerow.learning.task import Fit, Task
from hedgerow.model.summary import Summary
from hedgerow.model.words import Partition, between
from hedgerow.progress import track

ROUNDS = 2
"""The first round tunes against even words, and the second against tuned ones. Many partners move
the best ramps little, so a polish then does. A lone target can move them far."""
TURNS = 3
"""A round tunes the columns in this many groups, so that near-duplicates follow each other."""
GROUP_LIMIT = 256
"""Columns searched side by side, which bounds the memory of their tables."""
POPULATION, GENERATIONS = 40, 12
"""A column has a few genes of some forty values each, and a polish follows the search."""

GAIN_AFTER_SHIFT, GAIN_AT_REST, NOISE_TO_MOVE = 0.015, 0.06, 4
"""Words in use give way to ones that are better by such a share, plus so many units of noise."""
LEAST_MOVE, SHARE_Z = 0.02, 3
"""And only if a ramp moves past this share of the rows, plus this many standard errors."""


@dataclass
class TunedColumn:
    """One column in the search. Its words lie between the ramps that it has `chosen`."""

    name: str
    summary: Summary
    terms: int
    previous: Partition | None
    convergence: np.ndarray | None = None

    def __post_init__(self) -> None:
        self.ramps = Ramps.of(self.summary, self.terms)
        forced, last = self.ramps.forced, len(self.ramps.limits) - 1
        self.free = self.terms - 1 - len(forced) if last > len(forced) + 1 else 0
        # Ramps are spread evenly over the rows that spikes leave, and so are these.
        candidates = np.setdiff1d(np.arange(1, last), forced)
        even = np.linspace(0, len(candidates) - 1, self.free + 2)[1:-1].round().astype(int)
        self.chosen = self.fitted(np.append(candidates[even], forced))

    def fitted(self, ramps: np.ndarray) -> np.ndarray:
        """Return those of the ramps that leave room for a word after the one before."""
        kept = [0]
        for ramp in np.sort(ramps):
            if self.ramps.fits[kept[-1], ramp]:
                kept.append(ramp)
        return np.array(kept[1:], int)

    @cached_property
    def grid(self) -> np.ndarray:
        limits = np.append(self.ramps.limits, self.previous.points if self.previous else [])
        return np.unique(limits[np.isfinite(limits)])

    def seeds(self) -> np.ndarray:
        """Return starting genes: the present ramps, those between c-means centres, the old ones."""
        middles = self.ramps.limits[1:-1].mean(axis=1)
        shares = np.maximum(np.diff(self.ramps.below[:-1]), 1e-9)
        coarse = Summary(middles, shares, 1, 0, len(middles))
        centres = Clusters.of(coarse, self.free + 1).centres
        clustered = np.searchsorted(middles, (centres[1:] + centres[:-1]) / 2) + 1
        old = self.chosen
        if self.previous and self.previous.ramps is not None:
            old = np.searchsorted(middles, self.previous.ramps[1:-1].mean(axis=1)) + 1
        return np.array([self.genes(self.chosen), clustered, self.genes(old)]) + 0.5

    def genes(self, ramps: np.ndarray) -> np.ndarray:
        """Return those of some ramps that are not forced, made up to the number that is free."""
        own = sorted({*ramps.tolist()} - {*self.ramps.forced.tolist()})
        return np.resize([*own, 1], self.free)

    def partition(self, staying: Partition | None) -> Partition:
        """Name the chosen words. Words that stay are renamed only if "3" has become "3 or more"."""
        if staying is None or staying.ramps is None:
            ramps = self.ramps.limits[self.chosen].tolist()
            return named_by_content(self.summary, ramps, self.ramps.spikes)
        afresh = named_by_content(self.summary, staying.ramps[1:-1].tolist())
        by_value = all(map(names_a_value, afresh.names + staying.names))
        return afresh if by_value else staying


def fit(task: Task) -> list[Fit]:
    """Tune words for the ordinary values, as if special codes were missing, then add the codes."""
    codes = {name: Codes.of(own, task.previous.get(name)) for name, own in task.history.items()}
    cells = task.sample.frame.clone()
    for at, name in enumerate(cells.columns):
        if name in codes and codes[name].values:
            cells.replace_column(at, codes[name].hidden(cells.to_series(at)))
    previous = {name: own.within(task.previous.get(name)) for name, own in codes.items()}
    ordinary = replace(
        task,
        history={name: own.ordinary for name, own in codes.items()},
        sample=replace(task.sample, frame=cells),
        previous={name: words for name, words in previous.items() if words},
    )
    return [
        found._replace(partition=own.around(found.partition))
        for own, found in zip(codes.values(), _tuned(ordinary), strict=True)
    ]


def _tuned(task: Task) -> list[Fit]:
    settings = task.settings
    columns = [
        TunedColumn(name, summary, settings.terms, task.previous.get(name))
        for name, summary in task.history.items()
    ]
    # Partners start from even words, or near-duplicates would hold each other in their old place.
    even = {column.name: _unnamed(column) for column in columns}
    dependence = Dependence(task.sample, task.settled | even, settings.target, settings.weight)
    movable = [column for column in columns if column.free]
    count = min(max(TURNS, len(movable) // GROUP_LIMIT), len(movable))
    rounds = ROUNDS if len(dependence.partitions) > 1 else 1
    groups = [movable[turn::count] for turn in range(count)] * rounds
    for group in track(groups, "Tuning words", len(groups)):
        _search(group, [dependence.profile(column.name, column.grid) for column in group], task)
        for column in group:
            dependence.replace(column.name, _unnamed(column))
    gain = GAIN_AFTER_SHIFT if task.shifted else GAIN_AT_REST
    staying = _staying([column for column in columns if column.previous], dependence, gain)
    return [Fit(c.partition(staying.get(c.name)), None, c.convergence) for c in columns]


def _unnamed(column: TunedColumn) -> Partition:
    return named(between(column.ramps.limits[column.chosen].tolist()))


def worth_table(ramps: Ramps, profile: Profile | None) -> np.ndarray:
    """Return the worth of the word between each two ramps, where one fits."""
    first, second = np.nonzero(ramps.fits)
    before = profile.before(ramps.limits) if profile else None
    joint = None if before is None else before[second] - before[first]
    table = np.zeros(ramps.fits.shape)
    table[first, second] = word_worth(profile, ramps.below[second] - ramps.below[first], joint)
    return table


def _search(group: list[TunedColumn], profiles: list[Profile | None], task: Task) -> None:
    """Choose each column's ramps. A gene is a place in the column's list of them."""
    size, genes = max(len(column.ramps.limits) for column in group), task.settings.terms - 1
    worth, fits = np.zeros((len(group), size, size)), np.zeros((len(group), size, size), bool)
    lower, upper = np.zeros((2, len(group), genes))
    ends = np.array([len(column.ramps.limits) - 1 for column in group])
    for at, (column, profile, end) in enumerate(zip(group, profiles, ends, strict=True)):
        worth[at, : end + 1, : end + 1] = worth_table(column.ramps, profile)
        fits[at, : end + 1, : end + 1] = column.ramps.fits
        lower[at, : column.free], upper[at, : column.free] = 1, end - 1e-6
        lower[at, column.free :] = upper[at, column.free :] = column.ramps.forced

    def fitness(chromosomes: np.ndarray, owners: np.ndarray) -> np.ndarray:
        last, total = np.zeros(len(owners), int), np.zeros(len(owners))
        for ramp in np.sort(chromosomes.astype(int), axis=1).T:
            total += worth[owners, last, ramp]
            last = np.where(fits[owners, last, ramp], ramp, last)
        return total + worth[owners, last, ends[owners]]

    problem = Problem(fitness, lower, upper, bits=6)
    is_first_round = group[0].convergence is None
    if is_first_round or task.settings.target:
        best = _evolved(group, problem, task)
    else:
        best = np.array([[*own.genes(own.chosen), *own.ramps.forced] for own in group], float)
    for column, polished in zip(group, _polished(problem, best, size), strict=True):
        column.chosen = column.fitted(polished.astype(int))


def _evolved(group: list[TunedColumn], problem: Problem, task: Task) -> np.ndarray:
    population = problem.random(POPULATION, task.rng)
    for members, column, most in zip(population, group, problem.upper, strict=True):
        members[:3, : column.free] = np.minimum(column.seeds(), most[: column.free])
        members[:, : column.free].sort(axis=1)
    evolution = evolve(problem, population, task.generations(GENERATIONS), task.rng)
    for column, trace in zip(group, evolution.fitness, strict=True):
        column.convergence = trace if column.convergence is None else column.convergence
    return evolution.best


def _polished(problem: Problem, best: np.ndarray, size: int) -> np.ndarray:
    """Try every ramp for one gene at a time, so that the seed seldom decides between near ties."""
    for gene in [*range(best.shape[1])] * 2:
        trials = np.repeat(best[:, None], size, axis=1)
        trials[:, 1:, gene] = np.arange(1, size)
        trials = np.clip(trials, problem.lower[:, None], problem.upper[:, None])
        best = trials[np.arange(len(best)), problem.score(trials).argmax(axis=1)]
    return best


def _staying(
    columns: list[TunedColumn], dependence: Dependence, gain: float
) -> dict[str, Partition]:
    """Return the words in use that are still sound, and not clearly worse than the chosen ones.

    Old words are judged beside their old partners, and chosen words beside the chosen ones.
    """
    beside_new = [dependence.profile(column.name, column.grid) for column in columns]
    previous = {column.name: column.previous for column in columns if column.previous}
    for name, partition in previous.items():
        dependence.replace(name, partition)
    for column, profile in zip(columns, beside_new, strict=True):
        words, ramps, known = previous[column.name], column.ramps, column.summary.known
        assert words.ramps is not None
        chosen = np.concatenate([[0], column.chosen, [len(ramps.limits) - 1]])
        old_shares = np.array([term.share for term in words.measured(column.summary).terms])
        new_shares = np.diff(ramps.below[chosen])
        slack = SHARE_Z * np.sqrt(MIN_SHARE / known)
        if old_shares.min() < min(MIN_SHARE, new_shares.min()) * 0.8 - slack:
            del previous[column.name]
            continue
        if len(new_shares) == len(old_shares):
            moved = np.abs(np.cumsum(new_shares - old_shares)).max()
            if moved < LEAST_MOVE + SHARE_Z * np.sqrt(0.25 / known):
                continue
        elif len(new_shares) > len(old_shares) and new_shares.min() < MIN_SHARE + 2 * slack:
            continue  # a word that has only just become common enough
        beside_old = dependence.profile(column.name, column.grid)
        evenness = profile.evenness if profile else 1.0
        old = total_worth(beside_old, old_shares, words.ramps, evenness)
        new = total_worth(profile, new_shares, ramps.limits[chosen], evenness)
        noise = evenness / known + (profile.noise if profile else 0)
        if new - old > gain * abs(old) + NOISE_TO_MOVE * noise:
            del previous[column.name]
    return previous
