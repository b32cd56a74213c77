"""A report: one HTML file that needs no network."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hedgerow import __version__
from hedgerow.model.changes import ChangeSet
from hedgerow.model.explanation import Account
from hedgerow.model.phrases import listed
from hedgerow.model.predictor import Predictor
from hedgerow.model.rules import RuleSet
from hedgerow.plots.charts import before_and_after, changed_columns
from hedgerow.report import content
from hedgerow.report.rendering import render
from hedgerow.storage.files import replacing

FINDINGS = 10
EXAMPLE_ROWS = 5
MOST_RULES = 100_000
MOST_CARDS = 200


def write_rules_page(
    rules: RuleSet, path: Path, title: str, examples: Sequence[Account] = ()
) -> None:
    """Write the findings, every rule, the words and the settings."""
    held = rules.take(slice(MOST_RULES))
    drawn = content.columns_to_draw(held, MOST_CARDS)
    _write(
        path,
        "rules.html",
        title=title,
        rules=rules,
        held=len(held),
        findings=content.findings_of(rules, FINDINGS),
        leads=content.findings_of(rules.worded_leads(), FINDINGS),
        examples=examples,
        example_rows=EXAMPLE_ROWS,
        cards=content.cards(rules.words, drawn) if rules.words else [],
        settings=list(content.settings(rules)),
        packed=content.packed(held, drawn),
    )


def write_changes_page(changes: ChangeSet, path: Path, title: str) -> None:
    """Write the three kinds of change, and the words as they now stand."""
    _write(
        path,
        "changes.html",
        title=title,
        changes=changes,
        most=FINDINGS,
        changed=changed_cards(changes, MOST_CARDS),
        cards=content.cards(changes.after, list(changes.after.columns)[:MOST_CARDS]),
    )


def write_model_page(model: Predictor, path: Path, title: str) -> None:
    """Write the rules with their weights, the score and the words."""
    cards = content.cards(model.words, list(model.words.columns)[:MOST_CARDS])
    _write(path, "model.html", title=title, model=model, cards=cards)


def changed_cards(changes: ChangeSet, most: int) -> dict[str, content.Card]:
    names = changed_columns(changes)[:most]
    return {name: content.Card.of(name, before_and_after(changes, name)) for name in names}


def default_title(opening: str, inputs: Sequence[Path]) -> str:
    """Name the files without their folders, which are no business of the reader's."""
    return f"{opening} {listed((path.name for path in inputs), 3) or 'the table'}"


def _write(path: Path, template: str, **shown: Any) -> None:
    page = render(template, version=__version__, **shown)
    with replacing(path) as file:
        file.write(page.encode(errors="replace"))
