"""Any input is read or refused with a message, and well-formed input is read exactly."""

import csv
import io
from contextlib import suppress

import polars as pl
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hedgerow.errors import HedgerowError
from hedgerow.tables import ReadOptions, open_source

quick = settings(
    max_examples=200,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
words = ["1", "25", "9.471", "07", "a", "NA", "true", "Total", "1e999", "2024-01-31", "x^", "sep="]
fragments = st.sampled_from([*',,,;;\t| \n\n\n\r""\'#{}[]:%$().-*?\0\x1a\ufeffé', *words, "^a$"])
starts = st.sampled_from(
    [
        "",
        "",
        "a,b\n1,2\n",
        "a;b;c\n",
        '{"a":',
        "@relation r\n@attribute a real\n@attribute b {x}\n@data\n",
    ]
)
options = st.builds(
    ReadOptions,
    header=st.none() | st.integers(0, 2),
    footer=st.none() | st.integers(0, 2),
    decimal=st.sampled_from([None, ","]),
    missing=st.sampled_from([(), "25", "a"]),
)


def read_both_ways(table, options, shard_bytes):
    with open_source(table, options) as source:
        whole = source.read()
        frames = [shard.read()[0] for shard in source.shards(shard_bytes)]
        assert whole.columns == source.columns
        return whole, pl.concat(frames, how="vertical_relaxed")


@quick
@given(starts, st.lists(fragments, max_size=40), options)
def test_any_text(save, start, pieces, options):
    with suppress(HedgerowError):
        whole, joined = read_both_ways(save(start + "".join(pieces)), options, 40)
        assert whole.equals(joined)


@quick
@given(
    st.sampled_from([b"", b"a,b\n", b"\xff\xfe", b"PK\x03\x04", b"PAR1", b"\x1f\x8b"]), st.binary()
)
def test_any_bytes(save, start, rest):
    with suppress(HedgerowError):
        read_both_ways(save(start + rest), ReadOptions(), 40)


@quick
@given(
    st.lists(
        st.none()
        | st.booleans()
        | st.integers()
        | st.floats()
        | st.dates()
        | st.decimals()
        | fragments,
        min_size=1,
        max_size=6,
    )
)
def test_any_python_values(values):
    whole, _ = read_both_ways({"a": values}, ReadOptions(decimal=".", missing=25), 20)
    assert whole.height == len(values)


@quick
@given(
    st.lists(
        st.tuples(
            st.text(',;\t"\n ab', max_size=6).map("x{}x".format),
            st.floats(-1e12, 1e12),
            st.integers(-(10**6), 10**6),
        ),
        min_size=1,
        max_size=9,
    ),
    st.sampled_from(",;\t|"),
    st.integers(1, 300),
)
def test_written_rows_come_back(save, rows, separator, shard_bytes):
    stream = io.StringIO()
    csv.writer(stream, delimiter=separator).writerows([("name", "x", "n"), *rows])
    tables = read_both_ways(save(stream.getvalue()), ReadOptions(decimal="."), shard_bytes)
    assert [table.rows() for table in tables] == [rows, rows]
