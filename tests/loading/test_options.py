"""Labels that are none, directions, splits and narrowing, each against a plain count of the right rows."""

import inspect

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from sklearn.metrics import roc_auc_score

import cutline
from cutline.cli.arguments import build_parser
from cutline.loading.build import build
from tests.made_up import class_scores, predictions
from tests.oracles import counts_by_loop
from tests.reading import load, said, schema

FRAME = predictions(400, 1).rename(columns={"model_a": "score"})
LABEL, SCORE = FRAME["label"], FRAME["score"]
UNKNOWN = FRAME.index % 3 == 0


def counts(model):
    return model.tp, model.fp, model.fn, model.tn


def auc(rows):
    return pytest.approx(roc_auc_score(LABEL[rows], SCORE[rows]))


@pytest.mark.parametrize(
    ("negative", "mark", "positive"),
    [("0", "?", "1"), ("0", "-1", "1"), ("0", "-100", "1"), ("2:no", "1:?", "1:yes"), ("legit", "pending", "fraud")],
)
def test_a_mark_for_no_label_is_no_class(negative, mark, positive):
    result = cutline.evaluate(FRAME.assign(label=np.where(UNKNOWN, mark, np.where(LABEL, positive, negative))))
    assert (result.positive, result.models[0].dropped_rows) == (positive, UNKNOWN.sum())
    assert result.models[0].roc_auc == auc(~UNKNOWN)


def test_any_value_can_be_ignored_or_kept():
    frame = FRAME.assign(label=LABEL.mask(UNKNOWN, 9))
    assert cutline.evaluate(frame, ignore_label=9).models[0].roc_auc == auc(~UNKNOWN)
    kept = cutline.evaluate(frame.replace(9, -1), ignore_label="", positive=1).models[0]
    assert (kept.rows, kept.tp + kept.fn) == (400, LABEL[~UNKNOWN].sum())


def test_minus_one_is_a_class_where_the_model_scores_it():
    frame = class_scores(200, 3)
    shifted = cutline.evaluate(frame.assign(label=frame["label"] - 1)).models[0]
    assert (shifted.rows, shifted.accuracy) == (200, cutline.evaluate(frame).models[0].accuracy)


def test_a_label_with_no_score_column_never_vanishes():
    flags = {
        f"true_{name}": np.random.default_rng(seed).random(400) < 0.3 for seed, name in enumerate(["a1", "b1", "c1"])
    }
    frame = pd.DataFrame(flags).assign(score_a1=SCORE, score_b1=1 - SCORE)
    with pytest.raises(cutline.InputError, match="none for “c1”"):
        load(frame)
    assert load(frame, ignore_label="c1").models[0].classes == ["a1", "b1"]


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 20)), min_size=2, max_size=30), st.integers(-1, 21))
def test_a_low_marker_is_flagged_at_or_below_the_threshold(rows, threshold):
    labels, markers = np.array([(True, 3), (False, 9), *rows]).T
    frame = {"label": labels, "marker": markers * 50.0}
    [model] = cutline.evaluate(frame, lower="marker", threshold=threshold * 50).models
    assert (model.direction, model.threshold) == ("lower", threshold * 50)
    assert counts(model) == counts_by_loop(labels, -markers, -threshold)
    [chosen] = cutline.choose(frame, lower="marker", maximize="f1").models
    [mirror] = cutline.choose({"label": labels, "score": -markers * 50.0}, maximize="f1").models
    assert counts(chosen) == counts(mirror) == counts_by_loop(labels, -markers * 50, -chosen.threshold)
    assert chosen.near_best_thresholds[0] <= chosen.threshold <= chosen.near_best_thresholds[1]


@pytest.mark.parametrize(
    ("classes", "name"),
    [(("no", "yes"), "prob_no"), ((0, 1), "p0"), ((0, 1), "prob_negative"), (("ham", "spam"), "p_not_spam")],
)
def test_a_score_named_after_the_other_class_counts_against(classes, name):
    frame = {"label": np.array(classes)[LABEL], name: 1 - SCORE}
    [model] = cutline.evaluate(frame).models
    assert (model.direction, model.threshold, model.roc_auc) == ("lower", 0.5, auc(slice(None)))
    # The name decides, however badly that fits.
    assert cutline.evaluate(frame | {name: SCORE}).models[0].roc_auc == pytest.approx(1 - model.roc_auc)


