"""Parquet and Arrow, as other programs write them."""

import datetime as dt
import os
from decimal import Decimal

import dask.dataframe as dd
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

MIDNIGHT = [dt.datetime(2024, 1, 1)]
ODD = {
    "offset": pa.array(MIDNIGHT, pa.timestamp("us", "+05:30")),
    "unknown zone": pa.array(MIDNIGHT, pa.timestamp("us", "Mars/Olympus")),
    "decimal256": pa.array([Decimal("1.5")], pa.decimal256(50, 2)),
    "interval": pa.array([(1, 2, 3)], pa.month_day_nano_interval()),
}


def parquet(table, path):
    pq.write_table(table, path)
    return path


def arrow_file(table, path):
    with pa.ipc.new_file(path, table.schema) as writer:
        writer.write_table(table)
    return path


FORMS = {
    "parquet": parquet,
    "arrow file": arrow_file,
    "table": lambda table, _: table,
    "reader": lambda table, _: table.to_reader(),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("kind", ODD)
def test_an_odd_type_spares_the_other_columns(kind, form, tmp_path, read, capfd):
    table, path = pa.table({"a": [1], "odd": ODD[kind], "b": ["x"]}), tmp_path / "t"
    if (kind, form) == ("interval", "parquet"):  # pyarrow cannot write one.
        with pytest.importorskip("duckdb").connect() as connection:
            connection.from_arrow(table).write_parquet(str(path))
    else:
        path = FORMS[form](table, path)
    environment = dict(os.environ)
    frame, notices = read(path)
    assert frame["a", "b"].rows() == [(1, "x")]
    assert ("odd" in frame.columns) != ("Left out 'odd'" in notices)
    if kind == "offset":
        assert frame["odd"].item() == dt.datetime(2024, 1, 1, 5, 30)
    assert (dict(os.environ), capfd.readouterr().err) == (environment, "")


def test_an_unnamed_index_is_not_data(tmp_path, read):
    table = pd.DataFrame({"a": [1, 2, 3]}, index=[2, 5, 6])
    table.to_parquet(tmp_path / "pandas")
    dd.from_pandas(table, npartitions=2).to_parquet(tmp_path / "dask")
    for name in ("pandas", "dask"):
        assert read(tmp_path / name)[0].to_dict(as_series=False) == {"a": [1, 2, 3]}


@pytest.mark.parametrize("years", [pd.Index([2020, 2021, 2024]), pd.RangeIndex(2020, 2026, 2)])
def test_a_named_index_is_data(years, tmp_path, read):
    pd.DataFrame({"a": [1, 2, 3]}, index=years.rename("year")).to_parquet(tmp_path / "t")
    assert read(tmp_path / "t")[0].to_dict(as_series=False) == {"a": [1, 2, 3], "year": list(years)}
