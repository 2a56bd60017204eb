"""Road networks against the truth: APLS for routes, and overlap for where the roads lie."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely

from cutline import wording
from cutline.analysis.records import RoadResult, TileResult
from cutline.analysis.results import Result
from cutline.analysis.text_table import TableColumn, TextTable
from cutline.core.arrays import Array
from cutline.core.metrics import Counts
from cutline.core.parallel import thread_map
from cutline.tasks.roads import apls
from cutline.tasks.roads.maps import Network, RoadMaps

HALF_WIDTH = 2.0
_SHORTEST_GAP = 0.5
COLUMNS: list[TableColumn] = [
    ("Proposal", "name", str),
    ("APLS", "apls", wording.figure),
    ("True routes kept", "truth_onto_proposal", wording.figure),
    ("Proposed routes true", "proposal_onto_truth", wording.figure),
    ("Overlap precision", "precision", wording.percent),
    ("Overlap recall", "recall", wording.percent),
    ("Overlap F1", "f1", wording.percent),
    ("Overlap IoU", "iou", wording.percent),
]


@dataclass(frozen=True)
class TileScore:
    truth_onto_proposal: apls.Direction
    proposal_onto_truth: apls.Direction
    # Square metres of road surface.
    overlap: Counts

    @property
    def apls(self) -> float:
        return apls.apls(self.truth_onto_proposal, self.proposal_onto_truth)


def _surface(lines: Array) -> Any:
    return shapely.union_all(shapely.buffer(lines, HALF_WIDTH, quad_segs=4))


def stretches_away_from(lines: Array, other: apls.RoadGraph) -> Array:
    """The parts of `lines` that no road of `other` runs beside. A dead end covers nothing ahead, so short gaps show."""
    if not len(lines):
        return lines
    beside = shapely.buffer(other.roads, apls.SNAP, quad_segs=4, cap_style="flat")
    covered = shapely.union_all([*beside, *shapely.buffer(other.junctions(), apls.SNAP, quad_segs=4)])
    shapely.prepare(covered)
    parts = shapely.get_parts(
        shapely.line_merge(shapely.difference(shapely.multilinestrings(shapely.get_parts(lines)), covered))
    )
    # A short stretch is a break only if it is covered at both ends. At a dead end it is a little more or less road.
    is_between = np.logical_and(*(shapely.dwithin(shapely.get_point(parts, end), covered, 1e-6) for end in (0, -1)))
    return np.asarray(parts[shapely.length(parts) > np.where(is_between, _SHORTEST_GAP, apls.SNAP)])


def score_tile(truth: Array, proposal: Array) -> TileScore:
    graphs = apls.RoadGraph(truth), apls.RoadGraph(proposal)
    real, drawn = thread_map(_surface, (truth, proposal))
    shared = shapely.intersection(real, drawn).area
    forward, backward = thread_map(lambda both: apls.one_direction(*both), (graphs, graphs[::-1]))
    return TileScore(forward, backward, Counts(shared, max(0, drawn.area - shared), max(0, real.area - shared), np.nan))


class RoadScores:
    def __init__(self, maps: RoadMaps) -> None:
        self.maps = maps
        # A tile with no road on either side has nothing to get right.
        self.tiles = {
            model: {
                tile: score_tile(lines, model.tiles[tile])
                for tile, lines in maps.truth.tiles.items()
                if len(lines) or len(model.tiles[tile])
            }
            for model in maps.models
        }

    def figures(self, model: Network) -> RoadResult:
        scores = self.tiles[model].values()
        overlap = Counts(*np.sum([list(vars(score.overlap).values()) for score in scores], axis=0))
        return RoadResult(
            name=model.name,
            apls=float(np.mean([score.apls for score in scores])),
            truth_onto_proposal=float(np.mean([score.truth_onto_proposal.score for score in scores])),
            proposal_onto_truth=float(np.mean([score.proposal_onto_truth.score for score in scores])),
            precision=overlap.precision,
            recall=overlap.recall,
            f1=overlap.f1,
            iou=overlap.jaccard,
            tiles=[TileResult(name=tile, apls=one.apls, f1=one.overlap.f1) for tile, one in self.tiles[model].items()],
        )

    def result(self) -> Result[RoadResult]:
        models = [self.figures(model) for model in self.maps.models]
        notes = [*map(str, self.maps.notes), f"Overlap takes each road as {2 * HALF_WIDTH:g} m wide."]
        scores = [score for tiles in self.tiles.values() for score in tiles.values()]
        if any(score.truth_onto_proposal.sampled or score.proposal_onto_truth.sampled for score in scores):
            notes.append(
                f"Past {apls.ALL_PAIRS_UP_TO:,} control points, routes start from a seeded sample of "
                f"{apls.SAMPLED_STARTS:,} of them."
            )
        by_routes, by_overlap = (max(models, key=lambda figures: figures[key]) for key in ("apls", "f1"))
        sentence = (
            f"{wording.quoted(by_routes.name)} is best for finding a way, with an APLS of "
            f"{wording.figure(by_routes.apls)}."
        )
        if len(tied := [model.name for model in models if model.apls == by_routes.apls]) > 1:
            sentence = (
                f"{wording.listing(tied)} tie for finding a way, with an APLS of {wording.figure(by_routes.apls)}."
            )
        elif by_overlap.f1 > by_routes.f1:
            sentence += (
                f" Overlap F1 would pick {wording.quoted(by_overlap.name)}: it lies closer to the true roads, but "
                "more of its routes break."
            )
        sentences = [sentence] if len(models) > 1 else []
        return Result(
            task="roads", notes=notes, models=models, sentences=sentences, tables=[TextTable.of(models, COLUMNS)]
        )
