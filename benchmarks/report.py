"""Measure a report of 100,000 rules: its size, and the time to write, open and use it."""

import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

import hedgerow

RULES = 100_000
REPEATS = 3
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
PAINTED = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"


def seconds(step: Callable[[], object]) -> float:
    start = time.perf_counter()
    step()
    return time.perf_counter() - start


def visit(browser: Browser, path: Path) -> dict[str, float]:
    """Time each step until the page has been painted again."""
    with browser.new_page() as page:
        steps = {
            "open": lambda: page.goto(path.as_uri()),
            "sort": lambda: page.dispatch_event("th[data-key=lift]", "click"),
            "search": lambda: page.fill("[name=search]", "age_head is high"),
            "look closer": lambda: page.dispatch_event("#table tbody tr", "click"),
        }
        times = {
            name: seconds(lambda step=step: (step(), page.evaluate(PAINTED)))
            for name, step in steps.items()
        }
        assert f"{RULES:,}" in page.inner_text("#count") and page.is_visible("#detail")
    return times


def main(data: Path) -> None:
    wanted = {"min_support": 0.002, "min_confidence": 0.3, "max_length": 5}
    rules = hedgerow.mine(data / "census.csv", all_rules=True, **wanted)[:RULES]
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        path = Path(folder) / "report.html"
        writing = seconds(lambda: rules.report(path))
        print(
            f"{len(rules):,} rules: {path.stat().st_size / 1e6:.1f} MB, written in {writing:.2f} s"
        )
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)
        visits = [visit(browser, path) for _ in range(REPEATS)]
        browser.close()
    for step in visits[0]:
        print(f"{step}: {sorted(times[step] for times in visits)[REPEATS // 2]:.2f} s")