def test_one_of_two_scores_named_after_the_other_class_can_be_turned_back():
    frame = predictions(400, 2).set_axis(["label", "xgb_prob_no", "rf_prob_no"], axis=1)
    frame = frame.assign(label=np.where(frame["label"], "yes", "no"), rf_prob_no=1 - frame["rf_prob_no"])
    assert [model.direction for model in cutline.evaluate(frame).models] == ["lower", "lower"]
    assert [model.direction for model in cutline.evaluate(frame, lower="rf_prob_no").models] == ["higher", "lower"]


def test_the_order_of_unnamed_classes_is_never_picked_by_fit():
    frame = {"label": np.where(LABEL, "fraud", "legit"), "p0": 1 - SCORE, "p1": SCORE}
    right, reversed_ = (cutline.evaluate(frame, classes=order) for order in ("legit,fraud", ["fraud", "legit"]))
    assert right.models[0].roc_auc == auc(slice(None)) == 1 - reversed_.models[0].roc_auc
    assert "worse than guessing" in " ".join(reversed_.notes)


SPLIT = FRAME.assign(split=np.resize(["train", "val", "test", "train"], 400))


def test_test_rows_are_shown_and_validation_rows_chosen_on(saved):
    parts = {name: saved(rows.drop(columns="split"), f"{name}.csv") for name, rows in SPLIT.groupby("split")}
    for data, options in (
        (SPLIT, {}),
        (SPLIT.rename(columns={"split": "whatever"}), {}),
        (list(parts.values()), {}),
        (SPLIT[SPLIT["split"] == "val"].drop(columns="split"), {"test": parts["test"]}),
    ):
        [shown], [chosen] = cutline.evaluate(data, **options).models, cutline.choose(data, budget=9, **options).models
        assert (shown.roc_auc, chosen.roc_auc) == (auc(SPLIT["split"] == "test"), auc(SPLIT["split"] == "val"))
        assert cutline.evaluate(data, on="validation", **options).models[0].roc_auc == chosen.roc_auc
    assert cutline.evaluate(SPLIT, on="train").models[0].rows == 200
    assert cutline.evaluate(SPLIT, split="").models[0].rows == 400


@pytest.mark.parametrize("parts", [("tr", "te"), ("in-sample", "out-of-sample"), ("development", "validation")])
def test_other_words_for_the_parts(parts):
    assert load(FRAME.assign(cohort=np.where(UNKNOWN, *parts))).models[0].roc_auc == auc(~UNKNOWN)


def test_subfolders_are_parts_or_models(tmp_path):
    for folder, rows in {"a/train": UNKNOWN, "a/test": ~UNKNOWN, "b/east": UNKNOWN, "b/west": ~UNKNOWN}.items():
        (tmp_path / folder).mkdir(parents=True)
        FRAME[rows].to_csv(tmp_path / folder / "predictions.csv", index=False)
    assert [model.roc_auc for model in load(tmp_path / "a").models] == [auc(~UNKNOWN)]
    assert [model.roc_auc for model in load(tmp_path / "b").models] == [auc(UNKNOWN), auc(~UNKNOWN)]


def test_training_rows_are_used_only_when_they_are_all_there_is():
    unlabelled_tests = SPLIT.assign(label=LABEL.where(SPLIT["split"] == "train"))
    assert "Training rows flatter" in said(load(unlabelled_tests))
    assert load(FRAME.assign(is_train=UNKNOWN)).models[0].roc_auc == auc(~UNKNOWN)


def test_parts_with_names_of_their_own_are_asked_about():
    frame = FRAME.assign(site=np.where(UNKNOWN, "A", "B"))
    with pytest.raises(cutline.InputError, match="Which should be used"):
        load(frame, split="site")
    assert load(frame, split="site", on="B").models[0].roc_auc == auc(~UNKNOWN)


def test_where_narrows_and_keeps_versions_apart(saved):
    versions, towns = np.resize(["1.1", "1.10", "2.0"], 400), np.resize(["a", "b = c"], 400)
    path = saved(FRAME.assign(version=versions, town=towns))
    assert cutline.evaluate(path, where="version=1.10").models[0].roc_auc == auc(versions == "1.10")
    both = cutline.evaluate(path, where={"version": ["1.1", "2.0"], "town": "b = c"}).models[0]
    assert (both.roc_auc, both.dropped_rows) == (auc((versions != "1.10") & (towns != "a")), 0)
    assert [model.name for model in load(path, model_column="version").models] == ["1.1", "1.10", "2.0"]


