"""The jobs that put rules or a model to work: each gives a frame for each slice of new rows."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import polars as pl

from hedgerow.model.phrases import counted, listed
from hedgerow.model.predictor import Predictor, chances, label_text
from hedgerow.model.rules import RuleSet
from hedgerow.model.spans import with_slopes
from hedgerow.run.new_rows import NewRows, Premises

MOST_LISTED = 20
"""Rules that are listed for one row: all of a model's, and as many as anyone reads."""


def premises_of(rules: RuleSet | Predictor) -> Premises:
    if isinstance(rules, Predictor):
        return Premises(rules.rules, rules.words)
    assert rules.words is not None
    conditions = [rules.parts_of(at)[:-1] for at in range(len(rules))]
    return Premises(conditions, rules.words, rules.settings.get("tnorm", "product"))


def noting(
    frames: Iterator[pl.DataFrame], rows: NewRows, notices: list[str]
) -> Iterator[pl.DataFrame]:
    """Hand results on, and then add notices of how the rows were read, and of their `notes`."""
    counts: Counter[str] = Counter()
    for frame in frames:
        for notes, count in frame["notes"].drop_nulls().value_counts().iter_rows():
            counts.update(dict.fromkeys(notes.split("; "), count))
        yield frame
    notices += rows.run.table.notices
    if counts:
        ranked = sorted(counts.items(), key=lambda each: (-each[1], each[0]))
        found = listed(f"{note} in {counted(count, 'row')}" for note, count in ranked)
        notices.append(
            f"Some cells need care: {found}. A rule that needs a missing cell is not met, and a "
            "new category is none of the known ones. The column notes marks those rows."
        )


def degrees(rows: NewRows, names: Sequence[str]) -> Iterator[pl.DataFrame]:
    """Give each row's degree in each rule, with null where a cell that it needs is missing."""
    return rows.each(partial(_degrees, rows.premises, rows.kept, names))


def _degrees(
    premises: Premises, kept: list[str], names: Sequence[str], frame: pl.DataFrame
) -> pl.DataFrame:
    each = zip(names, premises.degrees(frame), strict=True)
    return _after(kept, frame, {name: pl.Series(own, nan_to_null=True) for name, own in each})


def strongest_rules(rows: NewRows, rules: RuleSet) -> Iterator[pl.DataFrame]:
    """Give each row the rule that it meets most. Of equals, that is the one that tells most."""
    told = _told(rules)
    order = np.argsort(-np.nan_to_num(rules.measure("certainty_factor")), kind="stable")
    return rows.each(partial(_strongest_rules, rows.premises, rows.kept, told, order))


def _told(rules: RuleSet) -> pl.DataFrame:
    """Return what a row is told of its rule."""
    return rules.to_polars().select(pl.col("id").alias("rule"), "if", "then", "confidence")


def _strongest_rules(
    premises: Premises, kept: list[str], told: pl.DataFrame, order: np.ndarray, frame: pl.DataFrame
) -> pl.DataFrame:
    strengths = np.nan_to_num(premises.degrees(frame))
    best, numbers = _ranked(strengths[order], order)
    columns = {cells.name: cells.gather(best) for cells in told}
    columns |= {"degree": pl.Series(strengths.max(axis=0, initial=0)), "rules": numbers}
    return _after(kept, frame, columns | {"notes": premises.notes(frame)})


def suggestions(rows: NewRows, rules: RuleSet) -> Iterator[pl.DataFrame]:
    """Give each basket the surest rule for an item that it lacks, and all such items."""
    told = _told(rules)
    items = [rules.labels[at].column for at in rules.conclusions]
    assert rules.words is not None
    shown = [rules.words.columns[item].label or item for item in items]
    return rows.each(partial(_suggestions, rows.premises, rows.kept, told, items, shown), items)


