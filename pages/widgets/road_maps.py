"""Road proposals side by side: their scores, and a map of each."""

import streamlit as st

from cutline.analysis.records import RoadResult
from cutline.analysis.results import Result
from cutline.analysis.roads import RoadScores
from cutline.tasks.roads.maps import RoadMaps
from cutline.views.charts.road_map import road_map
from pages.state.dataset import Dataset
from pages.widgets.charts import charts
from pages.widgets.controls import one_of


def scored(dataset: Dataset, maps: RoadMaps) -> tuple[RoadScores, Result[RoadResult]]:
    with st.spinner("Following every route…", show_time=True):
        return dataset.memo("roads", None, lambda: (scores := RoadScores(maps), scores.result()))


def road_maps(dataset: Dataset, scores: RoadScores, only: int | None = None) -> None:
    """All proposals, or `only` the one at that index."""
    models = scores.maps.models
    lowest: dict[str, float] = {}
    for model in models:
        for tile, value in (
            {tile: one.apls for tile, one in scores.tiles[model].items()} | dict.fromkeys(model.unscored, 2)
        ).items():
            lowest[tile] = min(value, lowest.get(tile, value))
    tiles = {
        tile: tile + " (not in the truth)" * (tile not in scores.maps.truth.tiles)
        for tile in sorted(lowest, key=lowest.__getitem__)
    }
    tile = one_of("Tile, worst first", dataset.view, "tile", tiles, width=320) if len(tiles) > 1 else next(iter(tiles))
    figures = dataset.memo("maps", tile, lambda: [road_map(scores, model, tile) for model in models])
    shown = figures if only is None else [figures[only]]
    charts(shown, min(2, len(shown)))
