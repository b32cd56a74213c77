import io

import polars as pl
import pytest
from hypothesis import settings

from hedgerow.samples import sample_bytes

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def census():
    return pl.read_csv(io.BytesIO(sample_bytes("census")))


@pytest.fixture(scope="session")
def weather():
    return pl.read_csv(io.BytesIO(sample_bytes("weather")), infer_schema_length=None)
