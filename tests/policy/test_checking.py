"""Confirmation on test rows, and the check of new data."""

import shlex

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

import cutline
from cutline.cli.repeat import choose_command
from cutline.core.goals import Costs, Goal, Limit
from cutline.core.production import Production
from cutline.formats.sources import Source
from cutline.loading.inputs import Opened
from cutline.project.project import Project
from tests.made_up import class_scores, predictions
from tests.oracles import counts_by_loop
from tests.policy.test_searches import tags

OLD, NEW = predictions(1200, 1, seed=1), predictions(600, 1, seed=2)
POLICY = cutline.choose(OLD, min_recall=0.8).policy


def test_test_rows_confirm_a_choice_and_have_no_say_in_it():
    alone = cutline.choose(OLD, min_precision=0.5).models[0]
    both = pd.concat([OLD.assign(split="validation"), NEW.assign(split="test")])
    for data in (
        {"data": both},
        {"data": OLD, "test": NEW},
        {"data": OLD, "test": NEW.set_axis(["label", "prob"], axis=1)},
    ):
        result = cutline.choose(**data, min_precision=0.5)
        [model] = result.models
        tp, fp, fn, tn = counts_by_loop(NEW["label"], NEW["model_a"], alone.threshold)
        assert (model.threshold, model.test.tp, model.test.fp, model.test.fn, model.test.tn) == (
            alone.threshold,
            tp,
            fp,
            fn,
            tn,
        )
        assert model.test.held == (tp / (tp + fp) >= 0.5) == ("It held" in result.sentences[1])
        assert model.test.limits[0].interval == pytest.approx(binomtest(tp, tp + fp).proportion_ci(), abs=0.015)
    assert cutline.choose(both, min_precision=0.5, on="test").models[0].test is None


def test_a_budget_is_confirmed_for_as_many_cases_as_it_was_set_for():
    [model] = cutline.choose(OLD, test=pd.concat([OLD] * 3), budget=100).models
    assert (model.test.tp + model.test.fp, model.test.held) == (3 * (model.tp + model.fp), True)
    [model] = cutline.choose(OLD, test=OLD.nlargest(90, "model_a"), budget=100).models
    assert not model.test.held