def test_counts_are_repeated_rows_and_units_tie_rows_together():
    times = FRAME.index % 4
    counted, repeated = (
        cutline.evaluate(FRAME.assign(k=times), count="k"),
        cutline.evaluate(FRAME.loc[FRAME.index.repeat(times)]),
    )
    assert counted.models[0].roc_auc_interval == pytest.approx(repeated.models[0].roc_auc_interval)
    with pytest.raises(cutline.InputError, match="whole numbers"):
        cutline.evaluate(FRAME.assign(k=0.5), count="k")
    copies = pd.concat([FRAME.assign(ward=FRAME.index)] * 4)
    widths = [
        np.ptp(cutline.evaluate(one, **unit).models[0].roc_auc_interval)
        for one, unit in ((FRAME, {}), (copies, {"unit": "ward"}))
    ]
    assert widths[1] == pytest.approx(widths[0], rel=0.02)


def test_the_id_is_the_unique_one():
    frame = FRAME.assign(risk_index=SCORE[::-1].to_numpy() * 9, customer_id=FRAME.index // 3, txn_id=FRAME.index * 7)
    assert schema(frame).id == "txn_id"


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 100)), min_size=2, max_size=40), st.integers(0, 100))
def test_float32_scores_are_flagged_as_pandas_flags_them(rows, percent):
    labels, percents = np.array([(True, 70), (False, 35), *rows]).T
    frame = pd.DataFrame({"label": labels, "score": (percents / 100).astype("float32")})
    [model] = cutline.evaluate(frame, threshold=percent / 100).models
    assert model.tp + model.fp == (frame["score"] >= percent / 100).sum()


@given(
    st.lists(st.tuples(st.booleans(), st.integers(-3, 3)), min_size=2, max_size=12), st.floats(2**-10, 100, width=32)
)
def test_a_chosen_threshold_gives_the_same_counts_in_either_precision(rows, centre):
    labels, steps = np.array([(True, 0), (False, -1), *rows]).T
    scores = (np.full(len(steps), centre, dtype="float32").view("int32") + steps.astype("int32")).view("float32")
    [model] = cutline.choose({"label": labels, "score": scores}, maximize="f1").models
    assert model.tp + model.fp == (scores >= model.threshold).sum() == (scores.astype(float) >= model.threshold).sum()


def test_only_logits_go_through_softmax():
    frame = class_scores(300, 12)
    scores = frame.drop(columns="label")
    for given_scores in (scores.round(2), scores**0.3):
        np.testing.assert_array_equal(load(given_scores.assign(label=frame["label"])).models[0].scores, given_scores.T)
    logits = np.log(scores) + 2
    np.testing.assert_allclose(load(logits.assign(label=frame["label"])).models[0].scores, softmax(logits, axis=1).T)


@pytest.mark.parametrize(
    ("low", "high", "start"), [(-0.004, 0.9, 0.5), (-0.2, 1.3, 0.5), (-0.01, 0.3, 0.5), (-1, 1, 0)]
)
def test_probabilities_that_overshoot_start_at_a_half(low, high, start):
    assert cutline.evaluate(FRAME.assign(score=np.linspace(low, high, 400))).models[0].threshold == start


def test_a_schema_reads_new_rows_with_no_guess():
    first = {"label": np.where(LABEL, "fraud", "legit"), "p0": 1 - SCORE, "p1": SCORE}
    settled = schema(first, classes="legit,fraud")
    # On their own, these rows would raise a question.
    later = load(pd.DataFrame(first).head(150), classes="fraud,legit").models[0].rows.table
    assert build(later, settled).models[0].scores.tolist() == SCORE.head(150).tolist()


def test_every_option_of_a_command_is_a_keyword_of_its_function():
    commands = next(action.choices for action in build_parser()[0]._actions if action.choices)
    for name in commands.keys() - {"serve"}:
        only_in_python = {"progress", "y_true", "y_score", *["by"] * (name == "inspect")}
        options = {action.dest for action in commands[name]._actions} - {"help", "json"}
        assert options == set(inspect.signature(getattr(cutline, name)).parameters) - only_in_python
