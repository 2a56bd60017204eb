"""Each search against brute force, in exact arithmetic."""

from fractions import Fraction
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cutline
from cutline.core.allocation import allocate
from tests.made_up import SAMPLES, predictions
from tests.oracles import counts_by_loop

ROWS = st.lists(st.tuples(st.integers(0, 1), st.integers(0, 12)), max_size=22).map(
    lambda rows: {"label": [1, 0, *(label for label, _ in rows)], "score": [0.55, 0.45, *(at / 12 for _, at in rows)]}
)
TENTHS = st.integers(0, 10)


def share(top, bottom):
    return Fraction(top, bottom) if bottom else None


FIGURES = {
    "recall": lambda tp, fp, fn, tn: share(tp, tp + fn),
    "precision": lambda tp, fp, fn, tn: share(tp, tp + fp),
    "specificity": lambda tp, fp, fn, tn: share(tn, tn + fp),
    "npv": lambda tp, fp, fn, tn: share(tn, tn + fn),
    "f1": lambda tp, fp, fn, tn: share(2 * tp, 2 * tp + fp + fn),
    "flagged_share": lambda tp, fp, fn, tn: share(tp + fp, tp + fp + fn + tn),
}


def every_cut(data):
    """From flagging nothing to flagging everything."""
    return [counts_by_loop(data["label"], data["score"], at) for at in [2, *sorted(set(data["score"]), reverse=True)]]


def meets(cut, key, relation, tenths):
    value = FIGURES[key](*cut)
    return value is not None and (value >= Fraction(tenths, 10) if relation == ">=" else value <= Fraction(tenths, 10))


def chosen(data, **goal):
    try:
        return cutline.choose(data, **goal).models[0]
    except cutline.InputError:
        return None


@given(
    ROWS,
    st.lists(st.tuples(st.sampled_from(list(FIGURES)), st.sampled_from([">=", "<="]), TENTHS), min_size=1, max_size=3),
    st.sampled_from([None, "f1", "npv"]),
    st.sampled_from([None, 3, 9]),
)
def test_any_limits_together(data, limits, objective, budget):
    has_only_recall = all(limit[:2] == ("recall", ">=") for limit in limits) and budget is None
    figure = FIGURES[objective or ("precision" if has_only_recall else "recall")]
    allowed = [
        cut
        for cut in every_cut(data)
        if all(meets(cut, *limit) for limit in limits)
        and cut[0] + cut[1] <= (budget or 99)
        and figure(*cut) is not None
    ]
    required = [f"{key} {relation} {tenths / 10}" for key, relation, tenths in limits]
    model = chosen(data, require=required, maximize=objective, budget=budget)
    assert (model and (model.tp, model.fp, model.fn, model.tn)) == max(
        allowed, key=lambda cut: figure(*cut), default=None
    )


@given(ROWS, TENTHS, TENTHS, st.sampled_from(["precision", "specificity"]), st.sampled_from([None, 0, 4]))
def test_bands_by_floors(data, floor, recall, key, budget):
    cuts = every_cut(data)
    model = chosen(data, review=True, min_recall=recall / 10, budget=budget, **{f"min_{key}": floor / 10})
    upper = max((cut for cut in cuts if meets(cut, key, ">=", floor)), key=lambda cut: cut[0], default=None)
    lower = upper and next(cut for cut in cuts[cuts.index(upper) :] if meets(cut, "recall", ">=", recall))
    if upper is None or sum(lower[:2]) - sum(upper[:2]) > (99 if budget is None else budget):
        assert model is None
    else:
        assert (model.tp, model.fp, model.fn, model.tn) == upper
        assert counts_by_loop(data["label"], data["score"], model.review_from) == lower
        assert (model.review.rows, model.review.positives) == (sum(lower[:2]) - sum(upper[:2]), lower[0] - upper[0])


@given(ROWS, st.tuples(TENTHS, TENTHS, st.integers(0, 4)), st.sampled_from([None, 0, 1, 3, 7]), st.integers(0, 9))
def test_bands_by_costs(data, costs, budget, recall):
    cuts, options = every_cut(data), []
    for (first, upper), (last, lower) in product(enumerate(cuts), repeat=2):
        reviews = sum(lower[:2]) - sum(upper[:2])
        if first <= last and reviews <= (99 if budget is None else budget) and meets(lower, "recall", ">=", recall):
            options.append((costs[0] * upper[1] + costs[1] * lower[2] + costs[2] * reviews, sum(upper[:2]), reviews))
    prices = dict(zip(("cost_fp", "cost_fn", "cost_review"), costs, strict=True))
    model = chosen(data, review=True, budget=budget, min_recall=recall / 10, **prices)
    assert (model.objective, model.tp + model.fp, model.review.rows) == min(options)


