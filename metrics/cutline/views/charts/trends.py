"""Charts of a model over time."""

from collections.abc import Sequence

import numpy as np

from cutline.analysis.trends import Trend
from cutline.core.goals import Limit
from cutline.views import palette
from cutline.views.charts.common import Figure, axis, figure, guide, line

_HEIGHT = 250


def _time_axis() -> dict[str, object]:
    return axis("", type="category", nticks=8, showgrid=False)


def volume_chart(trend: Trend) -> Figure:
    bars = {"type": "bar", "x": trend.names, "y": trend.volume, "marker": {"color": palette.GUIDE}, "name": "Cases"}
    return figure([bars], _time_axis(), axis("Cases"), height=_HEIGHT, showlegend=False)


def rate_chart(trend: Trend, key: str, title: str, limits: Sequence[Limit]) -> Figure:
    """With its 95% band, and the goal's limits on it."""
    found, colour = trend.series(key), palette.METRICS.get(key, palette.METRICS["blend"])
    known, names = ~np.isnan(found.values), np.array(trend.names)
    band = line(
        "",
        colour,
        [*names[known], *names[known][::-1]],
        [*found.high[known], *found.low[known][::-1]],
        hoverinfo="skip",
    )
    band |= {"fill": "toself", "fillcolor": palette.tint(colour, 0.2), "line": {"width": 0}, "showlegend": False}
    traces = [band, line(title, colour, trend.names, found.values, mode="lines+markers", showlegend=False)]
    traces += [
        guide("The goal’s limit", trend.names, [one.level] * len(names), dash="dash")
        for one in limits
        if one.key == key
    ]
    periods = _time_axis() | {"categoryorder": "array", "categoryarray": trend.names}
    return figure(traces, periods, axis(title, tickformat=".1~%", rangemode="tozero"), height=_HEIGHT, showlegend=False)
