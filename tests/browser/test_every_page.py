"""What must hold on every page and in every export."""

import csv
import sys
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.made_up import class_scores, predictions

AXE = Path(sys.prefix) / "node_modules/axe-core/axe.min.js"
TOPICS = {
    "Explore": [],
    "Decide": [
        "Gain and lift",
        "Are the scores",
        "Decision curve",
        "Ship it",
        "Three bands",
        "By costs",
        "Use these bands",
    ],
    "Explore again": [],
    "Compare": ["Same recall", "Show 95%", "Every metric", "Head to head", "Every pair"],
    "Groups": ["Strengths"],
    "Inspect": [],
    "Report": [],
    "Data": [],
}
# The addresses are the server's own, and lead nowhere.
MARKUP = ["=![x](/trap1) [a](/trap2)", "@</script><img src=/trap3 onerror=trap()>", '+<a href="/trap4">%{x}</a> **b**']


def tour(visitor, topics):
    for title, buttons in topics.items():
        yield visitor if title == "Explore" else visitor.go(title.removesuffix(" again"))
        for button in buttons:
            yield visitor.click(button)


def assert_text_stayed_text(visitor):
    assert not visitor.page.locator("a[href*=trap], a[*|href*=trap], img[src*=trap], strong:text-is('b')").count()
    assert not [url for url in visitor.requests if "trap" in url and not url.startswith("data:")]


def assert_no_formulas(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        cells = [cell for row in csv.reader(file) for cell in row]
    assert any("trap" in cell for cell in cells)
    assert not [cell for cell in cells if cell.startswith(("=", "@", "+"))]


def test_markup_in_file_model_and_slice_names_stays_text(visitor, arrive, saved):
    frame = predictions(2000)
    frame[MARKUP[2]] = np.where(frame["model_a"] > 0.4, *MARKUP[:2])
    frame = frame.rename(columns={"model_a": f"{MARKUP[0]} score", "model_b": f"{MARKUP[1]} score"})
    visitor.upload(saved(frame, "![x](trap5) **b** <img src=trap6>.csv"))
    assert_no_formulas(visitor.download("Download the threshold table"))
    assert_no_formulas(visitor.go("Inspect").download("Download"))
    visitor.go("Report").fill("Title", MARKUP[1]).fill("Your remarks", MARKUP[0]).fill("We are looking for…", MARKUP[1])
    report = saved(visitor.download("Download the report").read_bytes(), "report.html")
    for _ in tour(visitor.go("Explore"), TOPICS):
        assert_text_stayed_text(visitor)

    client = arrive(report.as_uri())
    client.page.goto(client.address)
    expect(client.page.locator("h1")).to_have_text(MARKUP[1])
    expect(client.page.locator(".main-svg").first).to_be_visible()
    assert_text_stayed_text(client)


def test_markup_in_a_question_stays_text(visitor, saved):
    frame = predictions(200, 3).set_axis(["label", *MARKUP], axis=1)
    visitor.upload(saved(frame * [1, 9, 9, 9], "**b** ![x](trap5).csv"))
    expect(visitor.page.get_by_role("button", name=MARKUP[0], exact=True)).to_be_visible()
    assert_text_stayed_text(visitor)


def test_markup_in_class_names_stays_text(visitor, saved):
    frame = class_scores(300, 3)
    visitor.upload(saved(frame.assign(label=np.sort(MARKUP)[frame["label"]])))
    for _ in tour(visitor, {"Explore": [], "Decide": [], "Data": [], "Classes": ["By class", "Confusion matrix"]}):
        assert_text_stayed_text(visitor)
    for name in ("rows (CSV)", "Download as CSV: True class, +", "Download as CSV: True class, Taken"):
        assert_no_formulas(visitor.download(name))


@pytest.mark.skipif(not AXE.exists(), reason="axe-core is not installed: make .venv/.axe")
@pytest.mark.parametrize("theme", ["light", "dark"])
def test_axe_finds_nothing_serious_in_our_markup(theme, arrive):
    visitor = arrive(color_scheme=theme).open()
    visitor.page.evaluate(AXE.read_text())
    for _ in tour(visitor, TOPICS | {"Learn": ["5. "]}):
        found = visitor.page.evaluate("axe.run('.cl, [data-testid=stHtml]')")
        assert found["passes"]
        serious = [one for one in found["violations"] if one["impact"] in ("serious", "critical")]
        assert not [(one["id"], node["html"], node["failureSummary"]) for one in serious for node in one["nodes"][:3]]


@pytest.mark.parametrize("path", ["", "decide", "compare", "groups", "inspect", "learn", "report", "data"])
def test_nothing_spills_sideways_on_a_phone(path, arrive):
    main = arrive(width=390, height=844).open(path).page.get_by_test_id("stMain")
    assert main.evaluate("(main) => main.scrollWidth - main.clientWidth") == 0
