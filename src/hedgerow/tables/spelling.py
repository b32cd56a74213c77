"""How people write numbers, dates and missing cells."""

import re
from decimal import Decimal
from typing import NamedTuple

# In lower case. The first set means "missing" in any column; the second could be a category.
MISSING = frozenset(
    {"", "?", "na", "n/a", "n.a.", "nan", "null", "<na>", "(null)", "\\n"}
    | {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#spill!", "#calc!"}
)
MISSING_NUMBER = MISSING | {"-", "--", "---", "\u2013", "\u2014", ".", "..", "...", "*", "nat"}
MISSING_NUMBER |= {"none", "nil", "missing", "unknown", "n.d.", "nd", "-nan", "#nv"}
INFINITE = frozenset(sign + word for sign in ("", "+", "-") for word in ("inf", "infinity", "∞"))
REMARKS = ("#", "//", "```")
TRUTHS = {"true": True, "false": False}

# Patterns in lower case that both Python and polars take.
SUM_WORD = (
    "(?:grand |sub[- ]?|sous[- ]|del)?tota(?:l|ls|le|les|ux|al|lt)|(?:sub|eind)?totaal"
    "|sum|summa|suma|soma|somme|(?:zwischen|gesamt|end)?summe|(?:ins)?gesamt"
    "|razem|celkem|toplam|yhteensä|összesen|итого?|всего|[小合总總]计|[小合総總]計|[소합총]계"
)
MEAN_WORD = "average|mean|avg|mittelwert|durchschnitt|moyenne|promedio|m[eé]dia|gemiddelde|平均"
# A spreadsheet's own subtotals are called "North Result" in some languages.
TOTAL_WORD = f"{SUM_WORD}|{MEAN_WORD}|all|overall|result|(?:gesamt|teil)?ergebnis"

_CURRENCY = r"(?:[A-Z]{1,2})?\$|[€£¥₹₩₽₺₪฿]|USD|EUR|GBP|CHF|JPY|INR|CAD|AUD|kr\.?|zł|Kč"
_UNIT = r"[%‰]|°[CF]?|[kmc]?m|[km]?g|lbs?|oz|ft|m?[lL]|m?s|min|h|[kMGT]B|k?Wh?|mph|km/h|[hk]Pa"
CURRENCY = re.compile(_CURRENCY)
UNIT = re.compile(rf"{_CURRENCY}|{_UNIT}|[(\[].*[)\]]")

_AMOUNT = re.compile(
    rf"(?P<outer>[-+(]?) *(?P<before>{_CURRENCY})? *(?P<inner>[-+(]?)"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,']| (?=[0-9]))*+)(?P<exponent>[eE][-+]?[0-9]+)?(?P<close>[-)]?)"
    rf"(?: *(?P<after>{_CURRENCY}|{_UNIT})| +(?P<word>[^\W\d_]+(?:/\w+)?))? *(?P<last>\)?)"
)
_DIGITS = {
    mark: re.compile(
        rf"(?:[0-9]*|[1-9][0-9]{{0,2}}([{group} '])(?:[0-9]{{3}}\1)*[0-9]{{3}}{lakhs})"
        rf"(?:[{mark}][0-9]*)?"
    )
    for mark, group, lakhs in [(".", ",", "|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}"), (",", ".", "")]
}
_BEFORE_BOUND = (
    r"[<>]=?|=[<>]|[≤≥≦≧⩽⩾\uff1c\uff1e]|under|over|below|above|at least|at most|up to"
    r"|(?:less|fewer|more|greater|older|younger) than"
)
_AFTER_BOUND = (
    r"\+|plus|(?:or|and|&) (?:more|less|fewer|over|under|above|below|up|older|younger|higher|lower"
    r"|greater)"
)
_BOUND = re.compile(
    rf"(?:{_BEFORE_BOUND}) *(.+)|(.*?[0-9].*?) *(?:{_AFTER_BOUND})((?: +[^\W\d]+)?)", re.I
)
# Longer cells are prose, and trying the pattern on them is slow.
_LONGEST_BOUND = 40
_YEARS = ("year", "years", "yrs")
RANGE = re.compile(r"[0-9]\S* ?(?:[-\u2013\u2014]|to) ?\D?[0-9]")
_PLAIN = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")
_SIGNS = {"": 1, "+": 1, "-": -1, "()": -1}
_UNGROUPED = {".": str.maketrans("", "", ", '"), ",": str.maketrans(",", ".", ". '")}
_FULL_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)}
_TO_ASCII = _FULL_WIDTH | str.maketrans("\u2212\u2013\u2019\xa0\u2009\u202f", "--'   ")

