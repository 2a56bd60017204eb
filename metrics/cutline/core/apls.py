"""APLS: whether routes on one road network are as long as the same routes on another."""

from dataclasses import dataclass

import numpy as np
import shapely
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from cutline.core.arrays import Array, run_starts

SPACING = 50.0
SHORTEST_WITH_A_POINT = 37.5
SNAP = 4.0
# Past this many control points, routes start from a seeded sample of them, and still end at all.
ALL_PAIRS_UP_TO, SAMPLED_STARTS = 10_000, 1_000
_CELLS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class Points:
    """Places on a graph, each as a road and the metres along it. The road is -1 where there is no place."""

    road: Array
    along: Array

    def __getitem__(self, which: Array) -> "Points":
        return Points(self.road[which], self.along[which])


class RoadGraph:
    """Lines in metres as roads between ends and junctions. Lines join where they share a vertex."""

    def __init__(self, lines: Array) -> None:
        points, owners = shapely.get_coordinates(shapely.get_parts(lines), return_index=True)
        vertices, places = np.unique(points[:, 0] + 1j * points[:, 1], return_inverse=True)
        steps = np.sort(np.column_stack([places[:-1], places[1:]])[owners[:-1] == owners[1:]], axis=1)
        segments = vertices[np.unique(steps[steps[:, 0] != steps[:, 1]], axis=0)]
        pieces = shapely.linestrings(np.stack([segments.real, segments.imag], axis=-1))
        self.roads = shapely.get_parts(shapely.line_merge(shapely.multilinestrings(pieces))) if len(pieces) else pieces
        self.lengths = shapely.length(self.roads)
        ends = np.concatenate([shapely.get_coordinates(shapely.get_point(self.roads, end)) for end in (0, -1)])
        _, self._first_uses, nodes = np.unique(ends[:, 0] + 1j * ends[:, 1], return_index=True, return_inverse=True)
        self._ends = nodes.reshape(2, -1)
        # Of two roads between the same junctions, routes take the shorter.
        size, (low, high) = len(self._first_uses), np.sort(self._ends, axis=0)
        order = np.lexsort((self.lengths, high, low))
        kept = order[run_starts((low * size + high)[order])]
        self._graph = csr_array((self.lengths[kept], (low[kept], high[kept])), shape=(size, size))

    def control_points(self) -> Points:
        """Ends and junctions, and evenly spaced points between them."""
        at_far_end, node_roads = np.divmod(self._first_uses, max(1, len(self.roads)))
        parts = np.maximum(2, np.ceil(self.lengths / SPACING - 1e-9)).astype(int)
        inner = np.where(self.lengths < SHORTEST_WITH_A_POINT, 0, parts - 1)
        roads = np.repeat(np.arange(len(inner)), inner)
        steps = np.arange(len(roads)) - np.repeat(inner.cumsum() - inner, inner) + 1
        road = np.concatenate([node_roads, roads])
        along = np.concatenate([at_far_end, steps / parts[roads]]) * self.lengths[road]
        order = road.argsort(kind="stable")
        return Points(road[order], along[order])

    def locate(self, points: Points) -> Array:
        return np.asarray(shapely.line_interpolate_point(self.roads[points.road], points.along))

    def snap(self, places: Array) -> Points:
        road, along = np.full(len(places), -1), np.zeros(len(places))
        found, nearest = shapely.STRtree(self.roads).query_nearest(places, max_distance=SNAP, all_matches=False)
        road[found], along[found] = nearest, shapely.line_locate_point(self.roads[nearest], places[found])
        return Points(road, along)

    def distances(self, starts: Points, ends: Points) -> Array:
        """Route lengths of shape (starts, ends), and infinity where there is no route.

        Only junctions are searched from: a route leaves its first road by one of two ends, and enters its last so.
        """
        if not len(self.roads):
            return np.full((len(starts.road), len(ends.road)), np.inf)
        exits, places = np.unique(self._ends[:, starts.road], return_inverse=True)
        onward = dijkstra(self._graph, directed=False, indices=exits)
        to_nodes = np.minimum(
            *(
                onward[own] + offset[:, None]
                for own, offset in zip(places.reshape(2, -1), self._offsets(starts), strict=True)
            )
        )
        result = np.minimum(
            *(
                to_nodes[:, own] + offset
                for own, offset in zip(self._ends[:, ends.road], self._offsets(ends), strict=True)
            )
        )
        start, end = np.nonzero((starts.road[:, None] == ends.road) & (ends.road >= 0))
        result[start, end] = np.minimum(result[start, end], np.abs(starts.along[start] - ends.along[end]))
        return np.asarray(result)

    def _offsets(self, points: Points) -> Array:
        return np.where(points.road < 0, np.inf, [points.along, self.lengths[points.road] - points.along])


@dataclass(frozen=True)
class Direction:
    """One direction's score, and for each control point its place and the mean cost of the routes that end there."""

    score: float
    places: Array
    costs: Array
    unmatched: Array
    sampled: bool


def one_direction(graph: RoadGraph, other: RoadGraph) -> Direction:
    points = graph.control_points()
    places, size = graph.locate(points), len(points.road)
    snapped = other.snap(places)
    starts = np.arange(size)
    if size > ALL_PAIRS_UP_TO:
        starts = np.sort(np.random.default_rng(0).choice(size, SAMPLED_STARTS, replace=False))
    costs, routes = np.zeros(size), np.zeros(size)
    at_once = max(1, _CELLS_AT_ONCE // max(1, size, len(other.roads)))
    for first in range(0, len(starts), at_once):
        batch = starts[first : first + at_once]
        own, theirs = graph.distances(points[batch], points), other.distances(snapped[batch], snapped)
        connected = (own > 1e-6) & (own < np.inf)
        with np.errstate(invalid="ignore", divide="ignore"):
            costs += np.minimum(1, np.abs(own - theirs) / own).sum(axis=0, where=connected)
        routes += connected.sum(axis=0)
    score = 1 - costs.sum() / routes.sum() if routes.any() else 0.0
    return Direction(
        float(score),
        shapely.get_coordinates(places),
        costs / np.maximum(routes, 1),
        snapped.road < 0,
        len(starts) < size,
    )


def apls(first: Direction, second: Direction) -> float:
    """The harmonic mean of both directions."""
    return 2 * first.score * second.score / (first.score + second.score) if first.score and second.score else 0.0
