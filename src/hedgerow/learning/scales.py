"""Well-known scales of answers, from low to high, in lower case and without punctuation."""

NO_ANSWERS = frozenset(
    {"dont know", "do not know", "i dont know", "not sure", "unsure", "no opinion", "unknown"}
    | {"not applicable", "n a", "does not apply", "no answer", "refused"}
    | {"prefer not to say", "prefer not to answer", "rather not say"}
)
"""Answers that may stand beside any scale, and are no part of it."""

_STRENGTHS = ("slightly", "somewhat", "moderately", "fairly", "quite", "mostly", "", "very")
_STRENGTHS_AT_END = ("highly", "strongly", "extremely", "completely", "totally")


def _graded(word: str) -> list[str]:
    return [f"{strength} {word}".strip() for strength in (*_STRENGTHS, *_STRENGTHS_AT_END)]


def _opposed(bad: str, good: str) -> list[str]:
    """Return the scale that runs from one word to its opposite, or from not at all to very."""
    lacking = [f"not at all {good}", f"not {good} at all", f"not {good}"]
    lacking += [f"not {much} {good}" for much in ("very", "so", "too")]
    middle = ["neither", f"neither {good} nor {bad}", f"neither {bad} nor {good}"]
    middle += [f"neither {good} or {bad}", "neutral", "undecided"]
    return [*reversed(_graded(bad)), *lacking, *middle, *_graded(good)]


def _listed(steps: str) -> list[str]:
    return steps.split(", ")


SCALES = (
    _opposed("disagree", "agree"),
    _opposed("dissatisfied", "satisfied"),
    _opposed("unsatisfied", "satisfied"),
    _opposed("unhappy", "happy"),
    _opposed("unlikely", "likely"),
    _opposed("unimportant", "important"),
    _opposed("difficult", "easy"),
    _opposed("negative", "positive"),
    _listed(
        "never, almost never, very rarely, rarely, seldom, occasionally, sometimes, often, "
        "frequently, very often, very frequently, usually, most of the time, almost always, always"
    ),
    _listed("never, yearly, annually, quarterly, monthly, fortnightly, weekly, daily, hourly"),
    _listed(
        "terrible, very bad, very poor, bad, poor, below average, fair, average, ok, okay, "
        "neutral, acceptable, satisfactory, above average, good, very good, great, excellent, "
        "outstanding"
    ),
    _listed(
        "none, extremely low, very low, low, medium low, medium, med, mid, middle, moderate, "
        "average, normal, medium high, high, very high, extremely high, critical"
    ),
    _listed("worst, much worse, worse, bad, same, about the same, good, better, much better, best"),
    _listed("none, minimal, mild, moderate, severe, very severe"),
    _listed(
        "tiny, extra small, x small, very small, small, medium, large, big, very large, x large, "
        "extra large, xx large, huge"
    ),
    _listed("xxs, xs, s, m, l, xl, xxl, 2xl, xxxl, 3xl, 4xl"),
)
