"""The benchmarks need nothing but the project. No test looks at their times."""

import subprocess
import sys
from pathlib import Path


def run(*arguments):
    line = [sys.executable, "-m", "benchmarks", "--quick", *arguments]
    return subprocess.run(line, cwd=Path(__file__).parent.parent, capture_output=True, text=True)


def test_the_plain_miner_agrees_on_a_sample_and_a_drawn_table():
    done = run("mining")
    assert done.returncode == 0, done.stderr
    assert "census " in done.stdout and "loans (drawn)" in done.stdout


def test_the_sweep_runs_only_the_features_that_are_named():
    done = run("sweep", "--only", "to_sql")
    rows = [line.split()[:3] for line in done.stdout.splitlines() if line.startswith("python")]
    assert rows == [["python", "to_sql", "rules"], ["python", "to_sql", "model"]], done.stderr


def test_a_wrong_name_is_refused_before_any_work():
    done = run("mining", "minnig")
    assert (done.returncode, done.stdout) == (2, "") and "no benchmark 'minnig'" in done.stderr
