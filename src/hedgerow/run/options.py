"""A run's options: checked, and sorted by the stage that they are for."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any

from hedgerow.arithmetic import TNORMS
from hedgerow.errors import HedgerowError, unknown
from hedgerow.learning.fitness import OVERLAPS
from hedgerow.learning.methods import METHODS
from hedgerow.learning.methods.hedge import SINGLE_TERMS
from hedgerow.learning.task import Settings
from hedgerow.model.words import Vocabulary
from hedgerow.run.checks import choice, share, texts, whole
from hedgerow.run.resources import Resources
from hedgerow.storage.any_words import load_words
from hedgerow.tables import ReadOptions
from hedgerow.tables.options import NO_BASKETS

MAX_TERMS, MAX_LEVELS = 25, 5
"""Past these, words no longer have names that a person can tell apart."""
BASKET_TERMS = 2
"""Quantities are small whole numbers that mostly tie, which leaves room for "low" and "high"."""
_MEANINGS = ("baskets", "missing", "not_missing", "keep_case")
"""The reading options that say what a table means, and so hold for more rows of its kind."""


@dataclass(frozen=True)
class Scope:
    """Which columns take part."""

    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    target: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "target", texts(self.target))
        object.__setattr__(self, "include", texts(self.include))
        object.__setattr__(self, "exclude", texts(self.exclude))


@dataclass(frozen=True)
class Repeats:
    """What the user said of how rows depend on each other. By default that is measured."""

    unit: str | None = None
    independent: bool = False

    def __post_init__(self) -> None:
        if self.unit is not None and self.independent:
            raise HedgerowError("`unit` and `independent=True` do not go together. Choose one.")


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
            raise HedgerowError("`top` and `all_rules=True` do not go together. Choose one.")
        whole("top", self.top, 1, 100_000)
        whole("max_length", self.max_length, 2, 1000)
        whole("max_rules", self.max_rules, 1)
        share("min_support", self.min_support, may_be_zero=False)
        share("min_confidence", self.min_confidence, may_be_zero=True)


@dataclass(frozen=True)
class Options:
    """Everything that the user said of one run."""

    reading: ReadOptions = field(default_factory=ReadOptions)
    scope: Scope = field(default_factory=Scope)
    learning: Settings = field(default_factory=Settings)
    search: Thresholds = field(default_factory=Thresholds)
    repeats: Repeats = field(default_factory=Repeats)
    resources: Resources = field(default_factory=Resources)
    words: Vocabulary = field(default_factory=lambda: Vocabulary({}))
    """The words that the user gave."""

    @classmethod
    def of(cls, keywords: Mapping[str, Any]) -> "Options":
        """Deal each keyword to the stage that has a field of its name. None is the default."""
        stages = (ReadOptions, Settings, Scope, Thresholds, Repeats, Resources)
        stage_of = {own.name: stage for stage in stages for own in fields(stage)}
        del stage_of["by_size"], stage_of["target_term"], stage_of["keys"]
        given: dict[type, dict[str, Any]] = {stage: {} for stage in stages}
        for name, value in keywords.items():
            if name != "words" and name not in stage_of:
                raise unknown("option", name, sorted(stage_of))
            if name != "words" and value is not None:
                given[stage_of[name]][name] = value
        reading = ReadOptions(**given[ReadOptions])
        return cls(
            reading,
            Scope(**given[Scope]),
            settings_of(given[Settings], reading.baskets not in ((), (NO_BASKETS,))),
            Thresholds(**given[Thresholds]),
            Repeats(**given[Repeats]),
            Resources(**given[Resources]),
            load_words(keywords.get("words")),
        )

    def for_batch(self, keywords: Mapping[str, Any], words: Any, is_first: bool) -> "Options":
        """Return a tracker's options with those of one batch in their place."""
        given = load_words(words)
        if is_first:
            given = replace(given, columns=self.words.columns | given.columns)
        reading, resources = _but(self.reading, keywords), _but(self.resources, keywords)
        return replace(self, reading=reading, resources=resources, words=given)

    def meanings(self) -> dict[str, Any]:
        """Return, for a rules file, how to read more rows of the same kind."""
        given = {name: getattr(self.reading, name) for name in _MEANINGS}
        given |= asdict(self.repeats) | {"count": self.learning.count}
        return {
            name: list(own) if isinstance(own, tuple) else own for name, own in given.items() if own
        }


def _but(stage: Any, keywords: Mapping[str, Any]) -> Any:
    own = {field.name for field in fields(stage)}
    return replace(stage, **{k: v for k, v in keywords.items() if k in own and v is not None})


def recorded_keywords(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Return the keywords under which more rows are measured as those of a rules file were."""
    return {
        name: settings.get(name) for name in ("weight", "count", "independent", "tnorm", *_MEANINGS)
    }


def settings_of(keywords: Mapping[str, Any], baskets: bool = False) -> Settings:
    """Check how words are to be learned."""
    plain = {k: v.item() if hasattr(v, "item") else v for k, v in keywords.items()}  # NumPy's
    settings = Settings(**plain)
    method = choice("method", settings.method, METHODS)
    usual_terms = BASKET_TERMS if baskets and method == "tuned" else METHODS[method].terms
    terms = plain.get("terms", usual_terms)
    whole("terms", terms, 2, MAX_TERMS)
    if method == "hedge" and "terms" in keywords:
        raise HedgerowError('`method="hedge"` has levels, not a number of terms. Use `levels`.')
    if method == "hedge-single" and terms not in SINGLE_TERMS:
        raise HedgerowError(f'`method="hedge-single"` has 5, 9 or 17 terms, not {terms}.')
    if settings.count is not None and settings.weight is not None:
        raise HedgerowError("`count` and `weight` do not go together. Choose one.")
    whole("seed", settings.seed, 0)
    whole("population", settings.population, 4, 10_000)
    whole("generations", settings.generations, 0, 100_000)
    whole("levels", settings.levels, 1, MAX_LEVELS)
    share("frequent", settings.frequent, may_be_zero=True)
    return replace(
        settings,
        method=method,
        terms=terms,
        weight=settings.weight if settings.count is None else settings.count,
        by_size=method == "tuned" and "terms" not in keywords,
        overlap=choice("overlap", settings.overlap, OVERLAPS),
        domain=choice("domain", settings.domain, ("robust", "range")),
    )
