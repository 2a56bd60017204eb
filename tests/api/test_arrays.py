import pickle

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import polars as pl
import pytest
from scipy import sparse
from sklearn import metrics

import cutline
from tests.made_up import SAMPLES, class_scores, predictions

FRAME = predictions(600, 2, 0.3)
Y, A, B = (FRAME[name].to_numpy() for name in FRAME)
AUC = metrics.roc_auc_score(Y, A)
SITES = np.resize(["north", "south", "east"], len(Y))


class Tensor:
    """What a tensor that needs its gradient does."""

    dtype = "torch.float64"

    def __init__(self, values, is_attached=True):
        self.values, self.is_attached = values, is_attached

    def detach(self):
        return Tensor(self.values, False)

    def cpu(self):
        return self

    def __array__(self, dtype=None, copy=None):
        if self.is_attached:
            raise RuntimeError
        return self.values


KINDS = [list, tuple, np.array, pd.Series, pl.Series, Tensor, np.ma.array, lambda values: values[:, None], pd.DataFrame]


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_array_gives_the_figures_of_the_file(kind):
    model, expected = cutline.evaluate(kind(Y), kind(A)).models[0], cutline.evaluate(FRAME).models[0]
    assert (model.roc_auc, model.tp, model.fp) == (pytest.approx(AUC), expected.tp, expected.fp)


@pytest.mark.parametrize("labels", [(False, True), (-1, 1), ("no", "yes"), (0.0, 1.0)])
def test_a_matrix_has_the_classes_in_scikit_learns_order(labels):
    y = np.array(labels)[Y]
    for scores in (
        np.column_stack([1 - A, A]),
        pd.DataFrame({labels[1]: A, labels[0]: 1 - A}),
        pd.DataFrame([1 - A, A]).T,
    ):
        assert cutline.evaluate(y, scores).models[0].roc_auc == pytest.approx(AUC)


def test_text_labels_take_positive():
    y = pd.Series(np.where(Y, "benign", "other"), dtype="category").cat.rename_categories(["amber", "green"])
    with pytest.raises(cutline.InputError, match="positive="):
        cutline.evaluate(y, A)
    for scores in (A, np.column_stack([A, 1 - A])):
        assert cutline.evaluate(y, scores, positive="amber").models[0].roc_auc == pytest.approx(AUC)


@pytest.mark.parametrize("names", [range(12), [str(number) for number in range(12)], list("abcdefGHIJKL")])
def test_many_classes(names):
    frame = class_scores(900, 12)
    y, matrix = np.sort(list(names))[frame.pop("label")], frame.to_numpy()
    model, answers = cutline.evaluate(y, matrix).models[0], np.unique(y)[matrix.argmax(axis=1)]
    assert model.macro_roc_auc == pytest.approx(metrics.roc_auc_score(y, matrix, multi_class="ovr"))
    assert cutline.evaluate(y, answers).models[0].accuracy == model.accuracy == metrics.accuracy_score(y, answers)


def test_several_labels():
    y = np.column_stack([Y, 1 - Y, A > B]).astype(int)
    scores = np.column_stack([A, 1 - B, A / (A + B)])
    named = pd.DataFrame(y, columns=list("zyx")), pd.DataFrame(scores, columns=list("zyx"))[list("xzy")]
    for pair in ((y, scores), named, (sparse.csr_array(y), [np.column_stack([1 - one, one]) for one in scores.T])):
        assert cutline.evaluate(*pair).models[0].macro_roc_auc == pytest.approx(metrics.roc_auc_score(y, scores))


def test_models_keep_their_names_and_may_differ_in_form():
    result = cutline.compare(Y, {"y_true": A, "model_0": np.column_stack([1 - B, B]), 1: A > 0.5})
    assert [model.name for model in result.models] == ["y_true", "model_0", "1"]
    assert result.models[1].roc_auc == pytest.approx(metrics.roc_auc_score(Y, B))
    assert (
        cutline.compare(Y, FRAME[["model_a", "model_b"]]).to_dict()["pairs"]
        == cutline.compare(FRAME).to_dict()["pairs"]
    )


