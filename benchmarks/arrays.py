"""From arrays in Python, beside scikit-learn."""

from functools import partial

import numpy as np
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

import cutline
from benchmarks.timing import heading, row, seconds, shown, times
from tests.made_up import predictions


def areas_and_matrix(y, scores):
    metrics.roc_auc_score(y, scores), metrics.average_precision_score(y, scores)
    metrics.confusion_matrix(y, scores >= 0.5)


def run(_):
    heading("From arrays, 20% positive", "Job", "Rows", "Cutline", "scikit-learn", "Faster by")
    for rows, repeats in ((100, 100), (10_000, 20), (1_000_000, 5)):
        frame = predictions(rows, 1, 0.2, seed=70)
        y, scores = frame["label"].to_numpy(), frame["model_a"].to_numpy()
        matrix = np.column_stack([1 - scores, scores])
        fitted = (LogisticRegression().fit(scores[:, None], y), scores[:, None], y)
        peer = partial(areas_and_matrix, y, scores)
        for job, (own, theirs) in {
            "evaluate, beside the two areas and the matrix": (partial(cutline.evaluate, y, scores), peer),
            "The same, from the matrix of predict_proba": (partial(cutline.evaluate, y, matrix), peer),
            "A scorer, beside that of average precision": (
                partial(cutline.scorer(min_precision=0.5), *fitted),
                partial(metrics.get_scorer("average_precision"), *fitted),
            ),
        }.items():
            first, second = seconds(own, repeats), seconds(theirs, repeats)
            row(job, f"{rows:,}", shown(first), shown(second), times(second / first))
        row("explore, until it can be shown", f"{rows:,}", shown(seconds(partial(cutline.explore, y, scores))), "", "")
