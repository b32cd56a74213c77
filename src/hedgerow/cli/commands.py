"""The subcommands: check the outputs' names, call the library, write, and show."""

import sys
from collections.abc import Collection
from pathlib import Path
from typing import Any

import click
from click import option

import hedgerow as library
from hedgerow import keywords
from hedgerow.cli import options
from hedgerow.cli.options import options_for, stated
from hedgerow.cli.reproduce import reproduce
from hedgerow.cli.terminal import notify, show, watching
from hedgerow.errors import HedgerowError
from hedgerow.process import check_address_space
from hedgerow.samples import CREDITS, sample_bytes
from hedgerow.storage.files import destination, replacing

SHOWN_BESIDE_A_FILE = 20


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(library.__version__)
def hedgerow() -> None:
    """Learn words for a table's columns, keep them current, and mine readable rules.

    To try it: hedgerow sample census && hedgerow mine census.csv
    """
    check_address_space()


@hedgerow.command()
@options.tables
@option("--out", metavar="FILE", help="Write the rules: .csv, .json, .parquet, .sql or .xlsx.")
@options.report
@options_for(keywords.MiningKeywords)
def mine(tables: tuple[str, ...], out: str | None, report: str | None, **given: Any) -> None:
    """Learn words and mine rules."""
    from hedgerow.storage.exports import RULE_SUFFIXES

    _check_outputs([*tables, given["words"]], (out, RULE_SUFFIXES), (report, [".html"]))
    with watching():
        rules = library.mine(_source(tables), **stated(given))
    is_long = given["all_rules"] and (out or report)
    _hand_over(rules, out, report, SHOWN_BESIDE_A_FILE if is_long else None)


@hedgerow.command()
@options.tables
@option("--out", metavar="FILE", help="Write the model: .json or .sql.")
@options.report
@options_for(keywords.FittingKeywords)
def fit(tables: tuple[str, ...], out: str | None, report: str | None, **given: Any) -> None:
    """Fit a model of a few weighted rules that predicts a column."""
    from hedgerow.api.model import MODEL_SUFFIXES

    _check_outputs(list(tables), (out, MODEL_SUFFIXES), (report, [".html"]))
    with watching():
        model = library.fit(_source(tables), **stated(given))
    _hand_over(model, out, report)


@hedgerow.command()
@click.argument("saved", metavar="RULES_OR_MODEL.json")
@options.tables
@option("--keep", multiple=True, metavar="COLS", help="Columns to hand on, such as an id.")
@option("--out", metavar="FILE", help="Write a .csv or .parquet file, and print no rows.")
@options_for(keywords.TableKeywords)
def apply(
    saved: str, tables: tuple[str, ...], keep: tuple[str, ...], out: str | None, **given: Any
) -> None:
    """Score new rows with saved rules or a saved model, and print them as CSV."""
    from hedgerow.model.predictor import Predictor
    from hedgerow.storage.exports import TABLE_SUFFIXES, as_csv
    from hedgerow.storage.results_file import read_result

    _check_outputs([saved, *tables], (out, TABLE_SUFFIXES))
    found = read_result(saved)
    scorer = library.Model(found) if isinstance(found, Predictor) else library.Rules(found)
    notices: list[str] = []
    with watching():
        if out:
            notices = scorer.apply_to_file(_source(tables), out, keep=keep, **stated(given))
        else:
            pieces = as_csv(scorer.stream(_source(tables), keep, notices, **stated(given)))
            show(line for piece in pieces for line in piece.removesuffix("\n").split("\n"))
    notify(*notices)


@hedgerow.command()
@options.tables
@option("--out", metavar="FILE.json", help="Write the words, to edit or to use again.")
@option("--state", metavar="FILE", help="Write a state for `hedgerow update`.")
@option("--half-life", type=float, metavar="ROWS", help="With --state: how soon rows count half.")
@option("--force", is_flag=True, help="Replace a state, or locked or edited words.")
@options_for(keywords.LearningKeywords)
def learn(
    tables: tuple[str, ...], out: str | None, state: str | None, force: bool, **given: Any
) -> None:
    """Learn words for a table's columns."""
    _check_outputs(
        [*tables, _unless_words_file(given["words"], out)], (state, ()), (out, [".json"])
    )
    if state and Path(state).expanduser().exists() and not force:
        raise HedgerowError(
            f"{state} exists. Add rows to it with `hedgerow update`, or replace it with --force."
        )
    if given["half_life"] is not None and not state:
        raise HedgerowError("--half-life is for later updates, so it needs --state.")
    with watching():
        if state:
            tracker = library.Tracker(**stated(given))
            notices, words = tracker.update(_source(tables)).notices, tracker.words
        else:
            words = library.learn(_source(tables), **stated(given))
            notices = words.notices
    if out:
        words.save(out, force=force)
    if state:
        tracker.save(state, force=force)
    show(words.lines())
    notify(*notices)


