import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import softmax
from sklearn import metrics

import cutline
from cutline.analysis.overview import Overview
from tests.made_up import class_scores
from tests.reading import load

FRAME = class_scores(300, 4)
LABELS, SCORES = FRAME["label"], FRAME.drop(columns="label")
SIGNED = np.array(["A+", "A-", "A", "AB+"])
NAMES = np.array(["ant", "bee", "cat", "dog"])


@settings(max_examples=25)
@given(st.integers(0, 1000), st.integers(3, 7), st.booleans())
def test_figures_equal_scikit_learn(seed, classes, weighted):
    frame = class_scores(250, classes, seed)
    labels, scores = frame["label"], frame.drop(columns="label").to_numpy()
    weights = {"sample_weight": np.random.default_rng(seed).random(250)} if weighted else {}
    given, [model] = (labels, scores.argmax(axis=1)), load(frame.assign(**weights)).models
    expected = {
        "accuracy": metrics.accuracy_score(*given, **weights),
        "mcc": metrics.matthews_corrcoef(*given, **weights),
        "kappa": metrics.cohen_kappa_score(*given, **weights),
        "top_2_accuracy": metrics.top_k_accuracy_score(labels, scores, **weights),
    }
    for kind in ("macro", "micro", "weighted"):
        figures = metrics.precision_recall_fscore_support(*given, average=kind, **weights)
        expected |= {f"{kind}_{key}": value for key, value in zip(("precision", "recall", "f1"), figures, strict=False)}
        expected[f"{kind}_roc_auc"] = metrics.roc_auc_score(labels, scores, multi_class="ovr", average=kind, **weights)
        expected[f"{kind}_average_precision"] = metrics.average_precision_score(labels, scores, average=kind, **weights)
    overview = Overview(model)
    found = vars(overview.figures) | {f"micro_{key}": value for key, value in overview.pooled_areas.items()}
    assert {key: found[key] for key in expected} == pytest.approx(expected, abs=1e-9)
    matrix = metrics.confusion_matrix(*given, normalize="true", **weights)
    np.testing.assert_allclose(overview.matrix(np.arange(classes), "row"), matrix)


