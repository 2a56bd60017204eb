"""The strip that heads each page, and what can be taken away."""

import xml.etree.ElementTree as ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.made_up import class_scores, predictions
from tests.oracles import counts_by_loop

FRAME = predictions(4000, 3, 0.1).assign(site=np.resize(["north", "south"], 4000))


def truth(name, threshold):
    return counts_by_loop(FRAME["label"], FRAME[name], threshold)


def opacity(visitor):
    return visitor.page.locator(".st-key-follows")


def test_each_page_is_exact_while_the_slider_is_held_and_shares_its_threshold(visitor, saved):
    visitor.upload(saved(FRAME))
    threshold = 0.5
    for title, along in {"Compare": 0.3, "Groups": 0.8, "Inspect": 0.45, "Decide": 0.65}.items():
        assert visitor.go(title).value("threshold") == threshold
        sent = visitor.page.evaluate("window.sent")
        visitor.hold_slider(along)
        assert visitor.value("threshold") != threshold
        threshold = visitor.value("threshold")
        assert (visitor.value("tp"), visitor.value("fp")) == truth("model_a", threshold)[:2]
        assert visitor.page.evaluate("window.sent") == sent
        visitor.release()
    with visitor.rerun() as page:
        page.locator("[name=focus]").select_option(label="model_c")
    assert visitor.go("Explore").counts == truth("model_c", threshold)


def test_rows_look_stale_until_the_server_has_followed(visitor):
    expect(opacity(visitor.go("Inspect").click("False alarm"))).to_have_css("opacity", "1")
    visitor.hold_slider(0.5)
    expect(opacity(visitor)).to_have_css("opacity", "0.35")
    expect(opacity(visitor.release())).to_have_css("opacity", "1")
    assert f"Download {visitor.value('fp'):,.0f} rows" in visitor.text


@pytest.mark.parametrize(("match", "key"), [("Same recall", "Recall"), ("Same number flagged", "flagged")])
def test_models_follow_each_other_live(match, key, visitor, saved):
    visitor.upload(saved(FRAME)).go("Compare").click(match).hold_slider(0.7)
    lead = visitor.value("threshold")
    board = pd.read_csv(visitor.release().download("Download the models")).set_index("Model")
    assert board["Threshold"].nunique() == 3
    assert board.assign(flagged=board["Caught"] + board["False alarm"])[key].nunique() == 1
    for name, row in board.iterrows():
        assert tuple(row[["Caught", "False alarm"]]) == truth(name, row["Threshold"])[:2]
        assert row["F1, 95% low"] < row["F1"] < row["F1, 95% high"]
    assert visitor.go("Explore").value("threshold") == lead


def test_fifty_long_names_stay_apart(visitor, saved):
    names = [f"{'gradient_boosted_trees_' * 3}depth_{depth}_{'calibrated_' * 3}score" for depth in range(50)]
    visitor.upload(saved(predictions(600, 50).set_axis(["label", *names], axis=1))).go("Compare")
    shown = visitor.page.locator(".cl-leaderboard .cl-name").all_inner_texts()
    assert sorted(shown) == sorted(f"…depth_{depth}…" for depth in range(50))
    expect(visitor.page.locator(".cl-answer")).to_contain_text("“…depth_")
    with visitor.rerun() as page:
        page.locator(".cl-leaderboard [name=model]").last.click()
    expect(visitor.page.locator(".cl-matrices .cl-focus")).to_contain_text(shown[-1])
    visitor.page.get_by_role("button", name="F1", exact=True).click()
    scores = [float(one.get_attribute("data-value")) for one in visitor.page.locator("[data-metric=f1]").all()]
    assert scores == sorted(scores, reverse=True)


def test_decide_shades_where_a_limit_is_met(visitor, saved):
    visitor.upload(saved(FRAME)).go("Decide")
    shaded, track = (visitor.page.locator(part).bounding_box() for part in (".cl-limit > i", ".cl-limit"))
    end = shaded["width"] / track["width"]
    for along, is_met in ((end - 0.03, True), (end + 0.03, False)):
        visitor.hold_slider(along)
        tp, _, fn, _ = truth("model_a", visitor.value("threshold"))
        assert (tp / (tp + fn) >= 0.9) == is_met == ("not met" not in visitor.page.locator(".cl-limit").inner_text())
    visitor.release().fill("Catch at least (%)", 100).click("Add a limit").fill("Level", 99)
    assert "No threshold gives" in visitor.text
    expect(visitor.page.locator(".cl-limit")).to_have_count(2)


