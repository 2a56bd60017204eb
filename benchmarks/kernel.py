"""Sweep, ROC AUC and average precision beside the peers."""

import tracemalloc
from functools import partial
from statistics import geometric_mean

import numpy as np
import polars as pl
import rapidstats.metrics
import scors
from scipy.special import logit
from sklearn.metrics import average_precision_score, roc_auc_score

from benchmarks.timing import heading, row, seconds, shown, times
from cutline import Sweep
from tests.made_up import predictions


def ours(labels, scores):
    sweep = Sweep(labels, scores)
    return sweep.roc_auc, sweep.average_precision


PEERS = {
    "scikit-learn": lambda labels, scores: (roc_auc_score(labels, scores), average_precision_score(labels, scores)),
    "scors": lambda labels, scores: (scors.roc_auc(labels, scores), scors.average_precision(labels, scores)),
    "rapidstats": lambda labels, scores: tuple(
        area(pl.Series(labels), pl.Series(scores))
        for area in (rapidstats.metrics.roc_auc, rapidstats.metrics.average_precision)
    ),
}


def run(_):
    heading(
        "Kernel",
        "Rows",
        "Scores",
        "Cutline",
        *(f"Faster than {peer}" for peer in PEERS),
        "Cost in sorts",
        "Bytes a row",
    )
    for size, share in ((10_000, 0.1), (100_000, 0.1), (1_000_000, 0.1), (10_000_000, 0.2), (10_000_000, 0.5)):
        frame, leads = predictions(size, 1, share, seed=size), []
        labels, unit = frame["label"].to_numpy() == 1, frame["model_a"].to_numpy().copy()
        kinds = {"float64": unit, "float32": unit.astype(np.float32), "signed": logit(unit), "tied": unit.round(2)}
        for kind, scores in kinds.items():
            own = seconds(partial(ours, labels, scores), 5)
            peers = [seconds(partial(peer, labels, scores), 1 if size > 1e6 else 3) / own for peer in PEERS.values()]
            tracemalloc.start()
            ours(labels, scores)
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            sorts = own / seconds(partial(np.sort, scores))
            row(
                f"{size:,}, {share:.0%} positive",
                kind,
                shown(own),
                *map(times, peers),
                f"{sorts:.1f}",
                f"{peak / size:.0f}",
            )
            leads.append(peers)
        if size > 1e6:
            row("", "geometric mean", "", *(times(geometric_mean(lead)) for lead in zip(*leads, strict=True)), "", "")
