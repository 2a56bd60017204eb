"""Choosing, testing, resampling and many classes, beside the usual tools."""

import numpy as np
import rapidstats
from sklearn import metrics
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.model_selection import TunedThresholdClassifierCV

import cutline
from benchmarks.timing import heading, row, seconds, shown, times, write_csv
from cutline.analysis.choosing import Choice
from cutline.analysis.comparison import Comparison
from cutline.core.goals import Goal
from cutline.core.production import Production
from cutline.core.stats.bootstrap import average_precision_interval
from tests.made_up import class_scores, predictions
from tests.oracles import has_proc, run_r
from tests.reading import load


class Given(ClassifierMixin, BaseEstimator):
    """A model whose scores are its input."""

    def fit(self, _, labels):
        self.classes_ = np.unique(labels)
        return self

    def predict_proba(self, scores):
        return np.hstack([1 - scores, scores])


def versus(title, own, name, peer):
    row(title, shown(own), name, shown(peer), times(peer / own))


def thresholds():
    frame = predictions(1_000_000, 1, 0.05, seed=21)
    labels, scores = frame["label"].to_numpy(), frame[["model_a"]].to_numpy()
    own = seconds(lambda: Choice(load(frame).models[0], Goal(maximize="f1"), Production()))
    search = TunedThresholdClassifierCV(Given().fit(scores, labels), scoring="f1", cv="prefit", refit=False)
    versus(
        "Best F1, 1M rows",
        own,
        "TunedThresholdClassifierCV, 100 thresholds",
        seconds(lambda: search.fit(scores, labels), 1),
    )
    versus(
        "Best F1, 1M rows",
        own,
        "precision_recall_curve",
        seconds(lambda: metrics.precision_recall_curve(labels, scores[:, 0])),
    )


def delong(folder):
    frame = predictions(1_000_000, 2, 0.1, seed=22)
    own = seconds(lambda: Comparison(load(frame)).pairs)
    if not has_proc():
        return row("Paired DeLong, 1M rows", shown(own), "pROC", "not installed", "")
    path = write_csv(frame, folder / "pair.csv")
    test = "roc.test(roc(d$label, d$model_a, quiet=TRUE), roc(d$label, d$model_b, quiet=TRUE), method='delong')"
    versus(
        "Paired DeLong, 1M rows",
        own,
        "pROC",
        run_r(f"d <- read.csv('{path}'); cat(system.time({test})[['elapsed']])")[0],
    )


def resampling():
    labels, scores = predictions(100_000, 1, 0.1, seed=23).to_numpy().T
    own = seconds(lambda: average_precision_interval(cutline.Sweep(labels, scores)))
    peer = seconds(lambda: rapidstats.Bootstrap(iterations=1000, seed=0).average_precision(labels == 1, scores), 1)
    versus("1,000 resamples of AP, 100k rows", own, "rapidstats", peer)


def classes(rows, size):
    frame = class_scores(rows, size, seed=24)
    labels, scores = frame["label"].to_numpy(), frame.drop(columns="label").to_numpy()

    def peer():
        predicted = scores.argmax(axis=1)
        for measure in (
            metrics.confusion_matrix,
            metrics.precision_recall_fscore_support,
            metrics.matthews_corrcoef,
            metrics.cohen_kappa_score,
        ):
            measure(labels, predicted)
        metrics.top_k_accuracy_score(labels, scores, k=2)
        metrics.roc_auc_score(labels, scores, multi_class="ovr", average=None)
        metrics.average_precision_score(labels, scores, average=None)

    versus(
        f"{rows:,} rows of {size:,} classes", seconds(lambda: cutline.evaluate(frame)), "scikit-learn", seconds(peer, 1)
    )


def run(folder):
    heading("Statistics", "Task", "Cutline", "Peer", "Its time", "Faster by")
    thresholds()
    delong(folder)
    resampling()
    classes(1_000_000, 10)
    classes(50_000, 1000)
