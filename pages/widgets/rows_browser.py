"""Some rows of a table: filtered, sorted and paged on the server, with their pictures."""

import math
from collections.abc import Callable
from typing import Any

import streamlit as st

from cutline import wording
from cutline.analysis.rows import (
    filtered,
    is_long_text,
    picture_bytes,
    picture_column,
    rows_table,
    sorted_by,
    thumbnail,
)
from cutline.core.arrays import Array
from cutline.data.predictions import TableModel
from cutline.formats.writing import spreadsheet_csv
from cutline.views.markup import piece
from pages.state.dataset import Dataset
from pages.widgets.controls import download, kept, one_of
from pages.widgets.marks import marks
from pages.widgets.text import raw_rows, say

_ROWS, _PICTURES, _THUMBNAIL = 50, 27, 200
_MOST_THUMBNAILS = 1000


def rows_browser(
    dataset: Dataset,
    model: TableModel,
    identity: object,
    pick: Callable[[], Array],
    leading: Callable[[Array], dict[str, Any]],
) -> None:
    """`pick` gives indices among the model's rows, and is called again only when `identity` changes.

    `leading` gives the columns to show first, for some of those indices.
    """
    rows = model.rows
    columns = {column.name: column for column in rows.table.columns if not column.is_picture}
    # Each page has its own filter, or one would narrow the other unseen.
    names, place = {name: name for name in columns}, st.session_state["page"]
    controls = st.container(horizontal=True, vertical_alignment="bottom")
    with controls:
        column = columns.get(
            one_of("Filter by", dataset.view, f"{place} filter column", {"": "Nothing", **names}, width=180)
        )
        query = (
            kept(
                st.text_input,
                "Filter",
                dataset.view,
                f"{place} filter",
                "",
                placeholder="> 2026-03-01" if column.is_date else "> 5" if column.is_number else "text",
                width=160,
            )
            if column
            else ""
        )
        order = columns.get(
            one_of("Sort by", dataset.view, f"{place} sort column", {"": "Most telling first", **names}, width=180)
        )
        falling = bool(order) and kept(st.checkbox, "Highest first", dataset.view, f"{place} falling", False)

    def arranged() -> Array:
        indices = dataset.memo("picked rows", identity, pick)
        indices = filtered(rows, indices, column, query) if column and query.strip() else indices
        return sorted_by(rows, indices, order, descending=falling) if order else indices

    view = (identity, column, query, order, falling)
    indices = dataset.memo("arranged rows", view, arranged)
    with controls:
        download(
            f"Download {wording.plural(len(indices), 'row')} (CSV)",
            lambda: spreadsheet_csv(rows_table(rows, indices, leading(indices))),
            "rows.csv",
            disabled=not len(indices),
        )
    if not len(indices):
        return say("There are no such rows.")

    archives = dataset.project.pictures
    pictures = dataset.memo("picture column", (rows, len(archives)), lambda: picture_column(rows, archives))
    size, content = _PICTURES if pictures else _ROWS, st.container()
    page = st.pagination(math.ceil(len(indices) / size), key=f"page {hash(view)}") if len(indices) > size else 1
    shown = indices[(page - 1) * size : page * size]
    first = leading(shown)
    table = rows_table(rows, shown, first)
    if pictures:
        cells = pictures.values.take(rows.in_table(shown)).to_pylist()
        made = dataset.memo("thumbnails", (pictures, archives), dict[int, Any])
        if len(made) > _MOST_THUMBNAILS:
            made.clear()
        places = rows.in_table(shown).tolist()
        for place, cell in zip(places, cells, strict=True):
            if place not in made:
                made[place] = thumbnail(picture_bytes(cell, archives, embedded=pictures.is_picture), _THUMBNAIL)
        drawn = [made[place] for place in places]
        captions = [
            [
                str(value) if index == 0 else f"{name} {value:.3g}" if isinstance(value, float) else f"{name} {value}"
                for index, (name, value) in enumerate(row.items())
            ]
            for row in table.select([*range(1, len(first) + 1), 0]).to_pylist()
        ]
        content.html(
            piece("gallery", [(image and image[0], lines) for image, lines in zip(drawn, captions, strict=True)])
        )
    if long := [column.name for column in columns.values() if is_long_text(column)]:
        facts = table.select(range(len(first) + 1)).to_pylist()
        cards = [
            (
                [
                    f"{name} {value:.3g}" if isinstance(value, float) else f"{name} {value}"
                    for name, value in row.items()
                ],
                filter(None, texts.values()),
            )
            for row, texts in zip(facts, table.select(long).to_pylist(), strict=True)
        ]
        content.html(piece("text_cards", cards))
    with content:
        raw_rows(table)
    marks(dataset, model, rows.table.line(rows.in_table(shown)).tolist())
