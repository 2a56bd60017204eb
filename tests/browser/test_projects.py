"""No work is lost: to a saved file, a closed browser or a killed server."""

import urllib.error
import urllib.request
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

import cutline
from tests.browser.driving import serving
from tests.made_up import predictions

FRAME = predictions(1500).assign(label=lambda rows: rows["label"].map({0: "cat", 1: "dog"}), note="a private row")


def prepare(visitor, *paths):
    visitor.upload(*paths).click("dog").go("Data").fill("Model name", "Champion", 1).fill("Each row is a…", "photo")
    visitor.go("Decide").click("Lowest cost").fill("A miss costs", 7).fill("Currency", "£").click("Add a limit")
    visitor.fill("Level", 30).click("Use this threshold").go("Report").fill("Your remarks", "For Tuesday")
    return visitor


def screens(visitor):
    pages = [visitor.go(name).page.get_by_test_id("stMain").inner_text() for name in ("Decide", "Explore", "Report")]
    return [text.replace("Unsaved work", "Saved") for text in pages], visitor.page.get_by_label(
        "Your remarks"
    ).input_value()


def test_a_saved_project_gives_the_same_screens(visitor, arrive, saved):
    assert "Save project" not in visitor.text
    before = screens(prepare(visitor, saved(FRAME)))
    assert "Unsaved work" in visitor.text
    path = saved(visitor.download("Save project").read_bytes(), "pets.cutline")
    assert "Unsaved work" not in visitor.settled().text
    assert "Unsaved work" in visitor.fill("Title", "Pets").text
    assert "For Tuesday" in cutline.report(path).html

    other = arrive().open().upload(saved(predictions(90), "mine.csv")).upload(path)
    other.fill("Exact value", 0.7).upload(path)
    assert all(f"Your work on “{name}.csv” is set aside" in other.text for name in ("mine", "predictions"))
    other.click("Discard it", 1)
    assert other.click("Go back to it").value("total") == 90
    assert screens(other.upload(path).click("Discard it")) == before
    assert "Unsaved work" not in other.text
    with serving(path) as server:
        assert screens(arrive(server.address).open()) == before


def test_choices_come_back_with_their_files_after_a_restart(arrive, saved):
    files = (
        saved(FRAME.drop(columns="label").assign(id=range(1500)), "scores.csv"),
        saved(FRAME[["label"]].assign(id=range(1500)), "labels.csv"),
    )
    with serving() as first:
        visitor = prepare(arrive(first.address).open(), *files)
        before, stored = screens(visitor), visitor.page.evaluate("JSON.stringify(localStorage)")
        assert ("For Tuesday" in stored, "a private row" in stored) == (True, False)
    with serving(port=urlsplit(first.address).port):
        expect(visitor.page.get_by_text("Your files are gone")).to_contain_text(
            "“scores.csv” and “labels.csv”", timeout=90_000
        )
        assert "Sample:" not in visitor.reload().text
        assert "freed them: “labels.csv”." in visitor.upload(files[0]).text
        assert screens(visitor.upload(files[1])) == before
        visitor.go("Data").click("Clear my data")
        assert "For Tuesday" not in visitor.page.evaluate("JSON.stringify(localStorage)")
        assert "Sample:" in visitor.reload().text


def test_uploads_outlast_a_closed_browser(visitor, arrive, saved):
    visitor.upload(saved(predictions(123)))
    lasting = [cookie for cookie in visitor.context.cookies() if cookie["expires"] > 0]
    assert arrive(storage_state={"cookies": lasting, "origins": []}).open().value("total") == 123


def test_a_download_is_served_to_its_owner_alone(visitor, arrive):
    with visitor.go("Inspect").page.expect_download() as waiting:
        visitor.page.get_by_role("button", name="Download").click()
    address = waiting.value.url
    assert waiting.value.suggested_filename == "rows.csv"
    assert [one.context.request.get(address).status for one in (visitor, arrive().open())] == [200, 404]
    with pytest.raises(urllib.error.HTTPError, match="404"):
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address)
