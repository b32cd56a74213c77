import json
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from tabletop import noise

from hedgerow import HedgerowError, Tracker, Words

STORED = Path(__file__).parent / "format-1"


@pytest.fixture
def state(tmp_path):
    tracker = Tracker()
    tracker.update(noise(300, 2))
    tracker.save(tmp_path / "state")
    return tmp_path / "state"


@pytest.mark.parametrize("method", ["tuned", "inc-chc"])
def test_a_state_of_format_1_opens_whole(method, weather, tmp_path):
    """The files were written from every 100th row of the weather sample."""
    tracker = Tracker.load(STORED / f"{method}.state")
    tracker.save(tmp_path / "again")
    stored, again = (zipfile.ZipFile(p) for p in (STORED / f"{method}.state", tmp_path / "again"))
    assert json.loads(again.read("state.json")) == json.loads(stored.read("state.json"))
    assert all(again.read(name) == stored.read(name) for name in ("values.npy", "counts.npy"))
    with pytest.raises(HedgerowError, match="added before"):
        tracker.update(weather[::100])
    assert not tracker.update(weather[1::100]).shifted and tracker.rows == 524


def test_a_words_file_of_format_1_opens_whole():
    words = Words.load(STORED / "words.json")
    assert words.to_dict() == json.loads((STORED / "words.json").read_text())
    assert words["temp"].locked and words["origin"].crisp and words["dewp"].parameters["alpha"]


def test_damage_anywhere_is_refused_or_harmless(state):
    whole, words = state.read_bytes(), Tracker.load(state).words.to_dict()
    refused = 0
    for at in range(0, len(whole), 97):
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 255]) + whole[at + 1 :]):
            state.write_bytes(damaged)
            try:
                assert Tracker.load(state).words.to_dict() == words
            except HedgerowError as error:
                refused += "damaged" in str(error)
            assert state.read_bytes() == damaged
    assert refused > 1.9 * len(whole) / 97


def test_a_newer_state_is_left_untouched(state):
    with zipfile.ZipFile(state, "w") as archive:
        archive.writestr("state.json", '{"format": 2}')
    before = state.read_bytes()
    with pytest.raises(HedgerowError, match=r"format 2.*upgrade"), Tracker.editing(state):
        pass
    assert state.read_bytes() == before


def test_a_stale_tracker_cannot_undo_an_update(state):
    one, other = Tracker.load(state), Tracker.load(state)
    one.update(noise(100, 2, 1))
    other.update(noise(100, 2, 2))
    one.save(state)
    with pytest.raises(HedgerowError, match="updated since"):
        other.save(state)
    one.save(state)


def test_threads_lose_no_update(state):
    def edit(seed):
        with Tracker.editing(state) as tracker:
            tracker.update(noise(100, 2, seed))

    shared = Tracker.load(state)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(edit, range(1, 5)))
        list(pool.map(shared.update, [noise(100, 2, seed) for seed in range(1, 5)]))
    assert Tracker.load(state).rows == shared.rows == 700


def test_ten_columns_stay_under_five_megabytes(census, tmp_path):
    tracker = Tracker()
    tracker.update(census)
    tracker.update(census * 1.5)
    tracker.save(tmp_path / "state")
    assert (tmp_path / "state").stat().st_size < 5e6
