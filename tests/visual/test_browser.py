"""The report, used in a real browser."""

import numpy as np
import pytest

import hedgerow
from hedgerow.model.phrases import percent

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
    assert "time_hour: dates or times" in page.inner_text("#columns")
    assert "product" in page.inner_text("#settings")


def test_table_agrees_with_the_rules_page_by_page(visit, every_rule):
    page = visit(every_rule)
    page.click("#next")
    rows = [row.split("\t") for row in page.locator(ROWS).all_inner_texts()]
    assert [[*row[1:5], row[6]] for row in rows] == [
        [
            rule["if"],
            rule["then"],
            *(percent(rule[m]) for m in ("confidence", "base_rate", "support")),
        ]
        for rule in every_rule[25:50].to_polars().to_dicts()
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
    page.mouse.move(x - 6, y + 6)
    page.mouse.down()
    page.mouse.move(x + 6, y - 6)
    page.mouse.up()
    assert widest in listed(page) and matching(page) < 5
    page.hover(ROWS)
    assert page.is_visible("#ring")


def test_works_by_keyboard(visit, rules):
    page = visit(rules)
    page.focus("[type=reset]")
    for key in ["Tab"] * 4 + ["Enter"] + ["Tab"] * 4 + ["Enter"]:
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
