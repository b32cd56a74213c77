"""Shards give the rows and the notices of a whole read, wherever they are read."""

import errno
import gzip
import os
import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from hedgerow.errors import HedgerowError
from hedgerow.tables import Shard, open_source, spool


@pytest.fixture
def untidy(birds):
    """Line breaks in cells, and stray words among the numbers."""
    mass = pl.when(pl.int_range(birds.height) % 29 == 20).then(pl.lit("oops"))
    return birds.with_columns(
        pl.col("species").str.replace(", ", '\n"'), mass=mass.otherwise(pl.format("{}.5", "mass"))
    )


@pytest.fixture(params=["csv", "gzip", "parquet", "arrow", "json", "spilt json", "frame", "dask"])
def table(request, untidy, save, tmp_path, monkeypatch):
    if request.param == "spilt json":
        monkeypatch.setattr(spool, "HELD_BYTES", 0)
    if request.param == "dask":
        return pytest.importorskip("dask.dataframe").from_pandas(untidy.to_pandas(), npartitions=5)
    untidy.write_parquet(tmp_path / "t.parquet", row_group_size=50)
    return {
        "csv": save(untidy.write_csv(), "t.csv"),
        "gzip": save(gzip.compress(untidy.write_csv().encode()), "t.gz"),
        "json": save(untidy.write_ndjson(), "t.jsonl"),
        "spilt json": tmp_path / "t.jsonl",
        "arrow": save(untidy.write_ipc(None).getvalue(), "t.arrow"),
        "parquet": tmp_path / "t.parquet",
        "frame": untidy,
    }[request.param]


def test_shards_add_up_to_the_whole(table, read):
    whole, notices = read(table)
    with open_source(table) as source, ThreadPoolExecutor(2) as pool:
        shards = pickle.loads(pickle.dumps(source.shards(1000)))
        frames, strays = zip(*pool.map(Shard.read, shards), strict=True)
        source.note_strays(pickle.loads(pickle.dumps(list(strays))))
        assert_frame_equal(shards[1].read()[0], frames[1])
    assert len(shards) >= 5
    assert_frame_equal(pl.concat(frames, how="vertical_relaxed"), whole)
    assert whole.height == 120
    assert "\n".join(source.notices) == notices
    assert "4 stray cells" in notices


def test_a_table_long_enough_to_convert_in_threads(untidy, read):
    frame, notices = read(pl.concat([untidy] * 2000))
    assert_frame_equal(frame, pl.concat([read(untidy)[0]] * 2000))
    assert "8,000 stray cells" in notices


def test_sizes_are_about_right(weather, save):
    with open_source(save(weather.select(pl.col(pl.Float64)).write_csv())) as source:
        assert source.size == pytest.approx(source.read().estimated_size(), rel=0.2)
        for shard in source.shards(20_000)[:-1]:
            assert shard.read()[0].estimated_size() == pytest.approx(20_000, rel=0.3)


@pytest.mark.parametrize("write", [pl.DataFrame.write_csv, pl.DataFrame.write_parquet])
def test_a_changed_or_removed_file(write, birds, tmp_path):
    path = tmp_path / "birds"
    write(birds, path)
    with open_source(path) as source:
        shard = source.shards(1000)[0]
        write(birds[:100], path)
        with pytest.raises(HedgerowError, match="birds changed"):
            shard.read()
        path.unlink()
        with pytest.raises(HedgerowError, match=r"Cannot read .*birds"):
            shard.read()


def test_a_corrupt_shard(weather, tmp_path):
    path = tmp_path / "weather.parquet"
    weather.select(pl.col(pl.Float64)).write_parquet(path, row_group_size=500)
    content = bytearray(path.read_bytes())
    content[8000:12000] = bytes(4000)
    path.write_bytes(content)
    with open_source(path) as source, pytest.raises(HedgerowError, match=r"parquet is damaged"):
        [shard.read() for shard in source.shards(10_000)]


def test_temporary_files_go_on_closing(birds, save, scratch):
    with open_source(save(gzip.compress(birds.write_csv().encode()))):
        assert list(scratch.iterdir())
    assert not list(scratch.iterdir())


def test_a_full_disk(birds, save, scratch, monkeypatch):
    path = save(gzip.compress(birds.write_csv().encode()), "birds.gz")
    real_open = Path.open

    def open_on_full_disk(self, mode="r", **keywords):
        if "w" in mode:
            self.touch()
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return real_open(self, mode, **keywords)

    monkeypatch.setattr(Path, "open", open_on_full_disk)
    with pytest.raises(HedgerowError, match=r"birds\.gz: No space.*TMPDIR"):
        open_source(path)
    assert not list(scratch.iterdir())
