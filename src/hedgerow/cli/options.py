"""Options that several commands share. Each has the name of its Python keyword."""

from collections.abc import Callable
from typing import Any

import click
from click import option

Decorator = Callable[[Any], Any]


def group(*decorators: Decorator) -> Decorator:
    def apply(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


tables = click.argument("tables", nargs=-1, required=True, metavar="TABLE...")
words = option("--words", metavar="FILE", help="Use these words; other columns are learned.")
tnorm = option(
    "--tnorm", default="product", metavar="T", help="product (default), minimum or lukasiewicz."
)
max_length = option(
    "--max-length", type=int, metavar="L", help="Most words in a rule: 3, or 4 with --all."
)
report = option("--report", metavar="FILE.html", help="Write a report to hand on.")

learning = group(
    option("--target", metavar="COL", help='The column, or "COL is WORD", that rules conclude.'),
    words,
    option(
        "--method",
        metavar="M",
        help="How to learn words: tuned (default), hedge, hedge-single, inc-chc, chc, fcm-chc, "
        "lateral, hong, gap-clusters, uniform, quantile or fcm.",
    ),
    option("--terms", type=int, metavar="K", help="Most words a column (default 4)."),
    option("--include", multiple=True, metavar="COLS", help="Use only these columns."),
    option("--exclude", multiple=True, metavar="COLS", help="Leave these columns out."),
    option("--weight", metavar="COL", help="The column of survey weights."),
    option("--seed", type=int, metavar="N", help="The random seed (default 0)."),
)

papers = group(
    option("--levels", type=int, metavar="N", help="hedge: the finest level (default 2)."),
    option("--domain", metavar="D", help="hedge: robust (default), or range as published."),
    option(
        "--frequent", type=float, metavar="S", help="The fitness's minimum support (default 0.1)."
    ),
    option(
        "--population", type=int, metavar="N", help="The published searches' size (default 50)."
    ),
    option("--generations", type=int, metavar="N", help="The search's length."),
    option(
        "--overlap", metavar="O", help="The fitness's overlap: reach (default) or intersection."
    ),
)

reading = group(
    option(
        "--missing", multiple=True, metavar="CODE", help="A code for a missing cell, such as -200."
    ),
    option(
        "--not-missing", multiple=True, metavar="MARK", help="A mark, such as NA, that is a value."
    ),
    option("--numbers", multiple=True, metavar="COL", help="Read a column as numbers."),
    option("--categories", multiple=True, metavar="COL", help="Read a column as categories."),
    option("--keep-case", is_flag=True, default=None, help="Keep Red and red apart."),
    option("--baskets", metavar="T,I,Q", help="Baskets in long form: TRANSACTION,ITEM[,QUANTITY]."),
    option("--encoding", metavar="NAME", help="The text encoding, such as cp1252."),
    option("--separator", metavar="S", help="A character, or comma, semicolon, tab, bar, blanks."),
    option("--decimal", metavar="MARK", help="The decimal mark: point or comma."),
    option("--header", type=int, metavar="LINE", help="The line of the column names; 0 for none."),
    option("--first-row", type=int, metavar="LINE", help="The line on which the data starts."),
    option("--footer", type=int, metavar="N", help="How many last lines are not data."),
    option("--sheet", metavar="NAME", help="A workbook's sheet, by name or number."),
    option("--query", metavar="SQL", help="The query to run when TABLE is a database URL."),
)

resources = group(
    option("--threads", type=int, metavar="N", help="Threads to use (default: all cores)."),
    option("--memory", metavar="SIZE", help="Memory limit, such as 1GB (default: half of all)."),
    option("--cluster", metavar="ADDRESS", help="Run on the Dask scheduler at this address."),
)
