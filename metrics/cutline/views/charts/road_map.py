"""A proposed road network over the true one, on plain axes in metres."""

import numpy as np
import shapely

from cutline import wording
from cutline.analysis.roads import RoadScores, stretches_away_from
from cutline.core.arrays import Array
from cutline.tasks.roads.apls import RoadGraph, broken_routes
from cutline.tasks.roads.maps import Network
from cutline.views import palette
from cutline.views.charts.common import Figure, Trace, axis, dots, figure, line

_EXAMPLES, _RINGED = 4, 30
_ROUTE = palette.REVIEW


def _roads(name: str, colour: str, lines: Array, width: float, dash: str = "solid") -> Trace:
    points, owners = shapely.get_coordinates(shapely.get_parts(lines), return_index=True)
    # NaN lifts the pen between two roads.
    x, y = np.insert(points, np.flatnonzero(np.diff(owners)) + 1, np.nan, axis=0).astype(np.float32).T
    trace = line(name, colour, x, y, dash=dash, hoverinfo="name")
    return trace | {"line": trace["line"] | {"width": width}}


def road_map(scores: RoadScores, model: Network, tile: str) -> Figure:
    nothing = np.array([], dtype=object)
    truth, proposal = (one.tiles.get(tile, one.unscored.get(tile, nothing)) for one in (scores.maps.truth, model))
    graphs = RoadGraph(truth), RoadGraph(proposal)
    traces = [_roads("True road", palette.tint(palette.GUIDE, 0.4), truth, 8)]
    examples = broken_routes(*graphs, _EXAMPLES)
    for index, (route, detour) in enumerate(sorted(examples, key=lambda example: not len(example[1]))):
        there = f"{shapely.length(detour).sum():,.0f} m on the proposal" if len(detour) else "no route on the proposal"
        about = {"hoverinfo": "text", "hovertext": f"{shapely.length(route).sum():,.0f} m in truth, {there}"}
        traces.append(_roads("Route that breaks", palette.tint(_ROUTE, 0.55), route, 18) | about)
        if index == 0:
            traces.append(_roads("A detour", palette.tint(_ROUTE, 0.8), detour, 8, "dot") | about)
    gaps = stretches_away_from(truth, graphs[1])
    # A gap of a few metres is too small to see, so each has a ring.
    rings = dots(
        "Gap",
        palette.OUTCOMES["fn"],
        *shapely.get_coordinates(shapely.centroid(gaps[shapely.length(gaps) < _RINGED])).T,
        size=20,
    )
    rings["marker"] |= {"symbol": "circle-open", "line": {"width": 2}}
    traces += [
        _roads("Proposed", palette.OUTCOMES["tp"], proposal, 2),
        _roads("Not a road", palette.OUTCOMES["fp"], stretches_away_from(proposal, graphs[0]), 3),
        _roads("Gap", palette.OUTCOMES["fn"], gaps, 10),
        rings,
    ]
    free = {"fixedrange": False, "showgrid": False}
    y = axis("", scaleanchor="x", autorange="reversed" if scores.maps.y_runs_down else True, **free)
    score, note = (
        scores.tiles[model].get(tile),
        "The truth has no such tile, so it isn’t scored." * (tile not in model.tiles),
    )
    note = f"APLS {wording.figure(score.apls)}, overlap F1 {wording.percent(score.overlap.f1)}" if score else note
    return figure(model.name, traces, axis("Metres", **free), y, note, height=480, dragmode="zoom")
