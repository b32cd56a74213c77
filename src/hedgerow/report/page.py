"""A report: one HTML file that needs no network."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from hedgerow import __version__
from hedgerow.model.changes import ChangeSet
from hedgerow.model.explanation import Account
from hedgerow.model.phrases import listed
from hedgerow.model.predictor import Predictor
from hedgerow.model.rules import RuleSet
from hedgerow.plots.charts import before_and_after
from hedgerow.report import content
from hedgerow.report.findings import noun_of
from hedgerow.report.rendering import render
from hedgerow.storage.files import replacing

FINDINGS, EXAMPLE_ROWS = 10, 5
"""Rules that are written out, and rows for and against each: what is read at one sitting."""
MOST_RULES, MOST_CARDS = 100_000, 200
"""More would make the file too large to send, and the page slow."""


def write_rules_page(
    rules: RuleSet, path: Path, title: str, examples: Sequence[Account] = ()
) -> None:
    """Write the findings, every rule, the words and the settings."""
    held = rules.take(slice(MOST_RULES))
    drawn = content.columns_to_draw(held, MOST_CARDS)
    cards = (
        content.cards(rules.words, drawn, content.conditions_in_use(held)) if rules.words else []
    )
    _write(
        path,
        "rules.html",
        title=title,
        rules=rules,
        held=len(held),
        noun=noun_of(rules),
        order=content.order_of(rules),
        findings=content.findings_of(rules, FINDINGS),
        leads=content.findings_of(rules.worded_leads(), FINDINGS),
        examples=examples,
        example_rows=EXAMPLE_ROWS,
        cards=cards,
        dates=content.dates_in_use(rules),
        settings=list(content.settings(rules)),
        packed=content.packed(held, drawn),
    )


def write_changes_page(changes: ChangeSet, path: Path, title: str) -> None:
    """Write what changed, and the words as they now stand."""
    _write(
        path,
        "changes.html",
        title=title,
        changes=changes,
        most=FINDINGS,
        **changed_cards(changes, MOST_CARDS),
        cards=content.cards(changes.after, list(changes.after.columns)[:MOST_CARDS]),
    )


def write_model_page(model: Predictor, path: Path, title: str) -> None:
    """Write the rules with their weights, the score and the words."""
    cards = content.cards(model.words, list(model.words.columns)[:MOST_CARDS], chain(*model.rules))
    _write(path, "model.html", title=title, model=model, cards=cards)


def changed_cards(changes: ChangeSet, most: int) -> dict[str, dict[str, content.Card]]:
    """Return pictures of the columns that `shifted`, and of those whose words `moved`."""

    def drawn(names: list[str], of_words: bool) -> dict[str, content.Card]:
        known = [name for name in dict.fromkeys(names) if name in changes.before.columns][:most]
        return {n: content.Card.of(n, before_and_after(changes, n, of_words)) for n in known}

    return {
        "shifted": drawn([shift.column for shift in changes.shifted], of_words=False),
        "moved": drawn([word.column for word in changes.words_moved], of_words=True),
    }


def default_title(opening: str, inputs: Sequence[Path]) -> str:
    """Name the files without their folders, which are no business of the reader's."""
    return f"{opening} {listed((path.name for path in inputs), 3) or 'the table'}"


def _write(path: Path, template: str, **shown: Any) -> None:
    page = render(template, version=__version__, **shown)
    with replacing(path) as file:
        file.write(page.encode(errors="replace"))
