import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.made_up import SAMPLES, predictions
from tests.oracles import counts_by_loop

SURVEY = pd.read_csv(SAMPLES / "pipeline_survey.csv")


def brute_force(visitor, name="Wide net", frame=SURVEY):
    return counts_by_loop(frame["label"], frame[name], visitor.value("threshold"))


def test_the_first_screen_holds_everything_without_scrolling(visitor):
    assert visitor.counts == (100, 200, 0, 9700)
    assert "Its accuracy is 98%. Flagging nothing would score 99%." in visitor.text
    for part in (".cl-lead", ".cl-matrix", ".cl-pr", ".cl-roc", ".cl-models", "[data-testid=stFileUploader]"):
        expect(visitor.page.locator(part)).to_be_in_viewport(ratio=1)


def test_counts_are_exact_while_the_slider_is_held(visitor, saved):
    frame = predictions(20_000, 2, 0.02)
    visitor.upload(*(saved(frame[["label", name]], f"{name}.csv") for name in ("model_a", "model_b")))
    sent, seen = visitor.page.evaluate("window.sent"), set()
    for along in (0.2, 0.45, 0.7, 0.97):
        visitor.hold_slider(along)
        assert visitor.counts == brute_force(visitor, "model_a", frame)
        tp, _, fn, _ = brute_force(visitor, "model_b", frame)
        assert visitor.value("recall", "model_b") == tp / (tp + fn)
        seen.add(visitor.counts)
    assert (len(seen), visitor.page.evaluate("window.sent")) == (4, sent)
    held = visitor.counts
    assert visitor.release().go("Compare").go("Explore").counts == held
    assert visitor.reload().counts == held


def test_keyboard_and_touch(arrive):
    visitor = arrive(has_touch=True).open()
    with visitor.rerun():
        for _ in range(5):
            visitor.slider.press("ArrowRight")
    expect(visitor.slider).to_be_focused()
    expect(visitor.page.locator(".cl-stale")).to_have_count(0)
    moved = visitor.value("threshold")
    assert visitor.reload().value("threshold") == moved > 0.5
    with visitor.rerun():
        visitor.slider.tap(position={"x": 100, "y": 30})
    assert visitor.value("threshold") < 0.5
    assert visitor.counts == brute_force(visitor)


def test_an_exact_value_and_beta(visitor):
    visitor.fill("Exact value", "0,612345")
    assert visitor.value("threshold") == 0.612345
    tp, fp, fn, _ = brute_force(visitor)
    assert visitor.fill("Beta", 3).value("fbeta") == pytest.approx(10 * tp / (10 * tp + 9 * fn + fp))
    table = pd.read_csv(visitor.download("Download the threshold table"))
    assert set(table["model"]) == {"Wide net", "Balanced", "Cautious"}


def test_markers_sit_on_their_curves_and_a_click_moves_them(visitor):
    chart = visitor.page.locator("[data-chart=pr]")
    area = chart.locator(".gridlayer .ygrid").first.bounding_box()
    frame = chart.bounding_box()
    with visitor.rerun() as page:
        page.mouse.click(area["x"] + area["width"] / 2, frame["y"] + frame["height"] / 2)
    name = visitor.page.locator("[name=focus] option:checked").inner_text()
    assert visitor.value("threshold") != 0.5
    assert visitor.counts == brute_force(visitor, name)
    marker = chart.locator(".cl-marker.cl-focus").bounding_box()
    ticks = {tick.text_content(): tick.bounding_box() for tick in chart.locator(".xtick text").all()}
    ends = [ticks[text]["x"] + ticks[text]["width"] / 2 for text in ("0%", "100%")]
    expected = np.interp(visitor.value("recall", name), [0, 1], ends)
    assert marker["x"] + marker["width"] / 2 == pytest.approx(expected, abs=2)


def test_models_can_keep_their_own_thresholds(visitor):
    visitor.page.get_by_role("button", name="Options").click()
    with visitor.rerun() as page:
        page.get_by_text("All models share one threshold").click()
    visitor.page.keyboard.press("Escape")
    before = visitor.value("recall", "Balanced")
    visitor.fill("Exact value", 0.9)
    assert visitor.value("recall", "Balanced") == before
    with visitor.rerun() as page:
        page.locator("[name=focus]").select_option(label="Balanced")
    assert visitor.reload().counts == counts_by_loop(SURVEY["label"], SURVEY["Balanced"], 0.5)


def test_the_table_says_when_the_average_and_f1_disagree(visitor):
    visitor.go("Data").click("Models A, B and C").go("Explore")
    expect(visitor.page.get_by_text("rank these models differently")).to_be_visible()
    for metric, best in (("precision_recall_mean", "C"), ("f1", "A")):
        expect(visitor.page.locator(f".cl-best[data-metric={metric}]")).to_have_attribute("data-model", best)


def test_a_cell_opens_its_rows(visitor):
    visitor.click("False alarm")
    rows = pd.read_csv(visitor.download("Download 200 rows"))
    assert set(rows["id"]) == set(SURVEY["id"][(SURVEY["Wide net"] >= 0.5) & (SURVEY["label"] == 0)])
    visitor.pick("Filter by", "terrain").fill("Filter", "forest")
    assert f"Download {(rows['terrain'] == 'forest').sum()} rows" in visitor.text
    assert "“terrain” is “suburb”" in visitor.go("Groups").click("Strengths and weaknesses").text
