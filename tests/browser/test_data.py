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
        saved(b"", "empty.csv"), saved(bytes(range(256)), "photo.bin"), saved(FRAME[["model_a"]][:99], "bare.csv")
    )
    for said in ("empty.csv: It is empty.", "photo.bin: It is a binary file", "they share no id column"):
        assert said in visitor.text
    assert visitor.counts == counts("model_a")
    assert "empty.csv" not in visitor.click("Dismiss").text
    assert "bare.csv" not in visitor.click("Remove bare.csv").text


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
    assert visitor.click("model_b").counts == counts("model_b")
    assert visitor.go("Data").pick("Sheet", "model_a").go("Explore").counts == counts("model_a")


def test_a_pasted_table_of_hard_predictions(visitor):
    visitor.go("Data").page.get_by_text("Or paste a table").click()
    visitor.page.get_by_label("Pasted table").fill("actual\tpredicted\nyes\tyes\nyes\tno\nno\tno\nno\tno")
    assert visitor.click("Read it").click("See the results").counts == (1, 0, 1, 2)
    assert "there is no threshold to move" in visitor.text


def test_files_named_on_the_command_line(arrive, saved):
    with serving(saved(FRAME), "--score", "model_b") as server:
        assert arrive(server.address).open().counts == counts("model_b")


def test_a_question_stands_where_the_files_were_dropped_and_one_click_settles_them(visitor, saved):
    named = FRAME.assign(label=FRAME["label"].map({0: "Good", 1: "Poor"}))
    visitor.upload(*(saved(named[["label", name]], f"{name}.csv") for name in ("model_a", "model_b")))
    expect(visitor.page.get_by_text("is the positive one")).to_be_in_viewport()
    assert "Pipeline survey" not in visitor.text
    expect(visitor.slider).to_have_count(0)
    assert "is the positive one" in visitor.go("Decide").text
    assert visitor.click("Poor").go("Explore").counts == counts("model_a")
    for title in ("Compare", "Inspect", "Report", "Data"):
        assert "Real cases have “Poor” in “label”. Scores: “model_a” and “model_b”." in visitor.go(title).text


def test_controls_that_come_back_show_what_is_in_use(visitor, saved):
    frame = FRAME.reset_index(names="id")
    labels = saved(frame[["id", "label"]], "truth.csv")
    visitor.upload(saved(frame[["id", "model_a"]]), labels).go("Data").click("Remove file", 1).upload(labels)
    expect(visitor.page.get_by_label("Model name")).to_have_value("model_a")
    assert visitor.fill("Each row is a…", "claim").go("Explore").counts == counts("model_a")
    assert "earlier choice stays" in visitor.go("Data").pick("True label", "id").text
    assert "earlier choice stays" not in visitor.click("Undo").text


def test_a_marker_where_low_means_ill(visitor, saved):
    marker = (900 - 600 * FRAME["model_a"]).round()

    def at_or_below(threshold):
        return counts_by_loop(FRAME["label"], -marker, -threshold)

    visitor.upload(saved(FRAME[["label"]].assign(platelets=marker + 0.5)))
    expect(visitor.page.get_by_text("does worse than guessing").first).to_be_in_viewport()
    marker += 0.5
    visitor.click("Low scores mean").hold_slider(0.3)
    assert visitor.counts == at_or_below(visitor.value("threshold"))
    assert visitor.release().fill("Exact value", 600.5).counts == at_or_below(600.5)
    assert visitor.go("Inspect").fill("Exact value", 700.5).go("Explore").counts == at_or_below(700.5)
    visitor.go("Decide").click("Use this threshold").go("Explore")
    assert visitor.counts == at_or_below(visitor.value("threshold"))
    assert f"flag scores of {visitor.value('threshold'):g} or less" in visitor.go("Report").text


def test_rows_can_be_switched_narrowed_and_pooled(arrive, saved):
    visitor = arrive(height=1500).open()
    frame = FRAME.assign(split=["train", "val", "test"] * 100, town=["a", "b"] * 150)

    def among(rows):
        return counts_by_loop(frame["label"][rows], frame["model_a"][rows], 0.5)

    assert visitor.upload(saved(frame)).counts == among(frame["split"] == "test")
    assert "Rows of “validation”" in visitor.go("Decide").text
    assert visitor.go("Explore").pick("Rows", "validation").counts == among(frame["split"] == "val")
    visitor.go("Data").page.get_by_text("Direction, splits").click()
    # An open list closes when the page moves under it, as it does while the section unfolds.
    visitor.page.wait_for_function("() => !document.getAnimations().length")
    visitor.pick("Split column", "None").pick("Only rows where", "town=b")
    visitor.page.keyboard.press("Escape")
    assert visitor.reload().go("Explore").counts == among(frame["town"] == "b")
