"""One model's figures at every stop. A figure that is the same at all of them is sent once."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from cutline.analysis.data_check import areas_for, metrics_for
from cutline.core.metrics import HEADLINE, MAIN_AREAS, OUTCOMES, Counts, Measure, Metric, fbeta
from cutline.core.stats.significance import wilson
from cutline.tasks.binary import BinaryModel
from cutline.views.panel.look import LAYOUTS, Look

_BASIC = (*HEADLINE, "specificity", "false_positive_rate", "flagged_share")


def measures_for(model: BinaryModel, look: Look) -> tuple[dict[str, Metric], dict[str, Measure]]:
    """The metrics at a threshold, and those over all thresholds, that this look needs."""
    metrics, areas = metrics_for(model) | {"fbeta": fbeta(look.beta)}, areas_for(model, look.max_fpr)
    if "metrics" not in LAYOUTS[look.layout]:
        metrics = {key: metric for key, metric in metrics.items() if key in _BASIC}
        areas = {key: area for key, area in areas.items() if key in MAIN_AREAS}
    return metrics | {f"formula_{index}": metric for index, metric in enumerate(look.formulas)}, areas


def plain_series(model: BinaryModel, counts: Counts, metrics: Mapping[str, Metric]) -> dict[str, Any]:
    series = {key: getattr(counts, key) for key in (*OUTCOMES, "flagged")}
    series |= {key: metric.of(counts) for key, metric in metrics.items()}
    nothing = model.sweep.counts(0, 0)
    series |= {key: getattr(nothing, key) for key in ("positives", "negatives", "total")}
    series |= {"accuracy_flagging_nothing": nothing.accuracy, "positive_share": 1 - nothing.accuracy}
    return series | {"miss_rate": 1 - counts.recall}


def icon_series(counts: Counts) -> dict[str, Any]:
    ends = np.round(1000 * np.cumsum([getattr(counts, key) for key in OUTCOMES], axis=0) / counts.total)
    return {f"{key}_per_1000": size for key, size in zip(OUTCOMES, np.diff(ends, axis=0, prepend=0), strict=True)}


def whisker_series(model: BinaryModel, counts: Counts) -> dict[str, Any]:
    """Wilson's intervals. F1 is a rising function of the Jaccard index, which is a share too."""
    among = {"precision": counts.by_class("flagged"), "recall": counts.by_class("positives")}
    series: dict[str, Any] = {}
    for key, classes in (among | {"jaccard": (counts.positives, counts.fp)}).items():
        trials = model.effective_size.trials(*classes)
        for end, values in zip(("low", "high"), wilson(getattr(counts, key) * trials, trials), strict=True):
            series |= {f"f1_{end}": 2 * values / (1 + values)} if key == "jaccard" else {f"{key}_{end}": values}
    return series
