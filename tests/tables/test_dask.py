"""Dask frames whose partitions depend on each other, or live on a cluster."""

import dask.dataframe as dd
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from tabletop import same_rules

import hedgerow
from hedgerow.errors import HedgerowError
from hedgerow.tables import open_source

COASTS = pd.DataFrame({"sex": ["female", "male"], "coast": ["east", "west"]})
EVERY_RULE = {"all_rules": True, "min_confidence": 0.3}
STEPS = {
    "persist": lambda table: table.persist(),
    "merge": lambda table: table.merge(dd.from_pandas(COASTS, npartitions=2), on="sex"),
    "sort_values": lambda table: table.sort_values("mass"),
    "set_index": lambda table: table.set_index("mass"),
}


@pytest.fixture(scope="module")
def cluster():
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    quiet = {"scheduler_kwargs": {"dashboard": False}, "silence_logs": 50}
    with LocalCluster(
        n_workers=1, threads_per_worker=2, processes=True, **loopback, **quiet
    ) as started:
        yield started


@pytest.fixture
def table(birds):
    return dd.from_pandas(birds.to_pandas(), npartitions=4)


@pytest.mark.parametrize("step", STEPS)
def test_with_a_client(step, table, cluster):
    with Client(cluster) as client:
        frame = STEPS[step](table)
        expected = hedgerow.mine(frame.compute(), **EVERY_RULE)
        assert "mass" in expected.words.columns
        for workers in (None, client):
            rules = hedgerow.mine(frame, words=expected.words, cluster=workers, **EVERY_RULE)
            same_rules(rules, expected)


@pytest.mark.parametrize("step", STEPS)
def test_without_a_client(step, table, read):
    frame = STEPS[step](table)
    ours, theirs = read(frame)[0], read(frame.compute())[0]
    assert ours.sort(ours.columns).equals(theirs.sort(ours.columns))


def test_shared_work_runs_once(table, read):
    calls = []

    def counted(partition):
        calls.append(len(partition))
        return partition

    assert read(table.map_partitions(counted, meta=table).shuffle("sex"))[0].height == 120
    assert calls == [30] * 4


def test_independent_partitions_are_not_copied(table, scratch, monkeypatch):
    monkeypatch.setattr("hedgerow.tables.spool.HELD_BYTES", 0)
    with open_source(table[table.mass > 0]) as source:
        assert source.read().height == 120
        assert not list(scratch.iterdir())


def test_a_step_that_fails(table, read):
    failing = table.map_partitions(lambda partition: partition["nothing"], meta=table)
    for frame in (failing, failing.shuffle("sex")):
        with pytest.raises(HedgerowError, match=r"Cannot compute .*Dask DataFrame: 'nothing'"):
            read(frame)
