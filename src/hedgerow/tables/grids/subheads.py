"""Rows between the names and the data: units, or the questions and ids of a survey export."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from hedgerow.tables.grids.layout import Body, Row

# Qualtrics writes names, questions and import ids. SurveyMonkey writes questions, then choices.
_IMPORT_ID = re.compile(r"""\{\s*["']ImportId["']\s*:""")
_SINGLE_ANSWERS = {"Response", "Open-Ended Response"}
# A description, a unit and a type, say. More rows of words than that are data.
_MOST_ROWS = 3
# With fewer rows, an answer that never recurs is no surprise.
_ENOUGH_ANSWERS = 10


def find_header(body: Body) -> Row | None:
    """Return the names of a survey export, in which the rows below may look more like names."""
    for position, row in enumerate(body.rows[1:], 1):
        above = body.rows[position - 1]
        if _holds_import_ids(row):
            names = body.rows[max(position - 2, 0)]
            return above if body.is_aside(names) else names
        if _holds_choices(body, above, row):
            return above
        if body.holds_values(row):
            break
    return None


def describing_rows(body: Body, header: Row, below: Sequence[Row]) -> list[Row]:
    """Return the first rows below the names that are not yet data. One row always remains."""
    first = list(below[:-1][:_MOST_ROWS])
    for position, row in enumerate(first):
        if _holds_import_ids(row):
            return first[: position + 1]
    described = []
    for row in first:
        if not (
            body.holds_units(row)
            or _holds_choices(body, header, row)
            or _holds_questions(body, row)
            or _continues_names(body, header, row)
        ):
            break
        described.append(row)
    return described


def with_choices(header: Row, choices: Row) -> Row:
    """Where one question heads several columns, add each column's choice to the question."""
    names = list(header.cells)
    question = ""
    for column, (name, following) in enumerate(pairwise([*header.cells, "end"])):
        question = name or question
        shared = not name or (not following and choices.cell(column + 1))
        if shared and question and choices.cell(column) not in ("", *_SINGLE_ANSWERS):
            names[column] = f"{question} - {choices.cell(column)}"
    return replace(header, cells=names)


def _holds_import_ids(row: Row) -> bool:
    return bool(_IMPORT_ID.match(row.filled[0]))


def _holds_choices(body: Body, header: Row, row: Row) -> bool:
    """Whether "Response" stands under a question. Under a mere title it is a column's name."""
    columns = [column for column, cell in enumerate(row.cells) if cell in _SINGLE_ANSWERS]
    if not columns or len(header.filled) < 2 or body.holds_values(row):
        return False
    return all(header.cell(column) and not body.recurs(row, column) for column in columns)


def _continues_names(body: Body, header: Row, row: Row) -> bool:
    """Whether a row without values has words under the gaps between the names."""
    if row.cells[0] or body.holds_values(row):
        return False
    labelled = all(other.cells[0] for other in body.rows if other.line > row.line)
    if not (labelled or body.numeric or body.dated):
        return False
    return any(row.cell(column) for column, name in enumerate(header.cells) if column and not name)


def _holds_questions(body: Body, row: Row) -> bool:
    """Whether a full row has a sentence in most columns of set answers, and never an answer."""
    answers = [other for other in body.rows if other.line > row.line]
    if len(answers) < _ENOUGH_ANSWERS or len(row.filled) < body.fill or body.holds_values(row):
        return False
    closed = sentences = 0
    for column in range(body.width):
        cell, given = row.cell(column), {other.cell(column) for other in answers}
        if 2 * len(given) <= len(answers) and any(given):
            if cell in given:
                return False
            closed += 1
            if cell.endswith("?") or (" " in cell and len(cell) > max(map(len, given))):
                sentences += 1
    # Words in a column of dates or numbers are a second sign, as is a second sentence.
    needed = 1 if body.dated or body.numeric else 2
    return sentences >= needed and 2 * sentences >= closed
