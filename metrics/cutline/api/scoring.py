"""A goal as a scorer for scikit-learn, which Cutline doesn't depend on."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from cutline.analysis.choosing import Choice
from cutline.analysis.goal_options import goal_from
from cutline.analysis.goal_sentences import describe
from cutline.api.arrays import with_arrays
from cutline.api.keywords import refuse_wrong_types
from cutline.api.reading import Names, Values, load_data
from cutline.core.arrays import Array
from cutline.core.goals import Goal
from cutline.core.production import Production
from cutline.data.cells import class_index, class_name
from cutline.errors import InputError
from cutline.loading.build import to_probabilities
from cutline.loading.names import usual_positive
from cutline.wording import listing


@dataclass(frozen=True, repr=False)
class Scorer:
    """Greater is better, so a cost is negated. Where no threshold meets the goal, it gives the worst value there is."""

    goal: Goal
    production: Production
    positive: object

    def __call__(self, estimator: Any, X: Any, y_true: Values, sample_weight: Values | None = None) -> float:
        if np.ndim(labels := np.asarray(y_true)) > 1 and labels.shape[1] > 1:
            raise InputError("A scorer is for one label a row. With several, tune for each on its own.")
        found = np.unique(labels).tolist()
        classes = np.asarray(getattr(estimator, "classes_", found)).tolist()
        if set(found).isdisjoint(classes):
            raise InputError(f"The labels are {listing(map(str, found))}, and none is a class of the estimator.")
        scores, positive = self._scores(estimator, X, classes)
        arrays = {"y_true": labels.ravel() == positive, "y_score": scores, "positive": True}
        arrays |= {"weight": None if sample_weight is None else np.asarray(sample_weight)}
        unused = dict.fromkeys(("data", "test", "classes", "count", "id", "unit", "fold", "split"))
        model, objective = load_data(with_arrays(arrays | unused)).rows().models[0], self.goal.objective
        sign = 1 if objective.higher_is_better else -1
        try:
            return sign * Choice(model, self.goal, self.production).value
        except InputError:
            return float(sign * objective.range[sign < 0])

    def _scores(self, estimator: Any, X: Any, classes: list[Any]) -> tuple[Array, Any]:
        """Those of the class to catch, and that class."""
        names = [class_name(one) or "" for one in classes]
        wanted = usual_positive(names) if self.positive is None else self.positive
        if wanted is None or (index := class_index(names, wanted)) is None:
            raise InputError("Which class should the model catch?", option="positive", candidates=names)
        has_probabilities = hasattr(estimator, "predict_proba")
        if not (has_probabilities or hasattr(estimator, "decision_function")):
            raise InputError(f"{type(estimator).__name__} has neither `predict_proba` nor `decision_function`.")
        scores = np.asarray(estimator.predict_proba(X) if has_probabilities else estimator.decision_function(X), float)
        if scores.ndim == 1:
            # A lone margin is that of the second class.
            return scores if index else -scores, classes[index]
        if scores.shape[1] != len(classes):
            raise InputError(f"The estimator gives {scores.shape[1]:,} scores a row, for {len(classes):,} classes.")
        return to_probabilities(scores.T, "given" if has_probabilities else "logit")[index], classes[index]

    def get_metadata_routing(self) -> Any:
        """Asks for `sample_weight`. Only scikit-learn calls this."""
        from sklearn.utils.metadata_routing import MetadataRequest

        request = MetadataRequest(owner=type(self).__name__)
        request.score.add_request(param="sample_weight", alias=True)
        return request

    def _accept_sample_weight(self) -> bool:
        """Without routing, scikit-learn asks this of each of several scorers."""
        return True

    def __repr__(self) -> str:
        return f"cutline.scorer: {describe(self.goal, self.production)}"


def scorer(
    *,
    maximize: str | None = None,
    min_recall: float | None = None,
    min_precision: float | None = None,
    min_specificity: float | None = None,
    require: Names = None,
    budget: float | None = None,
    confidence: float | None = None,
    review: bool = False,
    cost_fp: float | None = None,
    cost_fn: float | None = None,
    cost_tp: float | None = None,
    cost_tn: float | None = None,
    cost_review: float | None = None,
    prevalence: float | None = None,
    volume: float | None = None,
    positive: object = None,
) -> Scorer:
    """For scikit-learn's `scoring=`: the goal's objective at its best threshold on each fold.

    The goal is given as for `choose`. `positive` is the class to catch, where the labels don't make that clear.

    >>> from sklearn.linear_model import LogisticRegression
    >>> X, y = [[0], [1], [2], [3], [4]], [0, 1, 0, 1, 1]
    >>> round(scorer(min_precision=0.9)(LogisticRegression().fit(X, y), X, y), 2)
    0.67
    """
    refuse_wrong_types(given := dict(locals()))
    goal = goal_from({**given, "amount": None, "currency": "", "current_threshold": None})
    if goal is None:
        raise InputError("Give a goal, such as `min_precision=0.9` or `maximize='f2'`.")
    return Scorer(goal, Production(prevalence, volume), positive)
