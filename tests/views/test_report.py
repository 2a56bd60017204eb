import hashlib
import os

import numpy as np
import pytest

import cutline
from tests.made_up import SAMPLES, predictions


def test_it_says_what_was_decided_and_from_which_file():
    path = SAMPLES / "pipeline_survey.csv"
    html = cutline.report(path, min_recall=0.9, item="image", event="equipment", remarks="As agreed on Monday.").html
    for said in (
        "As agreed on Monday.",
        "The goal is to catch at least 90% of the cases of equipment.",
        "Which model is better",
        hashlib.sha256(path.read_bytes()).hexdigest(),
        f"Cutline {cutline.__version__}",
    ):
        assert said in html
    assert str(SAMPLES) not in html


def test_a_doubt_comes_before_the_recommendation():
    frame = predictions(500, 1)
    html = cutline.report(frame.assign(model_a=-frame["model_a"])).html
    assert html.index("worse than guessing") < html.index("<h2>Recommendation")


def test_it_holds_no_rows_unless_asked():
    frame = predictions(500, 1).astype(object).assign(id=[f"secret-{row}" for row in range(500)])
    frame.loc[3, "model_a"] = "secret cell"
    assert "secret" not in cutline.report(frame).html
    assert "secret-" in cutline.report(frame, include_rows=True).html


@pytest.mark.parametrize("models", [1, 5, 25])
def test_it_stays_under_seven_megabytes(models):
    frame = predictions(60_000, models, 0.5)
    frame["model_a"] = np.log(frame["model_a"])
    assert len(cutline.report(frame, remarks="&" * 19_000, maximize="tp - fp").html.encode()) <= 7_000_000


def test_a_failed_write_leaves_the_earlier_file(saved, monkeypatch, tmp_path):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    earlier = saved("earlier", "report.html")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(cutline.InputError, match="no space left"):
        cutline.report(predictions(50), earlier)
    assert (earlier.read_text(), list(tmp_path.iterdir())) == ("earlier", [earlier])


def test_a_notebook_shows_reports_and_results_as_text():
    frame = predictions(50, 1).rename(columns={"model_a": "<b>score</b>"})
    assert cutline.report(frame)._repr_html_().startswith("<iframe")
    assert "<td>&lt;b&gt;score&lt;/b&gt;</td>" in cutline.evaluate(frame)._repr_html_()


def body_of(report):
    return report.html.partition("<main")[2].partition("</main>")[0]


def test_remarks_have_headings_bold_and_lists_but_no_html_and_no_links():
    remarks = "# Plan\n**Now**\n\n1. <img src=x> ![a](b) [c](d) <https://e.test> `f`"
    body = body_of(cutline.report(predictions(200, 1), remarks=remarks))
    assert all(tag in body for tag in ("<h2>Plan</h2>", "<strong>Now</strong>", "<ol>", "![a](b) [c](d)"))
    assert not any(tag in body for tag in ("<img", "<a ", "<code"))


@pytest.mark.parametrize("given", [{"accent": "red;}"}, {"sections": "grups"}, {"logo": __file__}, {"logo": "absent"}])
def test_a_bad_option_is_refused(given):
    with pytest.raises(cutline.InputError):
        cutline.report(predictions(200, 1), **given)


def test_it_lists_the_threshold_of_every_group():
    frame = predictions(20_000, 1, 0.3).assign(site=[f"site {row % 80:02}" for row in range(20_000)])
    body = body_of(cutline.report(frame, min_recall=0.8, by="site"))
    assert all(f"<td>{site}</td>" in body for site in set(frame["site"]))


def test_its_groups_name_nobody_and_give_no_rate_of_a_few():
    frame = predictions(3000, 1, 0.3).assign(site=["tiny"] * 5 + ["north"] * 2995)
    frame["patient_number"] = [f"MRN-{7000 + row % 10}" for row in range(3000)]
    body = body_of(cutline.report(frame, sections="groups", unit=""))
    assert ("<td>north</td>" in body, "tiny" in body, "MRN-" in body) == (True, False, False)


def test_detections_get_map_and_classes_their_matrix():
    truth, found = SAMPLES / "site_truth.json", SAMPLES / "eager_detector.json"
    assert f"<td>{cutline.detection(truth, found).models[0].ap:.3f}</td>" in body_of(cutline.report(found, truth=truth))
    best = max(cutline.evaluate(SAMPLES / "ten_digits.parquet").models, key=lambda model: model.accuracy)
    body = body_of(cutline.report(SAMPLES / "ten_digits.parquet"))
    assert f"Use “{best.name}”, and take the class" in body
    assert all(f'">{one.tp}</td>' in body for one in best.classes)


def test_it_names_no_person_by_a_lone_surname():
    frame = predictions(4000, 1, 0.3).assign(desk=np.resize(["Jones", "Patel", "Okafor"], 4000))
    frame.loc[frame["desk"] == "Okafor", "model_a"] /= 10
    body = body_of(cutline.report(frame, sections=["findings", "groups"]))
    assert ("could point to a person" in body, "Okafor" in body) == (True, False)
