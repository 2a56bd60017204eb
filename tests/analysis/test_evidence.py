"""Stated rates, in a quick version of `benchmarks/claims.py`, and what weights, counts and units are worth."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.api as sm
from scipy.optimize import brentq
from scipy.stats import beta, binom, norm

import cutline
from cutline.core.metrics import METRICS, Counts
from cutline.core.stats.areas import newcombe_interval
from cutline.core.stats.design import Design
from cutline.core.stats.significance import metric_interval
from tests.claims import BY_SCORE, CLAIMS, PATIENTS, UNEVEN, WEIGHTED, optimism, outcomes, sample, sizes
from tests.made_up import ROOT, predictions
from tests.reading import load

RUNS = 40


@pytest.mark.parametrize(
    ("claim", "setting"),
    [
        ("ROC AUC interval", sizes(10, 500, auc=0.99)),
        ("AP interval", sizes(25, 25, auc=0.99)),
        ("Precision interval", PATIENTS),
        ("Recall of 0.9 guaranteed", sizes(150, 150, models=5)),
        ("Recall of 0.9 guaranteed", WEIGHTED),
        ("Precision of 0.6 guaranteed", sizes(200, 800)),
        ("Specificity of 0.9 guaranteed", PATIENTS),
        ("Bands with recall of 0.9 and precision of 0.6 guaranteed", sizes(200, 800)),
        ("A gap in ROC AUC", WEIGHTED),
        ("A gap in ROC AUC", PATIENTS),
        ("A win", PATIENTS | {"hard": True}),
        ("Precision range in production", sizes(500, 500, auc=0.99, prevalence=0.02)),
        ("Any strength or weakness", sizes(100, 150, images=10)),
    ],
)
def test_a_stated_rate_holds(claim, setting):
    found = outcomes(CLAIMS[claim][0], setting, RUNS)
    assert found.count(None) < RUNS / 2
    assert found.count(True) <= binom.ppf(0.98, RUNS, 0.05)


def test_unseen_rows_allow_for_the_choice_of_model():
    seen, unseen = np.mean(outcomes(optimism, sizes(50, 450, models=10), 25), axis=0)
    assert seen > 0.06
    assert abs(unseen) < 0.03


def made(seed=0, **setting):
    return sample(np.random.default_rng(seed), **setting)


@pytest.mark.parametrize("auc", [0.7, 0.9, 0.99])
def test_with_200_of_each_class_the_interval_is_near_delongs(auc):
    models = [cutline.evaluate(made(seed, **sizes(200, 200, auc=auc))).models[0] for seed in range(30)]
    own, delong = (np.mean([np.ptp(one[f"roc_auc{key}_interval"]) for one in models]) for key in ("", "_delong"))
    assert delong < own < 1.1 * delong


def test_intervals_equal_their_definitions():
    def excess(area, side):
        variance = area * (1 - area) * (1 + 109 * ((1 - area) / (2 - area) + area / (1 + area))) / (20 * 200)
        return area - 0.9 + side * norm.ppf(0.975) * variance**0.5

    expected = [brentq(excess, 0.01, 0.9999, args=side) for side in (1, -1)]
    assert newcombe_interval(0.9, 20, 200) == pytest.approx(expected)
    mid_p = [brentq(lambda p, q: binom.sf(17, 20, p) + binom.pmf(17, 20, p) / 2 - q, 0, 1, q) for q in (0.025, 0.975)]
    assert metric_interval(Counts(17, 5, 3, 90), METRICS["recall"].of) == pytest.approx(mid_p, abs=0.015)


def test_the_variance_by_unit_equals_statsmodels():
    frame = made(**PATIENTS).assign(weight=np.random.default_rng(0).random(3000))
    values, weights, units = (frame[name].to_numpy() for name in ("model_a", "weight", "patient_id"))
    fit = sm.WLS(values, np.ones(3000), weights).fit(
        cov_type="cluster", cov_kwds={"groups": units, "use_correction": False}
    )
    variance = Design(3000, weights, None, units).variance(values - fit.params[0]) / weights.sum() ** 2
    assert variance == pytest.approx(fit.bse[0] ** 2)


def test_the_scale_of_weights_changes_nothing():
    frame = made(**UNEVEN, models=2)
    first, second = (cutline.compare(frame.assign(sample_weight=frame["sample_weight"] * times)) for times in (1, 1000))
    assert first.pairs[0].p_value == pytest.approx(second.pairs[0].p_value)
    for key in ("roc_auc", "average_precision", "f1"):
        assert first.models[0][f"{key}_interval"] == pytest.approx(second.models[0][f"{key}_interval"], abs=0.005)


def guaranteed(data, **options):
    return cutline.choose(data, min_recall=0.9, confidence=0.95, **options).models[0]


def test_weights_add_no_evidence_and_counts_do():
    frame = made(**sizes(20, 100)).assign(times=9)
    with pytest.raises(cutline.InputError, match="the rows are worth 20"):
        guaranteed(frame, weight="times")
    assert guaranteed(frame, count="times").threshold == guaranteed(frame.loc[frame.index.repeat(9)]).threshold


def test_a_doubled_id_blocks_nothing():
    frame = predictions(20_000, 1).reset_index(names="id")
    doubled = frame.assign(id=frame["id"].replace(19_999, 0))
    assert load(doubled).models[0].rows.groups is not None
    assert guaranteed(doubled).tp == pytest.approx(guaranteed(frame).tp, abs=2)


@pytest.mark.parametrize("name", ["patient_id", "Subject", "user_no"])
def test_a_unit_is_found_however_late_it_repeats(name):
    units = np.append(np.arange(5000), np.arange(1000) // 100)
    [model] = load(predictions(6000, 1).assign(image_id=range(6000), **{name: units})).models
    assert (model.rows.id.name, model.rows.unit.name) == ("image_id", name)


@pytest.mark.parametrize("setting", [sizes(20, 100, weights="positives"), sizes(10, 20, images=30, alike=1)])
@pytest.mark.parametrize("lazy", [False, True])
def test_a_summary_grants_nothing_that_its_rows_are_refused(setting, lazy):
    frame = made(**setting)
    summary = cutline.summarize(pl.from_pandas(frame).lazy() if lazy else frame, label="label", scores="model_a")
    cases = frame["label"].sum() // setting.get("images", 1)
    for data in (frame, summary):
        with pytest.raises(cutline.InputError, match=f"worth {cases}"):
            guaranteed(data)


def test_summaries_keep_their_evidence():
    frame = predictions(900, 1)
    assert guaranteed(cutline.summarize(frame)).tp == guaranteed(frame).tp
    stored = cutline.evaluate(ROOT / "tests/stored/summary_3.csv", threshold=0.4)
    assert stored.models[0].tp + stored.models[0].fn == 9 * 12
    assert any("worth 12 positive and 30 negative" in note for note in stored.notes)


def test_a_projection_needs_enough_negatives():
    goal = {"min_precision": 0.5, "prevalence": 0.002}
    with pytest.raises(cutline.InputError, match=r"At least [\d,]+ more") as refusal:
        cutline.choose(frame := made(**sizes(500, 500)), **goal)
    lacking = int(str(refusal.value).split("At least ")[1].split()[0].replace(",", ""))
    enough = pd.concat([frame, pd.DataFrame({"label": [0] * lacking, "model_a": -9.0})])
    assert cutline.choose(enough, **goal).models[0].production.precision >= 0.5


def test_no_false_alarm_in_the_file_is_not_none_in_production():
    result = cutline.choose(made(**sizes(500, 500, auc=0.99)), min_recall=0.3, prevalence=0.002, volume=50_000)
    [model] = result.models
    assert (model.fp, model.production.fp_is_bound) == (0, True)
    assert model.production.fp == pytest.approx(49_900 * beta.ppf(0.95, 1, 500))
    assert "95% ranges" in result.sentences[1]


def test_misses_that_thin_sampling_could_hide_are_allowed_for():
    frame = made(**BY_SCORE)
    with pytest.raises(cutline.InputError, match="the rows are worth"):
        guaranteed(frame[(frame["label"] == 0) | (frame["sample_weight"] < 10)])


def test_a_summary_keeps_the_folds():
    frame = predictions(2000).round(2).assign(cv_fold=np.arange(2000) % 5)
    summary = cutline.summarize(frame)
    assert [one.mean for one in cutline.compare(summary).folds] == pytest.approx(
        [one.mean for one in cutline.compare(frame).folds]
    )
    found = cutline.compare(summary).pairs[0]
    assert found.p_value > found.delong_p_value


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (lambda: made(**sizes(3, 200, models=2)), "fewer than 10 independent cases"),
        (lambda: predictions(2000).assign(patient_id=np.arange(2000) % 2), "fewer than 5 units"),
        (
            lambda: cutline.summarize(predictions(2000).assign(model_b=lambda frame: frame["model_b"][100:])),
            "different rows",
        ),
    ],
)
def test_no_winner_is_named_where_a_test_cannot_be_trusted(data, cause):
    for result in (cutline.compare(data()), cutline.choose(data(), maximize="f1")):
        assert result.verdict.startswith("No winner can be named")
        assert cause in result.verdict
