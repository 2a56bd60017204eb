"""A click acts on what is on screen: straight after typing, twice over, and beside another tab."""

import pandas as pd
import pytest
from playwright.sync_api import expect

import cutline
from tests.made_up import SAMPLES, predictions

SURVEY = SAMPLES / "pipeline_survey.csv"


def type_then_press(visitor, box, text, control, way):
    """With no pause at all between the last key and the press."""
    page = visitor.page
    control.scroll_into_view_if_needed()
    box.focus()
    place = control.bounding_box()
    x, y = place["x"] + place["width"] / 2, place["y"] + place["height"] / 2
    page.keyboard.press("Control+a")
    page.keyboard.type(text)
    page.touchscreen.tap(x, y) if way == "tap" else page.mouse.click(x, y, delay=120 if way == "slow click" else 0)


@pytest.mark.parametrize("way", ["tap", "click", "slow click"])
def test_a_press_straight_after_typing_acts_on_the_new_text(way, arrive):
    visitor = arrive(has_touch=True).open("decide")
    page = visitor.page
    type_then_press(
        visitor, page.get_by_label("Catch at least (%)"), "95", page.get_by_role("button", name="Use this"), way
    )
    best = cutline.choose(SURVEY, min_recall=0.95).policy
    expect(page.get_by_text(f"Every page now uses “{best.model}” at {best.rule.overall.threshold}.")).to_be_visible()
    assert visitor.settled().go("Explore").value("threshold") == best.rule.overall.threshold

    other = page.locator("[name=model]").last
    with visitor.rerun():
        type_then_press(visitor, page.get_by_label("Exact value"), "0.123", other, way)
    expect(page.locator("tr.cl-focus")).to_contain_text(other.inner_text())
    assert "0.123" in page.locator(".cl-models tbody tr", has_text=best.model).inner_text()

    visitor.settled().go("Report")
    for remarks in ("First thoughts", "Second thoughts"):
        with page.expect_download() as waiting:
            button = page.get_by_role("button", name="Download the report")
            type_then_press(visitor, page.get_by_label("Your remarks"), remarks, button, way)
        assert remarks in waiting.value.path().read_text(encoding="utf-8")
        page.wait_for_timeout(350)
    for is_ticked in (True, False):
        with visitor.rerun():
            type_then_press(
                visitor, page.get_by_label("Title"), str(is_ticked), page.get_by_text("Include the most"), way
            )
        page.wait_for_timeout(500)
        assert visitor.settled().page.get_by_role("checkbox").is_checked() == is_ticked


def test_a_click_after_refused_text_does_nothing_and_the_reason_stays(visitor):
    page = visitor.go("Decide").page
    with visitor.rerun():
        type_then_press(
            visitor,
            page.get_by_label("Catch at least (%)"),
            "lots",
            page.get_by_role("button", name="Use this"),
            "click",
        )
    page.wait_for_timeout(400)
    assert ("“lots” is not a number" in visitor.text, "Every page now uses" in visitor.text) == (True, False)
    assert "not a number" not in visitor.click("Gain and lift").text


def test_a_thousand_is_a_thousand_wherever_it_is_typed(visitor, saved):
    visitor.upload(
        saved(
            predictions(300, 1).assign(model_a=lambda rows: 3000 * rows["model_a"]).rename(columns={"model_a": "score"})
        )
    )
    assert visitor.fill("Exact value", "1,000").value("threshold") == 1000
    assert visitor.go("Inspect").fill("Exact value", "1,200").go("Explore").value("threshold") == 1200


@pytest.mark.parametrize("gap", [0, 150, 400])
def test_a_double_click_removes_one_model(gap, visitor, saved):
    page = visitor.upload(saved(predictions(200, 4))).go("Data").page
    (button := page.get_by_role("button", name="Remove", exact=True).first).scroll_into_view_if_needed()
    place = button.bounding_box()
    with visitor.rerun():
        page.mouse.move(place["x"] + 10, place["y"] + 10)
        for count in (1, 2):
            page.mouse.down(click_count=count)
            page.mouse.up(click_count=count)
            page.wait_for_timeout(gap)
    page.wait_for_timeout(300)
    assert [box.input_value() for box in page.get_by_label("Model name").all()] == ["model_b", "model_c", "model_d"]


def test_each_tab_has_its_own_view_of_one_project(visitor, saved):
    frame = predictions(3000, 3).assign(town=["a", "b", "c"] * 1000)
    _, false_alarms, missed, _ = visitor.upload(saved(frame)).counts
    second = visitor.go("Inspect").click("Missed").new_tab("inspect").click("False alarm")
    assert len(pd.read_csv(visitor.download("Download"))) == missed
    assert len(pd.read_csv(second.download("Download"))) == false_alarms
    assert f"Download {missed:.0f} rows" in visitor.reload().text

    visitor.go("Compare").click("Head to head").pick("Filter by", "town").fill("Filter", "a")
    assert f"Download {missed:.0f} rows" in visitor.go("Inspect").text

    visitor.go("Data")
    second.go("Data").fill("Model name", "Second").fill("Model name", "Other", 1)
    visitor.fill("Model name", "First")
    assert [box.input_value() for box in visitor.page.get_by_label("Model name").all()] == ["First", "Other", "model_c"]

    visitor.go("Explore").click("Present")
    assert "Leave the presentation" not in second.go("Compare").go("Explore").text
    visitor.hold_slider(0.3)
    assert "Leave the presentation" in visitor.release().reload().text
    assert second.reload().value("threshold") == visitor.value("threshold") != 0.5


def test_an_answer_in_a_stale_tab_undoes_nothing(visitor, saved):
    frame = predictions(200, 1).assign(label=lambda rows: rows["label"].map({0: "cat", 1: "dog"}))
    second = visitor.upload(saved(frame)).new_tab()
    visitor.click("dog")
    assert "Real cases have “dog”" in second.click("cat").text
    second.go("Data")
    visitor.go("Data").click("Remove file")
    assert "Sample:" in second.click("Remove file").text


def test_a_refused_paste_stays_to_be_corrected(visitor):
    visitor.go("Data").page.get_by_text("Or paste a table").click()
    box, button = visitor.page.get_by_label("Pasted table"), visitor.page.get_by_role("button", name="Read it")
    box.fill("label,score\n1,0.9,7\n0,0.2,8\n1,0.3,9")
    button.click()
    expect(visitor.page.get_by_text("has 3 cells")).to_be_visible()
    expect(box).to_have_value("label,score\n1,0.9,7\n0,0.2,8\n1,0.3,9")
    assert "has 3 cells" not in visitor.settled().click("Dismiss").text
    box.fill("label,score\n1,0.9\n0,0.2\n1,0.3")
    button.click()
    expect(visitor.page.get_by_text("3 rows, 2 columns")).to_be_visible()
    expect(box).to_have_value("")
