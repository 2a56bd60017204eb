"""Independent ways to the same figures: slow, plain, and sharing no code with Cutline."""

import contextlib
import io
import math
import shutil
import subprocess
from itertools import pairwise

import networkx as nx
import numpy as np
import shapely


def counts_by_loop(labels, scores, threshold, weights=None):
    cells = {(True, True): 0, (False, True): 0, (True, False): 0, (False, False): 0}
    # Beside a plain float, NumPy compares a score in its own precision.
    threshold = float(threshold)
    for label, score, weight in zip(labels, scores, [1] * len(labels) if weights is None else weights, strict=True):
        with np.errstate(over="ignore"):
            cells[bool(label), bool(score >= threshold)] += weight
    return tuple(cells.values())


def delong_by_pairs(labels, *scores):
    """The AUCs and their covariance matrix, from every pair of a positive and a negative."""
    labels = np.asarray(labels, dtype=bool)
    wins = np.array([(np.sign(own[labels, None] - own[~labels]) + 1) / 2 for own in scores])
    covariance = np.cov(wins.mean(axis=2)) / labels.sum() + np.cov(wins.mean(axis=1)) / (~labels).sum()
    return wins.mean(axis=(1, 2)), np.atleast_2d(covariance)


def has_proc():
    return (
        bool(shutil.which("Rscript"))
        and not subprocess.run(["Rscript", "-e", "library(pROC)"], capture_output=True).returncode
    )


def run_r(script):
    """The numbers that an R script prints with cat()."""
    script = f"suppressMessages(library(pROC)); options(digits=17); {script}"
    return list(
        map(float, subprocess.run(["Rscript", "-e", script], capture_output=True, text=True, check=True).stdout.split())
    )


def coco_statistics(truth, detections):
    from pycocotools.coco import COCO
    from pycocotools.cocoeval import COCOeval

    with contextlib.redirect_stdout(io.StringIO()):
        known = COCO(str(truth))
        evaluator = COCOeval(known, known.loadRes(str(detections)), "bbox")
        evaluator.evaluate()
        evaluator.accumulate()
        evaluator.summarize()
    return evaluator


def _roads(lines):
    """Each stretch between two ends or junctions, as a list of vertices."""
    graph = nx.Graph([step for line in lines for step in pairwise(map(tuple, shapely.get_coordinates(line)))])
    left, roads = graph.copy(), []
    for start in sorted(graph, key=lambda node: graph.degree(node) == 2):
        while left.degree(start):
            road = [start]
            while len(road) == 1 or (graph.degree(road[-1]) == 2 and left.degree(road[-1])):
                road.append(next(iter(left[road[-1]])))
                left.remove_edge(*road[-2:])
            roads.append(shapely.LineString(road))
    return roads


def _graph(roads, cuts):
    """`cuts` are (road, metres along it, name)."""
    graph, along = nx.MultiGraph(), [[(0, road.coords[0]), (road.length, road.coords[-1])] for road in roads]
    for road, metres, name in cuts:
        along[road].insert(1, (metres, name))
    for marks in along:
        for (start, a), (end, b) in pairwise(sorted(marks, key=lambda mark: mark[0])):
            graph.add_edge(a, b, weight=end - start)
    return graph


def _one_direction(roads, others):
    points = {road.coords[end]: shapely.Point(road.coords[end]) for road in roads for end in (0, -1)}
    cuts = []
    for place, road in enumerate(roads):
        parts = 1 if road.length < 37.5 else max(2, math.ceil(road.length / 50 - 1e-9))
        cuts += [(place, road.length * step / parts, f"{place}/{step}") for step in range(1, parts)]
    points |= {name: roads[road].interpolate(metres) for road, metres, name in cuts}
    tree, snapped = shapely.STRtree(others), []
    for name, point in points.items():
        if others and others[near := tree.nearest(point)].distance(point) <= 4:
            snapped.append((near, others[near].project(point), ("snapped", name)))
    own, theirs, cost, routes = _graph(roads, cuts), _graph(others, snapped), 0, 0
    for start in points:
        there = (
            nx.single_source_dijkstra_path_length(theirs, ("snapped", start)) if ("snapped", start) in theirs else {}
        )
        for end, length in nx.single_source_dijkstra_path_length(own, start).items():
            if length > 1e-6:
                cost += min(1, abs(length - there.get(("snapped", end), math.inf)) / length)
                routes += 1
    return 1 - cost / routes if routes else 0


def apls_by_networkx(truth, proposal):
    truth, proposal = _roads(truth), _roads(proposal)
    forward, backward = _one_direction(truth, proposal), _one_direction(proposal, truth)
    return 2 * forward * backward / (forward + backward) if forward and backward else 0
