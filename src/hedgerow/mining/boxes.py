"""The kernel that finds rules in joint tables.

A joint table holds the count of each combination of words of a few columns. Under the product, the
count of a span or a set is the sum of its words' counts, so one table answers for every condition
on those columns. A *box* is one choice of words on each axis. From the cell where the conclusion
stands out most, the axes take turns to choose the words that add most, given the others
(coordinate ascent). Categories are first ordered by their rate, which finds the best set (Fisher
1958; Breiman, Friedman, Olshen and Stone 1984).
"""

from math import log

import numpy as np

from hedgerow.jit import inner_kernel, lean_kernel

# What a row of `axes` holds. Its cells lie in `cells`, and its conclusions in `outcomes`.
OFFERS, FIRST_CELL, CELLS, WORDS, LOW, HIGH, COLUMN, IS_CONDITION, FIRST_OUTCOME, OUTCOMES = range(
    10
)
# A row of `cells`: its lane, and its factor in the axis's total and in its fixed condition.
LANE, IN_TOTAL, IN_FIXED = range(3)
# A row of `outcomes`. Each of its rows of `terms` is a cell of its axis, and that cell's factor.
FIRST_TERM, TERMS, SPREAD = range(3)
# A row of `figures`, for each rule that is found.
NOVELTY, DEVIANCE, LOG_SIZE, COVERAGE, BASE_RATE = range(5)
# What `limits` holds.
FLOOR, LEAST_DEVIANCE, LEAST_HITS, LEAST_CONFIDENCE, ALL_AIMS = range(5)
# And what the search notes there of the table and the box in hand.
AIM, ROWS, USUAL, VARIANCE = range(5, 9)

ONE_WORD, SPANS, CYCLE, SETS, FIXED = range(5)
SPAN, SET, ALL_BUT = range(3)
MOST_IN_SET, MOST_OUTSIDE = 4, 2
"""Categories that a condition may list, or may rule out, and still be read at a glance."""
CHOICE_WIDTH = 1 + MOST_IN_SET
"""A choice is SPAN and its first and last word, or SET or ALL_BUT and some words, and then -1."""

CELL, SUREST, STRONGEST, BROADEST = range(4)
"""The rules that grow from one cell: itself, and the boxes that are best by Klösgen's measure, by
the variance that each condition explains, and by weighted relative accuracy."""
STARTS = 3
"""Boxes sought in one table, each from a cell outside the others: a day can have two peaks."""
TURNS = 2
"""Rounds of the ascent. Further ones hardly ever change a choice."""
PER_NAME = 0.95
"""Each further category in a set must add a twentieth, or large tables would list every one."""
LEAST_ODDS = 1.25
"""How much each condition must raise the odds of the conclusion. On a large table, significance
alone would pass differences that no one cares about."""


def room_for(slots: int, widest: int, cells: int) -> tuple[np.ndarray, ...]:
    """Return arrays for the table in hand, and for the box that grows in it."""
    return (
        np.empty(slots + 1, np.int64),  # the table's axes
        np.empty(slots, np.int64),  # those of the conditions
        np.empty((slots, widest)),  # what each cell of a slot's axis counts for in its choice
        np.empty((4, widest + 1)),  # one axis's margins
        np.empty((slots, CHOICE_WIDTH), np.int32),  # each slot's choice
        np.empty((4, cells)),  # the table, and by cell of the slots its rows, hits and promise
        np.empty((cells, slots), np.int32),  # each such cell's word in each slot
    )


