"""The report, used in a real browser."""

import csv
import re

import numpy as np
import pytest

import hedgerow
from hedgerow.model.phrases import percent
from hedgerow.report.findings import sentence

ROWS = "#table tbody tr"


def listed(page):
    return page.eval_on_selector_all(ROWS, "rows => rows.map(row => Number(row.dataset.rule))")


def matching(page):
    return int(page.inner_text("#count").split(" of ")[1].split()[0].replace(",", ""))


def dot(page, rule):
    page.locator("canvas").scroll_into_view_if_needed()
    box, (x, y) = page.locator("canvas").bounding_box(), page.evaluate(f"scatter.place({rule})")
    return box["x"] + x, box["y"] + y


def test_opens_on_findings_with_confidence_beside_base_rate(visit, rules):
    page, first = visit(rules), rules.records()[0]
    finding = page.locator("#findings li").first
    assert finding.bounding_box()["y"] < page.viewport_size["height"] / 2
    text = finding.inner_text()
    assert f"then {first['then']['column']} is {first['then']['term']}" in text
    assert f"{percent(first['confidence'])} of these rows" in text
    assert f"{percent(first['base_rate'])} of all rows" in text
    assert "weekday or month: time_hour" in page.inner_text("#columns")
    assert f"{first['covered']:,.0f} rows" in text and "about" in text
    assert "product" in page.inner_text("#settings")


def test_table_agrees_with_the_rules_page_by_page(visit, every_rule):
    page = visit(every_rule)
    page.click("#next")
    rows = [row.split("\t") for row in page.locator(ROWS).all_inner_texts()]
    shown = every_rule[25:50]
    assert [[f"{row[1]} => {row[2]}", *row[3:6], row[7]] for row in rows] == [
        [
            sentence(shown.rule_set, at),
            f"{rule['covered']:,.0f}",
            *(percent(rule[m]) for m in ("confidence", "base_rate", "support")),
        ]
        for at, rule in enumerate(shown)
    ]


def test_sorts_both_ways(visit, every_rule):
    page, lift = visit(every_rule), every_rule.measure("lift")
    for expected in (np.sort(lift)[::-1], np.sort(lift)):
        page.click("th[data-key=lift] button")
        assert lift[listed(page)] == pytest.approx(expected[:25], rel=1e-5)


def test_filters_combine_and_clear(visit, every_rule):
    page = visit(every_rule)
    page.fill("[name=search]", "Humid is HIGH")
    kept = every_rule.filter(mentions="humid is high")
    assert 0 < matching(page) == len(kept) < len(every_rule)
    page.fill("[name=confidence]", "70")
    page.fill("[name=lift]", "1.5")
    narrower = kept.filter(min_confidence=0.7, min_lift=1.5)
    assert 0 < matching(page) == len(narrower) < len(kept)
    page.select_option("[name=conclusion]", label="humid is high")
    assert matching(page) == len(narrower.filter(conclusion="humid is high"))
    page.fill("[name=search]", "no such thing")
    assert page.inner_text("#count") == "No rule matches."
    page.click("[type=reset]")
    page.wait_for_selector(ROWS)
    assert matching(page) == len(every_rule)


def test_a_click_shows_the_words_and_what_each_condition_adds(visit, rules):
    in_words = [all(len(part) == 2 for part in [*rule["if"], rule["then"]]) for rule in rules]
    longer = rules[np.array(in_words)].filter(min_length=3)
    page, rule = visit(longer), longer.records()[0]
    page.click(ROWS)
    parts = [*rule["if"], rule["then"]]
    assert page.locator("#detail .card h3").all_inner_texts() == [p["column"] for p in parts]
    chosen = page.eval_on_selector_all("#detail .chosen", "all => all.map(g => g.dataset.word)")
    assert chosen == [part["term"] for part in parts]
    for part, without in zip(rule["if"], rule["confidence_without"], strict=True):
        line = f"{percent(without)} without “{part['column']} is {part['term']}”"
        assert line in page.inner_text("#detail-gains")


def test_an_untested_rule_takes_its_gains_from_the_shorter_rules(visit):
    degrees = [[1, 1, 1]] * 4 + [[1, 0, 0]] * 4 + [[0, 1, 0]] * 12
    found = hedgerow.mine_degrees(degrees, list("abc"), min_confidence=0.4)
    page = visit(found)
    page.click(f"{ROWS}[data-rule='{found.sentences().index('a is 0 and b is 1 => c is 2')}']")
    gains = page.inner_text("#detail-gains")
    assert "50% without “b is 1”, which adds 50.0 points" in gains
    assert "What “a is 0” adds is unknown" in gains


def test_the_scatter_is_tied_to_the_table(visit, rules):
    page, widest = visit(rules), int(rules.measure("support").argmax())
    x, y = dot(page, widest)
    page.mouse.click(x, y)
    assert rules.to_polars()["then"][widest] in page.inner_text("#detail-sentence")
    page.keyboard.press("Escape")
    page.mouse.move(x - 7, y + 7)
    page.mouse.down()
    page.mouse.move(x + 7, y - 7)
    page.mouse.up()
    assert widest in listed(page) and matching(page) < 5
    page.hover(ROWS)
    assert page.is_visible("#ring")


