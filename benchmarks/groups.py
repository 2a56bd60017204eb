"""Figures by group against Fairlearn, and the search for weaknesses."""

import numpy as np
import pandas as pd
from fairlearn.metrics import MetricFrame, false_positive_rate, selection_rate
from sklearn.metrics import precision_score, recall_score

import cutline
from benchmarks.timing import heading, row, seconds, shown
from tests.made_up import predictions

ROWS = 1_000_000


def run(_):
    random, frame = np.random.default_rng(60), predictions(ROWS, 1, 0.05, seed=60)
    grouped = frame.assign(region=random.choice([f"region {number}" for number in range(10)], ROWS))
    metrics = {one.__name__: one for one in (selection_rate, recall_score, precision_score, false_positive_rate)}
    flags = (frame["model_a"] >= 0.5).astype(int)
    own = seconds(lambda: cutline.evaluate(grouped, by="region"))
    peer = seconds(
        lambda: (
            MetricFrame(
                metrics=metrics, y_true=frame["label"], y_pred=flags, sensitive_features=grouped["region"]
            ).by_group
        ),
        1,
    )
    kinds = [
        lambda: random.lognormal(2, 1, ROWS),
        lambda: random.integers(1, 31, ROWS),
        lambda: random.choice([f"value {number}" for number in range(12)], ROWS),
        lambda: np.where(random.random(ROWS) < 0.9, 0, random.lognormal(3, 1, ROWS)),
        lambda: np.datetime64("2025-01-01") + random.integers(0, 365, ROWS).astype("timedelta64[D]"),
    ]
    wide = frame.join(pd.DataFrame({f"column_{number}": kinds[number % len(kinds)]() for number in range(50)}))
    wide.loc[wide["column_1"] == 17, "model_a"] /= 2
    search = seconds(lambda: cutline.inspect(wide, label="label", scores="model_a"), 2)
    heading("Groups, on 1M rows", "Job", "Cutline", "Peer", "Ratio")
    row(
        "Ten groups, with intervals and areas, against Fairlearn with neither",
        shown(own),
        shown(peer),
        f"{peer / own:.0f}x",
    )
    row("The search over 50 columns and their pairs", shown(search), "", "")