@lean_kernel
def find_rules(
    axes: np.ndarray,
    cells: np.ndarray,
    log_sizes: np.ndarray,
    outcomes: np.ndarray,
    terms: np.ndarray,
    stems: np.ndarray,
    reach: np.ndarray,
    stem_rows: np.ndarray,
    counts: np.ndarray,
    limits: np.ndarray,
    rules: np.ndarray,
    figures: np.ndarray,
    progress: np.ndarray,
    room: tuple[np.ndarray, ...],
) -> None:
    """Search the table of each stem's axes with each further axis in its `reach`.

    A stem's cells have consecutive entries in `stem_rows`, from `reach[stem, 2]`: where, in
    `counts`, the cell's counts with every lane start. A rule is written as its outcome and then
    each condition's axis and choice. `progress` holds the stem and axis to go on from, and how
    many rules are written: the search stops when `rules` may overflow.
    """
    length = stems.shape[1] + 1
    table_axes, slots, factors, margins, choices, rows, digits = room
    for stem in range(progress[0], len(stems)):
        stem_cells = 1
        for at in range(length - 1):
            table_axes[at] = stems[stem, at]
            stem_cells *= axes[stems[stem, at], CELLS]
        for last in range(max(reach[stem, 0], progress[1]), reach[stem, 1]):
            table_axes[-1] = last
            size, most_rules = stem_cells * axes[last, CELLS], 0
            for axis in table_axes:
                most_rules += 4 * STARTS * axes[axis, OUTCOMES]
            if progress[2] + most_rules > len(rules):
                progress[0], progress[1] = stem, last
                return
            if _repeats_a_column(axes, table_axes):
                continue
            table, width = rows[0], axes[last, CELLS]
            for cell in range(stem_cells):
                start = stem_rows[reach[stem, 2] + cell]
                for word in range(width):
                    table[cell * width + word] = counts[
                        start + cells[axes[last, FIRST_CELL] + word, LANE]
                    ]

            inner = size
            for position in range(length):
                axis = table_axes[position]
                width = axes[axis, CELLS]
                inner //= width
                if not _lay_out(axes, table_axes, position, slots, digits):
                    continue
                covered, hits = rows[1, : size // width], rows[2, : size // width]
                covered[:] = 0
                for word in range(width):
                    factor = cells[axes[axis, FIRST_CELL] + word, IN_TOTAL]
                    _add_slice(table, word, width, inner, factor, covered)
                for outcome in range(
                    axes[axis, FIRST_OUTCOME], axes[axis, FIRST_OUTCOME] + axes[axis, OUTCOMES]
                ):
                    hits[:] = 0
                    first = int(outcomes[outcome, FIRST_TERM])
                    for term in range(first, first + int(outcomes[outcome, TERMS])):
                        _add_slice(table, terms[term, 0], width, inner, terms[term, 1], hits)
                    written = progress[2]
                    progress[2] += _boxes(
                        axes, cells, log_sizes, slots, digits, covered, hits, rows[3],
                        outcomes[outcome, SPREAD], limits, factors, margins, choices,
                        rules[written:], figures[written:],
                    )  # fmt: skip
                    for rule in range(written, progress[2]):
                        rules[rule, 0] = outcome
        progress[1] = 0
    progress[0] = len(stems)


@inner_kernel
def _repeats_a_column(axes: np.ndarray, table_axes: np.ndarray) -> bool:
    for one in range(len(table_axes)):
        for other in range(one):
            if axes[table_axes[one], COLUMN] == axes[table_axes[other], COLUMN]:
                return True
    return False


@inner_kernel
def _lay_out(
    axes: np.ndarray, table_axes: np.ndarray, position: int, slots: np.ndarray, digits: np.ndarray
) -> bool:
    """List the conditions' axes, and each cell's word on each, if `position` can conclude."""
    if not axes[table_axes[position], OUTCOMES]:
        return False
    size = 1
    for slot in range(len(slots)):
        slots[slot] = table_axes[slot if slot < position else slot + 1]
        if not axes[slots[slot], IS_CONDITION]:
            return False
        size *= axes[slots[slot], CELLS]
    for slot in range(len(slots)):
        digits[0, slot] = 0
    for cell in range(1, size):
        carry = 1
        for slot in range(len(slots) - 1, -1, -1):
            digit = digits[cell - 1, slot] + carry
            carry = 1 if digit == axes[slots[slot], CELLS] else 0
            digits[cell, slot] = 0 if carry else digit
    return True


@inner_kernel
def _add_slice(
    table: np.ndarray, word: int, width: int, inner: int, factor: int, out: np.ndarray
) -> None:
    """Add the cells that have one word on an axis, whose step in the table is `inner`."""
    if factor:
        for outer in range(len(out) // inner):
            for at in range(inner):
                out[outer * inner + at] += factor * table[(outer * width + word) * inner + at]


@inner_kernel
def _boxes(
    axes: np.ndarray,
    cells: np.ndarray,
    log_sizes: np.ndarray,
    slots: np.ndarray,
    digits: np.ndarray,
    covered: np.ndarray,
    hits: np.ndarray,
    promise: np.ndarray,
    spread: float,
    limits: np.ndarray,
    factors: np.ndarray,
    margins: np.ndarray,
    choices: np.ndarray,
    rules: np.ndarray,
    figures: np.ndarray,
) -> int:
    """Write the rules for one outcome of one table, and return how many there are."""
    rows = all_hits = 0.0
    for cell in range(len(covered)):
        in_total = 1
        for slot in range(len(slots)):
            in_total *= cells[axes[slots[slot], FIRST_CELL] + digits[cell, slot], IN_TOTAL]
        rows, all_hits = rows + in_total * covered[cell], all_hits + in_total * hits[cell]
    if all_hits < limits[LEAST_HITS] or all_hits > rows - 1e-3:
        return 0
    base_rate = all_hits / rows
    variance = spread * base_rate * (1 - base_rate)
    limits[ROWS], limits[USUAL], limits[VARIANCE] = rows, base_rate, variance
    least = max(limits[FLOOR], limits[LEAST_DEVIANCE] * variance)

    for cell in range(len(covered)):
        excess = hits[cell] - base_rate * covered[cell]
        promise[cell] = excess * abs(excess) / (covered[cell] + 1e-3)
        for slot in range(len(slots)):
            is_total = digits[cell, slot] >= axes[slots[slot], WORDS]
            if axes[slots[slot], OFFERS] == FIXED:
                promise[cell] = abs(promise[cell]) + 1e-9
            elif is_total:
                promise[cell] = -1.0
                break

    written = len(rules[:0])  # not a literal 0, for which Numba would compile `_write` once more
    for attempt in range(STARTS):
        start = 0
        for cell in range(len(covered)):
            if promise[cell] > promise[start]:
                start = cell
        if promise[start] <= 0:
            break
        promise[start] = -1.0
        for slot in range(len(slots)):
            _set_span(choices[slot], digits[start, slot], digits[start, slot])
            _set_factors(axes[slots[slot]], cells, choices[slot], factors[slot])

        for aim in range(CELL, BROADEST + 1, 1 if limits[ALL_AIMS] else STRONGEST):
            limits[AIM] = aim
            if aim != CELL and not _ascend(
                axes, cells, log_sizes, slots, digits, covered, hits, factors, margins, limits,
                start if attempt else -1, choices,
            ):  # fmt: skip
                continue  # the box has been weighed already
            figure = figures[written]
            matters = _weigh(
                axes, cells, slots, digits, covered, hits, factors, margins, limits, figure
            )
            if aim == CELL and figure[NOVELTY] < least * min(0.25, 4 / len(covered)):
                return written  # too weak to grow into a rule, and the other cells are weaker
            figure[DEVIANCE] /= spread
            if matters and figure[NOVELTY] >= least and figure[DEVIANCE] >= limits[LEAST_DEVIANCE]:
                figure[COVERAGE], figure[BASE_RATE] = figure[COVERAGE] / rows, base_rate
                figure[LOG_SIZE] = 0
                for slot in range(len(slots)):
                    figure[LOG_SIZE] += _log_size(
                        axes[slots[slot]], log_sizes[slots[slot]], choices[slot]
                    )
                written += _write(slots, choices, rules, written)

        for cell in range(len(covered)):
            inside = 1.0
            for slot in range(len(slots)):
                inside *= factors[slot, digits[cell, slot]]
            if inside > 0:
                promise[cell] = -1.0
    return written


@inner_kernel
def _ascend(
    axes: np.ndarray,
    cells: np.ndarray,
    log_sizes: np.ndarray,
    slots: np.ndarray,
    digits: np.ndarray,
    covered: np.ndarray,
    hits: np.ndarray,
    factors: np.ndarray,
    margins: np.ndarray,
    limits: np.ndarray,
    kept_cell: int,
    choices: np.ndarray,
) -> bool:
    """Let the slots choose in turn (coordinate ascent), and say whether the box has moved.

    The box keeps `kept_cell`, unless that is -1.
    """
    settled, has_moved = 0, False  # how many slots in a row have nothing better to choose
    for step in range(TURNS * len(slots)):
        slot = step % len(slots)
        axis, choice = axes[slots[slot]], choices[slot]
        _add_margin(axis, cells, slot, digits, covered, hits, factors, margins)
        anchor, before = digits[kept_cell, slot] if kept_cell >= 0 else -1, _number(choice)
        _choose(axis, log_sizes[slots[slot]], margins, limits, anchor, choice)
        if _number(choice) != before:
            _set_factors(axis, cells, choice, factors[slot])
            settled, has_moved = 0, True
        settled += 1
        if settled == len(slots):
            break
    return has_moved


@inner_kernel
def _number(choice: np.ndarray) -> int:
    """Return a number that tells a choice from any other. No axis has 2^15 words."""
    return choice[0] + 4 * (choice[1] + (choice[2] << 15) + (choice[3] << 30) + (choice[4] << 45))


@inner_kernel
def _set_span(choice: np.ndarray, first: int, last: int) -> None:
    for at in range(CHOICE_WIDTH):
        choice[at] = -1
    choice[0], choice[1], choice[2] = SPAN, first, last


@inner_kernel
def _set_factors(axis: np.ndarray, cells: np.ndarray, choice: np.ndarray, out: np.ndarray) -> None:
    """Write what each cell of an axis counts for in a choice."""
    for word in range(axis[CELLS]):
        if axis[OFFERS] == FIXED:
            out[word] = cells[axis[FIRST_CELL] + word, IN_FIXED]
        elif choice[0] == ALL_BUT:
            out[word] = cells[axis[FIRST_CELL] + word, IN_TOTAL]
        else:
            out[word] = 0
    if axis[OFFERS] == FIXED:
        return
    if choice[0] == SPAN:
        for step in range((choice[2] - choice[1]) % axis[WORDS] + 1):
            out[(choice[1] + step) % axis[WORDS]] = 1
        return
    for at in range(1, CHOICE_WIDTH):
        if choice[at] >= 0:
            out[choice[at]] += 1 if choice[0] == SET else -1


@inner_kernel
def _add_margin(
    axis: np.ndarray,
    cells: np.ndarray,
    slot: int,
    digits: np.ndarray,
    covered: np.ndarray,
    hits: np.ndarray,
    factors: np.ndarray,
    margins: np.ndarray,
) -> None:
    """Among the rows of the other conditions, count rows and hits by word, and last in all."""
    for word in range(axis[CELLS]):
        margins[0, word] = margins[1, word] = 0
    for cell in range(len(covered)):
        inside = 1.0
        for other in range(digits.shape[1]):
            if other != slot:
                inside *= factors[other, digits[cell, other]]
        margins[0, digits[cell, slot]] += inside * covered[cell]
        margins[1, digits[cell, slot]] += inside * hits[cell]
    margins[0, -1] = margins[1, -1] = 0
    for word in range(axis[CELLS]):
        margins[0, -1] += cells[axis[FIRST_CELL] + word, IN_TOTAL] * margins[0, word]
        margins[1, -1] += cells[axis[FIRST_CELL] + word, IN_TOTAL] * margins[1, word]


@inner_kernel
def _explained(covered: float, hits: float, all_covered: float, all_hits: float) -> float:
    """Return the sum of squares between some rows and the rest, if they have the more hits."""
    if covered < 1e-3 or covered > all_covered * (1 - 1e-6) - 1e-3:
        return 0.0
    excess = hits - covered * all_hits / all_covered
    return excess * excess / (covered * (1 - covered / all_covered)) if excess > 0 else 0.0


@inner_kernel
def _worth(covered: float, hits: float, margins: np.ndarray, limits: np.ndarray) -> float:
    """A choice that misses the user's thresholds is only a last resort."""
    explained = _explained(covered, hits, margins[0, -1], margins[1, -1])
    excess = max(hits - covered * limits[USUAL], 0)
    if explained and limits[AIM] == SUREST:
        explained = excess**2 / covered * (limits[ROWS] / covered) ** 0.5
    elif explained and limits[AIM] == BROADEST:
        explained = 4 * excess**2 / limits[ROWS]
    allowed = hits >= limits[LEAST_HITS] and hits >= limits[LEAST_CONFIDENCE] * covered
    return explained if allowed else explained * 1e-6


@inner_kernel
def _log_size(axis: np.ndarray, log_sizes: np.ndarray, choice: np.ndarray) -> float:
    if axis[OFFERS] == SPANS:
        is_open = choice[1] == axis[LOW] or choice[2] == axis[HIGH]
        return log_sizes[0 if is_open else 1]
    if choice[0] == SPAN:
        return log_sizes[0]
    names = 0
    for at in range(1, CHOICE_WIDTH):
        if choice[at] >= 0:
            names += 1
    return log_sizes[names - 1 if choice[0] == SET else MOST_IN_SET + names - 1]


@inner_kernel
def _choose(
    axis: np.ndarray,
    log_sizes: np.ndarray,
    margins: np.ndarray,
    limits: np.ndarray,
    anchor: int,
    choice: np.ndarray,
) -> None:
    """Choose the words that explain most, less what the correction for their class will cost.

    They must hold the word `anchor`, if there is one, or a later box would climb to the first.
    """
    covered, hits, words = margins[0], margins[1], axis[WORDS]
    if axis[OFFERS] == FIXED or covered[-1] < 1e-3:
        return
    best, cost = -np.inf, 2 * limits[VARIANCE]
    for first in range(words):
        longest = 1
        if axis[OFFERS] == CYCLE:
            longest = words - 1
        elif axis[OFFERS] == SPANS and axis[LOW] <= first:
            longest = max(axis[HIGH] + 1 - first, 1)
        rows = rows_hit = 0.0
        for step in range(longest if covered[first] > 0 else 0):
            last = (first + step) % words
            rows, rows_hit = rows + covered[last], rows_hit + hits[last]
            is_closed = axis[OFFERS] == SPANS and first != axis[LOW] and last != axis[HIGH]
            worth = _worth(rows, rows_hit, margins, limits)
            value = worth - cost * log_sizes[1 if is_closed else 0]
            if worth > 0 and value > best and (anchor < 0 or (anchor - first) % words <= step):
                best = value
                _set_span(choice, first, last)
    if axis[OFFERS] != SETS:
        return

    # The categories with the highest rates go into a set, and those with the lowest are ruled out.
    rates, order, rate = margins[2], margins[3], hits[-1] / covered[-1]
    for mode in (ALL_BUT, SET):
        sign = 1 if mode == SET else -1
        for word in range(words):  # shrunk, so that a category of two rows does not come first
            rates[word] = (
                sign
                * (hits[word] - rate * covered[word])
                / (covered[word] + 10 + covered[-1] / 100)
            )
        if anchor >= 0:  # the first box has any that are better
            for word in range(words):
                if mode == SET and rates[word] > rates[anchor]:
                    rates[word] = -1.0
            if mode == ALL_BUT:
                rates[anchor] = -1.0
        rows, rows_hit = (0.0, 0.0) if mode == SET else (covered[-1], hits[-1])
        for size in range(1, min(MOST_IN_SET if mode == SET else MOST_OUTSIDE, words // 2) + 1):
            top = 0
            for word in range(words):
                if rates[word] > rates[top]:
                    top = word
            if rates[top] <= 0:
                break
            rates[top], order[size - 1] = -1.0, top
            rows, rows_hit = rows + sign * covered[top], rows_hit + sign * hits[top]
            worth = _worth(rows, rows_hit, margins, limits) * PER_NAME ** (size - (1 + sign) / 2)
            value = worth - cost * log_sizes[size - 1 if mode == SET else MOST_IN_SET + size - 1]
            if worth > 0 and value > best + 1e-9:
                best, choice[0] = value, mode
                for at in range(MOST_IN_SET):
                    choice[1 + at] = order[at] if at < size else -1


@inner_kernel
def _weigh(
    axes: np.ndarray,
    cells: np.ndarray,
    slots: np.ndarray,
    digits: np.ndarray,
    covered: np.ndarray,
    hits: np.ndarray,
    factors: np.ndarray,
    margins: np.ndarray,
    limits: np.ndarray,
    figure: np.ndarray,
) -> bool:
    """Write what a box's weakest condition adds, and say whether every one adds enough."""
    figure[NOVELTY] = figure[DEVIANCE] = np.inf
    matters = True
    for slot in range(len(slots)):
        axis = axes[slots[slot]]
        _add_margin(axis, cells, slot, digits, covered, hits, factors, margins)
        rows = both = 0.0
        for word in range(axis[CELLS]):
            rows += factors[slot, word] * margins[0, word]
            both += factors[slot, word] * margins[1, word]
        general, general_hits = margins[0, -1], margins[1, -1]
        explained = _explained(rows, both, general, general_hits)
        figure[NOVELTY], figure[COVERAGE] = min(figure[NOVELTY], explained), rows
        if both < limits[LEAST_HITS] or both < limits[LEAST_CONFIDENCE] * rows:
            matters = False
        rest, rest_hits = general - rows, general_hits - both
        raises_odds = both * (rest - rest_hits) >= LEAST_ODDS * rest_hits * (rows - both)
        if explained < limits[FLOOR] or not raises_odds:
            matters = False
        if matters:
            figure[DEVIANCE] = min(figure[DEVIANCE], _deviance(rows, both, general, general_hits))
    return matters


@inner_kernel
def _deviance(covered: float, hits: float, all_covered: float, all_hits: float) -> float:
    """Return the G statistic of a two-by-two table."""
    rest, rest_hits = all_covered - covered, all_hits - hits
    return 2 * (_fit(covered, hits) + _fit(rest, rest_hits) - _fit(all_covered, all_hits))


@inner_kernel
def _fit(rows: float, hits: float) -> float:
    """Return the greatest log likelihood of so many hits."""
    if hits < 1e-9 or hits > rows - 1e-9:
        return 0.0
    return hits * log(hits / rows) + (rows - hits) * log(1 - hits / rows)


@inner_kernel
def _write(slots: np.ndarray, choices: np.ndarray, rules: np.ndarray, written: int) -> int:
    """Write a rule after those so far, and return 1, or 0 if it is one of them."""
    for slot in range(len(slots)):
        first = 1 + slot * (1 + CHOICE_WIDTH)
        rules[written, first] = slots[slot]
        for at in range(CHOICE_WIDTH):
            rules[written, first + 1 + at] = choices[slot, at]
    for earlier in range(written):
        same = True
        for at in range(1, rules.shape[1]):
            same = same and rules[earlier, at] == rules[written, at]
        if same:
            return 0
    return 1
