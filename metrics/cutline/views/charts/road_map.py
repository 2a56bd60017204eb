"""A proposed road network over the true one, on plain axes in metres."""

import numpy as np
import shapely

from cutline.analysis.roads import RoadScores, stretches_away_from
from cutline.core.arrays import Array
from cutline.tasks.roads.apls import RoadGraph, broken_routes
from cutline.tasks.roads.maps import Network
from cutline.views import palette
from cutline.views.charts.common import Figure, Trace, axis, figure, line

_EXAMPLES = 4
_ROUTE = palette.METRICS["blend"]


def _roads(name: str, colour: str, lines: Array, width: float, dash: str = "solid") -> Trace:
    points, owners = shapely.get_coordinates(shapely.get_parts(lines), return_index=True)
    # NaN lifts the pen between two roads.
    x, y = np.insert(points, np.flatnonzero(np.diff(owners)) + 1, np.nan, axis=0).astype(np.float32).T
    trace = line(name, colour, x, y, dash=dash, hoverinfo="name")
    return trace | {"line": trace["line"] | {"width": width}}


def road_map(scores: RoadScores, model: Network, tile: str) -> Figure:
    truth, proposal = scores.maps.truth.tiles[tile], model.tiles[tile]
    traces = [_roads("True road", palette.tint(palette.GUIDE, 0.4), truth, 8)]
    examples = broken_routes(RoadGraph(truth), RoadGraph(proposal), _EXAMPLES)
    for index, (route, detour) in enumerate(sorted(examples, key=lambda example: not len(example[1]))):
        there = f"{shapely.length(detour).sum():,.0f} m on the proposal" if len(detour) else "no route on the proposal"
        about = {"hoverinfo": "text", "hovertext": f"{shapely.length(route).sum():,.0f} m in truth, {there}"}
        traces.append(
            _roads("Route that breaks", palette.tint(_ROUTE, 0.55), route, 18) | about | {"showlegend": index == 0}
        )
        if index == 0:
            traces.append(_roads("A detour", palette.tint(_ROUTE, 0.8), detour, 8, "dot") | about)
    traces += [
        _roads("Proposed", palette.OUTCOMES["tp"], proposal, 2),
        _roads("Not a road", palette.OUTCOMES["fp"], stretches_away_from(proposal, truth), 3),
        _roads("Gap", palette.OUTCOMES["fn"], stretches_away_from(truth, proposal), 10),
    ]
    free = {"fixedrange": False, "showgrid": False}
    y = axis("", scaleanchor="x", autorange="reversed" if scores.maps.y_runs_down else True, **free)
    return figure(traces, axis("Metres", **free), y, height=520, dragmode="zoom")
