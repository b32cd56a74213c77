"""A model in plain words. The terminal, the page and the notebook all say it so."""

from collections.abc import Iterator

import numpy as np

from hedgerow.model.phrases import counted, number, percent, rounded
from hedgerow.model.predictor import Predictor, label_text
from hedgerow.model.spans import with_slopes
from hedgerow.report.text import Heading


def title(model: Predictor) -> str:
    size = f"{counted(len(model.rules), 'rule')} from {counted(model.rows, 'row')}"
    return f"A model of {model.target}: {size}"


def score_line(model: Predictor) -> str | None:
    """Say how well it predicts, beside a guess that uses no column."""
    score = model.score
    if not score:
        return None
    opening = f"On {counted(int(score['rows']), 'row')} that it did not fit, such a model"
    if model.classes:
        auc = f" Its AUC is {score['auc']:.2f}, where chance gives 0.50." if "auc" in score else ""
        return (
            f"{opening} is right {percent(score['accuracy'], 1)} of the time, against "
            f"{percent(score['trivial_accuracy'], 1)} for always guessing the commonest class.{auc}"
        )
    error, trivial = rounded(score["error"], 0), rounded(score["trivial_error"], 0)
    explained = f" R² is {score['r2']:z.2f}." if "r2" in score else ""
    return (
        f"{opening} is off by {error} on average, against {trivial} for always guessing the "
        f"mean.{explained}"
    )


def recipe(model: Predictor) -> str:
    """Say how to work a prediction out by hand."""
    steps = "Start from the base, and add each rule's weight times how far the row meets it."
    if not model.classes:
        return steps
    if len(model.classes) > 2:
        return f"{steps} The class with the largest sum is predicted."
    chance = f"the probability that {model.target} is {label_text(model.classes[1])}"
    return f"{steps} For a sum s, {chance} is 1 / (1 + exp(-s))."


def weight_text(model: Predictor, weights: np.ndarray) -> str:
    signed = [("+" if weight >= 0 else "") + number(weight) for weight in weights.tolist()]
    if len(signed) == 1:
        return signed[0]
    return ", ".join(f"{label_text(c)} {w}" for c, w in zip(model.classes, signed, strict=True))


def model_lines(model: Predictor) -> Iterator[str]:
    yield Heading(title(model))
    yield from filter(None, [score_line(model), recipe(model)])
    yield ""
    weights = [weight_text(model, own) for own in (model.intercept, *model.weights.T)]
    marks = ["", *(f"{at + 1}." for at in range(len(model.rules)))]
    texts = ["base"]
    for rule, share in zip(model.rules, model.shares, strict=True):
        texts.append(f"if {with_slopes(rule, model.words)}  [{percent(share)} of rows]")
    for mark, weight, text in zip(marks, weights, texts, strict=True):
        if len(model.classes) > 2:
            yield from (f"{mark:>4} {text}", f"       {weight}")
        else:
            yield f"{mark:>4} {weight:>{max(map(len, weights))}}  {text}"
