"""What is worth saying about the columns that have just come, or come into use."""

from collections.abc import Iterator

from hedgerow.learning.roles import MAX_CATEGORIES
from hedgerow.learning.survey import Survey
from hedgerow.learning.task import Settings
from hedgerow.model.phrases import counted, listed
from hedgerow.model.words import Partition, Vocabulary


def news(
    before: Vocabulary,
    columns: dict[str, Partition],
    left_out: dict[str, str],
    survey: Survey,
    settings: Settings,
) -> Iterator[str]:
    """Give notices of what differs from the words `before`."""
    fresh = {name: why for name, why in left_out.items() if before.left_out.get(name) != why}
    fresh.pop(settings.weight or "", None)
    for reason in dict.fromkeys(fresh.values()):
        remedy = " --numbers or --categories would keep it." * reason.startswith("an id")
        names = listed(name for name, why in fresh.items() if why == reason)
        yield f"Left out {names}: {reason}.{remedy}"

    new = {name: words for name, words in columns.items() if name not in before.columns}
    distinct = {name: survey.columns[name].distinct for name in new}
    about = {
        "Now in use: {}.": list(new) if before.summaries else [],
        f"Too few different values for {counted(settings.terms, 'word')}: {{}}.": [
            f"{name} ({len(words.terms)})"
            for name, words in new.items()
            if not words.crisp and distinct[name] < settings.terms
        ],
        f"Only the {MAX_CATEGORIES:,} commonest categories count: {{}}.": [
            name for name, words in new.items() if words.crisp and distinct[name] > len(words.terms)
        ],
        "No row is in any of the words given for {}.": [
            name for name, words in columns.items() if not any(term.share for term in words.terms)
        ],
    }
    yield from (notice.format(listed(names)) for notice, names in about.items() if names)

    for name, words in columns.items():
        if name not in new and words.crisp and (added := words.names[len(before[name].terms) :]):
            yield f"New categories of {name}: {listed(added)}."
