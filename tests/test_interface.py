"""The public calls show their options to `help` and to a type checker, and name them in errors."""

import ast
import inspect
import re
import subprocess
import sys
from collections import Counter
from dataclasses import fields
from graphlib import TopologicalSorter
from pathlib import Path
from typing import get_args

import grimp
import pytest
from tabletop import AB, run_process

import hedgerow
from hedgerow import HedgerowError, keywords
from hedgerow.api.filters import Bounds, Measure
from hedgerow.arithmetic import TNORMS
from hedgerow.learning.methods import METHODS
from hedgerow.run.options import Options

SOURCES = sorted(Path(hedgerow.__file__).parent.rglob("*.py"))
USES = """
import hedgerow

rules = hedgerow.mine("t.csv", weight="w", method="hedge", missing=[-200], exclude=["a", "b"])
names: list[str] = rules.words["age"].names
sure: float = rules.filter(min_lift=2).sort("support").explain(0, "t.csv").confidence
hedgerow.learn("t.csv", words=rules.words).degrees("t.csv", threads=2)
hedgerow.Tracker(half_life=9, terms=3).update("t.csv", sheet=2).shifted[0].column
hedgerow.mine("t.csv", wieght="w")  # wrong
hedgerow.mien  # wrong
hedgerow.mine("t.csv", top="many")  # wrong
hedgerow.learn("t.csv", method="best")  # wrong
hedgerow.learn("t.csv", top=3)  # wrong
hedgerow.Tracker().update("t.csv", terms=3)  # wrong
rules.filter(min_lfit=2)  # wrong
rules.measure("lfit")  # wrong
rules.explain(0, "t.csv").confidance  # wrong
"""


def test_a_type_checker_tells_right_uses_from_wrong(tmp_path):
    (tmp_path / "uses.py").write_text(USES)
    checker = [sys.executable, "-m", "mypy", "--follow-imports=silent", tmp_path / "uses.py"]
    root = Path(__file__).parent.parent  # whose cache makes this quick
    printed = subprocess.run(checker, capture_output=True, text=True, cwd=root).stdout
    wrong = {at for at, line in enumerate(USES.splitlines(), 1) if line.endswith("# wrong")}
    assert set(map(int, re.findall(r"uses\.py:(\d+): error", printed))) == wrong, printed


def test_help_shows_every_option_of_a_run():
    stages = [getattr(Options(), own.name) for own in fields(Options) if own.name != "words"]
    expected = {own.name for stage in stages for own in fields(stage)} | {"words"}
    expected -= {"by_size", "keys", "target_term"}
    assert set(inspect.signature(hedgerow.mine).parameters) == expected | {"table"}
    assert all(f"\n{name}: " in hedgerow.mine.__doc__ for name in expected)


def test_the_typed_choices_are_the_real_ones():
    assert set(get_args(keywords.Method)) == set(METHODS) and get_args(keywords.TNorm) == TNORMS
    measures = hedgerow.mine(AB).rule_set.measure_names
    assert list(get_args(Measure)) == measures
    assert {name[4:] for name in Bounds.__annotations__} == {"length", *measures}
    assert all(hasattr(hedgerow.Explanation, name) for name in measures)


def test_every_public_name_has_a_docstring():
    for name in hedgerow.__all__:
        public = getattr(hedgerow, name)
        members = vars(public) if inspect.isclass(public) else {}
        named = [getattr(public, own) for own in members if not own.startswith("_")]
        assert all(inspect.getdoc(each) for each in [public, *named]), name


def test_an_error_names_an_option_as_its_caller_writes_it(tmp_path):
    with pytest.raises(HedgerowError, match=r"^`min_support` takes"):
        hedgerow.mine(AB, min_support=20)
    with pytest.raises(HedgerowError, match="Did you mean 'weight'"):
        hedgerow.mine(AB, wieght="w")
    AB.write_csv(tmp_path / "ab.csv")
    assert (
        ": --min-support takes"
        in run_process("mine", tmp_path / "ab.csv", "--min-support", 20).stderr
    )


def test_no_modules_import_each_other():
    graph = grimp.build_graph("hedgerow", exclude_type_checking_imports=True, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(imports)


def test_no_two_classes_share_a_name():
    trees = (ast.parse(path.read_text("utf-8")) for path in SOURCES)
    names = Counter(n.name for tree in trees for n in tree.body if isinstance(n, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []
