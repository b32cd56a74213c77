import os
import signal
import socket

import dask.dataframe as dd
import pytest
from distributed import Client, LocalCluster
from tabletop import same_rules

import hedgerow
from hedgerow import HedgerowError, progress
from hedgerow.run import workers


@pytest.fixture(scope="module")
def client():
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    quiet = {"scheduler_kwargs": {"dashboard": False}, "silence_logs": 50}
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, processes=True, **loopback, **quiet
        ) as cluster,
        Client(cluster, set_as_default=False) as connected,
    ):
        yield connected


@pytest.fixture(scope="module")
def path(weather, tmp_path_factory):
    weather.write_parquet(
        file := tmp_path_factory.mktemp("cluster") / "w.parquet", row_group_size=3000
    )
    return file


@pytest.fixture(scope="module")
def expected(path):
    return hedgerow.mine(path)


def test_a_cluster_gives_the_rules_of_memory(client, path, expected, monkeypatch):
    monkeypatch.chdir(path.parent)
    address = client.scheduler.address
    same_rules(
        hedgerow.mine(path.name, words=expected.words, cluster=address, memory="20MB"), expected
    )


def test_a_dask_frame_with_and_without_a_cluster(client, path, expected):
    frame = dd.read_parquet(path, split_row_groups=3)
    for cluster in (None, client):
        same_rules(hedgerow.mine(frame, words=expected.words, cluster=cluster), expected)


def test_updates_and_explanations_on_a_cluster(client, path, expected):
    tracker = hedgerow.Tracker(cluster=client)
    tracker.update(path)
    assert tracker.rows == expected.rows
    same_rules(expected.explain(0, path, cluster=client).rule, expected[0])


def test_a_mistake_on_a_worker_is_the_same_message(client, path):
    with pytest.raises(HedgerowError, match="weights in 'wind_gust'"):
        hedgerow.mine(path, weight="wind_gust", cluster=client)


def test_a_killed_worker_changes_nothing(client, path, expected):
    victims = list(client.run(os.getpid).values())[:1]

    def kill_one(steps, label, _):
        for step in steps:
            if label == "Counting sets of 2 words" and victims:
                os.kill(victims.pop(), getattr(signal, "SIGKILL", signal.SIGTERM))
            yield step

    token = progress.watcher.set(kill_one)
    rules = hedgerow.mine(path, words=expected.words, cluster=client, memory="20MB")
    progress.watcher.reset(token)
    assert not victims
    same_rules(rules, expected)


def test_an_unreachable_scheduler(path, monkeypatch):
    monkeypatch.setattr(workers, "CONNECT_SECONDS", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(HedgerowError, match="Cannot reach a Dask scheduler"):
            hedgerow.mine(path, cluster=address)
