"""A short tour on the weather sample. It writes pictures and reports to the current folder.

Run it with `python tour.py`, or cell by cell in an editor that knows `# %%`.
"""

# %% Mine rules. In a notebook, a bare `rules` or `rules.words` shows them as pictures.
import polars as pl

import hedgerow
from hedgerow.samples import sample_bytes

weather = pl.read_csv(sample_bytes("weather"), infer_schema_length=None, try_parse_dates=True)
rules = hedgerow.mine(weather)
print(rules[:5])

# %% See what the words mean, and which columns go together.
rules.words.plot("temp", "humid", "precip").savefig("words.png")
rules.plot("network").savefig("network.png")

# %% Set the first rule against the rows.
rules.explain(0, weather).plot().savefig("rule.png")

# %% Hand the findings on.
rules.report("weather.html", title="New York's weather in 2013")
rules.save("weather.xlsx")

# %% Learn on winter and spring, and see what the rest of the year changes.
tracker = hedgerow.Tracker()
tracker.update(weather[:9000])
changes = tracker.update(weather[9000:])
changes.plot("temp").savefig("temp.png")
changes.report("changes.html")