def test_bands_with_weights_amounts_and_low_scores():
    random = np.random.default_rng(0)
    frame = predictions(120, 1, 0.3).assign(
        amount=random.lognormal(2, 1, 120), sample_weight=random.uniform(0.2, 3, 120)
    )
    labels, scores, amounts, weights = frame.assign(model_a=-frame["model_a"]).to_numpy().T
    costs = [
        weights @ (5 * (labels == 0) * (scores <= upper) + amounts * labels * (scores > lower) + 0.7 * reviewed)
        for upper, lower in product([-2, *scores], repeat=2)
        if upper <= lower and weights @ (reviewed := (scores > upper) & (scores <= lower)) <= 20
    ]
    goal = {"review": True, "cost_fp": 5, "amount": "amount", "cost_review": 0.7, "budget": 20}
    [model] = cutline.choose(frame.assign(model_a=scores), lower="model_a", scores="model_a", **goal).models
    assert model.objective == pytest.approx(min(costs))
    assert model.threshold < model.review_from


OPTIONS = st.lists(st.tuples(st.integers(0, 12), st.integers(-3, 9)), min_size=1, max_size=6)


@given(st.lists(OPTIONS, min_size=1, max_size=4), st.integers(0, 30), st.sampled_from([1, 0.25]))
def test_a_shared_budget_is_spent_in_the_best_way(groups, budget, unit):
    def standing(options):
        return sum(value for _, value in options), -sum(cost for cost, _ in options)

    best = max((found for found in map(standing, product(*groups)) if -found[1] <= budget), default=None)
    costs, values = ([np.array(group, dtype=float)[:, side] for group in groups] for side in (0, 1))
    picks = allocate([unit * cost for cost in costs], values, unit * budget)
    assert (picks and standing([group[pick] for group, pick in zip(groups, picks, strict=True)])) == best


@pytest.mark.parametrize("seed", range(4))
def test_groups_keep_their_floors_and_share_the_budget(seed):
    frame = predictions(150, 1, 0.4, seed).rename(columns={"model_a": "score"}).assign(site=["a", "b", "c"] * 50)
    cuts = [[cut for cut in every_cut(rows) if meets(cut, "recall", ">=", 3)] for _, rows in frame.groupby("site")]
    totals = (np.sum(picks, axis=0) for picks in product(*cuts))
    best = max((tp, -fp) for tp, fp, _, _ in totals if tp + fp <= 55)
    [model] = cutline.choose(frame, by="site", min_recall=0.3, budget=55).models
    assert (model.tp, -model.fp) == best
    assert all(group.recall >= 0.3 for group in model.groups)


def test_a_small_group_takes_the_overall_threshold_and_is_named():
    frame = predictions(600, 1).assign(site=["tiny"] * 12 + ["a", "b"] * 294)
    result = cutline.choose(frame, by="site", min_recall=0.8)
    overall, (_, _, tiny) = cutline.choose(frame, min_recall=0.8).models[0], result.models[0].groups
    assert tiny.threshold == result.models[0].threshold == overall.threshold
    assert "“tiny”" in " ".join(result.sentences)


def test_groups_can_meet_a_goal_that_no_one_threshold_does():
    frame = predictions(600, 1).assign(site=["a", "b"] * 300)
    frame["model_a"] = 0.4 * (frame["site"] == "a") + 0.3 * frame["label"] + 0.1 * frame["model_a"]
    result = cutline.choose(frame, by="site", min_recall=0.9, min_precision=0.9)
    assert (result.models[0].f1, "the best F1" in " ".join(result.sentences)) == (1, True)


def tags(rows=300, seed=0):
    parts = {name: predictions(rows, 1, 0.2, seed + index) for index, name in enumerate(("spam", "abuse", "threat"))}
    columns = {f"true_{name}": part["label"] for name, part in parts.items()}
    return pd.DataFrame(columns | {f"score_{name}": part["model_a"] for name, part in parts.items()})


