"""The panel's figures for each group, at every stop."""

from typing import Any

from cutline.analysis.groups import RATES, Groups, gaps_of
from cutline.core.arrays import Array


def group_series(groups: Groups, thresholds: Array) -> dict[str, Any]:
    counts = groups.at(thresholds)
    series = {f"gap_{name}": values for name, values in vars(groups.largest_gap(counts)).items()} | gaps_of(counts)
    for key in RATES:
        low, high = groups.intervals(counts, key)
        for end, values in (("", getattr(counts, key)), ("_low", low), ("_high", high)):
            series |= {f"group_{index}_{key}{end}": row for index, row in enumerate(values)}
    return series
