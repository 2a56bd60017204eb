"""Groups, time and marked rows, in the browser."""

import pandas as pd
import pytest
from playwright.sync_api import expect

import cutline
from tests.made_up import SAMPLES, predictions

PAYMENTS = SAMPLES / "card_payments.csv"


def test_groups_follow_the_slider_and_one_narrows_every_page(visitor):
    page = visitor.go("Data").click("Card payments").go("Groups").page
    for along in (0.3, 0.7):
        visitor.hold_slider(along)
        result = cutline.evaluate(PAYMENTS, scores="New model", by="channel", threshold=visitor.value("threshold"))
        [model] = result.models
        assert [visitor.value(f"group_{row}_recall") for row in range(4)] == [one.recall for one in model.groups]
        assert visitor.value("flagged_share_ratio") == pytest.approx(model.gaps.flagged_share_ratio)
        assert " ".join(page.locator(".cl-groups .cl-sentence").inner_text().split()) == result.sentences[0]
    phone = model.groups[1]
    visitor.release().click("phone")
    assert visitor.go("Explore").counts == (phone.tp, phone.fp, phone.fn, phone.tn)
    with visitor.rerun():
        page.get_by_role("button", name="Only channel=phone").click()
    assert visitor.counts == (model.tp, model.fp, model.fn, model.tn)

    visitor.go("Decide").fill("Catch at least (%)", 60).click("Use this threshold").go("Groups").click("Over time")
    assert "In no week does it fall short" in visitor.text
    expect(page.locator("[data-chart]")).to_have_count(5)
    assert "“channel” is “phone”" in visitor.click("Strengths and weaknesses").text
    assert visitor.click("Only these rows").go("Explore").value("total") == phone.rows


def test_an_ambiguous_date_is_asked_about(visitor, saved):
    visitor.upload(saved(predictions(400, 1).assign(seen=["03/04/2026", "03/05/2026"] * 200))).go("Groups")
    assert "could have the day or the month first" in visitor.text
    assert "2026-05-03" in visitor.click("Day first").text


def test_long_text_is_whole_and_a_mark_changes_no_figure(visitor, arrive, saved):
    frame = predictions(300, 1).assign(text=[f"{'Some <b>long</b> words. ' * 12}End {row}" for row in range(300)])
    counts = visitor.upload(saved(frame)).counts
    expect(visitor.go("Inspect").page.locator(".cl-texts section").first).to_contain_text("<b>long</b> words. End")
    visitor.fill("Note", "=checked by phone").click("Mark: label is wrong")
    [mark] = pd.read_csv(visitor.download("Download 1 mark")).to_dict("records")
    assert (mark["Note"], mark["text"].endswith(f"End {mark['Row'] - 2}")) == ("'=checked by phone", True)
    other = arrive().open().upload(saved(visitor.download("Save project").read_bytes(), "p.cutline"))
    assert other.counts == counts
    assert f"Row {mark['Row']}: the label is wrong. =checked by phone" in other.go("Inspect").text
