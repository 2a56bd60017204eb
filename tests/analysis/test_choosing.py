from fractions import Fraction

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.stats import binom, norm

import cutline
from cutline.analysis.choosing import Choice
from cutline.core.goals import Goal
from cutline.core.metrics import METRICS
from cutline.core.production import Production
from tests.made_up import predictions
from tests.oracles import counts_by_loop
from tests.reading import load

# Each goal, and its merit in exact arithmetic. None is a cut that fails the goal.
GOALS = [
    ({"maximize": "f1"}, lambda tp, fp, fn, tn: Fraction(2 * tp, 2 * tp + fp + fn)),
    ({"maximize": "youden_j"}, lambda tp, fp, fn, tn: Fraction(tp, tp + fn) - Fraction(fp, fp + tn)),
    ({"maximize": "5*tp - 2*fp"}, lambda tp, fp, fn, tn: 5 * tp - 2 * fp),
    ({"min_recall": 0.7}, lambda tp, fp, fn, tn: Fraction(tp, tp + fp) if 10 * tp >= 7 * (tp + fn) else None),
    ({"min_precision": 0.6}, lambda tp, fp, fn, tn: tp if tp and 10 * tp >= 6 * (tp + fp) else None),
    ({"min_specificity": 0.7}, lambda tp, fp, fn, tn: tp if 10 * tn >= 7 * (tn + fp) else None),
    ({"min_recall": 0}, lambda tp, fp, fn, tn: Fraction(tp, tp + fp) if tp + fp else None),
    ({"cost_fp": 1, "cost_fn": 1, "cost_tn": 2}, lambda tp, fp, fn, tn: -fp - fn - 2 * tn),
    ({"maximize": "fp - tp"}, lambda tp, fp, fn, tn: fp - tp),
    ({"budget": 5}, lambda tp, fp, fn, tn: tp if tp + fp <= 5 else None),
    ({"budget": 0.25}, lambda tp, fp, fn, tn: tp if 3 * (tp + fp) <= fn + tn else None),
    ({"cost_fp": 1, "cost_fn": 4, "cost_tp": 1, "cost_tn": -1}, lambda tp, fp, fn, tn: tn - fp - 4 * fn - tp),
]


@given(st.lists(st.tuples(st.integers(0, 1), st.integers(0, 12)), max_size=25), st.sampled_from(GOALS))
def test_the_choice_is_the_best_of_all_cuts_and_the_highest_among_equals(rows, case):
    (goal, merit), labels = case, [1, 0, *(label for label, _ in rows)]
    scores = [0.55, 0.45, *(score / 12 for _, score in rows)]
    cuts = [counts_by_loop(labels, scores, at) for at in [2, *sorted(scores, reverse=True)]]
    allowed = [cut for cut in cuts if merit(*cut) is not None]
    if not allowed:
        with pytest.raises(cutline.InputError, match="The best is"):
            cutline.choose({"label": labels, "score": scores}, **goal)
        return
    [model] = cutline.choose({"label": labels, "score": scores}, **goal).models
    assert (model.tp, model.fp, model.fn, model.tn) == max(allowed, key=lambda cut: merit(*cut))
    assert counts_by_loop(labels, scores, model.threshold) == (model.tp, model.fp, model.fn, model.tn)


@given(
    st.lists(st.tuples(st.integers(0, 1), st.integers(0, 9)), min_size=1, max_size=12), st.sampled_from(list(METRICS))
)
def test_no_metric_has_a_better_threshold_than_the_chosen_one(rows, key):
    [model] = load({"label": [label for label, _ in rows], "score": [(score + 0.5) / 10 for _, score in rows]}).models
    every = getattr(model.sweep.at(np.arange(10, -1, -1) / 10), key)
    assume(not np.isnan(every).all())
    best = np.nanmax(every) if METRICS[key].higher_is_better else np.nanmin(every)
    choice = Choice(model, Goal(maximize=key), Production())
    assert choice.value == pytest.approx(best)
    assert choice.counts.flagged == model.sweep.at(1 - np.isclose(every, best).argmax() / 10).flagged


