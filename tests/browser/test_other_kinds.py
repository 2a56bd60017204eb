"""Many classes, boxes and roads, from the upload to the picture."""

import pytest
from playwright.sync_api import expect

import cutline
from tests.made_up import SAMPLES, class_scores, predictions, street_grids, wkt_table
from tests.oracles import apls_by_networkx, counts_by_loop


def test_from_many_classes_to_one_classes_slider(visitor, saved):
    frame = class_scores(900, 4)
    visitor.upload(saved(frame)).pick("Class", "2").hold_slider(0.6)
    assert visitor.counts == counts_by_loop(frame["label"] == 2, frame["p_2"], visitor.value("threshold"))

    scores = frame.drop(columns="label").to_numpy()
    with visitor.release().go("Classes").rerun() as page:
        page.get_by_title("3, taken for 1").click()
    assert f"Download {((frame['label'] == 3) & (scores.argmax(axis=1) == 1)).sum()} rows" in visitor.text
    visitor.click("Answer only when sure").hold_slider(0.5)
    assert visitor.value("flagged_share") == pytest.approx((scores.max(axis=1) >= visitor.value("threshold")).mean())


def test_the_digits_have_a_gallery(visitor):
    visitor.go("Data").click("“5” detector").go("Inspect")
    expect(visitor.page.locator("img[src^='data:image/png']")).to_have_count(27)


def test_rows_find_their_pictures_in_a_zip(visitor, saved):
    frame = predictions(40, 1).assign(photo=[f"site_{number:02}.jpg" for number in range(1, 41)])
    visitor.upload(saved(frame), SAMPLES / "site_photos.zip").go("Inspect").click("All rows")
    expect(visitor.page.locator("img[src^='data:image/jpeg']")).to_have_count(27)


def test_from_boxes_to_pictures(visitor):
    truth, found = SAMPLES / "site_truth.json", SAMPLES / "eager_detector.json"
    visitor.upload(found, SAMPLES / "site_photos.zip", truth).fill("Overlap (IoU)", 0.75).hold_slider(0.4)
    [expected] = cutline.detection(truth, found, iou=0.75, threshold=visitor.value("threshold")).models
    assert [visitor.value(key) for key in ("tp", "fp", "fn")] == [expected.tp, expected.fp, expected.fn]
    expect(visitor.page.locator("[data-chart=roc]")).to_have_count(0)
    assert f"{expected.ap:.3f}" in visitor.release().click("Missed").text
    expect(visitor.page.locator("img[src^='data:image/jpeg']")).to_have_count(8)


def test_from_roads_in_pixels_to_a_map(visitor, saved):
    truth, proposal = street_grids(5)
    visitor.upload(saved(wkt_table(proposal), "traced.csv"), saved(wkt_table(truth), "truth.csv"))
    assert "APLS needs metres" in visitor.text
    visitor.fill("Metres a pixel", 1).go("Roads")
    assert f"APLS {apls_by_networkx(truth, proposal):.3f}" in visitor.text
    expect(visitor.page.locator(".scatterlayer path").first).to_be_attached()
