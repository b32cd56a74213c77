"""Rules and models as SQL that SQLite, DuckDB and PostgreSQL all run alike.

A query has layers: the cells as the reader would give them, each condition's degree, and then the
rules or the prediction.
"""

from collections.abc import Sequence

from hedgerow.errors import HedgerowError
from hedgerow.model.calendar import VALUES
from hedgerow.model.conditions import Among, Between, Condition, sql_literal
from hedgerow.model.phrases import printable
from hedgerow.model.predictor import Predictor
from hedgerow.model.rules import RuleSet
from hedgerow.run.applying import premises_of, probability_name
from hedgerow.run.new_rows import Premises
from hedgerow.tables import ReadOptions
from hedgerow.tables.marks import Marks
from hedgerow.tables.spelling import MISSING, MISSING_NUMBER

MOST_COLUMNS = 1600
"""PostgreSQL's limit for a table."""
_FENCE = f"LIMIT {2**63 - 1} OFFSET 0"
"""No limit, but SQLite and PostgreSQL then work a layer out once. Otherwise they paste its
expressions into every later use, and a classifier takes eighty times as long."""
_NO_AMOUNTS = frozenset(["nan", "inf", "-inf", "infinity", "-infinity"])

TableName = str | Sequence[str]
"""A table's name, or its schema's and then its own."""


def rules_query(rules: RuleSet, reading: ReadOptions, table: TableName, keep: Sequence[str]) -> str:
    """Select each row's degree in each rule. Comments give each rule as a crisp test."""
    layers = _Layers(premises_of(rules), reading, table, keep)
    comments = [
        f"-- {rule_id}: {printable(sentence)}\n--   WHERE {printable(test)}\n"
        for rule_id, sentence, test in zip(
            rules.ids, rules.sentences(), crisp_tests(rules, reading), strict=True
        )
    ]
    results = dict(zip(rules.ids, map(_double, layers.strengths), strict=True))
    return "".join(comments) + layers.selecting(results or {"rules": "0"})


def crisp_tests(rules: RuleSet, reading: ReadOptions) -> list[str]:
    """Return, for each rule, a test for the rows in which every condition is half true or more."""
    cells = _Cells(premises_of(rules), reading)
    return [" AND ".join(map(cells.test, rule)) for rule in cells.premises.rules]


def model_query(
    model: Predictor, reading: ReadOptions, table: TableName, keep: Sequence[str]
) -> str:
    """Select each row's prediction, and the probabilities of any classes."""
    layers = _Layers(premises_of(model), reading, table, keep)
    outputs = zip(model.intercept.tolist(), model.weights.tolist(), strict=True)
    scores = {
        f"s{at}": _weighted_sum(base, weights, layers.strengths)
        for at, (base, weights) in enumerate(outputs)
    }
    if not model.classes:
        return layers.selecting({"prediction": scores["s0"]})

    layers.add("scores", scores if len(scores) > 1 else {"s0": "0", "s1": scores["s0"]})
    names = [f"s{at}" for at in range(len(model.classes))]
    total = " + ".join(f"EXP({name})" for name in names)
    layers.add("chances", {name: f"EXP({name}) / ({total})" for name in names})
    results = {
        "prediction": _at_largest(names, [sql_literal(label) for label in model.classes]),
        "probability": _at_largest(names, names),
    }
    results |= zip(map(probability_name, model.classes), names, strict=True)
    return layers.selecting(results)


def _weighted_sum(base: float, weights: list[float], strengths: list[str]) -> str:
    terms = (
        f"\n    + {weight!r} * COALESCE({strength}, 0)"
        for weight, strength in zip(weights, strengths, strict=True)
    )
    return _double(repr(base)) + "".join(terms)


def _at_largest(columns: list[str], values: list[str]) -> str:
    """Choose the value that goes with the largest of some columns, and the first in a tie."""
    cases = []
    for at, column in enumerate(columns[:-1]):
        test = " AND ".join(f"{column} >= {later}" for later in columns[at + 1 :])
        cases.append(f"WHEN {test} THEN {values[at]}")
    return f"CASE {' '.join(cases)} ELSE {values[-1]} END"


class _Cells:
    """Expressions for a table's cells, with NULL for the marks and codes of a missing one."""

    def __init__(self, premises: Premises, reading: ReadOptions):
        if premises.words.baskets:
            raise HedgerowError(
                "SQL scores the rows of a table, and these rules are about baskets."
            )
        self.premises = premises
        codes = (
            code.rpartition("=")[0].strip() for code in (*reading.missing, *reading.not_missing)
        )
        named = [*premises.columns, *premises.words.columns, *filter(None, codes)]
        self._marks = Marks(reading, list(dict.fromkeys(named)))

    def of(self, column: str) -> str:
        source, part = self.premises.source_of(column)
        cell, words = _name(source), self.premises.words.columns.get(column)
        if words is None or words.crisp:
            usual = MISSING - {str(value).lower() for value in (words.values if words else ())}
        else:
            usual = MISSING_NUMBER | _NO_AMOUNTS
        marks, codes = set(self._marks.of(source, usual)), self._codes(source)
        marks |= {spelling for code in codes for spelling in (repr(code), f"{code:.15g}")}
        listed = ", ".join(map(sql_literal, sorted(marks)))
        cases = f"WHEN LOWER(TRIM(CAST({cell} AS TEXT))) IN ({listed}) THEN NULL"
        if words and not words.crisp:
            cases += "".join(f" WHEN {_double(cell)} = {code!r} THEN NULL" for code in codes)
        return f"CASE {cases} ELSE {_calendar(part, cell) if part else cell} END"

    def test(self, condition: Condition) -> str:
        """Test the plain cell where that comes to the same."""
        source, part = self.premises.source_of(condition.column)
        if isinstance(condition, Between):
            cell = _name(source)
            codes = (f" AND {cell} <> {code!r}" for code in self._codes(source))
            return condition.test_sql(cell) + "".join(codes)
        if isinstance(condition, Among) and not (condition.negated or part):
            return condition.test_sql(_name(source))
        return condition.test_sql(self.of(condition.column))

    def _codes(self, column: str) -> list[float]:
        return [code.number for code in self._marks.given(column) if code.number is not None]