_MONTH = (
    r"(?:jan(?:uary?)?|feb(?:ruary?)?|mar(?:ch)?|apr(?:il)?|ma[yi]|ju(?:ne?|ly?|[nl]i)|aug(?:ust)?"
    r"|sep(?:t|tember)?|o[ck]t(?:ober)?|nov(?:ember)?|de[cz](?:ember)?)\.?"
)
_DAY = r"[0-3]?\d(?:st|nd|rd|th)?"
_YEAR = r"(?:1[89]|2[01])\d\d"
_DATE = (
    rf"\d{{4}}[-/.][01]?\d[-/.][0-3]?\d|[0-3]?\d[-/][0-3]?\d[-/]\d\d(?:\d\d)?"
    rf"|[0-3]?\d\. ?[01]?\d\. ?\d{{4}}|[0-3]\d\.[01]\d\.\d\d|{_YEAR}[-/][01]\d|[01]?\d/{_YEAR}"
    rf"|(?:{_DAY}\.?[- /]?)?{_MONTH}[- /,]*(?:\d\d|\d{{4}})|{_MONTH} +{_DAY},? \d{{4}}"
    rf"|{_DAY}[- ]{_MONTH}|{_YEAR}[- ]{_MONTH}(?:[- ]{_DAY})?|\d{{4}}年\d\d?月(?:\d\d?日)?"
    rf"|{_YEAR}[01]\d[0-3]\d(?=T)"
)
_TIME = (
    r"(?:\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?|[0-2]\d\.[0-5]\d\.[0-5]\d|(?<=T)\d{4,6}|\d\d?(?= ?[ap]m))"
    r"(?: ?[ap]\.?m\.?)?(?: ?(?:Z|[A-Z]{3,4}))?(?: ?[-+]\d\d(?::?\d\d)?)?"
)
_WEEKDAY = r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? "
DATE_OR_TIME = re.compile(rf"(?:{_WEEKDAY})?(?:{_DATE})(?:(?:T|,? +|,? at ){_TIME})?|{_TIME}", re.I)


class Amount(NamedTuple):
    """A number as written, with its value under each decimal mark that fits it."""

    values: dict[str, float]
    unit: str

    @property
    def ambiguous(self) -> bool:
        return len(set(self.values.values())) > 1


def parse_amount(text: str) -> Amount | None:
    """Read "1,234.5", "(12)", "€ 3,50", "7 %" and the like."""
    if text.isascii() and text.isdigit():
        return Amount(dict.fromkeys(_DIGITS, float(text)), "")
    match = _AMOUNT.fullmatch(text if text.isascii() else text.translate(_TO_ASCII))
    if match is None:
        return None
    outer, before, inner, digits, exponent, close, after, word, last = match.groups("")
    sign = _SIGNS.get(outer + inner + close + last)
    if sign is None:
        return None
    values = {
        mark: sign * float(digits.translate(_UNGROUPED[mark]) + exponent)
        for mark, pattern in _DIGITS.items()
        if pattern.fullmatch(digits)
    }
    return Amount(values, before + after + word) if values else None


def bound_fits(bound: Amount, unit: str) -> bool:
    """Whether a bound is in a column's unit. Among bare numbers, "65+ years" and "$100+" are."""
    if bound.unit in ("", unit):
        return True
    return not unit and (bound.unit.lower() in _YEARS or bool(CURRENCY.fullmatch(bound.unit)))


def amount_in(text: str) -> float | None:
    """Return a cell's number where the decimal mark is not yet known: the smaller that fits."""
    if _PLAIN.fullmatch(text):
        return float(text)
    amount = parse_amount(text)
    return min(amount.values.values(), key=abs) if amount else None


def parse_bound(text: str) -> Amount | None:
    """Read the limit in "65+", "<0.5", "under 18", "10+ years", "90 or more" and the like."""
    match = _BOUND.fullmatch(text) if len(text) <= _LONGEST_BOUND else None
    return parse_amount("".join(match.groups(""))) if match else None


def write_cell(value: object, decimal: str | None = None) -> str:
    """Return a typed value as one line of text that reads back as the same value."""
    if isinstance(value, float | Decimal):
        text = str(value).removesuffix(".0")
        # Unlike 9.471, 9.4710 cannot be taken for thousands.
        if text[-4:-3] == "." and text[-3:].isdigit():
            text += "0"
        return text.replace(".", decimal or ".")
    return "" if value is None else " ".join(str(value).splitlines())
