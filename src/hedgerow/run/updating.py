"""The job that adds a batch to a state."""

from dataclasses import replace
from math import inf
from numbers import Real
from pathlib import Path

from hedgerow.errors import HedgerowError
from hedgerow.learning.learner import Knowledge
from hedgerow.learning.ledger import Ledger
from hedgerow.model.changes import ChangeSet
from hedgerow.model.phrases import listed
from hedgerow.run.arrivals import Arrivals, nothing_new
from hedgerow.run.drift import absorb, check_kinds
from hedgerow.run.options import Options, Repeats, Scope
from hedgerow.run.run import Precedent, Run, check_usable
from hedgerow.run.table import Table
from hedgerow.storage.state_file import Choices, State
from hedgerow.tables import AllSkipped

LEAST_FADE = 1e-6
"""However short the half-life, a batch leaves the history this much weight."""
REMEMBERED_BATCHES = 10_000
"""Decades of daily batches."""


def empty_state(options: Options, half_life: float | None) -> State:
    """Return a state that has seen no rows."""
    if half_life is None:
        return State(Knowledge(options.learning))
    if not isinstance(half_life, Real) or not 1 <= half_life < inf:
        raise HedgerowError(f"`half_life` takes a number of rows from 1 up, not {half_life!r}.")
    return State(Knowledge(options.learning), float(half_life))


def update(
    state: State, table: object, options: Options, force: bool
) -> tuple[State, ChangeSet, tuple[Path, ...]]:
    """Return the state with a table's unseen rows added, what they changed, and their files."""
    options, history = _as_before(options, state), state.knowledge.survey
    seen_columns = [*history.columns, *history.unusable]
    arrivals = Arrivals(Ledger() if force else state.ledger, options.reading)
    names = [*seen_columns, *state.choices.ignored]
    precedent = Precedent(names, state.knowledge.words.columns, arrivals.has_file)
    try:
        with Run.open(table, options, precedent=precedent) as run:
            assert isinstance(run.table, Table)
            state = _with_choices(state, run, run.table)
            old_columns = [name for name in run.table.view.names if name in seen_columns]
            entries, fingerprint = arrivals.keep_unseen(run.table, old_columns)
            batch = run.table.survey(state.knowledge)
            check_kinds(state.knowledge, batch)
            fade = max(0.5 ** (batch.rows / (state.half_life or inf)), LEAST_FADE)
            knowledge, changes = absorb(run, state.knowledge, batch, fade)
    except AllSkipped:
        raise nothing_new() from None
    check_usable(knowledge.words)
    state = replace(
        state,
        knowledge=knowledge.sealed(),
        batches=(*state.batches, str(fingerprint))[-REMEMBERED_BATCHES:],
        ledger=state.ledger.with_entries(entries),
    )
    notices = (*run.table.notices, *arrivals.notices, *run.notices, *changes.notices)
    sides = "earlier rows", listed((path.name for path in run.files), 2) or "new rows"
    return state, replace(changes, notices=notices, names=sides), run.files


def _as_before(options: Options, state: State) -> Options:
    """Return the options under which a later batch means what the earlier ones did."""
    if not state.knowledge.survey.rows:
        return options
    choices, reading = state.choices, options.reading
    reading = replace(
        reading,
        missing=tuple(dict.fromkeys([*choices.missing, *reading.missing])),
        not_missing=tuple(dict.fromkeys([*choices.not_missing, *reading.not_missing])),
        decimal=reading.decimal or choices.decimal,
        keep_case=reading.keep_case or choices.keep_case,
    )
    learning, repeats = state.knowledge.settings, Repeats(choices.unit, choices.independent)
    return replace(options, reading=reading, learning=learning, scope=Scope(), repeats=repeats)


def _with_choices(state: State, run: Run, table: Table) -> State:
    """Return the state with the user's latest say, and narrow the table to the tracked columns."""
    knowledge, choices, reading = state.knowledge, state.choices, run.options.reading
    names = table.view.names
    if not knowledge.survey.rows:
        knowledge, used = run.knowledge, set(names.values())
        choices = Choices(
            decimal=reading.decimal,
            unit=run.options.repeats.unit,
            independent=run.options.repeats.independent,
            ignored=[name for name in table.source.columns if name not in used],
            only=list(names) if run.options.scope.include else [],
        )
    choices = replace(
        choices,
        missing=list(reading.missing),
        not_missing=list(reading.not_missing),
        keep_case=reading.keep_case,
    )
    # Words for a column that this batch lacks wait for one that has it.
    given = {name: own for name, own in run.options.words.columns.items() if choices.wants(name)}
    given.pop(knowledge.settings.weight or "", None)
    knowledge = knowledge.with_words(given)
    table.view = table.view.only(filter(choices.wants, names))
    if knowledge.survey.rows and not table.view.names.keys() & knowledge.words.columns.keys():
        tracked = listed(knowledge.words.columns)
        raise HedgerowError(f"The batch has none of the tracked columns: {tracked}.")
    return replace(state, knowledge=knowledge, choices=choices)
