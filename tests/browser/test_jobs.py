"""Whole jobs, from the upload to the answer."""

import numpy as np
import pytest
from playwright.sync_api import expect

import cutline
from tests.made_up import predictions
from tests.oracles import counts_by_loop


def test_fraud_models_to_a_daily_budget_and_an_offline_report(visitor, arrive, saved):
    frame = predictions(30_000, 3, 0.01, seed=7).rename(columns={"label": "is_fraud"})
    assert "“model_c” wins" in visitor.upload(saved(frame)).go("Compare").text
    visitor.go("Decide").click("Keep to a review budget").fill("Cases a day in production", 15_000)
    visitor.click("Use this threshold").click("See it on Explore")
    best = cutline.choose(frame, budget=200, volume=15_000).models[2]
    assert (visitor.value("threshold"), *visitor.counts) == (best.threshold, best.tp, best.fp, best.fn, best.tn)

    path = saved(
        visitor.go("Report").fill("Title", "Fraud review").download("Download the report").read_bytes(), "r.html"
    )
    client = arrive(path.as_uri(), offline=True)
    client.page.goto(client.address)
    expect(client.page.locator(".main-svg").first).to_be_visible()
    assert "The goal is to review at most 200 cases a day." in client.text
    for along in (0.3, 0.8):
        client.hold_slider(along)
        assert client.value("threshold") != best.threshold
        assert client.counts == counts_by_loop(frame["is_fraud"], frame["model_c"], client.value("threshold"))
    client.page.mouse.up()
    client.page.get_by_role("button", name="Back to the recommended threshold").click()
    assert client.value("threshold") == best.threshold
    assert client.page.pdf().count(b"/Type /Page\n") in (4, 5, 6)


def test_two_clinical_markers_from_a_semicolon_file(visitor, saved):
    frame = predictions(140, 2, 0.35, seed=3)
    frame = frame.assign(
        label=frame["label"].map({0: "Good", 1: "Poor"}), model_a=frame["model_a"] * 90, model_b=frame["model_b"] * 7
    )
    path = saved(
        frame.set_axis(["Outcome", "CRP", "Lactate"], axis=1).round(2).to_csv(sep=";", decimal=",", index=False)
    )
    visitor.upload(path).click("Both").click("Poor").go("Compare")
    expected = cutline.compare(path, scores=["CRP", "Lactate"], positive="Poor")
    assert expected.sentences[0] in visitor.text
    assert "gets as near as it can to “CRP”" in visitor.text
    assert "McNemar" in visitor.click("Head to head").text
    visitor.click("Show 95% confidence bands")
    expect(visitor.page.locator(".js-fill").first).to_be_attached()


def test_a_client_demo_with_a_reload_in_the_middle(visitor):
    visitor.go("Learn")
    assert "3 of the 4 flagged are fives" in visitor.text
    assert "3 of the 5 fives are caught" in visitor.text
    assert "The model scores 98% accuracy. Flagging nothing scores 99%." in visitor.click("2. The accuracy").text
    assert "F2 is best at a threshold" in visitor.click("3. Precision").click("A miss").text
    assert "“C” wins on the average, and comes last on F1." in visitor.click("4. Why F1").reload().text
    for lesson, said in (("5. ", "ROC curve flatters"), ("6. ", "Anscombe"), ("7. ", "APLS 0.496, overlap F1 97.5%")):
        assert said in visitor.click(lesson).text

    visitor.go("Data").fill("Each row is a…", "photo").fill("We are looking for…", "diggers").go("Explore")
    visitor.click("Present").hold_slider(0.8)
    counts = visitor.release().counts
    assert visitor.reload().counts == counts
    assert "of 10,000 photos" in visitor.text
    assert "cases of diggers" in visitor.text
    expect(visitor.page.locator(".cl-crowd > .cl-tp")).to_have_count(round(counts[0] / 10))
    assert visitor.click("Leave the presentation").counts == counts


def test_a_formula_joins_the_live_panel_and_a_bad_goal_says_why(visitor):
    visitor.go("Decide").click("Guarantee it").fill("Catch at least (%)", 99)
    assert "at least 408 real cases" in visitor.text
    assert "overflows" in visitor.click("Best of a metric").fill("Or your own formula", "9**9**9").text
    visitor.fill("Or your own formula", "500*tp - 20*fp").click("Use this threshold").go("Explore")
    tp, fp, _, _ = visitor.counts
    shown = [
        float(cell.get_attribute("data-value")) for cell in visitor.page.locator("td[data-metric=formula_0]").all()
    ]
    assert np.max(shown) == pytest.approx(500 * tp - 20 * fp)


def test_a_guaranteed_goal_sets_the_verdict(arrive, saved):
    frame = predictions(4000)
    frame.loc[:999, "model_a"] = None
    visitor = arrive().open().upload(saved(frame)).go("Decide").click("Few false alarms").click("Guarantee it")
    best = cutline.choose(frame, min_specificity=0.95, confidence=0.95)
    assert best.sentences[0] in visitor.text
    assert "the 3,000 rows that they share" in visitor.text
    assert "95% ranges" in visitor.fill("Cases a day in production", 50_000).text
    assert "“model_b” wins for the goal" in visitor.click("Use this threshold").go("Compare").text
