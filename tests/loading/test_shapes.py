"""Which column is which, and when to ask."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit

import cutline
from tests.made_up import predictions
from tests.reading import load

WIDE = predictions(200)
LABEL, A, B = (WIDE[name] for name in WIDE)
YES_NO = LABEL.map({0: "no", 1: "yes"})
NOISE = np.random.default_rng(1).random(200)

ONE_MODEL = {
    "p0 and p1": {"label": LABEL, "p0": 1 - A, "p1": A},
    "tidymodels": {"truth": YES_NO, ".pred_yes": A, ".pred_no": 1 - A, ".pred_class": YES_NO[::-1].to_numpy()},
    "a score named after its class": {"label": LABEL.map({0: "stay", 1: "leave"}), "p_leave": A},
    "a vector as text": {"label": LABEL, "probability": [f"[{1 - score!r}, {score!r}]" for score in A]},
    "a vector as a list": {"label": LABEL, "probability": [[1 - score, score] for score in A]},
    "a hard prediction beside it": {"y_true": LABEL, "y_pred": (A > 0.5).astype(int), "y_score": A},
    "an id, a fold and features": {
        "id": range(200),
        "fold": np.arange(200) % 5,
        "age": NOISE * 80,
        "x1": NOISE,
        "target": LABEL,
        "score": A,
    },
    "SPSS": {"Rezidiv": LABEL, "PRE_1": A, "PGR_1": (A > 0.5).astype(int)},
    "a risk named after its model": {"age": NOISE * 80, "died": LABEL, "risk_lr": A},
    "a team's name beside its result": {"home": list("abcde") * 40, "prob_home": A, "home_win": LABEL},
    "a running number called N°": {"N° client": range(1, 201), "label": LABEL, "score": A},
    "numbered columns": {0: LABEL, 1: 1 - A, 2: A},
    "Azure ML": {"Churn": LABEL, "Scored Labels": (A > 0.5).astype(int), "Scored Probabilities": A},
    "R's broom": {"y": LABEL, ".fitted": A, ".resid": LABEL - A, ".hat": NOISE / 50},
    "Spark ML": {"label": LABEL, "rawPrediction": [[-x, x] for x in logit(A)], "probability": [[1 - p, p] for p in A]},
    "a pair named neg and pos": {"label": LABEL, "rf_neg": 1 - A, "rf_pos": A},
    "the positive class first": {"label": LABEL.map({0: "legit", 1: "fraud"}), "proba_0": A, "proba_1": 1 - A},
    "features with a score's words": {
        "label": LABEL,
        "score": A,
        "problem_rate": NOISE,
        "avg_rating": B,
        "route_risk": B,
    },
    "names that agree": {"is_new": NOISE > 0.5, "seller_risk": NOISE, "is_late": LABEL, "proba_late": A},
    "a car's model": {"id": range(200), "model": np.where(NOISE > 0.3, "Golf", "Polo"), "label": LABEL, "score": A},
    "a logit beside its probability": {"label": LABEL, "logit": logit(A), "prob": A},
    "a confidence beside a pair": {"label": LABEL, "p0": 1 - A, "p1": A, "confidence": np.maximum(A, 1 - A)},
    "a negated class": {"label": LABEL.map({0: "compliant", 1: "noncompliant"}), "score": A},
    "OpenML": {
        "repeat": 0 * LABEL,
        "fold": LABEL.index % 3,
        "row_id": range(200),
        "confidence.no": 1 - A,
        "confidence.yes": A,
        "prediction": YES_NO[::-1].to_numpy(),
        "correct": YES_NO,
    },
    "SAS": {"BAD": LABEL, "F_BAD": LABEL, "I_BAD": A > 0.5, "P_0": 1 - A, "P_1": A},
    "BigQuery": {"label": LABEL, "probs": [[{"label": 1, "prob": p}, {"label": 0, "prob": 1 - p}] for p in A]},
    "a label that holds a no": {"no_show": LABEL, "prob_no_show": A},
    "a setting that holds a no": {"label": LABEL, "prob_no_smote": A},
    "principal components": {"V1": logit(NOISE), "V2": logit(B), "Class": LABEL, "fraud_score": A},
    "a pair named after the label": {"home_win": LABEL, "home_win_prob": A, "away_win_prob": 1 - A},
    "a pair of which one says no": {"target": LABEL, "CanOp-score": A, "NoOp-score": 1 - A},
    "a label named after its score": {"prob1": A, "prob2": 1 - A, "prob1_outcome": LABEL},
    "labels as bytes": {"label": YES_NO.str.encode("ascii"), "score": A},
    "Chinese headers": {"真实标签": LABEL, "预测标签": (A > 0.5) * 1, "预测概率": A},
    "features with a model's words": {"label": LABEL, "net_income": NOISE * 9e4, "score": A, "pred_std": NOISE},
    "a method of payment": {
        "id": range(200),
        "label": LABEL,
        "method": np.where(NOISE > 0.3, "card", "wire"),
        "score": A,
    },
    "a label with a name of its own": {"is_fraud": LABEL, "prediction": A},
}


@pytest.mark.parametrize("shape", ONE_MODEL)
def test_one_model_is_found(shape):
    [model] = load(ONE_MODEL[shape]).models
    assert (model.labels.tolist(), model.scores.tolist()) == ((LABEL == 1).tolist(), A.tolist())


def test_wide_long_and_one_file_a_model_agree(saved):
    long = WIDE.melt("label", var_name="model", value_name="score")
    files = [
        saved(WIDE[["label", name]].set_axis(["label", "score"], axis=1), f"{name}.csv") for name in (A.name, B.name)
    ]
    expected = cutline.evaluate(WIDE).to_dict()["models"]
    assert [model["name"] for model in expected] == ["model_a", "model_b"]
    assert cutline.evaluate(long).to_dict()["models"] == cutline.evaluate(files).to_dict()["models"] == expected


@pytest.mark.parametrize("scores", [logit(A), np.ceil(A * 5).astype(int)])
def test_logits_and_ratings_are_ranked_as_given(scores):
    assert load({"label": LABEL, "score": scores}).models[0].scores.tolist() == list(scores)


@pytest.mark.parametrize("answers", [["LABEL_0", "LABEL_1"], ["NEGATIVE", "POSITIVE"], [0, 1]])
@pytest.mark.parametrize("column", ["pred", "label"])
def test_an_answer_with_its_confidence(answers, column):
    frame = {"truth": LABEL, column: np.array(answers)[(A > 0.5) * 1], "score": np.maximum(A, 1 - A)}
    np.testing.assert_allclose(load(frame, label="truth").models[0].scores, A)


def test_series_saved_with_their_index(saved):
    order = np.random.default_rng(0).permutation(200)
    labels = saved(LABEL[order].to_csv(), "labels.csv")
    assert load(saved(B[order[::-1]].to_csv()), labels=labels).models[0].labels.tolist() == LABEL[order[::-1]].tolist()
    reset = saved(B[order].reset_index(drop=True).to_csv())
    with pytest.raises(cutline.InputError, match="another order"):
        load(reset, labels=labels)
    in_order = [
        load(reset, labels=labels, id=""),
        load(reset, labels=saved(LABEL[order].rename(lambda row: 3 * row).to_csv(), "part.csv")),
    ]
    assert [loaded.models[0].labels.tolist() for loaded in in_order] == [LABEL[order].tolist()] * 2


@pytest.mark.parametrize("answers", [A, (A > 0.5).astype(int)])
def test_a_submission_named_after_the_label(answers):
    [model] = load({"id": range(200), "Survived": answers}, labels={"id": range(200), "Survived": LABEL}).models
    assert (model.labels.tolist(), model.scores.tolist()) == (LABEL.tolist(), answers.tolist())


def test_an_id_that_is_only_part_of_the_key():
    frame = WIDE.assign(patient_id=np.arange(200) // 4)
    scores, labels = frame[["patient_id", "model_a"]], frame[["patient_id", "label"]]
    assert load(scores, labels=labels).models[0].labels.tolist() == LABEL.tolist()
    with pytest.raises(cutline.InputError, match="it is no id"):
        load(scores, labels=labels[::-1])


def test_files_must_agree_on_the_positive_class():
    outcome = LABEL.map({0: "Good", 1: "Poor"})
    with pytest.raises(cutline.InputError, match="Its positive class is “Poor”"):
        load([{"label": outcome, "p_good": 1 - A}, {"label": outcome, "p_poor": B}])


def test_runs_are_never_pooled_into_one_model():
    long = WIDE.reset_index(names="id").melt(["id", "label"], var_name="method", value_name="score")
    assert [len(model.rows) for model in load(long[:350]).models] == [200, 150]
    tuned = long.assign(mtry=[2] * 200 + [5] * 200).drop(columns="method")
    assert [model.name for model in load(tuned).models] == ["2", "5"]
    grid = pd.concat([tuned.assign(trees=trees) for trees in (500, 100)])
    assert [model.name for model in load(grid).models] == [f"mtry={a}, trees={b}" for b in (500, 100) for a in (2, 5)]
    for stacked in (long, long.drop(columns="id"), long.sort_values("id", kind="stable").drop(columns="id")):
        models = load(stacked.rename(columns={"method": "anything"}).replace({"model_a": 0.1, "model_b": 0.01})).models
        assert [(model.name, model.scores.tolist()) for model in models] == [("0.1", list(A)), ("0.01", list(B))]


def test_hard_predictions_have_a_matrix_and_no_curve():
    [model] = cutline.evaluate({"label": [1, 1, 0, 0], "prediction": [1, 0, 0, 0]}).to_dict()["models"]
    assert (model["tp"], model["fn"], model["roc_auc"], model["average_precision"]) == (1, 1, None, None)


def test_counts_are_repeated_rows():
    times = np.arange(200) % 4
    weighted, repeated = (
        cutline.evaluate(frame, count=count).models[0]
        for frame, count in ((WIDE.assign(times=times), "times"), (WIDE.loc[WIDE.index.repeat(times)], ""))
    )
    for key in ("tp", "fp", "roc_auc", "roc_auc_interval", "average_precision"):
        assert weighted[key] == pytest.approx(repeated[key])


def test_labels_join_by_id_and_never_multiply_rows():
    scores = pd.DataFrame({"id": list("abcde"), "score": [0.9, 0.8, 0.3, 0.2, 0.1]})
    labels = pd.DataFrame({"id": list("dcbbaazc"), "label": [0, 1, 0, 0, 1, 1, 1, 0]})
    loaded = load(scores, labels=labels)
    assert list(zip(loaded.models[0].scores, loaded.models[0].labels, strict=True)) == [(0.9, 1), (0.8, 0), (0.2, 0)]
    for said in ("1 unmatched id with a score", "1 unmatched id with a label", "3 repeated ids", "labels disagree"):
        assert said in " ".join(map(str, loaded.notes))


@pytest.mark.parametrize(
    ("columns", "option", "candidates"),
    [
        ({"outcome": LABEL.map({0: "Good", 1: "Poor"}), "score": A}, "positive", ["Good", "Poor"]),
        ({"label": LABEL + 1, "score": A}, "positive", ["1", "2"]),
        ({"outcome_30d": LABEL, "outcome_90d": NOISE > 0.5, "score": A}, "label", ["outcome_30d", "outcome_90d"]),
        ({"label": LABEL, "crp": A * 90, "ferritin": B * 400}, "scores", ["crp", "ferritin"]),
        ({"label": A > 0.5, "churned": LABEL, "score": A}, "label", ["churned", "label"]),
        ({"target_group": NOISE > 0.5, "bought": LABEL, "score": B}, "label", ["bought", "target_group"]),
        ({"label": LABEL.map({0: "paid", 1: "not paid"}), "score": A}, "positive", ["not paid", "paid"]),
        (
            {"label": LABEL.map({0: "legit", 1: "fraud"}), "p0": 1 - A, "p1": A},
            "classes",
            ["fraud,legit", "legit,fraud"],
        ),
        ({"label": YES_NO.mask(NOISE > 0.8, "review"), "score": A}, "ignore_label", ["", "review"]),
        ({"label": (2 * LABEL - 1).mask(NOISE > 0.9, 0), "score": A}, "ignore_label", ["", "-1", "0"]),
        ({"target": np.resize(["ACE", "BCL", "CDK"], 200), "binder": LABEL, "prob": A}, "label", ["binder", "target"]),
        ({"y_val": LABEL, "prob_val": A, "y_test": NOISE > 0.5, "prob_test": B}, "label", ["y_test", "y_val"]),
        ({"label": LABEL, "score": A, "split": (NOISE > 0.7) * 1}, "split", ["", "split"]),
        (
            pd.concat([WIDE.assign(epoch=1), WIDE.assign(epoch=2)]).sample(frac=1, random_state=0),
            "model_column",
            ["", "epoch"],
        ),
        ({"label": LABEL, "score": A, "zeta": B}, "scores", ["score", "zeta"]),
        ({"label": LABEL, "xgboost": B, "humidity": NOISE}, "scores", ["humidity", "xgboost"]),
        ({"Late": A > 0.5, "probability": A}, "label", ["Late"]),
        ({"label": LABEL, "score": A, "is_valid": NOISE > 0.5}, "split", ["", "is_valid"]),
        ({"label": [0, 0, 1, 1], "rating": [1, 2, 1, 2], "count": [30, 4, 3, 9]}, "count", ["", "count"]),
        ({"label": LABEL, "method": np.where(NOISE > 0.3, "card", "wire"), "score": A}, "model_column", ["", "method"]),
        ({"id": range(200), "score": A}, "label", []),
        ({"label": LABEL, "REVEL_score": A, "CADD": logit(B)}, "scores", ["CADD", "REVEL_score"]),
        ({"label": LABEL, "angle": NOISE, "x7": logit(B)}, "scores", ["angle", "x7"]),
        (
            {"id": np.arange(200) // 2, "label": YES_NO[:100].repeat(2).tolist(), "of": ["no", "yes"] * 100, "p": A},
            "where",
            ["of=no", "of=yes"],
        ),
    ],
)
def test_a_toss_up_is_asked_about(columns, option, candidates):
    with pytest.raises(cutline.InputError) as question:
        load(columns)
    assert (question.value.option, sorted(question.value.candidates)) == (option, candidates)


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"model_a": 1 - A}, "may be reversed"),
        ({"model_a": (A * 3).round() / 3}, "only 4 distinct scores"),
        ({"model_a": A.mask(A.index < 3)}, "Left out 3 rows for “model_a”"),
        ({"split": ["train", "test"] * 100}, "Set aside: 100 rows of “train”"),
        ({"weight": NOISE}, "“weight” is not used as a weight"),
        ({"sample_weight": NOISE}, "Weights add no evidence"),
        ({"label": (A.index < 4).astype(int)}, "Flagging nothing scores 98% accuracy"),
    ],
)
def test_the_data_check_says_what_matters(changes, said):
    assert said in " ".join(cutline.evaluate(WIDE.assign(**changes)).notes)
    assert said not in " ".join(cutline.evaluate(WIDE).notes)


def test_pieces_that_spell_a_header_differently_share_one_column(tmp_path):
    frame = pd.DataFrame({"label": LABEL, "score": A})
    frame[:50].to_csv(tmp_path / "part-0.csv", index=False)
    frame[50:120].to_csv(tmp_path / "part-1.csv", index=False)
    frame[120:].rename(columns={"score": "Score"}).to_csv(tmp_path / "part-2.csv", index=False)
    [model] = cutline.evaluate(tmp_path).models
    assert model.rows == len(frame)
