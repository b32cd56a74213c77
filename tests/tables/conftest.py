import lzma
from importlib.resources import files

import numpy as np
import polars as pl
import pytest

from hedgerow.tables import ReadOptions, open_source


@pytest.fixture(scope="session")
def weather():
    packed = (files("hedgerow") / "samples" / "weather.csv.xz").read_bytes()
    return pl.read_csv(lzma.decompress(packed), infer_schema_length=None).gather_every(12)


@pytest.fixture(scope="session")
def birds():
    """A small mixed table with gaps, negative numbers and numbers in the thousands."""
    rng = np.random.default_rng(0)
    rows = 120
    table = pl.DataFrame(
        {
            "species": rng.choice(["Adélie", "Gentoo", "King, Emperor"], rows),
            "bill": rng.normal(44, 5, rows).round(1),
            "mass": rng.integers(2700, 6300, rows),
            "gain": rng.normal(0, 900, rows).round(2),
            "sex": rng.choice(["female", "male"], rows),
        }
    )
    return table.with_columns(pl.when(pl.int_range(rows) % 17 != 3).then(pl.col("bill", "sex")))


@pytest.fixture
def save(tmp_path):
    def save(content, name="table.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def read():
    """Return a table's frame and its notices as one text."""

    def read(table, **options):
        with open_source(table, ReadOptions(**options)) as source:
            return source.read(), "\n".join(source.notices)

    return read


@pytest.fixture
def scratch(tmp_path_factory, monkeypatch):
    """The folder that receives temporary files."""
    folder = tmp_path_factory.mktemp("scratch")
    monkeypatch.setattr("tempfile.tempdir", str(folder))
    return folder
