import pandas as pd
from playwright.sync_api import expect

from tests.browser.driving import serving
from tests.made_up import predictions
from tests.oracles import counts_by_loop

FRAME = predictions(300)


def counts(name, labels=FRAME["label"]):
    return counts_by_loop(labels, FRAME[name], 0.5)


def test_uploads_are_one_browsers_own_until_cleared(arrive, saved):
    first = arrive().open().upload(saved(FRAME))
    assert arrive().open().value("total") == 10_000
    assert first.reload().counts == counts("model_a")
    assert "cutline_visitor" not in first.page.evaluate("document.cookie")
    assert first.go("Data").click("Clear my data").go("Explore").value("total") == 10_000


def test_bad_files_cost_nothing(visitor, saved):
    visitor.upload(saved(FRAME))
    visitor.upload(
        saved(b"", "empty.csv"), saved(bytes(range(256)), "photo.bin"), saved(FRAME[["model_a"]], "bare.csv")
    )
    for said in ("empty.csv: It is empty.", "photo.bin: It is a binary file", "No column looks like the true label."):
        assert said in visitor.text
    assert visitor.go("Explore").counts == counts("model_a")


def test_columns_and_models_can_be_corrected(visitor, saved):
    visitor.upload(saved(FRAME)).go("Data").pick("Class to catch", "0").fill("Model name", "Champion", 1)
    with visitor.rerun() as page:
        page.get_by_role("button", name="Remove", exact=True).first.click()
    assert visitor.reload().go("Explore").counts == counts("model_b", 1 - FRAME["label"])
    expect(visitor.page.locator(".cl-models tbody th")).to_have_text(["Champion"])
    assert visitor.go("Data").click("Remove file").go("Explore").value("total") == 10_000


def test_a_chosen_threshold_outlives_another_upload(visitor, saved):
    first, second = (
        saved(FRAME[["label", name]].set_axis(["label", "score"], axis=1), f"{name}.csv")
        for name in ("model_a", "model_b")
    )
    chosen = visitor.upload(first).go("Decide").click("Use this threshold").go("Explore").value("threshold")
    assert visitor.upload(second).value("threshold") == chosen != 0.5
    assert "The goal is to catch at least 90%" in visitor.go("Report").text


def test_labels_in_their_own_file_and_a_choice_of_sheet(visitor, saved, tmp_path):
    frame = FRAME.reset_index(names="id")
    with pd.ExcelWriter(tmp_path / "scores.xlsx") as book:
        for name in ("model_a", "model_b"):
            frame[["id", name]].to_excel(book, sheet_name=name, index=False)
    visitor.upload(tmp_path / "scores.xlsx", saved(frame[["id", "label"]][::-1], "truth.csv"))
    assert visitor.pick("Sheet", "model_b").go("Explore").counts == counts("model_b")


def test_a_pasted_table_of_hard_predictions(visitor):
    visitor.go("Data").page.get_by_text("Or paste a table").click()
    visitor.page.get_by_label("Pasted table").fill("actual\tpredicted\nyes\tyes\nyes\tno\nno\tno\nno\tno")
    assert visitor.click("Read it").click("See the results").counts == (1, 0, 1, 2)
    assert "there is no threshold to move" in visitor.text


def test_files_named_on_the_command_line(arrive, saved):
    with serving(saved(FRAME), "--score", "model_b") as server:
        assert arrive(server.address).open().counts == counts("model_b")
