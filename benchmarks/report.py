"""Measure a report of 100,000 rules: its size, and the time to write, open and use it."""

import shutil
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, sync_playwright

import hedgerow
from benchmarks.bench import Bench
from benchmarks.timing import seconds

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
PAINTED = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"


def visit(browser: Browser, path: Path, rules: int) -> dict[str, float]:
    """Time each step until the page has been painted again."""
    with browser.new_page() as page:
        steps = {
            "open": lambda: page.goto(path.as_uri()),
            "sort": lambda: page.dispatch_event("th[data-key=lift]", "click"),
            "search": lambda: page.fill("[name=search]", "age_head is high"),
            "look closer": lambda: page.dispatch_event("#table tbody tr", "click"),
        }
        times = {
            name: seconds(lambda step=step: (step(), page.evaluate(PAINTED)), repeats=1)[0]
            for name, step in steps.items()
        }
        assert f"{rules:,}" in page.inner_text("#count") and page.is_visible("#detail")
    return times


def main(bench: Bench) -> None:
    wanted = {"min_support": 0.002, "min_confidence": 0.3, "max_length": bench.size(5, 3)}
    rules = hedgerow.mine(bench.table("census"), all_rules=True, **wanted)[:100_000]
    path = bench.scratch / "report.html"
    (writing,) = seconds(lambda: rules.report(path), repeats=1)
    print(f"{len(rules):,} rules: {path.stat().st_size / 1e6:.1f} MB, written in {writing:.2f} s")
    with sync_playwright() as playwright:
        chromium = shutil.which("chromium") or playwright.chromium.executable_path
        if not Path(chromium).exists():
            print("Skipped the visit, since Chromium is not installed.")
            return
        browser = playwright.chromium.launch(executable_path=chromium, args=OFFLINE)
        visits = [visit(browser, path, len(rules)) for _ in range(bench.size(3, 1))]
        browser.close()
    for step in visits[0]:
        print(f"{step}: {median(times[step] for times in visits):.2f} s")
