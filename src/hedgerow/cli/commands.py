"""The subcommands: check the outputs' names, call the library, write, and show."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import click
from click import option

import hedgerow as library
from hedgerow.cli import options
from hedgerow.cli.reproduce import reproduce
from hedgerow.cli.terminal import notify, show, watching
from hedgerow.errors import HedgerowError
from hedgerow.samples import CREDITS, sample_bytes
from hedgerow.storage.files import destination, replacing

SHOWN_BESIDE_A_FILE = 20


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(library.__version__)
def hedgerow() -> None:
    """Learn words for a table's columns, keep them current, and mine readable rules.

    To try it: hedgerow sample census && hedgerow mine census.csv
    """


@hedgerow.command()
@options.tables
@option("--top", type=int, metavar="N", help="How many of the best rules to show (default 20).")
@option("--all", "all_rules", is_flag=True, help="Every rule over the thresholds, untested.")
@option(
    "--require", multiple=True, metavar="COND", help='A condition to have: COL or "COL is WORD".'
)
@option("--min-support", type=float, metavar="S", help="None by default; 0.1 with --all.")
@option("--min-confidence", type=float, metavar="C", help="None by default; 0.8 with --all.")
@options.max_length
@option("--max-rules", type=int, metavar="N", help="Where --all stops (default 2,000,000).")
@options.tnorm
@option("--out", metavar="FILE", help="Write the rules: .csv, .json, .parquet or .xlsx.")
@options.report
@options.group(options.learning, options.papers, options.reading, options.resources)
def mine(tables: tuple[str, ...], out: str | None, report: str | None, **given: Any) -> None:
    """Learn words and mine rules."""
    from hedgerow.report.text import mining_lines
    from hedgerow.storage.exports import RULE_SUFFIXES

    _check_outputs([*tables, given["words"]], (out, RULE_SUFFIXES), (report, [".html"]))
    with watching():
        rules = library.mine(_source(tables), **_stated(given))
    if out:
        rules.save(out)
    if report:
        rules.report(report)
    show(
        mining_lines(rules, SHOWN_BESIDE_A_FILE if given["all_rules"] and (out or report) else None)
    )
    notify(*rules.notices)


@hedgerow.command()
@options.tables
@option("--out", metavar="FILE.json", help="Write the words, to edit or to use again.")
@option("--state", metavar="FILE", help="Write a state for `hedgerow update`.")
@option("--half-life", type=float, metavar="ROWS", help="With --state: how soon rows count half.")
@option("--force", is_flag=True, help="Replace a state file that exists.")
@options.group(options.learning, options.papers, options.reading, options.resources)
def learn(
    tables: tuple[str, ...], out: str | None, state: str | None, force: bool, **given: Any
) -> None:
    """Learn words for a table's columns."""
    from hedgerow.report.text import word_lines

    _check_outputs([*tables, given["words"]], (state, ()), (out, [".json"]))
    if state and Path(state).exists() and not force:
        raise HedgerowError(
            f"{state} exists. Add rows to it with `hedgerow update`, or replace it with --force."
        )
    if given["half_life"] is not None and not state:
        raise HedgerowError("--half-life is for later updates, so it needs --state.")
    with watching():
        if state:
            tracker = library.Tracker(**_stated(given))
            notices, words = tracker.update(_source(tables)).notices, tracker.words
        else:
            words = library.learn(_source(tables), **_stated(given))
            notices = words.notices
    if out:
        words.save(out)
    if state:
        tracker.save(state)
    show(word_lines(words))
    notify(*notices)


@hedgerow.command()
@click.argument("state")
@options.tables
@option("--out", metavar="FILE.json", help="Write the words as they now stand.")
@option("--changes", "changes_file", metavar="FILE.json", help="Write what changed.")
@options.report
@option("--words", metavar="FILE", help="First rename, edit or lock words as in this file.")
@option("--force", is_flag=True, help="Add the rows even if they were added before.")
@options.group(options.reading, options.resources)
def update(
    state: str,
    tables: tuple[str, ...],
    out: str | None,
    changes_file: str | None,
    report: str | None,
    **given: Any,
) -> None:
    """Add new rows to a state, and say what changed."""
    from hedgerow.report.text import change_lines

    outputs = (out, [".json"]), (changes_file, [".json"]), (report, [".html"])
    _check_outputs([state, *tables, given["words"]], *outputs)
    # The state is saved last, so an update that fails at any step can simply be run again.
    with watching(), library.Tracker.editing(state) as tracker:
        changes = tracker.update(_source(tables), **_stated(given))
        if out:
            tracker.words.save(out)
        if changes_file:
            changes.save(changes_file)
        if report:
            changes.report(report)
    show(change_lines(changes))
    notify(*changes.notices)


@hedgerow.command()
@click.argument("rule")
@options.tables
@option("--rows", type=int, default=10, metavar="N", help="Rows to list on each side (default 10).")
@options.tnorm
@options.group(options.learning, options.papers, options.reading, options.resources)
def explain(rule: str, tables: tuple[str, ...], **given: Any) -> None:
    """Score one rule, and list the rows for and against it.

    RULE is written like "age is high and children is zero => income is low".
    """
    from hedgerow.report.text import account_lines

    with watching():
        explanation = library.explain(rule, _source(tables), **_stated(given))
    show(account_lines(explanation, given["rows"]))
    notify(*explanation.rule.notices)


@hedgerow.command()
@options.tables
@option("--min-support", type=float, metavar="S", help="The least support (default 0.1).")
@option("--max-length", type=int, metavar="L", help="Most words in a set (default 4).")
@options.tnorm
@option("--out", metavar="FILE", help="Write the itemsets: .csv or .parquet.")
@options.group(options.learning, options.papers, options.reading, options.resources)
def itemsets(tables: tuple[str, ...], out: str | None, **given: Any) -> None:
    """List the frequent sets of words."""
    from hedgerow.storage.exports import TABLE_SUFFIXES

    _check_outputs([*tables, given["words"]], (out, TABLE_SUFFIXES))
    with watching():
        found = library.itemsets(_source(tables), **_stated(given))
    if out:
        found.save(out)
    show(found.lines(SHOWN_BESIDE_A_FILE if out else None))
    notify(*found.notices)


@hedgerow.command()
@click.argument("name", type=click.Choice(list(CREDITS), case_sensitive=False))
def sample(name: str) -> None:
    """Write census.csv or weather.csv here."""
    path, content = destination(f"{name}.csv"), sample_bytes(name)
    if path.exists() and path.read_bytes() != content:
        raise HedgerowError(f"{path} exists and is not the sample. Move it away first.")
    with replacing(path) as file:
        file.write(content)
    notify(f"Wrote {path}: {CREDITS[name]}")


hedgerow.add_command(reproduce)


def _source(tables: tuple[str, ...]) -> str | list[str]:
    return tables[0] if len(tables) == 1 else list(tables)


def _stated(given: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in given.items() if value is not None and value != ()}


def _check_outputs(inputs: list[str | None], *outputs: tuple[str | None, Collection[str]]) -> None:
    """Refuse a bad name before the work, and not after it."""
    taken = [name for name in inputs if name]
    for name, suffixes in outputs:
        if name:
            taken.append(str(destination(name, taken, suffixes)))
