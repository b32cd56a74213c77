from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest

ROWS = 3000


@pytest.fixture(scope="package")
def orders():
    """Gaps, dates, odd names, a code for missing and one that is an answer. All of them matter."""
    rng = np.random.default_rng(0)
    moments = [datetime(1999, 6, 1) + timedelta(hours=int(h)) for h in rng.integers(9e3, size=ROWS)]
    table = pl.DataFrame(
        {
            "order": [f"{at:05}" for at in range(ROWS)],
            "at": moments,
            'it\'s "size"': pl.Series(rng.lognormal(3, 0.6, ROWS).round(1)).scatter(
                range(0, ROWS, 11), None
            ),
            "town; --": rng.choice(["Ås", "O'Neil", "Rome", "Bern", "Graz", "?"], ROWS),
            "^age.*$": np.where(rng.random(ROWS) < 0.05, -200, rng.integers(18, 80, ROWS)),
            "visits": np.where(rng.random(ROWS) < 0.1, 9999, rng.integers(40, size=ROWS)),
            "gift": rng.random(ROWS) < 0.3,
        }
    )
    size, town, age, visits, gift = (cells.alias("") for cells in table.get_columns()[2:])
    effect = (
        (size.fill_null(45).clip(10, 45) / 15).to_numpy()
        + 1.5 * town.is_in(["Ås", "O'Neil"]).to_numpy()
        + 1.5 * ((age < 35) & (age > 0) & gift).to_numpy()
        + 1.5 * (visits == 9999).to_numpy()
        + 1.5 * table["at"].dt.hour().is_between(17, 20).to_numpy()
        + 1.2 * (table["at"].dt.weekday() >= 6).to_numpy()
        + 1.2 * table["at"].dt.month().is_in([12, 1]).to_numpy()
    )
    value = effect + rng.normal(0, 0.5, ROWS)
    grade = np.select([value < 2.5, value < 4], ["low", "it's fair"], "top")
    return table.with_columns(cost=100 * value, grade=grade, late=value > 4)


@pytest.fixture(scope="package")
def about(orders):
    """The options for predicting or explaining one of the three outcomes."""
    return lambda target: {
        "target": target,
        "exclude": [name for name in ("cost", "grade", "late") if name != target],
        "missing": -200,
    }


@pytest.fixture(scope="package")
def new_rows(orders):
    return orders.drop("cost", "grade", "late")
