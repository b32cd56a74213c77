"""The notices for guesses about whole columns. Each has a place for the columns' names."""

CODES = "Read {} as categories: the digits look like codes. Use `numbers` to change that."
STORED_AS_TEXT = (
    "Read {} as categories: the numbers are stored as text. Use `numbers` to change that."
)
TEXT_AS_NUMBERS = "Read the text in {} as numbers. Use `categories` to change that."
MIXED = (
    "Read {} as categories: numbers are mixed with other text. "
    "Use `numbers` to keep only the numbers."
)
FILES_DIFFER = (
    "Read {} as categories: the kind of value differs from file to file. "
    "Use `numbers` to keep only the numbers."
)
COMPACT_DATES = "Read {} as dates, such as 20240131. Use `numbers` to change that."
MOSTLY_DATES = (
    "Read {} as dates, though some cells are other text. Use `categories` to change that."
)
DECIMAL_COMMA = "Read {} with a decimal comma. Use `decimal` to change that."
THOUSANDS = 'Read the commas in {} as thousands marks. Use `decimal="comma"` to change that.'
CHOICES = "Read {} as lists of choices, each a column of its own. Use `categories` to change that."
TICKS = "Read a blank in {} as a box that is not ticked. Use `categories` to change that."
UNIT = "Read {} as numbers, without the sign or unit. Use `categories` to change that."
NA_KEPT = (
    'Kept NA as a category in {}, among other two-letter codes. Use `missing="NA"` to drop it.'
)


def code_kept(code: int) -> str:
    return f"Kept {code} as a number in {{}}. If it means missing, use `missing={code}`."


def numbers_as_dates(counting: str) -> str:
    return f"Read {{}} as dates: the numbers look like {counting}. Use `numbers` to change that."
