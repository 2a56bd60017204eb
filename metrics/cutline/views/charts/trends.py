"""Charts of a model over time."""

from collections.abc import Sequence

import numpy as np

from cutline import wording
from cutline.analysis.trends import Trend
from cutline.core.goals import Limit
from cutline.views import palette
from cutline.views.charts.common import Figure, axis, figure, guide, line, plain

_HEIGHT = 220
_RATES = {
    "positive_share": "Share of real cases",
    "flagged_share": "Share flagged",
    "precision": "Precision",
    "recall": "Recall",
}


def _time_axis() -> dict[str, object]:
    return axis("", type="category", nticks=5, showgrid=False)


def _volume_chart(trend: Trend) -> Figure:
    bars = {"type": "bar", "x": trend.names, "y": trend.volume, "marker": {"color": palette.GUIDE}}
    return figure("Cases", [bars], _time_axis(), axis(""), height=_HEIGHT)


def _rate_chart(trend: Trend, key: str, title: str, limits: Sequence[Limit]) -> Figure:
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
    band |= {"fill": "toself", "fillcolor": palette.tint(colour, 0.2), "line": {"width": 0}}
    traces = [band, line("", colour, trend.names, found.values, mode="lines+markers")]
    traces += [
        guide("The goal’s limit", trend.names, [one.level] * len(names), dash="dash")
        for one in limits
        if one.key == key
    ]
    periods = _time_axis() | {"categoryorder": "array", "categoryarray": trend.names}
    caption = (
        f"{plain(trend.groups.model.name, 60)}, at a threshold of {wording.exact(trend.threshold)}, with its 95% band"
    )
    shares = axis("", tickformat=".1~%", rangemode="tozero")
    return figure(title, traces, periods, shares, height=_HEIGHT) | {"caption": caption}


def trend_charts(trend: Trend, limits: Sequence[Limit]) -> list[Figure]:
    titles = _RATES | {limit.key: limit.name for limit in limits}
    known = [key for key in titles if not np.isnan(trend.series(key).values).all()]
    return [_volume_chart(trend), *(_rate_chart(trend, key, titles[key], limits) for key in known)]
