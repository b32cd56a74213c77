"""Results are written under any name, and never over words that someone locked."""

import json

import pytest

import hedgerow
from hedgerow.errors import HedgerowError
from hedgerow.storage.files import write_json


def test_a_name_as_long_as_names_can_be(tmp_path):
    path = tmp_path / f"{'a' * 250}.json"
    write_json([1], path)
    assert json.loads(path.read_text()) == [1]
    assert list(tmp_path.iterdir()) == [path]


def test_locked_words_for_a_column_called_rows_are_kept(save):
    terms = [{"name": "few", "points": [None, None, 1, 2]}]
    text = json.dumps({"columns": {"rows": {"locked": True, "terms": terms}}})
    path = save(text, "words.json")
    with pytest.raises(HedgerowError, match="Will not write over"):
        hedgerow.learn({"x": [1.5, 2.5, 4, 7, 9] * 10}).save(path)
    assert path.read_text() == text
