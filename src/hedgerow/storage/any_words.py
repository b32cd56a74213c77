"""Words from wherever a user may have them."""

from os import PathLike
from pathlib import Path
from typing import Any
from zipfile import is_zipfile

from hedgerow.model.words import Vocabulary
from hedgerow.storage.state_file import read_state
from hedgerow.storage.words_file import parse_words, read_words


def load_words(words: Any) -> Vocabulary:
    """Take words as an object, a dict, or the path of a words, rules or state file."""
    if words is None:
        return Vocabulary({})
    if isinstance(words, Vocabulary):
        return words
    if hasattr(words, "vocabulary"):
        return words.vocabulary
    if not isinstance(words, str | PathLike):
        return parse_words(words)
    path = Path(words).expanduser()
    return read_state(path).knowledge.words if is_zipfile(path) else read_words(path)
