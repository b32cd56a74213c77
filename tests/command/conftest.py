import sys
from typing import NamedTuple

import pytest
from tabletop import AB

from hedgerow.cli import main


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run the command in this process, in a folder that holds ab.csv."""
    monkeypatch.chdir(tmp_path)
    AB.write_csv("ab.csv")

    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["hedgerow", *map(str, arguments)])
        try:
            main()
        except SystemExit as stop:
            return Outcome(stop.code, *capsys.readouterr())
        return Outcome(0, *capsys.readouterr())

    return call