def test_works_by_keyboard(visit, rules):
    page = visit(rules)
    page.focus("[type=reset]")
    for key in ["Tab"] * 5 + ["Enter"] + ["Tab"] * 4 + ["Enter"]:
        page.keyboard.press(key)
    assert page.get_attribute("th[data-key=confidence]", "aria-sort") == "descending"
    assert page.is_visible("#detail")
    page.keyboard.press("Escape")
    assert not page.is_visible("#detail")
    assert page.locator(f"{ROWS}:first-child button:focus").count() == 1


@pytest.mark.parametrize("result", ["rules", "changes"])
def test_fits_a_phone(visit, result, request):
    page = visit(request.getfixturevalue(result))
    page.set_viewport_size({"width": 340, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 340


def test_print_keeps_the_content_and_drops_the_controls(visit, rules):
    page = visit(rules)
    page.emulate_media(media="print")
    assert not any(map(page.is_visible, ["#filters", "#next", "nav"]))
    assert all(map(page.is_visible, ["#findings", ROWS, "canvas", "#columns svg"]))


def test_an_update_shows_three_kinds_of_change(visit, changes):
    page = visit(changes)
    assert page.locator("#rules-changed li").count() == len(changes.rules_changed) > 0
    assert page.locator("#shifted h3").all_inner_texts() == [s.column for s in changes.shifted]
    assert page.locator("#words-moved dt").count() == len(changes.words_moved) > 0


@pytest.mark.parametrize("count", [0, 1])
def test_few_rules(visit, rules, count):
    page = visit(rules[:count])
    assert len(listed(page)) == count
    assert ("No rule was found" in page.inner_text("#findings")) == (not count)


def test_baskets_draw_only_the_items_in_rules(visit):
    lines = [(b, item) for b in range(600) for item in (f"rare{b // 2}", f"a{b % 3}", f"b{b % 3}")]
    table = dict(zip(["basket", "item"], zip(*lines, strict=True), strict=True))
    found = hedgerow.mine(table, baskets="basket,item", all_rules=True)
    drawn = visit(found).locator("#columns .card h3").all_inner_texts()
    assert sorted(drawn) == ["a0", "a1", "a2", "b0", "b1", "b2"]


def test_a_span_lights_up_each_of_its_words(visit, weather):
    found = hedgerow.explain("temp is at least medium-high => dewp is high", weather).rule
    page = visit(found)
    page.click(ROWS)
    chosen = page.eval_on_selector_all("#detail .chosen", "all => all.map(g => g.dataset.word)")
    assert chosen == ["medium-high", "high", "high"]


def test_leads_stand_apart_with_their_reason(visit, weather):
    text = visit(hedgerow.mine(weather)).inner_text("#findings")
    assert "not confirmed: the rows move together in time" in text.partition("Leads: ")[2]


def test_search_knows_direction_whole_words_sentences_and_numbers(visit, every_rule):
    page = visit(every_rule)
    page.fill("[name=search]", "dewp => temp")
    assert matching(page) == len(every_rule.filter(condition="dewp", conclusion="temp")) > 0
    page.fill("[name=search]", "emp")
    assert page.inner_text("#count") == "No rule matches."
    for typed in (page.locator("#findings .sentence").nth(3).inner_text(), "4"):
        page.fill("[name=search]", typed)
        assert listed(page)[0] == 3
    page.click("[type=reset]")
    page.select_option("[name=conclusion]", label="temp (any word)")
    assert matching(page) == len(every_rule.filter(conclusion="temp"))


def test_a_selection_survives_a_download_a_copy_and_a_reload(visit, every_rule):
    page = visit(every_rule)
    page.fill("[name=search]", "humid")
    page.click("th[data-key=lift] button")
    x, y = dot(page, listed(page)[0])
    page.mouse.move(x - 25, y - 9)
    page.mouse.down()
    page.mouse.move(x + 60, y + 90)
    page.mouse.up()
    first, count = listed(page), matching(page)
    assert 0 < count < len(every_rule.filter(mentions="humid"))
    with page.expect_download() as download:
        page.click("#download")
    rows = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
    assert len(rows) == count and [int(row["rule"]) - 1 for row in rows[:25]] == first
    page.evaluate(
        "() => { navigator.clipboard.writeText = async (text) => { window.copied = text; }; }"
    )
    page.click("#copy")
    assert page.evaluate("copied").count("\n") == count + 1
    page.click("#link")
    assert page.evaluate("copied") == page.url
    page.reload()
    assert (listed(page), matching(page)) == (first, count) and page.is_visible("#box")


def test_a_download_keeps_names_as_text(visit, awkward):
    page = visit(hedgerow.mine(awkward, all_rules=True, max_length=2))
    with page.expect_download() as download:
        page.click("#download")
    cells = [
        c
        for row in csv.reader(download.value.path().read_text("utf-8-sig").splitlines())
        for c in row
    ]
    assert any(c.startswith("'=1+1") for c in cells) and not any(c.startswith("=") for c in cells)


def test_a_printout_has_the_whole_selection_its_filter_and_whole_rows(visit, every_rule, weather):
    page = visit(every_rule, examples=weather)
    page.fill("[name=search]", "humid is high")
    page.set_viewport_size({"width": 680, "height": 900})
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert len(listed(page)) == len(every_rule.filter(mentions="humid is high")) > 25
    assert page.is_visible("#narrowed") and "humid is high" in page.inner_text("#narrowed")
    assert page.evaluate("getComputedStyle(headings[1], '::before').content") == '"When"'
    edges = page.eval_on_selector_all(
        ".figures", "all => all.map(t => t.getBoundingClientRect().right)"
    )
    assert 0 < max(edges) <= 680


def test_a_phone_can_tap_a_dot_and_always_reach_close(visit, rules):
    page = visit(rules)
    page.set_viewport_size({"width": 360, "height": 500})
    assert page.evaluate("getComputedStyle(scatter.canvas).touchAction") == "none"
    page.touchscreen.tap(*dot(page, 0))
    page.wait_for_timeout(400)
    assert page.is_visible("#detail")
    assert page.evaluate("byId('detail').scrollTop = 1e4, byId('detail').scrollTop") > 100
    assert 0 < page.locator("#detail form button").bounding_box()["y"] < 100


def test_next_a_slip_and_back_do_what_a_reader_expects(visit, every_rule):
    page = visit(every_rule)
    page.click("#next")
    assert 0 <= page.locator("#count").bounding_box()["y"] < 50 and "26 to 50" in page.inner_text(
        "#count"
    )
    page.locator("canvas").scroll_into_view_if_needed()
    corner = page.locator("canvas").bounding_box()
    for length in (6, 30):
        page.mouse.move(corner["x"] + 3, corner["y"] + corner["height"] - 3)
        page.mouse.down()
        page.mouse.move(corner["x"] + 3 + length, corner["y"] + corner["height"] - 3)
        page.mouse.up()
        assert matching(page) == len(every_rule)
    page.click(ROWS)
    page.go_back()
    page.wait_for_selector("#detail", state="hidden")
    assert "26 to 50" in page.inner_text("#count")


def test_the_category_of_a_rule_is_in_its_picture(visit):
    kinds = [f"k{at:02}" for at in range(14) for _ in range(100 - at)]
    table = {"kind": kinds, "hit": [kind == "k11" for kind in kinds]}
    page = visit(hedgerow.mine(table, target="hit is true", independent=True))
    page.click(ROWS)
    assert page.inner_text("#detail .chosen").startswith("k11")


def test_baskets_are_spoken_of_by_name(visit):
    lines = [(b, f"c{b % 9}", f"Mug {b % 9}", 1 + b % 7) for b in range(900)]
    lines += [(b, "s", "Saucer", 2) for b in range(0, 900, 9)]
    table = dict(zip("tinq", zip(*lines, strict=True), strict=True))
    text = visit(hedgerow.mine(table, baskets="t,i,q", item_names="n")).inner_text("body")
    assert re.search("Baskets with (Mug 0|Saucer) also hold", text) and "from 900 baskets" in text
    assert not re.search(r"\brows\b(?! of the table)|is present|off the chart", text)


def test_a_comparison_pictures_the_old_rows_against_the_new(visit, tmp_path):
    (tmp_path / "may.csv").write_text("kind,x\n" + "a,1\nb,2\n" * 200)
    (tmp_path / "june.csv").write_text("kind,x\n" + "a,\nc,9\nc,8\nc,9\n" * 100)
    page = visit(hedgerow.compare(tmp_path / "may.csv", tmp_path / "june.csv", target="x"))
    text = page.inner_text("#shifted")
    assert "75% june.csv" in text and "0% of may.csv; 25% of june.csv" in text
    assert "The mean of x rose" in page.inner_text("header")


def test_the_page_says_how_its_rules_were_ordered_and_chosen(visit, every_rule):
    text = visit(every_rule.filter(min_lift=2).sort("support")).inner_text("#findings")
    assert f"filtered from {len(every_rule):,} rules. They are sorted by support" in text
    assert not re.search("t-norm|gone at|1e-", visit(every_rule).inner_text("body"))


def test_a_model_shows_each_weight(visit, weather):
    model = hedgerow.fit(weather[::9], target="origin", top=4)
    page = visit(model)
    page.set_viewport_size({"width": 340, "height": 700})
    assert page.locator("#weights .bar").count() == 3 * len(model) > 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    assert visit(model._repr_html_()).locator(".bar").count() == 3 * len(model)
