"""From a goal to a policy, in the browser."""

import json

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import cutline
from tests.made_up import SAMPLES, predictions
from tests.oracles import counts_by_loop
from tests.policy.test_searches import tags

PAYMENTS = pd.read_csv(SAMPLES / "card_payments.csv").query("split == 'test'")


def test_two_files_to_a_policy_that_check_passes(visitor, arrive, saved, command):
    chosen, held_out = (predictions(5000, seed=seed) for seed in (1, 3))
    files = saved(chosen, "credit_validation.csv"), saved(held_out, "credit_test.csv")
    visitor.upload(*files).pick("Rows", "validation").pick("Rows", "test").go("Decide")
    visitor.click("Be right enough").fill("Flags that are right (%)", 45).click("Add a limit").fill("Level", 40)
    visitor.click("Add a limit").fill("Level", "2,000", 1)
    expected = cutline.choose(files, min_precision=0.45, min_recall=0.4, budget=2000)
    assert "It held on the 5,000 rows of “test”" in expected.sentences[1]
    assert all(sentence in visitor.text for sentence in expected.sentences[:2])
    policy = saved(visitor.download("Download the policy").read_bytes(), "policy.json")
    assert cutline.Policy.load(policy) == expected.policy
    assert command("check", files[1], "--policy", policy)[0] == 0
    assert "--min-recall 0.4 --min-precision 0.45 --budget 2000" in visitor.click("Ship it").text
    assert "rows of “validation”, which choose" in visitor.click("Use this threshold").go("Compare").text

    other = arrive().open().upload(policy)
    assert "Add data that has “model_b”" in other.text
    other.upload(saved(held_out.assign(model_b=held_out["model_b"] * 0.4), "march.csv"))
    assert "Failed: “model_b” on 5,000 rows" in other.text
    decisions = pd.read_csv(other.download("Download the rows with their decisions"))
    other.click("See it on Explore")
    assert other.value("threshold") == expected.policy.rule.overall.threshold
    assert other.value("flagged") == (decisions["decision"] == "flag").sum()


def test_a_policy_is_checked_on_new_rows_alone_and_the_work_that_chose_it_stays_whole(visitor, saved):
    frame = predictions(3000).assign(town=np.resize(["north", "south"], 3000))
    visitor.upload(saved(frame, "old.csv")).go("Decide").pick("Thresholds", "One for each town").click("Use these")
    policy = saved(visitor.download("Download the policy").read_bytes(), "policy.json")
    assert "With the thresholds in use" in visitor.go("Groups").text
    visitor.go("Explore").upload(policy, saved(frame.head(700).drop(columns="label"), "new.csv"))
    assert "Passed" not in visitor.text
    assert "true label" not in visitor.text
    assert len(pd.read_csv(visitor.download("Download the rows with their decisions"))) == 700
    assert "has a threshold of its own" in visitor.click("Go back to it").go("Explore").text
    assert visitor.value("total") == 3000


def test_bands_and_money_follow_both_handles(visitor, arrive, saved):
    assert not visitor.page.get_by_role("slider", name="Review from").count()
    visitor.go("Data").click("Card payments").go("Decide").click("Three bands").click("By costs")
    visitor.pick("Times the row’s own amount", "× its amount").fill("A false alarm costs", 15).fill("A review costs", 2)
    assert "a miss costs its “amount”" in visitor.fill("Currency", "€").text
    visitor.click("Use these bands").click("See it on Explore")

    def assert_exact(one, rows):
        upper, lower, scores, real = (
            one.value("threshold"),
            one.value("review_from"),
            rows["New model"],
            rows["label"] == 1,
        )
        band = (scores >= lower) & (scores < upper)
        cost = 15 * (~real & (scores >= upper)).sum() + rows["amount"][real & (scores < lower)].sum() + 2 * band.sum()
        today = 15 * (~real & (scores >= 0.5)).sum() + rows["amount"][real & (scores < 0.5)].sum()
        assert (one.value("reviewed"), one.value("passed")) == (band.sum(), (scores < lower).sum())
        assert one.value("reviewed_rate") == pytest.approx(real[band].mean(), nan_ok=True)
        assert one.value("cost") == pytest.approx(cost)
        assert one.value("saving") == pytest.approx(rows["amount"][real].sum() - cost)
        assert one.value("saving_today") == pytest.approx(today - cost)

    assert_exact(visitor, PAYMENTS)
    assert "€" in visitor.page.locator("[data-metric=cost]").inner_text()
    handle, mouse = visitor.page.get_by_role("slider", name="Review from"), visitor.page.mouse
    box, before = handle.bounding_box(), (visitor.value("threshold"), visitor.value("review_from"))
    along = float(handle.input_value()) / float(handle.get_attribute("max"))
    mouse.move(x := box["x"] + 12 + along * (box["width"] - 24), y := box["y"] + 12)
    mouse.down()
    mouse.move(x - 60, y, steps=3)
    assert (visitor.value("threshold"), visitor.value("review_from") < before[1]) == (before[0], True)
    assert_exact(visitor, PAYMENTS)
    lower = visitor.release().value("review_from")
    assert visitor.reload().value("review_from") == lower
    visitor.hold_slider(0.02)
    assert visitor.value("review_from") == visitor.value("threshold")
    assert_exact(visitor, PAYMENTS)
    visitor.release().go("Decide").click("Use these bands").go("Report")

    client = arrive(saved(visitor.download("Download the report").read_bytes(), "r.html").as_uri(), offline=True)
    client.page.goto(client.address)
    assert "Review the others of" in client.text
    client.hold_slider(0.9)
    assert_exact(client, pd.read_csv(SAMPLES / "card_payments.csv").query("split == 'validation'"))


def test_production_can_be_emptied_and_stays_with_its_files(visitor, saved):
    visitor.upload(saved(predictions(500))).go("Decide").fill("Cases a day in production", "2,000")
    assert "scaled to 2,000 cases a day" in visitor.text
    assert "must be above 0" in visitor.fill("Cases a day in production", 0).text
    assert "scaled" not in visitor.fill("Cases a day in production", "").text
    visitor.fill("Real cases among them (%)", 0.25)
    assert "use “model_a”" in visitor.pick("For", "model_a").text
    visitor.go("Data").click("Remove file").upload(saved(predictions(400, seed=2), "next.csv")).go("Decide")
    assert "scaled" not in visitor.text
    expect(visitor.page.get_by_label("Real cases among them (%)")).to_have_value("")


def test_labels_have_the_same_thresholds_on_every_page(visitor, saved):
    frame = tags()
    visitor.upload(saved(frame, "first.csv")).go("Decide").click("Use these thresholds").click("Edit them on Classes")
    [expected] = cutline.choose(frame, min_recall=0.9).models
    assert f"That catches {expected.any.tp} of the {expected.any.tp + expected.any.fn}" in visitor.text
    visitor.fill("Threshold", "62,5%")
    rule = json.loads(visitor.download("Download these thresholds").read_text())["rule"]
    assert [label["threshold"] for label in rule["labels"]] == [0.625, *(one.threshold for one in expected.classes[1:])]
    name = rule["labels"][0]["name"]
    assert visitor.go("Explore").counts == counts_by_loop(frame[f"true_{name}"], frame[f"score_{name}"], 0.625)

    later = frame.assign(**{column: np.sqrt(frame[column]) for column in frame.filter(like="score_")})
    visitor.upload(saved(later, "second.csv")).go("Classes").pick("Model", "second")
    rule = json.loads(visitor.download("Download these thresholds").read_text())["rule"]
    assert visitor.go("Explore").value("threshold") == rule["labels"][0]["threshold"] == 0.625
