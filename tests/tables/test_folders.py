"""Several files as one table: none counts twice, and none is left out without a word."""

import gzip
import os
import sys

import polars as pl
import pytest

import hedgerow
from hedgerow.errors import HedgerowError
from hedgerow.tables import AllSkipped, open_source

JAN, FEB = "a,b\n1,x\n2,y\n", "a,b\n3,x\n4,y\n"


def test_the_same_file_is_read_once(save, tmp_path, read):
    jan, _ = save(JAN, "sales/jan.csv"), save(FEB, "sales/feb.csv")
    (tmp_path / "latest.csv").symlink_to(jan)
    roundabout = tmp_path / "sales" / ".." / "sales" / "jan.csv"
    for again in (jan, roundabout, tmp_path / "latest.csv", jan.parent, tmp_path / "*" / "j*.csv"):
        frame, notices = read([jan.parent, again])
        assert sorted(frame["a"]) == [1, 2, 3, 4]
        assert "only once" in notices


def test_a_copy_is_left_out(save, tmp_path):
    jan, feb = save(JAN, "jan.csv"), save(FEB, "feb.csv")
    copies = save(JAN, "jan - Copy.csv"), save(gzip.compress(FEB.encode()), "feb.csv.gz")
    with open_source(tmp_path) as source:
        assert [part.path for part in source.parts] == [feb, jan]
        assert set(source.files) == {jan, feb, *copies}
        assert all(copy.name in source.notices[0] for copy in copies)


def test_files_that_differ_only_at_the_end_both_count(save, tmp_path, read):
    for last in (1, 2):
        save("a,b\n" + "1,x\n" * 300_000 + f"{last},x\n", f"{last}.csv")
    assert read(tmp_path)[0].height == 600_002


def test_skipped_files(save, tmp_path):
    jan, feb = save(JAN, "jan.csv"), save(FEB, "feb.csv")
    with open_source(tmp_path, skip=lambda path: path == jan) as source:
        assert ([part.path for part in source.parts], source.files) == ([feb], (feb, jan))
    with pytest.raises(AllSkipped):
        open_source(tmp_path, skip=lambda _: True)


def test_hidden_tables_get_a_notice_and_markers_do_not(save, tmp_path, read):
    save(JAN, "jan.csv")
    for marker in ("_SUCCESS", ".jan.csv.crc", "._jan.csv", "~$jan.xlsx", ".DS_Store"):
        save("", marker)
    assert read(tmp_path)[1] == ""
    save(FEB, "_feb.csv")
    frame, notices = read(tmp_path)
    assert frame.height == 2
    assert "Left out '_feb.csv' in" in notices


@pytest.mark.parametrize("suffix", ["csv", "json"])
def test_what_hedgerow_wrote_is_not_data(suffix, birds, tmp_path, read):
    (birds.write_csv if suffix == "csv" else birds.write_json)(tmp_path / f"birds.{suffix}")
    rules = hedgerow.mine(tmp_path, all_rules=True, min_confidence=0.3)
    for kind in ("csv", "json", "parquet", "xlsx"):
        rules.save(tmp_path / f"rules.{kind}")
    rules.words.save(tmp_path / "words.json")
    hedgerow.itemsets(birds).save(tmp_path / "itemsets.csv")
    for table in (tmp_path, list(tmp_path.iterdir())):
        frame, notices = read(table)
        assert frame.shape == birds.shape
        assert "which hedgerow wrote" in notices
    assert read(tmp_path / "rules.csv")[0].height == len(rules)
    with open_source(tmp_path) as source:  # So the next run may write its rules there again.
        assert source.files == (tmp_path / f"birds.{suffix}",)


@pytest.mark.parametrize(
    ("log", "kind"),
    [
        ("_delta_log/00000000000000000000.json", "Delta Lake"),
        ("metadata/v1.metadata.json", "Iceberg"),
        (".hoodie/hoodie.properties", "Hudi"),
    ],
)
def test_a_table_with_a_log_is_refused(log, kind, save, tmp_path, read):
    save("{}", f"sales/{log}")
    files = [save("", f"sales/data/{number}.parquet") for number in range(2)]
    for number, file in enumerate(files):
        pl.DataFrame({"a": [number]}).write_parquet(file)
    for table in (tmp_path, tmp_path / "sales", files[0].parent, files[0].with_name("*.parquet")):
        with pytest.raises(HedgerowError, match=f"{kind} format.*deleted"):
            read(table)
    assert kind in read(files)[1]


@pytest.mark.parametrize("suffix", ["parquet", "csv"])
def test_folder_names_are_columns(suffix, save, tmp_path, read):
    root = tmp_path / "run=1"
    for folder in (
        "year=2024/region=north%2Feast/_zip=02134",
        "year=2025/region=__HIVE_DEFAULT_PARTITION__/_zip=10115",
        "year=__HIVE_DEFAULT_PARTITION__/region=south/_zip=10115",
    ):
        file = save("", f"run=1/{folder}/part.{suffix}")  # The same bytes in each.
        getattr(pl.DataFrame({"a": [1], "b": [2]}), f"write_{suffix}")(file)
    expected = {
        "a": [1, 1, 1],
        "b": [2, 2, 2],
        "year": [2024, 2025, None],
        "region": ["north/east", None, "south"],
        "_zip": ["02134", "10115", "10115"],
    }
    for table in (root, root / "**" / f"*.{suffix}", sorted(root.rglob("part.*"))):
        assert read(table)[0].to_dict(as_series=False) == expected
    with open_source(root) as source:
        assert source.shards(100)[0].only(["year"]).read()[0].rows() == [(2024,)]
    assert read(file)[0].columns == ["a", "b"]


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere a file's name is always Unicode.")
@pytest.mark.parametrize("suffix", ["parquet", "csv"])
def test_a_name_that_is_not_utf8(suffix, tmp_path, read):
    path = tmp_path / os.fsdecode(b"caf\xe9." + suffix.encode())
    with path.open("wb") as file:
        getattr(pl.DataFrame({"a": [1.5, 2.5, float("inf")]}), f"write_{suffix}")(file)
    for table in (path, tmp_path):
        frame, notices = read(table)
        assert frame["a"].to_list() == [1.5, 2.5, None]
        assert b"caf\\xe9" in notices.encode()
