"""Road networks: whether routes survive, and not only whether the lines overlap."""

from cutline.tasks.roads.maps import RoadMaps
from cutline.wording import quoted
from pages.state.visitors import workspace
from pages.widgets.context import does_not_apply, top_bar
from pages.widgets.road_maps import road_maps, scored
from pages.widgets.text import bullets, say, table

dataset = workspace().dataset
maps = dataset.predictions
top_bar("Roads")
if not isinstance(maps, RoadMaps):
    does_not_apply(
        "This page judges traced road networks. It needs the true roads and a proposal, as GeoJSON or WKT.", "roads"
    )

scores, result = scored(dataset, maps)
for sentence in result.sentences:
    say(sentence, "answer")
table(result.tables[0])
say(f"Each is judged against the truth in {quoted(dataset.project.loaded.used[0].name)}.")
say(
    "APLS compares the length of each route on one network with the same route on the other: 1 is the same, and a "
    "route that can’t be driven scores 0. Overlap only asks whether the roads lie in the same places.",
    "quiet",
)
road_maps(dataset, scores)
say("Drag to zoom in, and double-click to zoom out.", "quiet")
bullets(result.notes)
