"""The panel's charts, and its tables as CSV. Each has blanks that panel.js fills when it is saved."""

from collections.abc import Mapping, Sequence

import numpy as np

from cutline import wording
from cutline.analysis.groups import RATES, Groups
from cutline.core.metrics import METRICS, Measure, Metric
from cutline.core.stats.bootstrap import curve_band
from cutline.tasks.binary import BinaryModel
from cutline.views import palette
from cutline.views.charts.common import Figure, axis, blank, figure, line, model_line, share_axis, upright
from cutline.views.charts.curves import CURVE_AXES, Marks, marked_curve, with_marks
from cutline.views.markup import csv_of
from cutline.views.panel.look import Look
from cutline.views.panel.track import Track
from cutline.views.words import Words

# The models that are drawn, by their places among all the panel's.
DrawnModels = Mapping[int, BinaryModel]
AT_THRESHOLD = f"{blank('name')}, at a threshold of {blank('threshold')}"
# Not the outcomes' colours, since a class has two outcomes.
_CLASS_COLOURS = ("#39434f", palette.OUTCOMES["tn"])
# The series that place the markers of each chart. With no second one, the marker is an upright line.
MARKED_AT: dict[str, tuple[str, str | None]] = {
    **CURVE_AXES,
    "coverage": ("flagged_share", "precision"),
    "tradeoff": ("threshold", None),
}


def _marks(part: str, drawn: DrawnModels) -> Marks:
    x, y = MARKED_AT[part]
    return {model: (blank("threshold", at), blank(x, at), blank(y or "", at)) for at, model in drawn.items()}


def curve(part: str, drawn: DrawnModels, look: Look) -> Figure:
    (x, y), models = MARKED_AT[part], list(drawn.values())
    resampled = [one for one in models if look.confidence_bands and one.sweep.real_cases and not one.hard]
    bands = {model: curve_band(model.sweep, x, y or "", model.effective_size) for model in resampled}
    return marked_curve(part, models, _marks(part, drawn), look.words, bands)


def coverage(drawn: DrawnModels, words: Words) -> Figure:
    """A trace whose `meta` names series is filled from them, for its own model or else the one in focus."""
    series = dict(zip("xy", MARKED_AT["coverage"], strict=True))
    traces = [model_line(model, [], [], meta=series | {"model": place}) for place, model in drawn.items()]
    sides = share_axis("Share answered"), axis("Accuracy of the answers", tickformat=".1~%")
    return with_marks(figure("Coverage against accuracy", traces, *sides), _marks("coverage", drawn), words)


def tradeoff(metrics: Mapping[str, Metric]) -> Figure:
    traces = [
        line(metrics[key].name, colour, [], [], shape="vh", meta={"x": "threshold", "y": key})
        for key, colour in zip(("precision", "recall", "fbeta"), palette.METRICS.values(), strict=True)
    ]
    chart = figure("The trade-off at each threshold", traces, axis("Threshold"), share_axis(""))
    return chart | {"lines": [upright(blank("threshold"))], "caption": AT_THRESHOLD}


def scores(track: Track, names: Sequence[str]) -> Figure:
    """`names` are those of the class above the track and the class below it."""
    middles, sides = (
        (track.edges[:-1] + track.edges[1:]) / 2,
        zip(names, (1, -1), track.heights, _CLASS_COLOURS, strict=True),
    )
    bar = {"type": "bar", "x": middles.astype(np.float32), "width": (0.88 * np.diff(track.edges)).astype(np.float32)}
    traces = [
        bar | {"name": name, "y": (sign * heights).astype(np.float32), "marker": {"color": colour}}
        for name, sign, heights, colour in sides
    ]
    places, texts = zip(*track.ticks, strict=True) if track.ticks else ((), ())
    x = axis("Score, stretched where scores crowd", tickvals=places, ticktext=texts, showgrid=False)
    y = axis("Each class to its own scale", showticklabels=False, showgrid=False)
    chart = figure("Scores of each class", traces, x, y, barmode="overlay")
    return chart | {"lines": [upright(blank("along"))], "caption": AT_THRESHOLD}


def models_sheet(models: Sequence[BinaryModel], measures: Mapping[str, Measure], look: Look) -> str:
    names = {"threshold": "Threshold", **look.words.outcomes}
    for key, measure in measures.items():
        names[key] = look.words.term(measure.name)
        if look.leaderboard and key in ("precision", "recall", "f1", "roc_auc", "average_precision"):
            names |= {f"{key}_{end}": f"{names[key]}, 95% {end}" for end in ("low", "high")}
    rows = [[wording.printable(one.name), *(blank(key, place) for key in names)] for place, one in enumerate(models)]
    return csv_of(["Model", *map(wording.printable, names.values())], rows).decode()


def groups_sheet(groups: Groups, words: Words) -> str:
    ends = {"": "", "_low": ", 95% low", "_high": ", 95% high"}
    names = {key + end: words.term(METRICS[key].name) + text for key in RATES for end, text in ends.items()}
    rows = []
    for row, (name, member, area) in enumerate(zip(groups.names, groups.members, groups.areas, strict=True)):
        counts = member.sweep.counts(0, 0)
        fixed = ("" if np.isnan(value) else wording.exact(value) for value in (counts.total, counts.positives, area))
        rows.append(
            [wording.printable(name), blank("threshold"), *fixed, *(blank(f"group_{row}_{key}") for key in names)]
        )
    heading = wording.printable(", ".join(groups.slicing.columns))
    return csv_of([heading, "Threshold", "Cases", words.term("Real cases"), "ROC AUC", *names.values()], rows).decode()
