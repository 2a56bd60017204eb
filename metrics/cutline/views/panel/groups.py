"""The panel's figures for each group, at every stop."""

from typing import Any

import numpy as np

from cutline.analysis.groups import RATES, Groups, gaps_of
from cutline.core.arrays import Array

_SCALES = np.array([0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1])


def group_series(groups: Groups, thresholds: Array) -> dict[str, Any]:
    counts = groups.at(thresholds)
    series = {f"gap_{name}": values for name, values in vars(groups.largest_gap(counts)).items()} | gaps_of(counts)
    for key in RATES:
        low, high = groups.intervals(counts, key)
        # Small rates would all sit at the left end of a scale to 100%.
        series[f"{key}_scale"] = _SCALES[_SCALES[:-1].searchsorted(np.nan_to_num(np.fmax.reduce(high)))]
        for end, values in (("", getattr(counts, key)), ("_low", low), ("_high", high)):
            series |= {f"group_{index}_{key}{end}": row for index, row in enumerate(values)}
    return series
