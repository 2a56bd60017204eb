"""Road proposals side by side: their scores, and a map of each."""

import streamlit as st

from cutline import wording
from cutline.analysis.records import RoadResult
from cutline.analysis.results import Result
from cutline.analysis.roads import RoadScores
from cutline.tasks.roads.maps import RoadMaps
from cutline.views.charts.road_map import road_map
from pages.state.dataset import Dataset
from pages.widgets.controls import one_of
from pages.widgets.text import chart, say, table


def scored(dataset: Dataset, maps: RoadMaps) -> tuple[RoadScores, Result[RoadResult]]:
    with st.spinner("Following every route…", show_time=True):
        return dataset.memo("roads", None, lambda: (scores := RoadScores(maps), scores.result()))


def road_table(result: Result[RoadResult]) -> None:
    for sentence in result.sentences:
        say(sentence, "answer")
    table(result.tables[0])


def road_maps(dataset: Dataset, scores: RoadScores, only: int | None = None) -> None:
    """All proposals, or `only` the one at that index."""
    models = scores.maps.models
    first = scores.tiles[models[0]]
    tiles = sorted(first, key=lambda tile: first[tile].apls)
    tile = (
        one_of("Tile, worst first", dataset.view, "tile", {tile: tile for tile in tiles}, width=320)
        if len(tiles) > 1
        else tiles[0]
    )
    figures = dataset.memo("maps", tile, lambda: [road_map(scores, model, tile) for model in models])
    shown = list(enumerate(models)) if only is None else [(only, models[only])]
    for start in range(0, len(shown), 2):
        for column, (index, model) in zip(
            st.columns(min(2, len(shown)), border=True), shown[start : start + 2], strict=False
        ):
            with column:
                score = scores.tiles[model].get(tile)
                here = (
                    f": APLS {wording.figure(score.apls)}, overlap F1 {wording.figure(score.overlap.f1)}"
                    if score
                    else ""
                )
                say(model.name + here, "title")
                chart(figures[index], key=f"map {index}")
