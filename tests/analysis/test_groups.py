"""Groups and periods, against Fairlearn, statsmodels and pandas."""

import numpy as np
import pandas as pd
import pytest
from fairlearn.metrics import MetricFrame, false_positive_rate, selection_rate, true_positive_rate
from sklearn.metrics import roc_auc_score
from statsmodels.stats.proportion import proportion_confint

import cutline
from cutline.analysis.groups import Groups
from cutline.analysis.slices import slicing_by
from cutline.analysis.trends import Trend, limits_over_time
from cutline.core.goals import Goal, Limit
from cutline.core.production import Production
from tests.made_up import predictions, with_long_prompts
from tests.reading import load

RANDOM = np.random.default_rng(0)
FRAME = predictions(4000, 1, 0.3).assign(
    region=RANDOM.choice(["north", "south", "west"], 4000),
    vip=RANDOM.choice(["gold", "plain"], 4000),
    date=pd.Timestamp("2025-12-20") + pd.to_timedelta(RANDOM.integers(0, 200 * 24, 4000), unit="h"),
)


@pytest.mark.parametrize("by", [["region"], ["region", "vip"]])
@pytest.mark.parametrize("weights", [None, RANDOM.uniform(0.2, 3, 4000)])
def test_groups_and_gaps_equal_fairlearns(by, weights):
    [model] = cutline.evaluate(FRAME if weights is None else FRAME.assign(sample_weight=weights), by=by).models
    metrics = {
        "flagged_share": selection_rate,
        "recall": true_positive_rate,
        "false_positive_rate": false_positive_rate,
    }
    expected = MetricFrame(
        metrics=metrics,
        y_true=FRAME["label"],
        y_pred=(FRAME["model_a"] >= 0.5) * 1,
        sensitive_features=FRAME[by],
        sample_params={key: {"sample_weight": weights} for key in metrics},
    )
    assert np.array([[group[key] for key in metrics] for group in model.groups]) == pytest.approx(
        expected.by_group.to_numpy()
    )
    passed = 1 - expected.by_group["flagged_share"]
    gaps = [expected.ratio()["flagged_share"], passed.min() / passed.max(), *expected.difference().iloc[1:]]
    assert list(vars(model.gaps).values()) == pytest.approx(gaps)


def test_a_group_has_its_area_and_its_interval_in_a_summary_too():
    rows, north = FRAME[FRAME["region"] == "north"], cutline.evaluate(FRAME, by="region").models[0].groups[0]
    assert north.roc_auc == pytest.approx(roc_auc_score(rows["label"], rows["model_a"]))
    assert north.recall_interval == pytest.approx(proportion_confint(north.tp, north.tp + north.fn, method="wilson"))
    again = cutline.evaluate(cutline.summarize(FRAME, slices="region"), by="region").models[0].groups[0]
    assert (again.tp, again.fp, again.recall_interval) == (north.tp, north.fp, pytest.approx(north.recall_interval))


def test_the_largest_gap_is_named_and_told_from_chance():
    assert "could be chance" in cutline.evaluate(FRAME, by="region").sentences[0]
    weak = FRAME.assign(model_a=FRAME["model_a"] * np.where(FRAME["region"] == "south", 0.7, 1))
    sentence = cutline.evaluate(weak, by="region").sentences[0]
    assert sentence.startswith("The largest gap is in recall")
    assert sentence.endswith("for “south”. That is unlikely to be chance.")


@pytest.mark.parametrize(
    ("every", "names"),
    [
        ("day", FRAME["date"].dt.strftime("%Y-%m-%d")),
        ("week", FRAME["date"].dt.strftime("%G-W%V")),
        ("month", FRAME["date"].dt.strftime("%Y-%m")),
        ("quarter", FRAME["date"].dt.to_period("Q").dt.strftime("%Y-Q%q")),
        ("year", FRAME["date"].dt.strftime("%Y")),
    ],
)
def test_periods_equal_those_of_pandas(every, names):
    groups = cutline.evaluate(FRAME, by="date", every=every).models[0].groups
    assert [(one.name, one.rows) for one in groups] == list(names.value_counts().sort_index().items())
    assert cutline.evaluate(FRAME, where={"date": groups[1].name}).models[0].tp == groups[1].tp


