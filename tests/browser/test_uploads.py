import psutil
from playwright.sync_api import expect

from tests.made_up import predictions


def test_a_reading_that_hangs_leaves_others_working_and_can_be_cancelled(visitor, arrive, server, saved):
    visitor.upload(saved(predictions(90), "first.csv"))
    for worker in (workers := psutil.Process(server.pid).children()):
        worker.suspend()
    try:
        visitor.page.locator("input[type=file]").set_input_files(saved(predictions(200), "second.csv"))
        expect(visitor.page.get_by_text("Reading 1 file")).to_be_visible(timeout=60_000)
        assert arrive().open().go("Compare").value("tp") > 0
        visitor.page.get_by_role("button", name="Cancel", exact=True).click()
        expect(visitor.page.get_by_text("second.csv: Reading was cancelled.")).to_be_visible(timeout=60_000)
    finally:
        for worker in filter(psutil.Process.is_running, workers):
            worker.resume()
    assert visitor.settled().value("total") == 90
    assert "third" in visitor.upload(saved(predictions(90, seed=1), "third.csv")).text
