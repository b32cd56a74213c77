"""What only a real process shows."""

import json
import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from tabletop import AB, command, fixed, noise, run_process

import hedgerow

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")


def imported(*arguments):
    traced = [sys.executable, "-X", "importtime", *command(*arguments)[1:]]
    lines = subprocess.run(traced, capture_output=True, text=True, check=True).stderr.splitlines()
    return {line.split("|")[-1].strip() for line in lines}


def test_help_imports_nothing_heavy():
    assert not imported("mine", "--help") & {"numpy", "polars", "numba", "rich"}


def test_mining_imports_only_what_it_needs(tmp_path):
    AB.write_csv(tmp_path / "ab.csv")
    modules = imported("mine", tmp_path / "ab.csv")
    assert "numba" in modules
    assert not modules & {"sklearn", "matplotlib", "pandas", "pyarrow", "jinja2", "distributed"}


def test_hash_seeds_and_threads_change_nothing(tmp_path):
    AB.write_csv(tmp_path / "ab.csv")
    (tmp_path / "w.json").write_text(json.dumps(fixed(*"aby")))
    outputs = set()
    for number in ("1", "2", "3"):
        arguments = "mine", "ab.csv", "--words", "w.json", "--threads", number, "--out", "r.json"
        done = run_process(*arguments, cwd=tmp_path, env=os.environ | {"PYTHONHASHSEED": number})
        outputs.add((done.returncode, done.stdout, (tmp_path / "r.json").read_text()))
    assert [status for status, *_ in outputs] == [0]


def test_a_first_compile_is_announced_and_needs_no_cache(tmp_path):
    """With no cache locator that works, Numba is as it is in a read-only install with no home."""
    AB.write_csv(tmp_path / "ab.csv")
    nowhere = os.environ | {"NUMBA_CACHE_LOCATOR_CLASSES": "IPythonCacheLocator"}
    done = run_process("learn", "ab.csv", cwd=tmp_path, env=nowhere)
    assert done.returncode == 0 and done.stderr.count("Compiling") == 1


def test_a_new_process_updates_as_the_old_one_would(tmp_path):
    values = np.random.default_rng(0).random(60) + np.repeat([0, 2], [50, 10])
    tracker = hedgerow.Tracker()
    tracker.update({"x": values[:50]})
    tracker.save(tmp_path / "s")
    later = "x\n" + "\n".join(map(repr, values[50:].tolist()))
    assert run_process("update", tmp_path / "s", "-", input=later).returncode == 0
    tracker.update({"x": values[50:]})
    assert hedgerow.Tracker.load(tmp_path / "s").words.to_dict() == tracker.words.to_dict()


@pytest.fixture
def state(tmp_path):
    tracker = hedgerow.Tracker()
    tracker.update(noise(500, 3))
    tracker.save(tmp_path / "s")
    for seed in (1, 2, 3):
        noise(500, 3, seed).write_csv(tmp_path / f"{seed}.csv")
    return tmp_path / "s"


def test_updates_at_once_lose_none(state):
    updates = [
        subprocess.Popen(
            command("update", "s", f"{seed}.csv"), cwd=state.parent, stdout=subprocess.DEVNULL
        )
        for seed in (1, 2, 3)
    ]
    assert [update.wait() for update in updates] == [0, 0, 0]
    assert hedgerow.Tracker.load(state).rows == 2000


@posix_only
@pytest.mark.parametrize("how", ["SIGKILL", "SIGINT"])
@pytest.mark.parametrize(
    ("moment", "rows"),
    [("zipfile.ZipFile.writestr", 500), ("os.fsync", 500), ("pathlib.Path.replace", 1000)],
)
def test_a_kill_leaves_the_old_state_or_the_new(state, how, moment, rows):
    script = f"""
import os, pathlib, signal, time, zipfile
from hedgerow.cli import main
signal.signal(signal.SIGINT, signal.default_int_handler)
step = {moment}
def fatal(*given):
    step(*given)
    os.kill(os.getpid(), signal.{how})
    time.sleep(30)
{moment} = fatal
main()
"""
    arguments = [sys.executable, "-c", script, "update", "s", "1.csv"]
    done = subprocess.run(arguments, cwd=state.parent, capture_output=True, text=True)
    assert done.returncode == (130 if how == "SIGINT" else -signal.SIGKILL)
    assert "Traceback" not in done.stderr
    assert how == "SIGKILL" or not list(state.parent.glob("*.tmp"))
    with hedgerow.Tracker.editing(state) as tracker:
        assert tracker.rows == rows
        tracker.update(state.parent / "2.csv")


@posix_only
def test_a_closed_pipe_is_no_error(tmp_path, census):
    census.write_csv(tmp_path / "c.csv")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(
        command("mine", tmp_path / "c.csv", "--all", "--min-support", 0.01), **pipes
    ) as head:
        head.stdout.readline()
        head.stdout.close()
        assert b"rror" not in head.stderr.read()


@posix_only
@pytest.mark.parametrize("output", ["> /dev/full", ">&-"])
def test_an_update_that_cannot_print_can_be_run_again(state, output):
    if not Path("/dev/full").exists():
        pytest.skip("needs a device that is always full")
    typed = f"{shlex.join(command('update', 's', '1.csv'))} {output}"
    done = subprocess.run(typed, shell=True, cwd=state.parent, capture_output=True, text=True)
    assert done.returncode and "Traceback" not in done.stderr
    assert "1,000 in all" in run_process("update", "s", "1.csv", cwd=state.parent).stdout


@posix_only
@pytest.mark.parametrize(
    ("before", "message"),
    [("ulimit -v 1000000;", "ulimit -v"), ("NUMBA_DISABLE_JIT=1", "NUMBA_DISABLE_JIT")],
)
def test_a_process_that_cannot_work_says_why(state, before, message):
    typed = f"{before} {shlex.join(command('mine', '1.csv'))}"
    done = subprocess.run(typed, shell=True, cwd=state.parent, capture_output=True, text=True)
    assert done.returncode == 2 and message in done.stderr and done.stderr.count("\n") == 1


@posix_only
@pytest.mark.parametrize("parent_mines", [False, True])
def test_a_forked_worker_works_or_names_spawn(parent_mines):
    script = f"""
import multiprocessing, hedgerow
from hedgerow import mine
def rules(_):
    return len(mine(dict(a=[0, 9] * 50, b=["x", "y"] * 50), target="b"))
if {parent_mines}:
    rules(0)
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert pool.map(rules, [0]) == [2]
"""
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, timeout=90
    )
    assert done.returncode == 0 or (parent_mines and "spawn" in done.stderr.splitlines()[-1])


@posix_only
def test_whoever_may_write_a_state_may_take_its_lock(state):
    state.chmod(0o666)
    with hedgerow.Tracker.editing(state):
        modes = {path.name: path.stat().st_mode & 0o777 for path in state.parent.glob(".s.lock")}
    assert modes == {".s.lock": 0o666} and state.stat().st_mode & 0o777 == 0o666