def _suggestions(
    premises: Premises,
    kept: list[str],
    told: pl.DataFrame,
    items: list[str],
    shown: list[str],
    frame: pl.DataFrame,
) -> pl.DataFrame:
    strengths = premises.degrees(frame)
    for own, item in zip(strengths, items, strict=True):
        own *= frame.get_column(item).to_numpy() == 0
    promise = strengths * told["confidence"].to_numpy()[:, None]
    best, numbers = _ranked(promise, np.arange(len(items)))
    columns = {cells.name: cells.gather(best) for cells in told}
    chosen, met = best.fill_null(0).to_numpy(), np.flatnonzero(best.is_not_null().to_numpy())
    degree = np.zeros(frame.height)
    degree[met] = strengths[chosen[met], met]
    names = {str(at): name for at, name in enumerate(shown, 1)}
    offered = (
        numbers.str.split(", ")
        .list.eval(pl.element().replace(names))
        .list.unique(maintain_order=True)
    )
    columns |= {
        "degree": pl.Series(degree),
        "suggestions": offered.list.join("; "),
        "rules": numbers,
    }
    return _after(kept, frame, columns | {"notes": premises.notes(frame)})


def predictions(rows: NewRows, model: Predictor) -> Iterator[pl.DataFrame]:
    """Give each row its prediction, and the rules behind it."""
    return rows.each(partial(_predictions, model, rows.kept))


def _predictions(model: Predictor, kept: list[str], frame: pl.DataFrame) -> pl.DataFrame:
    premises = premises_of(model)
    strengths = np.nan_to_num(premises.degrees(frame))
    scores = model.scores(strengths)
    if model.classes:
        likely = chances(scores)
        chosen = likely.argmax(axis=0)
        columns = {"prediction": pl.Series(model.classes, strict=False).gather(chosen)}
        columns["probability"] = pl.Series(likely.max(axis=0))
        for label, own in zip(model.classes, likely, strict=True):
            columns[probability_name(label)] = pl.Series(own)
        # Two classes share one row of weights, which speaks for the second.
        by_class = model.weights if len(scores) > 1 else np.vstack([-model.weights, model.weights])
        towards = by_class[chosen].T
    else:
        columns = {"prediction": pl.Series(scores[0])}
        towards = model.weights.T * np.where(scores[0] >= model.intercept, 1, -1)

    pushes, places = strengths * towards, np.arange(len(model.rules))
    texts = [with_slopes(rule, model.words) for rule in model.rules]
    columns["reason"] = pl.Series(texts, dtype=pl.String).gather(_ranked(pushes, places, 1)[0])
    columns["rules"] = _ranked(abs(pushes), places)[1]
    return _after(kept, frame, columns | {"notes": premises.notes(frame)})


def probability_name(label: object) -> str:
    return f"probability of {label_text(label)}"


def _ranked(
    sizes: np.ndarray, places: np.ndarray, most: int = MOST_LISTED
) -> tuple[pl.Series, pl.Series]:
    """Return each row's largest rule above 0, and the numbers of all such, the largest first."""
    if not len(sizes):
        nothing = pl.repeat(None, sizes.shape[1], dtype=pl.Int64, eager=True)
        return nothing, nothing.cast(pl.String)
    by_row = -np.ascontiguousarray(sizes.T)
    if most == 1:
        order = by_row.argmin(axis=1)[:, None]
    else:
        order = np.argsort(by_row, kind="stable")[:, :most]
    is_met = np.take_along_axis(by_row, order, axis=1) < 0
    longest = max(is_met.any(axis=0).sum(), 1)
    chosen = np.where(is_met, places[order], np.nan)[:, :longest]
    ranks = [pl.Series(own, nan_to_null=True).cast(pl.Int64) for own in chosen.T]
    numbers = pl.Series(np.arange(1, len(sizes) + 1)).cast(pl.String)
    joined = pl.select(
        pl.concat_str([numbers.gather(own) for own in ranks], separator=", ", ignore_nulls=True)
    )
    return ranks[0], joined.to_series().replace("", None)


def _after(kept: list[str], frame: pl.DataFrame, columns: dict[str, pl.Series]) -> pl.DataFrame:
    """Put results after the kept columns. One of those that has a result's name gives way."""
    own = [frame.get_column(n).alias(f"{n} (kept)" if n in columns else n) for n in kept]
    return pl.DataFrame([*own, *(cells.alias(name) for name, cells in columns.items())])