SHAPES = {
    "named, in another order": SCORES.set_axis(NAMES, axis=1).iloc[:, ::-1].assign(label=NAMES[LABELS]),
    "classes with signs": SCORES.set_axis(["prob_" + name for name in SIGNED], axis=1).assign(label=SIGNED[LABELS]),
    "by position": SCORES.assign(label=NAMES[LABELS]),
    "numbered from 1": SCORES.assign(label=LABELS + 1),
    "a vector": pd.DataFrame({"label": LABELS, "probs": list(map(str, SCORES.to_numpy().tolist()))}),
    "logits": (np.log(SCORES) + 3).rename(columns=lambda name: "logit" + name[1:]).assign(label=LABELS),
    "one-hot labels": SCORES.join(pd.get_dummies(LABELS, prefix="true", dtype=int)),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_the_same_figures(shape, saved):
    [model], [expected] = cutline.evaluate(saved(SHAPES[shape])).models, cutline.evaluate(FRAME).models
    for key in ("accuracy", "macro_f1", "macro_roc_auc"):
        assert model[key] == pytest.approx(expected[key])


def test_answering_only_when_sure():
    sure, predicted = SCORES.max(axis=1), SCORES.to_numpy().argmax(axis=1)
    for frame in (FRAME, {"label": NAMES[LABELS], "predicted": NAMES[predicted], "confidence": sure}):
        [model] = cutline.evaluate(frame, threshold=0.7).models
        assert model.coverage == pytest.approx((sure >= 0.7).mean())
        assert model.accuracy_when_answering == pytest.approx((predicted == LABELS)[sure >= 0.7].mean())


def test_one_class_against_the_rest():
    [model] = cutline.evaluate(FRAME, positive=2).models
    assert model.roc_auc == pytest.approx(metrics.roc_auc_score(LABELS == 2, SCORES["p_2"]))


def test_options_for_one_class_are_never_ignored_for_all_together():
    frame = class_scores(200, 3)
    with pytest.raises(cutline.InputError, match="one class"):
        cutline.check(frame, threshold=0.99, require="accuracy >= 0.1")
    with pytest.raises(cutline.InputError, match="one class"):
        cutline.compare([frame, class_scores(200, 3, seed=1)], match="recall")


def test_a_class_with_no_rows_is_undefined():
    result = cutline.evaluate(FRAME[LABELS != 3]).to_dict()
    absent = next(one for one in result["models"][0]["classes"] if one["name"] == "3")
    assert (absent["support"], absent["recall"], absent["roc_auc"]) == (0, None, None)
    assert "the 3 that have rows" in " ".join(result["notes"])


def test_columns_in_an_unknown_order_are_refused():
    with pytest.raises(cutline.InputError, match="far better in another order"):
        cutline.evaluate(SCORES.assign(label=NAMES[::-1][LABELS]))


def test_a_class_with_no_column_is_named():
    with pytest.raises(cutline.InputError, match="none for “dog”"):
        cutline.evaluate(SHAPES["named, in another order"].drop(columns="dog"))


@pytest.mark.parametrize("as_lists", [False, True])
def test_multilabel_equals_scikit_learn(as_lists):
    random = np.random.default_rng(0)
    scores = random.random((200, 4))
    truth = random.random((200, 4)) < scores
    truth[~truth.any(axis=1), 0] = True
    labels = (
        {"labels": [";".join(NAMES[row]) for row in truth]}
        if as_lists
        else dict(zip("true_" + NAMES, truth.T * 1, strict=True))
    )
    result = cutline.evaluate(labels | dict(zip("score_" + NAMES, scores.T, strict=True)), threshold=0.4)
    [model] = result.models
    assert result.task == "multilabel"
    assert model.macro_f1 == pytest.approx(metrics.f1_score(truth, scores >= 0.4, average="macro"))
    assert model.jaccard == pytest.approx(metrics.jaccard_score(truth, scores >= 0.4, average="samples"))
    assert model.mean_average_precision == pytest.approx(metrics.average_precision_score(truth, scores))


def test_models_are_tested_in_pairs():
    result = cutline.compare([FRAME, class_scores(300, 4, lead=0.5)])
    assert result.pairs[0].paired
    assert result.verdict.startswith("“frame 1” wins")


def test_scores_of_zero_for_every_class_name_no_winner():
    zeros = {"label": list("xyz") * 30, **{f"prob_{name}": [0.0] * 90 for name in "xyz"}}
    result = cutline.compare([zeros, zeros])
    assert (result.task, result.verdict[:17]) == ("multiclass", "Too close to call")


def test_averages_over_undefined_classes_are_sane_and_say_what_scikit_learn_gives():
    frame = pd.DataFrame({"label": list("aaaabbbbccdd"), "prediction": list("aaaabbbaeeab")})
    result = cutline.evaluate(frame)
    model = result.models[0]
    assert model.macro_precision_recall_mean == pytest.approx((model.macro_precision + model.macro_recall) / 2)
    theirs = metrics.precision_score(frame["label"], frame["prediction"], average="macro", zero_division=0)
    assert theirs != pytest.approx(model.macro_precision)
    assert any(f"macro precision {theirs:.1%}" in note for note in result.notes)


def test_every_claim_about_models_with_other_rows_is_on_the_rows_that_they_share():
    def model(lead, rows):
        frame = class_scores(2000, 3, lead=0).assign(id=range(2000))
        scores = frame.drop(columns=["label", "id"])
        is_true = frame["label"].to_numpy()[:, None] == np.unique(frame["label"])
        frame[scores.columns] = softmax(np.log(scores) + np.reshape(lead, (-1, 1)) * is_true, axis=1)
        return frame.iloc[rows]

    def accuracy(frame):
        guesses = np.unique(frame["label"])[frame.drop(columns=["label", "id"]).to_numpy().argmax(axis=1)]
        return np.mean(guesses == frame["label"])

    # The first is perfect on the rows that only it has, and the worse on the others.
    lucky, steady = model(np.repeat([9, 0.3], [1500, 500]), slice(None)), model(1, slice(1500, None))
    result = cutline.compare([lucky, steady])
    assert result.pairs[0].accuracy_difference == pytest.approx(accuracy(lucky[1500:]) - accuracy(steady))
    assert result.verdict.startswith("“frame 2” wins")
    assert all(text in cutline.report([lucky, steady]).html for text in ("Use “frame 2”", "On shared rows"))
    assert not cutline.check(lucky, baseline=steady).passed
    chained = cutline.compare([lucky, steady, model(0.1, slice(1000))]).verdict
    assert chained.startswith("“frame 2” wins")
    assert f"{100 * accuracy(lucky[1500:]):.3g}% for “frame 1”" in chained
