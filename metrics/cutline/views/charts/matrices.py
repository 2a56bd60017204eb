"""Confusion matrices. They show as HTML, which fits any screen, and are figures only to be saved."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from cutline import wording
from cutline.core.arrays import Array
from cutline.views import palette
from cutline.views.charts.cards import card
from cutline.views.charts.common import Figure, axis, blank, figure, plain
from cutline.views.markup import piece
from cutline.views.names import abbreviate
from cutline.views.words import Words

RATES_OF_CELLS = {"tp": "recall", "fn": "miss_rate", "fp": "false_positive_rate", "tn": "specificity"}
# A row, a column, a colour and a text.
_Cell = tuple[int, int, str, str]


def _grid(title: str, rows: Sequence[str], columns: Sequence[str], cells: Sequence[_Cell], size: int) -> Figure:
    def side(name: str, names: Sequence[str], **more: Any) -> dict[str, Any]:
        texts = [plain(one, 40) for one in names]
        return axis(name, tickvals=list(range(len(names))), ticktext=texts, showgrid=False, **more)

    tile = {"type": "rect", "line": {"color": "white", "width": 2}, "layer": "below"}
    tiles = [
        tile | {"x0": x - 0.5, "x1": x + 0.5, "y0": y - 0.5, "y1": y + 0.5, "fillcolor": fill}
        for y, x, fill, _ in cells
    ]
    y, x, _, texts = zip(*cells, strict=True) if cells else ((),) * 4
    font = {"size": size, "color": palette.INK}
    numbers = {"type": "scatter", "mode": "text", "x": x, "y": y, "text": texts, "textfont": font, "showlegend": False}
    sides = (
        side("Predicted", columns, range=[-0.5, len(columns) - 0.5]),
        side("True", rows, range=[len(rows) - 0.5, -0.5]),
    )
    return figure(title, [], *sides) | {"lines": tiles, "marks": [numbers]}


def matrix_of(texts: Mapping[str, str], words: Words) -> Figure:
    """`texts` are by outcome."""
    cells = [
        (*divmod(index, 2), palette.pale(palette.OUTCOMES[key], 0.25), f"{name}<br>{texts[key]}")
        for index, (key, name) in enumerate(words.outcomes.items())
        if key in texts
    ]
    columns = list(map(words.term, ("Flagged", "Passed")))
    return _grid("Confusion matrix", [words.present, words.absent], columns, cells, 26)


def live_matrix(words: Words, *, has_negatives: bool) -> Figure:
    texts = {
        key: f"<b>{blank(key, form='count')}</b>"
        + f"<br>{blank(rate, form='percent')} of them" * (has_negatives or key != "fp")
        for key, rate in RATES_OF_CELLS.items()
        if has_negatives or key != "tn"
    }
    return matrix_of(texts, words)


def class_grid(classes: Sequence[str], values: Array, *, as_shares: bool) -> tuple[Figure, list[_Cell], dict[str, str]]:
    """A confusion matrix as a figure, its cells, and the largest value on each of its two colour scales.

    Mistakes have a scale of their own, so that they don't fade beside the diagonal.
    """
    names, write = abbreviate(classes), wording.percent if as_shares else wording.count
    is_right, values = np.eye(len(classes), dtype=bool), np.nan_to_num(values)
    most = {key: values[where].max(initial=0) for key, where in (("tp", is_right), ("fn", ~is_right))}
    cells = []
    for row, column in np.argwhere(values > 0).tolist():
        key, value = "tp" if row == column else "fn", values[row, column]
        cells.append((row, column, palette.pale(palette.OUTCOMES[key], 0.12 + 0.5 * value / most[key]), write(value)))
    shown = [(*cell[:3], plain(cell[3])) for cell in cells]
    grid = _grid("Confusion matrix", names, names, shown, 16 if len(names) < 13 else 10)
    return grid, cells, {key: write(top) for key, top in most.items()}


def class_matrix(classes: Sequence[str], values: Array, note: str, *, as_shares: bool, opens: bool) -> str:
    grid, cells, most = class_grid(classes, values, as_shares=as_shares)
    by_place = {(row, column): (colour, text) for row, column, colour, text in cells}
    rows = [
        [name, *(by_place.get((row, at), ("", "0"))[1] for at in range(len(classes)))]
        for row, name in enumerate(classes)
    ]
    content = piece("class_matrix", classes, abbreviate(classes), by_place, most, rows, opens)
    return card(grid | {"note": note}, Words(), content)
