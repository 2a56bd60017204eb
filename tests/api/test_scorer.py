import subprocess
import sys

import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_recall_curve
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.svm import LinearSVC

import cutline

X, Y = make_classification(600, weights=[0.75], random_state=0)


def recall_at_precision(estimator, features, labels, weights=None):
    precision, recall, _ = precision_recall_curve(labels, estimator.decision_function(features), sample_weight=weights)
    return recall[precision >= 0.9].max()


@pytest.mark.parametrize("estimator", [LogisticRegression(), LinearSVC()])
def test_it_equals_a_search_of_the_curve_whichever_class_sorts_first(estimator):
    expected = cross_val_score(estimator, X, Y, scoring=recall_at_precision)
    assert cross_val_score(estimator, X, Y, scoring=cutline.scorer(min_precision=0.9)) == pytest.approx(expected)
    named = cutline.scorer(min_precision=0.9, positive="amber")
    assert cross_val_score(estimator, X, np.where(Y, "amber", "green"), scoring=named) == pytest.approx(expected)


def test_it_tunes_with_several_jobs_and_prefers_a_lower_cost():
    scoring = cutline.scorer(cost_fp=1, cost_fn=5)
    search = GridSearchCV(
        LogisticRegression(), {"C": [1e-9, 1], "l1_ratio": [1], "solver": ["liblinear"]}, scoring=scoring, n_jobs=2
    )
    assert search.fit(X, Y).best_params_["C"] == 1
    chosen = cutline.choose(Y, search.predict_proba(X), cost_fp=1, cost_fn=5)
    assert search.score(X, Y) == -chosen.models[0].objective


def test_weights_and_an_unmet_goal():
    fitted, weights = LogisticRegression().fit(X, Y), np.random.default_rng(0).random(len(Y))
    found = cutline.scorer(min_precision=0.9)(fitted, X, Y, sample_weight=weights)
    assert found == pytest.approx(recall_at_precision(fitted, X, Y, weights))
    assert cutline.scorer(min_precision=0.99, min_recall=0.99)(fitted, X, Y) == 0


def test_it_asks_for_the_class_and_needs_no_scikit_learn():
    labels = np.where(Y, "amber", "green")
    with pytest.raises(cutline.InputError, match="positive="):
        cutline.scorer(maximize="f1")(LogisticRegression().fit(X, labels), X, labels)
    code = "import cutline, sys; cutline.scorer(maximize='f1'); assert 'sklearn' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
