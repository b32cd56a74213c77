"""Write the parts of docs/reference.md that the code holds: python tests/reference.py

Each part lies between `<!-- NAME -->` and `<!-- end -->`. The rest of the page is written by hand.
"""

import inspect
from collections.abc import Iterable, Iterator
from pathlib import Path

import click

import hedgerow
from hedgerow import cli, keywords
from hedgerow.api.filters import Measure
from hedgerow.api.result import Result
from hedgerow.cli.flags import flag_of, with_flags
from hedgerow.cli.options import CHANGED

PAGE = Path(__file__).parent.parent / "docs" / "reference.md"
GROUPS = {
    "Search": keywords.SearchKeywords,
    "Words": keywords.WordKeywords,
    "Columns": keywords.ScopeKeywords,
    "Rows": keywords.WeightKeywords,
    "Reading": keywords.ReadingKeywords,
    "Resources": keywords.ResourceKeywords,
    "Papers": keywords.PaperKeywords,
}
PUBLIC = [getattr(hedgerow, name) for name in hedgerow.__all__]


def table(headings: list[str], rows: Iterable[Iterable[object]]) -> str:
    lines = [" | ".join(str(cell).replace("|", r"\|") for cell in row) for row in [headings, *rows]]
    head, *body = (f"| {line} |" for line in lines)
    return "\n".join([head, "|---" * len(headings) + "|", *body])


def summary(text: str | None) -> str:
    """Return the first paragraph."""
    return " ".join(inspect.cleandoc(text or "").partition("\n\n")[0].split())


def grouped(names: Iterable[str]) -> tuple[list[str], set[str]]:
    """Return the groups that some names hold in full, and those groups' names."""
    given = set(names)
    titles = [title for title, group in GROUPS.items() if given >= group.__annotations__.keys()]
    return titles, {name for title in titles for name in GROUPS[title].__annotations__}


def links(titles: list[str]) -> str:
    return ", ".join(f"[{title}](#{title.lower()})" for title in titles)


def typed(flags: str, metavar: str | None) -> str:
    return f"`{flags} {metavar}`" if metavar else f"`{flags}`"


def leaves(group: click.Group, path: str) -> Iterator[tuple[str, click.Command]]:
    for name, command in group.commands.items():
        if isinstance(command, click.Group):
            yield from leaves(command, f"{path} {name}")
        else:
            yield f"{path} {name}", command


def commands() -> Iterator[str]:
    for path, command in leaves(cli.hedgerow, "hedgerow"):
        _, *arguments = command.collect_usage_pieces(click.Context(command))
        options = [own for own in command.params if isinstance(own, click.Option)]
        titles, shared = grouped(own.name for own in options)
        yield f"### `{' '.join([path, *arguments])}`"
        yield summary(command.help) + (f" Shared options: {links(titles)}." if titles else "")
        rows = [
            (typed(", ".join(own.opts), own.metavar), own.help)
            for own in options
            if own.name not in shared
        ]
        if rows:
            yield table(["Option", "Meaning"], rows)


def statuses() -> Iterator[str]:
    meanings = {
        0: "Success",
        cli.MISTAKE: "A mistake, which gets one message",
        CHANGED: "With `--exit-code`: something changed",
        cli.INTERRUPTED: "Ctrl-C",
    }
    yield table(["Exit status", "Meaning"], meanings.items())


def options() -> Iterator[str]:
    for title, group in GROUPS.items():
        rows = (
            (typed(flag_of(own.name), own.help.metavar), with_flags(own.description))
            for own in keywords.keywords_of(group)
        )
        yield f"### {title}"
        yield table(["Option", "Meaning"], rows)


def spelt(name: str, call: object) -> str:
    """Return a call's signature without types, and with `**options` for the shared ones."""
    given = inspect.signature(call).parameters
    titles, shared = grouped(given)
    own = [
        parameter.replace(annotation=parameter.empty)
        for parameter in given.values()
        if parameter.name not in {"self", *shared}
    ]
    if titles:
        own.append(inspect.Parameter("options", inspect.Parameter.VAR_KEYWORD))
    return f"`{name}{inspect.Signature(own)}`".replace("'", '"')


def calls() -> Iterator[str]:
    rows = []
    for call in filter(inspect.isfunction, PUBLIC):
        returned = inspect.signature(call).return_annotation.__name__
        rows.append((spelt(call.__name__, call), f"`{returned}`", summary(call.__doc__)))
    yield table(["Call", "Returns", "Meaning"], rows)


def members(owner: type, skipped: Iterable[str] = ()) -> Iterator[tuple[str, str]]:
    for name in sorted(set(dir(owner)) - set(skipped)):
        member = getattr(owner, name)
        if name.startswith("_"):
            continue
        if isinstance(member, property):
            yield f"`{name}`", summary(inspect.getdoc(member))
        elif inspect.ismethod(member):
            yield spelt(f"{owner.__name__}.{name}", member), summary(inspect.getdoc(member))
        elif inspect.isfunction(member):
            yield spelt(name, member), summary(inspect.getdoc(member))


def results() -> Iterator[str]:
    yield "Every result but a `Tracker` has these members."
    yield table(["Member", "Meaning"], members(Result))
    for owner in filter(inspect.isclass, PUBLIC):
        if issubclass(owner, Result):
            rows = list(members(owner, dir(Result)))
        elif owner is hedgerow.Tracker:
            start = spelt("Tracker", owner.__init__), summary(owner.__init__.__doc__)
            rows = [start, *members(owner)]
        else:
            continue
        yield f"### `{owner.__name__}`"
        yield summary(owner.__doc__)
        yield table(["Member", "Meaning"], rows)


def measures() -> Iterator[str]:
    yield ", ".join(f"`{name}`" for name in Measure.__args__) + "."


def refreshed(page: str) -> str:
    for part in (commands, statuses, options, calls, results, measures):
        start = f"<!-- {part.__name__} -->\n"
        before, rest = page.split(start)
        after = rest[rest.index("<!-- end -->") :]
        page = before + start + "".join(f"\n{block}\n" for block in part()) + f"\n{after}"
    return page


if __name__ == "__main__":
    PAGE.write_text(refreshed(PAGE.read_text("utf-8")), "utf-8")
