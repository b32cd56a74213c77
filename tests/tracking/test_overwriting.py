"""No work of the user's is replaced unasked."""

import json

import pytest
from tabletop import AB, THREE_WORDS, noise

import hedgerow
from hedgerow import HedgerowError, Tracker


def tracking(seed):
    tracker = Tracker()
    tracker.update(noise(100 + seed, 2, seed))
    return tracker


def test_another_state_is_replaced_only_by_force(tmp_path):
    tracking(0).save(tmp_path / "s")
    with pytest.raises(HedgerowError, match="`force=True`"):
        tracking(1).save(tmp_path / "s")
    assert Tracker.load(tmp_path / "s").rows == 100
    tracking(1).save(tmp_path / "s", force=True)
    assert Tracker.load(tmp_path / "s").rows == 101


def edited(how):
    words = hedgerow.learn(AB).to_dict()
    if how == "locked":
        words["columns"]["a"]["locked"] = True
    elif how == "renamed":
        words["columns"]["a"]["terms"][0]["name"] = "cheap"
    elif how == "typed":
        words["columns"]["a"]["terms"] = THREE_WORDS
    return json.dumps(words)


@pytest.mark.parametrize("how", ["locked", "renamed", "typed"])
def test_edited_words_are_kept(tmp_path, how):
    (path := tmp_path / "w.json").write_text(edited(how))
    for result in (
        hedgerow.learn(AB),
        hedgerow.mine(AB),
        hedgerow.learn(AB, words=path, exclude="a"),
    ):
        with pytest.raises(HedgerowError, match="holds locked or edited words for a"):
            result.save(path)
    assert path.read_text() == edited(how)
    before = hedgerow.Words.load(path)["a"]
    hedgerow.learn(AB, words=path).save(path)
    assert hedgerow.Words.load(path)["a"] == before
    hedgerow.learn(AB).save(path, force=True)
    assert hedgerow.Words.load(path)["a"] != before


@pytest.mark.parametrize("options", [{}, {"terms": 9}, {"method": "hedge", "levels": 5}])
def test_words_that_were_only_learned_can_be_learned_again(tmp_path, weather, options):
    hedgerow.learn(weather[::9], generations=1, **options).save(tmp_path / "w.json")
    hedgerow.learn(AB).save(tmp_path / "w.json")
    assert list(hedgerow.Words.load(tmp_path / "w.json").columns) == ["a", "b", "y"]
