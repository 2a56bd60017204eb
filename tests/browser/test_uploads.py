from contextlib import contextmanager

import pandas as pd
import psutil
from playwright.sync_api import expect

from tests.browser.driving import serving
from tests.made_up import predictions


@contextmanager
def readers_hanging(server):
    for worker in (workers := psutil.Process(server.pid).children()):
        worker.suspend()
    try:
        yield
    finally:
        for worker in filter(psutil.Process.is_running, workers):
            worker.resume()


def test_a_reading_that_hangs_leaves_others_working_and_can_be_cancelled(visitor, arrive, server, saved):
    visitor.upload(saved(predictions(90), "first.csv"))
    with readers_hanging(server):
        visitor.page.locator("input[type=file]").set_input_files(saved(predictions(200), "second.csv"))
        expect(visitor.page.get_by_text("Reading 1 file")).to_be_visible(timeout=60_000)
        assert arrive().open().go("Compare").value("tp") > 0
        visitor.page.get_by_role("button", name="Cancel", exact=True).click()
        expect(visitor.page.get_by_text("second.csv: Reading was cancelled.")).to_be_visible(timeout=60_000)
    assert visitor.settled().value("total") == 90
    assert "third" in visitor.upload(saved(predictions(90, seed=1), "third.csv")).text


def test_another_sheet_is_read_apart_from_the_server_and_can_be_cancelled(visitor, server, tmp_path):
    with pd.ExcelWriter(path := tmp_path / "months.xlsx") as book:
        predictions(90).to_excel(book, sheet_name="March", index=False)
        predictions(120).to_excel(book, sheet_name="April", index=False)
    visitor.upload(path)
    with readers_hanging(server):
        visitor.page.get_by_role("button", name="March").click()
        expect(visitor.page.get_by_text("Reading the sheet")).to_be_visible(timeout=60_000)
        assert "Which has the predictions?" in visitor.click("Cancel").text
    assert visitor.click("April").value("total") == 120


def test_a_sheet_in_question_is_not_shown_as_loaded(visitor, tmp_path):
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        predictions(90).to_excel(book, sheet_name="March", index=False)
        pd.DataFrame({"remark": ["Made in April", "Checked in May"]}).to_excel(book, sheet_name="Notes", index=False)
    text = visitor.upload(path).go("Data").pick("Sheet", "Notes").text
    assert "The earlier sheet, “March”, stays in use" in text
    assert "The figures are from “March”" in text
    assert "90 rows, 3 columns. Loaded." in visitor.click("Undo").text


def test_an_upload_with_no_room_to_arrive_is_refused_by_name(arrive, saved, tmp_path):
    (large := tmp_path / "large.csv").write_bytes(b"label,score\n" + b"1,0.5\n" * 5_000_000)
    predictions(1_000_000, 1).to_parquet(first := tmp_path / "first.parquet")
    with serving(CUTLINE_MEMORY_GB="0.12") as server:
        visitor = arrive(server.address).open().upload(first).upload(large)
        assert "large.csv: There is no room for it" in visitor.text
        assert visitor.value("total") == 1_000_000
        large.write_bytes(large.read_bytes() * 2)
        assert "large.csv: There is no room for it" in visitor.click("Dismiss").upload(large).text
        assert "small" in visitor.upload(saved(predictions(90), "small.csv")).text
        visitor.page.close()
