import tempfile

import numpy as np
import polars as pl
import pytest
from tabletop import fixed, same_rules

import hedgerow
from hedgerow import HedgerowError, progress
from hedgerow.run import resources

TIGHT = {"memory": "8MB"}


@pytest.fixture(scope="module", params=["csv", "parquet"])
def path(request, weather, tmp_path_factory):
    file = tmp_path_factory.mktemp("stream") / f"weather.{request.param}"
    getattr(
        weather.sort("temp").with_columns(w=pl.col("dewp").fill_null(1).abs()),
        f"write_{request.param}",
    )(file)
    return file


@pytest.mark.parametrize(
    "options",
    [{}, {"all_rules": True, "tnorm": "minimum"}, {"target": "precip", "weight": "w"}],
    ids=str,
)
def test_streaming_gives_the_rules_of_memory(path, options):
    whole = hedgerow.mine(path, **options)
    streamed = hedgerow.mine(path, words=whole.words, **options, **TIGHT)
    assert "passes over" in streamed.notices[-1] and "passes" not in str(whole.notices)
    same_rules(streamed, whole)
    if "all_rules" not in options:
        assert streamed.measure("p_value") == pytest.approx(whole.measure("p_value"), rel=0.01)


def test_streamed_rows_keep_their_index(path):
    rule, words = "humid is high => precip is above zero", hedgerow.learn(path)
    whole, streamed = (
        hedgerow.explain(rule, path, words=words, rows=500, **o) for o in ({}, TIGHT)
    )
    assert (
        streamed.rows_for.equals(whole.rows_for) and streamed.count_against == whole.count_against
    )


def test_streamed_learning_sees_every_row(path):
    whole, streamed = hedgerow.learn(path), hedgerow.learn(path, **TIGHT)
    assert list(streamed.columns) == list(whole.columns)
    np.testing.assert_array_equal(streamed.summaries["temp"].counts, whole.summaries["temp"].counts)
    assert streamed.columns == hedgerow.learn(path, threads=1, **TIGHT).columns


def test_a_streamed_batch_is_the_same_batch(path):
    tracker = hedgerow.Tracker()
    tracker.update(path)
    with pytest.raises(HedgerowError, match="added before"):
        tracker.update(path, **TIGHT)


@pytest.mark.parametrize("memory", [None, "0.1MB"])
def test_uneven_batches_and_a_rule_that_comes_late(tmp_path, memory):
    values = np.random.default_rng(0).uniform(0, 5, (2, 1000))
    values[:, 850:] += 6
    table = pl.DataFrame({"x": values[0], "y": values[1]})
    edges = [0, 1, 30, 30, 400, 410, 850, 990, 1000]
    files = [tmp_path / f"{at}.parquet" for at in range(8)]
    for file, start, stop in zip(files, edges, edges[1:], strict=False):
        table[start:stop].write_parquet(file)
    options = {
        "words": fixed("x", "y"),
        "all_rules": True,
        "min_support": 0.05,
        "min_confidence": 0,
    }
    batched = hedgerow.mine(files, memory=memory, **options)
    same_rules(batched, hedgerow.mine(table, **options))
    assert "x is high => y is high" in batched.sentences()


def test_a_file_that_changes_between_passes(weather, tmp_path):
    weather.write_csv(file := tmp_path / "w.csv")

    def meddle(steps, label, _):
        if label.startswith("Counting"):
            weather[:-1].write_csv(file)
        return steps

    token = progress.watcher.set(meddle)
    with pytest.raises(HedgerowError, match="changed"):
        hedgerow.mine(file, **TIGHT)
    progress.watcher.reset(token)


def test_a_corrupt_shard_leaves_nothing_behind(weather, tmp_path, monkeypatch):
    import gzip

    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(weather.write_csv().encode(), 1))
    weather.write_parquet(file := tmp_path / "b.parquet", row_group_size=2000)
    content = file.read_bytes()
    file.write_bytes(
        content[: len(content) // 2] + bytes(20_000) + content[len(content) // 2 + 20_000 :]
    )
    with pytest.raises(HedgerowError, match=r"b\.parquet"):
        hedgerow.mine([tmp_path / "a.csv.gz", file], **TIGHT)
    assert not list(scratch.iterdir())


@pytest.mark.parametrize(
    ("own", "limited"),
    [
        ("0::/", "memory.max"),
        ("0::/slurm/job_7/step_0", "slurm/job_7/memory.max"),
        ("5:cpu:/\n4:memory:/slurm/job_7", "memory/slurm/job_7/memory.limit_in_bytes"),
    ],
)
def test_the_default_limit_is_that_of_the_process_s_own_group(own, limited, tmp_path, monkeypatch):
    files = {
        "own": own,
        "slurm/memory.max": "max",
        "other/memory.max": "1000",
        limited: "2000000000",
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content + "\n")
    monkeypatch.setattr(resources, "_OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(resources, "_GROUPS", tmp_path)
    assert resources.default_memory.__wrapped__() == 10**9