def test_weights_units_groups_and_splits_equal_their_columns():
    arrays = {"weight": B + 0.5, "unit": np.arange(len(Y)) // 3, "split": np.repeat(["val", "test"], 300), "by": SITES}
    table = FRAME.assign(**arrays).drop(columns="model_b")
    for function, goal in ((cutline.evaluate, {}), (cutline.choose, {"min_recall": 0.8})):
        found = function(y_true=Y, y_score={"model_a": A}, **arrays, **goal)
        assert found.to_dict()["models"] == function(table, **{key: key for key in arrays}, **goal).to_dict()["models"]


def test_test_rows_confirm_a_policy_that_takes_the_same_arrays():
    matrix = np.column_stack([1 - A, A])
    result = cutline.choose(Y[:400], matrix[:400], min_recall=0.8, test=(Y[400:], matrix[400:]))
    flags = result.policy.predict(matrix[400:])
    assert result.models[0].test.tp == np.count_nonzero(flags & (Y[400:] == 1))
    assert cutline.check(Y[:400], matrix[:400], policy=result.policy).passed
    assert not cutline.check(Y, np.random.default_rng(0).permutation(A), baseline=A)


@pytest.mark.parametrize("positive", ["amber", "green"])
def test_a_policy_of_two_probabilities_takes_either_form_and_exports_one_score(positive):
    y, frame = np.where(Y, "amber", "green"), pd.DataFrame({"green": 1 - A, "amber": A})
    matrix, own = frame[["amber", "green"]].to_numpy(), frame[positive]
    for given in (matrix, frame):
        result = cutline.choose(y, given, positive=positive, min_recall=0.8, test=(y[::-1], matrix[::-1]))
        policy, flags = result.policy, (own >= result.models[0].threshold).tolist()
        assert result.models[0].test.tp == result.models[0].tp
        assert all(policy.predict(form).tolist() == flags for form in (matrix, frame, own))
        exec(cutline.export(policy, "python"), code := {})
        assert [code["decide"]({"y_score": score}) == "flag" for score in own] == flags
        assert cutline.check(y, matrix, policy=policy)
    with pytest.raises(cutline.InputError, match="one score a row"):
        policy.apply({"y_score": matrix.tolist()})


def test_a_policy_refuses_another_scale_and_another_order_of_rows():
    probabilities, logits = np.column_stack([1 - A, A]), np.column_stack([2 - 4 * A, 4 * A - 2])
    for chosen_on, given in ((probabilities, logits), (logits, probabilities)):
        with pytest.raises(cutline.InputError, match="the policy was chosen on"):
            cutline.choose(Y, chosen_on, min_recall=0.8).policy.predict(given)
    policy = cutline.choose(Y, A, by=SITES, min_recall=0.8).policy
    with pytest.raises(cutline.InputError, match="different indexes"):
        policy.predict(SHUFFLED, pd.Series(SITES))


def test_scores_for_classes_that_no_row_has_are_asked_about():
    frame = class_scores(900, 3)
    y, matrix = frame.pop("label").to_numpy() + 1, frame.to_numpy()
    with pytest.raises(cutline.InputError) as question:
        cutline.evaluate(y[y < 3], matrix[y < 3])
    assert "1,2,3" in question.value.candidates


def test_groups_can_be_bins_or_the_columns_of_a_matrix():
    for bins in (pd.cut(B, [-1, 0.5, 2]), pd.cut(pd.Series(B), [-1, 0.5, 2])):
        groups = cutline.choose(Y, A, by=bins, min_recall=0.8).policy.rule.groups
        assert {group.values[0] for group in groups} == {"(-1.0, 0.5]", "(0.5, 2.0]"}
    assert len(cutline.evaluate(Y, A, by=np.column_stack([SITES, B > 0.3])).models[0].groups) == 6


def test_a_project_of_arrays_opens(tmp_path):
    cutline.save(y_true=Y, y_score=np.column_stack([1 - A, A]), min_recall=0.9, output=(path := tmp_path / "a.cutline"))
    assert cutline.evaluate(path).models[0].threshold == cutline.choose(Y, A, min_recall=0.9).models[0].threshold


SHUFFLED = pd.Series(A).sample(frac=1, random_state=0)


@pytest.mark.parametrize(
    ("arguments", "keywords", "cause"),
    [
        ((pd.Series(Y), SHUFFLED), {}, "different indexes"),
        ((Y, {"a": SHUFFLED, "b": pd.Series(B)}), {}, "`a` and `b` have different indexes"),
        ((pd.Series(Y), A), {"weight": SHUFFLED}, "`weight` have different indexes"),
        ((Y, A[1:]), {}, "has 600 rows, and `y_score` has 599"),
        ((Y,), {}, "two arrays"),
        ((), {"y_true": Y}, "`y_score` is missing"),
        ((FRAME, "model_a"), {}, "take arrays"),
        ((Y, A), {"label": "y"}, "`label` is for files"),
        ((Y, A), {"weight": "w"}, "`weight` takes an array"),
        ((FRAME,), {"by": SITES}, "`by` takes the name"),
        ((Y, {}), {}, "no model"),
        ((Y, 0.5), {}, "a value for each row"),
        ((Y, np.ones((600, 2, 2))), {}, "shape"),
        (([], []), {}, "no rows"),
        ((A, Y), {}, "true labels first"),
        ((Y, np.column_stack([A, B])), {}, "two models"),
        ((np.where(Y, "NA", "EU"), A), {}, "If that is a class, rename it"),
        ((Y, A), {"threshold": "high"}, "`threshold` takes one number"),
        ((Y, A), {"max_fpr": "0.1"}, "`max_fpr` takes one number"),
        ((Y, A), {"lower": True}, "`lower` takes the names"),
    ],
)
def test_a_refusal_names_its_cause(arguments, keywords, cause):
    with pytest.raises(cutline.InputError, match=cause):
        cutline.evaluate(*arguments, **keywords)


@pytest.mark.parametrize("keyword", ["threshold", "iou"])
def test_detection_names_a_number_given_as_text(keyword):
    with pytest.raises(cutline.InputError, match=f"`{keyword}` takes one number"):
        cutline.detection(SAMPLES / "site_truth.json", SAMPLES / "eager_detector.json", **{keyword: "0.5"})


def test_an_unknown_or_misplaced_keyword_is_named():
    boxes = {"data": SAMPLES / "eager_detector.json", "truth": SAMPLES / "site_truth.json", "min_recall": 0.5}
    with pytest.raises(TypeError, match="nonsense"):
        cutline.choose(**boxes, nonsense=3)
    with pytest.raises(cutline.InputError, match="“unit”"):
        cutline.choose(**boxes, unit="image")
    with pytest.raises(cutline.InputError, match="“iou”"):
        cutline.choose(FRAME, min_recall=0.5, iou=0.7)


def test_a_plot_marks_the_results_own_threshold():
    result = cutline.choose(Y, {"a": A, "b": B}, min_recall=0.9)
    traces = {trace.name.split(",")[0].split(" at ")[0] + trace.mode: trace for trace in result.plot("roc").data}
    for model in result.models:
        curve, dot = traces[f"{model.name}lines"], traces[f"{model.name}markers"]
        assert np.trapezoid(curve.y, curve.x) == pytest.approx(model.roc_auc, abs=1e-3)
        assert (dot.x[0], dot.y[0]) == (model.false_positive_rate, model.recall)
    assert f"Missed<br>{result.models[1].fn}" in result.plot("matrix", "b").data[0].text
    with pytest.raises(cutline.InputError, match="“pr”"):
        result.plot("prc")


RESULTS = {
    "binary": (
        lambda: cutline.inspect(Y, -A, lower="y_score", by={"site": SITES}),
        "roc pr thresholds matrix gain lift",
    ),
    "groups": (lambda: cutline.choose(Y, A, by=SITES, min_recall=0.8), "roc matrix calibration decision_curve"),
    "check": (lambda: cutline.check(Y, A, min_recall=0.1), "roc matrix"),
    "classes": (lambda: cutline.compare(SAMPLES / "ten_digits.parquet"), "roc pr matrix calibration"),
    "labels": (
        lambda: cutline.choose(np.column_stack([Y, A > B]), np.column_stack([A, A - B]), min_recall=0.8),
        "roc pr",
    ),
    "boxes": (lambda: cutline.detection(SAMPLES / "site_truth.json", SAMPLES / "eager_detector.json"), "pr matrix"),
    "roads": (lambda: cutline.roads(SAMPLES / "town_truth.geojson", SAMPLES / "thin_with_gaps.geojson"), "map"),
}


@pytest.mark.parametrize("name", RESULTS)
def test_every_result_plots_and_pickles_without_its_rows(name):
    result = RESULTS[name][0]()
    for kind in (None, *RESULTS[name][1].split()):
        assert isinstance(figure := result.plot(kind), go.Figure)
        assert figure.data and figure.layout.title.text
    again = pickle.loads(pickle.dumps(result))
    assert (again.to_dict(), again.draw, len(again.to_frame())) == (result.to_dict(), None, len(result.models))


def test_a_long_label_keeps_a_class_that_comes_late():
    y, answers = (np.append(np.resize(one, 9000), [2] * 1000) for one in (1 - Y, A < 0.5))
    for rows in (slice(9000), slice(None)):
        assert cutline.evaluate(y[rows], answers[rows]).models[0].accuracy == (y == answers)[rows].mean()
