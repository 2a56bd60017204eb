"""Every metric at every threshold, as one table to take away."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from cutline.analysis.data_check import metrics_for
from cutline.core.metrics import OUTCOMES, Metric
from cutline.core.thresholds import landmarks
from cutline.tasks.binary import BinaryModel

# All models together stay within what a spreadsheet opens with ease.
MOST_ROWS = 200_000


def threshold_table(models: Sequence[BinaryModel], more: Sequence[Metric] = ()) -> pa.Table:
    """A row for each distinct score. Where those are too many, for quantiles of each class.

    `more` are F scores and formulas.
    """
    parts = []
    for model in models:
        thresholds = landmarks([model.sweep], MOST_ROWS // len(models))[::-1]
        counts = model.sweep.at(thresholds)
        figures = {"threshold": model.to_file_units(thresholds)} | {key: getattr(counts, key) for key in OUTCOMES}
        figures |= {key: metric.of(counts) for key, metric in metrics_for(model).items()}
        figures |= {metric.name if metric.is_formula else metric.name.lower(): metric.of(counts) for metric in more}
        columns = {key: pa.array(np.asarray(values, dtype=float), from_pandas=True) for key, values in figures.items()}
        parts.append(pa.table({"model": pa.repeat(model.name, len(thresholds)), **columns}))
    return pa.concat_tables(parts)