def test_a_cost_on_fewer_test_rows_is_also_given_for_as_many_cases():
    test = NEW.head(len(OLD) // 2)
    result = cutline.choose(OLD, test=test, cost_fp=1, cost_fn=10, currency="€")
    _, fp, fn, _ = counts_by_loop(test["label"], test["model_a"], result.models[0].threshold)
    assert f"€{fp + 10 * fn:,}, or €{2 * (fp + 10 * fn):,} per {len(OLD):,} cases" in result.sentences[1]


def test_the_exit_status_says_whether_it_passed(command, saved, tmp_path):
    POLICY.save(policy := tmp_path / "policy.json")
    good, bad = saved(OLD, "good.csv"), saved(OLD.assign(model_a=OLD["model_a"] / 2), "bad.csv")
    assert [command("check", path, "--policy", policy)[0] for path in (good, bad, tmp_path / "none.csv")] == [0, 1, 2]
    assert "NOT MET" in command("check", good, "--policy", policy, "--require", "ap >= 99%")[1]
    assert command("check", good)[0] == command("evaluate", policy)[0] == 2


def test_a_check_guesses_nothing():
    tempting = OLD.assign(score=1 - OLD["model_a"], y_true=1 - OLD["label"], sample_weight=OLD["model_a"])
    assert cutline.check(tempting, policy=POLICY).models[0].figures.tp == POLICY.expected[0].tp
    worded = OLD.assign(label=OLD["label"].map({0: "no", 1: "yes"}))
    for data, option, answer in [
        (OLD.rename(columns={"model_a": "score"}), "scores", "score"),
        (OLD.rename(columns={"label": "truth"}), "label", "truth"),
        (worded, "positive", "yes"),
        (OLD.assign(label=OLD["label"] + 1), "positive", "2"),
        (pd.concat([OLD, OLD.head().assign(label=9)]), "ignore_label", "9"),
    ]:
        with pytest.raises(cutline.InputError) as question:
            cutline.check(data, policy=POLICY)
        assert (question.value.option, answer in question.value.candidates) == (option, True)
        assert cutline.check(data, policy=POLICY, **{option: answer}).models[0].figures.tp == POLICY.expected[0].tp


def test_training_rows_and_missing_scores_cannot_flatter_a_check():
    split = pd.concat([OLD.assign(fold_name="train", model_a=OLD["label"]), NEW.assign(fold_name="test")])
    with pytest.raises(cutline.InputError, match=r"training rows.*split="):
        cutline.check(split, policy=POLICY)
    assert cutline.check(split, policy=POLICY, split="fold_name").models[0].rows == len(NEW)
    worse = OLD.assign(model_a=OLD["model_a"] * 0.9)
    hidden = worse.assign(model_a=worse["model_a"].mask((worse["label"] == 1) & ~POLICY.predict(worse["model_a"])))
    assert len({cutline.check(data, policy=POLICY).models[0].figures.fn for data in (worse, hidden)}) == 1
    assert not cutline.check(hidden, policy=POLICY).passed
    assert not cutline.check(OLD.assign(model_a=OLD["model_a"].head(100)), baseline=OLD).passed
    gappy = OLD.assign(model_a=OLD["model_a"].head(700))
    assert cutline.check(gappy, policy=cutline.choose(gappy, min_recall=0.8).policy).passed


def test_false_alarms_count_where_a_label_has_no_real_case():
    policy = cutline.choose(tags(), min_recall=0.3, min_specificity=0.8).policy
    quiet = cutline.check(tags().assign(true_spam=0, score_spam=0.01), policy=policy)
    assert (quiet.passed, "apply every limit to “spam”" in quiet.sentences[0]) == (True, True)
    assert not cutline.check(tags().assign(true_spam=0, score_spam=0.99), policy=policy).passed


def test_labels_can_come_in_a_file_of_their_own():
    rows = OLD.assign(id=[f"case {number}" for number in range(len(OLD))])
    scores, labels = rows[["id", "model_a"]], rows[["id", "label"]][::-1]
    for policy in (POLICY, cutline.choose(scores, labels=labels, min_recall=0.8).policy):
        for data in ({"data": scores, "labels": labels}, {"data": [scores, labels]}, {"data": rows}):
            assert cutline.check(**data, policy=policy).models[0].figures.tp == POLICY.expected[0].tp


def test_a_figure_that_is_undefined_meets_no_limit():
    policy = cutline.choose(OLD, min_precision=0.5, budget=300).policy
    assert not cutline.check(OLD.assign(model_a=OLD["model_a"] / 100), policy=policy).passed
    assert not cutline.check(OLD[OLD["label"] == 0], policy=POLICY).passed


def test_groups_and_labels_are_checked_one_by_one():
    frame = OLD.assign(site=["a", "b"] * 600)
    policy = cutline.choose(frame, by="site", min_recall=0.8).policy
    worse = frame.assign(model_a=frame["model_a"] * np.where(frame["site"] == "b", 0.5, 1))
    assert [(one.scope, one.met) for one in cutline.check(worse, policy=policy).models[0].limits] == [
        ("a", True),
        ("b", False),
    ]
    assert not cutline.check(worse.assign(site="new"), policy=policy).passed
    policy = cutline.choose(tags(), min_recall=0.8).policy
    [model] = cutline.check(tags().assign(score_spam=0.01), policy=policy).models
    assert [one.scope for one in model.limits if not one.met] == ["spam"]


def test_all_classes_have_figures_to_require_and_a_baseline():
    good, poor = class_scores(900, 3), class_scores(900, 3, lead=0.8)
    assert [cutline.check(data, require="macro_f1 >= 0.75").passed for data in (good, poor)] == [True, False]
    assert [cutline.check(a, baseline=b).passed for a, b in ((good, poor), (poor, good))] == [True, False]


@pytest.mark.parametrize("is_paired", [True, False])
def test_an_equal_model_seldom_fails_its_baseline(is_paired):
    random, failures = np.random.default_rng(0), 0
    for _ in range(200):
        labels = [np.arange(300) < 25, np.arange(300 + 40 * (not is_paired)) < 25]
        new, old = ({"label": one, "score": random.normal(size=len(one)) + 1.5 * one} for one in labels)
        failures += not cutline.check(new, baseline=old).passed
    assert failures <= 10


@pytest.mark.parametrize(
    "goal",
    [
        Goal(limits=(Limit("precision", ">=", 0.4), Limit("npv", ">=", 0.85)), budget=900),
        Goal(costs=Costs(fp=2, fn=9, tp=-1e-3, review=0.5, currency="$", current_threshold=0.5), review=True),
    ],
)
def test_the_command_that_decide_shows_repeats_its_answer(goal, saved, command, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    opened = Opened(digest=True)
    for name, rows in (("my val.csv", OLD), ("my test.csv", NEW)):
        frame = rows.assign(label=rows["label"].map({0: "cat", 1: "dog's"}), model_b=rows["model_a"].round(1))
        opened.add_sources([Source(name, saved(frame, name).read_bytes())])
    project = Project().add(opened)
    project = project.change([file.id for file in project.files], {"positive": "dog's"})
    model = project.predictions(choosing=True).models[1]
    code, found, _ = command(
        *shlex.split(choose_command(project, goal, Production(0.1, 5000), model, False))[1:], "--json"
    )
    policy = cutline.Policy.load("policy.json")
    assert (code, policy.model, policy.goal, policy.production) == (0, "model_b", goal, Production(0.1, 5000))
    assert found["models"][0]["test"]["rows"] == len(NEW)


def test_rows_that_chose_the_threshold_confirm_nothing():
    old, new = (rows.reset_index(names="id") for rows in (OLD, NEW))
    leaky = pd.concat([old.head(300), new.assign(id=new["id"] + len(old))])
    copied = pd.concat([OLD.assign(split="validation"), OLD.assign(split="test")], ignore_index=True)
    for data in ({"data": old, "test": leaky}, {"data": copied}):
        result = cutline.choose(**data, min_recall=0.8)
        assert (result.models[0].test, "not confirmed: rows that it was" in result.sentences[1]) == (None, True)
    # Ids that start again in each file are no repeats, even where the scores are coarse.
    for digits in (0, 1, 9):
        assert cutline.choose(old.round(digits), test=new.round(digits), maximize="f1").models[0].test


def test_another_score_of_a_project_is_the_one_that_is_checked(tmp_path):
    frame = OLD.assign(weak=OLD["model_a"] / 2)
    cutline.save(frame, path := tmp_path / "p.cutline", scores="model_a", min_recall=0.8)
    assert [cutline.check(path, scores=scores).passed for scores in (None, "weak")] == [True, False]


def test_thresholds_by_group_state_their_saving_and_that_of_small_groups():
    frame = OLD.assign(town=np.resize(["a", "b", None], len(OLD)))
    frame.loc[:8, "town"] = "tiny"
    result = cutline.choose(frame, by="town", cost_fp=1, cost_fn=5, current_threshold=0.5)
    _, fp, fn, _ = counts_by_loop(frame["label"], frame["model_a"], 0.5)
    text, rule = " ".join(result.sentences), result.policy.rule
    assert f"today’s threshold of 0.5, it saves {fp + 5 * fn - result.models[0].objective:,.0f}." in text
    assert f"“tiny” takes the threshold for all rows, {rule.groups[-1].threshold}." in text
    assert f"empty group takes a threshold of {rule.overall.threshold}." in text
