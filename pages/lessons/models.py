"""Why one figure never tells the whole story."""

from cutline.analysis.lessons import ANSCOMBE, same_auc_models
from cutline.analysis.roads import COLUMNS
from cutline.analysis.text_table import TextTable
from cutline.tasks.roads.maps import RoadMaps
from cutline.views.charts.lessons import scatter_chart
from cutline.views.panel.look import Look
from pages.state.workspace import Workspace
from pages.widgets.charts import charts
from pages.widgets.controls import switch
from pages.widgets.live_panel import live_panel
from pages.widgets.road_maps import road_maps, scored
from pages.widgets.text import link, say, table


def same_score(space: Workspace) -> None:
    say("The same figure can come from very different things. Look at the data.", "answer")
    say("Francis Anscombe built these four sets of points in 1973. Their summaries agree, and nothing else does.")
    charts([scatter_chart(f"Set {number}", x, y) for number, (x, y) in enumerate(ANSCOMBE, 1)], 4)
    say(
        "Classifiers are no different. These four have exactly the same ROC AUC, and each flags the same number of "
        "cases. Drag the threshold to the right, where a short review list lives, and see who is still useful."
    )
    dataset = space.sample_data("abc", for_lesson=True)
    models = dataset.memo("same auc", None, same_auc_models)
    cut = dataset.cut_at("same auc")
    cut.moved = cut.moved or {models[0].name: 0.9}
    live_panel(dataset, models, cut, Look("same-auc"))
    link("inspect_rows.py", "Look at your own model’s mistakes on Inspect")


def roads(space: Workspace) -> None:
    say("A metric must fit the goal. A map is for finding a way.", "answer")
    say(
        "Two models traced the same town. One is exact, but for a few small gaps. The other wobbles, but never "
        "breaks a street. Overlap F1 hardly notices a gap, though each one forces a detour or ends a journey. APLS "
        "compares the length of every route, and so picks the map that you could drive by."
    )
    dataset = space.sample_data("roads", for_lesson=True)
    assert isinstance(dataset.predictions, RoadMaps)
    scores, result = scored(dataset, dataset.predictions)
    table(TextTable.of(result.models, [column for column in COLUMNS if column[1] in ("name", "apls", "f1")]))
    road_maps(
        dataset,
        scores,
        switch(
            "Show",
            space.tab,
            "lesson map",
            {0: "Thin, with gaps", 1: "Rough, but connected"},
            label_visibility="collapsed",
        ),
    )
