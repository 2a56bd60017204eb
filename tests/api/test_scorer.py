import subprocess
import sys

import numpy as np
import pytest
import sklearn
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_recall_curve
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier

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
        DecisionTreeClassifier(random_state=0), {"min_samples_leaf": [400, 20]}, scoring=scoring, n_jobs=2
    )
    assert search.fit(X, Y).best_params_["min_samples_leaf"] == 20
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


@pytest.mark.parametrize("is_routed", [False, True])
def test_a_search_hands_it_the_weights(is_routed):
    weights, rows = np.where(Y, 0.2317, 1), np.arange(len(Y))
    with sklearn.config_context(enable_metadata_routing=is_routed):
        model = LogisticRegression().set_fit_request(sample_weight=True) if is_routed else LogisticRegression()
        scoring = {"recall": cutline.scorer(min_precision=0.9)}
        search = GridSearchCV(model, {}, scoring=scoring, refit="recall", cv=[(rows, rows)])
        search.fit(X, Y, sample_weight=weights)
    weighted, plain = (recall_at_precision(search, X, Y, one) for one in (weights, None))
    assert search.best_score_ == pytest.approx(weighted) != plain


def test_margins_of_many_classes_are_read_as_choose_reads_them():
    features, labels = make_classification(600, n_informative=4, n_classes=4, random_state=0)
    fitted, scorer = LinearSVC().fit(features, labels), cutline.scorer(maximize="f1", positive=2)
    chosen = cutline.choose(labels, fitted.decision_function(features), maximize="f1", positive=2)
    assert scorer(fitted, features, labels) == chosen.models[0].objective
    with pytest.raises(cutline.InputError, match="6 scores a row"):
        scorer(SVC(decision_function_shape="ovo").fit(features, labels), features, labels)
    with pytest.raises(cutline.InputError, match="none is a class"):
        scorer(fitted, features, labels.astype(str))
    with pytest.raises(cutline.InputError, match="one label a row"):
        scorer(fitted, features, np.eye(4)[labels])
