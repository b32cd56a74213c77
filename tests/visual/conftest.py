import shutil

import numpy as np
import polars as pl
import pytest

import hedgerow
from hedgerow.samples import sample_bytes

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="package")
def weather():
    return pl.read_csv(sample_bytes("weather"), infer_schema_length=None, try_parse_dates=True)


@pytest.fixture(scope="package")
def rules(weather):
    return hedgerow.mine(weather, top=40, independent=True)


@pytest.fixture(scope="package")
def every_rule(weather, rules):
    return hedgerow.mine(
        weather, words=rules.words, all_rules=True, min_support=0.03, min_confidence=0.5
    )


@pytest.fixture(scope="package")
def changes(weather):
    tracker = hedgerow.Tracker(independent=True)
    tracker.update(weather[:9000])
    return tracker.update(weather[9000:])


@pytest.fixture(scope="package")
def awkward_names():
    return ["</script><b>", "=1+1", "[red]", "$x$", "esc\x1b[31m", "größe", r"$\nope$", "<r>&</r>"]


@pytest.fixture(scope="package")
def awkward(awkward_names):
    """Columns with awkward names, and one with those names as categories. All go together."""
    rng = np.random.default_rng(0)
    kind = rng.integers(len(awkward_names), size=1600)
    numbers = {name: (kind == at) * 10 + rng.random(1600) for at, name in enumerate(awkward_names)}
    return pl.DataFrame(numbers | {"kind": [awkward_names[at] for at in kind]})


@pytest.fixture(scope="package")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("no chromium on PATH to open the report in")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=FLAGS)
        yield browser
        browser.close()


@pytest.fixture
def visit(browser, tmp_path):
    """Open a result's report. The test fails on any console message, or any other request."""
    page, path, faults = browser.new_page(has_touch=True), tmp_path / "report.html", []
    page.set_default_timeout(20_000)
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on(
        "request",
        lambda request: (
            request.url.startswith((path.as_uri(), "blob:")) or faults.append(request.url)
        ),
    )

    def open_report(result, **options):
        if isinstance(result, str):
            path.write_text(f"<!doctype html><meta charset=utf-8>{result}", encoding="utf-8")
        else:
            result.report(path, **options)
        page.goto(path.as_uri())
        return page

    yield open_report
    page.close()
    assert not faults
