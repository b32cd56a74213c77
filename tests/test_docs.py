"""Every example in the manual runs, and prints what the page says that it prints."""

import os
import re
import shlex
import tomllib
from pathlib import Path

import pytest
import reference
from tabletop import AB, run_process

import hedgerow
from hedgerow import keywords
from hedgerow.samples import CREDITS, sample_bytes

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def run_console(block):
    for typed, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
        program, *arguments = shlex.split(typed)
        done = run_process(*arguments, env=os.environ | {"PYTHONUTF8": "1"}, encoding="utf-8")
        assert (program, done.returncode) == ("hedgerow", 0), done.stderr
        printed = (done.stdout + done.stderr).splitlines()
        assert [line for line in shown.splitlines() if line not in [*printed, "...", ""]] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in CREDITS:
        Path(f"{name}.csv").write_bytes(sample_bytes(name))
    namespace = {}
    for kind, block in re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S):
        if kind == "python":
            exec(block, namespace)
        elif kind == "console":
            run_console(block)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_the_reference_says_what_the_code_does():
    page = reference.PAGE.read_text("utf-8")
    assert page == reference.refreshed(page), "It is stale. Run `python tests/reference.py`."


def test_the_reference_names_every_extra():
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"][
        "optional-dependencies"
    ]
    section = reference.PAGE.read_text("utf-8").partition("## Extras")[2]
    assert set(re.findall(r"^\| `(\w+)`", section, re.MULTILINE)) == set(extras)


@pytest.mark.parametrize(
    ("call", "group"),
    [(hedgerow.mine, keywords.MiningKeywords), (hedgerow.fit, keywords.FittingKeywords)],
)
def test_the_limits_in_the_help_are_the_real_ones(call, group):
    stated = {
        own.name: int(found[1])
        for own in keywords.keywords_of(group)
        if (found := re.search(r"from \d+ to (\d+)", own.description))
    }
    assert stated
    for name, most in stated.items():
        assert len(call(AB, target="y", **{name: most}))
        with pytest.raises(hedgerow.HedgerowError, match=f"`{name}`"):
            call(AB, target="y", **{name: most + 1})