@pytest.mark.parametrize("seed", range(5))
def test_the_near_best_range_ends_where_the_metric_falls_off(seed):
    frame = predictions(600, 1, 0.3, seed)
    sweep, scores = cutline.Sweep(*frame.to_numpy().T), frame["model_a"].to_numpy()
    near = scores[sweep.at(scores).f1 >= 0.98 * sweep.at(scores).f1.max()]
    ends = cutline.choose(frame, maximize="f1").models[0].near_best_thresholds
    assert sweep.at(ends).flagged.tolist() == sweep.at([near.min(), near.max()]).flagged.tolist()


def test_a_miss_can_cost_its_own_amount():
    frame = predictions(300, 1).assign(amount=np.random.default_rng(0).lognormal(3, 1.5, 300))
    labels, scores, amounts = frame.to_numpy().T
    costs = [
        amounts[(labels == 1) & (scores < at)].sum() + 20 * ((labels == 0) & (scores >= at)).sum() for at in scores
    ]
    assert cutline.choose(frame, cost_fp=20, amount="amount").models[0].objective == pytest.approx(min(costs))


def test_goals_respect_the_share_and_volume_of_production():
    frame = predictions(4000, 1, 0.5)
    [model] = cutline.choose(frame, budget=200, prevalence=0.01, volume=10_000).models
    weights = np.where(frame["label"], 100 / frame["label"].sum(), 9900 / (1 - frame["label"]).sum())
    [expected] = cutline.choose(frame.assign(sample_weight=weights), budget=200).models
    assert (model.production.tp, model.production.fp) == pytest.approx((expected.tp, expected.fp))
    assert 180 < model.production.flagged <= 200


def normal_scores(random, positives, negatives):
    labels = np.arange(positives + negatives) < positives
    return {"label": labels, "score": random.normal(size=len(labels)) + 2 * labels}


def test_the_recall_guarantee_keeps_its_rate():
    random, held = np.random.default_rng(0), []
    rank = max(k for k in range(1, 101) if binom.cdf(k - 1, 100, 0.1) <= 0.05)
    for _ in range(200):
        data = normal_scores(random, 100, 30)
        [model] = cutline.choose(data, min_recall=0.9, confidence=0.95).models
        assert model.fn == rank - 1
        held.append(norm.sf(model.threshold - 2) >= 0.9)
    assert np.mean(held) >= 0.95


def test_out_of_bag_takes_away_the_optimism():
    random, errors = np.random.default_rng(1), []
    for _ in range(60):
        [model] = cutline.choose(normal_scores(random, 40, 1960), maximize="f1").models
        caught, false_alarms = 40 * norm.sf(model.threshold - 2), 1960 * norm.sf(model.threshold)
        errors.append(np.array([model.f1, model.out_of_bag.objective]) - 2 * caught / (40 + caught + false_alarms))
    shown, out_of_bag = np.mean(errors, axis=0)
    assert shown > 0.03
    assert abs(out_of_bag) < 0.025


def test_the_same_rows_in_any_order_give_the_same_figures():
    frame = predictions(3000)
    first, second = (cutline.choose(rows, maximize="mcc").to_dict() for rows in (frame, frame[::-1]))
    assert first == second
    assert first["winner"] == "model_b"


@pytest.mark.parametrize(
    ("goal", "cause"),
    [
        ({}, "Give a goal"),
        ({"min_recall": 90}, "between 0 and 1, not 90"),
        ({"budget": -1}, "0 or more"),
        ({"maximize": "f1", "cost_fp": 1, "cost_fn": 2}, "one objective"),
        ({"require": "npv > 0.9"}, "not a limit"),
        ({"require": "npv >= 97"}, "between 0 and 1, not 97"),
        ({"require": "luck >= 1"}, "not a metric"),
        ({"require": "auc >= 0.999"}, "ROC AUC is 0.[0-9]+, and not at least 0.999"),
        ({"review": True, "min_recall": 0.9}, "where flagging starts"),
        ({"review": True, "cost_fp": 1, "cost_fn": 2}, "cost of a review"),
        ({"cost_fp": 1}, "both needed"),
        ({"min_recall": 0.99, "confidence": 0.95}, "at least 368 real cases .* 2 models"),
        ({"budget": 5, "prevalence": 2}, "between 0 and 1"),
    ],
)
def test_a_bad_goal_is_refused_with_its_range(goal, cause):
    with pytest.raises(cutline.InputError, match=cause):
        cutline.choose(predictions(100), **goal)
