"""Figures with their intervals, and the confusion matrix of many classes."""

import math
from collections.abc import Sequence

import numpy as np

from cutline import wording
from cutline.core.arrays import Array, Interval
from cutline.views import palette
from cutline.views.charts.common import Figure, axis, dots, figure, plain, whiskers

_CELLS_WITH_TEXT = 15


def _named_axis(title: str, names: Sequence[str], **settings: object) -> dict[str, object]:
    """By position, since shortened names may be alike."""
    return axis(
        title,
        tickvals=list(range(len(names))),
        ticktext=list(map(plain, wording.telling_parts(names))),
        showgrid=False,
        **settings,
    )


def interval_chart(title: str, entries: Sequence[tuple[str, str, float, Interval | None]]) -> Figure:
    """A row for each (name, colour, value, interval)."""
    traces = []
    for row, (name, colour, value, interval) in enumerate(entries):
        low, high = np.array([interval or (value, value)]).T
        error = whiskers(low, np.array([value]), high) | {"color": colour}
        hover = f"{plain(name)}: {plain(wording.figure(value))}<extra></extra>"
        if not math.isnan(value):
            traces.append(dots("", colour, [value], [row], error_x=error, hovertemplate=hover))
    names = _named_axis("", [entry[0] for entry in entries], range=[len(entries) - 0.5, -0.5])
    return figure(traces, axis(title), names, showlegend=False, height=80 + 28 * len(entries))


def confusion_chart(classes: Sequence[str], cells: Array, *, as_shares: bool) -> Figure:
    """Right answers are blue and mistakes orange, each on a scale of its own so that mistakes don't fade."""
    size, write = len(classes), wording.percent if as_shares else wording.count
    diagonal, traces = np.eye(size, dtype=bool), []
    for where, colour in ((diagonal, palette.OUTCOMES["tp"]), (~diagonal, palette.OUTCOMES["fn"])):
        scale = [[0, palette.pale(colour, 0.12)], [1, palette.pale(colour, 0.7)]]
        shades = np.where(where & (cells > 0), cells, np.nan)
        traces.append(
            {
                "type": "heatmap",
                "z": shades,
                "zmin": 0,
                "zmax": np.nanmax(cells[where], initial=1e-9),
                "colorscale": scale,
                "showscale": False,
                "hoverinfo": "skip",
                "xgap": 2,
                "ygap": 2,
            }
        )
    # A heatmap's cells can't be selected, so clear markers lie over them.
    truth, predicted = np.nonzero(cells > 0)
    texts = [plain(write(value)) for value in cells[truth, predicted]]
    hover = [
        f"{plain(classes[row])} taken for {plain(classes[column])}: {text}"
        for row, column, text in zip(truth.tolist(), predicted.tolist(), texts, strict=True)
    ]
    targets = dots(
        "",
        "rgba(0,0,0,0)",
        predicted.tolist(),
        truth.tolist(),
        size=380 // max(size, 4),
        text=texts,
        hovertext=hover,
        hoverinfo="text",
    )
    targets["textfont"] = {"color": palette.INK, "size": 13}
    targets["mode"] = "markers+text" if size <= _CELLS_WITH_TEXT else "markers"
    x = _named_axis("Predicted", classes, side="top", range=[-0.5, size - 0.5])
    y = _named_axis("True class", classes, range=[size - 0.5, -0.5])
    return figure(
        [*traces, targets],
        x,
        y,
        showlegend=False,
        margin={"l": 56, "r": 8, "t": 56, "b": 8},
        height=min(680, 260 + 22 * size),
    )