def test_charts_save_with_their_title_legend_and_threshold(visitor):
    visitor.fill("Exact value", 0.625)
    for name, said in {"ROC curve": "Cautious at 0.625", "the matrix": f"{visitor.value('tn'):,.0f}"}.items():
        text = " ".join(ElementTree.parse(visitor.download(f"Save {name} as SVG")).getroot().itertext())
        assert all(part in text for part in (name.removeprefix("the "), said, "Wide net", "0.625"))
    with Image.open(visitor.go("Decide").download("Save The goal at each threshold as PNG")) as image:
        assert (image.size, len(image.getcolors(10**6)) > 100) == ((2000, 1250), True)
    table = pd.read_csv(visitor.download("Download as CSV: Model, Threshold"))
    assert table["Recall"].tolist() == ["90%"] * 3


def test_the_vocabulary_and_the_plural_reach_every_page(visitor):
    visitor.go("Data").click("Clinical").fill("Each row is a…", "piece of mail")
    assert "pieces of mail" in visitor.go("Explore").text
    assert "letters" in visitor.go("Data").fill("Its plural is…", "letters").go("Explore").text
    for title in ("Compare", "Groups", "Decide"):
        text = visitor.go(title).text
        assert "Sensitivity" in text
        assert "false alarm" not in text.lower()


@pytest.mark.parametrize("size", [(1366, 768), (390, 844)])
@pytest.mark.parametrize("with_costs", [False, True])
def test_present_fits_and_escape_leaves_it(size, with_costs, arrive):
    visitor = arrive().open()
    if with_costs:
        visitor.go("Decide").click("Three bands").click("By costs").click("Use these bands").go("Explore")
    visitor.click("Present").page.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
    expect(visitor.page.locator(".cl-present-layout")).to_be_in_viewport(ratio=1)
    with visitor.rerun() as page:
        page.keyboard.press("Escape")
    expect(visitor.page.locator(".cl-explore-layout")).to_be_visible()


def test_twenty_classes_keep_their_numbers_on_a_phone(arrive, saved):
    frame = class_scores(4000, 20)
    visitor = arrive(width=390, height=844).open().upload(saved(frame)).open("classes").click("Shares of each row")
    cells = visitor.page.locator(".cl-classes button")
    assert cells.count() == len(set(zip(frame["label"], frame.iloc[:, :-1].to_numpy().argmax(axis=1), strict=True)))
    assert cells.evaluate_all("(cells) => cells.every((one) => one.scrollWidth <= one.clientWidth)")
    with visitor.rerun():
        cells.first.click()
    assert visitor.page.locator(".cl-raw").inner_text().count("Taken for 0") > 1


def test_the_line_of_the_first_lesson_can_be_dragged(visitor):
    line, before = visitor.go("Learn").page.locator(".cl-cut").bounding_box(), visitor.value("threshold")
    with visitor.rerun() as page:
        page.mouse.move(line["x"], line["y"] + 10)
        page.mouse.down()
        page.mouse.move(line["x"] - 300, line["y"] + 10, steps=4)
        page.mouse.up()
    assert visitor.value("threshold") < before


def test_a_key_press_is_not_lost_to_a_click_on_the_handle(visitor):
    line = visitor.go("Inspect").page.locator(".cl-cut").bounding_box()
    with visitor.rerun() as page:
        visitor.slider.press("ArrowRight")
        page.mouse.click(line["x"] + 2, line["y"] + 24)
    expect(opacity(visitor)).to_have_css("opacity", "1")
    assert visitor.value("threshold") == visitor.go("Explore").value("threshold") != 0.5


def test_the_report_is_of_the_best_model_until_another_is_picked(visitor):
    assert "Use “B”" in visitor.go("Data").click("Models A, B and C").go("Report").text
    assert "“B” has a higher ROC AUC" in visitor.pick("Model", "C").text
