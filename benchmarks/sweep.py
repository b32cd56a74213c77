"""Every feature on drawn tables of several shapes, and how it grows with ten times the rows.

`--only TEXT` keeps the features whose names hold that text. A command's memory is the peak of its
process, and a call's is what Python and NumPy allocate.
"""

import copy
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import hedgerow
from benchmarks.bench import Bench
from benchmarks.forms import Forms
from benchmarks.timing import command, peak_megabytes, seconds
from hedgerow import sklearn
from hedgerow.learning.methods import METHODS

WORST = 5
STEEP = 10
"""Such growth is timed twice more, since one slow moment can double a single timing."""
LEAST_MEGABYTES = 1
"""Growth is measured from no less, since smaller peaks are chance."""
READ = ["csv", "csv.gz", "parquet", "arrow", "jsonl", "json", "arff", "xlsx", "parts"]
LONG = "basket,item,quantity"

Feature = Callable[[Forms], object]
CALLS: dict[str, Feature] = {
    **{f"read {form}": lambda f, form=form: hedgerow.read_table(f[form]) for form in READ},
    "read sqlite": lambda f: hedgerow.read_table(f["db"], query="SELECT * FROM t"),
    "read pandas": lambda f: hedgerow.read_table(f.pandas),
    "read pyarrow": lambda f: hedgerow.read_table(f.table.to_arrow()),
    "read lazy": lambda f: hedgerow.read_table(f.table.lazy()),
    **{f"learn {m}": lambda f, m=m: hedgerow.learn(f.table, method=m) for m in METHODS},
    "words degrees": lambda f: f.rules.words.degrees(f.table),
    "mine list": lambda f: hedgerow.mine(f.table),
    "mine class": lambda f: hedgerow.mine(f.table, target="outcome"),
    "mine number": lambda f: hedgerow.mine(f.table, target="amount"),
    "mine calendar": lambda f: hedgerow.mine(f.dated, target="amount"),
    "mine weighted": lambda f: hedgerow.mine(f.table, weight="x1"),
    "mine hedge": lambda f: hedgerow.mine(f.table, method="hedge"),
    "mine all": lambda f: hedgerow.mine(f.table, all_rules=True, max_length=3),
    "itemsets all": lambda f: hedgerow.itemsets(f.narrow),
    "itemsets closed": lambda f: hedgerow.itemsets(f.narrow, closed=True),
    "itemsets maximal": lambda f: hedgerow.itemsets(f.narrow, maximal=True),
    "explain": lambda f: f.rules.explain(0, f.table),
    "score": lambda f: f.rules.score(f.table),
    "fit class": lambda f: hedgerow.fit(f.table, target="outcome", exclude="amount"),
    "fit number": lambda f: hedgerow.fit(f.table, target="amount"),
    "apply rules": lambda f: f.rules.apply(f.table),
    "apply model": lambda f: f.model.apply(f.table),
    "rules degrees": lambda f: f.rules.degrees(f.table),
    "to_sql rules": lambda f: f.query(f.rules.to_sql("t")),
    "to_sql model": lambda f: f.query(f.model.to_sql("t")),
    "compare tables": lambda f: hedgerow.compare(f.before, f.after),
    "compare target": lambda f: hedgerow.compare(f.before, f.after, target="amount"),
    "compare groups": lambda f: hedgerow.compare(f.table, by="outcome"),
    "update": lambda f: copy.copy(f.tracker).update(f.after),
    "baskets lists": lambda f: hedgerow.mine(f.lists),
    "baskets columns": lambda f: hedgerow.mine(f.ticks, baskets="columns"),
    "baskets long": lambda f: hedgerow.mine(f.purchases, baskets="basket,item"),
    "baskets quantities": lambda f: hedgerow.mine(f.purchases, baskets=LONG),
    "baskets all": lambda f: hedgerow.mine(f.lists, all_rules=True, min_support=0.01),
    "baskets apply": lambda f: f.basket_rules.apply(f.lists),
    **{
        f"export {suffix}": lambda f, suffix=suffix: f.many.save(f.folder / f"many.{suffix}")
        for suffix in ("csv", "json", "parquet", "xlsx")
    },
    "report many": lambda f: f.many.report(f.folder / "out.html"),
    "report examples": lambda f: f.rules.report(f.folder / "out.html", examples=f.table),
    "report model": lambda f: f.model.report(f.folder / "out.html"),
    "report changes": lambda f: f.changes.report(f.folder / "out.html"),
}
ESTIMATORS: dict[str, Feature] = {
    "classifier": lambda f: sklearn.FuzzyRuleClassifier().fit(f.X, f.pandas.outcome).predict(f.X),
    "regressor": lambda f: sklearn.FuzzyRuleRegressor().fit(f.X, f.pandas.amount).predict(f.X),
    "discretizer": lambda f: sklearn.FuzzyDiscretizer().fit_transform(f.X, f.pandas.amount),
    "rule features": lambda f: sklearn.RuleFeatures().fit_transform(f.X, f.pandas.outcome),
}
COMMANDS = {  # <form> is a file of `Forms`, and >name is an output
    "mine list": "mine <csv> --out >out.xlsx --report >out.html",
    "mine class": "mine <parquet> --target outcome --out >out.sql",
    "mine calendar": "mine <dated.csv> --target amount",
    "mine all": "mine <jsonl> --all --max-length 3 --out >out.csv",
    "learn": "learn <parts> --state >out.state --force",
    "update": "update <state> <csv> --force --report >out.html",
    "compare": "compare <csv> --by outcome --target amount --report >out.html",
    "explain": "explain <rule> <csv> --words <rules.json>",
    "fit": "fit <csv> --target amount --out >out.sql --report >out.html",
    "apply rules": "apply <rules.json> <csv>",
    "apply model": "apply <model.json> <csv> --out >out.parquet",
    "itemsets closed": "itemsets <csv> --closed",
    "itemsets maximal": "itemsets <csv> --maximal",
    "baskets lines": "mine <lines.txt> --baskets lines",
    "baskets columns": "mine <ticks.csv> --baskets columns",
    "baskets quantities": f"mine <purchases.csv> --baskets {LONG}",
}


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def cost_of_call(feature: Feature, forms: Forms) -> Cost:
    call = partial(feature, forms)
    call()  # makes the forms that it needs
    return Cost(seconds(call, repeats=1)[0], peak_megabytes(call) if forms.is_long else 0)


