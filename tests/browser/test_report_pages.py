"""The report as it is previewed and printed."""

import shutil
import subprocess

import pytest
from PIL import Image
from playwright.sync_api import expect

import cutline
from cutline.project.choices import SECTIONS
from tests.made_up import SAMPLES

TOO_SMALL_OR_CUT = """() => [...document.querySelectorAll("main *")].filter((one) => {
  const hasText = [...one.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());
  if (!hasText || !one.checkVisibility()) return false;
  const style = getComputedStyle(one), isCut = style.overflow === "hidden" && one.scrollWidth > one.clientWidth + 1;
  return parseFloat(style.fontSize) < 40 / 3 || isCut || one.getBoundingClientRect().right > 703;
}).map((one) => one.outerHTML.slice(0, 200))"""


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is not installed")
def test_it_prints_whole_at_ten_points_and_page_one_stands_alone(arrive, tmp_path):
    goal = {"cost_fp": 5, "cost_fn": 90, "cost_review": 1, "review": True, "min_recall": 0.8, "volume": 2e6}
    path = tmp_path / "report.html"
    cutline.report(SAMPLES / "card_payments.csv", path, **goal, sections=list(SECTIONS), include_rows=True)
    page = arrive(path.as_uri(), width=703).page
    page.emulate_media(media="print")
    page.goto(path.as_uri())
    expect(page.locator("[data-chart]:has(.main-svg)")).to_have_count(11)
    assert page.evaluate(TOO_SMALL_OR_CUT) == []
    page.pdf(path=tmp_path / "report.pdf", format="A4")
    text = subprocess.run(["pdftotext", "-layout", tmp_path / "report.pdf", "-"], capture_output=True, text=True).stdout
    first, rest = text.split("\f", 1)
    assert all(part in first for part in ("Recommendation", "Cost a day", "It held", "What it costs", "Reviewed:"))
    assert all(heading in rest and heading not in first for heading in (*SECTIONS.values(), "Methods"))


def test_the_preview_follows_the_form(visitor, tmp_path):
    Image.new("RGBA", (900, 200), "teal").save(logo := tmp_path / "logo.png")
    visitor.go("Report").fill("Author", "Survey team").fill("Your remarks", "# Next\n- **Refit** in May")
    preview = visitor.click("Calibration").upload(logo).page.frame_locator("iframe")
    expect(preview.locator("header").first).to_contain_text("Survey team")
    expect(preview.locator(".remarks li strong")).to_have_text("Refit")
    expect(preview.get_by_alt_text("Logo")).to_be_visible()
    expect(preview.locator("[data-chart]:has(.main-svg)")).to_have_count(4)
    html = visitor.download("Download the report").read_text()
    assert all(part in html for part in ("Survey team", "<h2>Calibration", 'alt="Logo"'))


def test_the_section_on_bands_is_offered_once_there_are_bands(visitor):
    assert "The three bands" not in visitor.go("Report").click("Calibration").text
    visitor.go("Decide").click("Three bands").click("By costs").click("Use these bands").go("Report")
    preview = visitor.page.frame_locator(".st-key-preview iframe")
    for title in ("The three bands", "Calibration"):
        expect(preview.get_by_role("heading", name=title)).to_be_attached()
    assert "The three bands" in visitor.text


def test_a_threshold_that_was_moved_by_hand_is_still_shown_on_the_test_rows(visitor):
    visitor.go("Data").click("Card payments").go("Decide").click("Use this threshold").go("Explore")
    visitor.hold_slider(0.6)
    visitor.release()
    caught = visitor.value("tp")
    preview = visitor.go("Report").page.frame_locator(".st-key-preview iframe")
    expect(preview.locator(".first-page")).to_contain_text(f"rows of “test”, it catches {caught:,.0f} of")
