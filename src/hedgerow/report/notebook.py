"""Results as a notebook shows them: short, and with no script."""

from hedgerow.model.changes import ChangeSet
from hedgerow.model.explanation import Account
from hedgerow.model.rules import RuleSet
from hedgerow.model.words import Vocabulary
from hedgerow.report.content import cards
from hedgerow.report.page import changed_cards
from hedgerow.report.rendering import render

MOST_CARDS, MOST_RULES, MOST_ROWS = 12, 20, 5


def words_html(words: Vocabulary) -> str:
    shown = cards(words, list(words.columns)[:MOST_CARDS])
    return render("notebook/words.html", words=words, cards=shown)


def rules_html(rules: RuleSet) -> str:
    return render("notebook/rules.html", rules=rules, shown=rules.take(slice(MOST_RULES)).records())


def changes_html(changes: ChangeSet) -> str:
    if not changes.before.columns:
        return words_html(changes.after)
    changed = changed_cards(changes, MOST_CARDS)
    return render("notebook/changes.html", changes=changes, changed=changed, most=MOST_ROWS)


def account_html(account: Account) -> str:
    rule = account.rule.records()[0]
    assert account.rule.words is not None
    shown = cards(account.rule.words, [part["column"] for part in (*rule["if"], rule["then"])])
    return render("notebook/account.html", account=account, rule=rule, cards=shown, most=MOST_ROWS)