def cost_of_command(line: str, forms: Forms) -> Cost:
    def argument(word: str) -> object:
        if word.startswith("<"):
            return forms[word.strip("<>")]
        return forms.folder / word[1:] if word.startswith(">") else word

    done = command(*map(argument, line.split()))
    return Cost(done.seconds, done.megabytes)


def growth(costs: list[Cost]) -> Cost:
    """Return the last table's costs over those of the one before."""
    short, long = costs[-2:]
    megabytes = max(long.megabytes, LEAST_MEGABYTES) / max(short.megabytes, LEAST_MEGABYTES)
    return Cost(long.seconds / short.seconds, megabytes)


def features(bench: Bench) -> dict[str, Callable[[Forms], Cost]]:
    commands = COMMANDS if bench.only else {name: COMMANDS[name] for name in bench.some(COMMANDS)}
    every = {f"python {name}": partial(cost_of_call, own) for name, own in CALLS.items()}
    every |= {f"sklearn {name}": partial(cost_of_call, own) for name, own in ESTIMATORS.items()}
    every |= {f"command {name}": partial(cost_of_command, own) for name, own in commands.items()}
    if wanted := {name: cost for name, cost in every.items() if bench.wants(name)}:
        return wanted
    raise SystemExit(f"No feature is so named. Choose from: {', '.join(every)}.")


def main(bench: Bench) -> None:
    rows = bench.rows or bench.size(300_000, 3000)
    shapes = bench.size({"small": (300, 6, 2), "wide": (2000, 50, 10), "kinds": (5000, 3, 20)}, {})
    tables = {name: Forms(bench.scratch / name, *shape) for name, shape in shapes.items()}
    for length in (rows // 10, rows):
        columns = bench.size((10, 3), (4, 1))
        tables[f"{length:,}"] = Forms(bench.scratch / str(length), length, *columns, is_long=True)
    wanted, found = features(bench), {}
    print(
        f"{'seconds':28}" + "".join(f"{name:>10}" for name in tables) + "     MB  x time  x memory"
    )
    for name, cost in wanted.items():
        skipped = ("wide", "kinds") if name.startswith("command") else ()
        costs = {shape: cost(forms) for shape, forms in tables.items() if shape not in skipped}
        short, long = list(tables)[-2:]
        if growth(list(costs.values())).seconds > STEEP:
            for shape in (short, long) * 2:
                costs[shape] = min(costs[shape], cost(tables[shape]))
        cells = (
            f"{costs[shape].seconds:10.3f}" if shape in costs else " " * 10 for shape in tables
        )
        found[name] = own = list(costs.values())
        print(
            f"{name:28}{''.join(cells)}{own[-1].megabytes:7.0f}"
            + "{:8.1f}{:10.1f}".format(*growth(own))
        )
    rankings: dict[str, Callable[[list[Cost]], float]] = {
        "Most seconds": lambda costs: max(cost.seconds for cost in costs),
        "Most growth in time": lambda costs: growth(costs).seconds,
        "Most growth in memory": lambda costs: growth(costs).megabytes,
    }
    for title, measure in rankings.items():
        worst = sorted(((measure(costs), name) for name, costs in found.items()), reverse=True)
        print(f"{title}: " + ", ".join(f"{name} {value:.1f}" for value, name in worst[:WORST]))