def test_each_label_gets_what_it_would_get_alone():
    frame = tags()
    [model] = cutline.choose(frame, min_precision=0.5).models
    flags = {one.name: frame[f"score_{one.name}"] >= one.threshold for one in model.classes}
    for one in model.classes:
        assert one.threshold == cutline.choose(frame, min_precision=0.5, positive=one.name).models[0].threshold
    any_true, any_flag = frame.filter(like="true_").any(axis=1), pd.DataFrame(flags).any(axis=1)
    assert (model.any.tp, model.any.fp, model.any.fn, model.any.tn) == counts_by_loop(any_true, any_flag, 0.5)


def test_a_label_that_cannot_meet_the_goal_is_named_and_can_be_left_out():
    frame = tags().assign(score_threat=lambda rows: 1 - rows["score_threat"])
    with pytest.raises(cutline.InputError, match=r"For “threat”: No threshold .* The best is") as refusal:
        cutline.choose(frame, min_precision=0.6)
    assert len(cutline.choose(frame, min_precision=0.6, ignore_label=refusal.value.suggested).policy.rule.labels) == 2


def test_a_clash_gives_the_nearest_that_can_be_had():
    frame = predictions(500, 1)
    with pytest.raises(cutline.InputError) as refusal:
        cutline.choose(frame, min_recall=0.99, min_precision=0.7, min_specificity=0.01)
    precision = cutline.choose(frame, min_recall=0.99).models[0].precision
    recall = cutline.choose(frame, min_precision=0.7).models[0].recall
    assert f"nearest for precision is {100 * precision:.1f}".removesuffix(".0") in str(refusal.value)
    assert f"nearest for recall is {100 * recall:.1f}".removesuffix(".0") in str(refusal.value)
    assert "specificity" not in str(refusal.value)
    with pytest.raises(cutline.InputError) as refusal:
        cutline.choose(frame, min_recall=0.99, min_precision=0.4, budget=10)
    recall = cutline.choose(frame, min_precision=0.4, budget=10).models[0].recall
    assert f"nearest for recall is {100 * recall:.1f}".removesuffix(".0") in str(refusal.value)


def test_a_volume_alone_does_not_change_the_precision_that_can_be_had():
    frame = predictions(600, 1)
    plain, daily = (cutline.choose(frame, min_precision=0.7, volume=volume).models[0] for volume in (None, 1e5))
    assert daily.threshold == plain.threshold


def test_a_tie_that_is_over_the_budget_is_explained():
    data = {"label": [1, 0, 1] * 101 + [0, 1] * 50, "score": [1.0] * 303 + list(np.linspace(0, 0.9, 100))}
    answer = cutline.choose(data, budget=200).sentences[0]
    assert "flag nothing" in answer
    assert "303 cases are tied at a score of 1" in answer
    assert "1.1" not in answer


def test_yes_or_no_answers_are_taken_as_they_are():
    data = {"label": [1, 1, 1, 0, 0, 0], "prediction": [1, 1, 0, 1, 0, 0]}
    assert "no threshold to set" in cutline.choose(data, min_recall=0.6).sentences[0]
    with pytest.raises(cutline.InputError, match=r"no threshold to move.* 66\.7%"):
        cutline.choose(data, min_recall=0.9)


@pytest.mark.parametrize(
    ("goal", "said"),
    [
        ({"budget": 0.0025}, "0.25% of all"),
        ({"min_specificity": 0.9995}, "99.95%"),
        ({"cost_fp": 1, "cost_fn": 1e6, "currency": "CHF"}, "a miss costs CHF 1,000,000"),
        ({"cost_fp": 1, "cost_fn": 9, "cost_tp": -4, "cost_tn": 0.5}, "a catch gains 4 and a correct pass costs 0.5"),
        ({"maximize": "f1", "prevalence": 0.0025, "volume": 1e6}, "scaled to 1,000,000 cases a day, with 0.25% real"),
        ({"min_precision": 0.6, "budget": 200, "volume": 5000}, "precision at least 60% and at most 200 alerts a day"),
    ],
)
def test_the_answer_states_the_goal_as_it_was_given(goal, said):
    assert said in cutline.choose(SAMPLES / "card_payments.csv", **goal).sentences[0]
