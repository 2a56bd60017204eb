"""APLS: whether routes on one road network are as long as the same routes on another."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import shapely
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from shapely.ops import substring

from cutline.core.arrays import Array, evenly, run_starts

SPACING = 50.0
SHORTEST_WITH_A_POINT = 37.5
SNAP = 4.0
# Past this many control points, routes start from a seeded sample of them, and still end at all.
ALL_PAIRS_UP_TO, SAMPLED_STARTS = 10_000, 1_000
_CELLS_AT_ONCE = 2_000_000
_EXAMPLE_STARTS, _SHORTEST_EXAMPLE = 150, 60.0


@dataclass(frozen=True)
class Points:
    """Places on a graph, each as a road and the metres along it. The road is -1 where there is no place."""

    road: Array
    along: Array

    def __getitem__(self, which: Array) -> Points:
        return Points(self.road[which], self.along[which])


class RoadGraph:
    """Lines in metres as roads between ends and junctions. Lines join where they share a vertex."""

    def __init__(self, lines: Array) -> None:
        points, owners = shapely.get_coordinates(shapely.get_parts(lines), return_index=True)
        vertices, inverse = np.unique(points[:, 0] + 1j * points[:, 1], return_inverse=True)
        steps = np.sort(np.column_stack([inverse[:-1], inverse[1:]])[owners[:-1] == owners[1:]], axis=1)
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
        self._road_between = csr_array((kept, (low[kept], high[kept])), shape=(size, size))
        self._graph = csr_array((self.lengths[kept], (low[kept], high[kept])), shape=(size, size))

    def junctions(self) -> Array:
        """The points where roads meet."""
        ends = np.concatenate([shapely.get_point(self.roads, end) for end in (0, -1)])
        return np.asarray(ends[self._first_uses[np.bincount(self._ends.ravel()) > 1]])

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

    def snap(self, locations: Array) -> Points:
        road, along = np.full(len(locations), -1), np.zeros(len(locations))
        found, nearest = shapely.STRtree(self.roads).query_nearest(locations, max_distance=SNAP, all_matches=False)
        road[found], along[found] = nearest, shapely.line_locate_point(self.roads[nearest], locations[found])
        return Points(road, along)

    def distances(self, starts: Points, ends: Points) -> Array:
        """Route lengths of shape (starts, ends), and infinity where there is no route.

        Only junctions are searched from: a route leaves its first road by one of two ends, and enters its last so.
        """
        if not len(self.roads):
            return np.full((len(starts.road), len(ends.road)), np.inf)
        exits, inverse = np.unique(self._ends[:, starts.road], return_inverse=True)
        onward = dijkstra(self._graph, directed=False, indices=exits)
        to_nodes = np.minimum(
            *(
                onward[nodes] + offset[:, None]
                for nodes, offset in zip(inverse.reshape(2, -1), self._offsets(starts), strict=True)
            )
        )
        result = np.minimum(
            *(
                to_nodes[:, nodes] + offset
                for nodes, offset in zip(self._ends[:, ends.road], self._offsets(ends), strict=True)
            )
        )
        start, end = np.nonzero((starts.road[:, None] == ends.road) & (ends.road >= 0))
        result[start, end] = np.minimum(result[start, end], np.abs(starts.along[start] - ends.along[end]))
        return np.asarray(result)

    def route(self, ends: Points) -> Array:
        """The lines of the shortest route between two places. Empty where there is none."""
        length = self.distances(ends[np.array([0])], ends[np.array([1])]).item()
        if length == np.inf:
            return np.array([], dtype=object)
        if ends.road[0] == ends.road[1] and np.isclose(length, np.ptp(ends.along)):
            return np.array([substring(self.roads[ends.road[0]], *ends.along)])
        exits, entries = self._ends[:, ends.road].T
        onward, before = dijkstra(self._graph, directed=False, indices=exits, return_predecessors=True)
        offsets = self._offsets(ends)
        sides = np.unravel_index((offsets[:, :1] + onward[:, entries] + offsets[:, 1]).argmin(), (2, 2))
        nodes = [entries[sides[1]]]
        while nodes[-1] != exits[sides[0]]:
            nodes.append(before[sides[0], nodes[-1]])
        stubs = [
            substring(self.roads[road], along, side * self.lengths[road])
            for road, along, side in zip(ends.road, ends.along, sides, strict=True)
        ]
        return np.array([*stubs, *(self.roads[self._road_between[min(step), max(step)]] for step in pairwise(nodes))])

    def _offsets(self, points: Points) -> Array:
        return np.where(points.road < 0, np.inf, [points.along, self.lengths[points.road] - points.along])


@dataclass(frozen=True)
class Direction:
    """One direction's score, and whether its routes started from only a sample of the control points."""

    score: float
    sampled: bool


def _route_lengths(
    graph: RoadGraph, other: RoadGraph, points: Points, starts: Array
) -> Iterator[tuple[Array, Array, Array]]:
    """Some starts at a time, so that memory stays bounded: those, and their routes' lengths on each network."""
    snapped = other.snap(graph.locate(points))
    at_once = max(1, _CELLS_AT_ONCE // max(1, len(points.road), len(other.roads)))
    for first in range(0, len(starts), at_once):
        batch = starts[first : first + at_once]
        yield batch, graph.distances(points[batch], points), other.distances(snapped[batch], snapped)


def one_direction(graph: RoadGraph, other: RoadGraph) -> Direction:
    points = graph.control_points()
    size = len(points.road)
    starts = np.arange(size)
    if size > ALL_PAIRS_UP_TO:
        starts = np.sort(np.random.default_rng(0).choice(size, SAMPLED_STARTS, replace=False))
    cost, routes = 0.0, 0
    for _, here, theirs in _route_lengths(graph, other, points, starts):
        connected = (here > 1e-6) & (here < np.inf)
        with np.errstate(invalid="ignore", divide="ignore"):
            cost += np.minimum(1, np.abs(here - theirs) / here).sum(where=connected)
        routes += int(np.count_nonzero(connected))
    return Direction(float(1 - cost / routes) if routes else 0.0, len(starts) < size)


def broken_routes(graph: RoadGraph, other: RoadGraph, most: int) -> list[tuple[Array, Array]]:
    """Short routes, well apart, that are at least twice as long on `other`: each as its lines here and there.

    Where `other` has no route at all, its lines are empty.
    """
    points, found = graph.control_points(), []
    locations = graph.locate(points)
    for batch, here, theirs in _route_lengths(graph, other, points, evenly(np.arange(len(locations)), _EXAMPLE_STARTS)):
        lengths = np.where((here >= _SHORTEST_EXAMPLE) & (theirs >= 2 * here), here, np.inf)
        found += [
            (row.min(), start, row.argmin()) for start, row in zip(batch, lengths, strict=True) if row.min() < np.inf
        ]
    examples: list[tuple[Array, Array]] = []
    for _, start, end in sorted(found):
        ends = np.array([start, end])
        if len(examples) < most and not any(
            shapely.dwithin(lines[:, None], locations[ends], SPACING).any() for lines, _ in examples
        ):
            examples.append((graph.route(points[ends]), other.route(other.snap(locations[ends]))))
    return examples


def apls(first: Direction, second: Direction) -> float:
    """The harmonic mean of both directions."""
    return 2 * first.score * second.score / (first.score + second.score) if first.score and second.score else 0.0
