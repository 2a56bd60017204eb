"""The dashboard in Chromium, with five models."""

import time
from collections import defaultdict

import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks.features import SIZES, with_slices
from benchmarks.places import many_boxes, many_roads
from benchmarks.timing import heading, row, shown, write_csv
from tests.browser.driving import CHROMIUM, Visitor, serving
from tests.made_up import class_scores

# From the input event until the frame that shows it has been laid out and painted.
PAINT = """async () => {
  const slider = document.querySelector("input[type=range]"), times = [];
  for (let step = 0; step < 200; step++) {
    await new Promise(requestAnimationFrame);
    const start = performance.now();
    slider.value = (step * 37) % slider.max;
    slider.dispatchEvent(new Event("input"));
    await new Promise((done) => setTimeout(done));
    times.push((performance.now() - start) / 1000);
  }
  return times;
}"""
FIRST_CONTENT = {
    "Decide": ".cl-answer",
    "Compare": ".cl-leaderboard",
    "Groups": ".cl-groups",
    "Inspect": "[class*=st-key-download-rows]",
    "Report": "iframe",
    "Data": ".cl-raw",
    "Explore": "[data-chart=roc] .main-svg",
}
# Polled in the page, because Playwright's own waiting backs off.
SHOWS = """([title, selector]) => document.querySelector("h1")?.textContent === title
  && [...document.querySelectorAll(selector)].some((found) => !found.closest("[data-stale=true]"))"""


def visit(visitor, path, rows, results):
    page = visitor.page

    def timed(name, action, *steps):
        with visitor.rerun():
            start = time.perf_counter()
            action()
            for title, (script, argument) in zip(name.split(" / "), steps, strict=True):
                page.wait_for_function(script, arg=argument, timeout=300_000)
                results[title].append(time.perf_counter() - start)

    def switch(title, label):
        link = page.get_by_test_id("stTopNavLink").filter(has_text=title).locator("visible=true").first
        timed(label, lambda: link.dispatch_event("click"), (SHOWS, [title, FIRST_CONTENT[title]]))

    drawn = (
        "(rows) => document.querySelector('[data-metric=total]')?.dataset.value == rows && "
        "document.querySelector('[data-chart=roc] .main-svg')"
    )
    timed("Upload to curves", lambda: page.locator("input[type=file]").set_input_files(path), (drawn, rows))

    def paint(where):
        results[f"Slider to paint on {where}, 95th percentile"].append(np.quantile(page.evaluate(PAINT), 0.95))

    for title in FIRST_CONTENT:
        switch(title, f"{title}, first content" if title != "Explore" else "Back to Explore")
        if title not in ("Report", "Data"):
            paint(title)
    switch("Compare", "Back to Compare")
    start = time.perf_counter()
    visitor.click("Same recall")
    results["Compare at the same recall, until settled"].append(time.perf_counter() - start)
    paint("Compare at the same recall")
    switch("Decide", "Back to Decide")
    box, before = page.get_by_label("Catch at least (%)"), page.locator(".cl-table").last.inner_text()
    box.fill("80")
    answered = ("() => document.querySelector('.cl-answer')?.textContent.includes('at least 80%')", None)
    resampled = (
        "(before) => { const text = [...document.querySelectorAll('.cl-table')].pop().innerText; return "
        "text.includes('unseen') && text !== before }",
        before,
    )
    timed("A changed goal, answer / A changed goal, resampled figures", lambda: box.press("Enter"), answered, resampled)
    says = "(text) => document.querySelector('.cl-answer')?.textContent.includes(text)"
    visitor.click("Three bands").click("By costs").fill("Most reviews", rows // 20)
    (box := page.get_by_label("A review costs")).fill("0.25")
    timed("Changed bands by costs, with a budget, answer", lambda: box.press("Enter"), (says, "review costs 0.25"))
    visitor.click("Use these bands").go("Explore")
    start = time.perf_counter()
    visitor.download("Save project")
    results["Save project, to the end of the download"].append(time.perf_counter() - start)
    paint("Explore with bands and costs")


def other_kinds(browser, folder):
    heading("Other uploads", "Files", "Upload to first chart")
    class_scores(1_000_000, 10, seed=52).to_parquet(folder / "classes.parquet")
    for title, paths in {
        "CSV, 1M rows of three models": [write_csv(with_slices(1_000_000, 3), folder / "plain.csv")],
        "Parquet, 1M rows of 10 classes": [folder / "classes.parquet"],
        "5,000 images, 500k detections": many_boxes(folder),
        "Roads, 2,025 junctions": many_roads(folder),
    }.items():
        with serving() as server:
            visitor = Visitor(browser, server.address).open()
            if "Roads" in title:
                visitor.upload(*paths).fill("Metres a pixel", 1)
            start = time.perf_counter()
            visitor.click("Go to Roads") if "Roads" in title else visitor.upload(*paths)
            assert "Sample:" not in visitor.text
            row(title, shown(time.perf_counter() - start))
            visitor.context.close()


def run(folder):
    results = defaultdict(list)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        for rows in SIZES:
            with_slices(rows, 5).to_parquet(path := folder / f"{rows}.parquet")
            visitor, start = Visitor(browser, ""), time.perf_counter()
            with serving() as server:
                visitor.page.goto(server.address, wait_until="commit")
                visitor.page.wait_for_function(SHOWS, arg=["Explore", FIRST_CONTENT["Explore"]])
                results["Start to first chart (the sample)"].append(time.perf_counter() - start)
                visit(visitor.settled(), path, rows, results)
            visitor.context.close()
        other_kinds(browser, folder)
    heading("The page, with five models in Parquet", "Step", *(f"{size:,} rows" for size in SIZES))
    for name, durations in results.items():
        row(name, *map(shown, durations))