@pytest.mark.parametrize(
    "written",
    [
        *(
            FRAME["date"].dt.strftime(form)
            for form in ("%Y-%m-%dT%H:%M:%S+09:00", "%d/%m/%Y %H:%M", "%m/%d/%y", "%d.%m.%Y")
        ),
        *(
            FRAME["date"].dt.strftime(form)
            for form in ("%d-%b-%Y", "%B %d, %Y", "%Y/%m/%d", "%a, %d %b %Y", "%Y%m%d", "%Y-%m", "%m/%Y", "%b %Y")
        ),
        FRAME["date"].dt.date,
        FRAME["date"].dt.tz_localize("Asia/Tokyo"),
    ],
)
def test_dates_as_people_save_them(written):
    assert (
        cutline.evaluate(FRAME.assign(date=written), every="month").models
        == cutline.evaluate(FRAME, every="month").models
    )


def test_an_ambiguous_order_is_asked_about(command, saved):
    path = saved(FRAME.assign(date=["03/04/2026", "04/05/2026"] * 2000))
    code, _, errors = command("evaluate", path, "--by", "date", "--every", "month")
    assert (code, "“03/04/2026”" in errors, "--date-order" in errors) == (2, True, True)
    for order, names in (("dmy", ["2026-04", "2026-05"]), ("mdy", ["2026-03", "2026-04"])):
        assert [one.name for one in cutline.evaluate(path, every="month", date_order=order).models[0].groups] == names


def test_a_year_of_two_digits_that_comes_first_is_asked_about():
    frame = FRAME.assign(date=FRAME["date"].dt.strftime("%y/%m/%d"))
    with pytest.raises(cutline.InputError, match=r"year.*“ymd”"):
        cutline.evaluate(frame, every="month")
    assert (
        cutline.evaluate(frame, every="month", date_order="ymd").models == cutline.evaluate(FRAME, every="month").models
    )


def test_a_few_cells_that_are_no_dates_have_none():
    frame = FRAME.assign(date=FRAME["date"].astype(str).mask(FRAME.index < 31, "unknown"))
    last = cutline.evaluate(frame, every="year").models[0].groups[-1]
    assert (last.name, last.rows) == ("(empty)", 31)


def trend_of(frame):
    [model] = load(frame).models
    return Trend(Groups(model, slicing_by(model, ["date"], "month")), 0.3)


def test_rows_with_no_label_yet_count_in_the_workload():
    frame, months = (
        FRAME.assign(label=FRAME["label"].mask(FRAME["date"] > "2026-05-20")),
        FRAME["date"].dt.to_period("M"),
    )
    trend = trend_of(frame)
    assert trend.volume.tolist() == months.value_counts().sort_index().tolist()
    assert trend.series("flagged_share").values == pytest.approx((FRAME["model_a"] >= 0.3).groupby(months).mean())
    assert np.isnan(trend.series("recall").values).tolist() == [False] * 6 + [True] * 2


def test_the_first_failure_beyond_chance_is_named():
    limits = limits_over_time(Goal(limits=(Limit("recall", ">=", 0.75),), budget=3000), Production(), 4000)
    assert limits[1] == Limit("flagged_share", "<=", 0.75)
    assert "In no month" in trend_of(FRAME).first_failure(limits)
    drifted = FRAME.assign(model_a=FRAME["model_a"] * np.where(FRAME["date"] >= "2026-04-01", 0.5, 1))
    assert "recall first failed beyond chance in 2026-04" in trend_of(drifted).first_failure(limits)


def test_the_gain_of_a_threshold_for_each_group_is_on_unseen_rows():
    shifted = FRAME.assign(model_a=FRAME["model_a"] * np.where(FRAME["region"] == "south", 0.4, 1))
    gain = cutline.choose(shifted, by="region", maximize="f1").models[0].gain
    assert gain.objective > gain.objective_with_one + 0.02
    noise = FRAME.assign(region=RANDOM.integers(0, 40, 4000))
    [model] = cutline.choose(noise, by="region", maximize="f1").models
    assert model.f1 > cutline.choose(noise, maximize="f1").models[0].f1
    assert model.gain.objective < model.gain.objective_with_one


def test_a_small_group_does_not_hide_a_gap_between_large_ones():
    rates = {"big": (3000, 0.45), "large": (2400, 0.25), "tiny": (10, 0.1)}
    rows = [
        (row % 2, 0.2 + 0.6 * (row < size * rate), name) for name, (size, rate) in rates.items() for row in range(size)
    ]
    said = cutline.evaluate(pd.DataFrame(rows, columns=["label", "score", "site"]), by="site").sentences[0]
    assert said.endswith("45% for “big”, against 25% for “large”. That is unlikely to be chance.")


def test_a_long_name_is_shortened_in_print_alone():
    result = cutline.evaluate(with_long_prompts(400), by="prompt")
    assert len(str(result)) < 5000 < len(result.models[0].groups[0].name)