class _Layers:
    """A query in the making. Each layer hands on the kept columns."""

    def __init__(
        self, premises: Premises, reading: ReadOptions, table: TableName, keep: Sequence[str]
    ):
        cells = _Cells(premises, reading)
        place = {name: f"c{at}" for at, name in enumerate(premises.columns)}
        conditions = dict.fromkeys(part for rule in premises.rules for part in rule)
        number = {part: f"d{at}" for at, part in enumerate(conditions)}
        if max(len(number), len(premises.rules)) + len(keep) > MOST_COLUMNS:
            raise HedgerowError(
                f"A query has {MOST_COLUMNS:,} columns at most. Export fewer rules."
            )
        self._source = ".".join(map(_name, [table] if isinstance(table, str) else table))
        self._kept = {f"k{at}": name for at, name in enumerate(keep)}
        self._layers: list[str] = []
        kept = {alias: _name(name) for alias, name in self._kept.items()}
        self.add("cells", {place[name]: cells.of(name) for name in place} | kept)
        self.add("degrees", {number[c]: _double(c.sql(place[c.column])) for c in number})
        self.strengths = [
            _joined([number[part] for part in rule], premises.tnorm) for rule in premises.rules
        ]

    def add(self, name: str, columns: dict[str, str]) -> None:
        columns = {alias: alias for alias in self._kept} | columns
        if not columns:  # a model of no rules, yet a SELECT needs a column
            columns = {"nothing": "0"}
        self._layers.append(f"hedgerow_{name} AS (\n{self._select(columns)}\n{_FENCE}\n)")
        self._source = f"hedgerow_{name}"

    def selecting(self, results: dict[str, str]) -> str:
        kept = {f"{n} (kept)" if n in results else n: alias for alias, n in self._kept.items()}
        columns = {_name(name): value for name, value in (kept | results).items()}
        return "WITH " + ",\n".join(self._layers) + "\n" + self._select(columns)

    def _select(self, columns: dict[str, str]) -> str:
        listed = ",\n  ".join(f"{value} AS {alias}" for alias, value in columns.items())
        return f"SELECT\n  {listed}\nFROM {self._source}"


def _joined(degrees: list[str], tnorm: str) -> str:
    """The three engines share no function for a minimum that a NULL makes NULL."""
    if tnorm == "product" or len(degrees) == 1:
        return " * ".join(degrees)
    total = " + ".join(degrees)
    if tnorm == "lukasiewicz":
        excess = f"{total} - {len(degrees) - 1}"
        return f"CASE WHEN {excess} < 0 THEN 0 ELSE {excess} END"
    cases = (
        f"WHEN {' AND '.join(f'{one} <= {other}' for other in degrees)} THEN {one}"
        for one in degrees
    )
    return f"CASE {' '.join(cases)} END"


def _calendar(part: str, cell: str) -> str:
    """Read a part of a date or time from its text, which all three write as ISO 8601 does."""
    text = f"CAST({cell} AS TEXT)"

    def field(start: int, length: int) -> str:
        return f"CAST(SUBSTR({text}, {start}, {length}) AS INTEGER)"

    if part == "hour":
        of_date = f"WHEN LENGTH({text}) = 10 THEN 0 ELSE {field(12, 2)}"
        return (
            f"CAST(CASE WHEN SUBSTR({text}, 3, 1) = ':' THEN {field(1, 2)} {of_date} END AS TEXT)"
        )
    place = f"{field(6, 2)} - 1"
    if part == "weekday":  # by Sakamoto's method
        year = f"({field(1, 4)} - CASE WHEN {field(6, 2)} < 3 THEN 1 ELSE 0 END)"
        fourth, hundredth, four_hundredth = (
            f"({year} - {year} % {n}) / {n}" for n in (4, 100, 400)
        )
        leaps = f"+ {fourth} - {hundredth} + {four_hundredth}"
        shift = f"CAST(SUBSTR('032503514624', {field(6, 2)}, 1) AS INTEGER)"
        place = f"CAST({year} {leaps} + {shift} + {field(9, 2)} + 6 AS INTEGER) % 7"
    cases = (f"WHEN {at} THEN '{name}'" for at, name in enumerate(VALUES[part]))
    return f"CASE {place} {' '.join(cases)} END"


def _double(value: str) -> str:
    return f"CAST({value} AS DOUBLE PRECISION)"


def _name(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