@hedgerow.command()
@click.argument("state")
@options.tables
@option("--out", metavar="FILE.json", help="Write the words as they now stand.")
@option("--changes", "changes_file", metavar="FILE.json", help="Write what changed.")
@options.report
@option("--words", metavar="FILE", help="First rename, edit or lock words as in this file.")
@options.exit_code
@option("--force", is_flag=True, help="Add every row, even those that were added before.")
@options_for(keywords.TableKeywords)
def update(
    state: str,
    tables: tuple[str, ...],
    out: str | None,
    changes_file: str | None,
    report: str | None,
    exit_code: bool,
    **given: Any,
) -> None:
    """Add unseen rows to a state, and say what changed.

    TABLE may be the same folder, growing file or query as last time.
    """
    outputs = (out, [".json"]), (changes_file, [".json"]), (report, [".html"])
    _check_outputs([state, *tables, _unless_words_file(given["words"], out)], *outputs)
    # The state is saved last, so an update that fails at any step can simply be run again.
    with watching(), library.Tracker.editing(state) as tracker:
        changes = tracker.update(_source(tables), **stated(given))
        if out:
            tracker.words.save(out)
        if changes_file:
            changes.save(changes_file)
        if report:
            changes.report(report)
        try:
            show(changes.lines())
        except OSError as error:
            raise HedgerowError(
                f"Cannot print the changes: {error.strerror}. {state} is as it was, so run again."
            ) from None
    notify(*changes.notices)
    if exit_code and changes:
        sys.exit(options.CHANGED)


@hedgerow.command()
@click.argument("before")
@click.argument("after", required=False)
@option("--by", metavar="COL", help="Compare the groups of one table, by this column.")
@option("--groups", metavar="A[,B]", help="Two values of --by, or one to set against the rest.")
@option("--changes", "--out", "out", metavar="FILE.json", help="Write what changed.")
@options.report
@options.exit_code
@options_for(keywords.LearningKeywords)
def compare(
    before: str,
    after: str | None,
    groups: str | None,
    out: str | None,
    report: str | None,
    exit_code: bool,
    **given: Any,
) -> None:
    """Say how one table, or one group of its rows, differs from another."""
    _check_outputs([before, after, given["words"]], (out, [".json"]), (report, [".html"]))
    with watching():
        changes = library.compare(
            before, after, groups=groups.split(",") if groups else (), **stated(given)
        )
    _hand_over(changes, out, report)
    if exit_code and changes:
        sys.exit(options.CHANGED)


@hedgerow.command()
@click.argument("rule")
@options.tables
@option("--rows", type=int, default=10, metavar="N", help="Rows to list on each side (default 10).")
@options_for(keywords.ExplainingKeywords)
def explain(rule: str, tables: tuple[str, ...], **given: Any) -> None:
    """Score one rule, and list the rows for and against it.

    RULE is written like "age is high and children is zero => income is low".
    """
    with watching():
        explanation = library.explain(rule, _source(tables), **stated(given))
    _hand_over(explanation)


@hedgerow.command()
@options.tables
@option("--min-support", type=float, metavar="S", help="The least support (default 0.1).")
@option("--max-length", type=int, metavar="L", help="Most words in a set (default 4).")
@option("--closed", is_flag=True, help="Only sets that any further word makes rarer.")
@option("--maximal", is_flag=True, help="Only sets that no further word leaves frequent.")
@option("--out", metavar="FILE", help="Write the itemsets: .csv or .parquet.")
@options_for(keywords.ExplainingKeywords)
def itemsets(tables: tuple[str, ...], out: str | None, **given: Any) -> None:
    """List the frequent sets of words."""
    from hedgerow.storage.exports import TABLE_SUFFIXES

    _check_outputs([*tables, given["words"]], (out, TABLE_SUFFIXES))
    with watching():
        found = library.itemsets(_source(tables), **stated(given))
    _hand_over(found, out, most=SHOWN_BESIDE_A_FILE if out else None)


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


def _hand_over(
    result: Any, out: str | None = None, report: str | None = None, most: int | None = None
) -> None:
    """Write the files that were asked for, and then print the result and its notices."""
    if out:
        result.save(out)
    if report:
        result.report(report)
    show(result.lines(most))
    notify(*result.notices)


def _source(tables: tuple[str, ...]) -> str | list[str]:
    return tables[0] if len(tables) == 1 else list(tables)


def _unless_words_file(words: str | None, out: str | None) -> str | None:
    """A words file may be brought up to date in place, but a rules file or a state may not."""
    from hedgerow.storage.words_file import is_words_file

    if out and words and is_words_file(Path(words).expanduser()):
        return None
    return words


def _check_outputs(inputs: list[str | None], *outputs: tuple[str | None, Collection[str]]) -> None:
    """Refuse a bad name before the work, and not after it."""
    taken = [name for name in inputs if name]
    for name, suffixes in outputs:
        if name:
            taken.append(str(destination(name, taken, suffixes)))
