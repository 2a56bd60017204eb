"""The search finds what is planted, once, and nothing in noise."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import cutline
from tests.made_up import SAMPLES, predictions

ROWS = 12_000


def table(seed=0):
    """A model that catches about 93%, and columns that have no bearing on it."""
    random = np.random.default_rng(seed)
    labels, cities = random.random(ROWS) < 0.1, 1 / np.arange(3, 153)
    return pd.DataFrame(
        {
            "label": labels.astype(int),
            "score": expit(random.normal(size=ROWS) + 3 * labels - 1.5),
            "site_name": random.choice(["North Gate", "South Gate", "Old Mill", "West End", "Dock Road"], ROWS),
            "camera_id": random.choice([f"CAM-00{number}" for number in range(5)], ROWS),
            "hospital_id": random.integers(101, 131, ROWS),
            "city": random.choice([f"city {number}" for number in range(150)], ROWS, p=cities / cities.sum()),
            "store": random.integers(1, 31, ROWS),
            "refund": np.where(random.random(ROWS) < 0.88, 0, random.lognormal(3, 1, ROWS).round(2)),
            "date": (np.datetime64("2025-01-01") + random.integers(0, 365, ROWS).astype("timedelta64[D]")).astype(str),
            "light": random.choice(["day", "dusk", "night"], ROWS),
        }
    )


def planted(frame, rows):
    return frame.assign(score=frame["score"].mask(rows & (frame["label"] == 1), frame["score"] / 2.2))


@pytest.mark.parametrize("options", [{}, {"unit": "hospital_id"}])
@pytest.mark.parametrize(
    ("column", "group", "query"),
    [
        ("site_name", "Old Mill", "site_name == 'Old Mill'"),
        ("camera_id", "CAM-003", "camera_id == 'CAM-003'"),
        ("hospital_id", "107", "hospital_id == 107"),
        ("city", "city 0", "city == 'city 0'"),
        ("store", "17", "store == 17"),
        ("refund", None, "refund > 0"),
        ("date", "2025-12", "date >= '2025-12'"),
        ("camera_id, light", "CAM-001, dusk", "camera_id == 'CAM-001' and light == 'dusk'"),
    ],
)
def test_a_planted_weakness_is_found_once(column, group, query, options):
    rows = (frame := table()).eval(query)
    frame = planted(frame, rows)
    [model] = cutline.inspect(frame, **options).models
    [found] = model.weaknesses
    assert (found.column, found.group, found.kind, found.rows) == (column, group or found.group, "misses", rows.sum())
    assert (found.recall < 0.09, model.strengths, model.base_rates) == (True, [], [])
    assert cutline.evaluate(frame, where=found.where).models[0].rows == rows.sum()


@pytest.mark.parametrize(("column", "share"), [("amount", 0.97), ("date", 0.97), ("date", 0.75)])
def test_a_tail_or_a_lasting_change_is_one_finding(column, share):
    frame = table().assign(amount=np.random.default_rng(1).lognormal(3, 1, ROWS))
    rows = frame[column].rank(method="max", pct=True) > share
    [found] = cutline.inspect(planted(frame, rows)).models[0].weaknesses
    assert (found.column, found.rows) == (column, pytest.approx(rows.sum(), rel=0.15))
    assert cutline.evaluate(frame, where=found.where).models[0].rows == found.rows


def test_units_that_all_differ_a_little_are_no_findings():
    found = 0
    for seed in range(20):
        random = np.random.default_rng(seed)
        labels, ward = random.random(6000) < 0.3, random.integers(0, 100, 6000)
        scores = expit(random.normal(size=6000) + 2 * labels - 1 + random.normal(0, 0.5, 100)[ward])
        [model] = cutline.inspect({"label": labels, "score": scores, "ward": ward}, unit="ward").models
        found += bool(model.weaknesses or model.strengths)
    assert found <= 3


def test_false_alarms_and_a_month_of_every_year():
    frame = table().assign(date=np.datetime64("2022-01-01") + (np.arange(ROWS) % 1461).astype("timedelta64[D]"))
    frame["score"] = frame["score"].mask((frame["date"].dt.month == 12) & (frame["label"] == 0), frame["score"] * 3)
    [found] = cutline.inspect(frame.assign(score=frame["score"].clip(0, 1))).models[0].weaknesses
    assert (found.group, found.kind) == ("December", "false_alarms")


def test_a_higher_share_of_real_cases_is_no_weakness():
    random = np.random.default_rng(0)
    town = random.choice(list("abcd"), ROWS)
    share = np.where(town == "a", 0.45, 0.08)
    labels = random.random(ROWS) < share
    calibrated = expit(2 * (random.normal(size=ROWS) + 2 * labels) - 2 + np.log(share / (1 - share)))
    [model] = cutline.inspect({"label": labels, "score": calibrated, "town": town}).models
    assert (model.weaknesses, model.strengths, [one.group for one in model.base_rates]) == ([], [], ["a"])


def test_noise_shows_nothing_in_95_percent_of_runs():
    models = [cutline.inspect(table(seed).head(3000)).models[0] for seed in range(80)]
    assert sum(bool(one.weaknesses or one.strengths or one.base_rates) for one in models) <= 4


def test_skipped_columns_are_named_with_the_reason():
    frame = (
        table()
        .head(900)
        .assign(id=range(900), note=[f"note {row}" for row in range(900)], seen=["03/04/2025", "04/05/2025"] * 450)
    )
    [model] = cutline.inspect(frame).models
    assert set(model.skipped) == {"id", "note", "seen"}
    assert "day or the month first" in model.skipped["seen"]
    assert "seen" in cutline.inspect(frame, date_order="dmy").models[0].searched


def test_the_samples_have_their_weakness():
    [model] = cutline.inspect(SAMPLES / "pipeline_survey.csv", scores="Balanced").models
    assert ("light", "dusk") in [(one.column, one.group) for one in model.weaknesses]


@pytest.mark.parametrize(
    ("column", "value", "is_shared"),
    [
        ("patient_number", "MRN-7000", False),
        ("ward", "MRN-7000", False),
        ("sent_to", "a@b.example", False),
        ("reviewed_by", "Quill", False),
        ("store_manager_name", "Quill", False),
        ("seen", "Ada King", False),
        ("code", 70001, False),
        ("site_name", "Old Mill", True),
        ("camera_id", "CAM-007", True),
    ],
)
def test_a_report_gives_no_value_that_could_point_to_a_person(column, value, is_shared):
    frame = predictions(3000, 1, 0.5).assign(**{column: 80002 if column == "code" else "others"})
    frame.loc[:99, ["label", "model_a", column]] = 1, 0.01, value
    assert cutline.inspect(frame, unit="").models[0].weaknesses[0].group == str(value)
    text = cutline.report(frame, unit="").html.partition("<script")[0]
    assert (f"“{value}”" in text, "could point to a person" in text) == (is_shared, not is_shared)


@pytest.mark.parametrize("columns", [{}, {"sample_weight": 50}, {"patient_id": np.arange(3000) // 4}])
def test_a_report_has_no_rate_over_fewer_than_20_cases_or_units(columns):
    frame = predictions(3000, 1, 0.5).assign(town="large", **columns)
    frame.loc[:299, ["label", "town"]] = 0, "small"
    frame.loc[: 59 if "patient_id" in columns else 18, ["label", "model_a"]] = 1, 0.01
    assert "is “small”, it catches" not in cutline.report(frame).html
