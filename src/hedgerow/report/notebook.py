"""Results as a notebook shows them: short, and with no script."""

from hedgerow.model.changes import ChangeSet
from hedgerow.model.explanation import Account
from hedgerow.model.predictor import Predictor
from hedgerow.model.rules import RuleSet
from hedgerow.model.words import Vocabulary
from hedgerow.report.content import cards, findings_of
from hedgerow.report.page import changed_cards
from hedgerow.report.rendering import render

MOST_CARDS, MOST_RULES, MOST_ROWS = 12, 20, 5
"""A cell's output should not fill more than a screen or two."""


def words_html(words: Vocabulary) -> str:
    shown = cards(words, list(words.columns)[:MOST_CARDS])
    return render("notebook/words.html", words=words, cards=shown)


def rules_html(rules: RuleSet) -> str:
    shown, leads = (findings_of(own, MOST_RULES) for own in (rules, rules.worded_leads()))
    return render("notebook/rules.html", rules=rules, shown=shown, leads=leads)


def model_html(model: Predictor) -> str:
    return render("notebook/model.html", model=model)


def changes_html(changes: ChangeSet) -> str:
    if changes.is_first:
        return words_html(changes.after)
    pictures = changed_cards(changes, MOST_CARDS)
    return render("notebook/changes.html", changes=changes, most=MOST_ROWS, **pictures)


def account_html(account: Account) -> str:
    [rule] = findings_of(account.rule, 1)
    assert account.rule.words is not None
    parts = account.rule.parts_of(0)
    shown = cards(account.rule.words, [part.column for part in parts], parts)
    return render("notebook/account.html", account=account, rule=rule, cards=shown, most=MOST_ROWS)
