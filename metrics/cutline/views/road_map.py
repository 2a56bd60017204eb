"""A proposed road network over the true one, on plain axes in metres."""

import numpy as np
import shapely

from cutline.analysis.roads import RoadScores, stretches_away_from
from cutline.core.arrays import Array
from cutline.readers.roads import Network
from cutline.views import palette
from cutline.views.charts import Figure, Trace, axis, dots, figure, line

# A place is marked where the routes that end there are off by this much on average.
_BROKEN = 0.5
_MOST_MARKS = 3000


def _roads(name: str, colour: str, lines: Array, width: float) -> Trace:
    points, owners = shapely.get_coordinates(shapely.get_parts(lines), return_index=True)
    # NaN lifts the pen between two roads.
    x, y = np.insert(points, np.flatnonzero(np.diff(owners)) + 1, np.nan, axis=0).astype(np.float32).T
    trace = line(name, colour, x, y, hoverinfo="name")
    return trace | {"line": trace["line"] | {"width": width}}


def road_map(scores: RoadScores, model: Network, tile: str) -> Figure:
    truth, proposal = scores.maps.truth.tiles[tile], model.tiles[tile]
    traces = [
        _roads("True road", palette.tint(palette.GUIDE, 0.4), truth, 8),
        _roads("Proposed", palette.OUTCOMES["tp"], proposal, 2),
        _roads("Not a road", palette.OUTCOMES["fp"], stretches_away_from(proposal, truth), 3),
        _roads("Gap", palette.OUTCOMES["fn"], stretches_away_from(truth, proposal), 10),
    ]
    if score := scores.tiles[model].get(tile):
        routes = score.truth_onto_proposal
        worst = np.argsort(-routes.costs)[: min(_MOST_MARKS, int((routes.costs >= _BROKEN).sum()))]
        marks = dots(
            "Most routes here break",
            palette.OUTCOMES["fn"],
            *routes.places[worst].T,
            size=6,
            customdata=routes.costs[worst],
        )
        marks["marker"]["symbol"] = "x"
        traces.append(marks | {"hovertemplate": "Routes to here are off by %{customdata:.0%}<extra></extra>"})
    free = {"fixedrange": False, "showgrid": False}
    y = axis("", scaleanchor="x", autorange="reversed" if scores.maps.y_runs_down else True, **free)
    return figure(traces, axis("Metres", **free), y, height=520, dragmode="zoom")
