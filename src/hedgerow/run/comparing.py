"""The job that sets two tables, or two groups of one, against each other."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from hedgerow.errors import HedgerowError, unknown
from hedgerow.learning.learner import Knowledge
from hedgerow.learning.survey import Survey
from hedgerow.model.changes import ChangeSet
from hedgerow.model.conditions import Among
from hedgerow.model.phrases import listed
from hedgerow.model.predictor import label_text
from hedgerow.model.summary import Summary
from hedgerow.run.drift import check_kinds, differences, with_inflation
from hedgerow.run.names import column_list
from hedgerow.run.options import Options, Scope
from hedgerow.run.run import Precedent, Run
from hedgerow.run.table import Table


def compare_tables(
    before: object, after: object, options: Options
) -> tuple[ChangeSet, tuple[Path, ...]]:
    """Return how a second table differs from a first, and the files of both."""
    with Run.open(before, options, precedent=Precedent()) as first:
        old = _known(first)
        read = _table(first).view.names.values()
        ignored = [name for name in _table(first).source.columns if name not in read]
    precedent = Precedent([*old.survey.columns, *old.survey.unusable], old.words.columns)
    with Run.open(after, replace(options, scope=Scope()), precedent=precedent) as second:
        view = _table(second).view
        if options.scope.include:
            wanted = view.names.keys() & precedent.names
        else:
            wanted = view.names.keys() - ignored
        _table(second).view = view.only(name for name in view.names if name in wanted)
        changes = _against(old, second, _table(second).survey(old))
    notices = tuple(dict.fromkeys([*first.table.notices, *old.words.notices, *changes.notices]))
    return replace(
        changes, names=_names(first, second), notices=notices
    ), first.files + second.files


def compare_groups(
    table: object, by: str, groups: Sequence[str], options: Options
) -> tuple[ChangeSet, tuple[Path, ...]]:
    """Return how one group of a table's rows differs from another, or from all the others."""
    if len(groups) > 2:
        raise HedgerowError("`groups` takes two values, or one to set against the rest.")
    with Run.open(table, options, precedent=Precedent(), kept=[by]) as run:
        rows, whole = _table(run), _table(run).view
        [column] = column_list([by], whole.names)
        if column == run.knowledge.settings.target or len(whole.names) == 1:
            raise HedgerowError("`by` names the column of the groups, and there must be others.")
        rows.view = whole.only([column])
        unweighted = replace(run.knowledge.settings, weight=None, count=None)
        sides = _groups(column, rows.survey(Knowledge(unweighted)), groups)
        others = whole.only(name for name in whole.names if name != column)
        rows.view = replace(others, where=replace(sides[0], column=whole.names[column]))
        old = _known(run)
        rows.view = replace(others, where=replace(sides[1], column=whole.names[column]))
        changes = _against(old, run, rows.survey(old))
    notices = tuple(dict.fromkeys([*old.words.notices, *changes.notices]))
    return replace(changes, names=(str(sides[0]), str(sides[1])), notices=notices), run.files


def _table(run: Run) -> Table:
    assert isinstance(run.table, Table)
    return run.table


def _known(run: Run) -> Knowledge:
    knowledge = run.knowledge.learn(survey := _table(run).survey(run.knowledge))
    return replace(knowledge, survey=with_inflation(run, survey, knowledge.words))


def _against(old: Knowledge, run: Run, survey: Survey) -> ChangeSet:
    if not survey.columns.keys() & old.survey.columns.keys():
        raise HedgerowError(
            f"The second table has none of the first's columns: {listed(old.survey.columns)}."
        )
    check_kinds(old, survey)
    changes = differences(run, old, survey).changes
    return replace(changes, notices=(*run.table.notices, *changes.notices), is_update=False)


def _groups(column: str, survey: Survey, wanted: Sequence[str]) -> tuple[Among, Among]:
    summary = survey.columns.get(column)
    if summary is None:
        raise HedgerowError(f"{column!r} holds {survey.unusable[column]}, which make no groups.")
    if isinstance(summary, Summary):
        values = [f"{value:.15g}" for value in summary.values]
    else:
        values = sorted(map(label_text, summary.spellings.values()))
    if not wanted and len(values) != 2:
        raise HedgerowError(
            f"{column!r} has {len(values):,} values: {listed(values)}. Name two with `groups`, or "
            "one to set against the rest."
        )
    spelt = {value.lower(): value for value in values} | {value: value for value in values}
    for value in wanted:
        if value not in spelt and value.lower() not in spelt:
            raise unknown(f"{column} of", value, values)
    chosen = [spelt.get(value) or spelt[value.lower()] for value in wanted] or values
    is_cased = len({value.lower() for value in values}) < len(values)
    sides = [Among(column, value, (value,), cased=is_cased) for value in chosen]
    if len(sides) == 1:
        return replace(sides[0], term=f"not {chosen[0]}", negated=True), sides[0]
    return sides[0], sides[1]


def _names(first: Run, second: Run) -> tuple[str, str]:
    """Call two tables by their files, if those tell them apart."""
    before = listed((path.name for path in first.files), 2) or "before"
    after = listed((path.name for path in second.files), 2) or "after"
    return (before, after) if before != after else ("before", "after")
