"""Keywords, checked and sorted by the stage that they are for."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from numbers import Integral, Real
from typing import Any

from hedgerow.errors import HedgerowError, unknown
from hedgerow.learning.fitness import OVERLAPS
from hedgerow.learning.methods import METHODS
from hedgerow.learning.methods.hedge import SINGLE_TERMS
from hedgerow.learning.task import Settings
from hedgerow.mining.counting import TNORMS

MAX_TERMS = 25
MAX_LEVELS = 5


@dataclass(frozen=True)
class Scope:
    """Which columns take part."""

    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "include", texts(self.include))
        object.__setattr__(self, "exclude", texts(self.exclude))


@dataclass(frozen=True)
class Thresholds:
    """Which rules are wanted. A threshold that is None takes the default of the search."""

    all_rules: bool = False
    top: int | None = None
    min_support: float | None = None
    min_confidence: float | None = None
    max_length: int | None = None
    tnorm: str = "product"
    max_rules: int = 2_000_000
    require: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "require", texts(self.require))
        object.__setattr__(self, "tnorm", choice("t-norm", self.tnorm, TNORMS))
        if self.all_rules and self.top is not None:
            raise HedgerowError("--top and --all do not go together. Choose one.")
        whole("top", self.top, 1, 100_000)
        whole("max_length", self.max_length, 2, 1000)
        whole("max_rules", self.max_rules, 1)
        _share("min_support", self.min_support, zero=False)
        _share("min_confidence", self.min_confidence, zero=True)


def split(keywords: dict[str, Any], *kinds: type) -> list[dict[str, Any]]:
    """Deal keywords to the dataclasses that have such fields. None stands for the default."""
    names = [{field.name for field in fields(kind)} for kind in kinds]
    for keyword in keywords:
        if not any(keyword in group for group in names):
            raise unknown("option", keyword, sorted(set().union(*names)))
    return [{k: v for k, v in keywords.items() if k in group and v is not None} for group in names]


def settings_of(keywords: dict[str, Any], baskets: bool = False) -> Settings:
    """Check how words are to be learned."""
    settings = Settings(**keywords)
    method = choice("method", settings.method, METHODS)
    terms = keywords.get("terms", 2 if baskets and method == "tuned" else METHODS[method].terms)
    whole("terms", terms, 2, MAX_TERMS)
    if method == "hedge" and "terms" in keywords:
        raise HedgerowError("--method hedge has levels, not a number of terms. Use --levels.")
    if method == "hedge-single" and terms not in SINGLE_TERMS:
        raise HedgerowError(f"--method hedge-single has 5, 9 or 17 terms, not {terms}.")
    whole("seed", settings.seed, 0)
    whole("population", settings.population, 4, 10_000)
    whole("generations", settings.generations, 0, 100_000)
    whole("levels", settings.levels, 1, MAX_LEVELS)
    _share("frequent", settings.frequent, zero=True)
    plain = {k: v.item() for k, v in vars(settings).items() if hasattr(v, "item")}  # NumPy's
    return replace(
        replace(settings, **plain),
        method=method,
        terms=int(terms),
        overlap=choice("overlap", settings.overlap, OVERLAPS),
        domain=choice("domain", settings.domain, ("robust", "range")),
    )


def texts(value: Any) -> tuple[str, ...]:
    """Take one name or several."""
    several = isinstance(value, Iterable) and not isinstance(value, str)
    return tuple(map(str, value if several else [value]))


def choice(kind: str, value: Any, choices: Iterable[str]) -> str:
    if (name := str(value).lower()) not in choices:
        raise unknown(kind, value, choices)
    return name


def whole(name: str, value: Any, least: int, most: int | None = None) -> None:
    if value is not None and not (
        isinstance(value, Integral) and least <= int(value) <= (most or int(value))
    ):
        bounds = f"from {least:,}" + (f" to {most:,}" if most else " up")
        raise HedgerowError(f"{_flag(name)} takes a whole number {bounds}, not {value!r}.")


def _share(name: str, value: Any, zero: bool) -> None:
    if value is None or (
        isinstance(value, Real) and (0 < float(value) <= 1 or (zero and not value))
    ):
        return
    hint = (
        f" For {value:g}%, give {value / 100:g}."
        if isinstance(value, int | float) and 1 < value <= 100
        else ""
    )
    bounds = "from 0 to 1" if zero else "above 0 and at most 1"
    raise HedgerowError(f"{_flag(name)} takes a share {bounds}, not {value!r}.{hint}")


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")
